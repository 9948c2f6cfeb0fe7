"""Exa's own index: through its MCP server without a key, and through its REST API with one."""

from agentwebsearch.core.loose_json import Json, list_at, text_at, without_empty
from agentwebsearch.plugins import Access, Cursor, Hit, Request, ResultPage, SearchQuery
from agentwebsearch.searching.cleaning import MAX_SNIPPET
from agentwebsearch.sources.vendors import VendorEngine, mcp
from agentwebsearch.sources.vendors.replies import Vendor, rows_of, snippet_from

RESULTS = 30

# The default tool answers in text that is not escaped, where a page can forge a result. This one answers in JSON.
_TOOL = "web_search_advanced_exa"
_SERVER = f"https://mcp.exa.ai/mcp?tools={_TOOL}"
_API = "https://api.exa.ai/search"
_NOTHING_FOUND = "No search results found"


class Exa(VendorEngine):
    vendor = Vendor("Exa", "EXA_API_KEY", "https://dashboard.exa.ai/api-keys")
    filters = frozenset({"freshness", "region", "safe_search"})
    cooldown = 600.0

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        rows = self._from_api(query, self.key, access) if self.key else self._from_mcp(query, access)
        return ResultPage(hits=[_hit(row) for row in rows])

    def _from_api(self, query: SearchQuery, key: str, access: Access) -> list[Json]:
        body = {**_arguments(query), "type": "auto", "contents": {"highlights": True}}
        reply = self.post(Request(url=_API, headers={"x-api-key": key}, json=body), access)
        return rows_of(reply, reply.json)

    def _from_mcp(self, query: SearchQuery, access: Access) -> list[Json]:
        excerpts = {"enableHighlights": True, "highlightsMaxCharacters": MAX_SNIPPET, "textMaxCharacters": MAX_SNIPPET}
        reply = self.post(mcp.tool_request(_SERVER, _TOOL, _arguments(query) | excerpts), access)
        texts = mcp.tool_texts(reply, self.vendor, has_key=False)
        return [] if texts and texts[0].startswith(_NOTHING_FOUND) else rows_of(reply, mcp.json_payload(texts))


def _arguments(query: SearchQuery) -> Json:
    included = query.included_hosts
    return without_empty(
        {
            "query": query.words,
            "numResults": RESULTS,
            "includeDomains": included,
            "excludeDomains": None if included else query.excluded_hosts,
            "startPublishedDate": query.since and query.since.date().isoformat(),
            "userLocation": query.region and query.region.upper(),
            "moderation": query.safe_search == "strict",
        }
    )


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=text_at(row, "title"),
        snippet=snippet_from(*list_at(row, "highlights")) or snippet_from(text_at(row, "text")),
        published=text_at(row, "publishedDate") or None,
    )
