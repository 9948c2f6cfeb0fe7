"""One total deadline per call, which every wait obeys, and the threads that work under it."""

import contextlib
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent import futures
from concurrent.futures import Future
from typing import Any, ParamSpec, Self, TypeVar

from agentwebsearch.errors import OR_LONGER_TIMEOUT, Failure

P = ParamSpec("P")
T = TypeVar("T")

Progress = Callable[[str], None]
"""Receives a short line about slow work, from any thread."""


def no_progress(message: str) -> None:
    """The `Progress` of a caller who wants none."""


class Clock:
    """Times the intervals, cool-downs and caches of a client's sources. A simulation replaces it by a faster one."""

    def __call__(self) -> float:
        return time.monotonic()

    def wait(self, event: threading.Event, seconds: float) -> None:
        """Until the event is set, or `seconds` have passed on this clock."""
        event.wait(seconds)


class Signal:
    """Calls back whoever is listening. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], None]] = []

    def send(self) -> None:
        with self._lock:
            callbacks = self._callbacks.copy()
        for callback in callbacks:
            callback()

    @contextlib.contextmanager
    def notifying(self, callback: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._callbacks.append(callback)
        try:
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)


class Cancellation:
    """Ends calls early. Pass it as `cancel=` and call `cancel()` from any thread: they return what they have."""

    def __init__(self) -> None:
        self._signal = Signal()
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True
        self._signal.send()

    @contextlib.contextmanager
    def notifying(self, callback: Callable[[], None]) -> Iterator[None]:
        """Call `callback` if this is, or inside the block becomes, cancelled."""
        with self._signal.notifying(callback):
            if self.cancelled:
                callback()
            yield


class Deadline:
    """A moment after which work stops; a cancellation brings it forward to now.

    Leaving its `with` block ends it, so no work outlives its call, whether that returned or was interrupted.
    """

    def __init__(self, seconds: float, *cancellations: Cancellation | None) -> None:
        self.seconds = seconds
        self._ends_at = time.monotonic() + seconds
        self._own = Cancellation()
        self._cancellations = (self._own, *filter(None, cancellations))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    @property
    def cancelled(self) -> bool:
        return any(cancellation.cancelled for cancellation in self._cancellations)

    @property
    def remaining(self) -> float:
        return 0.0 if self.cancelled else max(0.0, self._ends_at - time.monotonic())

    @property
    def expired(self) -> bool:
        return self.remaining <= 0

    def cancel(self) -> None:
        self._own.cancel()

    def child(self, seconds: float | None = None) -> "Deadline":
        """A deadline that ends with this one, or sooner, and can be cancelled alone."""
        return Deadline(self.remaining if seconds is None else min(seconds, self.remaining), *self._cancellations)

    def failure(self, doing: str) -> Failure:
        """The `timeout` to report for work that this deadline ended, such as "waiting for the site"."""
        if self.cancelled and time.monotonic() < self._ends_at:
            return Failure("timeout", f"The call was cancelled while {doing}.")
        return Failure("timeout", f"Time ran out while {doing}; try again later{OR_LONGER_TIMEOUT}.")

    def check(self, doing: str) -> None:
        if self.expired:
            raise self.failure(doing)

    @contextlib.contextmanager
    def on_cancel(self, callback: Callable[[], None]) -> Iterator[None]:
        """Call `callback` on a cancellation inside the block. It may be called more than once, from any thread."""
        with contextlib.ExitStack() as stack:
            for cancellation in self._cancellations:
                stack.enter_context(cancellation.notifying(callback))
            yield

    @contextlib.contextmanager
    def on_end(self, callback: Callable[[], None]) -> Iterator[None]:
        """As `on_cancel`, and also when time runs out: the way to break off a blocking call."""
        timer = threading.Timer(self.remaining, callback)
        timer.daemon = True
        timer.start()
        try:
            with self.on_cancel(callback):
                yield
        finally:
            timer.cancel()

    def sleep(self, seconds: float) -> bool:
        """Pause, and tell whether there is time left afterwards."""
        woken = threading.Event()
        with self.on_cancel(woken.set):
            woken.wait(min(seconds, self.remaining))
        return not self.expired

    def wait_any(self, pending: Collection[Future[T]], seconds: float | None = None) -> list[Future[T]]:
        """Wait until one of the futures is done, `seconds` pass or the deadline ends. Returns those that are done."""
        cancelled: Future[Any] = Future()

        def wake() -> None:
            with contextlib.suppress(futures.InvalidStateError):
                cancelled.set_result(None)

        if pending:
            patience = self.remaining if seconds is None else min(seconds, self.remaining)
            with self.on_cancel(wake):
                futures.wait([*pending, cancelled], patience, futures.FIRST_COMPLETED)
        return [future for future in pending if future.done()]

    def wait_all(self, pending: Collection[Future[T]]) -> None:
        """Wait until all the futures are done or the deadline ends."""
        for future in pending:
            self.wait_any([future])

    def result(self, future: Future[T], doing: str) -> T:
        """The future's result, or a `timeout` failure."""
        while not self.wait_any([future]):
            self.check(doing)
        return future.result()


def with_margin(deadline: Deadline, share: float = 0.1, most_seconds: float = 1.0) -> Deadline:
    """A deadline that ends a little sooner, so that what was read by then can still be delivered."""
    return deadline.child(deadline.remaining - min(deadline.remaining * share, most_seconds))


class GracePeriod:
    """Time to finish with what has arrived: it begins when `deadline` is first seen to have ended. For one thread."""

    def __init__(self, deadline: Deadline, seconds: float) -> None:
        self.deadline = deadline
        self._seconds = seconds
        self._ends_at: float | None = None

    @property
    def is_over(self) -> bool:
        if self._ends_at is None and self.deadline.expired:
            self._ends_at = time.monotonic() + self._seconds
        return self._ends_at is not None and time.monotonic() >= self._ends_at

    def check(self, doing: str) -> None:
        if self.is_over:
            raise self.deadline.failure(doing)


def spawn(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """Run a function on a daemon thread. An executor's threads would hold up the interpreter's exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="agentwebsearch-worker", daemon=True).start()
    return future
