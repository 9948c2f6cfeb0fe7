"""Whether the account has quota left for one model."""

import re

from agentwebsearch.core.loose_json import number_at, objects_at, text_at
from agentwebsearch.core.secrets import quotable
from agentwebsearch.services.api import rate_limited
from agentwebsearch.services.google.errors import seconds_until

_PERIOD = re.compile(r"\d+[hdw]|hourly|daily|weekly|monthly|models?|limit|quota")


def refuse_if_used_up(summary: object, model: str) -> None:
    """Raise `rate_limited` if a bucket that is plainly this model's is empty. In doubt, the service decides."""
    empty = [
        (seconds_until(text_at(bucket, "resetTime")), text_at(bucket, "displayName") or text_at(bucket, "bucketId"))
        for group in objects_at(summary, "groups")
        for bucket in objects_at(group, "buckets")
        if number_at(bucket, "remainingFraction") == 0 and _covers(text_at(bucket, "bucketId"), model)
    ]
    if lasting := [(wait or 0, name) for wait, name in empty if wait is None or wait > 0]:
        wait, name = max(lasting)
        raise rate_limited(f"The account's Antigravity quota is used up ({quotable(name)})", wait)


def _covers(bucket: str, model: str) -> bool:
    """
    >>> [_covers(bucket, "gemini-3.5-flash-low") for bucket in ("gemini-5h", "gemini-3.5-flash", "gemini-pro", "3p-5h")]
    [True, True, False, False]
    """
    words = {word for word in _words(bucket) if not _PERIOD.fullmatch(word)}
    return bool(words) and words <= _words(model)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9.]+", name.lower()))
