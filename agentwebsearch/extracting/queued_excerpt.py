"""Excerpts under the rules of `workload`, since a query on huge pages is as heavy as parsing them."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.fitting import largest_fitting
from agentwebsearch.errors import Failure
from agentwebsearch.extracting import excerpt
from agentwebsearch.extracting.document import Content, Document
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.workload import run_by_weight, weight_of
from agentwebsearch.models import Page

_SHARES_OF_ESTIMATE = (1.3, 1.2, 1.12, 1.06, 1.02, 1, 0.97, 0.93, 0.88, 0.8, 0.7, 0.55, 0.4, 0.2, 0)


def to_pages(
    documents: Sequence[tuple[str | None, Document]],
    options: ReadOptions,
    deadline: Deadline,
    *,
    by_relevance: bool = False,
    fits: Callable[[list[Page]], bool] | None = None,
) -> list[Page]:
    """The pages for `options.max_chars`, or, if `fits` rejects those, for the largest budget that it takes."""
    (pages,) = _pages_by_budget(documents, options, [options.max_chars], deadline, by_relevance)
    if fits is None or fits(pages):
        return pages
    # A function cannot be sent to a worker, so that makes pages for several budgets, and they are judged here.
    total = sum(len(page.content) for page in pages)
    estimate, _ = largest_fitting(lambda chars: _truncated(pages, chars / max(total, 1)), fits, total)
    budgets = [max(1, int(estimate * share)) for share in _SHARES_OF_ESTIMATE]
    budgets = [budget for budget in budgets if budget <= (options.max_chars or budget)]
    lowered = dataclasses.replace(options, max_chars=estimate)
    candidates = _pages_by_budget(documents, lowered, budgets, deadline, by_relevance)
    return next(filter(fits, candidates), candidates[-1])


def _truncated(pages: Sequence[Page], share: float) -> list[Page]:
    return [dataclasses.replace(page, content=page.content[: int(len(page.content) * share)]) for page in pages]


def _pages_by_budget(
    documents: Sequence[tuple[str | None, Document]],
    options: ReadOptions,
    budgets: Sequence[int | None],
    deadline: Deadline,
    by_relevance: bool,
) -> list[list[Page]]:
    work = partial(excerpt.pages_by_budget, documents, options, budgets, by_relevance=by_relevance)
    if not options.query or deadline.expired:
        return work(deadline)
    try:
        return run_by_weight(work, sum(_weight(document.content) for _, document in documents), deadline)
    except Failure:
        return work(deadline)  # With no time left, this searches the beginning of each page and says so.


def _weight(content: Content) -> float:
    """The markup is parsed again, to search the text outside the main content."""
    markup = content.markup.source.encode(errors="replace") if content.markup else b""
    return len(content.text) + weight_of(markup, "html")
