"""The `headless_browser` backend: one Chromium on a thread of its own, started on need and gone when idle."""

import asyncio
import atexit
import contextlib
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import site_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.fetching import chromium
from agentwebsearch.fetching.browser.driver_start import DriverFrozen
from agentwebsearch.fetching.browser.launch import Problems, running_chromium
from agentwebsearch.fetching.browser.running import RunningBrowser
from agentwebsearch.fetching.browser.tab import crashed
from agentwebsearch.fetching.browser.visit import Judge, Visit
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.fetching.http import address_of
from agentwebsearch.fetching.page_read import PageRead
from agentwebsearch.settings import Settings

T = TypeVar("T")

_WATCH_SECONDS = 0.25
# Counted in turns and not by the clock, so that a host which was suspended does not blame its browser.
_TURNS_WITHOUT_ANSWER = 20
_CLOSING_TIMEOUT = 6.0
# Rendering ends this much before the caller stops waiting, so that what there is still reaches the caller.
_RETURN_MARGIN_SECONDS = 0.1


class Browser:
    """Callable from any thread, with or without an event loop of its own."""

    def __init__(self, settings: Settings, dialer: Dialer) -> None:
        self._settings = settings
        self._dialer = dialer
        self._lock = threading.Lock()
        self._threads: list[_BrowserThread] = []
        self._problems: Problems = {}

    def render(
        self, request: Request, deadline: Deadline, is_wall: Judge, is_unfinished: Judge, read: PageRead | None
    ) -> Response:
        guard, url = self._dialer.guard, address_of(request)
        guard.check_url(url)
        key = (read.call, site_of(url.href)) if read else object()
        rendering = deadline.child(max(0.0, deadline.remaining - _RETURN_MARGIN_SECONDS))

        async def visit(running: RunningBrowser) -> Response:
            async with running.contexts.tab(key, request, rendering) as (tab, ticket):
                return await Visit(
                    tab, request, ticket, guard, rendering, is_wall=is_wall, is_unfinished=is_unfinished, read=read
                ).run()

        return self._run(visit, deadline, "rendering the page")

    def describe(self, deadline: Deadline) -> str:
        async def name(running: RunningBrowser) -> str:
            place = f" at {running.process.exe()}" if running.process else ""
            return ". ".join([f"Chromium {running.browser.version}{place}", *self._problems.values()])

        try:
            return self._run(name, deadline, "starting the browser")
        except Failure as failure:
            if failure.status != "timeout":
                raise
            causes = ". ".join([*self._problems.copy().values(), "The browser gave no answer as it started"])
            raise NoBrowser(f"{causes}; name another in AGENTWEBSEARCH_CHROMIUM, or {chromium.SETUP_HINT}.") from None

    def close(self) -> None:
        with self._lock:
            threads, self._threads = self._threads, []
        for thread in threads:
            thread.end()

    def _run(
        self, job: Callable[[RunningBrowser], Awaitable[T]], deadline: Deadline, doing: str, *, may_repeat: bool = True
    ) -> T:
        with self._lock:
            deadline.check(doing)
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            future = self._threads[-1].submit(job) if self._threads else None
            if future is None:
                self._threads.append(_BrowserThread(self._settings, self._dialer, self._problems))
                future = self._threads[-1].submit(job)
                assert future is not None  # It accepts jobs until it has started and been stopped.
                self._threads[-1].start()
            thread = self._threads[-1]
        try:
            return deadline.result(future, doing)
        except (PlaywrightError, CancelledError):
            deadline.check(doing)
            if not (thread.was_frozen and may_repeat):
                raise crashed() from None
        finally:
            future.cancel()
        return self._run(job, deadline, doing, may_repeat=False)


class _BrowserThread(threading.Thread):
    """One Chromium from its start until it is idle, dies, freezes or is closed. Nothing remains after it."""

    def __init__(self, settings: Settings, dialer: Dialer, problems: Problems) -> None:
        super().__init__(name="agentwebsearch-browser", daemon=True)
        self.was_frozen = False
        self._problems = problems
        self._settings = settings
        self._dialer = dialer
        self._loop = _new_loop()
        # Left to itself, asyncio would print Playwright's complaints about pages that were closed on purpose.
        self._loop.set_exception_handler(lambda loop, context: None)
        self._started_up: asyncio.Future[RunningBrowser] = self._loop.create_future()
        self._running: RunningBrowser | None = None
        self._ending = asyncio.Event()
        self._lock = threading.RLock()
        self._accepting = True
        self._jobs: set[Future[Any]] = set()
        self._last_used = time.monotonic()

    def submit(self, job: Callable[[RunningBrowser], Awaitable[T]]) -> Future[T] | None:
        """None when this thread is ending."""

        async def run() -> T:
            return await job(await asyncio.shield(self._started_up))

        with self._lock:
            if not self._accepting or (self._running and not self._running.is_alive()):
                return None
            future = asyncio.run_coroutine_threadsafe(run(), self._loop)
            self._jobs.add(future)
            future.add_done_callback(self._forget)
            return future

    def end(self) -> None:
        if not self.is_alive():  # As in a forked child, which inherits the call at exit.
            return
        with self._lock:
            if self._accepting:
                self._loop.call_soon_threadsafe(self._stop_accepting)
        self.join(_CLOSING_TIMEOUT)

    def run(self) -> None:
        atexit.register(self.end)
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        finally:
            atexit.unregister(self.end)

    async def _serve(self) -> None:
        try:
            async with running_chromium(self._settings, self._dialer, self._problems) as running:
                running.browser.on("disconnected", lambda browser: self._stop_accepting())
                self._running = running
                self._started_up.set_result(running)
                await self._watch(running)
        except DriverFrozen:
            self._give_up_as_frozen()
        except Exception as error:
            self._stop_accepting()
            if not self._started_up.done():
                problem = f"The browser did not start ({one_line(str(error), 120)}); {chromium.SETUP_HINT}."
                self._started_up.set_exception(error if isinstance(error, NoBrowser) else NoBrowser(problem))
                with self._lock:
                    waiting = [asyncio.wrap_future(job) for job in self._jobs]
                await asyncio.gather(*waiting, return_exceptions=True)

    async def _watch(self, running: RunningBrowser) -> None:
        ping, turns_waited = asyncio.ensure_future(running.ping()), 0
        while not self._ending.is_set():
            with self._lock:
                is_busy = bool(self._jobs)
                is_idle = not is_busy and time.monotonic() - self._last_used >= self._settings.browser_idle_seconds
                if is_idle or not running.is_alive():
                    self._stop_accepting()
            if is_busy:
                ping, turns_waited = (
                    (asyncio.ensure_future(running.ping()), 0) if ping.done() else (ping, turns_waited + 1)
                )
                if not running.check_processes() or turns_waited > _TURNS_WITHOUT_ANSWER:
                    self._give_up_as_frozen()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), _WATCH_SECONDS)

    def _give_up_as_frozen(self) -> None:
        """Its pages are not to blame, so their callers try again with a new browser."""
        with self._lock:
            self.was_frozen = True
            self._stop_accepting()
            for job in list(self._jobs):
                job.cancel()

    def _stop_accepting(self) -> None:
        with self._lock:
            self._accepting = False
        self._ending.set()

    def _forget(self, job: Future[Any]) -> None:
        with self._lock:
            self._jobs.discard(job)
            self._last_used = time.monotonic()


def _new_loop() -> asyncio.AbstractEventLoop:
    """Made by class: on Windows a host's loop policy may give a loop that cannot start processes."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()
