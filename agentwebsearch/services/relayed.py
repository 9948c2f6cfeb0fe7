"""A page as a service relays it."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from agentwebsearch.core.http_status import known_status
from agentwebsearch.deadline import Deadline, spawn
from agentwebsearch.errors import Failure
from agentwebsearch.models import Status

# What services say of a page that they could not get, the most telling first.
_REASONS: tuple[tuple[str, Status], ...] = (
    (r"captcha|challenge|verify (?:that )?you are", "captcha"),
    (r"too many requests|rate.?limit", "rate_limited"),
    (r"not found", "not_found"),
    (r"paywall|subscri", "paywall"),
    (r"\b(?:log|sign)[ -]?in\b", "login_required"),
    (r"forbidden|robots|blocked|denied", "blocked"),
    (r"time[d ]*out|deadline exceeded", "timeout"),
    (r"unsupported|content.type", "unsupported_type"),
    (r"too (?:large|big)", "too_large"),
)
_TURN_SECONDS = 0.05


@dataclass(frozen=True, kw_only=True)
class Relayed:
    markdown: str
    final_url: str | None = None
    title: str | None = None
    content_type: str | None = None
    note: str | None = None
    """What the reader must know about this copy."""
    shortfall: str | None = None
    """Why it is not the whole page."""


def page_failure(service: str, reason: str) -> Failure:
    """For a page that the service could not get. `reason` is in its words, already fit to quote.

    >>> page_failure("Kagi", "HTTP 404").status, page_failure("Kagi", "no idea at https://a.org/login").status
    ('not_found', 'unavailable')
    """
    words = re.sub(r"https?://\S+", "", reason.lower())
    by_code = {known_status(int(code)) for code in re.findall(r"\b4\d\d\b", words)}
    found = (status for pattern, status in _REASONS if status in by_code or re.search(pattern, words))
    status: Status = next(found, "unavailable")
    detail = f"{service} could not read the page ({reason or 'no reason given'})"
    return Failure(status, f"{detail}; read it without via, or use another source.")


def each(
    read: Callable[[str], Relayed], urls: Sequence[str], deadline: Deadline, *, at_once: int
) -> list[Future[Relayed]]:
    """Read the pages one by one, a few at a time."""
    turns = threading.Semaphore(at_once)

    def in_turn(url: str) -> Relayed:
        while not turns.acquire(timeout=_TURN_SECONDS):
            deadline.check("waiting for the pages before it")
        try:
            return read(url)
        finally:
            turns.release()

    return [spawn(in_turn, url) for url in urls]
