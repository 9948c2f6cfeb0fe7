"""A GitHub issue or pull request with all its comments, of which the page shows only some."""

import json
import re
import time
from collections.abc import Iterator
from typing import Any

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.reading.document import Block, Document
from agentwebsearch.reading.formats.markdown import from_markdown
from agentwebsearch.reading.formats.outcome import collect, iso_date
from agentwebsearch.sites.access import Access, require_whole

ORIGIN = "https://api.github.com"
PAGE = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<repository>[\w.-]+/[\w.-]+)/(?:issues|pull)/(?P<number>\d+)/?(?:\?.*)?"
)
MAX_PAGES = 30

_QUOTED_DIFF_LINES = 6

Post = dict[str, Any]


def read(page: re.Match[str], access: Access) -> Document | None:
    repository, number = f"/repos/{page['repository']}", page["number"]
    issue = json.loads(_get(access, f"{repository}/issues/{number}").text)
    lists = [f"{repository}/issues/{number}/comments"] if issue["comments"] else []
    if issue.get("pull_request"):
        lists += [f"{repository}/pulls/{number}/reviews", f"{repository}/pulls/{number}/comments"]
    posts: list[Post] = []
    shortfall = None
    try:
        for path in lists:
            for batch in _batches(access, path):
                posts += batch
    except Failure as failure:
        if not posts:
            return None
        shortfall = f"Comments are missing after the first {len(posts)}. {failure.detail}"
    blocks, unwritten = collect(_blocks(issue, sorted(posts, key=_time), access), access.deadline)
    content = access.composer.content(
        blocks, title=issue["title"], author=_author(issue), published=iso_date(_time(issue))
    )
    return access.document(content, "application/json", shortfall or unwritten)


def _get(access: Access, path: str, **params: int) -> Response:
    response = access.get("github", ORIGIN, path, accept="application/vnd.github+json", params=params)
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        access.rest("github", int(reset) - time.time())
    return require_whole(response)


def _batches(access: Access, path: str) -> Iterator[list[Post]]:
    for number in range(1, MAX_PAGES + 1):
        response = _get(access, path, per_page=100, page=number)
        yield json.loads(response.text)
        if 'rel="next"' not in response.headers.get("link", ""):
            return
    raise Failure("too_large", "No more are read of one thread.")


def _blocks(issue: Post, posts: list[Post], access: Access) -> Iterator[Block]:
    composer = access.composer
    pull_request = issue.get("pull_request")
    state = "merged" if pull_request and pull_request.get("merged_at") else issue["state"]
    reason = (issue.get("state_reason") or "").replace("_", " ") if state == "closed" else ""
    labels = ", ".join(label if isinstance(label, str) else label["name"] for label in issue.get("labels", []))
    yield composer.heading(issue["title"], 1, f"issue-{issue['id']}")
    yield from composer.byline(
        f"{'Pull request' if pull_request else 'Issue'} #{issue['number']}",
        f"{state} as {reason}" if reason else state,
        f"opened by {_signature(issue)}",
        labels and f"labels: {labels}",
    )
    yield from _body(issue, access)
    for post in posts:
        # Every comment on the code comes with an empty review.
        if post.get("body") or post.get("state") not in ("COMMENTED", "PENDING"):
            yield from _post(post, access)


def _post(post: Post, access: Access) -> Iterator[Block]:
    if "diff_hunk" in post:
        action, anchor = f"Comment on {post['path']}", "discussion_r"
    elif "state" in post:
        action, anchor = f"Review ({post['state'].lower().replace('_', ' ')})", "pullrequestreview-"
    else:
        action, anchor = "Comment", "issuecomment-"
    yield access.composer.heading(f"{action} by {_signature(post)}", 2, f"{anchor}{post['id']}")
    if post.get("diff_hunk") and not post.get("in_reply_to_id"):
        lines = post["diff_hunk"].splitlines()[-_QUOTED_DIFF_LINES:]
        yield from access.composer.code("\n".join(lines), "diff")
    yield from _body(post, access)


def _body(post: Post, access: Access) -> list[Block]:
    outcome = from_markdown(post.get("body") or "", access.url, access.style, access.deadline)
    access.deadline.check("reading the thread")  # Or a body that was cut short would pass for whole.
    return access.composer.part(outcome.content, under=2)


def _signature(post: Post) -> str:
    role = post.get("author_association")
    standing = f" ({role.lower()})" if role in ("OWNER", "MEMBER", "COLLABORATOR") else ""
    return f"{_author(post)}{standing}, {_time(post)[:10]}"


def _author(post: Post) -> str:
    return str(post["user"]["login"]) if post.get("user") else "a deleted account"


def _time(post: Post) -> str:
    return str(post.get("created_at") or post.get("submitted_at") or "")
