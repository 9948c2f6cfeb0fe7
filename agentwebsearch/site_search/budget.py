"""The requests that one search may still make."""

import threading
import time

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import origin_of
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.robots import Robots

MAX_REQUESTS = 30
REQUESTS_PER_RENDER = 4
"""A browser also loads the page's scripts and data, which are not counted one by one."""


class RequestBudget:
    """Counts each hop of a redirect, each retry and each robots.txt, and keeps to a `Crawl-delay`. Thread-safe."""

    def __init__(self, robots: Robots, requests: int, deadline: Deadline) -> None:
        self._robots = robots
        self._deadline = deadline
        self._lock = threading.Lock()
        self._origins: set[str] = set()
        self._next_at = 0.0
        self.left = requests - 1  # One is kept for a robots.txt that redirects.
        self.delay = 0.0
        self.is_refused = False
        """Whether a request was turned down, for lack of requests or of time to wait."""

    def spend(self, url: str) -> None:
        """Call before each request. Raises `Failure` if it must not be made."""
        if origin_of(url) not in self._origins:
            self._origins.add(origin_of(url))
            self._take()
        self._robots.check(url, self._deadline)
        self.delay = self._robots.crawl_delay(url, self._deadline)
        with self._lock:
            wait = max(0.0, self._next_at - time.monotonic())
            self._next_at = time.monotonic() + wait + self.delay
        if wait and (wait >= self._deadline.remaining or not self._deadline.sleep(wait)):
            self.is_refused = True
            raise self._deadline.failure("waiting out the site's Crawl-delay")
        self._take()

    def note_render(self) -> None:
        """Call after a page was rendered. Its own request is spent already."""
        with self._lock:
            self.left -= REQUESTS_PER_RENDER - 1

    def _take(self) -> None:
        with self._lock:
            if self.left <= 0:
                self.is_refused = True
                raise Failure("timeout", "The search has made all the requests that it may.")
            self.left -= 1
