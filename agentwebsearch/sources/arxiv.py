"""arXiv: its search API, and its papers as HTML."""

import dataclasses
import re

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.plugins import (
    Access,
    Cursor,
    Deadline,
    Document,
    Engine,
    Failure,
    PageReader,
    Request,
    Response,
    ResultPage,
    SearchQuery,
    Style,
    hit_from,
    parse_feed,
    read_response,
)
from agentwebsearch.searching.operators import without_operators

PAGE_SIZE = 30
_OWN_SYNTAX = re.compile(r"\b(?:ti|au|abs|co|jr|cat|rn|all):\S")
ORIGIN = "https://arxiv.org"


class Arxiv(Engine):
    covers = "arXiv papers"
    categories = frozenset({"web", "papers"})
    filters = frozenset({"freshness"})
    operators = frozenset({"quotes"})
    interval = 3.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        words = query.words
        search = words if _OWN_SYNTAX.search(words) else _all_of(without_operators(words) or words)
        if query.since:
            search = f"({search}) AND submittedDate:[{query.since:%Y%m%d%H%M} TO {query.since.year + 2}01010000]"
        start = (cursor.page - 1) * PAGE_SIZE
        params = {"search_query": search, "start": start, "max_results": PAGE_SIZE, "sortBy": "relevance"}
        return Request(url="https://export.arxiv.org/api/query", params=params, identity="api")

    def ignored_operators(self, query: SearchQuery) -> list[str]:
        ignored = super().ignored_operators(query)
        return [kind for kind in ignored if kind != "OR"] if _OWN_SYNTAX.search(query.words) else ignored

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        feed = parse_feed(response)
        hits = [hit_from(entry) for entry in feed.entries]
        if hits and "/api/errors" in hits[0].url:
            raise Failure("unavailable", f"arXiv did not take the query ({hits[0].snippet}); try plain words.")
        total = int(feed.feed.get("opensearch_totalresults") or 0)
        if not hits and total > (cursor.page - 1) * PAGE_SIZE:
            raise Failure("unavailable", f"arXiv counted {total:,} papers but sent none; try again.")
        return ResultPage(hits=hits, more=cursor.page * PAGE_SIZE < total)


def _all_of(text: str) -> str:
    """Every word or quoted phrase must occur. Left to itself, arXiv would match any of them.

    >>> _all_of('the "tidal locking" of exo-moons?')
    'all:"tidal locking" AND all:"exo-moons"'
    """
    parts = [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\w+(?:[-.]\w+)*)', text)]
    wanted = [part for part in parts if part.lower() not in STOP_WORDS] or parts or [text.replace('"', " ")]
    return " AND ".join(f"all:{part}" if part.isalnum() else f'all:"{part}"' for part in wanted)


class ArxivPaper(PageReader):
    """A paper as HTML, which keeps the sections, tables and formulas that its PDF loses."""

    pattern = re.compile(
        r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/"
        r"(?P<paper>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:\?.*)?"
    )

    def read(self, page: re.Match[str], access: Access, style: Style, deadline: Deadline) -> Document | None:
        response = access.get(f"{ORIGIN}/html/{page['paper']}", accept="text/html")
        # Papers that were not converted get a notice or their abstract; this class marks a converted one.
        if b"ltx_document" not in response.body:
            return None
        address = f"{ORIGIN}/html/{response.url.partition('/html/')[2] or page['paper']}"
        document = read_response(dataclasses.replace(response, url=address), style, deadline)
        return document if document.verdict.status == "ok" and document.content.blocks else None
