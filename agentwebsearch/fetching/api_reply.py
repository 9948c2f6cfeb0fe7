"""What a service answered to a request with a credential, and the failures that all services have in common."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agentwebsearch.core import http_status
from agentwebsearch.core.loose_json import Json, parse_object
from agentwebsearch.core.secrets import REDACTED, redacted_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_RETRY_AFTER, Response

# Anything shorter is no real credential, and could be a word of an honest answer.
_SHORTEST_CREDENTIAL = 8


@dataclass(frozen=True)
class ServiceReply:
    """What a service answered. `service` is its name as people write it."""

    service: str
    response: Response
    secrets: Sequence[str] = field(repr=False)

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @cached_property
    def text(self) -> str:
        text = self.response.body.decode("utf-8-sig", errors="replace")
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_CREDENTIAL:
                text = text.replace(secret, REDACTED)
        return text

    @cached_property
    def json(self) -> Json | None:
        return parse_object(self.text)

    def require_json(self) -> Json:
        if self.json is None:
            raise self.unrecognized()
        return self.json

    def evidence(self, message: str = "") -> str:
        """The status and the service's own words, in brackets."""
        words = redacted_line(message, self.secrets)
        return f"(HTTP {self.status}: {words})" if words else f"(HTTP {self.status})"

    def unrecognized(self) -> Failure:
        return Failure("unrecognized", f"{self.service}'s answer is not in the form that we know; use another source.")

    def rate_limited(self, what: str, message: str = "", wait: float | None = None) -> Failure:
        return rate_limited(f"{what} {self.evidence(message)}", self.response.retry_after if wait is None else wait)

    def failure(self, message: str = "") -> Failure:
        """For an error that means nothing special to this service."""
        if 300 <= self.status < 400:
            detail = f"{self.service} redirected the request {self.evidence(message)}"
            return Failure(
                "unavailable",
                f"{detail}; an API's redirect is never followed. Use another source.",
            )
        quote = redacted_line(message, self.secrets)
        return http_status.source_failure(self.service, self.status, self.response.retry_after or None, quote=quote)


def rate_limited(what: str, wait: float | None) -> Failure:
    """`wait` may be any number that a service names."""
    return http_status.rate_limited(what, float(min(math.ceil(wait), MAX_RETRY_AFTER)) if wait and wait > 0 else None)
