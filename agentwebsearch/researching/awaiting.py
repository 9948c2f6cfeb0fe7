"""Adapters between our blocking code and asyncio callers."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from agentwebsearch.core.arguments import MAX_TIMEOUT
from agentwebsearch.core.deadline import Deadline, spawn

T = TypeVar("T")


async def in_thread(work: Callable[[Deadline], T]) -> T:
    """Cancelling the task that awaits this ends the deadline, and so the work."""
    with Deadline(MAX_TIMEOUT) as deadline:
        return await asyncio.wrap_future(spawn(work, deadline))


def on_loop(coroutine: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop, deadline: Deadline, doing: str) -> T:
    """From a thread: run it on the caller's loop, and cancel it at the deadline. Raises `timeout` then."""
    future = asyncio.run_coroutine_threadsafe(coroutine, loop)
    try:
        return deadline.result(future, doing)
    finally:
        future.cancel()
