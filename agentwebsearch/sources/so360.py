"""360 Search, at so.com."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.core.urls import host_of
from agentwebsearch.plugins import Cursor, Failure, Hit, Request, Response, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, next_position, text_of, text_without
from agentwebsearch.searching.scraped import challenged


class So360(ScrapedEngine):
    origin = "https://www.so.com"
    filters = frozenset({"freshness"})
    interval = 3.0
    page_interval = 1.0
    scarce = True
    challenge_hosts = ("qcaptcha.so.com",)

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {"q": query.text_with_site, "pn": cursor.page, "adv_t": query.freshness and query.freshness[0]}
        return Request(url=f"{self.origin}/s", params=params)

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        if text_of(page, "title") == "访问异常页面":
            return challenged(response)
        if response.status == 200 and not response.body.strip():
            return Failure("blocked", "360 sent an empty page, as it does to addresses abroad; use another engine.")
        return None

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css("li.res-list"):
            link = row.css_first("h3.res-title a")
            url = attribute(link, "data-mdurl") or attribute(link, "href")
            text = text_of(row, ".res-desc", ".res-list-summary") or text_without(
                row.css_first(".res-rich"), ".g-linkinfo"
            )
            published, snippet = split_date(text)
            if host_of(url) != "fanyi.so.com":
                yield Hit(url=url, title=text_of(link), snippet=snippet, published=published)

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> int | None:
        return next_position(page, words="q", position="pn", after=cursor.page)
