"""One client's searching: its engines, what it remembers of them, and the steps of a call."""

import threading
import time
from dataclasses import dataclass, field

from cachetools import TTLCache

from agentwebsearch import registry
from agentwebsearch.core.deadline import Deadline, Progress, Signal, no_progress, spawn
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.models import EngineReport, SearchResponse
from agentwebsearch.searching.decoys import withheld
from agentwebsearch.searching.engine import Cursor, Engine, load_engine
from agentwebsearch.searching.engine_runner import CACHE_SECONDS, MAX_CACHED_QUERIES, EngineRunner
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.last_answered import LastAnswered
from agentwebsearch.searching.pager import EnginePager
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.ranking import Batch, Ranking
from agentwebsearch.searching.reports import respond
from agentwebsearch.searching.routing import BROAD_ORDERS, broad_order, failover_order, may_send_key, order_label
from agentwebsearch.searching.scheduler import Scheduler
from agentwebsearch.settings import Settings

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

    def __init__(self, fetcher: Fetcher) -> None:
        self._settings = fetcher.settings
        self._fetcher = fetcher
        self._clock = clock = fetcher.cooldowns.clock
        self._changes = Signal()
        self._lock = threading.Lock()
        self._runners: dict[str, EngineRunner] = {}
        self._healths: dict[str, Health] = {}
        self._last_answered = {
            label: LastAnswered(label, broad_order(label, self._settings), fetcher.cooldowns) for label in BROAD_ORDERS
        }
        self._rankings: TTLCache[SearchQuery, Ranking] = TTLCache(MAX_CACHED_QUERIES, CACHE_SECONDS, clock)

    def default_timeout(self, query: SearchQuery) -> float:
        """15 s; more when a model-backed source is to be asked."""
        return max(runner.engine.timeout for runner in self._route(query))

    def search(self, query: SearchQuery, deadline: Deadline, progress: Progress = no_progress) -> SearchResponse:
        """Returns what there is by the deadline. Raises only `UsageError`."""
        is_default_order = not (query.engines or self._settings.engines)
        memory = self._last_answered[order_label(query, self._network_region())] if is_default_order else None
        last_answered = memory.engine if memory else None
        runners = self._route(query, last_answered)
        pagers = [
            EnginePager(
                runner,
                query,
                in_browser=query.backend == "headless_browser" and runner.engine.scraped,
                answered_last=runner.name == last_answered,
            )
            for runner in runners
        ]
        batch = Batch(query, self._ranking(query, runners))
        Scheduler(pagers, batch, deadline, progress, self._clock, self._changes).run()
        if memory:
            memory.learn(pagers)
        retry = _browser_pager(pagers, batch) if query.backend == "auto" and not deadline.expired else None
        if retry:
            Scheduler([retry], batch, deadline, progress, self._clock, self._changes).run()
        return respond(pagers, retry, batch, deadline)

    def runner(self, name: str) -> EngineRunner:
        """The engine of that name, as this client knows it."""
        known = registry.known_name(name)
        if known is None:
            raise UsageError(f"There is no engine {name!r}.")
        if runner := self._runners.get(known):
            return runner
        try:
            engine = load_engine(known, self._settings)
        except Failure as failure:
            engine = _UnloadableEngine(self._settings, failure)
        return self._add_runner(known, known, engine, service=engine.shares_limits_with or known)

    def state(self, name: str) -> EngineReport:
        """Whether the engine could be asked now, found without the network: `ok`, or the obstacle and its remedy."""
        runner = self.runner(name)
        try:
            runner.check()
            runner.health.cooldown.check()
        except Failure as failure:
            return _failed(runner, failure)
        return EngineReport(name=runner.name, status="ok")

    def probe(self, name: str, deadline: Deadline) -> Probe:
        """Ask a keyless engine for one fresh page. An account source, or one that cannot be asked, gives its state."""
        runner, state = self.runner(name), self.state(name)
        if runner.engine.account or state.status != "ok":
            return Probe(report=state)
        while wait := runner.health.take_turn(runner.engine, first_page=True):
            if not deadline.sleep(wait):
                return Probe(report=_failed(runner, deadline.failure("waiting for the engine's turn")))
        responses: list[Response] = []
        started = time.monotonic()
        asking = spawn(runner.ask, SearchQuery(text=PROBE_QUERY), Cursor(), deadline, on_response=responses.append)
        try:
            page = deadline.result(asking, "waiting for the engine")
            if page.doubtful:
                raise withheld(page.hits)
        except Failure as failure:
            report, results = _failed(runner, failure, backend="direct"), 0
        else:
            results = len(page.hits)
            report = EngineReport(
                name=runner.name, status="ok" if results else "no_results", detail=page.note, backend="direct"
            )
        return Probe(report=report, seconds=time.monotonic() - started, results=results, responses=list(responses))

    def _add_runner(self, label: str, name: str, engine: Engine, *, service: str) -> EngineRunner:
        with self._lock:
            health = self._healths.setdefault(service, Health(self._fetcher.cooldowns[service]))
            return self._runners.setdefault(label, EngineRunner(name, engine, health, self._fetcher, self._changes))

    def _runner_for(self, name: str, query: SearchQuery) -> EngineRunner:
        """With a key, an engine has a cache and a cool-down of its own: the free tier's cap does not bind it."""
        runner, label = self.runner(name), f"{name}:key"
        if may_send_key(name, query, self._settings) and (engine := runner.engine.with_key()):
            return self._runners.get(label) or self._add_runner(label, name, engine, service=label)
        return runner

    def _network_region(self) -> str | None:
        return next(filter(None, (runner.network_region for runner in list(self._runners.values()))), None)

    def _route(self, query: SearchQuery, last_answered: str | None = None) -> list[EngineRunner]:
        names = query.engines or failover_order(
            query, self._settings, network_region=self._network_region(), last_answered=last_answered
        )
        runners = [self._runner_for(name, query) for name in names]
        if len(query.engines) > 1 and (alone := [runner.name for runner in runners if not runner.engine.mergeable]):
            raise UsageError(f"The terms of {alone[0]} forbid merging its results with others; name it alone.")
        return runners

    def _ranking(self, query: SearchQuery, runners: list[EngineRunner]) -> Ranking:
        if not all(runner.engine.cacheable for runner in runners):
            return Ranking()
        key = query.without_batch()
        is_slice = query.offset > 0 and not query.exclude_urls
        with self._lock:
            cached = self._rankings.get(key)
            ranking = cached if cached and (is_slice or not cached.is_degraded) else Ranking()
            # Storing restarts its expiry: right for a later batch, but a repeated search would never be refreshed.
            if ranking is not cached or is_slice:
                self._rankings[key] = ranking
            return ranking


class _UnloadableEngine(Engine):
    def __init__(self, settings: Settings, failure: Failure) -> None:
        super().__init__(settings)
        self._detail = failure.detail

    def check(self) -> None:
        raise Failure("not_configured", self._detail)


def _browser_pager(pagers: list[EnginePager], batch: Batch) -> EnginePager | None:
    """The engine to ask again in the browser, when none gave anything new."""
    if batch.entries or any(pager.engine.account and pager.pages and not pager.failure for pager in pagers):
        return None
    refused = [pager for pager in pagers if pager.failure and pager.failure.browser_may_help]
    used_up = [pager for pager in pagers if pager.engine.scraped and pager.ran_out and pager.admitted]
    return next((EnginePager(pager.runner, pager.query, in_browser=True) for pager in refused + used_up), None)


def _failed(runner: EngineRunner, failure: Failure, backend: str | None = None) -> EngineReport:
    return EngineReport(
        name=runner.name, status=failure.status, detail=failure.detail, backend=backend, retry_after=failure.retry_after
    )
