"""Results that come as an RSS or Atom feed."""

import io
import time
from typing import Any

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.searching.engine import Hit
from agentwebsearch.searching.markup import plain


def parse_feed(response: Response) -> Any:
    import feedparser

    # Given anything but a stream, feedparser would take it for a URL or a file's name.
    feed = feedparser.parse(io.BytesIO(response.body), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version") or (feed.bozo and not feed.entries):
        raise Failure("unrecognized", "The engine's answer is not a feed; use another engine.")
    return feed


def hit_from(entry: Any) -> Hit:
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
    return plain(detail.value) if "html" in detail.type else str(detail.value)
