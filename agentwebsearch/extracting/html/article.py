"""trafilatura's reading of a page, as a choice among our blocks."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import visible
from agentwebsearch.extracting.html.blocks import Box, Layout, TextBlock

if TYPE_CHECKING:
    from lxml.html import HtmlElement
    from trafilatura.settings import Extractor

MAX_BLOCKS = 3000
"""trafilatura cannot be interrupted, and past this size it can take seconds, so it reads more in parts."""
_MAX_DEPTH = 60
_SHORT_TEXT = 40
_SEARCH_REACH = 20_000
_KEPT_ATTRIBUTES = ("class", "id", "role", "itemprop")


def choose(layout: Layout, deadline: Deadline | None = None) -> list[bool] | None:
    """trafilatura's own choice from the whole page; None if it finds nothing. Raises `Failure` (`timeout`)."""
    count = len(layout.blocks)
    parts = -(-count // MAX_BLOCKS)
    taken: set[int] = set()
    for part in range(parts):
        if deadline:
            deadline.check("choosing the page's main content")
        taken |= read_article(layout, range(count * part // parts, count * (part + 1) // parts), thorough=True)
    return [at in taken for at in range(count)] if taken else None


def read_article(layout: Layout, offered: Sequence[int], *, thorough: bool = False) -> set[int]:
    """Which of the offered blocks trafilatura takes for the article. `thorough` adds its fallbacks and comments."""
    import trafilatura

    blocks = [layout.blocks[at] for at in offered]
    document = trafilatura.bare_extraction(_tree_of(blocks), options=_options(thorough))
    if document is None or isinstance(document, dict):
        return set()
    pieces = [_squeezed(text) for body in (document.body, document.commentsbody) for text in body.itertext()]
    whole, known = "".join(pieces), set(pieces)
    taken, cursor = set(), 0
    for at, block in zip(offered, blocks, strict=True):
        text = _squeezed(block.text)
        # A short text could turn up by chance anywhere, so it must be a piece of its own or come next.
        reach = _SEARCH_REACH if len(text) > _SHORT_TEXT else _SHORT_TEXT
        found = whole.find(text[:200], cursor, cursor + reach + len(text))
        if found >= 0:
            cursor = found + len(text)
        if found >= 0 or text in known:
            taken.add(at)
    return taken


@functools.cache
def _options(thorough: bool) -> "Extractor":
    from trafilatura.settings import Extractor

    return Extractor(fast=not thorough, comments=thorough)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _tree_of(blocks: Sequence[TextBlock]) -> "HtmlElement":
    """The page cut down to these blocks, their links and the boxes around them."""
    from lxml.etree import SubElement
    from lxml.html import Element

    root = Element("html")
    elements: dict[Box | None, tuple[HtmlElement, int]] = {None: (root, 0)}
    for block in blocks:
        missing = []
        box: Box | None = block.box
        while box is not None and box not in elements:
            missing.append(box)
            box = box.parent
        element, depth = elements[box]
        for box in reversed(missing):
            if depth < _MAX_DEPTH or box is block.box:
                element = SubElement(element, "div" if "-" in box.tag or box.tag == "noscript" else box.tag)
                if box.names:
                    attributes = box.node.attributes
                    for name in _KEPT_ATTRIBUTES:
                        if value := attributes.get(name):
                            element.set(name, visible(value))
                depth += 1
            elements[box] = (element, depth)
        _append(element, block)
    return root


def _append(element: "HtmlElement", block: TextBlock) -> None:
    from lxml.etree import SubElement

    if block.box.end - block.box.first > 1 or block.tag in ("div", "body", "section", "article", "main", "center"):
        element = SubElement(element, "p") if block.tag != "p" else element
    # Only the share of linked text matters to trafilatura, not where in the block it is.
    link = SubElement(element, "a", href="/") if block.link_chars else None
    split = len(block.text) - block.link_chars
    if link is not None:
        link.text = block.text[split:]
    element.text = (element.text or "") + block.text[:split]
