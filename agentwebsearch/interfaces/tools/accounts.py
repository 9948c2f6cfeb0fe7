"""A model may spend from an account only if the user has enabled it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentwebsearch import registry
from agentwebsearch.errors import UsageError

if TYPE_CHECKING:
    from agentwebsearch.settings import Settings


def require_enabled(sources: Iterable[str], settings: "Settings") -> None:
    """Takes the sources' own names, as the library has understood them, so that no spelling gets past it."""
    enabled = {registry.known_name(name) for name in (*settings.accounts, *settings.engines)}
    for source in sources:
        if source not in enabled and source not in registry.keyless_names():
            raise UsageError(
                f"{source} uses an account, and the user has not enabled it; leave it out. "
                "The user can add it to AGENTWEBSEARCH_ACCOUNTS."
            )
