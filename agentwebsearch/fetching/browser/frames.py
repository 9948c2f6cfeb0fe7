"""The frames of a page: which are loaded, whether one is a wall, and their text in its place."""

import asyncio
import contextlib
import dataclasses
import re
from dataclasses import dataclass
from functools import partial

from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_HTML_BYTES, MAX_REDIRECTS, Response
from agentwebsearch.fetching.browser.tab import Tab, in_thread, rendered_response
from agentwebsearch.fetching.browser.world import Event, Snapshot, World
from agentwebsearch.fetching.page_read import PageRead
from agentwebsearch.models import STATUSES_WITHOUT_WALL

MAX_FRAMES = 12
MAX_CHALLENGE_TEXT = 3000

_MAX_FRAMES_CONSIDERED = 60
_PLACE = re.compile(r"<!--frame (\w+)-->(<iframe[^<]*+</iframe>)<!--/frame-->")


@dataclass(eq=False)
class _Frame:
    world: World
    hops: list[str]
    """Empty for a frame that its parent wrote."""
    lineage: tuple[str, ...]
    """Its id, and those of the frames around it."""
    document: Response | None = None
    wall: Response | None = None
    judged_html: str | None = None
    may_leave_for: str | None = None


class Frames:
    """A frame that is not read stays an `iframe` in the page's markup."""

    def __init__(self, tab: Tab, rules: PageRead | None) -> None:
        self._tab = tab
        self._rules = rules
        self._frames: dict[str, _Frame] = {}
        self._considered = 0

    @property
    def walls(self) -> dict[str, Response]:
        return {frame.hops[0]: frame.wall for frame in self._frames.values() if frame.wall and frame.hops}

    @property
    def is_any_cut_off(self) -> bool:
        return any(frame.document and frame.document.ending != "complete" for frame in self._showing())

    def clear(self) -> None:
        self._frames.clear()
        self._considered = 0

    def is_closed(self, frame_id: str) -> bool:
        """Whether it turned out to be a wall, so that nothing more may be sent for it."""
        return frame_id in self._frames and self._frames[frame_id].wall is not None

    async def admits(self, frame_id: str, url: str) -> bool:
        """Whether a request for a frame's document may go out."""
        if self._rules is None or self.is_closed(frame_id):
            return False
        with contextlib.suppress(PlaywrightError, Failure):
            # A frame in a process of its own would not tell its parent until this very request is decided.
            known = self._frames.get(frame_id)
            parent_id = (*known.lineage, self._tab.frame_id)[1] if known else (await self._parents()).get(frame_id)
            frame = await self._wanted(frame_id, parent_id, url)
            if frame and len(frame.hops) <= MAX_REDIRECTS:
                if self._rules.before_frame:
                    await in_thread(self._rules.before_frame, url)
                frame.hops.append(without_credentials(url))
                return True
        return False

    def hops_of(self, frame_id: str) -> list[str]:
        return self._frames[frame_id].hops if frame_id in self._frames else []

    async def may_show(self, frame_id: str, response: Response) -> bool:
        """Judge a frame's response before its scripts run."""
        frame = self._frames.get(frame_id)
        if frame is None or self._rules is None:
            return False
        if await self._is_wall(response):
            frame.wall = response
            return False
        frame.document = response
        frame.world.reset(response.body)
        return True

    async def watch(self, *, text_changed: bool, scrolls: bool) -> list[Snapshot]:
        async def watch_one(frame: _Frame) -> Snapshot | None:
            with contextlib.suppress(PlaywrightError):
                snapshot = await frame.world.watch(MAX_CHALLENGE_TEXT, text_changed=text_changed, scrolls=scrolls)
                await self._close_if_challenge(frame, snapshot)
                return snapshot
            return None

        return list(filter(None, await asyncio.gather(*map(watch_one, self._showing()))))

    def is_leaving_unjudged(self, frame_id: str, url: str) -> bool:
        """Whether this request for a document keeps us from seeing if the frame now shows a challenge.

        One in a process of its own answers nothing for as long as it is on its way to another document.
        """
        frame = self._frames.get(frame_id)
        if frame is None or frame_id not in self._tab.sessions.of_frames:
            return False
        allowed, frame.may_leave_for = frame.may_leave_for, None
        return url != allowed

    async def leave_unless_challenge(self, frame_id: str, url: str, referrer: str) -> None:
        """Start again a navigation that was cancelled so that the frame could be judged."""
        await self.look_for_challenge(frame_id)
        if (frame := self._frames.get(frame_id)) and not frame.wall:
            frame.may_leave_for = url.partition("#")[0]
            await self._send(frame.lineage, "Page.navigate", frameId=frame_id, url=url, referrer=referrer)

    async def look_for_challenge(self, frame_id: str) -> None:
        if (frame := self._frames.get(frame_id)) and frame.document:
            with contextlib.suppress(PlaywrightError):
                await self._close_if_challenge(frame, await frame.world.measure(MAX_CHALLENGE_TEXT))

    async def find_written(self) -> bool:
        """Add the frames that took no request, such as those with `srcdoc`. Tell whether there were new ones."""
        known = len(self._frames)
        for frame_id, parent_id in (await self._parents()).items() if self._rules else ():
            if frame_id not in self._frames:
                with contextlib.suppress(PlaywrightError):
                    await self._wanted(frame_id, parent_id, None)
        return len(self._frames) > known

    async def filled_in(self, html: str) -> str:
        """The markup with each frame's own in its place."""
        pieces = _PLACE.split(html)
        room = MAX_HTML_BYTES - len(html)
        for at in range(1, len(pieces), 3):
            frame, pieces[at] = self._frames.get(pieces[at]), ""
            if frame and frame in self._showing() and room > 0:
                with contextlib.suppress(PlaywrightError):
                    if inner := await self._markup(frame, room):
                        pieces[at + 1] = inner
                        room -= len(inner)
        return "".join(pieces)

    async def _markup(self, frame: _Frame, max_chars: int) -> str | None:
        snapshot = await frame.world.measure(MAX_CHALLENGE_TEXT)
        if snapshot.url.startswith("chrome-error:"):  # It failed to load, or forbids framing.
            return None
        if (response := self._rendered(frame, snapshot)) and await self._is_wall(response):
            frame.wall = response
            return None
        html = await frame.world.markup(max_chars)
        return await self.filled_in(html) if html and (snapshot.text or "<!--frame " in html) else None

    async def _wanted(self, frame_id: str, parent_id: str | None, url: str | None) -> _Frame | None:
        around = self._frames.get(parent_id or "")
        parent = self._tab.world if parent_id == self._tab.frame_id else around.world if around else None
        is_full = frame_id not in self._frames and len(self._frames) >= MAX_FRAMES
        if self._rules is None or parent is None or is_full or self._considered >= _MAX_FRAMES_CONSIDERED:
            return None
        self._considered += url is None
        outer = around.lineage if around else ()
        owner = await self._send(outer, "DOM.getFrameOwner", frameId=frame_id)
        found = await parent.call("describeFrame", frame_id, url, nodes=(owner["backendNodeId"],))
        if not found["is_displayed"] or found["is_overlay"] or (url is None and found["has_address"]):
            return None
        if not await in_thread(self._rules.is_frame_wanted, found["markup"]):
            return None
        if frame_id not in self._frames and len(self._frames) >= MAX_FRAMES:  # Others were admitted meanwhile.
            return None
        lineage = (frame_id, *outer)
        world = World(partial(self._send, lineage), frame_id, canvas=found["canvas"])
        return self._frames.setdefault(frame_id, _Frame(world, [], lineage))

    async def _send(self, lineage: tuple[str, ...], method: str, /, **parameters: object) -> Event:
        """To the session that has the frame now: its own, or that of the nearest frame around it."""
        sessions = self._tab.sessions.of_frames
        send = next((sessions[frame_id] for frame_id in lineage if frame_id in sessions), self._tab.send)
        return await send(method, **parameters)

    async def _parents(self) -> dict[str, str]:
        """Each frame's parent, the outer frames first."""
        sessions = (self._tab.send, *self._tab.sessions.of_frames.values())
        answers = await asyncio.gather(*(send("Page.getFrameTree") for send in sessions), return_exceptions=True)
        trees = [answer["frameTree"] for answer in answers if isinstance(answer, dict)]
        for tree in trees:
            trees += tree.get("childFrames", ())
        return {tree["frame"]["id"]: tree["frame"]["parentId"] for tree in trees if "parentId" in tree["frame"]}

    def _showing(self) -> list[_Frame]:
        return [frame for frame in self._frames.values() if not frame.wall and (frame.document or not frame.hops)]

    async def _close_if_challenge(self, frame: _Frame, snapshot: Snapshot) -> None:
        if snapshot.html != frame.judged_html and (response := self._rendered(frame, snapshot)):
            if await self._status_of(response) == "captcha":
                frame.wall = response
                await self._send(frame.lineage, "Page.navigate", frameId=frame.world.frame_id, url="about:blank")
            frame.judged_html = snapshot.html

    def _rendered(self, frame: _Frame, snapshot: Snapshot) -> Response | None:
        if snapshot.html is None:
            return None
        response = rendered_response(frame.document or Response(url=""), snapshot.html)
        return dataclasses.replace(response, url=without_credentials(absolute(snapshot.url) or response.url))

    async def _is_wall(self, response: Response) -> bool:
        return await self._status_of(response) not in STATUSES_WITHOUT_WALL

    async def _status_of(self, response: Response) -> str:
        assert self._rules is not None  # There are no frames without them.
        return await in_thread(self._rules.status_of_frame, response)
