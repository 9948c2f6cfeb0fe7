"""Wikipedia's own search, in the edition of the query's language."""

import json
from urllib.parse import quote

from agentwebsearch.core.languages import language_by_script
from agentwebsearch.plugins import Cursor, Engine, Failure, Hit, Request, Response, ResultPage, SearchQuery
from agentwebsearch.searching.markup import html_to_text

PAGE_SIZE = 20
_EDITIONS = {"nb": "no", "fil": "tl", "yue": "zh-yue"}


class Wikipedia(Engine):
    covers = "Wikipedia"
    filters = frozenset({"language"})
    operators = frozenset({"quotes", "excluded_words", "OR", "intitle"})
    max_query_length = 300
    interval = 0.5

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srsearch": query.words,
            "srlimit": PAGE_SIZE,
            "sroffset": cursor.token or 0,
        }
        return Request(url=f"{_origin(query)}/w/api.php", params=params, identity="api")

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        if error := answer.get("error"):
            detail = f"Wikipedia answered: {error.get('info')} Try later, or other words."
            raise Failure("rate_limited" if error.get("code") == "ratelimited" else "unavailable", detail)
        hits = [
            Hit(url=_article(row["title"], query), title=row["title"], snippet=html_to_text(row.get("snippet")))
            for row in answer["query"]["search"]
        ]
        if not hits and "search" in answer.get("warnings", ()):
            raise Failure("unavailable", "Wikipedia did not finish the search; try later, or plainer words.")
        following = answer.get("continue", {}).get("sroffset")
        return ResultPage(hits=hits, more=bool(following), token=following)


def _origin(query: SearchQuery) -> str:
    language = query.language or language_by_script(query.text) or "en"
    return f"https://{_EDITIONS.get(language, language)}.wikipedia.org"


def _article(title: str, query: SearchQuery) -> str:
    return f"{_origin(query)}/wiki/{quote(title.replace(' ', '_'), safe='();:@$!*,/')}"
