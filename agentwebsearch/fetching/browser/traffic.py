"""Decides each request of a page, and holds every main-frame response until it has been judged."""

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable
from urllib.parse import urlencode

from ada_url import URL

from agentwebsearch.core.deadline import spawn
from agentwebsearch.core.urls import without_credentials
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_REDIRECTS, Request, Response
from agentwebsearch.fetching import failures
from agentwebsearch.fetching.browser.gateway import USERNAME, Ticket
from agentwebsearch.fetching.browser.paused_response import is_page, with_body
from agentwebsearch.fetching.browser.tab import Event, Tab
from agentwebsearch.fetching.guard import Guard, Target
from agentwebsearch.fetching.http import REDIRECT_STATUSES, redirect_target

BACKEND = "headless_browser"

# Frames are not read, and a human check inside one would get to run.
_NOT_NEEDED = frozenset({"Document", "Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "Prefetch"})
_MAY_BRING_CONTENT = frozenset({"Document", "Script", "XHR", "Fetch"})
_MAY_ANSWER_A_CHALLENGE = frozenset({"Document", "XHR", "Fetch", "Other"})
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
_DROPPED = ("ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED")


class Traffic:
    def __init__(
        self,
        tab: Tab,
        request: Request,
        ticket: Ticket,
        guard: Guard,
        *,
        is_wall: Callable[[Response], Awaitable[bool]],
        look_for_challenge: Callable[[], Awaitable[object]],
    ) -> None:
        self._tab = tab
        self._request = request
        self._ticket = ticket
        self._guard = guard
        self._is_wall = is_wall
        self._look_for_challenge = look_for_challenge
        self._hops = list(request.redirected_from)
        self._navigation_id: str | None = None
        self._awaited: dict[str, float] = {}
        self.document: Response | None = None
        """The main-frame response that is showing."""
        self.navigating = True
        self.last_arrival = time.monotonic()

    async def start(self) -> None:
        self._tab.on("Fetch.authRequired", self._on_credentials_wanted)
        self._tab.on("Fetch.requestPaused", self._on_paused)
        self._tab.on("Network.loadingFinished", self._on_finished)
        self._tab.on("Network.loadingFailed", self._on_finished)
        await asyncio.gather(
            self._tab.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0),
            self._tab.send("Fetch.enable", patterns=[{"urlPattern": "*"}], handleAuthRequests=True),
        )

    def is_waiting(self, timeout: float) -> bool:
        """Whether a script or some data, asked for within the last `timeout` seconds, has yet to arrive."""
        return any(time.monotonic() - asked < timeout for asked in self._awaited.values())

    def _explain(self, error: str) -> Failure:
        """The failure behind one of Chromium's network errors."""
        target = Target.of(URL(self._hops[-1]))
        if known := self._ticket.failures.get(target.authority):
            return known
        if "ERR_CERT" in error:
            return failures.bad_certificate(target.host, error)
        if error.endswith(_DROPPED):
            return failures.Dropped(target.host)
        return Failure("unavailable", f"The browser could not load {target.host} ({error}); use another source.")

    async def _on_credentials_wanted(self, event: Event) -> None:
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": USERNAME, "password": self._ticket.password}
        await self._tab.send("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer)

    async def _on_finished(self, event: Event) -> None:
        if self._awaited.pop(event["requestId"], None):
            self.last_arrival = time.monotonic()
        if event["requestId"] == self._navigation_id and "errorText" in event:
            if not event.get("canceled"):
                raise self._explain(event["errorText"])
            self.navigating = self.document is None

    async def _on_paused(self, event: Event) -> None:
        kind = event["resourceType"]
        is_main = kind == "Document" and event["frameId"] == self._tab.frame_id
        if "responseStatusCode" in event:
            await self._on_main_response(event)
        elif "responseErrorReason" in event:
            await self._tab.send("Fetch.continueRequest", requestId=event["requestId"])
        elif (kind in _NOT_NEEDED and not is_main) or _is_icon(event):
            await self._abort(event)
        else:
            if kind in _MAY_BRING_CONTENT and not is_main and "networkId" in event:
                self._awaited[event["networkId"]] = time.monotonic()
            self.navigating |= is_main
            if kind in _MAY_ANSWER_A_CHALLENGE and self.document and "redirectedRequestId" not in event:
                await self._look_for_challenge()
            if not self._tab.stopped.done():
                changes = await self._main_request_changes(event) if is_main else {}
                await self._tab.send("Fetch.continueRequest", requestId=event["requestId"], **changes)

    async def _main_request_changes(self, event: Event) -> dict[str, object]:
        url = URL(event["request"]["url"])
        is_first = len(self._hops) == len(self._request.redirected_from)
        if len(self._hops) > MAX_REDIRECTS:
            raise failures.RedirectLoop
        self._hops.append(without_credentials(url.href))
        self._navigation_id = event.get("networkId")
        self._guard.check_url(url)
        if self._request.before_hop:
            await asyncio.wrap_future(spawn(self._request.before_hop, url.href))
        changes: dict[str, object] = {"interceptResponse": True}
        if is_first:
            headers = {**event["request"]["headers"], **self._request.headers}
            if self._request.form is not None:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                changes |= {"method": "POST", "postData": _base64(urlencode(self._request.form).encode())}
            changes["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
        return changes

    async def _on_main_response(self, event: Event) -> None:
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])}
        response = Response(
            url=self._hops[-1],
            status=event["responseStatusCode"],
            headers=headers,
            redirected_from=tuple(self._hops[:-1]),
            backend=BACKEND,
        )
        if response.status in REDIRECT_STATUSES and headers.get("location"):
            self._guard.check_url(redirect_target(response.url, headers["location"]))
            await self._tab.send("Fetch.continueResponse", requestId=event["requestId"])
            return
        response = await with_body(
            self._tab, event["requestId"], response, self._request.size_limit, self._ticket.deadline
        )
        if self.document and not is_page(response):  # The page started a download; it is the page that was asked for.
            self.navigating = False
            await self._abort(event)
        elif not is_page(response) or response.ending in ("out_of_time", "over_limit") or await self._is_wall(response):
            self._tab.stop(response)
        else:
            await self._show(event, response)

    async def _show(self, event: Event, response: Response) -> None:
        headers = [header for header in event["responseHeaders"] if header["name"].lower() not in _FRAMING_HEADERS]
        self._awaited.clear()
        self.document = response
        await self._tab.send(
            "Fetch.fulfillRequest",
            requestId=event["requestId"],
            responseCode=response.status,
            responsePhrase=event.get("responseStatusText") or "OK",
            responseHeaders=headers,
            body=_base64(response.body),
        )
        self.navigating = False
        self.last_arrival = time.monotonic()

    async def _abort(self, event: Event) -> None:
        await self._tab.send("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")


def _is_icon(event: Event) -> bool:
    return event["resourceType"] == "Other" and str(event["request"]["headers"].get("Accept")).startswith("image/")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
