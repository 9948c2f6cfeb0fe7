"""The worker that needs no key and no model: it reads until a passage answers its part, and quotes that."""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from agentwebsearch.core.deadline import Deadline, GracePeriod, Progress
from agentwebsearch.core.text import counted, fold, one_line
from agentwebsearch.core.url_identity import page_address, page_key
from agentwebsearch.core.urls import host_of, origin_of, site_of
from agentwebsearch.models import SearchResponse, SearchResult
from agentwebsearch.reading.batch import SECONDS_PER_CANDIDATE, ReadBatch, ReadResult
from agentwebsearch.researching.models import (
    MAX_EVIDENCE,
    EvidenceItem,
    ResearchAngle,
    WorkerInput,
    WorkerOutput,
    WorkerResult,
    WorkerStatus,
)
from agentwebsearch.researching.parts import Name, Part, as_query
from agentwebsearch.researching.workers.judging import Judgement, Source, is_history, judge, keyword_weights
from agentwebsearch.researching.workers.quotes import CHARS_SEARCHED
from agentwebsearch.researching.workers.searches import Searches
from agentwebsearch.researching.workers.selection import select

ANGLE_SECONDS = 60.0
PAGE_SECONDS = 35.0
"""Longer than a step waits for a page: a large one on a busy machine still counts when it comes."""

_FIRST_PAGES, _FURTHER_PAGES = 5, 3
_RAREST_WORDS = 3
_CONSTANT = re.compile(r"[A-Z]{6,}")
_ENOUGH_SITES = 3
_GRACE_SECONDS = 0.8
_CHARS_SEARCHED_LATE = 100_000
# With the bonuses for an address, a quote, a title and a date, the best answer scores 1.
_MOST_CONFIDENCE = 0.65


class WebWorker:
    """For one run."""

    name = "web"

    def __init__(
        self, parts: Mapping[ResearchAngle, Part], searches: Searches, batch: ReadBatch, seconds: float
    ) -> None:
        self._parts, self._searches, self._batch, self._seconds = parts, searches, batch, seconds

    def investigate(self, task: WorkerInput, seconds: float, deadline: Deadline, progress: Progress) -> WorkerResult:
        with deadline.child(min(seconds, self._seconds)) as allowed:
            inquiry = _Inquiry(self._parts[task.angle], self._searches, self._batch, allowed, progress)
            inquiry.run(task.question)
            return inquiry.result(task.angle)


class _Inquiry:
    """The search for one part's answer. Each step is tried once, so an unanswerable part soon ends."""

    def __init__(
        self, part: Part, searches: Searches, batch: ReadBatch, deadline: Deadline, progress: Progress
    ) -> None:
        self._part, self._searches, self._batch = part, searches, batch
        self._deadline, self._progress = deadline, progress
        self._grace = GracePeriod(deadline, _GRACE_SECONDS)
        self._responses: list[SearchResponse] = []
        self._found: list[SearchResult] = []
        self._titles: dict[str, str] = {}
        """By address, what each page that was tried was listed as; in the order tried."""
        self._pages: dict[str, ReadResult] = {}
        self._sources: dict[str, Source] = {}
        self._judged: list[Judgement] = []
        self._notes: list[str] = []

    @property
    def _is_answered(self) -> bool:
        return any(one.is_answer for one in self._judged)

    @property
    def _is_settled(self) -> bool:
        sites = {site_of(one.quote.page.url) for one in self._judged if one.is_answer}
        return len(sites) >= _ENOUGH_SITES or any(one.is_sure for one in self._judged[:1])

    def run(self, question: str) -> None:
        for results, count in self._steps(question):
            self._read(results, count)
            if self._deadline.expired or self._is_settled:
                break
        # A page that is still on its way is worth the wait, unless one that ranks higher has the answer.
        best = self._judged[0].quote.page if self._is_answered else None
        self._collect(list(itertools.takewhile(lambda url: self._pages[url] is not best, self._titles)), None)

    def _steps(self, question: str) -> Iterator[tuple[Sequence[SearchResult], int]]:
        """Results to read, and how many of them."""
        self._progress("searching")
        results = self._search(self._part.query, as_query(question))
        yield results, _FIRST_PAGES
        yield results, _FURTHER_PAGES
        # Engines that refuse are left alone. One that was only slow may answer now.
        was_slow = any(report.status == "timeout" for response in self._responses for report in response.engines)
        if not was_slow and all(response.status == "failed" for response in self._responses):
            return
        if query := self._rarest_words():
            self._progress(f"searching again for {query}")
            yield self._search(query), _FURTHER_PAGES
        if urls := self._authoritative_pages():
            self._progress(f"searching {host_of(urls[0])}")
            # The site was chosen for being about these names, which its own pages often leave out.
            named = self._site_names(urls)
            results = self._searches.in_site(self._rarest_words(named) or self._part.query, urls, self._deadline)
            names = " ".join(name.text for name in named)
            yield [dataclasses.replace(one, title=f"{one.title} - {names}") for one in results], _FURTHER_PAGES

    def _search(self, *queries: str) -> list[SearchResult]:
        """The results of all, with those first that name the subject. The first query counts most."""
        started = list(dict.fromkeys(self._searches.start(one, self._deadline.remaining * 0.6) for one in queries))
        self._deadline.wait_all(started)
        responses = [search.result() for search in started if search.done()]
        self._responses += responses
        scores: Counter[str] = Counter()
        results: dict[str, SearchResult] = {}
        # When the engines fail this part, what they gave the others is often about the same subject.
        has_failed = all(response.status == "failed" for response in responses)
        for number, response in enumerate(self._searches.finished() if has_failed else responses):
            for rank, result in enumerate(self._searches.readable(response)):
                results.setdefault(key := page_key(result.url), result)
                scores[key] += 1000 // (rank + 3) // (2 * number + 1)
        self._found += results.values()

        def promise(key: str) -> float:
            label = f"{results[key].title} {results[key].url}"
            listed = f"{label} {results[key].snippet}"
            named = sum(name.is_in(text, fold(text)) for name in self._part.names for text in (label, listed))
            is_rivals = any(name.is_in(label, fold(label)) for name in self._part.rivals)
            return scores[key] * (1 + named) * (0.3 if is_rivals or is_history(self._part, label) else 1)

        return [results[key] for key in sorted(results, key=promise, reverse=True)]

    def _read(self, results: Sequence[SearchResult], count: int) -> None:
        tried = set(map(page_key, self._titles))
        new = [result for result in results if page_key(result.url) not in tried][:count]
        if new and not self._deadline.expired:
            self._progress(f"reading {counted(len(new), 'page')}")
            self._titles |= {page_address(result.url): result.title for result in new}
            patience = min(SECONDS_PER_CANDIDATE, self._deadline.remaining / 2)
            self._collect([page_address(result.url) for result in new], patience)

    def _collect(self, awaited: Sequence[str], seconds: float | None) -> None:
        """Waits for these pages, and judges all that have arrived by then."""
        self._batch.read_all(awaited, self._deadline.child(seconds))
        self._pages = self._batch.read_all(self._titles, Deadline(0))
        known = len(self._sources)
        for rank, (url, page) in enumerate(self._pages.items()):
            if page.is_readable and page.url not in self._sources and not self._grace.is_over:
                most = _CHARS_SEARCHED_LATE if self._deadline.expired else CHARS_SEARCHED
                self._sources[page.url] = Source(self._part, page, self._titles[url], rank, most)
                if len(page.document.content.text) > most:
                    self._notes.append(f"Only the first {most:,} characters were searched: {one_line(page.url, 300)}")
        if len(self._sources) > known:
            self._judged = judge(self._part, list(self._sources.values()))

    def _rarest_words(self, left_out: Sequence[Name] = ()) -> str:
        part = self._part
        weights = keyword_weights(part, list(self._sources.values()))
        has_identifier = any(name.is_identifier or _CONSTANT.fullmatch(name.text) for name in part.names)
        rarest = sorted(weights, key=lambda one: -weights[one])[: 0 if has_identifier else _RAREST_WORDS]
        words = [name.text for name in part.names if name not in left_out]
        words += [one.text for one in weights if one in rarest or one is part.counted]
        words += [term.text for term in part.limit.terms[:2]] if part.limit and not has_identifier else []
        return " ".join(dict.fromkeys(words))

    def _authoritative_pages(self) -> list[str]:
        """Those found on the site that bears the subject's name, or else on the one that came closest twice or more."""
        by_site: dict[str, list[str]] = {}
        readable = {origin_of(source.page.asked_url) for source in self._sources.values()}
        for url in dict.fromkeys(result.url for result in self._found if origin_of(result.url) in readable):
            by_site.setdefault(origin_of(url), []).append(url)
        if named := [urls for urls in by_site.values() if self._site_names(urls)]:
            return max(named, key=lambda urls: (len(self._site_names(urls)), len(urls)))
        closest = by_site.get(origin_of(self._judged[0].quote.page.asked_url), []) if self._judged else []
        return closest if len(closest) > 1 and not self._is_answered else []

    def _site_names(self, urls: Sequence[str]) -> list[Name]:
        """The part's names that are in the site's host, or in the titles of all its pages if several were read."""
        host = host_of(urls[0])
        own = [one for one in self._sources.values() if origin_of(one.page.asked_url) == origin_of(urls[0])]
        return [
            name
            for name in self._part.names
            if name.is_in(host, host) or (len(own) > 1 and all(name in source.subjects for source in own))
        ]

    def result(self, angle: ResearchAngle) -> WorkerResult:
        notes = [note for page in self._pages.values() if (note := _limitation(page))] + self._notes
        notes += [response.detail for response in self._responses[:1] if response.results and response.detail]
        judged = [one for one in self._judged if one.is_answer or one.quote.page.document.counts_as_read]
        read = sum(source.page.document.counts_as_read for source in self._sources.values())
        output = _output(angle, select(judged), read) if read or judged else None
        if self._is_answered:
            return WorkerResult(angle=angle, status="succeeded", output=output, limitations=notes)
        status: WorkerStatus = "timed_out" if self._deadline.expired else "failed"
        reason = self._why_unanswered(read)
        return WorkerResult(angle=angle, status=status, output=output, error=reason, limitations=notes)

    def _why_unanswered(self, pages_read: int) -> str:
        results = [result for response in self._responses for result in response.results] or self._found
        if self._deadline.expired and (self._deadline.cancelled or results or not self._responses):
            return self._deadline.failure("looking for an answer" if results else "searching").detail
        if pages_read:
            sources, words = self._sources.values(), [one for one in self._part.keywords if one.weight == 1]
            absent = [name.text for name in self._part.names if not any(one.has(name) for one in sources)]
            absent += [word.text for word in words if not any(one.counts[word] for one in sources)]
            lack = f" None has “{one_line(', '.join(absent), 100)}”." if absent else ""
            return f"No passage of the {counted(pages_read, 'page')} read clearly answers this.{lack}"
        if self._pages:
            return f"None of the {counted(len(self._pages), 'page')} tried could be read."
        if results:
            return f"The links from {results[0].engine} may not be read unasked; put another engine before it."
        response = self._responses[0]
        reasons = [f"{one.name} ({one.status}): {one.detail}" for one in response.engines if one.detail]
        if response.status == "failed" and reasons:
            return f"The search failed, which does not mean that nothing matches. {' '.join(reasons)}"
        return response.detail or "The search gave no pages."


def _output(angle: ResearchAngle, chosen: Mapping[Judgement, list[Judgement]], pages_read: int) -> WorkerOutput:
    answers = [one for one in chosen if one.is_answer]
    best = max((one.score for one in chosen), default=1.0)
    evidence = [_evidence(one, one, best) for one in chosen]
    evidence += [_evidence(other, one, best) for one, confirmations in chosen.items() for other in confirmations]
    return WorkerOutput(
        angle_name=angle.name,
        answer=answers[0].sentence if answers else f"No answer on the {counted(pages_read, 'page')} read.",
        key_findings=[one.quote.text for one in chosen],
        evidence=evidence[:MAX_EVIDENCE],
        open_questions=[] if answers else [angle.description],
        confidence=0.8 if answers else 0.0,
    )


def _evidence(said: Judgement, finding: Judgement, best_score: float) -> EvidenceItem:
    quote = said.quote
    document = quote.page.document
    return EvidenceItem(
        type="quote",
        claim=finding.sentence,
        quote=quote.text,
        quote_lines=quote.text if "\n" in quote.text or quote.kind in ("code", "table") else None,
        url=quote.page.url,
        source_title=one_line(document.content.title or "", 200),
        published_date=document.content.published,
        section=quote.section,
        confidence=round(_MOST_CONFIDENCE * min(1, said.score / best_score) * (1 if said.is_answer else 0.4), 3),
        quote_status="verified",
        page_status=document.verdict.status,
        is_answer=said.is_answer,
    )


def _limitation(page: ReadResult) -> str | None:
    verdict = page.document.verdict
    if verdict.is_mere_notice:
        return f"Only a sentence or two, which may be a notice: {one_line(page.asked_url, 300)}"
    if verdict.status == "ok":
        return None
    outcome = "Read only in part" if page.is_readable else "Not read"
    detail = "" if verdict.status == "timeout" else verdict.detail or ""  # Each part's would be worded otherwise.
    return f"{outcome} ({verdict.status}): {one_line(page.asked_url, 300)} {one_line(detail, 200)}"
