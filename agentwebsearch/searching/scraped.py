"""The base of engines whose result pages are HTML made for people."""

import dataclasses
from collections.abc import Iterable
from typing import Any, ClassVar

from selectolax.lexbor import LexborNode

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.reading import html, walls
from agentwebsearch.reading.document import Style
from agentwebsearch.searching.engine import Cursor, Engine, Hit, ResultPage, refuse_status
from agentwebsearch.searching.generic import recover
from agentwebsearch.searching.health import REFUSALS
from agentwebsearch.searching.links import is_advert
from agentwebsearch.searching.markup import parse_html
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.urls import absolute

RECOVERED = "The engine's page has changed: the results were recovered from its structure, and may be incomplete."


class ScrapedEngine(Engine):
    """Define `request` and `hits`, and what the engine's challenge, empty page and next page look like."""

    origin: ClassVar[str]
    """The engine's real origin, against which its links are resolved."""
    challenge: ClassVar[str | None] = None
    """A selector for what only its challenge page has. Never a word: a snippet can contain any."""
    empty: ClassVar[str | None] = None
    """A selector for its own statement that nothing matched."""

    scraped = True
    interval = 1.5
    page_interval: ClassVar[float | None] = 0.25
    cooldown = 600.0

    def hits(self, page: LexborNode) -> Iterable[Hit]:
        """The organic results, in order. Links may be relative or wrapped."""
        raise NotImplementedError

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> Any:
        """Something true if there is a next page. It comes back as that page's `Cursor.token`."""
        return None

    def is_challenge(self, page: LexborNode, response: Response) -> bool:
        return bool(self.challenge and page.css_first(self.challenge))

    def is_empty(self, page: LexborNode) -> bool:
        """Asked only of a page on which no results were found."""
        return bool(self.empty and page.css_first(self.empty))

    def refuse_wall(self, response: Response) -> None:
        page = parse_html(response.text)
        if response.status != 429 and not self._hits(page):
            if self.is_challenge(page, response):
                detail = "The engine asked for a human check, which is never solved here; use another engine."
                raise Failure("captcha", detail, retry_after=response.retry_after)
            if not self.is_empty(page):
                _refuse_common_wall(response)
        refuse_status(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        page = parse_html(response.text)
        hits, note = self._hits(page), None
        if not hits and not self.is_empty(page):
            hits, note = recover(page, self.origin), RECOVERED
            if not hits:
                raise Failure(
                    "unrecognized",
                    "The page shows neither results, nor that nothing matched, nor a challenge; use another engine. "
                    "`agentwebsearch doctor --save DIR` keeps it for a bug report.",
                    browser_may_help=True,
                )
        token = self.next_page(page, query, cursor) if hits else None
        return ResultPage(hits=hits, more=bool(token), token=token, note=note)

    def _hits(self, page: LexborNode) -> list[Hit]:
        linked = ((hit, absolute(hit.url, self.origin)) for hit in self.hits(page) if hit.url and hit.title)
        return [dataclasses.replace(hit, url=url) for hit, url in linked if url and not is_advert(url)]


def _refuse_common_wall(response: Response) -> None:
    """An engine may put up any vendor's challenge, and that must not be taken for a redesign and given to a browser."""
    parsed = html.parse(response.text, response.url)
    verdict = walls.judge(response, parsed, html.main_content(parsed, Style()))
    if verdict.status in (*REFUSALS, "login_required") and not verdict.browser_may_help:
        raise Failure(verdict.status, verdict.detail or "", retry_after=response.retry_after)
