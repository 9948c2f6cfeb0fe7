"""Excerpts under the rules of `workload`, since a query on huge pages is as heavy as parsing them."""

from collections.abc import Callable, Sequence
from functools import partial

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.extracting import excerpt
from agentwebsearch.extracting.document import Content, Document
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.workload import run_by_weight, weight_of
from agentwebsearch.models import Page


def to_pages(
    documents: Sequence[tuple[str | None, Document]],
    options: ReadOptions,
    deadline: Deadline,
    *,
    by_relevance: bool = False,
    fits: Callable[[list[Page]], bool] | None = None,
) -> list[Page]:
    """As `excerpt.to_pages`."""
    work = partial(excerpt.to_pages, documents, options, by_relevance=by_relevance, fits=fits)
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
