"""The one reader: from the page cache, or else fetch, judge, and render if need be."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import Literal

from agentwebsearch.core.deadline import Deadline, Progress, no_progress, with_margin
from agentwebsearch.core.typed_urls import may_be_path, stray_ending
from agentwebsearch.core.url_identity import page_address
from agentwebsearch.core.urls import SAVED_PAGE_ADVICE, host_of, parse_typed
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.extracting import formats
from agentwebsearch.extracting.document import Document, Style, failed
from agentwebsearch.extracting.html.frames import may_hold_text
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.fetching.contact import contact_advice
from agentwebsearch.fetching.failures import Dropped, NoBrowser
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.page_read import PageRead
from agentwebsearch.fetching.robots import Robots
from agentwebsearch.models import Backend
from agentwebsearch.reading import api_viewers, retries
from agentwebsearch.reading.frames import MAX_FRAMES, with_frames
from agentwebsearch.reading.page_cache import Download, PageCache
from agentwebsearch.reading.page_readers import read_with_page_reader
from agentwebsearch.reading.rendering import better_of
from agentwebsearch.reading.retries import Attempt
from agentwebsearch.reading.script_sites import ScriptSites, has_drawn
from agentwebsearch.reading.via import read_via_service

_log = logging.getLogger(__name__)

# The network is given up this much before the deadline, so that what arrived can still be read.
_READING_SHARE = 0.15
_MOST_READING_SECONDS = 2.0
_LEAST_SECONDS_TO_RENDER = 0.5
_LEAST_SECONDS_TO_RENDER_AGAIN = 5.0
_MAY_RUN_SCRIPTS = ("ok", "partial", "needs_javascript", "paywall")
_UNFINISHED = ("partial", "needs_javascript")


@dataclass(frozen=True, kw_only=True)
class ReadPlan:
    """How to get a page."""

    style: Style = field(default_factory=Style)
    backend: Backend = "auto"
    obey_robots: bool = False
    reuse: Literal["never", "if_ok", "always"] = "never"
    """When a cached copy will do. A URL with a fragment looks something up, so it has `if_ok` at least."""
    keep_download: bool = False
    """Also cache the responses, for a caller who is likely to want the page in another style next."""
    uses_page_readers: bool = True
    before_request: Callable[[str], None] | None = None
    """Sees the URL of every request for the page, redirects and retries included, and may raise a `Failure`."""
    progress: Progress = no_progress
    call: object = field(default_factory=object, compare=False)
    """Stands for the call: pages of one site that it renders together share their cookies."""


@dataclass(frozen=True)
class _Visit:
    """What the requests for one page and for its frames share."""

    urls: list[str]
    cookies: CookieJar = field(default_factory=CookieJar)


class Reader:
    """Thread-safe. Its methods never raise: one bad URL must not cost the others."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.cache = PageCache()
        self._fetcher = fetcher
        self.robots = Robots(fetcher)
        self.script_sites = ScriptSites(fetcher.cooldowns.clock)

    def read(self, typed_url: str, plan: ReadPlan, deadline: Deadline) -> Document:
        """The whole page."""
        if cached := self._cached(typed_url, plan, deadline):
            if plan.reuse == "always":  # Someone who reads on in a page keeps it from expiring.
                self.cache.put(typed_url, plan.style, cached)
            return cached
        plan.progress(f"Reading {host_of(page_address(typed_url))}")
        download = None
        try:
            url = parse_typed(typed_url)
            self._fetcher.dialer.guard.check_url(url)
            document = self._download(download := Download(url.href), plan, deadline)
            document = Attempt(document).with_note(_advice_on_address(typed_url, document)).document
        except Failure as failure:
            document = failed(failure)
        except Exception as error:
            _log.debug("A read failed unexpectedly", exc_info=True)
            document = failed(
                Failure("unavailable", f"Reading failed with {type(error).__name__}; use another source.")
            )
        self.cache.put(typed_url, plan.style, document)
        is_kept = plan.keep_download and document.verdict.status == "ok"
        self.cache.put_download(typed_url, document, download if is_kept else None)
        return document

    def read_via(self, name: str, urls: Sequence[str], plan: ReadPlan, deadline: Deadline) -> list[Document]:
        """Through a service, in the order asked. It is asked once, for all the pages that are not cached."""
        documents: dict[str, Document] = {}
        for url in urls:
            if _may_reuse(url, plan) and (cached := self.cache.get(url, plan.style, name)):
                documents[page_address(url)] = cached
        if missing := [url for url in urls if page_address(url) not in documents]:
            read = read_via_service(name, missing, plan.style, self._fetcher, deadline)
            for url, document in zip(missing, read, strict=True):
                self.cache.put(url, plan.style, document, name)
                documents[page_address(url)] = document
        return [documents[page_address(url)] for url in urls]

    def _cached(self, url: str, plan: ReadPlan, deadline: Deadline) -> Document | None:
        if not _may_reuse(url, plan):
            return None
        document = self.cache.get(url, plan.style)
        if document is None and (download := self.cache.get_download(url)):
            if download.response:
                document = read_response(download.response, plan.style, deadline)
            else:
                document = read_with_page_reader(download, plan.style, self._fetcher, deadline)
            if document:
                self.cache.put(url, plan.style, document)
        if document is None or plan.backend not in ("auto", document.backend):
            return None
        return document if plan.reuse == "always" or document.verdict.status == "ok" else None

    def _download(self, download: Download, plan: ReadPlan, deadline: Deadline) -> Document:
        network = with_margin(deadline, _READING_SHARE, _MOST_READING_SECONDS)
        obeys_robots = plan.obey_robots or self._fetcher.settings.respect_robots

        def before_hop(url: str) -> None:
            if obeys_robots:
                self.robots.check(url, network)
            if plan.before_request:
                plan.before_request(url)

        request = Request(
            url=download.url,
            identity="page",
            host_limited=True,
            size_limit=formats.size_limit,
            before_hop=before_hop if obeys_robots or plan.before_request else None,
        )
        if plan.backend == "headless_browser":

            def render() -> Attempt:
                return self._render(request, plan, network, deadline)

            attempt = retries.retried(render(), render, network)
            if attempt.response and attempt.response.frame_walls:
                attempt = self._with_embedded(attempt, request, plan, network, deadline, _Visit([request.url]))
        else:
            if obeys_robots:
                self.robots.check(download.url, network)
            if plan.uses_page_readers and (copy := read_with_page_reader(download, plan.style, self._fetcher, network)):
                return copy
            attempt = self._fetch_then_render(request, plan, network, deadline)
        download.response = attempt.response
        return attempt.document

    def _fetch_then_render(
        self, request: Request, plan: ReadPlan, network: Deadline, deadline: Deadline, visit: _Visit | None = None
    ) -> Attempt:
        """`visit` is that of the page around it, if this is a frame."""
        visit = visit or _Visit([request.url])
        with_cookies = dataclasses.replace(request, cookies=visit.cookies)

        def completed(attempt: Attempt) -> Attempt:
            return self._with_embedded(attempt, request, plan, network, deadline, visit)

        def fetch(accept: str) -> Attempt:
            return self._fetch(dataclasses.replace(with_cookies, headers={"Accept": accept}), plan, network, deadline)

        if plan.style.collects_links:  # A site's Markdown has no menus.
            direct = retries.retried(fetch(formats.ACCEPT_HTML), lambda: fetch(formats.ACCEPT_HTML), network)
        else:
            direct = retries.fetch_with_retries(request.url, fetch, network)
        direct = completed(direct)
        verdict = direct.document.verdict
        if not verdict.browser_may_help or verdict.retry_after:
            attempt = direct
        elif plan.backend == "direct":
            attempt = direct.with_note("The backend auto would try it in a browser.")
        elif network.remaining < _LEAST_SECONDS_TO_RENDER:
            attempt = direct.with_note("No time was left to try it in a browser.")
        else:
            rendered = self._render_after(direct.response, request, plan, network, deadline, visit)
            attempt = better_of(direct, completed(rendered))
        if direct.response is None:
            return attempt
        settings = self._fetcher.settings
        user_agent = settings.user_agent_for(request.identity)
        return attempt.with_note(contact_advice(direct.response, user_agent, is_users_own=settings.has_own_user_agent))

    def _with_embedded(
        self, attempt: Attempt, request: Request, plan: ReadPlan, network: Deadline, deadline: Deadline, visit: _Visit
    ) -> Attempt:
        """With the frames or the specification that hold the page's content. One response is then not all of it."""
        page = attempt.document

        def fetch_file(url: str) -> Response:
            headers = {"Accept": api_viewers.ACCEPT}
            return self._fetcher.fetch(
                dataclasses.replace(request, url=url, headers=headers, cookies=visit.cookies), network
            )

        def read_frame(url: str) -> Document | None:
            if attempt.response and (wall := attempt.response.frame_walls.get(url)):
                return read_response(wall, plan.style, deadline)
            if url in visit.urls or len(visit.urls) > MAX_FRAMES:
                return None
            visit.urls.append(url)
            return self._fetch_then_render(
                dataclasses.replace(request, url=url), plan, network, deadline, visit
            ).document

        if page.api_viewer:
            return Attempt(api_viewers.with_specification(page, page.api_viewer, fetch_file, plan.style, deadline))
        return Attempt(with_frames(page, read_frame)) if page.frame_urls else attempt

    def _fetch(self, request: Request, plan: ReadPlan, network: Deadline, deadline: Deadline) -> Attempt:
        while True:  # The fetcher ends it: meta refreshes and script redirects count as redirects.
            try:
                response = self._fetcher.fetch(request, network)
            except Failure as failure:
                return Attempt(failed(failure, "direct"), was_dropped=isinstance(failure, Dropped))
            document = read_response(response, plan.style, deadline)
            if not document.refresh_url:
                return Attempt(document, response)
            hops = (*response.redirected_from, response.url)
            request = dataclasses.replace(request, url=document.refresh_url, redirected_from=hops)

    def _render_after(
        self,
        direct: Response | None,
        request: Request,
        plan: ReadPlan,
        network: Deadline,
        deadline: Deadline,
        visit: _Visit,
    ) -> Attempt:
        """Starting from the direct response where that is known to work, and else by asking again."""
        keeps_fragment = direct is not None and direct.url.partition("#")[2] == request.url.partition("#")[2]
        if direct and keeps_fragment and self.script_sites.may_start_from(direct):
            last_hop = dataclasses.replace(
                request, url=direct.url, redirected_from=direct.redirected_from, cookies=visit.cookies
            )
            attempt = self._render(last_hop, plan, network, deadline, fetched=direct)
            if has_drawn(attempt):
                return attempt
            self.script_sites.forget(direct.url)
            if attempt.document.verdict.status not in _UNFINISHED or network.remaining < _LEAST_SECONDS_TO_RENDER_AGAIN:
                return attempt
        received: list[Response] = []
        attempt = self._render(request, plan, network, deadline, on_response=received.append)
        if direct and received and has_drawn(attempt):
            self.script_sites.compare(direct, received[0])
        return attempt

    def _render(
        self,
        request: Request,
        plan: ReadPlan,
        network: Deadline,
        deadline: Deadline,
        *,
        fetched: Response | None = None,
        on_response: Callable[[Response], None] | None = None,
    ) -> Attempt:
        plan.progress(f"Rendering {host_of(request.url)} in a browser")
        latest: list[tuple[Response, Document]] = []

        def document_of(response: Response) -> Document:
            known = next((document for seen, document in latest if seen is response), None)
            document = known or read_response(response, plan.style, deadline)
            latest[:] = [(response, document)]
            return document

        def is_wall(response: Response) -> bool:
            if on_response and not response.rendered:
                on_response(response)
            status = document_of(response).verdict.status
            # An app may show a sign-in form or a notice for a moment while it loads.
            return status == "captcha" if response.rendered else status not in _MAY_RUN_SCRIPTS

        def is_unfinished(response: Response) -> bool:
            document = document_of(response)
            is_waiting = document.verdict.status in _UNFINISHED and not document.frame_urls
            return is_waiting or document.refresh_url is not None

        read = PageRead(
            call=plan.call,
            is_frame_wanted=may_hold_text,
            status_of_frame=lambda response: read_response(response, plan.style, deadline).verdict.status,
            before_frame=request.before_hop,
            fetched=fetched,
        )
        try:
            response = self._fetcher.render(request, network, is_wall, is_unfinished, read)
        except Failure as failure:
            backend = None if isinstance(failure, NoBrowser) else "headless_browser"
            return Attempt(failed(failure, backend), was_dropped=isinstance(failure, Dropped))
        return Attempt(document_of(response), response)


def _advice_on_address(typed_url: str, document: Document) -> str | None:
    """For the slips that cannot be repaired, because a working address could look the same."""
    if document.verdict.status == "not_found" and (ending := stray_ending(typed_url)):
        return f"The address ends in {ending!r}; if that came from the text around it, try without."
    if document.http_status is None and may_be_path(typed_url):
        return f"If this is a path, {SAVED_PAGE_ADVICE}."
    return None


def _may_reuse(url: str, plan: ReadPlan) -> bool:
    return plan.reuse != "never" or ("#" in url and "#" not in page_address(url))
