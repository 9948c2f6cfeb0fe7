"""The worker that needs no key and no model: it searches, reads, and quotes what the pages say."""

import itertools
from collections import Counter
from collections.abc import Sequence

from agentwebsearch.core.deadline import Deadline, GracePeriod, Progress
from agentwebsearch.core.text import counted, one_line
from agentwebsearch.core.urls import site_of
from agentwebsearch.errors import Failure
from agentwebsearch.models import SearchResponse
from agentwebsearch.reading.batch import ReadBatch, ReadResult
from agentwebsearch.researching.models import MAX_EVIDENCE, EvidenceItem, WorkerInput, WorkerOutput, WorkerResult
from agentwebsearch.researching.workers.selection import Candidate, Focus, select
from agentwebsearch.researching.workers.sentences import Sentence, sentences_of
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.searcher import Searcher

ANGLE_SECONDS = 45.0
PAGES_PER_ANGLE = 5

_GRACE_SECONDS = 0.8
_RESULTS = 10
# With the bonuses for an address, a quote, a title and a date, the best passage scores 1.
_MOST_CONFIDENCE = 0.65


class WebWorker:
    """For one run. No angle's choices depend on another's, so the order in which they finish changes nothing."""

    name = "web"

    def __init__(self, searcher: Searcher, batch: ReadBatch, angle_seconds: float) -> None:
        self._searcher = searcher
        self._batch = batch
        self._angle_seconds = angle_seconds

    def investigate(self, task: WorkerInput, seconds: float, deadline: Deadline, progress: Progress) -> WorkerResult:
        focus = Focus(task)
        with deadline.child(min(seconds, self._angle_seconds)) as allowed:
            progress("searching")
            response = self._search(focus, allowed)
            urls = self._readable_urls(response)
            if urls:
                progress("reading")
            pages = self._batch.read_best(urls, PAGES_PER_ANGLE, allowed, distinct=True)
            is_late = allowed.expired
        readable = list({page.url: page for page in pages if page.is_readable}.values())
        queries = [focus.question, focus.query]
        limitations = [note for page in pages if (note := _limitation(page))]
        grace = GracePeriod(deadline, _GRACE_SECONDS)
        try:
            sentences = [one for page in readable for one in sentences_of(page, queries, focus.topic.language, grace)]
            chosen = select(sentences, focus, grace)
        except Failure as failure:
            return WorkerResult(angle=task.angle, status="timed_out", error=failure.detail, limitations=limitations)

        if response.results and response.detail:
            limitations.append(response.detail)
        if chosen and focus.cues and not any(one.has_cue for one in chosen):
            limitations.append(f"{task.angle.name}: no passage speaks to this angle itself, only to the question.")
        if not chosen:
            return WorkerResult(
                angle=task.angle,
                status="timed_out" if is_late else "failed",
                error=_why_nothing(response, urls, readable, deadline if is_late else None),
                limitations=limitations,
            )
        output = _output(task, response.query, chosen, len(readable))
        return WorkerResult(angle=task.angle, status="succeeded", output=output, limitations=limitations)

    def _search(self, focus: Focus, deadline: Deadline) -> SearchResponse:
        query = SearchQuery(text=focus.query, limit=_RESULTS)
        with deadline.child(min(self._searcher.default_timeout(query), deadline.remaining * 0.6)) as searching:
            response = self._searcher.search(query, searching)
            is_too_narrow = response.status == "no_results" or any(r.status == "off_topic" for r in response.engines)
            if response.results or not is_too_narrow or focus.query == focus.question:
                return response
            return self._searcher.search(SearchQuery(text=focus.question, limit=_RESULTS), searching)

    def _readable_urls(self, response: SearchResponse) -> list[str]:
        """Each site's best result before any site's second. Google's terms keep its links from being read unasked."""
        seen: Counter[str] = Counter()
        turns = {}
        for result in response.results:
            if not result.domain_only and self._searcher.runner(result.engine).engine.mergeable:
                turns[result.url] = seen[site_of(result.url)]
                seen[site_of(result.url)] += 1
        return sorted(turns, key=turns.__getitem__)


def _output(task: WorkerInput, query: str, chosen: Sequence[Candidate], pages_read: int) -> WorkerOutput:
    by_finding = [[_evidence(sentence, one) for sentence in (one.sentence, *one.confirmations)] for one in chosen]
    in_turns = filter(None, itertools.chain(*itertools.zip_longest(*by_finding)))
    return WorkerOutput(
        angle_name=task.angle.name,
        answer=f"{counted(len(chosen), 'passage')} from {counted(pages_read, 'page')} found for “{query}”.",
        key_findings=[one.sentence.text for one in chosen],
        evidence=list(in_turns)[:MAX_EVIDENCE],
        confidence=round(sum(one.score for one in chosen) / len(chosen), 2),
    )


def _evidence(sentence: Sentence, finding: Candidate) -> EvidenceItem:
    document = sentence.page.document
    return EvidenceItem(
        type="quote",
        claim=finding.sentence.text,
        quote=sentence.text,
        url=sentence.page.url,
        source_title=one_line(document.content.title or "", 200),
        published_date=document.content.published,
        section=sentence.section,
        confidence=round(_MOST_CONFIDENCE * finding.score, 3),
        quote_status="verified",
        page_status=document.verdict.status,
    )


def _limitation(page: ReadResult) -> str | None:
    verdict = page.document.verdict
    if verdict.status == "ok":
        return None
    outcome = "Read only in part" if page.is_readable else "Not read"
    return f"{outcome} ({verdict.status}): {one_line(page.asked_url, 300)} {one_line(verdict.detail or '', 200)}"


def _why_nothing(
    response: SearchResponse, urls: Sequence[str], readable: Sequence[ReadResult], ended: Deadline | None
) -> str:
    if ended and (ended.cancelled or response.results):
        return ended.failure("reading the pages" if response.results else "searching").detail
    if not response.results:
        reasons = [f"{one.name} ({one.status}): {one.detail}" for one in response.engines if one.detail]
        if response.status == "failed" and reasons:
            return f"The search failed, which does not mean that nothing matches. {' '.join(reasons)}"
        return response.detail or "The search gave no pages."
    if not urls:
        return f"The links from {response.results[0].engine} may not be read unasked; put another engine before it."
    if not readable:
        return f"None of the {counted(len(urls), 'page')} found could be read."
    return f"Nothing on the {counted(len(readable), 'page')} read bears on the question; try other words."
