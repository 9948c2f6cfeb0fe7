"""Hacker News stories, through Algolia."""

import json

from agentwebsearch.core.loose_json import Json
from agentwebsearch.plugins import Cursor, Engine, Hit, Request, Response, ResultPage, SearchQuery, html_to_text

PAGE_SIZE = 30


class HackerNews(Engine):
    covers = "Hacker News stories"
    categories = frozenset({"web", "news", "code"})
    filters = frozenset({"freshness"})
    operators = frozenset({"quotes", "excluded_words"})
    interval = 0.5

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            "query": query.words,
            "tags": "story",
            "hitsPerPage": PAGE_SIZE,
            "page": cursor.page - 1,
            "numericFilters": query.since and f"created_at_i>{query.since.timestamp():.0f}",
        }
        return Request(url="https://hn.algolia.com/api/v1/search", params=params, identity="api")

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        return ResultPage(hits=[_hit(story) for story in answer["hits"]], more=cursor.page < answer.get("nbPages", 0))


def _hit(story: Json) -> Hit:
    discussion = f"https://news.ycombinator.com/item?id={story['objectID']}"
    standing = f"{story.get('points') or 0} points, {story.get('num_comments') or 0} comments at {discussion}"
    return Hit(
        url=story.get("url") or discussion,
        title=story.get("title") or story.get("story_title") or "",
        snippet=f"{standing} {html_to_text(story.get('story_text'))}",
        published=story.get("created_at"),
    )
