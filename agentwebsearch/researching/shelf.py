"""The pages of one run. Each is read once, however many angles or quotes want it."""

import itertools
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.core.url_identity import page_key
from agentwebsearch.deadline import Deadline, spawn
from agentwebsearch.reader import Reader, ReadPlan, failed
from agentwebsearch.reading.document import Document, Style
from agentwebsearch.researching.copies import Fingerprint
from agentwebsearch.urls import without_credentials

MAIN_TEXT = Style(format="text", links=False)
ALL_TEXT = Style(format="text", links=False, extractor="full")
PAGE_SECONDS = 15.0

_READS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class ShelvedPage:
    asked_url: str
    document: Document

    @property
    def url(self) -> str:
        """Where the text really is, after any redirects."""
        return without_credentials(self.document.final_url or self.asked_url)

    @property
    def is_readable(self) -> bool:
        return self.document.verdict.status in ("ok", "partial") and bool(self.document.content.blocks)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.document.content.text)


class Shelf:
    """Thread-safe. We choose these pages ourselves, so robots.txt is obeyed."""

    def __init__(self, reader: Reader, style: Style, deadline: Deadline) -> None:
        self._reader = reader
        self._plan = ReadPlan(style=style, obey_robots=True)
        self._deadline = deadline
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(_READS_AT_ONCE)
        self._reads: dict[str, Future[ShelvedPage]] = {}

    def read_all(self, urls: Iterable[str], deadline: Deadline) -> dict[str, ShelvedPage]:
        reads = {url: self._start(url, PAGE_SECONDS) for url in urls}
        deadline.wait_all(reads.values())
        return {url: _outcome(url, read, deadline) for url, read in reads.items()}

    def read_best(self, ranked_urls: Sequence[str], count: int, deadline: Deadline) -> list[ShelvedPage]:
        """All that were tried, in order, to find `count` different texts. Each wall or copy brings in the next."""
        seconds = min(PAGE_SECONDS, deadline.remaining / 2 if len(ranked_urls) > count else deadline.remaining)
        waiting = list(ranked_urls)
        reads: dict[str, Future[ShelvedPage]] = {}
        while not deadline.expired:
            unfinished = [read for read in reads.values() if not read.done()]
            finished = [read.result() for read in reads.values() if read not in unfinished]
            if waiting and len(unfinished) + len(_grouped(finished)) < count:
                url = waiting.pop(0)
                reads[url] = self._start(url, seconds)
            elif unfinished:
                deadline.wait_any(unfinished)
            else:
                break
        return [_outcome(url, read, deadline) for url, read in reads.items()]

    def originals(self, urls: Iterable[str]) -> dict[str, str]:
        """For each of these pages that repeats another of them, that other: the one published first, if it is known."""
        wanted = set(urls)
        with self._lock:
            pages = {read.result().url: read.result() for read in self._reads.values() if read.done()}
        in_order = sorted(wanted & pages.keys(), key=lambda url: (pages[url].document.content.published or "~", url))
        groups = _grouped([pages[url] for url in in_order])
        return {copy.url: original.url for original, *copies in groups for copy in copies}

    def _start(self, url: str, seconds: float) -> Future[ShelvedPage]:
        with self._lock:
            if (key := page_key(url)) not in self._reads:
                self._reads[key] = spawn(self._read, url, seconds)
            return self._reads[key]

    def _read(self, url: str, seconds: float) -> ShelvedPage:
        # Under the run's deadline, not an angle's: other angles may be waiting for this page too.
        with self._slots, self._deadline.child(seconds) as deadline:
            return ShelvedPage(url, self._reader.read(url, self._plan, deadline))


def _outcome(url: str, read: Future[ShelvedPage], deadline: Deadline) -> ShelvedPage:
    return read.result() if read.done() else ShelvedPage(url, failed(deadline.failure("reading the page")))


def _grouped(pages: Sequence[ShelvedPage]) -> list[list[ShelvedPage]]:
    """The readable pages, with those that carry one text together."""
    groups: list[list[ShelvedPage]] = []
    for page in filter(lambda page: page.is_readable, pages):
        alike = [group for group in groups if any(page.fingerprint.matches(other.fingerprint) for other in group)]
        groups = [group for group in groups if group not in alike] + [[*itertools.chain(*alike), page]]
    return groups
