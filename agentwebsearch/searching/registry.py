"""Engines by name. Nothing is imported until an engine is asked, so listing the names is cheap."""

import contextlib
import functools
import pkgutil
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from agentwebsearch.errors import Failure
from agentwebsearch.text import one_line

if TYPE_CHECKING:
    from agentwebsearch.searching.engine import Engine
    from agentwebsearch.settings import Settings

ENGINES_GROUP = "agentwebsearch.engines"
ACCOUNTS_GROUP = "agentwebsearch.accounts"

# Written as entry points are, but kept here: a bare checkout has no installed metadata.
KEYLESS: Mapping[str, str] = {
    "duckduckgo": "agentwebsearch.searching.engines.duckduckgo:DuckDuckGo",
    "duckduckgo_lite": "agentwebsearch.searching.engines.duckduckgo:DuckDuckGoLite",
    "yahoo": "agentwebsearch.searching.engines.yahoo:Yahoo",
    "brave": "agentwebsearch.searching.engines.brave:Brave",
    "bing": "agentwebsearch.searching.engines.bing:Bing",
    "mojeek": "agentwebsearch.searching.engines.mojeek:Mojeek",
    "baidu": "agentwebsearch.searching.engines.baidu:Baidu",
    "so360": "agentwebsearch.searching.engines.so360:So360",
    "searxng": "agentwebsearch.searching.engines.searxng:SearXNG",
    "mwmbl": "agentwebsearch.searching.engines.mwmbl:Mwmbl",
    "wikipedia": "agentwebsearch.searching.engines.wikipedia:Wikipedia",
    "bing_news": "agentwebsearch.searching.engines.bing_news:BingNews",
    "hackernews": "agentwebsearch.searching.engines.hackernews:HackerNews",
    "stackexchange": "agentwebsearch.searching.engines.stackexchange:StackExchange",
    "arxiv": "agentwebsearch.searching.engines.arxiv:Arxiv",
    "github": "agentwebsearch.searching.engines.github:GitHub",
}
ACCOUNTS: Mapping[str, str] = {
    "agy": "agentwebsearch.services.agy:Agy",
    "agy-oauth": "agentwebsearch.services.agy_oauth:AgyOAuth",
    "gemini": "agentwebsearch.services.gemini:Gemini",
    "kagi": "agentwebsearch.services.kagi:Kagi",
    "codex": "agentwebsearch.services.codex:Codex",
}


def keyless_names() -> list[str]:
    """The engines that need no account, those of installed packages included."""
    return [*KEYLESS, *_installed(ENGINES_GROUP)]


def account_names() -> list[str]:
    """The sources that use an account or cost money, those of installed packages included."""
    return [*ACCOUNTS, *_installed(ACCOUNTS_GROUP)]


def known_name(typed: str) -> str | None:
    """The engine's own name, from any letter case and with `-` for `_`.

    >>> known_name("Bing-News"), known_name("agy_oauth")
    ('bing_news', 'agy-oauth')
    """
    spelling = _spelling(typed)
    built_in = _BUILT_IN.get(spelling)
    return built_in or next((name for name in keyless_names() + account_names() if _spelling(name) == spelling), None)


def load(name: str, settings: "Settings") -> "Engine":
    """Make the engine. One that is broken raises `not_configured`, and so costs only itself."""
    from agentwebsearch.searching.engine import Engine

    built_in = KEYLESS.get(name) or ACCOUNTS.get(name)
    accounts = ACCOUNTS if built_in else _installed(ACCOUNTS_GROUP)
    target = built_in or accounts.get(name) or _installed(ENGINES_GROUP).get(name, name)
    try:
        engine = pkgutil.resolve_name(target)(settings)
    except (Exception, SystemExit) as error:
        reason = one_line(f"{type(error).__name__}: {error}", 200)
        raise Failure(
            "not_configured", f"{target} could not be loaded ({reason}); reinstall or remove its package."
        ) from error
    if not isinstance(engine, Engine):
        raise Failure("not_configured", f"{target} is not a subclass of Engine; tell its package's author.")
    # The group is what lets the agent tools keep a model from spending money, without loading anything.
    if engine.account != (name in accounts):
        group = ACCOUNTS_GROUP if engine.account else ENGINES_GROUP
        raise Failure(
            "not_configured", f"{target} belongs in the entry point group {group}; tell its package's author."
        )
    return engine


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_")


_BUILT_IN = {_spelling(name): name for name in (*KEYLESS, *ACCOUNTS)}


def _installed(group: str) -> Mapping[str, str]:
    return _entry_points(group, tuple(sys.path))


@functools.lru_cache(maxsize=4)
def _entry_points(group: str, path: tuple[str, ...]) -> Mapping[str, str]:
    """Other packages' engines. None of them can take a built-in name."""
    from importlib.metadata import distributions

    found: dict[str, str] = {}
    for package in distributions(path=list(path)):
        # One package's malformed metadata must not hide the others' engines.
        with contextlib.suppress(TypeError, ValueError, OSError):
            found = {point.name: point.value for point in package.entry_points.select(group=group)} | found
    return {name: target for name, target in found.items() if _spelling(name) not in _BUILT_IN}
