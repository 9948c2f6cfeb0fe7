"""Several reads at once: the pages that a caller names, or the best of those that a search found."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from agentwebsearch.core.url_identity import page_address
from agentwebsearch.deadline import Deadline, spawn
from agentwebsearch.reader import Reader, ReadPlan, failed
from agentwebsearch.reading.document import Document, Style
from agentwebsearch.recent_pages import RecentPages
from agentwebsearch.urls import host_of
from agentwebsearch.via import ViaReader

# One slow result must leave time to move on to the next.
_SECONDS_PER_CANDIDATE = 15.0

Read = tuple[str, Document]
"""A URL as it was asked, and what became of it."""


@dataclass(frozen=True)
class BestPages:
    readable: list[Read]
    skipped: list[Read]


class MultiReader:
    def __init__(self, reader: Reader, services: ViaReader, recent: RecentPages) -> None:
        self._reader = reader
        self._services = services
        self._recent = recent

    def read_all(
        self, urls: Sequence[str], plan: ReadPlan, deadline: Deadline, *, start: int | None, query: str | None
    ) -> list[Read]:
        """In the order asked. Reading on in a page, or looking something up in it, uses the copy that is held."""
        reads: dict[str, Future[Document]] = {}
        for url in urls:
            if (address := page_address(url)) not in reads:
                looks_up = _looks_up(url, query)
                reads[address] = spawn(self._read, url, plan, deadline, reads_on=bool(start), looks_up=looks_up)
        deadline.wait_all(reads.values())
        return [(url, _outcome(reads[page_address(url)], deadline)) for url in urls]

    def read_via(
        self, name: str, urls: Sequence[str], style: Style, deadline: Deadline, *, start: int | None, query: str | None
    ) -> list[Read]:
        """Like `read_all`, through a service. It is asked once, for all the pages that are not held."""
        documents: dict[str, Document] = {}
        for url in urls:
            if (start or _looks_up(url, query)) and (held := self._recent.get(url, style, name)):
                documents[page_address(url)] = held
        if missing := [url for url in urls if page_address(url) not in documents]:
            for url, document in zip(missing, self._services.read(name, missing, style, deadline), strict=True):
                self._recent.keep(url, style, name, document)
                documents[page_address(url)] = document
        return [(url, documents[page_address(url)]) for url in urls]

    def read_best(self, ranked_urls: Sequence[str], count: int, plan: ReadPlan, deadline: Deadline) -> BestPages:
        """The first `count` pages that can be read. Each one that cannot brings in the next."""
        waiting = list(ranked_urls)
        reads: dict[str, Future[Document]] = {}
        while not deadline.expired:
            unfinished = [read for read in reads.values() if not read.done()]
            hopeful = sum(read in unfinished or _is_readable(read.result()) for read in reads.values())
            if hopeful < count and waiting:
                url = waiting.pop(0)
                share = deadline.child(min(_SECONDS_PER_CANDIDATE, deadline.seconds / 2) if waiting else None)
                reads[url] = spawn(self._read, url, plan, share, reads_on=False, looks_up=True)
            elif unfinished:
                deadline.wait_any(unfinished)
            else:
                break
        outcomes = [(url, _outcome(read, deadline)) for url, read in reads.items()]
        return BestPages(
            readable=[(url, document) for url, document in outcomes if _is_readable(document)],
            skipped=[(url, document) for url, document in outcomes if not _is_readable(document)],
        )

    def _read(self, url: str, plan: ReadPlan, deadline: Deadline, *, reads_on: bool, looks_up: bool) -> Document:
        held = self._recent.get(url, plan.style, None) if reads_on or looks_up else None
        if held is None or plan.backend not in ("auto", held.backend) or not (reads_on or held.verdict.status == "ok"):
            plan.progress(f"Reading {host_of(page_address(url))}")
            held = self._reader.read(url, plan, deadline)
        elif not reads_on:
            return held
        self._recent.keep(url, plan.style, None, held)
        return held


def _looks_up(url: str, query: str | None) -> bool:
    return query is not None or ("#" in url and "#" not in page_address(url))


def _outcome(read: Future[Document], deadline: Deadline) -> Document:
    return read.result() if read.done() else failed(deadline.failure("reading the page"))


def _is_readable(document: Document) -> bool:
    return document.verdict.status in ("ok", "partial") and bool(document.content.blocks)
