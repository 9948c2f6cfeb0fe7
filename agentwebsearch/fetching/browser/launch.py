"""Starts the first Chromium that works, with all that lives exactly as long: driver, gateway and scratch home."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserType, async_playwright
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from agentwebsearch.core.process import scratch_folder
from agentwebsearch.core.text import one_line
from agentwebsearch.fetching import chromium
from agentwebsearch.fetching.browser.contexts import Contexts, proxy_option
from agentwebsearch.fetching.browser.driver_start import DriverStart
from agentwebsearch.fetching.browser.gateway import Gateway
from agentwebsearch.fetching.browser.running import RunningBrowser
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.settings import Settings

Problems = dict[str | None, str]
"""A sentence on each browser that did not start, by its path."""

_LAUNCH_TIMEOUT = 30.0
_LAUNCH_TIMEOUT_WITH_OTHERS = 8.0
_DRIVER_TIMEOUT = 15.0
_DRIVER_EXIT_TIMEOUT = 1.5
_MAX_CAUSE_CHARS = 300
_ERROR_OUTPUT = re.compile(r"^\[pid=\d+\]\[err\] (?:\[[^\]\n]{0,200}\] ?)?(.+)", re.MULTILINE)
_EXIT = re.compile(r"exitCode=(\w+), signal=(\w+)")
_HARMLESS = re.compile(r"dbus|d-bus|to the bus|crashpad|cpufreq|^#\d|^\W*$|^ +r\w\w?:", re.IGNORECASE)


@contextlib.asynccontextmanager
async def running_chromium(settings: Settings, dialer: Dialer, problems: Problems) -> AsyncIterator[RunningBrowser]:
    """Adds to `problems`, and tries last the browsers that are in it. Raises `NoBrowser` and `DriverFrozen`."""
    gateway = Gateway(dialer)
    with scratch_folder(chromium.folder_for_sockets()) as home, contextlib.closing(await gateway.listen()):
        driver = DriverStart()
        playwright = await driver.answer(async_playwright().start(), _DRIVER_TIMEOUT)
        running = None
        try:
            browser = await _launch_first_working(playwright.chromium, driver, settings, gateway, home, problems)
            contexts = Contexts(browser, gateway, settings.user_agent)
            running = await driver.answer(RunningBrowser.of(browser, contexts), _DRIVER_TIMEOUT)
            try:
                yield running
            finally:
                await running.close()
        finally:
            stopping = asyncio.ensure_future(playwright.stop())
            if running:
                await asyncio.wait([stopping], timeout=_DRIVER_EXIT_TIMEOUT)
                running.kill_driver()
                running.remove_profile()
            await stopping


async def _launch_first_working(
    kind: BrowserType, driver: DriverStart, settings: Settings, gateway: Gateway, home: str, problems: Problems
) -> Browser:
    # Older versions of Playwright choose this folder themselves, and leave it if their driver is killed.
    options: dict[str, Any] = {"artifacts_dir": home} if "artifacts_dir" in kind.launch.__annotations__ else {}

    async def launch(path: str | None, timeout: float, sandbox: bool) -> Browser:
        try:
            return await kind.launch(
                executable_path=path,
                args=chromium.FLAGS,
                ignore_default_args=chromium.UNWANTED_DEFAULT_FLAGS,
                chromium_sandbox=sandbox,
                proxy=proxy_option(gateway),
                env={**chromium.scratch_environment(settings.environment, home)},
                timeout=timeout * 1000,
                **options,
            )
        except PlaywrightError as error:
            if sandbox and "sandbox" in error.message.lower():  # Containers and some kernels allow none.
                return await launch(path, timeout, sandbox=False)
            raise

    paths = sorted(chromium.candidates(settings, Path(kind.executable_path)), key=problems.__contains__)
    for path in paths:
        timeout = _LAUNCH_TIMEOUT if path == paths[-1] else _LAUNCH_TIMEOUT_WITH_OTHERS
        try:
            launching = launch(path, timeout, sandbox=not chromium.is_root())  # As root it refuses to have one.
            browser = await driver.answer(launching, timeout + _LAUNCH_TIMEOUT + _DRIVER_TIMEOUT)
        except PlaywrightError as error:
            cause = f"no answer in {timeout:.0f} s" if isinstance(error, PlaywrightTimeout) else _cause(error.message)
            problems[path] = f"The browser {path or 'of Playwright'} did not start ({cause})"
        else:
            problems.pop(path, None)
            return browser
    causes = ". ".join(problems[path] for path in paths) or "No browser is installed"
    raise NoBrowser(f"{causes}; {chromium.SETUP_HINT}.")


def _cause(message: str) -> str:
    """What the program itself said. Playwright's own first line is the same whatever went wrong."""
    said = [line for line in dict.fromkeys(_ERROR_OUTPUT.findall(message)) if not _HARMLESS.search(line)]
    if said:
        return one_line(" ".join(said[:3]), _MAX_CAUSE_CHARS)
    if ended := _EXIT.search(message):
        return f"it was ended by {ended[2]}" if ended[1] == "null" else f"it exited with status {ended[1]}"
    lines = (line.strip("║╔╗╚╝═ ") for line in message.partition("Call log:")[0].splitlines())
    return one_line(" ".join(lines).removeprefix("BrowserType.launch: "), _MAX_CAUSE_CHARS)
