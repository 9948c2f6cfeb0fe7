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
_INSTALLER_NAME = re.compile(r"\w*_PROXY|(?:PIP|UV)_\w+", re.IGNORECASE)


def without_secrets(environment: Mapping[str, str], keep: Collection[str] = ()) -> dict[str, str]:
    """The variables that a child process may inherit.

    >>> without_secrets({"PATH": "/bin", "PGPASSWORD": "x", "A_KEY": "y", "https_proxy": "z"}, keep=["A_KEY"])
    {'PATH': '/bin', 'A_KEY': 'y'}
    """
    return {name: value for name, value in environment.items() if name in keep or not _SECRET_NAME.search(name)}


def for_installer(environment: Mapping[str, str]) -> dict[str, str]:
    """As `without_secrets`, but with the proxy and the logins for package indexes.

    >>> for_installer({"https_proxy": "a", "UV_INDEX_OWN_PASSWORD": "b", "KAGI_API_KEY": "c"})
    {'https_proxy': 'a', 'UV_INDEX_OWN_PASSWORD': 'b'}
    """
    return without_secrets(environment, keep=list(filter(_INSTALLER_NAME.fullmatch, environment)))


def redacted_line(message: str, secrets: Iterable[str] = ()) -> str:
    """A service's own words, fit for a `detail`: on one short line, and without any credential that they echo.

    >>> redacted_line("Bad key k/1\\n(k%2F1).", ["k/1"])
    'Bad key [redacted] ([redacted])'
    """
    message = one_line(message[:100_000])
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, REDACTED).replace(quote_plus(secret), REDACTED)
    return one_line(_CREDENTIAL_SHAPE.sub(REDACTED, message), MAX_QUOTE).rstrip(".")
