"""One page in Chromium, seen through the DevTools protocol."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

from playwright.async_api import BrowserContext, Page
from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.deadline import spawn
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_HTML_BYTES, Ending, Response
from agentwebsearch.fetching.browser.sessions import Sessions
from agentwebsearch.fetching.browser.world import Event, Send, World

Argument = TypeVar("Argument")
Result = TypeVar("Result")

_EMPTYING_TIMEOUT = 2.0


class Tab:
    def __init__(self, page: Page, sessions: Sessions, frame_id: str) -> None:
        self.frame_id = frame_id
        self.sessions = sessions
        self.world = World(self.send, frame_id)
        self.has_settled = False
        """Whether its visit ended with a finished page, so that the tab is fit for another."""
        self._page = page
        self._handlers: set[asyncio.Task[None]] = set()
        self.stopped: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        """Set by whichever event ends the visit early: to a response, or to a failure."""
        page.on("crash", lambda page: self.stop(crashed()))
        page.on("close", lambda page: self.stop(crashed()))
        page.on("popup", lambda popup: popup.close())

    @classmethod
    async def open(cls, context: BrowserContext) -> Self:
        """A blank page whose every request will be paused."""
        page = await context.new_page()
        sessions = Sessions(await context.new_cdp_session(page))
        tree, _ = await asyncio.gather(sessions.send("Page.getFrameTree"), sessions.set_up())
        return cls(page, sessions, tree["frameTree"]["frame"]["id"])

    async def emptied(self) -> "Tab":
        """The same page, blank again and with nothing of its last document running."""
        self.sessions.listeners.clear()
        await self._page.goto("about:blank", timeout=_EMPTYING_TIMEOUT * 1000)
        return Tab(self._page, self.sessions, self.frame_id)

    async def close(self) -> None:
        await self._page.close()

    def stop(self, outcome: object) -> None:
        if not self.stopped.done():
            self.stopped.set_result(outcome)

    async def send(self, method: str, /, **parameters: object) -> Event:
        return await self.sessions.send(method, **parameters)

    def on(self, event_name: str, handler: Callable[[Event], Awaitable[None]]) -> None:
        async def handle(event: Event) -> None:
            try:
                await handler(event)
            except PlaywrightError:
                pass  # The request, or the whole page, went away meanwhile.
            except Exception as error:
                self.stop(error)

        def start(event: Event) -> None:
            if not self.stopped.done():
                task = asyncio.ensure_future(handle(event))
                self._handlers.add(task)
                task.add_done_callback(self._handlers.discard)

        self.sessions.listeners[event_name] = start

    def abandon(self) -> None:
        """Leave every paused request paused, so that nothing more is sent while the page closes."""
        self.stop(Failure("unavailable", "The page was closed."))
        for task in self._handlers:
            task.cancel()

    async def stop_scripts(self, timeout: float) -> None:
        with contextlib.suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(timeout):
                await asyncio.gather(*map(_stop_scripts, (self.send, *self.sessions.of_frames.values())))


async def _stop_scripts(send: Send) -> None:
    await asyncio.gather(send("Emulation.setScriptExecutionDisabled", value=True), send("Runtime.terminateExecution"))


def crashed() -> Failure:
    return Failure(
        "unavailable", "The browser crashed or ran out of memory on this page; try once more, or use another source."
    )


def rendered_response(document: Response, html: str, ending: Ending = "complete") -> Response:
    """The response with the markup that its scripts made of it."""
    body = html.encode()
    if document.ending != "complete":
        ending = document.ending
    headers = {name: value for name, value in document.headers.items() if name not in ("content-length", "refresh")}
    return dataclasses.replace(
        document,
        headers={**headers, "content-type": "text/html; charset=utf-8"},
        body=body,
        ending="over_limit" if len(body) > MAX_HTML_BYTES else ending,
        rendered=True,
    )


async def in_thread(function: Callable[[Argument], Result], argument: Argument) -> Result:
    """For what would hold up the other pages."""
    return await asyncio.wrap_future(spawn(function, argument))
