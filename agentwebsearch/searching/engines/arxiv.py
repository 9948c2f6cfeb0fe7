"""arXiv's papers, through its API."""

import re

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.searching.engine import Cursor, Engine, ResultPage
from agentwebsearch.searching.feeds import hit_from, parse_feed
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.relevance import STOP_WORDS

PAGE_SIZE = 30
_OWN_SYNTAX = re.compile(r"\b(?:ti|au|abs|co|jr|cat|rn|all):\S")


class Arxiv(Engine):
    covers = "arXiv papers"
    categories = frozenset({"web", "papers"})
    filters = frozenset({"freshness"})
    interval = 3.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        search = query.text if _OWN_SYNTAX.search(query.text) else _all_of(query.text)
        if query.since:
            search = f"({search}) AND submittedDate:[{query.since:%Y%m%d%H%M} TO {query.since.year + 2}01010000]"
        params: dict[str, str | int] = {
            "search_query": search,
            "start": (cursor.page - 1) * PAGE_SIZE,
            "max_results": PAGE_SIZE,
            "sortBy": "relevance",
        }
        return Request(url="https://export.arxiv.org/api/query", params=params, identity="api")

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        feed = parse_feed(response)
        hits = [hit_from(entry) for entry in feed.entries]
        if hits and "/api/errors" in hits[0].url:
            raise Failure("unavailable", f"arXiv did not take the query ({hits[0].snippet}); try plain words.")
        total = int(feed.feed.get("opensearch_totalresults") or 0)
        return ResultPage(hits=hits, more=cursor.page * PAGE_SIZE < total)


def _all_of(text: str) -> str:
    """Every word or quoted phrase must occur. Left to itself, arXiv would match any of them.

    >>> _all_of('the "tidal locking" of exo-moons?')
    'all:"tidal locking" AND all:"exo-moons"'
    """
    parts = [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\w+(?:[-.]\w+)*)', text)]
    wanted = [part for part in parts if part.lower() not in STOP_WORDS] or parts or [text.replace('"', " ")]
    return " AND ".join(f"all:{part}" if part.isalnum() else f'all:"{part}"' for part in wanted)
