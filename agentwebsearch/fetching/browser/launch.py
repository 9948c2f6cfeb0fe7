"""A running Chromium and everything that lives exactly as long: its driver, its gateway and its scratch home."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.async_api import Browser, BrowserType, async_playwright
from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.process import scratch_folder
from agentwebsearch.core.text import one_line
from agentwebsearch.fetching import chromium
from agentwebsearch.fetching.browser.contexts import Contexts, proxy_option
from agentwebsearch.fetching.browser.gateway import Gateway
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.settings import Settings

MAX_BYTES_PER_PROCESS = 1536 * 2**20

_LAUNCH_TIMEOUT_MS = 30_000
_CLOSING_TIMEOUT = 1.0
_CLEANUP_TIMEOUT = 3.0


@dataclass(frozen=True)
class RunningBrowser:
    browser: Browser
    contexts: Contexts
    process: psutil.Process | None
    """None when Chromium runs where we cannot see it, as in a Flatpak."""
    driver: psutil.Process | None

    def is_alive(self) -> bool:
        """Playwright tells of a Chromium that died, but not of its own driver's death, which Chromium outlasts."""
        try:
            watched = filter(None, (self.process, self.driver))
            has_ended = any(not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in watched)
        except psutil.Error:
            return False
        return self.browser.is_connected() and not has_ended

    def processes(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            if self.process:
                return [self.process, *self.process.children(recursive=True)]
        return []

    def kill_oversized_processes(self) -> None:
        """The cap on the script heap does not cover buffers or the DOM."""
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                if process.memory_info().rss > MAX_BYTES_PER_PROCESS:
                    process.kill()


@contextlib.asynccontextmanager
async def running_chromium(settings: Settings, dialer: Dialer) -> AsyncIterator[RunningBrowser]:
    gateway = Gateway(dialer)
    with (
        scratch_folder() as home,
        contextlib.closing(await gateway.listen()),
    ):
        async with async_playwright() as playwright:
            browser = await _launch_first_found(playwright.chromium, settings, gateway, home)
            process = await _main_process(browser)
            running = RunningBrowser(
                browser, Contexts(browser, gateway, settings.user_agent), process, process.parent() if process else None
            )
            try:
                yield running
            finally:
                await _close(running)


async def _launch_first_found(kind: BrowserType, settings: Settings, gateway: Gateway, home: str) -> Browser:
    async def launch(path: str | None, sandbox: bool) -> Browser:
        try:
            return await kind.launch(
                executable_path=path,
                args=chromium.FLAGS,
                ignore_default_args=chromium.UNWANTED_DEFAULT_FLAGS,
                chromium_sandbox=sandbox,
                proxy=proxy_option(gateway),
                env={**chromium.scratch_environment(settings.environment, home)},
                timeout=_LAUNCH_TIMEOUT_MS,
            )
        except PlaywrightError as error:
            if sandbox and "sandbox" in error.message.lower():  # Containers and some kernels allow none.
                return await launch(path, sandbox=False)
            raise

    problem = "No browser is installed"
    for path in chromium.candidates(settings, Path(kind.executable_path)):
        try:
            return await launch(path, sandbox=not chromium.is_root())  # As root it refuses to start with one.
        except PlaywrightError as error:
            reason = one_line(error.message.partition("\n")[0], 120)
            problem = f"The browser {path or 'of Playwright'} did not start ({reason})"
    raise NoBrowser(f"{problem}; {chromium.SETUP_HINT}.")


async def _main_process(browser: Browser) -> psutil.Process | None:
    session = await browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    await session.detach()
    ids = {process["id"] for process in listed if process["type"] == "browser"}
    return next((child for child in psutil.Process().children(recursive=True) if child.pid in ids), None)


async def _close(running: RunningBrowser) -> None:
    processes = running.processes()
    closing = asyncio.ensure_future(running.browser.close())
    await asyncio.wait([closing], timeout=_CLOSING_TIMEOUT)
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    # The driver now removes the profile, and leaves it behind if it is stopped meanwhile.
    with contextlib.suppress(Exception):  # Playwright raises a bare Exception once its driver is dead.
        await asyncio.wait_for(closing, _CLEANUP_TIMEOUT)
