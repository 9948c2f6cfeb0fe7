"""Keenable's own index, through its REST API."""

from agentwebsearch.core.loose_json import Json, text_at, without_empty
from agentwebsearch.plugins import Access, Cursor, Hit, Request, ResultPage, SearchQuery
from agentwebsearch.searching.cleaning import MAX_SNIPPET
from agentwebsearch.sources.vendors import VendorEngine
from agentwebsearch.sources.vendors.replies import Vendor, rows_of, snippet_from

RESULTS = 50

_SEARCH = "https://api.keenable.ai/v1/search"


class Keenable(VendorEngine):
    vendor = Vendor("Keenable", "KEENABLE_API_KEY", "https://keenable.ai")
    filters = frozenset({"freshness"})
    interval = 0.15

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        hosts, key = query.included_hosts, self.key
        body = {
            "query": query.words,
            "mode": "pro",
            "max_results": RESULTS,
            "snippet_max_length": MAX_SNIPPET,
            "site": hosts[0] if len(hosts) == 1 else None,
            "published_after": query.since and query.since.date().isoformat(),
        }
        request = Request(
            url=_SEARCH if key else f"{_SEARCH}/public",
            headers=without_empty({"X-Keenable-Title": "agentwebsearch", "X-API-Key": key}),
            json=without_empty(body),
        )
        reply = self.post(request, access)
        return ResultPage(hits=[_hit(row) for row in rows_of(reply, reply.json)])


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=text_at(row, "title"),
        snippet=snippet_from(text_at(row, "snippet") or text_at(row, "description")),
        published=text_at(row, "published_at") or None,
    )
