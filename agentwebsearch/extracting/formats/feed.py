"""RSS and Atom: each entry under its title, with its date, author, link and body."""

import html
import itertools
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import absolute
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, collect
from agentwebsearch.extracting.formats.feed_limits import parse_within_limits
from agentwebsearch.extracting.formats.plain import Xml, verbatim

# The parser cannot be interrupted, so it gets a few entries at a time, and never too many tags at once.
_BATCH_CHARS = 100_000
_MAX_TAGS = 50_000
_MAX_FRAME_CHARS = 200_000
_ROOT = re.compile(r"<(?:rss|(?:atom:)?feed|rdf:RDF)[\s>]", re.IGNORECASE)
_ENTRY_END = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|(</(?:item|(?:atom:)?entry)\s*>)", re.DOTALL)
_ENTRY_START = re.compile(r"<(?:item|(?:atom:)?entry)[\s>]")


class Feed(DocumentFormat):
    media_type = "application/xml"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        # From the root on: without the document type, no entity is defined and none can be expanded.
        root = _ROOT.search(response.text)
        batches = _batches(response.text[root.start() :]) if root else None
        first = parse_within_limits(next(batches), response.url) if batches else None
        if not batches or not first or not (first.entries or first.feed.get("title")):
            return Xml().read(response, style, deadline)
        later = (entry for batch in batches for entry in parse_within_limits(batch, response.url).entries)
        composer = Composer(style, deadline)
        blocks, shortfall = collect(_blocks(first.feed, itertools.chain(first.entries, later), composer), deadline)
        content = composer.content(
            blocks,
            title=_words(first.feed.get("title_detail"), composer),
            author=first.feed.get("author"),
            published=_day(first.feed),
            language=first.feed.get("language"),
        )
        return Extracted(content, shortfall, None if first.entries else "The feed has no entries.")


def _batches(text: str) -> Iterator[str] | None:
    """Small feeds that hold the entries between them; None when the text cannot be split so."""
    first = _ENTRY_START.search(text)
    cuts = [first.start() if first else len(text)]
    last = cuts[0]
    for match in _ENTRY_END.finditer(text, last):
        if match[1]:
            last = match.end()
            if last - cuts[-1] > _BATCH_CHARS:
                cuts.append(last)
    # What follows the last whole entry closes the feed, unless the feed was cut off inside another.
    if _ENTRY_START.search(text, last):
        last = len(text)
    spans = list(itertools.pairwise([*cuts, last]))
    opening, closing = text[: cuts[0]], text[last:]
    if len(opening) + len(closing) > _MAX_FRAME_CHARS or any(text.count("<", *span) > _MAX_TAGS for span in spans):
        return None
    return (opening + text[start:end] + closing for start, end in spans)


def _blocks(feed: Any, entries: Iterable[Any], composer: Composer) -> Iterator[Block]:
    yield from _body(feed.get("subtitle_detail"), None, composer)
    for entry in entries:
        link = absolute(entry.get("link", ""))
        yield composer.heading(_words(entry.get("title_detail"), composer) or "Untitled", 2)
        yield from composer.byline(_day(entry), entry.get("author"), link=link)
        bodies = [*entry.get("content", []), entry.get("summary_detail")]
        yield from _body(max(filter(None, bodies), key=lambda body: len(body["value"]), default=None), link, composer)
        for enclosure in entry.get("enclosures", []):
            if address := absolute(enclosure.get("href", "")):
                yield from composer.byline("Attachment", enclosure.get("type"), link=address)


def _body(body: Any, link: str | None, composer: Composer) -> list[Block]:
    if not body:
        return []
    if "html" in body["type"] and re.search("[<&]", body["value"]):
        return composer.html(body["value"], link or body["base"] or None, under=2)
    return composer.part(verbatim(body["value"]), under=2)


def _words(title: Any, composer: Composer) -> str:
    if not title:
        return ""
    text = str(title["value"])
    if "html" not in title["type"]:
        return text
    return composer.words(text) if "<" in text else html.unescape(text)


def _day(item: Any) -> str | None:
    moment = next((item[key] for key in ("published_parsed", "updated_parsed") if item.get(key)), None)
    return time.strftime("%Y-%m-%d", moment) if moment else None
