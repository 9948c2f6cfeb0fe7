"""Which engines a search may ask, in which order, when the caller names none."""

from agentwebsearch import registry
from agentwebsearch.core.languages import language_by_script, share_outside
from agentwebsearch.errors import SettingsError
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.settings import Settings

BROAD = ("duckduckgo", "yahoo", "bing", "brave")
# The others cannot be reached from mainland China, and know less of its web.
MAINLAND = ("bing", "baidu", "so360")
NARROW = ("mwmbl", "wikipedia")
SPECIALISTS = {"web": (), "news": ("bing_news",), "code": ("stackexchange", "github"), "papers": ("arxiv",)}


def failover_order(query: SearchQuery, settings: Settings, *, network_region: str | None = None) -> list[str]:
    """The user's own order, to which nothing is added, or else one that suits the query and the network."""
    if settings.engines:
        return list(dict.fromkeys(map(_configured, settings.engines)))
    broad: tuple[str, ...] = BROAD
    if network_region == "cn" or _is_for_mainland(query):
        broad = (*MAINLAND, *BROAD)
    elif is_chinese(query):
        broad = ("duckduckgo", "yahoo", "bing", "baidu", "brave")
    own = ("searxng",) if settings.url_for("searxng") else ()
    return list(dict.fromkeys((*own, *SPECIALISTS[query.category], *broad, *NARROW)))


def is_chinese(query: SearchQuery) -> bool:
    if query.language:
        return query.language == "zh"
    return query.region != "jp" and language_by_script(query.text) == "zh"


def _is_for_mainland(query: SearchQuery) -> bool:
    if query.region or not is_chinese(query):
        return query.region == "cn"
    return share_outside("gb2312", query.text) == 0


def _configured(typed: str) -> str:
    name = registry.known_name(typed)
    if name is None:
        known = ", ".join(registry.keyless_names() + registry.account_names())
        raise SettingsError(f"The setting engines (AGENTWEBSEARCH_ENGINES) has no {typed!r}; there are {known}.")
    return name
