"""Stack Overflow's questions, through the Stack Exchange API."""

import html
import json
import re

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.searching.dates import from_unix
from agentwebsearch.searching.engine import Cursor, Engine, Hit, ResultPage
from agentwebsearch.searching.markup import plain
from agentwebsearch.searching.query import SearchQuery

PAGE_SIZE = 30
_THROTTLED = 502


class StackExchange(Engine):
    covers = "Stack Overflow questions"
    categories = frozenset({"web", "code"})
    filters = frozenset({"freshness"})
    interval = 0.5
    cooldown = 600.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params: dict[str, str | int] = {
            "q": query.text,
            "site": "stackoverflow",
            "sort": "relevance",
            "order": "desc",
            "filter": "withbody",
            "pagesize": PAGE_SIZE,
            "page": cursor.page,
        }
        if query.since:
            params["fromdate"] = int(query.since.timestamp())
        return Request(url="https://api.stackexchange.com/2.3/search/advanced", params=params, identity="api")

    def refuse_wall(self, response: Response) -> None:
        if response.media_type == "application/json" and response.status == 400:
            error = json.loads(response.body)
            if error.get("error_id") == _THROTTLED:
                wait = re.search(r"in (\d{1,5}) seconds", error.get("error_message", ""))
                detail = "Stack Exchange is throttling this address; wait, or use another engine."
                raise Failure("rate_limited", detail, retry_after=float(wait[1]) if wait else None)
        super().refuse_wall(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        hits = [
            Hit(
                url=question["link"],
                title=html.unescape(question["title"]),
                snippet=plain(question.get("body")),
                published=from_unix(question.get("creation_date")),
            )
            for question in answer["items"]
        ]
        return ResultPage(hits=hits, more=bool(answer.get("has_more")), wait=answer.get("backoff"))
