"""One client's searching: its engines, what it remembers of them, and the course of a call."""

import threading
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cachetools import TTLCache

from agentwebsearch import registry
from agentwebsearch.deadline import Deadline, Progress, no_progress, spawn
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.exchange import Response
from agentwebsearch.models import EngineReport, SearchResponse
from agentwebsearch.searching.engine import Cursor, Engine, load_engine
from agentwebsearch.searching.failover import fail_over
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.merging import merge
from agentwebsearch.searching.outcome import respond
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.ranking import Batch, Ranking
from agentwebsearch.searching.relevance import withheld
from agentwebsearch.searching.routing import failover_order
from agentwebsearch.searching.source import HOLD_SECONDS, MAX_HELD_QUERIES, Source
from agentwebsearch.searching.walk import Walk
from agentwebsearch.settings import Settings

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher

# Every source has something on it, and it has enough words to show up a decoy.
PROBE_QUERY = "python machine learning"


@dataclass(frozen=True, kw_only=True)
class Probe:
    """How an engine answered a harmless query. `seconds` is None when it was not asked."""

    report: EngineReport
    seconds: float | None = None
    results: int = 0
    responses: list[Response] = field(default_factory=list)


class Searcher:
    """Thread-safe."""

    def __init__(self, settings: Settings, fetcher: "Fetcher") -> None:
        self._settings = settings
        self._fetcher = fetcher
        self._clock = clock = fetcher.cooldowns.clock
        self._lock = threading.Lock()
        self._sources: dict[str, Source] = {}
        self._healths: dict[str, Health] = {}
        self._rankings: TTLCache[SearchQuery, Ranking] = TTLCache(MAX_HELD_QUERIES, HOLD_SECONDS, clock)

    def default_timeout(self, query: SearchQuery) -> float:
        """15 s; more when a model-backed source is to be asked."""
        return max(source.engine.timeout for source in self._route(query))

    def search(self, query: SearchQuery, deadline: Deadline, progress: Progress = no_progress) -> SearchResponse:
        """Returns what there is by the deadline. Raises only `UsageError`."""
        sources = self._route(query)
        wants_browser = query.backend == "headless_browser"
        walks = [Walk(source, query, in_browser=wants_browser and source.engine.scraped) for source in sources]
        batch = Batch(query, self._ranking(query, sources))
        if len(query.engines) > 1:
            merge(walks, batch, deadline, progress)
        else:
            fail_over(walks, batch, deadline, progress)
            batch.ranking.makeshift |= any(walk.engine.account and walk.failure for walk in walks)
        retry = _browser_walk(walks, batch) if query.backend == "auto" and not deadline.expired else None
        if retry:
            fail_over([retry], batch, deadline, progress)
        return respond(walks, retry, batch, deadline)

    def source(self, name: str) -> Source:
        """The engine of that name, as this client knows it."""
        known = registry.known_name(name)
        if known is None:
            raise UsageError(f"There is no engine {name!r}.")
        if source := self._sources.get(known):
            return source
        try:
            engine = load_engine(known, self._settings)
        except Failure as failure:
            engine = _Broken(self._settings, failure)
        service = engine.shares_limits_with or known
        with self._lock:
            health = self._healths.setdefault(service, Health(self._fetcher.cooldowns[service]))
            return self._sources.setdefault(known, Source(known, engine, health, self._fetcher, self._clock))

    def state(self, name: str) -> EngineReport:
        """Whether the engine could be asked now, found without the network: `ok`, or the obstacle and its remedy."""
        source = self.source(name)
        try:
            source.check()
            source.health.cooldown.check()
        except Failure as failure:
            return _failed(source, failure)
        return EngineReport(name=source.name, status="ok")

    def probe(self, name: str, deadline: Deadline) -> Probe:
        """Ask a keyless engine for one fresh page. Of an account source, or one at rest, it gives only the state."""
        source, state = self.source(name), self.state(name)
        if source.engine.account or state.status != "ok":
            return Probe(report=state)
        while wait := source.health.take_turn(source.engine, first_page=True):
            if not deadline.sleep(wait):
                return Probe(report=_failed(source, deadline.failure("waiting for the engine's turn")))
        responses: list[Response] = []
        started = time.monotonic()
        asking = spawn(source.ask, SearchQuery(text=PROBE_QUERY), Cursor(), deadline, on_response=responses.append)
        try:
            page = deadline.result(asking, "waiting for the engine")
            if page.doubtful:
                raise withheld(page.hits)
        except Failure as failure:
            report, results = _failed(source, failure, backend="direct"), 0
        else:
            results = len(page.hits)
            report = EngineReport(
                name=source.name, status="ok" if results else "no_results", detail=page.note, backend="direct"
            )
        return Probe(report=report, seconds=time.monotonic() - started, results=results, responses=list(responses))

    def _route(self, query: SearchQuery) -> list[Source]:
        regions = (source.network_region for source in list(self._sources.values()))
        region = next(filter(None, regions), None)
        names = query.engines or failover_order(query, self._settings, network_region=region)
        sources = [self.source(name) for name in names]
        if len(query.engines) > 1 and (alone := [source.name for source in sources if not source.engine.mergeable]):
            raise UsageError(f"The terms of {alone[0]} forbid merging its results with others; name it alone.")
        return sources

    def _ranking(self, query: SearchQuery, sources: list[Source]) -> Ranking:
        if not all(source.engine.cacheable for source in sources):
            return Ranking()
        key = query.without_batch()
        is_slice = query.offset > 0 and not query.exclude_urls
        with self._lock:
            held = self._rankings.get(key)
            ranking = held if held and (is_slice or not held.makeshift) else Ranking()
            # A search that goes on from batch to batch keeps its ranking, but repeating one does not keep it stale.
            if ranking is not held or is_slice:
                self._rankings[key] = ranking
            return ranking


class _Broken(Engine):
    """Stands for an engine that could not be loaded."""

    def __init__(self, settings: Settings, failure: Failure) -> None:
        super().__init__(settings)
        self._detail = failure.detail

    def check(self) -> None:
        raise Failure("not_configured", self._detail)


def _browser_walk(walks: list[Walk], batch: Batch) -> Walk | None:
    """When no engine gave anything new: the first that was plainly refused, dropped, not understood or used up."""
    if batch.entries or any(walk.engine.account and walk.pages and not walk.failure for walk in walks):
        return None
    refused = [walk for walk in walks if walk.failure and walk.failure.browser_may_help]
    used_up = [walk for walk in walks if walk.engine.scraped and walk.ran_out and walk.admitted]
    return next((Walk(walk.source, walk.query, in_browser=True) for walk in refused + used_up), None)


def _failed(source: Source, failure: Failure, backend: str | None = None) -> EngineReport:
    return EngineReport(
        name=source.name, status=failure.status, detail=failure.detail, backend=backend, retry_after=failure.retry_after
    )
