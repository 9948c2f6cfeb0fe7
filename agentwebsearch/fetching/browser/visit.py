"""Loads one page, waits until its content settles, scrolls through it, and returns its DOM."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.exchange import MAX_HTML_BYTES, Ending, Request, Response
from agentwebsearch.fetching.browser.frames import MAX_CHALLENGE_TEXT, Frames
from agentwebsearch.fetching.browser.gateway import Ticket
from agentwebsearch.fetching.browser.settling import SETTLING_TIMEOUT, Settling
from agentwebsearch.fetching.browser.tab import Tab, in_thread, rendered_response
from agentwebsearch.fetching.browser.traffic import Traffic
from agentwebsearch.fetching.browser.world import Snapshot
from agentwebsearch.fetching.guard import Guard
from agentwebsearch.fetching.http import address_of
from agentwebsearch.fetching.page_read import PageRead

Judge = Callable[[Response], bool]

_POLL_SECONDS = 0.05
_MAX_POLL_SECONDS = 0.3
_SCROLLING_TIMEOUT = 6.0
_SECONDS_PER_REDIRECT = 2.0
_SNAPSHOT_TIMEOUT = 5.0
_LAST_SNAPSHOT_SECONDS = 1.0
_UNRESPONSIVE_SECONDS = 1.0
_RECENT_SECONDS = 2.0

_GROWING = "The page was still growing when reading stopped, so this is only its first part"
_LONGER = "The page was still growing as it was scrolled, so this is only its first part"
_LOADING = "Part of the page was still loading when reading stopped"
_ROWS_LOST = "The page shows only a few rows of a list at a time, and some of them were missed"


class Visit:
    def __init__(
        self,
        tab: Tab,
        request: Request,
        ticket: Ticket,
        guard: Guard,
        deadline: Deadline,
        *,
        is_wall: Judge,
        is_unfinished: Judge,
        read: PageRead | None,
    ) -> None:
        self._tab = tab
        self._request = request
        self._deadline = deadline
        self._is_wall = is_wall
        self._is_unfinished = is_unfinished
        self._may_scroll = read is not None
        self._frames = Frames(tab, read)
        self._traffic = Traffic(
            tab,
            request,
            ticket,
            guard,
            deadline,
            frames=self._frames,
            fetched=read.fetched if read else None,
            is_wall=lambda response: in_thread(is_wall, response),
            look_for_challenge=self._look_for_challenge,
        )
        self._judging = asyncio.Lock()
        self._judged_html: str | None = None
        self._start_over()

    def _start_over(self) -> None:
        """For each document that the main frame shows."""
        self._document = self._traffic.document
        self._settling = Settling(time.monotonic())
        self._snapshots: list[Snapshot] = []
        self._scrolling_since: float | None = None
        self._has_moved = self._is_responsive = False
        self._url: str | None = None
        """As it was before scrolling, which makes some pages change their address."""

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
        self._traffic.start()
        await self._tab.send("Page.navigate", url=address_of(self._request).href)
        give_up_at = time.monotonic() + SETTLING_TIMEOUT
        unfinished_at_text = None
        scrolls = answers = False
        while (timeout := self._deadline.remaining - _LAST_SNAPSHOT_SECONDS) > 0:
            now = time.monotonic()
            if self._traffic.document is not self._document:
                give_up_at += _SECONDS_PER_REDIRECT if self._document else 0
                self._start_over()
            if self._traffic.navigating:
                scrolls = False
            elif now > max(give_up_at, (self._scrolling_since or 0) + _SCROLLING_TIMEOUT):
                break
            elif answers := await self._watch(min(timeout, _SNAPSHOT_TIMEOUT), scrolls=scrolls):
                has_moved = any(snapshot.scrolling == "moved" for snapshot in self._snapshots)
                has_scrolled, is_quiet = scrolls, self._is_quiet()
                scrolls = self._may_scroll and (is_quiet or self._may_scroll_on())
                if is_quiet and not has_moved and has_scrolled == self._may_scroll:
                    if unfinished_at_text != self._settling.text:
                        response = await self._finished_page()
                        if response and not await in_thread(self._is_unfinished, _without_shortfall(response)):
                            if not self._traffic.navigating:
                                self._tab.has_settled = True
                                return response
                        elif response and not self._traffic.navigating:
                            unfinished_at_text = self._settling.text
                elif is_quiet or (scrolls and has_moved) or self._settling.has_changed:
                    continue  # Watching waits for the page to draw, which is pause enough.
            elif time.monotonic() - now >= _SNAPSHOT_TIMEOUT:
                break  # A script is spinning.
            # A snapshot of a large page is slow, so leave it at least as much time for its own work.
            pause = min(max(_POLL_SECONDS, time.monotonic() - now), _MAX_POLL_SECONDS)
            await self._traffic.pause(min(pause, self._deadline.remaining - _LAST_SNAPSHOT_SECONDS))
        return await self._unsettled_response(answers)

    def _is_waiting(self) -> bool:
        return self._traffic.navigating or self._traffic.is_waiting(self._settling.patience)

    def _is_quiet(self) -> bool:
        return self._settling.is_quiet(time.monotonic()) and not self._is_waiting()

    def _may_scroll_on(self) -> bool:
        """Once scrolling has begun, each step waits only for what it set off."""
        return self._scrolling_since is not None and self._settling.may_scroll_on and not self._is_waiting()

    async def _watch(self, timeout: float, *, scrolls: bool) -> bool:
        """Measure the page and its frames. False while it is between documents or too busy to answer."""
        changed = self._settling.has_changed
        if scrolls and self._scrolling_since is None:
            self._scrolling_since = time.monotonic()
        if changed:
            self._traffic.forget_repeats()
        self._traffic.note_look()
        try:
            async with asyncio.timeout(timeout):
                main, frames = await asyncio.gather(
                    self._tab.world.watch(MAX_CHALLENGE_TEXT, text_changed=changed, scrolls=scrolls),
                    self._frames.watch(text_changed=changed, scrolls=scrolls),
                )
        except (PlaywrightError, TimeoutError) as error:
            # A measurement that the deadline cut short says nothing about the page.
            self._is_responsive &= isinstance(error, TimeoutError) and timeout < _UNRESPONSIVE_SECONDS
            return False
        self._is_responsive = True
        self._has_moved |= main.scrolling == "moved"
        self._url = self._url if self._has_moved else main.url
        self._snapshots = [main, *frames]
        self._settling.note(self._snapshots, time.monotonic())
        await self._stop_if_challenge(main)
        return True

    async def _look_for_challenge(self, frame_id: str) -> None:
        with contextlib.suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_LAST_SNAPSHOT_SECONDS / 2):
                snapshot = await self._tab.world.measure(MAX_CHALLENGE_TEXT)
            await self._stop_if_challenge(snapshot)
            await self._frames.look_for_challenge(frame_id)

    async def _stop_if_challenge(self, snapshot: Snapshot) -> None:
        """At once, because Chromium solves some just by staying."""
        async with self._judging:
            if snapshot.html != self._judged_html and (response := self._rendered(snapshot.url, snapshot.html)):
                if await in_thread(self._is_wall, response):
                    self._tab.stop(response)
                self._judged_html = snapshot.html

    async def _finished_page(self) -> Response | None:
        """None if there is more to wait for after all."""
        with contextlib.suppress(PlaywrightError):
            if not (self._snapshots[0].has_frames and await self._frames.find_written()):
                is_stopped = any(snapshot.scrolling == "stopped" for snapshot in self._snapshots)
                return await self._whole_page("complete", _LONGER if is_stopped else None)
        return None

    async def _unsettled_response(self, answers: bool) -> Response:
        if self._traffic.document is None:  # A body that is still arriving ends the visit by itself.
            await asyncio.sleep(self._deadline.remaining)
        elif not answers:
            await self._tab.stop_scripts(_LAST_SNAPSHOT_SECONDS / 2)
        shortfall = self._still_to_come()
        has_loaded = self._is_responsive and self._snapshots[0].parsed and not self._traffic.navigating
        # Without a last answer we may have stopped a script halfway, so the page must not pass for whole.
        ending: Ending = "complete" if has_loaded and (answers or shortfall) else "out_of_time"
        if response := await self._whole_page(ending, shortfall):
            return response
        if self._traffic.document:
            return dataclasses.replace(self._traffic.document, ending="out_of_time")
        raise self._deadline.failure("rendering the page")

    def _still_to_come(self) -> str | None:
        """Of a page that did not settle. One that merely keeps changing, as a ticker does, is whole."""
        settling, now = self._settling, time.monotonic()
        is_out_of_time = self._deadline.remaining <= _LAST_SNAPSHOT_SECONDS
        if self._is_waiting() and (settling.shows_spinner or is_out_of_time):
            return _LOADING
        if now - settling.grew_at < _RECENT_SECONDS and settling.times_grown > 1:
            return _LONGER if self._has_moved else _GROWING
        if any(snapshot.scrolling in ("moved", "stopped") for snapshot in self._snapshots):
            return _LONGER
        if is_out_of_time and settling.awaits_timer:
            return _LOADING
        return _LOADING if settling.shows_spinner and not settling.is_quiet(now) else None

    async def _whole_page(self, ending: Ending, shortfall: str | None) -> Response | None:
        try:
            async with asyncio.timeout(min(self._deadline.remaining, _SNAPSHOT_TIMEOUT)):
                html = await self._tab.world.markup(MAX_HTML_BYTES)
                html = html and await self._frames.filled_in(html)
        except (PlaywrightError, TimeoutError):
            return None
        document = self._traffic.document
        response = self._rendered(self._url or (document.url if document else ""), html, ending)
        if response is None:
            return None
        if any(snapshot.has_lost_rows for snapshot in self._snapshots):
            shortfall = shortfall or _ROWS_LOST
        if self._settling.looks_unfinished and (status := max(self._traffic.failed_data.values(), default=None)):
            shortfall = shortfall or f"The site answered the page's request for its data with HTTP {status}"
        if self._frames.is_any_cut_off:
            shortfall = shortfall or "A frame of the page did not arrive whole"
        return dataclasses.replace(
            response, shortfall=shortfall, lacks_answer=self._traffic.lacks_own_data, frame_walls=self._frames.walls
        )

    def _rendered(self, address: str, html: str | None, ending: Ending = "complete") -> Response | None:
        document, url = self._traffic.document, absolute(address)
        if document is None or url is None or html is None:
            return None
        return dataclasses.replace(rendered_response(document, html, ending), url=without_credentials(url))


def _without_shortfall(response: Response) -> Response:
    """A page that has more than we scrolled to would gain nothing from waiting."""
    return dataclasses.replace(response, shortfall=None) if response.shortfall else response
