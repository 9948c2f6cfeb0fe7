"""What a search tells its caller: the batch, each engine's report, and the overall status."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import joined
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.models import EngineReport, SearchResponse
from agentwebsearch.searching.engine import ResultPage
from agentwebsearch.searching.pager import DOUBTFUL, EnginePager, is_proven_empty, untried_broad
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.ranking import Batch

_ANSWERED = ("ok", "no_results")


def respond(
    pagers: Sequence[EnginePager], retry: EnginePager | None, batch: Batch, deadline: Deadline
) -> SearchResponse:
    """`retry` is the browser's pager, if it followed."""
    query = batch.query
    results = [entry.result(position) for position, entry in enumerate(batch.entries, query.offset + 1)]
    in_batch = {engine for result in results for engine in result.engines}
    reports = [report for pager in pagers if (report := _report(pager, retry, batch, in_batch))]
    extras = _extras(reports, batch)
    status: Literal["ok", "no_results", "failed"]
    if results or extras.answer:
        status, detail = "ok", _caveat(pagers, in_batch, reports, batch, deadline)
    elif _nothing_matched(_final(pagers, retry), reports):
        status, detail = "no_results", _why_empty(_final(pagers, retry), reports, batch)
    else:
        status, detail = "failed", joined(_why_failed(reports, deadline), _site_advice(query))
    return SearchResponse(
        query=query.text,
        status=status,
        detail=detail,
        results=results,
        offset=query.offset,
        next_offset=query.offset + len(results) if results and _may_have_more(pagers, batch) else None,
        engines=reports,
        answer=extras.answer,
        citations=list(extras.citations),
        suggestions=list(extras.suggestions),
    )


def _report(pager: EnginePager, retry: EnginePager | None, batch: Batch, in_batch: set[str]) -> EngineReport | None:
    contributed = pager.name in in_batch
    earlier = batch.ranking.contributions.get(pager.name)
    is_relevant = contributed or (batch.query.engines and not pager.was_tried)
    if earlier and is_relevant and not pager.pages and not (retry and retry.name == pager.name):
        return dataclasses.replace(earlier.report, ignored_filters=list(earlier.report.ignored_filters))
    if not pager.was_tried:
        return None
    report = pager.report(contributed=contributed)
    if retry is None or retry.name != pager.name or not retry.was_tried:
        return report
    second = retry.report(contributed=contributed)
    if isinstance(retry.failure, NoBrowser) or second.backend is None or (retry.failure and not pager.failure):
        return dataclasses.replace(report, detail=joined(report.detail, f"In the browser: {second.detail}"))
    before = report.status if pager.failure else "nothing new"
    return dataclasses.replace(second, detail=joined(f"Asked again in the browser ({before}).", second.detail))


def _extras(reports: Sequence[EngineReport], batch: Batch) -> ResultPage:
    """The first page that came with an answer, or else with suggestions."""
    contributions = batch.ranking.contributions
    pages = [
        contributions[report.name].first_page
        for report in reports
        if report.status in _ANSWERED and report.name in contributions
    ]
    with_answer = (page for page in pages if page.answer)
    return next(with_answer, None) or next((page for page in pages if page.suggestions), ResultPage())


def _final(pagers: Sequence[EnginePager], retry: EnginePager | None) -> list[EnginePager]:
    """The pagers, with the browser's in place of the one that it got a page for."""
    return [
        retry if retry and retry.pages and retry.name == pager.name and pager.failure else pager for pager in pagers
    ]


def _nothing_matched(pagers: Sequence[EnginePager], reports: Sequence[EngineReport]) -> bool:
    """If any engine failed or was left unasked, `is_proven_empty` decides."""
    has_account_answer = any(pager.engine.account and pager.has_answered for pager in pagers)
    is_complete = has_account_answer or not untried_broad(pagers)
    if is_complete and all(report.status in _ANSWERED for report in reports) and any(p.ran_out for p in pagers):
        return True
    return all(report.status != "ok" for report in reports) and is_proven_empty(pagers)


def _may_have_more(pagers: Sequence[EnginePager], batch: Batch) -> bool:
    in_batch = batch.engines
    accounts = [pager for pager in pagers if pager.engine.account and pager.name in in_batch]
    contributions = batch.ranking.contributions
    further = accounts if accounts and not batch.query.engines else pagers
    return batch.is_followed or any(
        not (pager.name in contributions and contributions[pager.name].ran_out) for pager in further
    )


def _caveat(
    pagers: Sequence[EnginePager], in_batch: set[str], reports: Sequence[EngineReport], batch: Batch, deadline: Deadline
) -> str | None:
    contributors = [pager for pager in pagers if pager.name in in_batch]
    narrow = short = None
    if contributors and all(pager.engine.covers for pager in contributors):
        covered = " and ".join(str(pager.engine.covers) for pager in contributors)
        narrow = f"These results cover only {covered}, not the whole web."
    if not batch.is_full and (deadline.expired or any(pager.failure for pager in pagers)):
        short = joined("There may be more results than these.", _failures(reports))
    contributions = batch.ranking.contributions
    is_doubtful = any(name in contributions and contributions[name].first_page.doubtful for name in in_batch)
    return joined(DOUBTFUL if is_doubtful else None, narrow, short)


def _why_empty(pagers: Sequence[EnginePager], reports: Sequence[EngineReport], batch: Batch) -> str | None:
    if any(report.status == "ok" for report in reports):
        return "There are no results beyond those of the earlier batches; try other words."
    query = batch.query
    filtered = query.filters or query.restricts_sites
    doubted = [pager.name for pager in pagers if pager.pages and pager.pages[0].inconclusive]
    is_unconfirmed = doubted and not any(pager.has_answered and not pager.is_narrow for pager in pagers)
    return joined(
        f"Nothing matched; try other words{' or fewer filters' if filtered else ''}.",
        f"That is not certain: an empty page from {' or '.join(doubted)} can be a failure." if is_unconfirmed else None,
        _failures(reports),
    )


def _why_failed(reports: Sequence[EngineReport], deadline: Deadline) -> str | None:
    if not _failures(reports):
        return deadline.failure("starting the search").detail
    waits = [report.retry_after for report in reports if report.retry_after]
    advice = f"Try again in {min(waits):.0f} s, or name another engine." if waits else "See each engine's report."
    withheld = any(report.status == "off_topic" for report in reports)
    return joined(
        "The search failed, which does not mean that nothing matches.",
        _failures(reports),
        "Results that look unrelated to the query were withheld." if withheld else None,
        advice,
    )


def _site_advice(query: SearchQuery) -> str | None:
    site = query.named_site
    return f"Or pass site={site} to search that site itself, with no engine." if site else None


def _failures(reports: Sequence[EngineReport]) -> str | None:
    failed = [f"{report.name} ({report.status})" for report in reports if report.status not in _ANSWERED]
    return f"No answer from {', '.join(failed)}." if failed else None
