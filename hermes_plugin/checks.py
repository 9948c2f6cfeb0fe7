"""What `doctor` looks at in Hermes itself: the settings that make it do, silently, what the user did not ask for."""

import dataclasses
import re
from collections.abc import Iterator

from agent.web_search_registry import get_provider
from hermes_cli.plugins import get_plugin_manager

from agentwebsearch.interfaces.diagnosis import Check
from agentwebsearch.settings import Settings

from . import hermes_settings
from .providers import OFFERS, Provider

# The manifest names of SuearchHermes and hermes-kagi-plugin, and what codex-search-hermes may be installed as.
_REPLACED = re.compile(r"web-(agy|kagi|codex)|codex-search.*")


def hermes_checks(settings: Settings) -> list[Check]:
    chosen = hermes_settings.chosen_backends()
    return [
        *(_backend(key, name) for key, name in chosen.items()),
        *_unchosen(chosen),
        *_rivals(),
        *_third_party_retries(settings),
    ]


def with_hermes_cause(check: Check, settings: Settings) -> Check:
    """The library's check, which cannot know that it was Hermes that turned the vendors off."""
    if check.name == "vendors" and not (settings.vendors or settings.is_vendors_set):
        return dataclasses.replace(check, detail=hermes_settings.VENDORS_NOTE)
    return check


def _check(name: str, ok: bool | None, status: str, detail: str) -> Check:
    return Check(group="hermes", name=name, ok=ok, status=status, detail=detail)


def _backend(key: str, name: str) -> Check:
    label = key.removeprefix("web.")
    provider = get_provider(name)
    if provider is None:
        detail = f"No enabled plugin provides {name!r}, so Hermes silently switches to another provider; correct {key}."
        return _check(label, False, "switches", detail)
    if provider.is_available():
        return _check(label, True, "ready", name)
    obstacle = provider.obstacle() if isinstance(provider, Provider) else None
    if key == "web.backend":
        return _check(label, False, "fails", f"{name} cannot be used, so calls to it fail. {obstacle or ''}")
    detail = f"{name} cannot be used, so Hermes silently switches to another provider. {obstacle or ''}"
    return _check(label, False, "switches", detail)


def _unchosen(chosen: dict[str, str]) -> Iterator[Check]:
    tools = [f"web_{kind}" for kind in ("search", "extract") if f"web.{kind}_backend" not in chosen]
    if tools and "web.backend" not in chosen:
        detail = (
            f"Hermes picks the provider of {' and '.join(tools)} itself, and prefers any that it has a key for. "
            "To choose this plugin, run `agentwebsearch setup`."
        )
        yield _check("backend", None, "not set", detail)


def _rivals() -> Iterator[Check]:
    """Of two providers or tools with one name, Hermes keeps the one that it loads last, and says nothing."""
    taken = {type(get_provider(offer.name)).__module__ for offer in OFFERS} - {Provider.__module__}
    for plugin in get_plugin_manager().list_plugins():
        package = f"hermes_plugins.{plugin['key'].replace('/', '__').replace('-', '_')}."
        has_taken_a_name = any(f"{module}.".startswith(package) for module in taken)
        if plugin["enabled"] and (has_taken_a_name or _REPLACED.fullmatch(plugin["name"])):
            detail = (
                "This plugin replaces it, and only one of the two can answer to a provider's name. "
                f"Run `hermes plugins disable {plugin['key']}`."
            )
            yield _check(plugin["name"], False, "still enabled", detail)


def _third_party_retries(settings: Settings) -> Iterator[Check]:
    if not hermes_settings.forbids_third_parties():
        detail = (
            "Releases after 0.19 may send a failed web_search to a third party. "
            "To forbid that, run `hermes config set web.keyless_rescue false`."
        )
        cost = "" if settings.is_vendors_set else hermes_settings.VENDORS_NOTE
        yield _check("keyless_rescue", None, "not off", f"{detail} {cost}")
