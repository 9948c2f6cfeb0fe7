"""Tavily's search API. A search is one billed request, and has one page."""

from agentwebsearch.core.dates import iso_date
from agentwebsearch.core.loose_json import Json, text_at, without_empty
from agentwebsearch.fetching.credentials import required_variable
from agentwebsearch.plugins import Access, AccountEngine, Cursor, Hit, Request, ResultPage, SearchQuery
from agentwebsearch.searching.engine import DEFAULT_TIMEOUT
from agentwebsearch.sources.vendors.replies import Vendor, rows_of, snippet_from

RESULTS = 20

_VENDOR = Vendor("Tavily", "TAVILY_API_KEY", "https://app.tavily.com")
_SEARCH = "https://api.tavily.com/search"
_OVER_PLAN = (432, 433)
# It takes a country by its English name.
_COUNTRY_NAMES = """
    ae united arab emirates, ar argentina, at austria, au australia, bd bangladesh, be belgium, bg bulgaria, br brazil,
    ca canada, ch switzerland, cl chile, cn china, co colombia, cz czech republic, de germany, dk denmark, eg egypt,
    es spain, fi finland, fr france, gb united kingdom, gr greece, hu hungary, id indonesia, ie ireland, il israel,
    in india, it italy, jp japan, ke kenya, kr south korea, mx mexico, my malaysia, ng nigeria, nl netherlands,
    no norway, nz new zealand, pe peru, ph philippines, pk pakistan, pl poland, pt portugal, ro romania, ru russia,
    sa saudi arabia, se sweden, sg singapore, th thailand, tr turkey, tw taiwan, ua ukraine, us united states,
    vn vietnam, za south africa
"""
_COUNTRIES = dict(entry.strip().split(" ", 1) for entry in _COUNTRY_NAMES.split(","))


class Tavily(AccountEngine):
    categories = frozenset({"web", "news"})
    filters = frozenset({"freshness", "language", "region"})
    operators = frozenset()
    max_query_length = 400
    timeout = DEFAULT_TIMEOUT

    def check(self) -> None:
        self._key()

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return [*super().ignored_filters(query), *(["region"] if query.region and not _country(query) else [])]

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        key = self._key()
        headers = {"Authorization": f"Bearer {key}", "X-Client-Source": "agentwebsearch"}
        reply = access.post(_VENDOR.name, Request(url=_SEARCH, headers=headers, json=_body(query)), secrets=[key])
        if not reply.ok:
            raise _VENDOR.failure(reply, has_key=True, status=403 if reply.status in _OVER_PLAN else None)
        return ResultPage(hits=[_hit(row) for row in rows_of(reply, reply.json)])

    def _key(self) -> str:
        return required_variable(self.settings, _VENDOR.key_variable, _VENDOR.remedy)


def _body(query: SearchQuery) -> Json:
    return without_empty(
        {
            "query": query.words,
            "max_results": RESULTS,
            "search_depth": "basic",
            "topic": "news" if query.category == "news" else "general",
            "time_range": query.freshness,
            "include_domains": query.included_hosts,
            "exclude_domains": query.excluded_hosts,
            "country": _country(query),
            "language": query.language,
        }
    )


def _country(query: SearchQuery) -> str | None:
    """It applies to the general topic alone."""
    return None if query.category == "news" else _COUNTRIES.get(query.region or "")


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=text_at(row, "title"),
        snippet=snippet_from(text_at(row, "content")),
        published=iso_date(text_at(row, "published_date")),
    )
