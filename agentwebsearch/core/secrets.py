"""Keeping credentials out of messages and away from child processes."""

import re
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import quote_plus

from agentwebsearch.core.text import one_line

REDACTED = "[redacted]"
MAX_QUOTE = 200

# Credentials that we never held, such as those in another program's error output.
_CREDENTIAL_SHAPE = re.compile(r"(?<=[Bb]earer )[\w.~+/=-]{6,}|\b(?:ya29\.|1//|AIza|eyJ|GOCSPX-)[\w./+=-]{4,}")
# A proxy's address may hold a password.
_SECRET_NAME = re.compile(r"KEY(?!RING|BOARD)|TOKEN|SECRET|PASSW|CREDENTIAL|PROXY", re.IGNORECASE)


def without_secrets(environment: Mapping[str, str], keep: Collection[str] = ()) -> dict[str, str]:
    """The variables that a child process may inherit.

    >>> without_secrets({"PATH": "/bin", "PGPASSWORD": "x", "A_KEY": "y", "https_proxy": "z"}, keep=["A_KEY"])
    {'PATH': '/bin', 'A_KEY': 'y'}
    """
    return {name: value for name, value in environment.items() if name in keep or not _SECRET_NAME.search(name)}


def quotable(message: str, secrets: Iterable[str] = ()) -> str:
    """A service's own words, fit for a `detail`: on one short line, and without any credential that they echo.

    >>> quotable("Bad key k/1\\n(k%2F1).", ["k/1"])
    'Bad key [redacted] ([redacted])'
    """
    message = one_line(message[:100_000])
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, REDACTED).replace(quote_plus(secret), REDACTED)
    return one_line(_CREDENTIAL_SHAPE.sub(REDACTED, message), MAX_QUOTE).rstrip(".")
