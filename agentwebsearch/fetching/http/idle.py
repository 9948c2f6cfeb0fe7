"""Gives a resource up once nobody has used it for a while."""

import threading
import time
from collections.abc import Callable


class IdleTimer:
    """Calls `release` when `seconds` have passed since the last `touch`. It has a thread only until then."""

    def __init__(self, seconds: float, release: Callable[[], None]) -> None:
        self._seconds = seconds
        self._release = release
        self._changed = threading.Condition()
        self._due: float | None = None

    def touch(self) -> None:
        with self._changed:
            if self._due is None:
                threading.Thread(target=self._wait, name="agentwebsearch-idle", daemon=True).start()
            self._due = time.monotonic() + self._seconds

    def stop(self) -> None:
        with self._changed:
            self._due = None
            self._changed.notify_all()

    def _wait(self) -> None:
        with self._changed:
            while self._due is not None and (left := self._due - time.monotonic()) > 0:
                self._changed.wait(left)
            if self._due is not None:
                self._due = None
                self._release()
