"""A site's robots.txt, read as RFC 9309 says: a missing file allows everything, an unreachable one nothing."""

import threading
from http import HTTPStatus

from cachetools import TTLCache
from protego import Protego

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import host_of, origin_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request
from agentwebsearch.fetching.fetcher import Fetcher

ROBOT_NAME = "agentwebsearch"

_MAX_BYTES = 500 * 1024
_TIMEOUT = 5.0
_SECONDS_KEPT = 600
_SITES_KEPT = 64


class Robots:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._lock = threading.Lock()
        self._rules: TTLCache[str, Protego] = TTLCache(_SITES_KEPT, _SECONDS_KEPT)

    def check(self, url: str, deadline: Deadline) -> None:
        """Raise a `Failure` unless the site lets robots read this address."""
        origin = origin_of(url)
        with self._lock:
            rules = self._rules.get(origin)
        if rules is None:
            rules = self._download(origin, deadline)
            with self._lock:
                self._rules[origin] = rules
        if not rules.can_fetch(url, ROBOT_NAME):
            raise Failure(
                "refused", f"The robots.txt of {host_of(url)} asks robots not to read this page; use another source."
            )

    def _download(self, origin: str, deadline: Deadline) -> Protego:
        unknown = f"The robots.txt rules of {host_of(origin)} could not be had, so the page was not read"
        request = Request(
            url=f"{origin}/robots.txt", headers={"Accept": "text/plain,*/*;q=0.5"}, size_limit=lambda *_: _MAX_BYTES
        )
        try:
            response = self._fetcher.fetch(request, deadline.child(_TIMEOUT))
        except Failure as failure:
            if failure.status == "refused":
                raise
            raise Failure(failure.status, f"{unknown}. {failure.detail}") from failure
        if response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            detail = f"{unknown} (HTTP {response.status}); try again later."
            raise Failure("unavailable", detail, retry_after=response.retry_after)
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            return Protego.parse("")
        if response.ending in ("cut_off", "out_of_time"):
            raise Failure("unavailable", f"{unknown} (the file broke off); try again later.")
        return Protego.parse(response.text)
