"""DevTools sessions: one for a page, and one for each frame that site isolation puts in a process of its own.

Playwright gives a session for such a frame only once its scripts are running, which is too late to see their requests.
So we attach to it ourselves, through its parent's session, and it waits until it has been set up like the page.
"""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Callable
from functools import partial

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from agentwebsearch.fetching.browser.world import Event, Send, script

Listener = Callable[[Event], None]

_ACTIVITY_SCRIPT = script("activity")
_TARGET_EVENTS = ("Target.attachedToTarget", "Target.detachedFromTarget", "Target.receivedMessageFromTarget")
_EVENTS = (
    "Fetch.authRequired",
    "Fetch.requestPaused",
    "Network.requestWillBeSent",
    "Network.responseReceived",
    "Network.loadingFinished",
    "Network.loadingFailed",
)


class _FrameSession:
    def __init__(self, parent: Send, session_id: str, frame_id: str) -> None:
        self.parent = parent
        self.frame_id = frame_id
        self._session_id = session_id
        self._ids = itertools.count(1)
        self._answers: dict[int, asyncio.Future[Event]] = {}

    async def send(self, method: str, /, **parameters: object) -> Event:
        number = next(self._ids)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        message = json.dumps({"id": number, "method": method, "params": parameters})
        try:
            await self.parent("Target.sendMessageToTarget", sessionId=self._session_id, message=message)
            if "error" in await answer:
                raise PlaywrightError(answer.result()["error"]["message"])
        finally:
            del self._answers[number]
        result: Event = answer.result()["result"]
        return result

    def deliver(self, message: Event) -> None:
        if (answer := self._answers.get(message["id"])) and not answer.done():
            answer.set_result(message)

    def fail_pending(self) -> None:
        for number in self._answers:
            self.deliver({"id": number, "error": {"message": "The frame has gone."}})


class Sessions:
    def __init__(self, page: CDPSession) -> None:
        self.listeners: dict[str, Listener] = {}
        """By the name of an event, from whichever session. The event's `send` goes to that session."""
        self._page = page
        self._frames: dict[str, _FrameSession] = {}
        self._starting: set[asyncio.Task[None]] = set()
        for name in (*_TARGET_EVENTS, *_EVENTS):
            page.on(name, partial(self._on_event, self.send, name))

    async def send(self, method: str, /, **parameters: object) -> Event:
        """To the page's own session."""
        return await self._page.send(method, parameters)

    @property
    def of_frames(self) -> dict[str, Send]:
        """By the id of the outermost frame in each, the parents first."""
        return {session.frame_id: session.send for session in self._frames.values()}

    async def set_up(self) -> None:
        """From now on every request is paused, in the page and in each frame that it gets."""
        await _set_up(self.send)

    def _on_event(self, send: Send, name: str, event: Event) -> None:
        if name == "Target.attachedToTarget":
            session = _FrameSession(send, event["sessionId"], event["targetInfo"]["targetId"])
            self._frames[event["sessionId"]] = session
            self._starting.add(task := asyncio.ensure_future(_start(session)))
            task.add_done_callback(self._starting.discard)
        elif name == "Target.detachedFromTarget":
            self._forget(event["sessionId"])
        elif name == "Target.receivedMessageFromTarget":
            self._on_message(event["sessionId"], json.loads(event["message"]))
        elif listener := self.listeners.get(name):
            listener({**event, "send": send})

    def _on_message(self, session_id: str, message: Event) -> None:
        if (session := self._frames.get(session_id)) is None:
            return
        if "id" in message:
            session.deliver(message)
        elif message["method"] == "Inspector.targetCrashed":
            self._forget(session_id)
        else:
            self._on_event(session.send, message["method"], message.get("params", {}))

    def _forget(self, session_id: str) -> None:
        if session := self._frames.pop(session_id, None):
            session.fail_pending()
            for inner_id in [key for key, inner in self._frames.items() if inner.parent == session.send]:
                self._forget(inner_id)


async def _start(session: _FrameSession) -> None:
    with contextlib.suppress(PlaywrightError):
        # A frame that waits has no process to answer yet, but commands are carried out in the order sent.
        await _set_up(session.send, "Runtime.runIfWaitingForDebugger")


async def _set_up(send: Send, *last_methods: str) -> None:
    await asyncio.gather(
        send("Page.enable"),
        send("Page.addScriptToEvaluateOnNewDocument", source=_ACTIVITY_SCRIPT),
        send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0),
        send("Fetch.enable", patterns=[{"urlPattern": "*"}], handleAuthRequests=True),
        send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, filter=[{"type": "iframe"}]),
        *map(send, last_methods),
    )
