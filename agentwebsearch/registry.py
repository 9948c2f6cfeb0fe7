"""Engines, page readers and formats by name. Nothing is imported until it is needed, so listing the names is cheap."""

import contextlib
import functools
import logging
import pkgutil
import sys
from collections.abc import Mapping
from typing import TypeVar

from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure

ENGINES_GROUP = "agentwebsearch.engines"
ACCOUNTS_GROUP = "agentwebsearch.accounts"
PAGE_READERS_GROUP = "agentwebsearch.page_readers"
FORMATS_GROUP = "agentwebsearch.formats"

# Written as entry points are, but kept here: a bare checkout has no installed metadata.
KEYLESS: Mapping[str, str] = {
    "duckduckgo": "agentwebsearch.sources.duckduckgo:DuckDuckGo",
    "duckduckgo_lite": "agentwebsearch.sources.duckduckgo:DuckDuckGoLite",
    "yahoo": "agentwebsearch.sources.yahoo:Yahoo",
    "brave": "agentwebsearch.sources.brave:Brave",
    "bing": "agentwebsearch.sources.bing:Bing",
    "mojeek": "agentwebsearch.sources.mojeek:Mojeek",
    "baidu": "agentwebsearch.sources.baidu:Baidu",
    "so360": "agentwebsearch.sources.so360:So360",
    "keenable": "agentwebsearch.sources.keenable:Keenable",
    "parallel": "agentwebsearch.sources.parallel:Parallel",
    "exa": "agentwebsearch.sources.exa:Exa",
    "searxng": "agentwebsearch.sources.searxng:SearXNG",
    "mwmbl": "agentwebsearch.sources.mwmbl:Mwmbl",
    "wikipedia": "agentwebsearch.sources.wikipedia:Wikipedia",
    "bing_news": "agentwebsearch.sources.bing:BingNews",
    "hackernews": "agentwebsearch.sources.hackernews:HackerNews",
    "stackexchange": "agentwebsearch.sources.stackexchange:StackExchange",
    "arxiv": "agentwebsearch.sources.arxiv:Arxiv",
    "github": "agentwebsearch.sources.github:GitHub",
}
ACCOUNTS: Mapping[str, str] = {
    "agy": "agentwebsearch.sources.agy:Agy",
    "agy-oauth": "agentwebsearch.sources.agy_oauth:AgyOAuth",
    "gemini": "agentwebsearch.sources.gemini:Gemini",
    "kagi": "agentwebsearch.sources.kagi:Kagi",
    "codex": "agentwebsearch.sources.codex:Codex",
    "brave_api": "agentwebsearch.sources.brave_api:BraveApi",
    "tavily": "agentwebsearch.sources.tavily:Tavily",
}
VIA: Mapping[str, str] = {
    "agy": "agentwebsearch.sources.agy:AgyVia",
    "kagi": "agentwebsearch.sources.kagi:KagiVia",
    "codex": "agentwebsearch.sources.codex:CodexVia",
}
PAGE_READERS: Mapping[str, str] = {
    "github": "agentwebsearch.sources.github:GitHubIssue",
    "github_raw": "agentwebsearch.sources.github:GitHubFile",
    "stackexchange": "agentwebsearch.sources.stackexchange:StackExchangeQuestion",
    "arxiv": "agentwebsearch.sources.arxiv:ArxivPaper",
}
FORMATS: Mapping[str, str] = {
    "pdf": "agentwebsearch.extracting.formats.pdf.format:Pdf",
    "office": "agentwebsearch.extracting.formats.office:Office",
    "markdown": "agentwebsearch.extracting.formats.markdown_document:Markdown",
    "json": "agentwebsearch.extracting.formats.plain:JsonText",
    "notebook": "agentwebsearch.extracting.formats.notebook:Notebook",
    "openapi": "agentwebsearch.extracting.formats.openapi:OpenApi",
    "xml": "agentwebsearch.extracting.formats.plain:Xml",
    "feed": "agentwebsearch.extracting.formats.feed:Feed",
    "csv": "agentwebsearch.extracting.formats.table:Csv",
    "text": "agentwebsearch.extracting.formats.plain:Text",
}

_BUILT_IN = {ENGINES_GROUP: KEYLESS, ACCOUNTS_GROUP: ACCOUNTS, PAGE_READERS_GROUP: PAGE_READERS, FORMATS_GROUP: FORMATS}
_log = logging.getLogger(__name__)

T = TypeVar("T")


def keyless_names() -> list[str]:
    """The engines that need no account, those of installed packages included."""
    return list(targets(ENGINES_GROUP))


def account_names() -> list[str]:
    """The sources that use an account or cost money, those of installed packages included."""
    return list(targets(ACCOUNTS_GROUP))


def known_name(typed: str) -> str | None:
    """The engine's own name, from any letter case and with `-` for `_`.

    >>> known_name("Bing-News"), known_name("agy_oauth")
    ('bing_news', 'agy-oauth')
    """
    spelling = _spelling(typed)
    built_in = _BUILT_IN_ENGINES.get(spelling)
    return built_in or next((name for name in keyless_names() + account_names() if _spelling(name) == spelling), None)


def targets(group: str) -> Mapping[str, str]:
    """Each name in the group with its `module:Class`: the built-in ones, then those of installed packages."""
    return _targets(group, tuple(sys.path))


def load(target: str, base: type[T], *arguments: object) -> T:
    """Make an instance. One that is broken raises `not_configured`, and so costs only itself."""
    try:
        found = pkgutil.resolve_name(target)
        if isinstance(found, type) and issubclass(found, base):
            return found(*arguments)
    except (Exception, SystemExit) as error:
        reason = one_line(f"{type(error).__name__}: {error}", 200)
        raise Failure(
            "not_configured", f"{target} could not be loaded ({reason}); reinstall or remove its package."
        ) from error
    raise Failure("not_configured", f"{target} is not a subclass of {base.__name__}; tell its package's author.")


def load_all(group: str, base: type[T]) -> dict[str, T]:
    """The group's instances by name, in the order of `targets`. One that is broken is logged once and left out."""
    instances = {name: _load_once(target, base) for name, target in targets(group).items()}  # type: ignore[arg-type]
    return {name: instance for name, instance in instances.items() if isinstance(instance, base)}


@functools.cache
def _load_once(target: str, base: type[object]) -> object:
    try:
        return load(target, base)
    except Failure as failure:
        _log.warning("%s", failure.detail)
        return None


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_")


_BUILT_IN_ENGINES = {_spelling(name): name for name in (*KEYLESS, *ACCOUNTS)}


@functools.lru_cache(maxsize=8)
def _targets(group: str, path: tuple[str, ...]) -> Mapping[str, str]:
    """No package can take a built-in name."""
    from importlib.metadata import distributions

    found: dict[str, str] = {}
    for package in distributions(path=list(path)):
        # One package's malformed metadata must not hide the others' entry points.
        with contextlib.suppress(TypeError, ValueError, OSError):
            found = {point.name: point.value for point in package.entry_points.select(group=group)} | found
    taken = _BUILT_IN_ENGINES if group in (ENGINES_GROUP, ACCOUNTS_GROUP) else _BUILT_IN[group]
    for name in [name for name in found if _spelling(name) in taken]:
        _log.warning("%s is ignored, because the name %r is built in.", found.pop(name), name)
    return {**_BUILT_IN[group], **found}
