"""Several reads at once: the pages that a caller names, or the best of those that a search found."""

import itertools
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.core.text import ngrams, terms
from agentwebsearch.core.url_identity import page_address
from agentwebsearch.core.urls import without_credentials
from agentwebsearch.extracting.document import Document, failed
from agentwebsearch.reading.reader import Reader, ReadPlan

# One slow candidate must leave time to move on to the next.
SECONDS_PER_CANDIDATE = 15.0

_MAX_CONCURRENT_READS = 32
_SHINGLE_TERMS = 6
_CHARS_COMPARED = 60_000
_SHARE_IN_COMMON = 0.6
# Less than a paragraph in common is a quotation or a stock phrase.
_LEAST_IN_COMMON = 25


@dataclass(frozen=True, eq=False)
class ReadResult:
    asked_url: str
    document: Document

    @property
    def url(self) -> str:
        """Where the text really is, after any redirects."""
        return without_credentials(self.document.final_url or self.asked_url)

    @property
    def is_readable(self) -> bool:
        return self.document.verdict.status in ("ok", "partial") and bool(self.document.content.blocks)

    def is_copy_of(self, other: "ReadResult") -> bool:
        """Whether most of the shorter text is in the longer, as with a syndicated article that is trimmed or padded."""
        shorter = min(len(self._shingles), len(other._shingles))
        return len(self._shingles & other._shingles) >= max(_LEAST_IN_COMMON, shorter * _SHARE_IN_COMMON)

    @cached_property
    def _shingles(self) -> frozenset[int]:
        words = tuple(terms(self.document.content.text[:_CHARS_COMPARED]))
        return frozenset(map(hash, ngrams(words, _SHINGLE_TERMS)))


class ReadBatch:
    """The reads of one call. Each page is read once, however many threads of the call want it.

    A read runs under the call's `deadline`, and for `max_seconds` at most. The deadline given to a method only ends
    the waiting, since another thread may want the same page. URLs with an equal `key` are one page.
    """

    def __init__(
        self,
        reader: Reader,
        plan: ReadPlan,
        deadline: Deadline,
        *,
        key: Callable[[str], str] = page_address,
        max_seconds: float | None = None,
    ) -> None:
        self._reader = reader
        self._plan = plan
        self._deadline = deadline
        self._key = key
        self._max_seconds = max_seconds
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(_MAX_CONCURRENT_READS)
        self._reads: dict[str, Future[ReadResult]] = {}

    @property
    def finished(self) -> list[ReadResult]:
        with self._lock:
            return [read.result() for read in self._reads.values() if read.done()]

    def read_all(self, urls: Iterable[str], deadline: Deadline) -> dict[str, ReadResult]:
        reads = {url: self._start(url, self._max_seconds) for url in urls}
        deadline.wait_all(reads.values())
        return {url: _result(url, read, deadline) for url, read in reads.items()}

    def read_best(self, ranked_urls: Sequence[str], count: int, deadline: Deadline) -> list[ReadResult]:
        """All that were tried, in order, to get `count` pages that count as read."""
        waiting = list(ranked_urls)
        share = min(SECONDS_PER_CANDIDATE, deadline.remaining / 2) if len(waiting) > count else self._max_seconds
        reads: dict[str, Future[ReadResult]] = {}
        while not deadline.expired:
            unfinished = [read for read in reads.values() if not read.done()]
            pages = [read.result() for read in reads.values() if read not in unfinished]
            found = sum(page.document.counts_as_read for page in pages)
            if waiting and len(unfinished) + found < count:
                url = waiting.pop(0)
                reads[url] = self._start(url, share if waiting else self._max_seconds)
            elif unfinished:
                deadline.wait_any(unfinished)
            else:
                break
        return [_result(url, read, deadline) for url, read in reads.items()]

    def _start(self, url: str, seconds: float | None) -> Future[ReadResult]:
        with self._lock:
            if (key := self._key(url)) not in self._reads:
                self._reads[key] = spawn(self._read, url, seconds)
            return self._reads[key]

    def _read(self, url: str, seconds: float | None) -> ReadResult:
        with self._slots, self._deadline.child(seconds) as deadline:
            return ReadResult(url, self._reader.read(url, self._plan, deadline))


def best_of(tried: Sequence[ReadResult], count: int) -> list[ReadResult]:
    """Up to `count` readable pages. Mere notices come last, and only in places that would else stay empty."""
    readable = (page for page in tried if page.is_readable)
    return sorted(readable, key=lambda page: not page.document.counts_as_read)[:count]


def group_copies(pages: Sequence[ReadResult]) -> list[list[ReadResult]]:
    """The readable pages, with those that carry one text together."""
    groups: list[list[ReadResult]] = []
    for page in filter(lambda page: page.is_readable, pages):
        alike = [group for group in groups if any(map(page.is_copy_of, group))]
        groups = [group for group in groups if group not in alike] + [[*itertools.chain(*alike), page]]
    return groups


def _result(url: str, read: Future[ReadResult], deadline: Deadline) -> ReadResult:
    return read.result() if read.done() else ReadResult(url, failed(deadline.failure("reading the page")))
