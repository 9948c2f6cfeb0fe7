"""What a call needs inside Hermes: our libraries, a client that keeps Hermes's rules, and a way to be interrupted."""

import asyncio
import contextvars
import functools
import threading
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from tools.interrupt import is_interrupted

import agentwebsearch
from agentwebsearch.core.deadline import Cancellation, Deadline, spawn
from agentwebsearch.errors import Failure
from agentwebsearch.interfaces.tools import Host

from . import hermes_settings

T = TypeVar("T")

HOST = Host(max_seconds=120.0, prefix="agent_", command="hermes agentwebsearch")

_INSTALL_WAIT_SECONDS = 75.0
_POLL_SECONDS = 0.1


class Profile:
    """One home folder of Hermes. A gateway may serve several, each with its own rules."""

    def __init__(self, home: Path) -> None:
        from .libraries import Libraries

        self.libraries = Libraries(home)
        self.browser_libraries = Libraries(home, "browser")
        # Hermes keeps the active profile in a context variable, and the policy is asked from our own threads.
        self._variables = contextvars.copy_context()
        self._lock = threading.Lock()
        self._has_libraries = False
        self._installation: Future[None] | None = None
        self._client: agentwebsearch.Client | None = None

    def has_libraries(self) -> bool:
        with self._lock:
            if not self._has_libraries and not self.libraries.missing():
                self.browser_libraries.activate()
                self._has_libraries = True
            return self._has_libraries

    def settings(self) -> "agentwebsearch.Settings":
        settings = agentwebsearch.Settings(
            allow_hosts="*" if hermes_settings.allows_private_urls() else None,
            url_policy=self._policy,
            environment=hermes_settings.environment(),
        )
        if not settings.is_vendors_set and hermes_settings.forbids_third_parties():
            settings.vendors = False
        return settings

    def client(self, cancel: Cancellation) -> "agentwebsearch.Client":
        """Made anew when the settings have changed. The old one finishes its calls, and its browser goes when idle."""
        if not self.has_libraries():
            self._await_installation(cancel)
        with self._lock:
            settings = self.settings()
            if self._client is None or self._client.settings != settings:
                self._client = agentwebsearch.Client(settings)
            return self._client

    def _policy(self, url: str) -> str | None:
        return self._variables.copy().run(hermes_settings.blocklist_reason, url)

    def _await_installation(self, cancel: Cancellation) -> None:
        """All calls wait for one installation, which goes on when they stop waiting."""
        if not hermes_settings.allows_lazy_installs():
            raise Failure(
                "not_configured",
                "The plugin's libraries are not installed, and Hermes is set to install nothing by itself. "
                "The user can run `agentwebsearch setup`.",
            )
        with self._lock:
            if self._installation is None or self._installation.done():
                self._installation = spawn(self.libraries.install)
            installation = self._installation
        if not Deadline(_INSTALL_WAIT_SECONDS, cancel).wait_any([installation]):
            raise Failure("timeout", "The plugin is still installing its libraries, which it does once; call again.")
        installation.result()
        self.has_libraries()


_profiles_lock = threading.Lock()
_profile_at = functools.cache(Profile)


def profile() -> Profile:
    with _profiles_lock:
        return _profile_at(hermes_settings.home())


def interruptibly(work: Callable[[Cancellation], T]) -> T:
    """Do the work on another thread, while this one watches: Hermes signals an interruption to it alone."""
    cancel = Cancellation()
    running = spawn(contextvars.copy_context().run, work, cancel)
    try:
        while not futures.wait([running], _POLL_SECONDS).done:
            if is_interrupted():
                cancel.cancel()
    finally:
        cancel.cancel()
    return running.result()


async def interruptibly_async(work: Callable[[Cancellation], T]) -> T:
    """As `interruptibly`, on an event loop."""
    cancel = Cancellation()
    running = asyncio.wrap_future(spawn(contextvars.copy_context().run, work, cancel))
    try:
        while not running.done():
            await asyncio.wait([running], timeout=_POLL_SECONDS)
            if is_interrupted():
                cancel.cancel()
    finally:
        cancel.cancel()
    return running.result()
