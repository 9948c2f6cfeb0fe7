"""No call outlasts its host's patience: a reply that comes too late loses even what was found in time."""

from collections.abc import Iterable
from typing import Any

from agentwebsearch import registry
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import Host

TIMEOUT = Parameter(
    "timeout", "integer", "Seconds. Omit, unless a call ran out of time.", low=1, high=120, clamped=True
)

# Their own defaults suit every host. Any other source is backed by a model, or unknown.
_QUICK = frozenset({*registry.KEYLESS, "kagi"})


def bound_timeout(options: dict[str, Any], sources: Iterable[str], host: Host) -> None:
    if "timeout" in options or any(registry.known_name(source) not in _QUICK for source in sources):
        options["timeout"] = min(options.get("timeout", host.max_seconds), host.max_seconds)
