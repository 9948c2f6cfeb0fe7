"""One document from the blocks of its pages."""

from collections.abc import Iterator
from typing import Any

from agentwebsearch.core.markdown import escape
from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.document import Block, Style
from agentwebsearch.extracting.formats.pdf.headings import Bookmark, body_font, mark_headings
from agentwebsearch.extracting.formats.pdf.hyphens import Spelling
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock
from agentwebsearch.extracting.formats.pdf.running_heads import without_running_heads


def joined_pages(pages: dict[int, list[PageBlock]], bookmarks: list[Any], style: Style) -> Iterator[Block]:
    everything = [block for blocks in pages.values() for block in blocks]
    body, spelling = body_font(everything), Spelling(block.text for block in everything)
    kept = without_running_heads(pages, body.size)
    unmatched = mark_headings(kept, [Bookmark(*bookmark) for bookmark in bookmarks], body)
    chapters = {mark.page: mark for mark in sorted(unmatched, key=lambda mark: mark.depth)[::-1]}
    has_outline = sum(bool(block.heading_level) for block in everything) * 10 >= len(pages)
    for number, blocks in kept.items():
        yield _marker(number, chapters.get(number), has_outline, style)
        if not pages[number]:
            yield Block("[No text on this page]")
        depth, is_bulleted = -1, False
        for block in blocks:
            if block.heading_level and block.plain:
                title, level, depth = spelling.resolved(block.plain), block.heading_level, -1
                text = f"{'#' * level} {escape(title)}" if style.format == "markdown" else title
                yield Block(text, "heading", level=level, heading=title)
            elif block.kind == "list_item":
                is_same_list = depth >= 0 and (block.depth > 0 or is_bulleted == block.text.startswith("- "))
                gap, depth = "\n" if is_same_list else "\n\n", min(block.depth, depth + 1)
                is_bulleted = is_bulleted if depth else block.text.startswith("- ")
                indent = "    " * depth
                yield Block(indent + spelling.resolved(block.text).replace("\n", f"\n{indent}"), "list_item", gap)
            else:
                depth = -1
                yield Block(spelling.resolved(block.text), block.kind)


def _marker(number: int, chapter: Bookmark | None, has_outline: bool, style: Style) -> Block:
    """It ranks below all headings, and is in the outline only for want of them or to stand for a bookmark."""
    anchors = (f"page={number}",)
    if chapter and (title := one_line(chapter.title, 80)):
        shown = escape(title, in_label=True) if style.format == "markdown" else title
        label = f"Page {number}: {title}"
        return Block(f"[Page {number}: {shown}]", "heading", level=chapter.depth + 1, heading=label, anchors=anchors)
    return Block(
        f"[Page {number}]", "heading", level=6, heading="" if has_outline else f"Page {number}", anchors=anchors
    )
