"""The settings of Hermes that bind us. They are read at each use, for the profile that is active."""

import os
from pathlib import Path
from typing import Any

from hermes_cli.config import load_config
from hermes_constants import get_hermes_home
from tools.website_policy import check_website_access

from agentwebsearch.core.secrets import without_secrets

try:
    from agent import secret_scope
except ImportError:  # An older Hermes, with one profile to a process.
    secret_scope = None

BACKEND_KEYS = ("web.backend", "web.search_backend", "web.extract_backend")

VENDORS_NOTE = (
    "web.keyless_rescue: false also keeps this plugin from asking the keyless vendors Keenable, Parallel and Exa, so "
    "searches fail more often, above all from a datacentre. To use them all the same, set `vendors = true` in the "
    "settings file, or AGENTWEBSEARCH_VENDORS=true."
)

# Hermes rewrites these from turn to turn, and a client made anew would forget its cool-downs and batches.
_HERMES_VARIABLES = ("HERMES_", "_HERMES", "TERMINAL_")
_YES = ("true", "1", "yes", "on")
_NO = ("false", "0", "no", "off")


def home() -> Path:
    return Path(get_hermes_home())


def environment() -> dict[str, str]:
    """The active profile's variables, over those of the process.

    In a gateway that serves several profiles the process can hold another's keys, so keys come only from Hermes.
    """
    merged = {**os.environ, **((secret_scope and secret_scope.current_secret_scope()) or {})}
    variables = {name: text for name, text in merged.items() if not name.startswith(_HERMES_VARIABLES)}
    # A proxy is no key: going without the machine's would send requests by a way that the user has not chosen.
    plain = without_secrets(variables, keep=[name for name in variables if name.upper().endswith("_PROXY")])
    return plain | {name: key for name in variables if name not in plain and (key := _secret(name))}


def _secret(name: str) -> str | None:
    if secret_scope is None:
        return os.environ.get(name)
    try:
        key: str | None = secret_scope.get_secret(name)
    except secret_scope.UnscopedSecretError:  # Such a gateway has not said whose turn it is.
        return None
    return key


def value(key: str) -> Any:
    """The setting with this dotted name, or None."""
    found: Any = load_config()
    for part in key.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    return found


def is_off(key: str) -> bool:
    return _word(value(key)) in _NO


def chosen_backends() -> dict[str, str]:
    """The providers that the user has named, by their setting."""
    return {key: name for key in BACKEND_KEYS if (name := _word(value(key) or ""))}


def forbids_third_parties() -> bool:
    return is_off("web.keyless_rescue")


def allows_private_urls() -> bool:
    override = _word(os.environ.get("HERMES_ALLOW_PRIVATE_URLS"))
    if override in _YES + _NO:
        return override in _YES
    return any(_word(value(f"{section}.allow_private_urls")) in _YES for section in ("security", "browser"))


def allows_lazy_installs() -> bool:
    sealed = _word(os.environ.get("HERMES_DISABLE_LAZY_INSTALLS")) in _YES
    return not sealed and not is_off("security.allow_lazy_installs")


def blocklist_reason(url: str) -> str | None:
    """Why the website blocklist forbids this address, or None."""
    blocked = check_website_access(url)
    return f"{blocked['message']}. Use another source." if blocked else None


def _word(setting: object) -> str:
    return str(setting).strip().lower()
