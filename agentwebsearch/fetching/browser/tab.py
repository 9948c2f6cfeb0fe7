"""One page in Chromium, seen through the DevTools protocol."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import resources
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_HTML_BYTES

Event = dict[str, Any]

_SNAPSHOT_SCRIPT = resources.files(__package__).joinpath("snapshot.js").read_text("utf-8").rstrip().removesuffix(";")


@dataclass(frozen=True)
class Snapshot:
    url: str
    text: int
    """How many characters show."""
    parsed: bool
    html: str | None


class Tab:
    def __init__(self, session: CDPSession, frame_id: str) -> None:
        self.frame_id = frame_id
        self._session = session
        self._handlers: set[asyncio.Task[None]] = set()
        self.stopped: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        """Set by whichever event ends the visit early: to a response, or to a failure."""

    def stop(self, outcome: object) -> None:
        if not self.stopped.done():
            self.stopped.set_result(outcome)

    async def send(self, method: str, /, **parameters: object) -> Event:
        return await self._session.send(method, parameters)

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

        self._session.on(event_name, start)

    def abandon(self) -> None:
        """Leave every paused request paused, so that nothing more is sent while the page closes."""
        self.stop(Failure("unavailable", "The page was closed."))
        for task in self._handlers:
            task.cancel()

    async def snapshot(self, max_text: int, timeout: float) -> Snapshot | None:
        """None while the page is between documents or too busy to answer."""
        with contextlib.suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(timeout):
                world = await self.send("Page.createIsolatedWorld", frameId=self.frame_id, worldName="agentwebsearch")
                answer = await self.send(
                    "Runtime.evaluate",
                    expression=f"({_SNAPSHOT_SCRIPT})({max_text}, {MAX_HTML_BYTES})",
                    contextId=world["executionContextId"],
                    returnByValue=True,
                )
                if "exceptionDetails" not in answer:
                    return Snapshot(**answer["result"]["value"])
        return None

    async def stop_scripts(self, timeout: float) -> None:
        with contextlib.suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(timeout):
                await asyncio.gather(
                    self.send("Emulation.setScriptExecutionDisabled", value=True),
                    self.send("Runtime.terminateExecution"),
                )
