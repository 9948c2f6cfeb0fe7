"""Which engines a search may ask, in which order, when the caller names none."""

from agentwebsearch import registry
from agentwebsearch.core.languages import language_by_script, share_outside
from agentwebsearch.errors import SettingsError
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.settings import Settings

VENDORS = ("keenable", "parallel", "exa")
BROAD = ("yahoo", "duckduckgo", *VENDORS, "bing", "brave")
# The others cannot be reached from mainland China, and know less of its web.
MAINLAND = ("bing", "baidu", "so360")
NARROW = ("mwmbl", "wikipedia")
SPECIALISTS = {"web": (), "news": ("bing_news",), "code": ("stackexchange", "github"), "papers": ("arxiv",)}
BROAD_ORDERS = {
    "general": BROAD,
    "chinese": (*BROAD[:-1], "baidu", BROAD[-1]),
    "mainland": tuple(dict.fromkeys((*MAINLAND, *BROAD))),
}


def failover_order(
    query: SearchQuery, settings: Settings, *, network_region: str | None = None, last_answered: str | None = None
) -> list[str]:
    """The user's own order, to which nothing is added, or else one that suits the query and the network."""
    if settings.engines:
        return list(dict.fromkeys(map(_configured, settings.engines)))
    broad = sorted(broad_order(order_label(query, network_region), settings), key=lambda name: name != last_answered)
    own = ("searxng",) if settings.url_for("searxng") else ()
    return [*own, *SPECIALISTS[query.category], *broad, *NARROW]


def order_label(query: SearchQuery, network_region: str | None) -> str:
    """Which of `BROAD_ORDERS` suits the query and the network."""
    if network_region == "cn" or _is_for_mainland(query):
        return "mainland"
    return "chinese" if is_chinese(query) else "general"


def broad_order(label: str, settings: Settings) -> list[str]:
    return [name for name in BROAD_ORDERS[label] if settings.vendors or name not in VENDORS]


def may_send_key(name: str, query: SearchQuery, settings: Settings) -> bool:
    """Whether the user, and not the default order or a model, named this engine."""
    if name in map(registry.known_name, settings.engines):
        return True
    return name in query.engines and (not query.by_model or name in map(registry.known_name, settings.accounts))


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
