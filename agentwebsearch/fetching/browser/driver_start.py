"""Watches Playwright's driver until Chromium is up. It enforces Playwright's timeouts, so none ends a wait for it."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import TypeVar

import psutil

from agentwebsearch.fetching.browser.running import kill

T = TypeVar("T")

_FIRST_LOOK_SECONDS = 0.02
_WATCH_SECONDS = 0.25


class DriverFrozen(Exception):
    """It was suspended, or stayed silent for too long."""


class DriverStart:
    """Made just before the driver is started."""

    def __init__(self) -> None:
        self._earlier = set(psutil.Process().children())
        self._new: list[psutil.Process] = []

    async def answer(self, awaited: Awaitable[T], timeout: float) -> T:
        """Raises `DriverFrozen`, having killed the driver and what it started."""
        task = asyncio.ensure_future(awaited)
        while timeout > 0 and not self._is_suspended():  # Not by the clock, since the host may be suspended too.
            pause = _WATCH_SECONDS if self._new else _FIRST_LOOK_SECONDS
            if (await asyncio.wait([task], timeout=pause))[0]:
                return task.result()
            timeout -= pause
            self._new = self._new or list(filter(_is_driver, set(psutil.Process().children()) - self._earlier))
        task.cancel()
        with contextlib.suppress(psutil.Error):
            if driver := self._driver:
                kill(*driver.children(recursive=True), driver)
        raise DriverFrozen

    @property
    def _driver(self) -> psutil.Process | None:
        """Playwright does not say which it is. Of two that started together, one is not ours to kill."""
        return self._new[0] if len(self._new) == 1 else None

    def _is_suspended(self) -> bool:
        with contextlib.suppress(psutil.Error):
            return self._driver is not None and self._driver.status() == psutil.STATUS_STOPPED
        return False


def _is_driver(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return "run-driver" in process.cmdline()
    return False
