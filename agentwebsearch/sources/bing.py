"""Bing's web search and its news feed."""

import dataclasses
from collections.abc import Iterator
from datetime import date

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.core.url_identity import unwrap
from agentwebsearch.core.urls import host_of
from agentwebsearch.plugins import Cursor, Engine, Hit, Request, Response, ResultPage, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, hit_from, parse_feed, text_of, text_without

_FRESHNESS = {"day": "ez1", "week": "ez2", "month": "ez3"}
# Naming one of these countries brings junk from others.
_BAD_REGIONS = ("us", "cn", "ru")
_NEWS_INTERVALS = {"day": 'interval="7"', "week": 'interval="8"', "month": 'interval="9"'}


class Bing(ScrapedEngine):
    """It is asked for one page only: a request for the next often gets the first again."""

    origin = "https://www.bing.com"
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    serves_decoys = True
    challenge = "div.captcha, #turnstile-widget"
    empty = "li.b_no"

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        region = None if query.region in _BAD_REGIONS else query.region
        params = {"q": query.text_with_sites, "adlt": query.safe_search, "setlang": _language(query), "cc": region}
        if query.freshness and query.since:
            first_day = (query.since.date() - date(1970, 1, 1)).days
            period = _FRESHNESS.get(query.freshness, f"ez5_{first_day}_{first_day + 365}")
            params["filters"] = f'ex1:"{period}"'
        return Request(url=f"{self.origin}/search", params=params)

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return ["region"] if query.region in _BAD_REGIONS else []

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        page = super().parse(response, query, cursor)
        return dataclasses.replace(
            page,
            note=page.note if page.hits else "Bing says that nothing matched, which is sometimes how it refuses.",
            network_region="cn" if host_of(response.url) == "cn.bing.com" else None,
        )

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css("#b_results > li.b_algo"):
            link = row.css_first("h2 a[href], a[href]:has(h2)")
            url = unwrap(attribute(link, "href"))
            paragraph = row.css_first(".b_caption p") or row.css_first("p")
            published, snippet = split_date(text_without(paragraph, ".algoSlug_icon"))
            # A wrapper that did not open holds one of Bing's own pages, such as its video search.
            if "bing.com/ck/a" not in url:
                yield Hit(url=url, title=text_of(link, "h2") or text_of(link), snippet=snippet, published=published)


class BingNews(Engine):
    index = "bing"
    covers = "news articles"
    categories = frozenset({"news"})
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    page_interval = 0.25
    cooldown = 600.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            "q": query.text_with_site,
            "format": "rss",
            "adlt": query.safe_search,
            "qft": _NEWS_INTERVALS.get(query.freshness or ""),
            "setlang": _language(query),
            "cc": query.region,
            "first": cursor.token,
        }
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
        # Bing refuses in disguise, and an empty feed does not say why it is empty.
        return ResultPage(hits=hits, more=bool(hits), token=(cursor.token or 1) + len(hits), inconclusive=not hits)


def _language(query: SearchQuery) -> str | None:
    """Bing takes a bare `zh` for English."""
    return query.language_tag.with_variant if query.language and query.language_tag else None
