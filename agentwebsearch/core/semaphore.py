"""Taking turns, within a deadline."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future

from agentwebsearch.core.deadline import Deadline


class KeyedSemaphore:
    """At most `limit` holders for each key, first come first served. A key that nobody holds takes no memory."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._lock = threading.Lock()
        self._queues: dict[str, deque[Future[None]]] = {}

    @contextlib.contextmanager
    def holding(self, key: str, deadline: Deadline, doing: str) -> Iterator[None]:
        admission: Future[None] = Future()
        with self._lock:
            queue = self._queues.setdefault(key, deque())
            queue.append(admission)
            self._admit(queue)
        try:
            deadline.result(admission, doing)
            yield
        finally:
            with self._lock:
                queue.remove(admission)
                self._admit(queue)
                if not queue:
                    del self._queues[key]

    def _admit(self, queue: deque[Future[None]]) -> None:
        for at in range(min(self._limit, len(queue))):
            if not queue[at].done():
                queue[at].set_result(None)
