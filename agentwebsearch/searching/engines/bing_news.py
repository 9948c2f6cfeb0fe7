"""Bing News, through its RSS feed."""

from agentwebsearch.exchange import Request, Response
from agentwebsearch.searching.engine import Cursor, Engine, ResultPage
from agentwebsearch.searching.engines.bing import Bing
from agentwebsearch.searching.feeds import hit_from, parse_feed
from agentwebsearch.searching.query import SearchQuery

_INTERVALS = {"day": 7, "week": 8, "month": 9}


class BingNews(Engine):
    index = "bing"
    covers = "news articles"
    categories = frozenset({"news"})
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    page_interval = 0.25
    cooldown = 600.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params: dict[str, str | int] = {"q": query.text_with_site, "format": "rss", "adlt": query.safe_search}
        if query.freshness in _INTERVALS:
            params["qft"] = f'interval="{_INTERVALS[query.freshness]}"'
        if query.language:
            params["setlang"] = query.language
        if query.region:
            params["cc"] = query.region
        if cursor.token:
            params["first"] = cursor.token
        return Request(url=f"{Bing.origin}/news/search", params=params)

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return ["freshness"] if query.freshness == "year" else []

    def refuse_wall(self, response: Response) -> None:
        if response.media_type == "text/html":
            Bing(self.settings).refuse_wall(response)
        else:
            super().refuse_wall(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        hits = [hit_from(entry) for entry in parse_feed(response).entries]
        return ResultPage(hits=hits, more=bool(hits), token=(cursor.token or 1) + len(hits))
