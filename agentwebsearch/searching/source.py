"""An engine as one client knows it: with its health, its cookies and the pages that it lately gave."""

import dataclasses
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, get_args

from cachetools import TTLCache

from agentwebsearch.deadline import Clock, Deadline, spawn
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.access import Access, CookieStore
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.models import EngineStatus
from agentwebsearch.searching.engine import REFUSALS, Cursor, Engine, ResultPage
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.relevance import judge, withheld
from agentwebsearch.searching.tidy import MAX_DETAIL, tidy
from agentwebsearch.text import one_line

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher

HOLD_SECONDS = 300.0
MAX_HELD_QUERIES = 128

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Flight:
    """A request under way. It has a deadline of its own, and ends early only when its last waiter leaves."""

    deadline: Deadline
    started: float = field(default_factory=time.monotonic)
    future: Future[ResultPage] = field(default_factory=Future)
    waiters: int = 0


@dataclass(eq=False)
class Listing:
    """The pages that one engine has given for one query, and the request for the next if that is under way."""

    query: SearchQuery
    in_browser: bool
    pages: list[ResultPage] = field(default_factory=list)
    flight: Flight | None = None


class Source:
    """Gets an engine's pages for any number of concurrent calls, never asking twice for the same one."""

    def __init__(self, name: str, engine: Engine, health: Health, fetcher: "Fetcher", clock: Clock) -> None:
        self.name = name
        self.engine = engine
        self.health = health
        self.network_region: str | None = None
        self._fetcher = fetcher
        self._cookies = CookieStore()
        self._lock = threading.Lock()
        self._listings: TTLCache[tuple[SearchQuery, bool], Listing] = TTLCache(MAX_HELD_QUERIES, HOLD_SECONDS, clock)

    def holds(self, query: SearchQuery, *, in_browser: bool) -> bool:
        """Whether the first page for the query is here, or on its way."""
        with self._lock:
            listing = self._listings.get((_as_asked(query), in_browser))
            return bool(listing and (listing.pages or listing.flight))

    def listing(self, query: SearchQuery, *, in_browser: bool) -> Listing:
        fresh = Listing(_as_asked(query), in_browser)
        with self._lock:
            return self._listings.setdefault((fresh.query, in_browser), fresh) if self.engine.cacheable else fresh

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
            return list(self.engine.ignored_filters(query))
        except Exception:  # Another package's engine must not cost the search its results.
            return query.filters

    def board(self, listing: Listing, page: int, timeout: float) -> Flight | float:
        """Join or start the request for a page, and `leave` it later. Or learn the seconds until there is a turn."""
        with self._lock:
            if len(listing.pages) >= page:
                held = Flight(Deadline(0), waiters=1)
                held.future.set_result(listing.pages[page - 1])
                return held
            if listing.flight is None:
                self.health.cooldown.check(in_browser=listing.in_browser)
                if wait := self.health.take_turn(self.engine, first_page=page == 1):
                    return wait
                cursor = Cursor(page, listing.pages[-1].token if listing.pages else None)
                flight = listing.flight = Flight(Deadline(max(timeout, self.engine.timeout)))
                flight.future = spawn(self._fly, listing, cursor, flight)
                if page == 1 and self.engine.cacheable:
                    self._listings[listing.query, listing.in_browser] = listing  # Its time is counted from now.
            listing.flight.waiters += 1
            return listing.flight

    def leave(self, listing: Listing, flight: Flight) -> None:
        with self._lock:
            flight.waiters -= 1
            if flight.waiters:
                return
            if listing.flight is flight:
                listing.flight = None
        flight.deadline.cancel()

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
        access = Access(
            name=self.name,
            settings=self.engine.settings,
            fetcher=self._fetcher,
            deadline=deadline,
            cookie_store=self._cookies,
            is_wall=self._is_wall if in_browser else None,
            on_response=on_response,
        )
        try:
            page = self._without_decoys(tidy(self.engine.search(query, cursor, access)), query)
        except (Exception, SystemExit) as error:
            failure = self._as_failure(error)
            failure.browser_may_help &= self.engine.scraped and not in_browser
            # That a caller stopped waiting says nothing about the engine, nor does a browser that would not start.
            is_ours = isinstance(error, NoBrowser) or (deadline.cancelled and failure.status not in REFUSALS)
            if isinstance(error, StopForGood) or not is_ours:
                failure.retry_after = self.health.record_failure(self.engine, failure)
            raise failure from None
        self.health.record_success(in_browser=in_browser)
        if page.wait:
            self.health.cooldown.start(page.wait)
        self.network_region = page.network_region or self.network_region
        return page

    def _fly(self, listing: Listing, cursor: Cursor, flight: Flight) -> ResultPage:
        page = None
        try:
            page = self.ask(listing.query, cursor, flight.deadline, in_browser=listing.in_browser)
            return page
        finally:
            with self._lock:
                if listing.flight is flight:
                    listing.flight = None
                    if page is not None:
                        listing.pages.append(page)

    def _without_decoys(self, page: ResultPage, query: SearchQuery) -> ResultPage:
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
            _log.debug("%s raised %s", self.name, type(error).__name__)
            return Failure(
                "unrecognized",
                f"The engine's answer could not be understood ({type(error).__name__}); use another engine.",
            )
        if error.status not in get_args(EngineStatus):
            error.status = "unavailable"
        error.detail = one_line(error.detail, MAX_DETAIL)
        return error


def _as_asked(query: SearchQuery) -> SearchQuery:
    return dataclasses.replace(query.without_batch(), engines=(), backend="auto")
