"""Decides each request of a page, and holds the response for every document until it has been judged."""

import asyncio
import base64
import contextlib
import dataclasses
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlencode

from ada_url import URL

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import host_of, site_of, without_credentials
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_REDIRECTS, Request, Response, html_size_limit
from agentwebsearch.fetching import failures
from agentwebsearch.fetching.browser.frames import Frames
from agentwebsearch.fetching.browser.gateway import USERNAME, Ticket
from agentwebsearch.fetching.browser.paused_response import is_page, with_body
from agentwebsearch.fetching.browser.tab import Tab, in_thread
from agentwebsearch.fetching.browser.world import Event
from agentwebsearch.fetching.guard import Guard, Target
from agentwebsearch.fetching.http import REDIRECT_STATUSES, redirect_target

BACKEND = "headless_browser"

_NOT_NEEDED = frozenset({"Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "Prefetch"})
_MAY_BRING_CONTENT = frozenset({"Document", "Script", "Stylesheet", "XHR", "Fetch"})
# An address that is asked more often than this while the text stays the same is being polled.
_MAX_REPEATS = 3
_LEAST_SECONDS_FOR_OWN_DATA = 6.0
_MAY_ANSWER_A_CHALLENGE = frozenset({"Document", "XHR", "Fetch", "Other"})
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
_DROPPED = ("ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED")


class _Awaited(NamedTuple):
    asked_at: float
    is_own_data: bool
    """Whether a script asked the page's own site for it, as it would for content."""


class Traffic:
    def __init__(
        self,
        tab: Tab,
        request: Request,
        ticket: Ticket,
        guard: Guard,
        deadline: Deadline,
        *,
        frames: Frames,
        fetched: Response | None,
        is_wall: Callable[[Response], Awaitable[bool]],
        look_for_challenge: Callable[[str], Awaitable[None]],
    ) -> None:
        self._tab = tab
        self._request = request
        self._ticket = ticket
        self._guard = guard
        self._deadline = deadline
        self._frames = frames
        self._fetched = fetched
        self._is_wall = is_wall
        self._look_for_challenge = look_for_challenge
        self._hops = list(request.redirected_from)
        self._navigation_id: str | None = None
        self._awaited: dict[str, _Awaited] = {}
        self._times_asked: Counter[str] = Counter()
        self._arrived = asyncio.Event()
        self.document: Response | None = None
        """The main-frame response that is showing."""
        self.navigating = True
        self.failed_data: dict[str, int] = {}
        """By address without its query, the status of each request for the site's own data that the server failed."""

    def start(self) -> None:
        self._tab.on("Fetch.authRequired", self._on_credentials_wanted)
        self._tab.on("Fetch.requestPaused", self._on_paused)
        self._tab.on("Network.requestWillBeSent", self._on_asked)
        self._tab.on("Network.responseReceived", self._on_answered)
        self._tab.on("Network.loadingFinished", self._on_finished)
        self._tab.on("Network.loadingFailed", self._on_finished)

    def note_look(self) -> None:
        """The page is about to be measured, with all that has arrived so far."""
        self._arrived.clear()

    def is_waiting(self, timeout: float) -> bool:
        """Whether something asked for in the last `timeout` seconds is missing, or came too late for the last look."""
        now, for_own_data = time.monotonic(), max(timeout, _LEAST_SECONDS_FOR_OWN_DATA)
        is_due = (now - at < (for_own_data if is_own else timeout) for at, is_own in self._awaited.values())
        return self._arrived.is_set() or any(is_due)

    @property
    def lacks_own_data(self) -> bool:
        return bool(self.failed_data) or any(awaited.is_own_data for awaited in self._awaited.values())

    def forget_repeats(self) -> None:
        self._times_asked.clear()

    async def pause(self, seconds: float) -> None:
        """Ends early when the last thing that was awaited arrives."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._arrived.wait()
                if self._awaited or self.navigating:
                    await asyncio.sleep(seconds)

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
        await _answer(event, "Fetch.continueWithAuth", authChallengeResponse=answer)

    async def _on_asked(self, event: Event) -> None:
        """This comes in order with our measurements, which a paused request does not."""
        kind, url = event.get("type"), event["request"]["url"]
        is_main = kind == "Document" and event.get("frameId") == self._tab.frame_id
        # A worker's script is reported as finished to the worker alone.
        if kind in _MAY_BRING_CONTENT and not is_main and url.startswith("http") and event.get("loaderId"):
            self._times_asked[address := f"{url.partition('?')[0]} {event['request'].get('postData', '')[:200]}"] += 1
            is_poll = self._times_asked[address] > _MAX_REPEATS and self._times_asked[address] > len(self._awaited) + 1
            if not is_poll:
                is_own = kind in ("XHR", "Fetch") and bool(self._hops) and site_of(url) == site_of(self._hops[-1])
                self._awaited.setdefault(event["requestId"], _Awaited(time.monotonic(), is_own))

    async def _on_answered(self, event: Event) -> None:
        """Other errors are routine: they tell an app that nobody is signed in, or that an optional file is missing."""
        address, status = event["response"]["url"].partition("?")[0], event["response"]["status"]
        if status < HTTPStatus.INTERNAL_SERVER_ERROR and status != HTTPStatus.TOO_MANY_REQUESTS:
            self.failed_data.pop(address, None)
        elif (awaited := self._awaited.get(event["requestId"])) and awaited.is_own_data:
            self.failed_data[address] = status

    async def _on_finished(self, event: Event) -> None:
        if self._awaited.pop(event["requestId"], None):
            self._arrived.set()
        if event["requestId"] == self._navigation_id and "errorText" in event:
            if not event.get("canceled"):
                raise self._explain(event["errorText"])
            self.navigating = self.document is None

    async def _on_paused(self, event: Event) -> None:
        kind, frame_id = event["resourceType"], event["frameId"]
        is_main = kind == "Document" and frame_id == self._tab.frame_id
        is_new = "redirectedRequestId" not in event
        if "responseStatusCode" in event:
            await (self._on_main_response(event) if is_main else self._on_frame_response(event))
        elif "responseErrorReason" in event:
            await _answer(event, "Fetch.continueRequest")
        elif kind in _NOT_NEEDED or _is_icon(event):
            await self._abort(event)
        elif is_main and self._fetched:
            await self._start_from(event, self._fetched)
        elif kind == "Document" and is_new and self._frames.is_leaving_unjudged(frame_id, event["request"]["url"]):
            await self._judge_leaving_frame(event)
        else:
            self.navigating |= is_main
            is_judged = kind == "Document" and frame_id in self._tab.sessions.of_frames
            if kind in _MAY_ANSWER_A_CHALLENGE and self.document and is_new and not is_judged:
                await self._look_for_challenge(frame_id)
            if not self._tab.stopped.done():
                await self._send_or_abort(event, is_main)

    async def _judge_leaving_frame(self, event: Event) -> None:
        """A form that the frame posts by itself cannot be sent again, so then it stays where it is."""
        request = event["request"]
        self._awaited[event["frameId"]] = _Awaited(time.monotonic(), is_own_data=False)
        try:
            await self._abort(event)
            if request["method"] == "GET":
                url, referrer = request["url"] + request.get("urlFragment", ""), request["headers"].get("Referer", "")
                await self._frames.leave_unless_challenge(event["frameId"], url, referrer)
        finally:
            self._awaited.pop(event["frameId"], None)
            self._arrived.set()

    async def _send_or_abort(self, event: Event, is_main: bool) -> None:
        changes: dict[str, object] = {}
        if is_main:
            changes = await self._main_request_changes(event)
        elif event["resourceType"] == "Document":
            if not await self._frames.admits(event["frameId"], event["request"]["url"]):
                return await self._abort(event)
            changes = {"interceptResponse": True}
        elif self._frames.is_closed(event["frameId"]):
            return await self._abort(event)
        self._ticket.requested_hosts.add(host_of(event["request"]["url"]))
        await _answer(event, "Fetch.continueRequest", **changes)
        return None

    async def _start_from(self, event: Event, fetched: Response) -> None:
        """Show a response that was fetched, and judged, without the browser. Its cookies are in the context."""
        self._fetched = None
        self._hops.append(fetched.url)
        self._navigation_id = event.get("networkId")
        headers = [{"name": name, "value": value} for name, value in fetched.headers.items() if name != "set-cookie"]
        await self._show({**event, "responseHeaders": headers}, dataclasses.replace(fetched, backend=BACKEND))

    async def _main_request_changes(self, event: Event) -> dict[str, object]:
        url = URL(event["request"]["url"])
        is_first = len(self._hops) == len(self._request.redirected_from)
        if len(self._hops) > MAX_REDIRECTS:
            raise failures.RedirectLoop
        self._hops.append(without_credentials(url.href))
        self._navigation_id = event.get("networkId")
        self._guard.check_url(url)
        if self._request.before_hop:
            await in_thread(self._request.before_hop, url.href)
        changes: dict[str, object] = {"interceptResponse": True}
        if is_first:
            headers = {**event["request"]["headers"], **self._request.headers}
            if self._request.form is not None:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                changes |= {"method": "POST", "postData": _base64(urlencode(self._request.form).encode())}
            changes["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
        return changes

    async def _on_main_response(self, event: Event) -> None:
        response = _without_body(event, self._hops)
        if response.status in REDIRECT_STATUSES and (location := response.headers.get("location")):
            self._guard.check_url(redirect_target(response.url, location))
            await _answer(event, "Fetch.continueResponse")
            return
        response = await with_body(event, response, self._request.size_limit, self._deadline)
        if self.document and not is_page(response):  # The page started a download; it is the page that was asked for.
            self.navigating = False
            await self._abort(event)
        elif not is_page(response) or response.ending in ("out_of_time", "over_limit") or await self._is_wall(response):
            self._tab.stop(response)
        else:
            await self._show(event, response)

    async def _on_frame_response(self, event: Event) -> None:
        if not (hops := self._frames.hops_of(event["frameId"])):
            return await self._abort(event)
        response = _without_body(event, hops)
        if response.status in REDIRECT_STATUSES and response.headers.get("location"):
            await _answer(event, "Fetch.continueResponse")
            return None
        if response.status < 400 and "html" not in (response.media_type or "html"):  # A file, for the reader to fetch.
            return await self._abort(event)
        response = await with_body(event, response, html_size_limit, self._deadline)
        if response.ending != "over_limit" and await self._frames.may_show(event["frameId"], response):
            return await self._fulfil(event, response)
        return await self._abort(event)

    async def _show(self, event: Event, response: Response) -> None:
        self._awaited.clear()
        self.failed_data.clear()
        self._frames.clear()
        self._tab.world.reset(response.body)
        self.document = response
        await self._fulfil(event, response)
        self.navigating = False
        self._arrived.set()

    async def _fulfil(self, event: Event, response: Response) -> None:
        headers = [header for header in event["responseHeaders"] if header["name"].lower() not in _FRAMING_HEADERS]
        await _answer(
            event,
            "Fetch.fulfillRequest",
            responseCode=response.status,
            responsePhrase=event.get("responseStatusText") or "OK",
            responseHeaders=headers,
            body=_base64(response.body),
        )

    async def _abort(self, event: Event) -> None:
        await _answer(event, "Fetch.failRequest", errorReason="Aborted")


async def _answer(paused: Event, method: str, /, **parameters: object) -> None:
    await paused["send"](method, requestId=paused["requestId"], **parameters)


def _without_body(event: Event, hops: list[str]) -> Response:
    return Response(
        url=hops[-1],
        status=event["responseStatusCode"],
        headers={header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])},
        redirected_from=tuple(hops[:-1]),
        backend=BACKEND,
    )


def _is_icon(event: Event) -> bool:
    return event["resourceType"] == "Other" and str(event["request"]["headers"].get("Accept")).startswith("image/")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
