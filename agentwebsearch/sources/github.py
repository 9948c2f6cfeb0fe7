"""GitHub: searching its repositories, and reading an issue, a pull request or a file."""

import dataclasses
import json
import re
import time
from collections.abc import Iterator
from urllib.parse import unquote

from agentwebsearch.core.dates import day_of
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.loose_json import Json
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_RETRY_AFTER, Request, Response
from agentwebsearch.extracting import formats
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block, Document, Style
from agentwebsearch.extracting.formats.base import Extracted, collect
from agentwebsearch.extracting.formats.markdown_document import from_markdown
from agentwebsearch.extracting.formats.plain import verbatim
from agentwebsearch.extracting.formats.sniffing import sniff
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.fetching.access import Access, require_success
from agentwebsearch.reading.page_readers import PageReader
from agentwebsearch.searching.engine import Cursor, Engine, Hit, ResultPage
from agentwebsearch.searching.query import SearchQuery

_API = "https://api.github.com"
_ACCEPT = "application/vnd.github+json"
PAGE_SIZE = 30
MAX_RESULTS = 1000
MAX_PAGES = 30

_QUOTED_DIFF_LINES = 6

_LARGE_FILE_POINTER = b"version https://git-lfs."
_DOCUMENTS = ("md", "markdown", "mdx", "csv", "tsv", "ipynb")
_PROSE = ("txt", "rst", "adoc")
_LANGUAGES = {"py": "python", "js": "javascript", "ts": "typescript", "rs": "rust", "rb": "ruby", "yml": "yaml"}


class GitHub(Engine):
    covers = "GitHub repositories"
    categories = frozenset({"web", "code"})
    filters = frozenset({"freshness"})
    operators = frozenset({"quotes", "OR"})
    max_query_length = 256
    interval = 6.0
    page_interval = 1.0
    scarce = True

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        words = f"{query.words} pushed:>={query.since:%Y-%m-%d}" if query.since else query.words
        return Request(
            url=f"{_API}/search/repositories",
            params={"q": words, "per_page": PAGE_SIZE, "page": cursor.page},
            headers={"Accept": _ACCEPT},
            identity="api",
        )

    def refuse_wall(self, response: Response) -> None:
        if response.status in (403, 429):
            wait = _seconds_to_reset(response) if response.retry_after is None else response.retry_after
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


class GitHubIssue(PageReader):
    """An issue or pull request with all its comments, of which the page shows only some."""

    pattern = re.compile(
        r"https?://(?:www\.)?github\.com/(?P<repository>[\w.-]+/[\w.-]+)/(?:issues|pull)/(?P<number>\d+)/?(?:\?.*)?"
    )

    def read(self, page: re.Match[str], access: Access, style: Style, deadline: Deadline) -> Extracted | None:
        repository, number = f"/repos/{page['repository']}", page["number"]
        issue = json.loads(_get(access, f"{repository}/issues/{number}").text)
        lists = [f"{repository}/issues/{number}/comments"] if issue["comments"] else []
        if issue.get("pull_request"):
            lists += [f"{repository}/pulls/{number}/reviews", f"{repository}/pulls/{number}/comments"]
        posts: list[Json] = []
        shortfall = None
        try:
            for path in lists:
                for batch in _batches(access, path):
                    posts += batch
        except Failure as failure:
            if not posts:
                return None
            shortfall = f"Comments are missing after the first {len(posts)}. {failure.detail}"
        composer = Composer(style, deadline)
        blocks, unwritten = collect(_blocks(issue, sorted(posts, key=_time), composer, page[0]), deadline)
        content = composer.content(blocks, title=issue["title"], author=_author(issue), published=day_of(_time(issue)))
        return Extracted(content, shortfall or unwritten)


def _get(access: Access, path: str, **params: int) -> Response:
    # GitHub counts these apart from searches, so using them up must not stop the engine for an hour.
    hourly_quota = access.fetcher.cooldowns["github_hourly_quota"]

    def check(response: Response) -> None:
        if response.headers.get("x-ratelimit-remaining") == "0":
            hourly_quota.start(_seconds_to_reset(response) or 0)
        require_success(response)

    hourly_quota.check()
    return access.get(f"{_API}{path}", params=params, accept=_ACCEPT, check=check)


def _seconds_to_reset(response: Response) -> float | None:
    reset = response.headers.get("x-ratelimit-reset", "")
    return min(max(1, round(int(reset) - time.time())), MAX_RETRY_AFTER) if reset.isdecimal() else None


def _batches(access: Access, path: str) -> Iterator[list[Json]]:
    for number in range(1, MAX_PAGES + 1):
        response = _get(access, path, per_page=100, page=number)
        yield json.loads(response.text)
        if 'rel="next"' not in response.headers.get("link", ""):
            return
    raise Failure("too_large", "No more are read of one thread.")


def _blocks(issue: Json, posts: list[Json], composer: Composer, url: str) -> Iterator[Block]:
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
    yield from _body(issue, composer, url)
    for post in posts:
        # Every comment on the code comes with an empty review.
        if post.get("body") or post.get("state") not in ("COMMENTED", "PENDING"):
            yield from _post(post, composer, url)


def _post(post: Json, composer: Composer, url: str) -> Iterator[Block]:
    if "diff_hunk" in post:
        action, anchor = f"Comment on {post['path']}", "discussion_r"
    elif "state" in post:
        action, anchor = f"Review ({post['state'].lower().replace('_', ' ')})", "pullrequestreview-"
    else:
        action, anchor = "Comment", "issuecomment-"
    yield composer.heading(f"{action} by {_signature(post)}", 2, f"{anchor}{post['id']}")
    if post.get("diff_hunk") and not post.get("in_reply_to_id"):
        lines = post["diff_hunk"].splitlines()[-_QUOTED_DIFF_LINES:]
        yield from composer.code("\n".join(lines), "diff")
    yield from _body(post, composer, url)


def _body(post: Json, composer: Composer, url: str) -> list[Block]:
    extracted = from_markdown(post.get("body") or "", url, composer.style, composer.deadline)
    composer.deadline.check("reading the thread")  # Or a body that was cut short would pass for whole.
    return composer.part(extracted.content, under=2)


def _signature(post: Json) -> str:
    role = post.get("author_association")
    suffix = f" ({role.lower()})" if role in ("OWNER", "MEMBER", "COLLABORATOR") else ""
    return f"{_author(post)}{suffix}, {_time(post)[:10]}"


def _author(post: Json) -> str:
    return str(post["user"]["login"]) if post.get("user") else "a deleted account"


def _time(post: Json) -> str:
    return str(post.get("created_at") or post.get("submitted_at") or "")


class GitHubFile(PageReader):
    """A file in a repository, without the page around it."""

    # A branch's name may hold slashes, so only GitHub can tell where it ends and the path begins.
    pattern = re.compile(
        r"https?://(?:www\.)?github\.com/(?P<repository>[\w.-]+/[\w.-]+)/blob/(?P<file>[^?/]+/[^?]+)(?:\?.*)?"
    )
    media_type = "text/plain"

    def read(
        self, page: re.Match[str], access: Access, style: Style, deadline: Deadline
    ) -> Extracted | Document | None:
        url = f"https://raw.githubusercontent.com/{page['repository']}/{page['file']}"
        response = access.get(url, accept="*/*", size_limit=formats.size_limit)
        if response.status != 200 or response.body.startswith(_LARGE_FILE_POINTER):
            return None
        name = unquote(page["file"].rpartition("/")[2])
        title = one_line(f"{name} in {page['repository']}", 300)
        extension = name.rpartition(".")[2].lower()
        response = dataclasses.replace(response, url=page[0])
        body_type = sniff(response)
        is_text = body_type.is_text or extension == "svg"
        if is_text and response.ending == "complete" and (extension not in _DOCUMENTS or "plain=1" in page[0]):
            return _source_file(response.text, title, extension, Composer(style, deadline))
        document = read_response(response, style, deadline, body_type=body_type)
        content = dataclasses.replace(document.content, title=document.content.title or title)
        return dataclasses.replace(document, content=content)


def _source_file(source: str, title: str, extension: str, composer: Composer) -> Extracted:
    language = _LANGUAGES.get(extension, extension if re.fullmatch(r"\w{1,12}", extension) else "")
    blocks = composer.part(verbatim(source), under=0) if extension in _PROSE else composer.code(source, language)
    return Extracted(composer.content(blocks, title=title))
