"""A search's ranking, which only ever grows at its end, and the batch that one call takes from it."""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agentwebsearch.core.url_identity import page_key
from agentwebsearch.core.urls import host_of
from agentwebsearch.models import EngineReport, SearchResult
from agentwebsearch.searching.engine import Hit, ResultPage
from agentwebsearch.searching.pager import EnginePager
from agentwebsearch.searching.query import SearchQuery

# The constant of reciprocal rank fusion, as published: agreement counts for more than one high place.
DAMPING = 60


@dataclass(frozen=True)
class RankedHit:
    hit: Hit
    engines: tuple[str, ...]

    def also_found(self, hit: Hit, engine: str) -> "RankedHit":
        """The entry with what another engine knows of the same page."""
        fuller = dataclasses.replace(
            self.hit,
            title=self.hit.title or hit.title,
            snippet=self.hit.snippet or hit.snippet,
            published=self.hit.published or hit.published,
        )
        return RankedHit(fuller, tuple(dict.fromkeys((*self.engines, engine))))

    def result(self, position: int) -> SearchResult:
        return SearchResult(
            title=self.hit.title or host_of(self.hit.url),
            url=self.hit.url,
            snippet=self.hit.snippet,
            engine=self.engines[0],
            engines=list(self.engines),
            position=position,
            published=self.hit.published,
            untitled=not self.hit.title,
            domain_only=self.hit.domain_only,
        )


@dataclass(frozen=True)
class Contribution:
    """What a later call must know of an engine whose results it finds in the ranking."""

    report: EngineReport
    first_page: ResultPage
    ran_out: bool


class Ranking:
    """Shared by the batches of one search. As nothing in it moves, slices of it neither repeat nor skip."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[str, RankedHit] = {}
        self.contributions: dict[str, Contribution] = {}
        self.is_degraded = False
        """It lacks a source that it should have had, so a search that starts over should not settle for it."""

    def record(self, pager: EnginePager) -> None:
        """Record an engine's state. Do it before adding its hits, which another call may take at once."""
        if pager.pages and pager.failure is None:
            self.contributions[pager.name] = Contribution(pager.report(contributed=True), pager.pages[0], pager.ran_out)

    def extend(self, found: Iterable[tuple[Hit, str]]) -> None:
        """Add hits, each with its engine's name, best first."""
        keyed = [(page_key(hit.url), hit, engine) for hit, engine in found]
        with self._lock:
            for key, hit, engine in keyed:
                known = self._entries.get(key)
                self._entries[key] = known.also_found(hit, engine) if known else RankedHit(hit, (engine,))

    def without(self, keys: frozenset[str]) -> list[RankedHit]:
        with self._lock:
            return [entry for key, entry in self._entries.items() if key not in keys]


class Batch:
    """With `exclude_urls`, the best results that are not excluded, which `offset` only numbers. Without, a slice."""

    def __init__(self, query: SearchQuery, ranking: Ranking) -> None:
        self.query = query
        self.ranking = ranking
        self._excluded = frozenset(map(page_key, query.exclude_urls))
        self._start = 0 if query.exclude_urls else query.offset

    @property
    def entries(self) -> list[RankedHit]:
        return self._onwards()[: self.query.limit]

    @property
    def is_full(self) -> bool:
        return len(self._onwards()) >= self.query.limit

    @property
    def is_followed(self) -> bool:
        """Whether the ranking already goes on beyond this batch."""
        return len(self._onwards()) > self.query.limit

    @property
    def engines(self) -> set[str]:
        return {engine for entry in self.entries for engine in entry.engines}

    def _onwards(self) -> list[RankedHit]:
        return self.ranking.without(self._excluded)[self._start :]


@dataclass(frozen=True)
class Vote:
    hit: Hit
    engine: str
    index: str
    rank: int


def fuse(votes: Sequence[Vote]) -> list[Vote]:
    """The votes, those for the best page first. Of the engines that share an index, only the highest place counts."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    by_page: dict[str, list[Vote]] = defaultdict(list)
    for vote in sorted(votes, key=lambda vote: vote.rank):
        key = page_key(vote.hit.url)
        scores[key].setdefault(vote.index, 1 / (DAMPING + vote.rank))
        by_page[key].append(vote)
    best_first = sorted(by_page, key=lambda key: -sum(scores[key].values()))
    return [vote for key in best_first for vote in by_page[key]]
