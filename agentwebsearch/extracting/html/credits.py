"""Where a page says who wrote it and when: its own works in structured data, and the lines round its heading."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from agentwebsearch.core.text import letters_of
from agentwebsearch.extracting.html.blocks import HEADINGS, TextBlock
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import has_type, listed, text_of, types_of, works_in

_REACH = 12
_LINES_ABOVE = 3
_LINES_AT_END = 6
_PARAGRAPH = 150
_MAX_WORKS = 20


class Credits:
    def __init__(self, page: ParsedPage, chosen: Sequence[bool], title: str | None) -> None:
        self.page = page
        self._chosen = chosen
        self._title = letters_of(title or "")

    @cached_property
    def works(self) -> list[dict[str, Any]]:
        """The page's own article or the like in JSON-LD, and then the page itself."""
        pages = [item for item in self.page.json_ld if any(kind.endswith("Page") for kind in types_of(item))]
        return [*self._own(self.page.json_ld), *pages[:3]]

    @cached_property
    def marked_works(self) -> list[dict[str, Any]]:
        """The same in microdata, where properties often stand outside every item."""
        items = self.page.microdata
        pages = [item for item in items if not types_of(item) or has_type(item, "WebPage")]
        # Several values there belong to several teasers or comments.
        unshared = [{key: value for key, value in item.items() if len(listed(value)) == 1} for item in pages[:3]]
        return [*self._own(items), *unshared]

    def _own(self, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Without the articles that a page lists, and the reviews of a product."""
        works = works_in(items)[:_MAX_WORKS]
        if any(has_type(item, "Product") for item in items):
            works = [work for work in works if not has_type(work, "Review")]
        if len(works) < 2:
            return works
        names = [letters_of(text_of(work.get("headline") or work.get("name")) or "") for work in works]
        own = [work for work, name in zip(works, names, strict=True) if name and self._is_title(name)]
        unnamed = [work for work, name in zip(works, names, strict=True) if not name]
        return own + unnamed[:1] if own or len(set(names) - {""}) > 2 else works

    def _is_title(self, key: str) -> bool:
        return bool(self._title) and (key in self._title or self._title in key)

    @cached_property
    def heading_at(self) -> int:
        """The block that shows the title, or else the `h1` before the text."""
        blocks = self.page.blocks
        for at, block in enumerate(blocks):
            if block.box.tag in ("h1", "h2") and len(block.text) < 300 and letters_of(block.text) == self._title:
                return at
        start = self._text_start(0)
        return next((at for at in range(start, -1, -1) if blocks and blocks[at].tag == "h1"), max(0, start - _REACH))

    def _text_start(self, first: int) -> int:
        blocks = self.page.blocks
        return next((at for at in range(first, len(blocks)) if self._chosen[at] and len(blocks[at].text) > 80), first)

    @cached_property
    def opening(self) -> list[int]:
        """The short blocks where a byline stands: after the heading, just above it, and before the first paragraph."""
        blocks, heading = self.page.blocks, self.heading_at
        start = self._text_start(heading)
        # From another article's linked heading on, names and dates are that article's.
        end = next(
            (at for at in range(heading + 1, min(len(blocks), start + _REACH, heading + 200)) if self._is_teaser(at)),
            len(blocks),
        )
        near = [
            *range(heading + 1, heading + _REACH),
            *range(heading - 1, heading - 1 - _LINES_ABOVE, -1),
            *range(start - 1, max(heading - 1, start - 2 * _REACH), -1),
            start,
        ]
        return [at for at in dict.fromkeys(near) if 0 <= at < end and len(blocks[at].text) < _PARAGRAPH]

    @cached_property
    def closing(self) -> list[int]:
        """The short blocks after the last paragraph, where blogs sign their posts."""
        blocks = self.page.blocks
        long = (at for at in range(len(blocks) - 1, -1, -1) if self._chosen[at] and len(blocks[at].text) > _PARAGRAPH)
        last = next(long, len(blocks))
        near = range(last + 1, min(len(blocks), last + 1 + _LINES_AT_END))
        if any(map(self._is_teaser, range(max(0, last - _LINES_ABOVE), near.stop))):
            return []
        return [at for at in near if len(blocks[at].text) < _PARAGRAPH]

    def _is_teaser(self, at: int) -> bool:
        block = self.page.blocks[at]
        is_linked = block.link_chars == len(block.text) > 25 and block.tag in HEADINGS
        return is_linked and not self._is_title(letters_of(block.text))


def names_of(block: TextBlock) -> str:
    """What the page's author called the block, its first inline elements and the box around it."""
    return f"{block.box.names} {block.inline_names} {block.box.parent.names if block.box.parent else ''}"
