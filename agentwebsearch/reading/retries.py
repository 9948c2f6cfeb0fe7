"""When a page is asked for again: once after a failure that usually passes, and once for HTML in place of Markdown."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from ada_url import URL

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import joined
from agentwebsearch.exchange import Response
from agentwebsearch.extracting import formats
from agentwebsearch.extracting.document import Document, Verdict
from agentwebsearch.fetching.hosts import MAX_SECONDS_WAITED

_PAUSE_SECONDS = 0.3
_LEAST_SECONDS_TO_ASK = 0.5
# 520 to 524 are a CDN's words for 502 and 504.
_TRANSIENT_STATUSES = frozenset({408, 502, 503, 504, 520, 521, 522, 523, 524})
_STATUS_OF_BROKEN_MARKDOWN = {404: "not_found", 406: "blocked", 500: "unavailable"}
_LITTLE_MARKDOWN_CHARS = 200
_MAX_NOTICE_CHARS = 3000
_NOT_FOUND = re.compile(r"\b404\b|\bnot found\b", re.IGNORECASE)
_MARKDOWN_FILES = (".md", ".markdown", ".mdx")


@dataclass(frozen=True)
class Attempt:
    """What came of asking for a page once."""

    document: Document
    response: Response | None = None
    was_dropped: bool = False

    def with_note(self, note: str | None) -> "Attempt":
        verdict = self.document.verdict
        return self.with_verdict(dataclasses.replace(verdict, detail=joined(verdict.detail, note)))

    def with_verdict(self, verdict: Verdict) -> "Attempt":
        return dataclasses.replace(self, document=dataclasses.replace(self.document, verdict=verdict))


def fetch_with_retries(url: str, fetch: Callable[[str], Attempt], deadline: Deadline) -> Attempt:
    """`fetch` asks for the page with a given `Accept` header. It is called three times at most."""
    first = fetch(formats.ACCEPT)
    attempt = retried(first, lambda: fetch(formats.ACCEPT), deadline)
    if not _is_broken_markdown(attempt, url) or deadline.remaining < _LEAST_SECONDS_TO_ASK:
        return attempt
    html = fetch(formats.ACCEPT_HTML)
    if not _is_transient(first):
        html = retried(html, lambda: fetch(formats.ACCEPT_HTML), deadline)
    return _markdown_or_html(attempt, html)


def retried(first: Attempt, ask: Callable[[], Attempt], deadline: Deadline) -> Attempt:
    """The better of two attempts if the first met a failure that usually passes, and there is time for another."""
    pause = max(_PAUSE_SECONDS, first.document.verdict.retry_after or 0)
    has_time = deadline.remaining >= 2 * pause + _LEAST_SECONDS_TO_ASK
    if not (_is_transient(first) and pause <= MAX_SECONDS_WAITED and has_time and deadline.sleep(pause)):
        return first
    second = ask()
    if second.document.verdict.status == "ok":
        return second
    return first if _size(first) > _size(second) or _is_unanswered(second) else second


def _is_transient(attempt: Attempt) -> bool:
    """A wall has its own status, whatever HTTP status it came with."""
    response = attempt.response
    if response is None:
        return attempt.was_dropped
    broke_off = response.status < 300 and response.ending == "cut_off" and not response.damage
    is_plain_failure = attempt.document.verdict.status in ("unavailable", "partial")
    return is_plain_failure and (broke_off or response.status in _TRANSIENT_STATUSES)


def _is_broken_markdown(attempt: Attempt, url: str) -> bool:
    """Whether the answer may be the fault of a site's Markdown route, while its HTML works."""
    response, document, verdict = attempt.response, attempt.document, attempt.document.verdict
    if response is None or verdict.retry_after:
        return False
    if response.status in _STATUS_OF_BROKEN_MARKDOWN:
        is_ban = verdict.status == "blocked" and not verdict.browser_may_help and bool(response.body.strip())
        return verdict.status == _STATUS_OF_BROKEN_MARKDOWN[response.status] and not is_ban
    if response.status >= 300 or verdict.status not in ("ok", "not_found") or not _may_be_negotiated(response, url):
        return False
    text = document.content.text
    opening = f"{document.content.title or ''} {text[:_LITTLE_MARKDOWN_CHARS]}"
    return len(text) < _LITTLE_MARKDOWN_CHARS or (len(text) < _MAX_NOTICE_CHARS and bool(_NOT_FOUND.search(opening)))


def _may_be_negotiated(response: Response, url: str) -> bool:
    """Whether it is Markdown, or nothing, because we asked for that. A Markdown file may be as short as it likes."""
    if _is_markdown_file(url):
        return False
    if response.media_type.endswith("markdown") or not response.body.strip():
        return True
    varies = "accept" in response.headers.get("vary", "").lower().replace(",", " ").split()
    return _is_markdown_file(response.url) or (varies and response.media_type == "text/plain")


def _is_markdown_file(url: str) -> bool:
    return URL(url).pathname.lower().endswith(_MARKDOWN_FILES)


def _markdown_or_html(markdown: Attempt, html: Attempt) -> Attempt:
    status = html.document.verdict.status
    if _is_unanswered(html):
        return markdown.with_note("Asking for HTML in place of Markdown brought no answer.")
    if not _size(markdown):
        return html
    if status in ("needs_javascript", "unavailable", "timeout"):
        detail = f"This is the little Markdown that the site gave. Of its HTML: {html.document.verdict.detail}"
        return markdown.with_verdict(dataclasses.replace(html.document.verdict, status="partial", detail=detail))
    has_no_html = html.document.http_status == HTTPStatus.NOT_ACCEPTABLE or (status == "ok" and not _size(html))
    return markdown if has_no_html else html


def _is_unanswered(attempt: Attempt) -> bool:
    return attempt.response is None and attempt.document.verdict.status in ("unavailable", "timeout")


def _size(attempt: Attempt) -> int:
    return len(attempt.document.content.text)
