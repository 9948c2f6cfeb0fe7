"""Finding a Chromium, and what it is started with. Imports nothing of Playwright."""

import importlib
import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from agentwebsearch.core.home import home_folder
from agentwebsearch.core.secrets import without_secrets
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.settings import Settings

SETUP_HINT = "run `agentwebsearch setup` to install one"

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
# Below it come our folder (24 bytes) and Chromium's "/.org.chromium.Chromium.XXXXXX/SingletonSocket" (46).
_MAX_TEMPORARY_PATH = 30
_SHORT_FOLDERS = ("/tmp", "/var/tmp")
_HOME_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR")

_FEATURES_OFF = (
    # Every context opens a window, whose toolbar and spare renderer would double the cost of a page.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "AutofillServerCommunication",  # It would tell Google of each form that a page has.
    # This list replaces Playwright's, so it repeats what alters navigation or makes requests of its own.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "Translate",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
FLAGS = (
    # Nothing may go round the guard's proxy: no look-ups of its own, no QUIC, no WebRTC over UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--site-per-process",  # The headless shell would otherwise run all of a page's sites in one process.
    "--block-new-web-contents",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
    f"--disable-features={','.join(_FEATURES_OFF)}",
)
UNWANTED_DEFAULT_FLAGS = ("--disable-popup-blocking",)


def has_playwright() -> bool:
    importlib.invalidate_caches()  # `setup` may have installed it since this process started.
    return all(importlib.util.find_spec(name) for name in ("playwright", "psutil"))


def require_playwright() -> None:
    if not has_playwright():
        raise NoBrowser(f"No browser is available, as Playwright is missing; {SETUP_HINT}.")


def candidates(settings: Settings, playwrights_chromium: Path) -> Iterator[str | None]:
    """The browsers that are there, in the order to try them. None stands for Playwright's headless shell."""
    if settings.chromium:
        if not (named := shutil.which(str(settings.chromium))):
            raise NoBrowser(
                f"No browser is at {settings.chromium}; correct AGENTWEBSEARCH_CHROMIUM, or unset it and {SETUP_HINT}."
            )
        yield named
        return
    # Looked for first, because a launch that finds no program leaves its temporary folders behind.
    builds = [folder for folder in playwrights_chromium.parents if folder.name.startswith("chromium-")]
    if builds and builds[0].with_name(builds[0].name.replace("-", "_headless_shell-", 1)).is_dir():
        yield None
    elif playwrights_chromium.is_file():
        yield str(playwrights_chromium)
    yield from installed_browsers(settings.environment)


def installed_browsers(environment: Mapping[str, str]) -> list[str]:
    """Each Chromium, Chrome or Edge on the PATH or in its usual place, once however many names it has."""
    folders = list(filter(None, os.get_exec_path(environment)))
    places = [
        *filter(None, (shutil.which(command, path=folder) for command in _COMMANDS for folder in folders)),
        *(f"{root}/Applications/{app}.app/Contents/MacOS/{app}" for root in ("", home_folder()) for app in _MAC_APPS),
        *(f"{environment[root]}/{exe}" for root in _WINDOWS_ROOTS if root in environment for exe in _WINDOWS_PROGRAMS),
    ]
    found: dict[Path, str] = {}
    for path in filter(None, map(shutil.which, places)):
        found.setdefault(Path(path).resolve(), path)
    return list(found.values())


def folder_for_sockets() -> str | None:
    """Where Chromium's home goes if the usual temporary folder will not do: a socket's path is about 100 bytes."""
    if os.name == "nt" or len(os.fsencode(tempfile.gettempdir())) <= _MAX_TEMPORARY_PATH:
        return None
    return next((folder for folder in _SHORT_FOLDERS if os.access(folder, os.W_OK | os.X_OK)), None)


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def scratch_environment(environment: Mapping[str, str], home: str) -> dict[str, str]:
    """No secrets, and a home of its own: even with a throw-away profile Chromium writes files there."""
    return {**without_secrets(environment), **dict.fromkeys((*_HOME_VARIABLES, "TMPDIR"), home)}
