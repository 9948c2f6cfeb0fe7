"""Our scripts in one document, in a world of their own that the page's scripts can neither see nor change."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any, Literal

from playwright.async_api import Error as PlaywrightError

from agentwebsearch.exchange import MAX_HTML_BYTES

Event = dict[str, Any]
Send = Callable[..., Awaitable[Event]]

MAX_CLOSED_SHADOW_TREES = 2000


def script(name: str) -> str:
    return resources.files(__package__).joinpath("scripts", f"{name}.js").read_text("utf-8")


_SOURCE = "\n".join(map(script, ("tree", "hidden", "snapshot", "rows", "scrolling", "rotation", "state")))


@dataclass(frozen=True)
class Activity:
    """The work that a page's scripts have left for later."""

    timers: tuple[tuple[float, float], ...] = ()
    """The delay of each timer that may still bring something, and the seconds until it is due."""
    has_repeating_work: bool = True
    has_stream: bool = False
    """Whether it has opened a socket or started a worker, which can deliver at any time."""
    follows_scroll: bool = False
    """Whether a timer is pending that our scrolling set off."""
    closed_roots: int = 0

    @classmethod
    def parse(cls, report: object) -> "Activity":
        """The report comes from the page's own world, so it may be anything, or missing."""
        try:
            found = json.loads(str(report))
            timers = tuple((float(delay), float(due)) for delay, due in found["timers"])
            return cls(
                timers,
                has_repeating_work=bool(found["has_repeating_work"]),
                has_stream=bool(found["has_stream"]),
                follows_scroll=bool(found["follows_scroll"]),
                closed_roots=int(found["closed_roots"]),
            )
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            return cls()


@dataclass(frozen=True)
class Snapshot:
    url: str
    text: int
    """How many characters show, leaving aside what a carousel has added or taken away."""
    checksum: int
    parsed: bool
    html: str | None
    """Only while it shows little text."""
    shows_spinner: bool
    is_animating: bool
    has_frames: bool
    dropped_rows: int
    has_lost_rows: bool
    activity: Activity
    scrolling: Literal["moved", "end", "stopped"] | None = None


class World:
    """Its methods raise Playwright's error while the frame is between documents."""

    def __init__(self, send: Send, frame_id: str, canvas: Sequence[float] | None = (255, 255, 255)) -> None:
        """`canvas` is the colour behind the document, if that is known."""
        self.frame_id = frame_id
        self._canvas = canvas
        self._send = send
        self._installing = asyncio.Lock()
        self._handles: tuple[int, str] | None = None
        self._closed_roots = 0
        self._declares_closed_roots = False

    def reset(self, body: bytes = b"") -> None:
        """For a new document, with this markup."""
        self._handles, self._closed_roots = None, 0
        lowered = body.lower()
        self._declares_closed_roots = b"shadowrootmode" in lowered and b"closed" in lowered

    async def measure(self, max_text: int) -> Snapshot:
        return await self._snapshot("measure", max_text, MAX_HTML_BYTES)

    async def watch(self, max_text: int, *, text_changed: bool, scrolls: bool) -> Snapshot:
        """Scroll one screen if asked, let the page draw, and measure it."""
        return await self._snapshot("watch", max_text, MAX_HTML_BYTES, text_changed, scrolls)

    async def markup(self, max_chars: int) -> str | None:
        found: str | None = await self.call("markup", max_chars, True)
        return found

    async def call(self, name: str, *values: object, nodes: tuple[int, ...] = ()) -> Any:
        """`nodes` are the protocol's `backendNodeId`s, and come first among the arguments."""
        handles = context, functions = await self._installed()
        try:
            resolving = (
                self._send("DOM.resolveNode", backendNodeId=node, executionContextId=context) for node in nodes
            )
            objects = [{"objectId": found["object"]["objectId"]} for found in await asyncio.gather(*resolving)]
            answer = await self._send(
                "Runtime.callFunctionOn",
                objectId=functions,
                functionDeclaration=f"function (...values) {{ return this.{name}(...values); }}",
                arguments=[*objects, *({"value": value} for value in values)],
                returnByValue=True,
                awaitPromise=True,
            )
        except PlaywrightError:
            if self._handles is handles and not nodes:
                self._handles, self._closed_roots = None, 0
            raise
        return _result(answer).get("value")

    async def _snapshot(self, name: str, *values: object) -> Snapshot:
        found = await self.call(name, *values)
        activity = Activity.parse(found["activity"])
        if activity.closed_roots != self._closed_roots or (self._declares_closed_roots and found["parsed"]):
            self._closed_roots, self._declares_closed_roots = activity.closed_roots, False
            await self._add_closed_roots()
            found |= await self.call("measure", *values[:2])
        return Snapshot(**found | {"activity": activity})

    async def _add_closed_roots(self) -> None:
        """Costs a copy of the whole tree, so it is done only for a page that is known to have some."""
        context, _ = await self._installed()
        document = _result(await self._send("Runtime.evaluate", expression="document", contextId=context))
        pending = [(await self._send("DOM.describeNode", objectId=document["objectId"], depth=-1, pierce=True))["node"]]
        roots = []
        for node in pending:
            pending += [*node.get("children", ()), *node.get("shadowRoots", ())]
            if node.get("shadowRootType") == "closed":
                roots.append(node["backendNodeId"])
        await self.call("addClosedRoots", nodes=tuple(roots[:MAX_CLOSED_SHADOW_TREES]))

    async def _installed(self) -> tuple[int, str]:
        async with self._installing:
            if self._handles is None:
                world = await self._send("Page.createIsolatedWorld", frameId=self.frame_id, worldName="agentwebsearch")
                context = world["executionContextId"]
                expression = f"((canvas) => {{{_SOURCE}}})({json.dumps(self._canvas)})"
                answer = await self._send("Runtime.evaluate", expression=expression, contextId=context)
                self._handles = context, _result(answer)["objectId"]
            return self._handles


def _result(answer: Event) -> Event:
    if "exceptionDetails" in answer:
        raise PlaywrightError(answer["result"].get("description", "A script failed."))
    result: Event = answer["result"]
    return result
