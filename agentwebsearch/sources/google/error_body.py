"""Google's error bodies, which the Gemini API and Antigravity's endpoints share."""

import contextlib
import time
from datetime import UTC, datetime

from agentwebsearch.core.loose_json import Json, objects_at, parse, text_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Failure

# A daily quota returns at Google's midnight. Asking once an hour finds that out soon enough.
_DAILY_QUOTA_WAIT = 3600.0


class GoogleError:
    def __init__(self, reply: ServiceReply) -> None:
        self.reply = reply
        body = parse(reply.text)
        if isinstance(body, list) and body:  # A streaming method wraps its error in a list.
            body = body[0]
        self.message = text_at(body, "error", "message")
        self._details: list[Json] = objects_at(body, "error", "details")
        self.reasons = {text_at(detail, "reason") for detail in self._details}

    @property
    def evidence(self) -> str:
        return self.reply.evidence(self.message)

    @property
    def quotas(self) -> list[Json]:
        """Those that the request exceeded."""
        return [quota for detail in self._details for quota in objects_at(detail, "violations")]

    def detail(self, *path: str) -> str:
        return next(filter(None, (text_at(detail, *path) for detail in self._details)), "")

    def failure(self, model_variable: str) -> Failure:
        """For what means the same at every endpoint."""
        service = self.reply.service
        if any("PerDay" in text_at(quota, "quotaId") for quota in self.quotas):
            # The delay that comes with it is that of the per-minute quota, and would mislead.
            return self.reply.rate_limited(f"{service}'s daily quota is used up", self.message, _DAILY_QUOTA_WAIT)
        if "QUOTA_EXHAUSTED" in self.reasons:
            return self.reply.rate_limited(f"{service}'s quota is used up", self.message, self._wait())
        if self.reply.status == 429 or "RATE_LIMIT_EXCEEDED" in self.reasons:
            return self.reply.rate_limited(f"{service} has had too many requests", self.message, self._wait())
        if self.reply.status == 404:
            detail = f"{service} does not know the model {self.evidence}; set {model_variable} to a current one."
            return Failure("not_configured", detail)
        return self.reply.failure(self.message)

    def _wait(self) -> float | None:
        with contextlib.suppress(ValueError):
            return min(1e9, float(self.detail("retryDelay").removesuffix("s")))
        return seconds_until(self.detail("metadata", "quotaResetTimeStamp"))


def seconds_until(timestamp: str) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
