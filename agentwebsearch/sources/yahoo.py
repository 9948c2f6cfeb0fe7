"""Yahoo's web search, which shows Bing's index."""

import dataclasses
import html
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.fetching.access import Access
from agentwebsearch.fetching.failures import RedirectLoop
from agentwebsearch.plugins import Cursor, Failure, Hit, Request, Response, ResultPage, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, next_position, text_of, text_without
from agentwebsearch.searching.recovery import may_hold_results
from agentwebsearch.searching.scraped import CONSENT

_REGIONS = "ar at au br ca ch cl co de dk es fi fr hk id ie in it mx nl no nz pe ph se sg th tw ve vn"
_HOSTS = {code: f"{code}.search.yahoo.com" for code in _REGIONS.split()} | {
    "us": "search.yahoo.com",
    "gb": "uk.search.yahoo.com",
}
_LANGUAGES = """
    ar bg cs da de el en es et fi fr he hr hu it ja ko lt lv nl no pl pt ro ru sk sl sv th tr zh_chs zh_cht
""".split()  # noqa: SIM905
_FRESHNESS = {"day": "d", "week": "w", "month": "m"}
_SAFE_SEARCH = {"off": "p", "moderate": "i", "strict": "r"}
_TURNED_AWAY = "Yahoo's visitor check turned this address away; wait, or use another engine."
_TROUBLE = "Yahoo had a problem with this search, which says nothing about what matches; use another engine."
_NO_ROWS = "Yahoo showed no results and no message, which is also how it fails."


class Yahoo(ScrapedEngine):
    origin = "https://search.yahoo.com"
    index = "bing"
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    cooldown = 180.0
    consent_hosts = ("consent.yahoo.com", "guce.yahoo.com")

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params: dict[str, object] = {"p": query.text_with_sites, "btf": _FRESHNESS.get(query.freshness or "")}
        if cursor.token:
            params |= {"b": cursor.token, "pz": 7, "bct": 0, "xargs": 0}
        return Request(url=f"https://{_HOSTS.get(query.region or '', _HOSTS['us'])}/search", params=params)

    def cookies(self, query: SearchQuery) -> Mapping[str, str]:
        language = f"&fl=1&vl=lang_{code}" if (code := _language(query)) else ""
        return {"sB": f"v=1&vm={_SAFE_SEARCH[query.safe_search]}{language}"}

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        unknown = {
            "freshness": query.freshness not in _FRESHNESS,
            "language": not _language(query),
            "region": query.region not in _HOSTS,
        }
        return [name for name in query.filters if unknown.get(name)]

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        try:
            return super().search(query, cursor, access)
        except RedirectLoop:
            raise Failure("blocked", _TURNED_AWAY) from None

    def refuse_wall(self, response: Response) -> None:
        if response.status == 500 and not response.body.strip():
            raise Failure("blocked", _TURNED_AWAY, retry_after=response.retry_after)
        super().refuse_wall(response)

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        if page.css_first("form.consent-form"):
            return Failure("consent_required", CONSENT)
        return Failure("unavailable", _TROUBLE) if page.css_first(".zrp_yst, .zrpmsg") else None

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        page = super().parse(response, query, cursor)
        return page if page.hits or cursor.page > 1 else dataclasses.replace(page, note=_NO_ROWS)

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css("div.algo-sr, #web div.algo:not(.algo-sr)"):
            link = row.css_first(".compTitle a[href], h3 a[href]")
            # In the older layout the link is inside the heading, and its text begins with the breadcrumb.
            title = text_of(link, "h3") or attribute(link, "aria-label") or text_without(link, "a > span")
            published, snippet = split_date(text_of(row, ".compText p", ".compText"))
            yield Hit(url=attribute(link, "href"), title=html.unescape(title), snippet=snippet, published=published)

    def is_empty(self, page: LexborNode) -> bool:
        """Yahoo has no message for this, only a column without results, however they are marked up."""
        column = page.css_first("#web")
        return column is not None and not column.css_first("div.algo") and not may_hold_results(column, self.origin)

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> int | None:
        return next_position(page, words="p", position="b", after=cursor.token or 1)


def _language(query: SearchQuery) -> str | None:
    if not (query.language and (tag := query.language_tag)):
        return None
    code = {"hans": "zh_chs", "hant": "zh_cht"}.get(tag.script or "", tag.macrolanguage)
    return code if code in _LANGUAGES else None
