"""The library's entry point. A client owns the settings, the connections, the browser and the caches."""

import dataclasses
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args

import agentwebsearch
from agentwebsearch.core import arguments
from agentwebsearch.core.annotations import NotForModels, ShownAs
from agentwebsearch.core.deadline import Cancellation, Deadline, Progress, no_progress
from agentwebsearch.core.urls import without_credentials
from agentwebsearch.errors import UsageError
from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.extract import extract
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.queued_excerpt import to_pages
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.models import (
    Backend,
    Category,
    Extractor,
    Format,
    Freshness,
    ReadResponse,
    SafeSearch,
    SearchResponse,
)
from agentwebsearch.reading.batch import ReadBatch, best_of
from agentwebsearch.reading.reader import Reader, ReadPlan
from agentwebsearch.reading.reading_order import reading_order
from agentwebsearch.reading.via import load_service, via_name
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.searcher import Searcher
from agentwebsearch.settings import Settings
from agentwebsearch.site_search.scope import checked_site
from agentwebsearch.sources.kagi import enriched as kagi_enriched

if TYPE_CHECKING:
    from agentwebsearch.site_search.searcher import SiteSearcher

MAX_URLS = 10
READ_SECONDS = 30.0
SITE_SEARCH_SECONDS = 30.0

# Left to itself, pydantic would take one string for an iterable of letters.
_LIST = {"type": "array", "items": {"type": "string"}}
_AS_LIST = ShownAs({"anyOf": [_LIST, {"type": "null"}]})
_Strings = Annotated[Iterable[str] | None, _AS_LIST]
_Cancel = Annotated[Cancellation | None, NotForModels()]
_Progress = Annotated[Progress | None, NotForModels()]


class _Resources:
    """What a client holds in one process."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.closed = Cancellation()
        self.fetcher = fetcher
        self.searcher = Searcher(fetcher)
        self.reader = Reader(fetcher)
        self._site_searcher: SiteSearcher | None = None
        self._lock = threading.Lock()

    @property
    def site_searcher(self) -> "SiteSearcher":
        """Made on first use, since its modules would slow every start."""
        from agentwebsearch.site_search.searcher import SiteSearcher

        with self._lock:
            self._site_searcher = self._site_searcher or SiteSearcher(self.fetcher, self.reader)
            return self._site_searcher

    def forget_sites(self) -> None:
        if self._site_searcher:
            self._site_searcher.clear()


class Client:
    """Searches and reads. Thread-safe, and callable from inside a running event loop or after a fork.

    Every call has one total deadline, `timeout`, and returns what it has by then; `cancel` brings that forward.
    `None` means an argument's default. A wrong argument raises `UsageError`; a failing engine or page is a status.
    `fits` is for a limit in bytes or tokens: while it rejects a response, `max_chars` is lowered, with no new request.
    """

    extract = staticmethod(extract)

    def __init__(self, settings: Settings | Mapping[str, Any] | None = None) -> None:
        self.settings = settings if isinstance(settings, Settings) else Settings(**(settings or {}))
        self._is_closed = False
        self._resources_by_process = {os.getpid(): _Resources(Fetcher(self.settings))}

    @property
    def _resources(self) -> _Resources:
        """A forked child has its parent's sockets, browser and locks, and none of its threads, so it starts anew.

        What it inherited is left untouched, since the parent is still using it.
        """
        known = self._resources_by_process
        if os.getpid() not in known:
            inherited = list(known.values())[-1]
            known.setdefault(os.getpid(), _Resources(inherited.fetcher.for_forked_child()))
        return known[os.getpid()]

    @property
    def _fetcher(self) -> Fetcher:
        return self._resources.fetcher

    @property
    def _searcher(self) -> Searcher:
        return self._resources.searcher

    @property
    def _reader(self) -> Reader:
        return self._resources.reader

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the calls under way, close the browser and the connections, and forget the pages."""
        self._is_closed = True
        self._resources.closed.cancel()
        self._fetcher.close()
        self._reader.cache.clear()
        self._reader.script_sites.clear()
        self._resources.forget_sites()

    def search(
        self,
        query: str,
        *,
        limit: int | None = 10,
        offset: int | None = 0,
        exclude_urls: _Strings = (),
        engines: _Strings = None,
        backend: Backend | None = "auto",
        include_domains: _Strings = (),
        exclude_domains: _Strings = (),
        freshness: Freshness | None = None,
        language: str | None = None,
        region: str | None = None,
        safe_search: SafeSearch | None = "moderate",
        category: Category | None = "web",
        read: int | None = 0,
        max_chars: int | None = None,
        site: str | None = None,
        timeout: float | None = None,
        cancel: _Cancel = None,
        progress: _Progress = None,
        fits: Annotated[Callable[[SearchResponse], bool] | None, NotForModels()] = None,
    ) -> SearchResponse:
        """One batch of results. For the next, pass `offset=next_offset` and all URLs so far as `exclude_urls`.

        `read=N` also returns the passages that bear on the query from the top N readable results, within `max_chars`.
        `site` is a URL: search that site itself, below that path, with no engine.
        """
        asked = SearchQuery.checked(
            query,
            limit=limit,
            offset=offset,
            exclude_urls=exclude_urls,
            engines=engines,
            backend=backend,
            include_domains=include_domains,
            exclude_domains=exclude_domains,
            freshness=freshness,
            language=language,
            region=region,
            safe_search=safe_search,
            category=category,
        )
        pages_wanted = arguments.whole_number("read", read, 0, high=MAX_URLS)
        site = checked_site(site, asked)
        # Those results have a fragment, and what stands above it must be searched too.
        options = dataclasses.replace(ReadOptions.checked(query=query, max_chars=max_chars), start=0 if site else None)
        searching = SITE_SEARCH_SECONDS if site else self._searcher.default_timeout(asked)
        default_seconds = searching + READ_SECONDS if pages_wanted else searching
        with self._deadline(timeout, default_seconds, cancel) as deadline:
            search_share = deadline.child(max(searching, deadline.seconds / 2) if pages_wanted else None)
            if site:
                response = self._resources.site_searcher.search(asked, site, search_share, progress or no_progress)
            else:
                response = self._searcher.search(asked, search_share, progress or no_progress)
            if not pages_wanted:
                return response
            plan = ReadPlan(backend=asked.backend, obey_robots=True, reuse="if_ok", progress=progress or no_progress)
            # A home page that stands in for a result is not the page that was found.
            results = [result for result in response.results if not result.domain_only]
            found = [result.url for result in reading_order(query, results, pages_wanted)]
            tried = ReadBatch(self._reader, plan, deadline).read_best(found, pages_wanted, deadline)
            chosen = best_of(tried, pages_wanted)
            readable = [(page.asked_url, page.document) for page in chosen]
            skipped = [
                (page.asked_url, dataclasses.replace(page.document, content=Content(title=page.document.content.title)))
                for page in tried
                if page not in chosen
            ]
            response = dataclasses.replace(response, skipped_pages=to_pages(skipped, ReadOptions(), deadline))
            pages_fit = (lambda pages: fits(dataclasses.replace(response, pages=pages))) if fits else None
            pages = to_pages(readable, options, deadline, by_relevance=True, fits=pages_fit)
            return dataclasses.replace(response, pages=pages)

    def read(
        self,
        urls: Annotated[str | Iterable[str], ShownAs(_LIST)],
        *,
        query: str | None = None,
        start: int | None = None,
        max_chars: int | None = None,
        format: Format | None = "markdown",
        extractor: Extractor | None = "auto",
        links: bool | None = True,
        backend: Backend | None = "auto",
        via: str | None = None,
        timeout: float | None = None,
        cancel: _Cancel = None,
        progress: _Progress = None,
        fits: Annotated[Callable[[ReadResponse], bool] | None, NotForModels()] = None,
    ) -> ReadResponse:
        """Read one URL, or up to ten at once. `max_chars` bounds their contents together.

        `query` keeps only the passages that bear on it. To read on in a page, pass its `next_start` as `start`.
        `via` names an account-backed service that fetches the pages in our place.
        """
        asked = arguments.strings("urls", urls, max_items=MAX_URLS)
        options = ReadOptions.checked(
            query=query, start=start, max_chars=max_chars, format=format, extractor=extractor, links=links
        )
        if not asked:
            raise UsageError("urls is empty; give one URL, or up to ten.")
        if options.start is not None and len(asked) > 1:
            raise UsageError("start needs exactly one URL; read on in one page at a time.")
        plan = ReadPlan(
            style=options.style,
            backend=arguments.choice("backend", backend, get_args(Backend), "auto"),
            reuse="always" if options.start else "never" if options.query is None else "if_ok",
            progress=progress or no_progress,
        )
        service = via_name(via) if via else None
        if service and plan.backend != "auto":
            raise UsageError(f"With via, {service} fetches the pages; leave backend out.")
        default_seconds = load_service(service, self.settings).timeout if service else READ_SECONDS
        with self._deadline(timeout, default_seconds, cancel) as deadline:
            if service:
                plan.progress(f"Reading through {service}")
                documents = self._reader.read_via(service, asked, plan, deadline)
            else:
                reads = ReadBatch(self._reader, plan, deadline).read_all(asked, deadline)
                documents = [reads[url].document for url in asked]
            shown = list(zip(map(without_credentials, asked), documents, strict=True))
            pages_fit = (lambda pages: fits(ReadResponse(pages=pages))) if fits else None
            return ReadResponse(pages=to_pages(shown, options, deadline, fits=pages_fit))

    def research(
        self,
        question: str,
        *,
        angles: "Annotated[Iterable[agentwebsearch.ResearchAngle | Mapping[str, str] | str] | None, _AS_LIST]" = None,
        worker: str | None = "web",
        max_concurrency: int | None = 4,
        verify: bool | None = None,
        semantic_synthesis: bool | None = False,
        gemini: "Annotated[agentwebsearch.GeminiRunner | None, NotForModels()]" = None,
        attempt_timeout: float | None = None,
        timeout: float | None = None,
        cancel: _Cancel = None,
        progress: _Progress = None,
    ) -> "agentwebsearch.Report":
        """Investigate a question from several angles at once, each like "name: description", and reconcile them.

        The `web` worker uses no model: its angles are by default the parts of the question, and it quotes the passages
        that answer them. `gemini` and `agy` ask those programs; `verify` then checks their quotes against the pages.
        An angle that fails or stays unanswered makes the report `partial`.
        """
        from agentwebsearch.researching.researcher import ResearchPlan, research
        from agentwebsearch.researching.workers.searches import Searches

        plan = ResearchPlan.checked(
            self.settings,
            question,
            angles=angles,
            worker=worker,
            max_concurrency=max_concurrency,
            verify=verify,
            semantic_synthesis=semantic_synthesis,
            attempt_timeout=attempt_timeout,
            gemini=gemini,
        )
        with self._deadline(timeout, plan.default_timeout, cancel) as deadline:
            searches = Searches(self._searcher, self._resources.site_searcher, deadline)
            return research(plan, searches, self._reader, deadline, progress or no_progress)

    def kagi_enriched_search(
        self,
        query: str,
        *,
        workflow: kagi_enriched.Workflow | None = "search",
        limit: int | None = 10,
        include_enrichment: bool | None = True,
        max_chars: int | None = None,
        timeout: float | None = None,
        cancel: _Cancel = None,
    ) -> dict[str, Any]:
        """One Kagi search with its answers, infoboxes, news and videos. Needs `KAGI_API_KEY`, and Kagi bills it."""
        with self._deadline(timeout, kagi_enriched.DEFAULT_TIMEOUT, cancel) as deadline:
            return kagi_enriched.enriched_search(
                self._fetcher,
                deadline,
                query,
                workflow=workflow,
                limit=limit,
                include_enrichment=include_enrichment,
                max_chars=max_chars,
            )

    def _deadline(self, timeout: float | None, default: float, cancel: Cancellation | None) -> Deadline:
        if self._is_closed:
            raise UsageError("This client is closed; make a new one.")
        return Deadline(arguments.seconds("timeout", timeout, default), self._resources.closed, cancel)
