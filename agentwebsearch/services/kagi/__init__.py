"""Kagi's search API. Each page of results is one billed request."""

from agentwebsearch.core.loose_json import text_at
from agentwebsearch.searching.access import Access
from agentwebsearch.searching.engine import AccountEngine, Cursor, Hit, ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.services.kagi import api

_LAST_PAGE = 10
_LENSES = {"papers": "2", "code": "15"}


class Kagi(AccountEngine):
    categories = frozenset({"web", "news", "code", "papers"})
    filters = frozenset({"freshness", "region", "safe_search"})
    timeout = api.SEARCH_SECONDS

    def check(self) -> None:
        api.api_key(self.settings)

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        loses_lens = query.category in _LENSES and (query.include_domains or query.exclude_domains)
        return [*super().ignored_filters(query), *(["category"] if loses_lens else [])]

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        found = api.search(_body(query, cursor), access)
        wanted = ("news", "search") if query.category == "news" else ("search",)
        stand_ins = api.FALLBACK_CATEGORIES if cursor.page == 1 else ()
        category = next((name for name in (*wanted, *stand_ins) if name in found), None)
        suggestions = [api.words_at(item, "title") for item in found.get("related_search", ())]
        if category is None:
            return ResultPage(suggestions=suggestions)
        is_wanted = category in wanted
        return ResultPage(
            hits=[_hit(item) for item in found[category]],
            more=is_wanted and cursor.page < _LAST_PAGE,
            suggestions=suggestions,
            note=None if is_wanted else f"Kagi gave no web results, so these are from its category {category}.",
        )


def _body(query: SearchQuery, cursor: Cursor) -> api.Json:
    """It has no `limit`: that only trims a page which is paid for in full, and the next batch can use the rest."""
    filters = {
        "region": query.region and query.region.upper(),
        "after": query.since and query.since.date().isoformat(),
    }
    lens = {"sites_included": list(query.include_domains), "sites_excluded": list(query.exclude_domains)}
    optional = {
        "filters": _in_use(filters),
        "lens": _in_use(lens),
        "lens_id": None if _in_use(lens) else _LENSES.get(query.category),
    }
    return {
        "query": query.text,
        "workflow": "news" if query.category == "news" else "search",
        "page": cursor.page,
        "safe_search": query.safe_search != "off",
        **_in_use(optional),
    }


def _in_use(fields: api.Json) -> api.Json:
    return {name: value for name, value in fields.items() if value}


def _hit(item: api.Json) -> Hit:
    return Hit(
        url=text_at(item, "url"),
        title=api.words_at(item, "title"),
        snippet=api.words_at(item, "snippet"),
        published=text_at(item, "time") or None,
    )
