"""Brave Search: an index of its own, but only a couple of queries an hour."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.plugins import Cursor, Failure, Hit, Request, Response, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, next_position, text_of
from agentwebsearch.searching.scraped import challenged


class Brave(ScrapedEngine):
    origin = "https://search.brave.com"
    filters = frozenset({"freshness", "region", "safe_search"})
    interval = 20.0
    page_interval = 5.0
    cooldown = 3600.0
    scarce = True

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        period = query.freshness and f"p{query.freshness[0]}"
        params: dict[str, object] = {"q": query.text_with_sites, "source": "web", "tf": period}
        if cursor.token:
            params |= {"offset": cursor.token, "spellcheck": 0}
        return Request(url=f"{self.origin}/search", params=params)

    def cookies(self, query: SearchQuery) -> Mapping[str, str]:
        return {"safesearch": query.safe_search, "useLocation": "0", "country": query.region or "all"}

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        # Only the script's data tells, and good pages have the word "captcha" too.
        return challenged(response) if re.search(r'\bpage:\s*"/captcha"', response.text) else None

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css(".snippet[data-type=web]"):
            published, snippet = split_date(text_of(row, ".content", ".snippet-description", ".description"))
            url = attribute(row.css_first("a[href]"), "href")
            yield Hit(url=url, title=text_of(row, ".title"), snippet=snippet, published=published)

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> int | None:
        return next_position(page, words="q", position="offset", after=cursor.token or 0)
