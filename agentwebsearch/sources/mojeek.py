"""Mojeek: an index of its own. It challenges most programs, so it is asked only by name."""

from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from agentwebsearch.plugins import (
    Cursor,
    Failure,
    Hit,
    Request,
    Response,
    ScrapedEngine,
    SearchQuery,
    attribute,
    next_position,
    text_of,
)


class Mojeek(ScrapedEngine):
    origin = "https://www.mojeek.com"
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    interval = 3.0
    page_interval = 1.0
    challenge = ".captcha-wrap"

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        safe, since = int(query.safe_search != "off"), query.since and f"{query.since:%Y%m%d}"
        params = {"q": query.text_with_site, "safe": safe, "since": since, "s": cursor.token}
        return Request(url=f"{self.origin}/search", params=params)

    def cookies(self, query: SearchQuery) -> Mapping[str, str]:
        return {name: value for name, value in (("lb", _language(query)), ("arc", query.region)) if value}

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return ["language"] if query.language and not _language(query) else []

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        if response.status == 403 and not super().wall(page, response):
            detail = "Mojeek refuses after a few quick requests (HTTP 403); wait, or use another engine."
            return Failure("rate_limited", detail, retry_after=response.retry_after)
        return super().wall(page, response)

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css("ul.results-standard > li"):
            link = row.css_first("h2 a")
            yield Hit(url=attribute(link, "href"), title=text_of(link), snippet=text_of(row, "p.s"))

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> int | None:
        return next_position(page, words="q", position="s", after=cursor.token or 1)


def _language(query: SearchQuery) -> str | None:
    """Mojeek has no Chinese."""
    return query.language_tag.macrolanguage if query.language not in (None, "zh") and query.language_tag else None
