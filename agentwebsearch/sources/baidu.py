"""Baidu's web search."""

import re
import time
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.core.urls import absolute, host_of
from agentwebsearch.plugins import Cursor, Failure, Hit, Request, Response, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, next_position, text_of
from agentwebsearch.searching.scraped import challenged

_NOT_A_PAGE = re.compile(r"nourl\.(?:\w+\.)*baidu\.com|(?:.*\.)?recommend_list\.baidu\.com")


class Baidu(ScrapedEngine):
    origin = "https://www.baidu.com"
    filters = frozenset({"freshness"})
    page_interval = 1.0
    challenge_hosts = ("wappass.baidu.com",)
    empty = ".nors"

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        period = query.since and f"stf={query.since.timestamp():.0f},{time.time():.0f}|stftype=1"
        params = {"wd": query.text_with_site, "ie": "utf-8", "gpc": period, "pn": cursor.token}
        return Request(url=f"{self.origin}/s", params=params)

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        return challenged(response) if text_of(page, "title") == "百度安全验证" else None

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css("#content_left > div.result:not(.result-op)"):
            link = row.css_first("h3 a[href]")
            url = absolute(attribute(row, "mu")) or attribute(link, "href")
            is_advert = any(text_of(label) == "广告" for label in row.css("span:not(:has(em)), a:not(:has(em)), font"))
            if is_advert or _NOT_A_PAGE.fullmatch(host_of(url)):
                continue
            text = text_of(row, "[class*=summary-text]", ".c-abstract", "[class*=content-right]")
            day = text_of(row, "[class*=prefix-time]", "[data-module=abstract] .cos-color-text-minor", ".c-color-gray2")
            published, snippet = split_date(text)
            published = published or split_date(f"{day} - ")[0]
            yield Hit(url=url, title=text_of(link), snippet=snippet, published=published)

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> int | None:
        return next_position(page, words="wd", position="pn", after=cursor.token or 0)
