"""Stack Exchange's API: searching Stack Overflow, and reading a question. Both draw on one daily quota."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from agentwebsearch.core.loose_json import Json, parse_object, text_at, value_at
from agentwebsearch.plugins import (
    Access,
    Block,
    Composer,
    Cursor,
    Deadline,
    Engine,
    Extracted,
    Failure,
    Hit,
    PageReader,
    Request,
    Response,
    ResultPage,
    SearchQuery,
    Style,
    collect,
    html_to_text,
    require_success,
)

PAGE_SIZE = 30
_THROTTLED = 502  # An `error_id`, not an HTTP status.
MAX_PAGES = 10
COMMENTS_PER_POST = 5

_API = "https://api.stackexchange.com/2.3"
_MAX_PAGE_SIZE = 100


class StackExchange(Engine):
    covers = "Stack Overflow questions"
    categories = frozenset({"web", "code"})
    filters = frozenset({"freshness"})
    operators = frozenset({"quotes", "excluded_words"})
    interval = 0.5
    cooldown = 600.0

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            "q": query.words,
            "site": "stackoverflow",
            "sort": "relevance",
            "order": "desc",
            "filter": "withbody",
            "pagesize": PAGE_SIZE,
            "page": cursor.page,
            "fromdate": query.since and int(query.since.timestamp()),
        }
        return Request(url=f"{_API}/search/advanced", params=params, identity="api")

    def refuse_wall(self, response: Response) -> None:
        _refuse_if_throttled(response)
        super().refuse_wall(response)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        hits = [
            Hit(
                url=question["link"],
                title=html.unescape(question["title"]),
                snippet=html_to_text(question.get("body")),
                published=_day(question) if question.get("creation_date") else None,
            )
            for question in answer["items"]
        ]
        return ResultPage(hits=hits, more=bool(answer.get("has_more")), wait=answer.get("backoff"))


class StackExchangeQuestion(PageReader):
    """A question of Stack Overflow or its sister sites, with every answer and the best comments."""

    pattern = re.compile(
        r"https?://(?:www\.)?(?P<site>(?:[a-z0-9-]+\.){0,2}"
        r"(?:(?:stackoverflow|stackexchange|serverfault|superuser|askubuntu|stackapps)\.com|mathoverflow\.net))"
        r"/(?P<route>questions|q|a)/(?P<id>\d+)(?:[/?].*)?"
    )

    def read(self, page: re.Match[str], access: Access, style: Style, deadline: Deadline) -> Extracted | None:
        api, number = _Api(page["site"], access), page["id"]
        if page["route"] == "a":
            number = api.get(f"answers/{number}")["items"][0]["question_id"]
        found = api.get(f"questions/{number}")["items"]
        if not found:
            return None
        question: Json = found[0]
        answers: list[Json] = []
        shortfall = None
        try:
            for batch in api.answers(question):
                answers += batch
        except Failure as failure:
            if not answers:
                return None
            shortfall = f"These are the best {len(answers)} of {question['answer_count']} answers. {failure.detail}"
        answers.sort(key=lambda answer: not answer.get("is_accepted"))
        try:
            comments = api.comments([question["question_id"], *(answer["answer_id"] for answer in answers)])
        except Failure as failure:
            comments, shortfall = {}, shortfall or f"The comments are missing. {failure.detail}"
        composer = Composer(style, deadline)
        blocks, unwritten = collect(_blocks(question, answers, comments, composer, page[0]), deadline)
        content = composer.content(
            blocks, title=html.unescape(question["title"]), author=_author(question), published=_day(question)
        )
        return Extracted(content, shortfall or unwritten)


class _Api:
    def __init__(self, site: str, access: Access) -> None:
        self._site = site
        self._access = access

    def get(self, path: str, **params: str | int) -> Any:
        params = {"site": self._site, "filter": "withbody", **params}
        return json.loads(self._access.get(f"{_API}/{path}", params=params, check=self._check).text)

    def _check(self, response: Response) -> None:
        _refuse_if_throttled(response)
        require_success(response)
        self._access.cooldown.start(json.loads(response.text).get("backoff") or 0)

    def answers(self, question: Json) -> Iterator[list[Json]]:
        if not question["answer_count"]:
            return
        path = f"questions/{question['question_id']}/answers"
        for number in range(1, MAX_PAGES + 1):
            reply = self.get(path, sort="votes", order="desc", pagesize=_MAX_PAGE_SIZE, page=number)
            yield reply["items"]
            if not reply.get("has_more"):
                return
        raise Failure("too_large", "No more are read of one question.")

    def comments(self, posts: list[int]) -> dict[int, list[Json]]:
        """The highest-voted of each post, as on the page. One request, since the daily allowance is small."""
        ids = ";".join(map(str, posts[:_MAX_PAGE_SIZE]))
        by_post = defaultdict(list)
        for comment in self.get(f"posts/{ids}/comments", sort="votes", order="desc", pagesize=_MAX_PAGE_SIZE)["items"]:
            by_post[comment["post_id"]].append(comment)
        return {
            post: sorted(best[:COMMENTS_PER_POST], key=lambda comment: comment["creation_date"])
            for post, best in by_post.items()
        }


def _refuse_if_throttled(response: Response) -> None:
    error = parse_object(response.body) if response.status == 400 else None
    if value_at(error, "error_id") == _THROTTLED:
        wait = re.search(r"(\d{1,5}) seconds", text_at(error, "error_message"))
        detail = "Stack Exchange is throttling this address; wait, or use another engine."
        raise Failure("rate_limited", detail, retry_after=float(wait[1]) if wait else None)


def _blocks(
    question: Json, answers: list[Json], comments: dict[int, list[Json]], composer: Composer, url: str
) -> Iterator[Block]:
    yield composer.heading(html.unescape(question["title"]), 1, "question")
    yield from composer.byline(
        f"Asked by {_signature(question)}",
        f"tags: {', '.join(question['tags'])}" if question.get("tags") else None,
        f"closed: {html.unescape(question['closed_reason'])}" if question.get("closed_reason") else None,
        question.get("content_license"),
        None if question["answer_count"] else "no answers",
    )
    yield from _post(question, comments.get(question["question_id"], []), composer, url)
    for answer in answers:
        number, label = answer["answer_id"], "Accepted answer" if answer.get("is_accepted") else "Answer"
        yield composer.heading(f"{label} by {_signature(answer)}", 2, str(number), f"answer-{number}")
        yield from _post(answer, comments.get(number, []), composer, url)


def _post(post: Json, comments: list[Json], composer: Composer, url: str) -> Iterator[Block]:
    yield from composer.html(post["body"], url, under=2)
    if comments:
        items = "".join(f"<li>{html.escape(_signature(comment))}: {comment['body']}</li>" for comment in comments)
        yield from composer.html(f"<p>Top comments:</p><ul>{items}</ul>", url, under=2)


def _signature(post: Json) -> str:
    return f"{_author(post)}, {_day(post)} (score {post['score']})"


def _author(post: Json) -> str:
    return html.unescape(post.get("owner", {}).get("display_name") or "a deleted account")


def _day(post: Json) -> str:
    return datetime.fromtimestamp(post["creation_date"], UTC).date().isoformat()
