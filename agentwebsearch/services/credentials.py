"""Finding the user's credentials, and keeping them out of whatever we say."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote_plus

from agentwebsearch.errors import Failure
from agentwebsearch.settings import Settings
from agentwebsearch.text import one_line

REDACTED = "[redacted]"
MAX_QUOTE = 200

# Credentials that we never held, such as those in another program's error output.
_CREDENTIAL_SHAPE = re.compile(r"(?<=[Bb]earer )[\w.~+/=-]{6,}|\b(?:ya29\.|1//|AIza|eyJ|GOCSPX-)[\w./+=-]{4,}")


def variable(settings: Settings, name: str) -> str | None:
    """A credential from the environment, without the spaces or quotes that it was pasted with."""
    return sendable(settings.environment.get(name, "").strip().strip("\"'"), name) or None


def required_variable(settings: Settings, name: str, remedy: str) -> str:
    value = variable(settings, name)
    if value is None:
        raise Failure("not_configured", f"{name} is not set; {remedy}.")
    return value


def sendable(credential: str, origin: str) -> str:
    if not (credential.isascii() and credential.isprintable()):
        raise Failure("not_configured", f"{origin} holds characters that no credential has; enter it again.")
    return credential


def home(settings: Settings) -> Path:
    named = settings.environment.get("USERPROFILE" if sys.platform == "win32" else "HOME")
    return Path(named) if named else Path.home()


def quotable(message: str, secrets: Iterable[str] = ()) -> str:
    """A service's own words, fit for a `detail`: on one short line, and without any credential that they echo.

    >>> quotable("Bad key k/1\\n(k%2F1).", ["k/1"])
    'Bad key [redacted] ([redacted])'
    """
    message = one_line(message[:100_000])
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, REDACTED).replace(quote_plus(secret), REDACTED)
    return one_line(_CREDENTIAL_SHAPE.sub(REDACTED, message), MAX_QUOTE).rstrip(".")
