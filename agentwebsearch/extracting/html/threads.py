"""Forum threads that a page carries as data for its scripts to show."""

import html
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from agentwebsearch.core.dates import iso_date
from agentwebsearch.extracting.html.structured import has_type, listed, name_of, text_of

_REPLY_KEYS = ("acceptedAnswer", "suggestedAnswer", "comment")
_REGULAR_POST = 1


@dataclass(frozen=True, slots=True)
class Post:
    author: str | None
    date: str | None
    markup: str
    anchor: str = ""


def embedded_posts(tree: LexborHTMLParser, json_ld: list[dict[str, Any]]) -> list[Post]:
    return list(_discourse_posts(tree)) or list(_schema_posts(json_ld))


def as_html(posts: list[Post]) -> str:
    sections = []
    for post in posts:
        byline = f"<b>{html.escape(post.author or '')}</b> {post.date or ''}"
        sections.append(f'<article id="{html.escape(post.anchor)}"><p>{byline}</p><div>{post.markup}</div></article>')
    return "".join(sections)


def _discourse_posts(tree: LexborHTMLParser) -> Iterator[Post]:
    holder = tree.css_first("#data-preloaded")
    if holder is None:
        return
    try:
        preloaded = json.loads(holder.attributes.get("data-preloaded") or holder.text())
        topics = [json.loads(value) for key, value in preloaded.items() if key.removeprefix("topic_").isdigit()]
        posts = [post for topic in topics for post in topic["post_stream"]["posts"] if isinstance(post, dict)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return
    for post in posts:
        markup = post.get("cooked")
        if isinstance(markup, str) and not post.get("hidden") and post.get("post_type", _REGULAR_POST) == _REGULAR_POST:
            date = iso_date(text_of(post.get("created_at")))
            yield Post(text_of(post.get("username")), date, markup, f"post_{post.get('post_number')}")


def _schema_posts(json_ld: list[dict[str, Any]]) -> Iterator[Post]:
    """Only a discussion's own types count: an article's `articleBody` may be text that visitors must pay for."""
    entities = [*json_ld, *(entity for item in json_ld for entity in listed(item.get("mainEntity")))]
    questions = [entity for item in json_ld if has_type(item, "QAPage") for entity in listed(item.get("mainEntity"))]
    pending = [entity for entity in entities if has_type(entity, "DiscussionForumPosting")][:1] or questions[:1]
    while pending:
        item = pending.pop()
        if not isinstance(item, dict):
            continue
        if isinstance(text := item.get("text"), str) and text.strip():
            date = iso_date(text_of(item.get("datePublished") or item.get("dateCreated")))
            markup = text if "</" in text else html.escape(html.unescape(text)).replace("\n", "<br>")
            yield Post(name_of(item.get("author")), date, markup)
        pending.extend(reversed([reply for key in _REPLY_KEYS for reply in listed(item.get(key))]))
