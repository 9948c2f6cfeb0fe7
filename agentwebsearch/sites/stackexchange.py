"""A question of Stack Overflow or its sister sites, with every answer and the best comments."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from agentwebsearch.errors import Failure
from agentwebsearch.reading.document import Block, Document
from agentwebsearch.reading.formats.outcome import collect
from agentwebsearch.sites.access import Access, require_whole

ORIGIN = "https://api.stackexchange.com"
PAGE = re.compile(
    r"https?://(?:www\.)?(?P<site>(?:[a-z0-9-]+\.){0,2}"
    r"(?:(?:stackoverflow|stackexchange|serverfault|superuser|askubuntu|stackapps)\.com|mathoverflow\.net))"
    r"/(?P<route>questions|q|a)/(?P<id>\d+)(?:[/?].*)?"
)
MAX_PAGES = 10
COMMENTS_PER_POST = 5

_PAGE_SIZE = 100
_THROTTLED = 502

Post = dict[str, Any]


def read(page: re.Match[str], access: Access) -> Document | None:
    api, number = _Api(page["site"], access), page["id"]
    if page["route"] == "a":
        number = api.get(f"answers/{number}")["items"][0]["question_id"]
    found = api.get(f"questions/{number}")["items"]
    if not found:
        return None
    question: Post = found[0]
    answers: list[Post] = []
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
    blocks, unwritten = collect(_blocks(question, answers, comments, access), access.deadline)
    content = access.composer.content(
        blocks, title=html.unescape(question["title"]), author=_author(question), published=_day(question)
    )
    return access.document(content, "application/json", shortfall or unwritten)


class _Api:
    def __init__(self, site: str, access: Access) -> None:
        self._site = site
        self._access = access

    def get(self, path: str, **params: str | int) -> Any:
        params = {"site": self._site, "filter": "withbody", **params}
        response = self._access.get("stackexchange", ORIGIN, f"/2.3/{path}", accept="application/json", params=params)
        reply = json.loads(response.text) if response.status == 400 else json.loads(require_whole(response).text)
        if reply.get("error_id") == _THROTTLED:
            wait = re.search(r"(\d+) seconds", reply.get("error_message", ""))
            self._access.rest("stackexchange", int(wait[1]) if wait else 60)
        elif reply.get("backoff"):
            self._access.rest("stackexchange", reply["backoff"])
        require_whole(response)
        return reply

    def answers(self, question: Post) -> Iterator[list[Post]]:
        if not question["answer_count"]:
            return
        path = f"questions/{question['question_id']}/answers"
        for number in range(1, MAX_PAGES + 1):
            reply = self.get(path, sort="votes", order="desc", pagesize=_PAGE_SIZE, page=number)
            yield reply["items"]
            if not reply.get("has_more"):
                return
        raise Failure("too_large", "No more are read of one question.")

    def comments(self, posts: list[int]) -> dict[int, list[Post]]:
        """The highest-voted of each post, as on the page. One request, since the daily allowance is small."""
        ids = ";".join(map(str, posts[:_PAGE_SIZE]))
        by_post = defaultdict(list)
        for comment in self.get(f"posts/{ids}/comments", sort="votes", order="desc", pagesize=_PAGE_SIZE)["items"]:
            by_post[comment["post_id"]].append(comment)
        return {
            post: sorted(best[:COMMENTS_PER_POST], key=lambda comment: comment["creation_date"])
            for post, best in by_post.items()
        }


def _blocks(question: Post, answers: list[Post], comments: dict[int, list[Post]], access: Access) -> Iterator[Block]:
    composer = access.composer
    yield composer.heading(html.unescape(question["title"]), 1, "question")
    yield from composer.byline(
        f"Asked by {_signature(question)}",
        f"tags: {', '.join(question['tags'])}" if question.get("tags") else None,
        f"closed: {html.unescape(question['closed_reason'])}" if question.get("closed_reason") else None,
        question.get("content_license"),
        None if question["answer_count"] else "no answers",
    )
    yield from _post(question, comments.get(question["question_id"], []), access)
    for answer in answers:
        number, label = answer["answer_id"], "Accepted answer" if answer.get("is_accepted") else "Answer"
        yield composer.heading(f"{label} by {_signature(answer)}", 2, str(number), f"answer-{number}")
        yield from _post(answer, comments.get(number, []), access)


def _post(post: Post, comments: list[Post], access: Access) -> Iterator[Block]:
    yield from access.composer.html(post["body"], access.url, under=2)
    if comments:
        items = "".join(f"<li>{html.escape(_signature(comment))}: {comment['body']}</li>" for comment in comments)
        yield from access.composer.html(f"<p>Top comments:</p><ul>{items}</ul>", access.url, under=2)


def _signature(post: Post) -> str:
    return f"{_author(post)}, {_day(post)} (score {post['score']})"


def _author(post: Post) -> str:
    return html.unescape(post.get("owner", {}).get("display_name") or "a deleted account")


def _day(post: Post) -> str:
    return datetime.fromtimestamp(post["creation_date"], UTC).date().isoformat()
