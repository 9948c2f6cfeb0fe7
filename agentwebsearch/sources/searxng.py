"""The user's own SearXNG instance."""

import json
import re

from agentwebsearch.plugins import Cursor, Engine, Failure, Hit, Request, Response, ResultPage, SearchQuery

_CATEGORIES = {"web": "general", "news": "news", "code": "it", "papers": "science"}
_SAFE_SEARCH = {"off": 0, "moderate": 1, "strict": 2}


class SearXNG(Engine):
    categories = frozenset(_CATEGORIES)
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    interval = 0.0

    def check(self) -> None:
        if not self.settings.url_for("searxng"):
            raise Failure("not_configured", "Set AGENTWEBSEARCH_SEARXNG_URL to the address of your SearXNG instance.")

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            # A word that begins with one of these would choose an engine, a language or a redirect.
            "q": re.sub(r"(?<!\S)[!:<]\S+", r'"\g<0>"', query.text_with_site),
            "format": "json",
            "pageno": cursor.page,
            "categories": _CATEGORIES[query.category],
            "safesearch": _SAFE_SEARCH[query.safe_search],
            "language": query.language and query.language + (f"-{query.region.upper()}" if query.region else ""),
            "time_range": query.freshness,
        }
        return Request(url="/search", params=params, identity="api")

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return ["region"] if query.region and not query.language else []

    def refuse_wall(self, response: Response) -> None:
        if response.status == 403:
            detail = "The instance refuses JSON (HTTP 403); add `json` to `search.formats` in its settings.yml."
            raise Failure("not_configured", detail)
        super().refuse_wall(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        hits = [
            Hit(
                url=row.get("url", ""),
                title=row.get("title", ""),
                snippet=row.get("content", ""),
                published=row.get("publishedDate"),
            )
            for row in answer["results"]
        ]
        silent = ", ".join(f"{name} ({reason})" for name, reason, *_ in answer.get("unresponsive_engines", ()))
        # Past the first page, the engines that do answer have merely run out.
        if silent and not hits and cursor.page == 1:
            raise Failure(
                "blocked", f"The instance's engines did not answer it: {silent}. Try later, or another engine."
            )
        return ResultPage(
            hits=hits,
            more=bool(hits),
            suggestions=answer.get("suggestions", ()),
            note=f"Some of the instance's engines did not answer it: {silent}." if silent else None,
        )
