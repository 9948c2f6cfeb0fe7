"""Helpers for reading engines' HTML, and their RSS or Atom feeds."""

import time
from typing import Any
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.formats.feed_limits import parse_within_limits
from agentwebsearch.extracting.html.limits import QUICK_SEARCH_STEPS, check_markup
from agentwebsearch.searching.engine import Hit, check_size

_NEVER_SHOWN = ["style", "template", "svg"]


def parse_html(markup: str) -> LexborNode:
    check_size(markup)
    check_markup(markup, max_steps=QUICK_SEARCH_STEPS)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    tree.strip_tags(_NEVER_SHOWN)
    for script in tree.css("body script"):
        script.decompose()
    root = tree.root
    assert root is not None  # The parser supplies <html> where the markup has none.
    return root


def text_of(node: LexborNode | None, *selectors: str) -> str:
    """The node's text on one line; with selectors, that of the first one that finds any text inside it."""
    if node is None:
        return ""
    if not selectors:
        return " ".join(node.text().split())
    return next((text for selector in selectors for found in node.css(selector) if (text := text_of(found))), "")


def attribute(node: LexborNode | None, name: str) -> str:
    """The attribute's value; empty if it or the node is missing."""
    return (node.attributes.get(name) or "").strip() if node else ""


def text_without(node: LexborNode | None, selector: str) -> str:
    """The node's text, less that of the labels and links inside it that the selector finds."""
    text = text_of(node)
    for unwanted in node.css(selector) if node else ():
        text = text.replace(text_of(unwanted), "", 1)
    return text.strip()


def next_position(page: LexborNode, *, words: str, position: str, after: int) -> int | None:
    """Where the pager leads next: the least `position` beyond `after` in a link that has the `words` parameter.

    It reads no class and no label, so it holds across redesigns and languages.
    """
    links = (attribute(link, "href") for link in page.css(f"a[href*='{position}=']"))
    queries = (dict(parse_qsl(link.partition("?")[2])) for link in links)
    values = (query.get(position, "") for query in queries if words in query)
    return min((int(value) for value in values if value.isdecimal() and int(value) > after), default=None)


def html_to_text(markup: str | None) -> str:
    """The text of a fragment of HTML, such as an API's snippet.

    >>> html_to_text("a <b>tide</b> &amp; more")
    'a tide & more'
    """
    return text_of(parse_html(markup or ""))


def parse_feed(response: Response) -> Any:
    """An RSS or Atom response as feedparser reads it. Raises `unrecognized` for anything else."""
    check_size(response.text)
    feed = parse_within_limits(response.text)
    if not feed.get("version") or (feed.bozo and not feed.entries):
        raise Failure("unrecognized", "The engine's answer is not a feed; use another engine.")
    return feed


def hit_from(entry: Any) -> Hit:
    """The hit for one of a feed's `entries`."""
    published = entry.get("published_parsed")
    return Hit(
        url=entry.get("link", ""),
        title=_text(entry.get("title_detail")),
        snippet=_text(entry.get("summary_detail")),
        published=time.strftime("%Y-%m-%d", published) if published else None,
    )


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return html_to_text(detail.value) if "html" in detail.type else str(detail.value)
