"""What an HTTP status means, for a page and for a source's own endpoint."""

import math

from agentwebsearch.errors import Failure
from agentwebsearch.models import Status

BAD_REQUESTS = (411, 413, 414, 415, 416, 422, 431)
"""These find fault with the request itself, so a browser would fare no better."""

_MEANINGS: dict[int, tuple[Status, str]] = {
    401: ("login_required", "{} asks for credentials"),
    402: ("paywall", "{} asks for payment"),
    404: ("not_found", "{} has no such page"),
    407: ("login_required", "The proxy asks for credentials"),
    408: ("unavailable", "{} gave up waiting for the request"),
    410: ("not_found", "The page has been removed"),
    429: ("rate_limited", "{} has had too many requests"),
    451: ("blocked", "The page is withheld for legal reasons"),
    511: ("login_required", "This network wants a sign-in before it gives access"),
    999: ("blocked", "{} refuses automated readers"),
    **dict.fromkeys((403, 406, 418), ("blocked", "{} refused the request")),
    **dict.fromkeys(BAD_REQUESTS, ("unavailable", "{} could not use the request")),
}


def known_status(code: int) -> Status | None:
    """The status that the code stands for wherever it comes from, if there is one."""
    return _MEANINGS[code][0] if code in _MEANINGS else None


def meaning(code: int, who: str = "The site") -> tuple[Status, str]:
    """The status of a page that came with this code, other than 2xx, and a clause that says why.

    >>> meaning(404)
    ('not_found', 'The site has no such page')
    """
    if code in _MEANINGS:
        return _MEANINGS[code][0], _MEANINGS[code][1].format(who)
    if code >= 500:
        return "unavailable", f"{who}'s server failed"
    return meaning(403, who) if code >= 400 else ("unavailable", f"{who} answered without the page")


def source_failure(who: str, code: int, wait: float | None, *, quote: str = "", other: str = "source") -> Failure:
    """The failure of an engine or an API. `wait` is its `Retry-After`, and `quote` its own explanation."""
    evidence = f"(HTTP {code}: {quote})" if quote else f"(HTTP {code})"
    status, reason = meaning(429 if code == 403 and wait is not None else code, who)
    if status == "rate_limited":
        return rate_limited(f"{reason} {evidence}", wait, other=other)
    # We wrote this request ourselves, so any other 4xx, a 404 included, says that the endpoint has changed.
    if status in ("paywall", "not_found") or (status == "blocked" and code not in _MEANINGS):
        status, reason = "unavailable", f"{who} did not accept the request"
    advice = f"try later, or another {other}" if status == "unavailable" else f"use another {other}"
    is_plain_refusal = status == "blocked" and code not in (451, 999) and wait is None
    return Failure(status, f"{reason} {evidence}; {advice}.", retry_after=wait, browser_may_help=is_plain_refusal)


def rate_limited(reason: str, wait: float | None, *, other: str = "source") -> Failure:
    advice = f"wait {math.ceil(wait)} s" if wait else "wait"
    return Failure("rate_limited", f"{reason}; {advice}, or use another {other}.", retry_after=wait)
