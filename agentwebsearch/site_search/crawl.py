"""The requests of one search: the start page, the files that list the site's pages, then the most promising pages."""

import heapq
from collections.abc import Callable, Sequence

from agentwebsearch.core.deadline import Deadline, Progress, spawn
from agentwebsearch.core.text import terms
from agentwebsearch.core.urls import absolute, host_of, site_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, Request
from agentwebsearch.extracting.document import Document, Style, Verdict, failed
from agentwebsearch.extracting.walls import judge
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.hosts import MAX_REQUESTS_PER_HOST
from agentwebsearch.models import Backend
from agentwebsearch.reading.reader import Reader, ReadPlan
from agentwebsearch.site_search import link_kinds
from agentwebsearch.site_search.budget import REQUESTS_PER_RENDER, RequestBudget
from agentwebsearch.site_search.frontier import next_pages
from agentwebsearch.site_search.published.base import Listing, PublishedFile
from agentwebsearch.site_search.published.generators import scripted_menu_of, search_index_of
from agentwebsearch.site_search.published.lists import llms_files, sitemap_files
from agentwebsearch.site_search.ranking import Ranking
from agentwebsearch.site_search.scope import Scope
from agentwebsearch.site_search.site import Site, SitePage

_STYLE = Style(format="text", collects_links=True)
_SECONDS_PER_PAGE = 10.0
_SECONDS_PER_RENDER = 25.0
_SHARE_FOR_ONE_PAGE = 0.7
_RENDERS_AT_ONCE = 2
_MAX_FILES_OF_A_KIND = 4
_MAX_REFUSALS = 4
_WALLS = ("captcha", "rate_limited")
_PASSING = ("timeout", "unavailable", *_WALLS)


class Crawl:
    def __init__(
        self, fetcher: Fetcher, reader: Reader, backend: Backend, requests: int, deadline: Deadline, progress: Progress
    ) -> None:
        self._fetcher, self._reader, self._backend = fetcher, reader, backend
        self._deadline, self._progress = deadline, progress
        self._renders = backend == "headless_browser"
        self._refusals = 0
        self.budget = RequestBudget(reader.robots, requests, deadline)
        self.wall: Verdict | None = None
        """What made the search stop asking."""
        self.failures: dict[SitePage, Verdict] = {}
        """Those that may pass, so that the site does not remember them."""

    @property
    def may_ask(self) -> bool:
        return not (self.wall or self._deadline.expired or self.budget.is_refused or self.is_out_of_requests)

    @property
    def is_out_of_requests(self) -> bool:
        return self.budget.left < self._requests_per_page

    @property
    def _requests_per_page(self) -> int:
        return 1 + REQUESTS_PER_RENDER if self._renders else 1

    def open(self, url: str) -> Site:
        """Read the start page. Raises `Failure` if the site cannot be searched."""
        start = self._read(url, self._backend, self._deadline)
        status, final_url = start.verdict.status, start.final_url or url
        # A folder may have no page of its own, and a script-only page may still have a sitemap.
        if not start.content.links and status not in ("ok", "partial", "not_found", "needs_javascript"):
            raise Failure(status, start.verdict.detail or "", retry_after=start.verdict.retry_after)
        scope = Scope.of(url)
        if is_moved := scope.path_of(final_url) is None:
            scope = Scope.of(absolute("./", final_url) or final_url)
        else:
            scope = Scope(Scope.of(final_url).origin + scope.url.removeprefix(scope.origin))
        site = Site(scope, final_url)
        site.start_verdict, site.language, site.is_moved = start.verdict, start.content.language, is_moved
        site.needs_browser = start.backend == "headless_browser"
        site.add_document(None, start, self._deadline)
        if status == "not_found" and not scope.is_whole_host:
            start = self._read(absolute("../", scope.url) or url, "direct", self._deadline)
            site.add_document(None, start, self._deadline)
        site.files_to_try = [llms_files(scope), sitemap_files(scope, self._declared_sitemaps(scope))]
        download = self._reader.cache.get_download(start.final_url or url)
        if download and download.response:
            if index := search_index_of(download.response):
                site.files_to_try.insert(0, [index])
            for page in filter(None, map(site.page_at, scripted_menu_of(download.response))):
                page.hub_value = link_kinds.CONTENTS
        return site

    def read_published_files(self, site: Site, query: str) -> None:
        """Until one lists the pages with their words. An `llms.txt` is often only a selection."""
        while site.files_to_try and self.may_ask:
            waiting, kind = list(site.files_to_try[0]), None
            for _ in range(_MAX_FILES_OF_A_KIND):
                if not (waiting and self.may_ask):
                    break
                file = waiting.pop(0)
                listing = self._listing(file, site.scope)
                waiting[:0] = _most_fitting(listing.further, f"{site.scope.url} {query}")
                if site.add_listing(listing, file.kind, self._deadline):
                    kind = file.kind
                    waiting = [other for other in waiting if kind == "sitemap" and other not in site.files_to_try[0]]
            if kind or self.may_ask:
                del site.files_to_try[0]
            if kind:
                site.files_used.append(kind)
            if site.is_indexed:
                site.files_to_try.clear()

    def read_pages(self, site: Site, ranking: Ranking, has_enough: Callable[[], bool]) -> None:
        """`has_enough` tells whether the batch could be filled."""
        self._renders |= site.needs_browser
        while self.may_ask:
            unread = [page for page in site.pages.values() if not page.verdict and page not in self.failures]
            at_once = 1 if self.budget.delay else _RENDERS_AT_ONCE if self._renders else MAX_REQUESTS_PER_HOST
            count = min(at_once, self.budget.left // self._requests_per_page)
            if not (pages := next_pages(site, ranking, unread, count, has_enough=has_enough())):
                break
            self._progress(f"Searching {host_of(site.scope.url)}: {len(ranking.matches)} pages match so far")
            reads = [spawn(self._read_page, site, page) for page in pages]
            self._deadline.wait_all(reads)
            documents = [read.result() if read.done() else failed(self._deadline.failure("reading")) for read in reads]
            for page, document in zip(pages, documents, strict=True):
                self._note(site, page, document)
            # Often only the start page needs its scripts.
            if self._backend == "auto" and all(each.backend == "direct" and each.content.blocks for each in documents):
                self._renders = False
            ranking.update()

    def _read_page(self, site: Site, page: SitePage) -> Document:
        backend: Backend = self._backend if self._renders else "direct"
        seconds = _SECONDS_PER_RENDER if self._renders else _SECONDS_PER_PAGE
        # The index and the reference are a manual's largest pages, and take long to parse on a busy machine.
        seconds = max(seconds, self._deadline.remaining * _SHARE_FOR_ONE_PAGE)
        with self._deadline.child(seconds + self.budget.delay) as deadline:
            return self._read(page.url, backend, deadline, site.scope)

    def _read(self, url: str, backend: Backend, deadline: Deadline, scope: Scope | None = None) -> Document:
        def before_request(hop: str) -> None:
            if scope and scope.path_of(hop) is None:
                raise Failure("refused", "The page redirects out of the part of the site that is searched.")
            self.budget.spend(hop)

        plan = ReadPlan(
            style=_STYLE, backend=backend, keep_download=True, uses_page_readers=False, before_request=before_request
        )
        document = self._reader.read(url, plan, deadline)
        if document.backend == "headless_browser":
            self.budget.note_render()
        return document

    def _note(self, site: Site, page: SitePage, document: Document) -> None:
        verdict = document.verdict
        if verdict.status in _PASSING or (verdict.status == "partial" and not document.content.blocks):
            self.failures[page] = verdict
        else:
            site.add_document(page, document, self._deadline)
        self._refusals = self._refusals + 1 if verdict.status in ("blocked", "unavailable") else 0
        if verdict.status in _WALLS or verdict.retry_after or self._refusals >= _MAX_REFUSALS:
            self.wall = self.wall or verdict

    def _declared_sitemaps(self, scope: Scope) -> list[str]:
        try:
            declared = self._reader.robots.sitemaps(scope.url, self._deadline)
        except Failure:
            return []
        return list(filter(None, (absolute(url, scope.url) for url in declared)))

    def _listing(self, file: PublishedFile, scope: Scope) -> Listing:
        """Empty if the file is missing, or on another site."""
        if site_of(file.url) != site_of(scope.url):
            return Listing()
        self._progress(f"Looking for the {file.kind} of {host_of(scope.url)}")
        request = Request(
            url=file.url,
            headers={"Accept": "*/*"},
            identity="page",
            host_limited=True,
            before_hop=self.budget.spend,
            size_limit=lambda *_: MAX_DOCUMENT_BYTES,
        )
        try:
            with self._deadline.child(self._deadline.remaining / 2) as deadline:
                response = self._fetcher.fetch(request, deadline)
        except Failure:
            return Listing()
        if response.status < 300:
            return file.parse(response)
        if (verdict := judge(response)).status in _WALLS:
            self.wall = verdict
        return Listing()


def _most_fitting(files: Sequence[PublishedFile], words: str) -> list[PublishedFile]:
    """Of a large site's many sitemaps, those whose names share words with the scope or the query."""
    wanted = {*terms(words), "docs", "pages", "page", "en"}
    return heapq.nlargest(_MAX_FILES_OF_A_KIND, files, key=lambda file: len(wanted.intersection(terms(file.url))))
