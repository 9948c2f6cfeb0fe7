"""Mwmbl: a small index, crawled by volunteers. It has neither pages nor filters."""

import json

from agentwebsearch.core.loose_json import Json
from agentwebsearch.plugins import Cursor, Engine, Hit, Request, Response, ResultPage, SearchQuery


class Mwmbl(Engine):
    covers = "Mwmbl's small index"
    operators = frozenset()
    interval = 10.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        return Request(url="https://api.mwmbl.org/api/v1/search/", params={"s": query.words}, identity="api")

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        rows = answer if isinstance(answer, list) else answer["results"]
        return ResultPage(
            hits=[
                Hit(
                    url=row["url"],
                    title=_joined(row.get("title")),
                    snippet=_joined(row.get("extract") or row.get("content")),
                )
                for row in rows
            ]
        )


def _joined(text: str | list[Json] | None) -> str:
    """Text comes in segments, cut wherever the query's words are bold."""
    return text if isinstance(text, str) else "".join(segment["value"] for segment in text or ())
