"""Gets a working browser: one that is there, else Playwright's, else, when allowed, the system's package."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence

from agentwebsearch.core.deadline import Deadline, Progress
from agentwebsearch.core.secrets import for_installer
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.chromium import has_playwright, is_root
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.settings import Settings

BROWSER_LIBRARIES = ("playwright>=1.55",)

_START_SECONDS = 40.0
_SYSTEM_INSTALLS = {
    "apt-get": (("apt-get", "update"), ("apt-get", "install", "-y", "chromium")),
    "dnf": (("dnf", "install", "-y", "chromium"),),
    "apk": (("apk", "add", "chromium"),),
    "pacman": (("pacman", "-S", "--noconfirm", "chromium"),),
    "zypper": (("zypper", "install", "-y", "chromium"),),
}


def set_up_browser(settings: Settings, progress: Progress, *, system_packages: bool = False) -> str:
    """Returns the name of the browser that now starts, or raises a `Failure` that says what to do."""
    if not has_playwright():
        progress("Installing Playwright")
        _install_libraries()
    if settings.chromium:  # No installation would change which one is used.
        return working_browser(settings)
    with contextlib.suppress(Failure):
        return working_browser(settings)
    progress("Downloading Playwright's Chromium")
    # The libraries may be on this process's path alone, as in Hermes.
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    if _succeeds([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"], environment):
        with contextlib.suppress(Failure):
            return working_browser(settings)
    commands = next((commands for manager, commands in _SYSTEM_INSTALLS.items() if shutil.which(manager)), ())
    if system_packages and is_root() and commands:
        progress("Installing the system's Chromium")
        if all(_succeeds(command, {"DEBIAN_FRONTEND": "noninteractive"}) for command in commands):
            return working_browser(settings)
    how = f" (as root: {' '.join(commands[-1])})" if commands else ""
    raise Failure(
        "unavailable",
        f"Playwright's Chromium could not be downloaded or does not start. Install Chromium, Chrome or Edge{how}; "
        "it will be found, or name it in AGENTWEBSEARCH_CHROMIUM.",
    )


def working_browser(settings: Settings) -> str:
    with contextlib.closing(Fetcher(settings)) as fetcher, Deadline(_START_SECONDS) as deadline:
        return fetcher.describe_browser(deadline)


def _install_libraries() -> None:
    if importlib.util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:  # Environments that uv makes have no pip.
        installer = ["uv", "pip", "install", "--python", sys.executable]
    if not _succeeds([*installer, *BROWSER_LIBRARIES]):
        raise Failure(
            "unavailable", "Playwright could not be installed; install agentwebsearch again with its `browser` extra."
        )


def _succeeds(command: Sequence[str], variables: Mapping[str, str] | None = None) -> bool:
    """Run an installer. It is no `Child`, since the user follows its output and may interrupt it."""
    environment = {**for_installer(os.environ), **(variables or {})}
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__, env=environment).returncode == 0
    except OSError:
        return False
