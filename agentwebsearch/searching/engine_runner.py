"""Runs one engine for one client: its requests, its cookies, its health and its cached pages."""

import dataclasses
import logging
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import get_args

from cachetools import TTLCache

from agentwebsearch.core.deadline import Deadline, Signal, spawn
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.access import Access, CookieStore
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.models import EngineStatus
from agentwebsearch.searching.cleaning import MAX_DETAIL, clean_page
from agentwebsearch.searching.decoys import judge, mentions_nothing, withheld
from agentwebsearch.searching.engine import REFUSALS, Cursor, Engine, ResultPage
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.query import SearchQuery

CACHE_SECONDS = 300.0
MAX_CACHED_QUERIES = 128

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class PendingRequest:
    """A request under way. It has a deadline of its own, and ends early only when its last waiter leaves."""

    deadline: Deadline
    started: float = field(default_factory=time.monotonic)
    future: Future[ResultPage] = field(default_factory=Future)
    waiters: int = 0


@dataclass(eq=False)
class QueryPages:
    """The pages that one engine has given for one query, and the request for the next if that is under way."""

    query: SearchQuery
    in_browser: bool
    pages: list[ResultPage] = field(default_factory=list)
    request: PendingRequest | None = None


class EngineRunner:
    """Gets an engine's pages for any number of concurrent calls, never asking twice for the same one."""

    def __init__(self, name: str, engine: Engine, health: Health, fetcher: Fetcher, changes: Signal) -> None:
        """`changes` is sent whenever a request is joined or ends."""
        self.name = name
        self.engine = engine
        self.health = health
        self.network_region: str | None = None
        self._fetcher = fetcher
        self._changes = changes
        clock = health.cooldown.clock
        self._cookies = CookieStore()
        self._lock = threading.Lock()
        self._cache: TTLCache[tuple[SearchQuery, bool], QueryPages] = TTLCache(MAX_CACHED_QUERIES, CACHE_SECONDS, clock)

    def has_cached(self, query: SearchQuery, *, in_browser: bool) -> bool:
        """Whether the first page for the query is cached or being fetched."""
        with self._lock:
            cached = self._cache.get((_cache_key(query), in_browser))
            return bool(cached and (cached.pages or cached.request))

    def pages_for(self, query: SearchQuery, *, in_browser: bool) -> QueryPages:
        fresh = QueryPages(_cache_key(query), in_browser)
        with self._lock:
            return self._cache.setdefault((fresh.query, in_browser), fresh) if self.engine.cacheable else fresh

    def check(self, query: SearchQuery | None = None) -> None:
        """Raise a `Failure` if the engine cannot be asked now. Uses no network."""
        try:
            self.engine.check()
        except (Exception, SystemExit) as error:
            raise self._as_failure(error) from error
        if query and len(query.text) > self.engine.max_query_length:
            limit = self.engine.max_query_length
            raise Failure("unavailable", f"This engine takes queries of up to {limit} characters; shorten it.")

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        try:
            return [*self.engine.ignored_filters(query), *self.engine.ignored_operators(query)]
        except Exception:  # Another package's engine must not cost the search its results.
            return query.filters

    def join(self, cached: QueryPages, page: int, timeout: float) -> PendingRequest | float:
        """The request for a page, started if need be; `leave` it later. Or the seconds until the engine's next turn."""
        with self._lock:
            if len(cached.pages) >= page:
                finished = PendingRequest(Deadline(0), waiters=1)
                finished.future.set_result(cached.pages[page - 1])
                self._changes.send()
                return finished
            if cached.request is None:
                self.health.cooldown.check(in_browser=cached.in_browser)
                if wait := self.health.take_turn(self.engine, first_page=page == 1):
                    return wait
                cursor = Cursor(page, cached.pages[-1].token if cached.pages else None)
                request = cached.request = PendingRequest(Deadline(max(timeout, self.engine.timeout)))
                request.future = spawn(self._run_request, cached, cursor, request)
                request.future.add_done_callback(lambda _: self._changes.send())
                if page == 1 and self.engine.cacheable:
                    self._cache[cached.query, cached.in_browser] = cached  # Restarts its expiry.
            cached.request.waiters += 1
            self._changes.send()
            return cached.request

    def leave(self, cached: QueryPages, request: PendingRequest) -> None:
        with self._lock:
            request.waiters -= 1
            if request.waiters:
                return
            if cached.request is request:
                cached.request = None
        request.deadline.cancel()

    def ask(
        self,
        query: SearchQuery,
        cursor: Cursor,
        deadline: Deadline,
        *,
        in_browser: bool = False,
        on_response: Callable[[Response], None] | None = None,
    ) -> ResultPage:
        """Get one page now, and remember how that went. Raises nothing but `Failure`."""
        is_wall = self._is_wall if in_browser else None
        access = Access(self.name, self._fetcher, deadline, self._cookies, is_wall=is_wall, on_response=on_response)
        if query.language_tag:
            access.default_headers = {"Accept-Language": query.language_tag.accept_language}
        try:
            page = self._without_decoys(clean_page(self.engine.search(query, cursor, access)), query)
        except (Exception, SystemExit) as error:
            failure = self._as_failure(error)
            failure.browser_may_help &= self.engine.scraped and not in_browser
            # That a caller stopped waiting says nothing about the engine, nor does a browser that would not start.
            is_our_fault = isinstance(error, NoBrowser) or (deadline.cancelled and failure.status not in REFUSALS)
            if isinstance(error, StopForGood) or not is_our_fault:
                failure.retry_after = self.health.record_failure(self.engine, failure)
            raise failure from None
        self.health.record_success(in_browser=in_browser)
        if page.wait:
            self.health.cooldown.start(page.wait)
        self.network_region = page.network_region or self.network_region
        return page

    def _run_request(self, cached: QueryPages, cursor: Cursor, request: PendingRequest) -> ResultPage:
        page = None
        try:
            page = self.ask(cached.query, cursor, request.deadline, in_browser=cached.in_browser)
            return page
        finally:
            with self._lock:
                if cached.request is request:
                    cached.request = None
                    if page is not None and not page.inconclusive:
                        cached.pages.append(page)

    def _without_decoys(self, page: ResultPage, query: SearchQuery) -> ResultPage:
        if self.engine.semantic and not self.engine.account and query.operators.words:
            return dataclasses.replace(page, doubtful=mentions_nothing(query.words, page.hits))
        if not self.engine.scraped:
            return page
        verdict = judge(query.text_with_sites, page.hits, suspect=self.engine.serves_decoys)
        if verdict == "off_topic":
            raise withheld(page.hits)
        return dataclasses.replace(page, doubtful=True) if verdict == "unsure" else page

    def _is_wall(self, response: Response) -> bool:
        try:
            self.engine.refuse_wall(response)
        except Failure:
            return True
        return False

    def _as_failure(self, error: BaseException) -> Failure:
        if not isinstance(error, Failure):
            # The message is left out: it may quote a request, and so a key.
            trace = "".join(traceback.format_tb(error.__traceback__))
            _log.debug("%s raised %s\n%s", self.name, type(error).__name__, trace)
            return Failure(
                "unrecognized",
                f"The engine's answer could not be understood ({type(error).__name__}); use another engine.",
            )
        if error.status not in get_args(EngineStatus):
            error.status = "unavailable"
        error.detail = one_line(error.detail, MAX_DETAIL)
        return error


def _cache_key(query: SearchQuery) -> SearchQuery:
    return dataclasses.replace(query.without_batch(), engines=(), backend="auto", by_model=False)
