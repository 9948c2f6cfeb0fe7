"""A site's robots.txt, read as RFC 9309 says: a missing file allows everything, an unreachable one nothing."""

import re
import threading
from http import HTTPStatus

from cachetools import TTLCache
from protego import Protego

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.semaphore import KeyedSemaphore
from agentwebsearch.core.urls import host_of, origin_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.models import Status

ROBOT_NAME = "agentwebsearch"

_MAX_BYTES = 500 * 1024
_TIMEOUT = 5.0
_SECONDS_KEPT = 600
_SECONDS_FAILURE_KEPT = 30
_SITES_KEPT = 64
_AGENT = re.compile(r"\s*+user[- ]?agent\b\s*+:?([^#]*+)", re.IGNORECASE)


class Robots:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._lock = threading.Lock()
        self._downloads = KeyedSemaphore(1)
        clock = fetcher.cooldowns.clock
        self._rules: TTLCache[str, Protego] = TTLCache(_SITES_KEPT, _SECONDS_KEPT, clock)
        self._failures: TTLCache[str, tuple[Status, str]] = TTLCache(_SITES_KEPT, _SECONDS_FAILURE_KEPT, clock)

    def check(self, url: str, deadline: Deadline) -> None:
        """Raise a `Failure` unless the site lets robots read this address."""
        rules = self._rules_of(origin_of(url), deadline)
        if not rules.can_fetch(url, ROBOT_NAME):
            raise Failure(
                "refused", f"The robots.txt of {host_of(url)} asks robots not to read this page; use another source."
            )

    def crawl_delay(self, url: str, deadline: Deadline) -> float:
        """The seconds that the site wants between a crawler's requests. Raises `Failure`."""
        return self._rules_of(origin_of(url), deadline).crawl_delay(ROBOT_NAME) or 0.0

    def sitemaps(self, url: str, deadline: Deadline) -> list[str]:
        """Those that the site's robots.txt names. Raises `Failure`."""
        return list(self._rules_of(origin_of(url), deadline).sitemaps)

    def _rules_of(self, origin: str, deadline: Deadline) -> Protego:
        """One download, and its failure too, serves all who ask meanwhile."""
        with self._downloads.holding(origin, deadline, f"waiting for the robots.txt of {host_of(origin)}"):
            with self._lock:
                rules, known_failure = self._rules.get(origin), self._failures.get(origin)
            if rules is not None:
                return rules
            self._fetcher.hosts.obey_pause(origin, deadline)
            if known_failure:
                raise Failure(*known_failure)
            try:
                rules = self._download(origin, deadline)
            except Failure as failure:
                # One caller's short deadline says nothing of the site, and a pause has its own end.
                if not deadline.expired and not failure.retry_after:
                    with self._lock:
                        self._failures[origin] = (failure.status, failure.detail)
                raise
            with self._lock:
                self._rules[origin] = rules
            return rules

    def _download(self, origin: str, deadline: Deadline) -> Protego:
        unknown = f"The robots.txt rules of {host_of(origin)} could not be had, so the page was not read"
        request = Request(
            url=f"{origin}/robots.txt",
            headers={"Accept": "text/plain,*/*;q=0.5"},
            identity="page",
            size_limit=lambda *_: _MAX_BYTES,
        )
        try:
            response = self._fetcher.fetch(request, deadline.child(_TIMEOUT))
        except Failure as failure:
            if failure.status == "refused":
                raise
            raise Failure(failure.status, f"{unknown}. {failure.detail}") from failure
        self._fetcher.hosts.note(response)
        if response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            detail = f"{unknown} (HTTP {response.status}); try again later."
            raise Failure("unavailable", detail, retry_after=response.retry_after)
        # An empty file that came without a length looks cut off, and is far more often just empty.
        if response.status >= HTTPStatus.MULTIPLE_CHOICES or (response.damage and not response.body):
            return Protego.parse("")
        if response.ending in ("cut_off", "out_of_time") or response.is_byte_range:
            raise Failure("unavailable", f"{unknown} (the file broke off); try again later.")
        return Protego.parse("\n".join(map(_with_other_agents_as_one, response.text.splitlines())))


def _with_other_agents_as_one(line: str) -> str:
    """The parser copies each rule for each agent of its group, which costs their product."""
    agent = _AGENT.match(line)
    if agent is None or agent[1].replace("*", "").strip().lower() in ("", ROBOT_NAME):
        return line
    return "User-agent: other"
