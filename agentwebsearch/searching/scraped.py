"""The base of engines whose result pages are HTML made for people."""

import dataclasses
from collections.abc import Iterable
from typing import Any, ClassVar

from selectolax.lexbor import LexborNode

from agentwebsearch.core.url_identity import is_advert, is_opaque
from agentwebsearch.core.urls import absolute, host_of
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.access import Access
from agentwebsearch.searching.engine import Cursor, Engine, Hit, ResultPage, refuse_common_wall, refuse_status
from agentwebsearch.searching.markup import parse_html
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.recovery import recover

CHALLENGE = "The engine asked for a human check, which is never solved here; use another engine."
CONSENT = "The engine asks for consent to cookies, which is never given for you; use another engine."
RECOVERED = "The engine's page has changed: the results were recovered from its structure, and may be incomplete."
OPAQUE = "Some links lead through the engine and hide their target, so they cannot be matched with other URLs."


class ScrapedEngine(Engine):
    """Define `request` and `hits`, and what the engine's challenge, empty page and next page look like."""

    origin: ClassVar[str]
    """The engine's real origin, against which its links are resolved."""
    challenge: ClassVar[str | None] = None
    """A selector for what only its challenge page has. Never a word: a snippet can contain any."""
    challenge_hosts: ClassVar[tuple[str, ...]] = ()
    consent_hosts: ClassVar[tuple[str, ...]] = ()
    """Where it redirects a visitor whom it stops. These hosts are never requested."""
    empty: ClassVar[str | None] = None
    """A selector for its own statement that nothing matched. Without one, an empty page is inconclusive."""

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

    def wall(self, page: LexborNode, response: Response) -> Failure | None:
        """The engine's own wall, if this is it. Asked only of a page on which no results were found."""
        return challenged(response) if self.challenge and page.css_first(self.challenge) else None

    def is_empty(self, page: LexborNode) -> bool:
        """Asked only of a page on which no results were found."""
        return bool(self.empty and page.css_first(self.empty))

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        request = dataclasses.replace(self.request(query, cursor), before_hop=self._refuse_wall_host)
        response = access.fetch(request, cookies=self.cookies(query))
        self.refuse_wall(response)
        return self.parse(response, query, cursor)

    def refuse_wall(self, response: Response) -> None:
        page = parse_html(response.text)
        if response.status != 429 and not self._hits(page):
            if failure := self.wall(page, response):
                raise failure
            if not self.is_empty(page):
                refuse_common_wall(response)
        refuse_status(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        page = parse_html(response.text)
        hits, notes = self._hits(page), []
        if not hits and not self.is_empty(page):
            hits, notes = recover(page, self.origin, query.text_with_site), [RECOVERED]
            if not hits:
                raise Failure(
                    "unrecognized",
                    "The page shows neither results, nor that nothing matched, nor a challenge; use another engine. "
                    "`agentwebsearch doctor --save DIR` keeps it for a bug report.",
                    browser_may_help=True,
                )
        token = self.next_page(page, query, cursor) if hits else None
        ignored = []
        if any(is_opaque(hit.url) for hit in hits):
            notes.append(OPAQUE)
            ignored = ["exclude_domains"] if query.exclude_domains or query.operators.excluded else []
        return ResultPage(
            hits=hits,
            more=bool(token),
            token=token,
            note=" ".join(notes),
            ignored_filters=ignored,
            inconclusive=not hits and (self.empty is None or self.serves_decoys),
        )

    def _refuse_wall_host(self, url: str) -> None:
        if host_of(url) in self.challenge_hosts:
            raise Failure("captcha", CHALLENGE)
        if host_of(url) in self.consent_hosts:
            raise Failure("consent_required", CONSENT)

    def _hits(self, page: LexborNode) -> list[Hit]:
        linked = ((hit, absolute(hit.url, self.origin)) for hit in self.hits(page) if hit.url and hit.title)
        return [dataclasses.replace(hit, url=url) for hit, url in linked if url and not is_advert(url)]


def challenged(response: Response) -> Failure:
    return Failure("captcha", CHALLENGE, retry_after=response.retry_after)
