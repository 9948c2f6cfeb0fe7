"""GitHub's repositories, through its search API."""

import json
import time

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_RETRY_AFTER, Request, Response
from agentwebsearch.searching.engine import Cursor, Engine, Hit, ResultPage
from agentwebsearch.searching.query import SearchQuery

PAGE_SIZE = 30
MAX_RESULTS = 1000


class GitHub(Engine):
    covers = "GitHub repositories"
    categories = frozenset({"web", "code"})
    filters = frozenset({"freshness"})
    max_query_length = 256
    interval = 6.0
    page_interval = 1.0
    scarce = True

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        words = f"{query.text} pushed:>={query.since:%Y-%m-%d}" if query.since else query.text
        return Request(
            url="https://api.github.com/search/repositories",
            params={"q": words, "per_page": PAGE_SIZE, "page": cursor.page},
            headers={"Accept": "application/vnd.github+json"},
            identity="api",
        )

    def refuse_wall(self, response: Response) -> None:
        if response.status in (403, 429):
            wait, reset = response.retry_after, response.headers.get("x-ratelimit-reset", "")
            if wait is None and reset.isdecimal():
                wait = min(max(1, round(int(reset) - time.time())), MAX_RETRY_AFTER)
            detail = "GitHub allows ten searches a minute without an account; wait, or use another engine."
            raise Failure("rate_limited", detail, retry_after=wait)
        super().refuse_wall(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        hits = [
            Hit(
                url=item["html_url"],
                title=item.get("full_name") or item.get("title") or "",
                snippet=item.get("description") or "",
                published=item.get("created_at"),
            )
            for item in answer["items"]
        ]
        if not hits and answer.get("incomplete_results"):
            raise Failure("timeout", "GitHub's search ran out of time before it found anything; try again.")
        return ResultPage(hits=hits, more=cursor.page * PAGE_SIZE < min(answer["total_count"], MAX_RESULTS))
