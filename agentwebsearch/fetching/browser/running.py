"""A Chromium that has started, and its processes."""

import asyncio
import contextlib
import shutil
from dataclasses import dataclass
from typing import Self

import psutil
from playwright.async_api import Browser, CDPSession

from agentwebsearch.fetching.browser.contexts import Contexts

MAX_BYTES_PER_PROCESS = 1536 * 2**20

_CLOSING_TIMEOUT = 1.0
_CLEANUP_TIMEOUT = 1.5


@dataclass(frozen=True)
class RunningBrowser:
    browser: Browser
    contexts: Contexts
    session: CDPSession
    process: psutil.Process | None
    """None when Chromium runs where we cannot see it, as in a Flatpak."""
    driver: psutil.Process | None
    profile: str | None
    """The folder that the driver made for it, and removes unless it is killed."""

    @classmethod
    async def of(cls, browser: Browser, contexts: Contexts) -> Self:
        session = await browser.new_browser_cdp_session()
        listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        ids = {process["id"] for process in listed if process["type"] == "browser"}
        own = psutil.Process()
        process = next((child for child in own.children(recursive=True) if child.pid in ids), None)
        if process is None:
            return cls(browser, contexts, session, None, None, None)
        driver = next((parent for parent in process.parents() if parent.ppid() == own.pid), None)
        return cls(browser, contexts, session, process, driver, _profile_of(process))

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

    def check_processes(self) -> bool:
        """Kill those that are too large, and tell whether none is suspended."""
        for process in filter(None, (self.driver, *self.processes())):
            with contextlib.suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    return False
                # The cap on the script heap does not cover buffers or the DOM.
                if process is not self.driver and process.memory_info().rss > MAX_BYTES_PER_PROCESS:
                    process.kill()
        return True

    async def ping(self) -> None:
        """Returns once the driver and Chromium have both answered, or one of them is gone."""
        with contextlib.suppress(Exception):  # Playwright raises a bare Exception once its driver is dead.
            await self.session.send("Browser.getVersion")

    async def close(self) -> None:
        processes = self.processes()
        with contextlib.suppress(psutil.Error):
            if self.driver and self.driver.status() == psutil.STATUS_STOPPED:
                self.driver.resume()
        closing = asyncio.ensure_future(self.browser.close())
        await asyncio.wait([closing], timeout=_CLOSING_TIMEOUT)
        kill(*processes, *self.processes())
        # The driver now removes its folders.
        with contextlib.suppress(Exception):
            await asyncio.wait_for(closing, _CLEANUP_TIMEOUT)

    def kill_driver(self) -> None:
        kill(*filter(None, [self.driver]))

    def remove_profile(self) -> None:
        if self.profile:
            shutil.rmtree(self.profile, ignore_errors=True)


def _profile_of(process: psutil.Process) -> str | None:
    """Only a folder that Playwright named, since a wrapper script could have added the user's own."""
    for argument in process.cmdline():
        option, _, folder = argument.partition("=")
        if option == "--user-data-dir" and "playwright_chromiumdev_profile-" in folder[-40:]:
            return folder
    return None


def kill(*processes: psutil.Process) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
