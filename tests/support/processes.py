"""Finding the processes that a test has caused."""

import contextlib
import time

import psutil


def descendants(pid=None):
    return [child for child in psutil.Process(pid).children(recursive=True) if is_running(child)]


def is_running(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition, patience=30):
    """Whether the condition comes true. The patience only keeps a failing test from hanging."""
    give_up = time.monotonic() + patience
    while not condition():
        if time.monotonic() > give_up:
            return False
        time.sleep(0.02)
    return True
