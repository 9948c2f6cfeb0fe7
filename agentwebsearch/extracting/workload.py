"""Where a page is parsed, so that heavy pages neither starve light calls nor outlast their own.

Threads share one interpreter: ten pages parsed at once all take ten times as long, and hold their memory meanwhile.
So a light page is parsed at once, a medium one in its turn, and a heavy one in a process that can be killed.
"""

import base64
import gc
import os
import pickle
import re
import time
import zlib
from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.semaphore import KeyedSemaphore
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.worker import read_in_worker

T = TypeVar("T")

# A weight is the work of reading that many bytes of prose in HTML. A million take about 0.15 s.
MEDIUM_WEIGHT = 700_000
HEAVY_WEIGHT = 2_800_000
"""From here on, the work takes about as long as starting a process."""
MAX_WORKERS = min(4, max(2, (os.cpu_count() or 1) // 2))

_TAG_WEIGHT = 40
_SCRIPT_BYTE_WEIGHT = 0.1
_BYTE_WEIGHTS = {"markdown": 4, "feed": 2, "notebook": 1, "csv": 2, "json": 0.2, "xml": 0.2, "text": 0.2}
_SCRIPT = re.compile(rb"<script(?![^<>]{0,200}ld\+json)[^<]*+(?:<(?!/script)[^<]*+)*+")
_WAITING = "waiting behind other large pages"


class _Queues:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.medium = KeyedSemaphore(1)
        self.heavy = KeyedSemaphore(MAX_WORKERS)


_queues = _Queues()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_queues.reset)  # The threads that held a place do not exist there.


def weight_of(body: bytes, kind: str) -> float:
    """Nothing for a binary format, which has a worker of its own, or another package's, which is unknown."""
    if kind != "html":
        return len(body) * _BYTE_WEIGHTS.get(kind, 0)
    weight: float = len(body) + _TAG_WEIGHT * body.count(b"<")
    if weight >= MEDIUM_WEIGHT:  # Most large pages are large for their scripts, which are only passed over.
        for script in _SCRIPT.finditer(body):
            weight -= (script.end() - script.start()) * (1 - _SCRIPT_BYTE_WEIGHT)
    return weight


def run_by_weight(work: Callable[[Deadline], T], weight: float, deadline: Deadline) -> T:
    """The result of `work`. Both must be fit for `pickle`. Raises `Failure`."""
    if weight < MEDIUM_WEIGHT:
        return work(deadline)
    if weight < HEAVY_WEIGHT:
        with _queues.medium.holding("", deadline, _WAITING):
            return work(deadline)
    with _queues.heavy.holding("", deadline, _WAITING):
        return _run_in_worker(work, deadline)


def _run_in_worker(work: Callable[[Deadline], T], deadline: Deadline) -> T:
    ends_at = time.time() + deadline.remaining
    parts = read_in_worker(f"{__name__}:_worker_parts", pickle.dumps(work), deadline, noun="page", ends_at=ends_at)
    try:
        next(parts)
    except Failure as failure:
        if failure.status == "timeout":
            raise
        return work(deadline)  # A host that embeds Python may have no interpreter to start.
    (packed,) = parts
    return cast(T, pickle.loads(zlib.decompress(base64.b64decode(packed))))


def _worker_parts(pickled_work: bytes, ends_at: float) -> Iterator[str]:
    """Runs in the worker. The first part says that it has started."""
    gc.disable()  # Collections cost a large page a fifth of its time, and this process ends with the page.
    work = pickle.loads(pickled_work)
    yield ""
    result = work(Deadline(ends_at - time.time()))
    yield base64.b64encode(zlib.compress(pickle.dumps(result), 1)).decode()
