"""The searches of one run. None is made twice, however many angles want it."""

import posixpath
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from urllib.parse import urlsplit

from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.core.urls import origin_of
from agentwebsearch.models import SearchResponse, SearchResult
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.searcher import Searcher
from agentwebsearch.site_search.searcher import SiteSearcher

MAX_SITE_SEARCHES = 4
REQUESTS_PER_SITE_SEARCH = 15

_RESULTS = 10
_SITE_RESULTS = 3
_SITE_SECONDS = 20.0


class Searches:
    """Thread-safe. A search runs under the run's `deadline`, since another angle may want it too."""

    def __init__(self, searcher: Searcher, site_searcher: SiteSearcher, deadline: Deadline) -> None:
        self._searcher, self._site_searcher, self._deadline = searcher, site_searcher, deadline
        self._lock = threading.Lock()
        self._started: dict[tuple[str, ...], Future[SearchResponse]] = {}
        self._site_searches = threading.Semaphore(MAX_SITE_SEARCHES)

    def check_settings(self) -> None:
        """Raises `UsageError` if the setting `engines` is wrong."""
        self._searcher.default_timeout(SearchQuery(text="any"))

    def start(self, text: str, seconds: float) -> Future[SearchResponse]:
        query = SearchQuery(text=text, limit=_RESULTS)
        with self._lock:
            if (key := tuple(text.casefold().rstrip("?？. ").split())) not in self._started:
                deadline = self._deadline.child(min(seconds, self._searcher.default_timeout(query)))
                self._started[key] = spawn(self._searcher.search, query, deadline)
            return self._started[key]

    def finished(self) -> list[SearchResponse]:
        with self._lock:
            return [search.result() for search in self._started.values() if search.done()]

    def in_site(self, text: str, urls: Sequence[str], deadline: Deadline) -> list[SearchResult]:
        """Searches the folder that holds all these pages of one site, unless the run has had its share of that."""
        if not self._site_searches.acquire(blocking=False):
            return []
        folder = posixpath.commonpath([posixpath.dirname(urlsplit(url).path) or "/" for url in urls])
        site = f"{origin_of(urls[0]).rstrip('/')}{folder.rstrip('/')}/"
        query = SearchQuery(text=text, limit=_SITE_RESULTS)
        with deadline.child(min(_SITE_SECONDS, deadline.remaining * 0.7)) as allowed:
            return self._site_searcher.search(query, site, allowed, max_requests=REQUESTS_PER_SITE_SEARCH).results

    def readable(self, response: SearchResponse) -> list[SearchResult]:
        """Google's terms keep its links from being read unasked."""
        results = (result for result in response.results if not result.domain_only)
        return [result for result in results if self._searcher.runner(result.engine).engine.mergeable]
