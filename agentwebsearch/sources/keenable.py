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
        hosts = query.included_hosts
        site = hosts[0] if len(hosts) == 1 else None
        reply = self.send(self._request(query, {"site": site}), access)
        # Its SDK announces that `include_domains` replaces `site` on 2027-02-15.
        if site and reply.status in (400, 422):
            reply = self.send(self._request(query, {"include_domains": hosts}), access)
        self.require_success(reply)
        return ResultPage(hits=[_hit(row) for row in rows_of(reply, reply.json)])

    def _request(self, query: SearchQuery, domains: Json) -> Request:
        body = {
            "query": query.words,
            "mode": "pro",
            "max_results": RESULTS,
            "snippet_max_length": MAX_SNIPPET,
            "published_after": query.since and query.since.date().isoformat(),
            **domains,
        }
        return Request(
            url=_SEARCH if self.key else f"{_SEARCH}/public",
            headers=without_empty({"X-Keenable-Title": "agentwebsearch", "X-API-Key": self.key}),
            json=without_empty(body),
        )


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=text_at(row, "title"),
        snippet=snippet_from(text_at(row, "snippet") or text_at(row, "description")),
        published=text_at(row, "published_at") or None,
    )
