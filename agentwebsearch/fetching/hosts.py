"""What keeps page reads from burdening a host: few requests at a time, and none while it has asked for a pause."""

import contextlib
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from ada_url import URL

from agentwebsearch.core.deadline import Clock, Deadline
from agentwebsearch.core.http_status import meaning
from agentwebsearch.core.semaphore import KeyedSemaphore
from agentwebsearch.core.urls import host_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response

MAX_REQUESTS_PER_HOST = 4
MAX_SECONDS_WAITED = 3.0
"""A pause that ends this soon is waited out, if the call has the time."""

_MAX_PAUSES = 1024


@dataclass(frozen=True)
class _Pause:
    ends_at: float
    http_status: int


class HostLimits:
    """Thread-safe. Held in memory alone: a list of hosts on disk would be a history."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._requests = KeyedSemaphore(MAX_REQUESTS_PER_HOST)
        self._lock = threading.Lock()
        self._pauses: dict[str, _Pause] = {}

    def copy(self) -> "HostLimits":
        """With the same pauses, and no request under way."""
        limits = HostLimits(self._clock)
        limits._pauses = self._pauses.copy()
        return limits

    @contextlib.contextmanager
    def request_to(self, url: str, deadline: Deadline) -> Iterator[None]:
        """Wait until the host may be asked. Call `note` inside the block, so that those who wait learn of a pause."""
        self.obey_pause(url, deadline)
        with self.slot(url, deadline):
            self.obey_pause(url, deadline)
            yield

    def slot(self, url: str, deadline: Deadline) -> contextlib.AbstractContextManager[None]:
        """Wait until fewer than `MAX_REQUESTS_PER_HOST` are under way, whatever pause the host asked for."""
        return self._requests.holding(_key(url), deadline, f"waiting behind other requests to {host_of(url)}")

    def obey_pause(self, url: str, deadline: Deadline) -> None:
        """Wait out a short pause, and raise a `Failure` during a longer one."""
        while (pause := self._pauses.get(_key(url))) and (seconds := pause.ends_at - self._clock()) > 0:
            deadline.check(f"waiting for {host_of(url)}")
            if seconds > min(MAX_SECONDS_WAITED, deadline.remaining / 2):
                raise Failure(
                    meaning(pause.http_status)[0],
                    f"{host_of(url)} asked for a pause (HTTP {pause.http_status}), so it was not asked again; "
                    f"try again in {math.ceil(seconds)} s, or use another source.",
                    retry_after=math.ceil(seconds),
                )
            with deadline.on_cancel((cancelled := threading.Event()).set):
                self._clock.wait(cancelled, seconds)

    def note(self, response: Response) -> None:
        """Remember the `Retry-After` of a refusal or an outage."""
        is_refusal = response.status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        if not (is_refusal or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR) or not response.retry_after:
            return
        key, pause = _key(response.url), _Pause(self._clock() + response.retry_after, response.status)
        with self._lock:
            self._pauses[key] = max(pause, self._pauses.get(key, pause), key=lambda known: known.ends_at)
            if len(self._pauses) > _MAX_PAUSES:
                del self._pauses[min(self._pauses, key=lambda host: self._pauses[host].ends_at)]


class NavigationSlot:
    """The one slot of a rendered page, held from each request for the page until its answer. Thread-safe.

    Starting the browser and running scripts hold none, so they keep no other read of that host waiting.
    """

    def __init__(self, limits: HostLimits, deadline: Deadline) -> None:
        self._limits = limits
        self._deadline = deadline.child()
        self._lock = threading.Lock()
        self._held = contextlib.ExitStack()

    def take(self, url: str) -> None:
        self.release()
        with contextlib.ExitStack() as taken:
            taken.enter_context(self._limits.request_to(url, self._deadline))
            with self._lock:
                self._deadline.check(f"waiting for {host_of(url)}")
                self._held.push(taken.pop_all())

    def release(self) -> None:
        with self._lock:
            self._held.close()

    def close(self) -> None:
        """Also ends a `take` that still waits on one of the browser's threads."""
        self._deadline.cancel()
        self.release()


def _key(url: str) -> str:
    """http and https on their usual ports are one site. Another port is another server."""
    return f"{host_of(url)}:{URL(url).port}"
