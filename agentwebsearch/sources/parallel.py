"""Parallel's own index, through its MCP server."""

from agentwebsearch.core.loose_json import Json, list_at, text_at
from agentwebsearch.plugins import Access, Cursor, Hit, ResultPage, SearchQuery
from agentwebsearch.sources.vendors import VendorEngine, mcp
from agentwebsearch.sources.vendors.replies import Vendor, rows_of, snippet_from

_SERVER = "https://search.parallel.ai/mcp"
_MAX_KEYWORD_CHARS = 200


class Parallel(VendorEngine):
    vendor = Vendor("Parallel", "PARALLEL_API_KEY", "https://platform.parallel.ai")

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        # No `session_id`: the free tier counts by it, so a new one for each process would be a rotating identity.
        arguments = {"objective": _objective(query), "search_queries": [query.words[:_MAX_KEYWORD_CHARS]]}
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        reply = self.post(mcp.tool_request(_SERVER, "web_search", arguments, headers), access)
        payload = mcp.json_payload(mcp.tool_texts(reply, self.vendor, has_key=self.account))
        return ResultPage(hits=[_hit(row) for row in rows_of(reply, payload)])


def _objective(query: SearchQuery) -> str:
    """The tool has no argument for domains, so they are asked for in words."""
    hosts = query.included_hosts
    return f"{query.words} (only pages from {', '.join(hosts)})" if hosts else query.words


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=text_at(row, "title"),
        snippet=snippet_from(*list_at(row, "excerpts")),
        published=text_at(row, "publish_date") or None,
    )
