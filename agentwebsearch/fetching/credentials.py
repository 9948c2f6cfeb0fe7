"""Finding the user's credentials, and the environment for a provider's own program."""

import sys
from collections.abc import Sequence
from pathlib import Path

from agentwebsearch.core.home import home_folder
from agentwebsearch.core.secrets import without_secrets
from agentwebsearch.errors import Failure
from agentwebsearch.settings import Settings


def variable(settings: Settings, name: str) -> str | None:
    """A credential from the environment, without the spaces or quotes that it was pasted with."""
    return sendable(settings.environment.get(name, "").strip().strip("\"'"), name) or None


def required_variable(settings: Settings, name: str, remedy: str) -> str:
    """As `variable`, but raises `not_configured` with the remedy if it is unset."""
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
    return Path(named) if named else home_folder()


def child_environment(settings: Settings, *, keep: Sequence[str] = ()) -> dict[str, str]:
    """For a program that uses the network: the user's variables and proxy, and only the credentials in `keep`."""
    proxy_variables = [name for name in settings.environment if name.upper().endswith("_PROXY")]
    environment = without_secrets(settings.environment, keep=[*keep, *proxy_variables])
    if settings.proxy:
        environment.update(dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), settings.proxy))
    return environment
