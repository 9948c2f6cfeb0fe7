"""The entry to site search, and the sites that one client remembers."""

import threading

from cachetools import TLRUCache

from agentwebsearch.core.deadline import Deadline, Progress, no_progress, with_margin
from agentwebsearch.core.semaphore import KeyedSemaphore
from agentwebsearch.core.text import letters_of
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.models import SearchResponse
from agentwebsearch.reading.page_cache import SECONDS_KEPT
from agentwebsearch.reading.reader import Reader
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.site_search import report
from agentwebsearch.site_search.budget import MAX_REQUESTS
from agentwebsearch.site_search.crawl import Crawl
from agentwebsearch.site_search.ranking import Ranking
from agentwebsearch.site_search.results import result_for
from agentwebsearch.site_search.site import Site, SitePage

_CHARS_KEPT = 100_000_000
_LEAST_CHARS_PER_SITE = 3_000_000
_RANKINGS_KEPT = 32
_SHARE_FOR_RESULTS = 0.15
_MOST_SECONDS_FOR_RESULTS = 2.0
_CHARS_COMPARED = 2000


class SiteSearcher:
    """Thread-safe. Searches of one site take turns, so that each builds on what the last one learnt."""

    def __init__(self, fetcher: Fetcher, reader: Reader) -> None:
        self._fetcher, self._reader = fetcher, reader
        self._clock = fetcher.cooldowns.clock
        self._turns = KeyedSemaphore(1)
        self._lock = threading.Lock()
        self._sites: TLRUCache[str, tuple[Site, float]] = TLRUCache(
            _CHARS_KEPT,
            lambda _key, held, _now: held[1] + SECONDS_KEPT,
            self._clock,
            getsizeof=lambda held: max(held[0].chars, _LEAST_CHARS_PER_SITE),
        )

    def search(
        self,
        query: SearchQuery,
        site: str,
        deadline: Deadline,
        progress: Progress = no_progress,
        *,
        max_requests: int = MAX_REQUESTS,
    ) -> SearchResponse:
        """Search below `site`, an absolute URL. Returns what there is by the deadline, and never raises.

        The results' downloads stay in the page cache, so a read with `reuse="if_ok"` makes no request.
        """
        key = f"{query.backend} {page_key(site)}"
        network = with_margin(deadline, _SHARE_FOR_RESULTS, _MOST_SECONDS_FOR_RESULTS)
        crawl = Crawl(self._fetcher, self._reader, query.backend, max_requests, network, progress)
        try:
            with self._turns.holding(key, deadline, "waiting for another search of this site"), network:
                with self._lock:
                    held = self._sites.pop(key, None)
                known, since = held or (crawl.open(site), self._clock())
                response = _search(known, query, crawl, network, deadline)
                if known.chars <= _CHARS_KEPT and any(page.text for page in known.pages.values()):
                    with self._lock:
                        self._sites[key] = (known, since)
                return response
        except Failure as failure:
            return report.failed_response(query, failure)

    def clear(self) -> None:
        with self._lock:
            self._sites.clear()


def _search(site: Site, query: SearchQuery, crawl: Crawl, network: Deadline, deadline: Deadline) -> SearchResponse:
    crawl.read_published_files(site, query.words)
    ranking = Ranking(site, query.words)
    excluded = {site.scope.path_of(url) for url in query.exclude_urls}
    skipped = 0 if query.exclude_urls else query.offset
    # Pages read since then must not push a result into a batch that the caller has had.
    earlier = site.rankings.pop(query.without_batch(), [])[:skipped]

    def ranked() -> list[SitePage]:
        pages = _distinct([*earlier, *(match.page for match in ranking.matches)])
        return [page for page in pages if page.path not in excluded and query.admits(page.url)]

    crawl.read_pages(site, ranking, lambda: len(ranked()) >= skipped + query.limit)
    pages = site.rankings[query.without_batch()] = ranked()
    if len(site.rankings) > _RANKINGS_KEPT:
        del site.rankings[next(iter(site.rankings))]
    results = [
        result_for(page.url, page.text.content, query.words, position, is_hurried=deadline.expired)
        for position, page in enumerate(pages[skipped : skipped + query.limit], query.offset + 1)
        if page.text
    ]
    has_more = len(pages) > skipped + query.limit or any(
        not page.verdict and ranking.may_match(page) for page in site.pages.values()
    )
    return report.response(query, results, site, ranking, crawl, network, has_more=has_more)


def _distinct(pages: list[SitePage]) -> list[SitePage]:
    """Without those whose text an earlier one has, as under two versions or two names."""
    by_text: dict[tuple[str, int], SitePage] = {}
    for page in pages:
        text = page.text.content.text if page.text else ""
        by_text.setdefault((letters_of(text[:_CHARS_COMPARED]), len(text)), page)
    return list(by_text.values())
