"""Loads one page and waits until its content settles. Waiting for a quiet network would never end on many sites."""

import asyncio
import dataclasses
import time
from collections.abc import Callable

from agentwebsearch.core.deadline import spawn
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.exchange import MAX_HTML_BYTES, Ending, Request, Response
from agentwebsearch.fetching.browser.gateway import Ticket
from agentwebsearch.fetching.browser.tab import Snapshot, Tab
from agentwebsearch.fetching.browser.traffic import Traffic
from agentwebsearch.fetching.guard import Guard
from agentwebsearch.fetching.http import address_of

Judge = Callable[[Response], bool]

_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.3
# A page with little text is more often waiting for a timer than finished.
_LITTLE_TEXT = 400
_QUIET_SECONDS_WITH_LITTLE_TEXT = 1.2
# Requests older than this are taken for long polls once the page has its text.
_REQUEST_TIMEOUT = 3.0
_SETTLING_TIMEOUT = 10.0
_SNAPSHOT_TIMEOUT = 5.0
_LAST_SNAPSHOT_SECONDS = 1.0
_MAX_CHALLENGE_TEXT = 3000


class Visit:
    def __init__(
        self, tab: Tab, request: Request, ticket: Ticket, guard: Guard, is_wall: Judge, is_unfinished: Judge
    ) -> None:
        self._tab = tab
        self._request = request
        self._deadline = ticket.deadline
        self._is_wall = is_wall
        self._is_unfinished = is_unfinished
        self._traffic = Traffic(
            tab,
            request,
            ticket,
            guard,
            is_wall=lambda response: _judge_in_thread(is_wall, response),
            look_for_challenge=lambda: self._inspect(_LAST_SNAPSHOT_SECONDS / 2),
        )
        self._judging = asyncio.Lock()
        self._judged_html: str | None = None

    async def run(self) -> Response:
        loading = asyncio.ensure_future(self._load())
        try:
            await asyncio.wait([loading, self._tab.stopped], return_when=asyncio.FIRST_COMPLETED)
            outcome: Response | Exception = self._tab.stopped.result() if self._tab.stopped.done() else loading.result()
        finally:
            self._tab.abandon()
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _load(self) -> Response:
        await self._traffic.start()
        await self._tab.send("Page.navigate", url=address_of(self._request).href)
        text, changed_at, started_at = 0, time.monotonic(), time.monotonic()
        unfinished_at_text = None
        snapshot = None
        while (timeout := self._deadline.remaining - _LAST_SNAPSHOT_SECONDS) > 0:
            now = time.monotonic()
            if self._traffic.navigating:
                changed_at = now
            elif now - started_at > _SETTLING_TIMEOUT:
                break
            elif snapshot := await self._inspect(min(timeout, _SNAPSHOT_TIMEOUT)):
                # Clocks and tickers change a few characters for ever.
                if abs(snapshot.text - text) > text / 50:
                    text, changed_at = snapshot.text, time.monotonic()
                elif self._is_quiet(snapshot, changed_at) and unfinished_at_text != snapshot.text:
                    response = await self._whole_page("complete")
                    if (
                        response
                        and not await _judge_in_thread(self._is_unfinished, response)
                        and not self._traffic.navigating
                    ):
                        return response
                    unfinished_at_text = snapshot.text if response and not self._traffic.navigating else None
            elif time.monotonic() - now >= _SNAPSHOT_TIMEOUT:
                break  # A script is spinning.
            # A snapshot of a large page is slow, so leave it at least as much time for its own work.
            await asyncio.sleep(min(max(_POLL_SECONDS, time.monotonic() - now), _QUIET_SECONDS))
        return await self._unsettled_response(snapshot)

    def _is_quiet(self, snapshot: Snapshot, changed_at: float) -> bool:
        has_text = snapshot.text >= _LITTLE_TEXT
        if not snapshot.parsed or self._traffic.is_waiting(_REQUEST_TIMEOUT if has_text else _SETTLING_TIMEOUT):
            return False
        now = time.monotonic()
        needed = _QUIET_SECONDS if has_text else _QUIET_SECONDS_WITH_LITTLE_TEXT
        # What has just arrived needs a moment to show, but a page that polls must still settle.
        return now - changed_at >= needed and now - self._traffic.last_arrival >= _POLL_SECONDS * 2

    async def _unsettled_response(self, last_seen: Snapshot | None) -> Response:
        if self._traffic.document is None:  # A body that is still arriving ends the visit by itself.
            await asyncio.sleep(self._deadline.remaining)
        elif last_seen is None:
            await self._tab.stop_scripts(_LAST_SNAPSHOT_SECONDS / 2)
        finished = last_seen is not None and last_seen.parsed and not self._traffic.navigating
        if response := await self._whole_page("complete" if finished else "out_of_time"):
            return response
        if self._traffic.document:
            return dataclasses.replace(self._traffic.document, ending="out_of_time")
        raise self._deadline.failure("rendering the page")

    async def _inspect(self, timeout: float) -> Snapshot | None:
        """Measure the page, and stop at once if it has become a challenge: Chromium solves some just by staying."""
        snapshot = await self._tab.snapshot(_MAX_CHALLENGE_TEXT, timeout)
        async with self._judging:
            if snapshot and snapshot.html != self._judged_html and (response := self._rendered(snapshot, "complete")):
                if await _judge_in_thread(self._is_wall, response):
                    self._tab.stop(response)
                self._judged_html = snapshot.html
        return snapshot

    async def _whole_page(self, ending: Ending) -> Response | None:
        snapshot = await self._tab.snapshot(2**31, min(self._deadline.remaining, _SNAPSHOT_TIMEOUT))
        return self._rendered(snapshot, ending) if snapshot else None

    def _rendered(self, snapshot: Snapshot, ending: Ending) -> Response | None:
        document, url = self._traffic.document, absolute(snapshot.url)
        if document is None or url is None or snapshot.html is None:
            return None
        body = snapshot.html.encode()
        if document.ending != "complete":
            ending = document.ending
        headers = {name: value for name, value in document.headers.items() if name not in ("content-length", "refresh")}
        return dataclasses.replace(
            document,
            url=without_credentials(url),
            headers={**headers, "content-type": "text/html; charset=utf-8"},
            body=body,
            ending="over_limit" if len(body) > MAX_HTML_BYTES else ending,
            rendered=True,
        )


async def _judge_in_thread(judge: Judge, response: Response) -> bool:
    return await asyncio.wrap_future(spawn(judge, response))
