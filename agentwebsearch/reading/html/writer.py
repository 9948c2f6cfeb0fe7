"""The one writer: chosen blocks to Markdown or plain text, in the lists, quotes and tables that they stood in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.document import Block, BlockKind, Style
from agentwebsearch.reading.html import markdown, tables
from agentwebsearch.reading.html.blocks import HEADINGS, Box, TextBlock
from agentwebsearch.reading.html.code import code_language
from agentwebsearch.reading.html.inline import InlineWriter
from agentwebsearch.reading.html.page import ParsedPage
from agentwebsearch.text import one_line
from agentwebsearch.urls import absolute

MAX_NESTING = 8
_MAX_HEADING_LENGTH = 300
_MAX_BLOCKS_IN_CARD = 3
_ANCHOR_REACH = 6
_BLOCKS_PER_CHECK = 512


@dataclass(frozen=True, slots=True)
class _Context:
    containers: tuple[Box, ...] = ()
    """The list items and quotes around a box, outermost first."""
    level: int = 0
    """Of the heading that it is, or is in."""


def write(page: ParsedPage, chosen: Sequence[bool], style: Style, deadline: Deadline | None = None) -> list[Block]:
    """The chosen blocks of a page, and the pictures that stand between two of them."""
    return _Writer(page, style).write(chosen, deadline)


class _Writer:
    def __init__(self, page: ParsedPage, style: Style) -> None:
        self.page = page
        self.layout = page.layout
        self.is_markdown = style.format == "markdown"
        self.is_whole_page = style.extractor == "full"
        self.inline = InlineWriter(style, _base_url(page))
        self.plain = InlineWriter(Style(format="text"), None)
        self.contexts: dict[Box, _Context] = {}
        self.markers: dict[Box, str] = {}
        """Of the list items begun so far."""
        self.numbers: dict[Box | None, dict[int, int]] = {}
        self.previous: tuple[Box, ...] = ()
        self.anchors: list[str] = []
        self.written: list[Block] = []

    def write(self, chosen: Sequence[bool], deadline: Deadline | None) -> list[Block]:
        blocks = self.layout.blocks
        table_at = {table.first: table for table in tables.data_tables(self.layout)}
        resume_at = 0
        for at, block in enumerate(blocks):
            if deadline and not at % _BLOCKS_PER_CHECK:
                deadline.check("writing the page's text")
            if at < resume_at:
                continue
            table = table_at.get(at)
            if table and any(chosen[table.first : table.end]):
                self.add_table(table)
                resume_at = table.end
                continue
            self.anchors = self.anchors_of(at, chosen)
            if self.is_whole_page or (at and chosen[at - 1] and (chosen[at] or self.shares_parent(at))):
                self.add_pictures(at)
            if chosen[at] and not self.names_language(at, chosen):
                self.add_block(block)
        if self.is_whole_page or not blocks or (chosen[-1] and self.shares_parent(len(blocks))):
            self.add_pictures(len(blocks))
        return self.written

    def anchors_of(self, at: int, chosen: Sequence[bool]) -> list[str]:
        """A block's ids. Those of a block left out just before it, such as a title or a byline, lead here too."""
        blocks = self.layout.blocks
        if not chosen[at]:
            return []
        start = at
        while start > max(0, at - _ANCHOR_REACH) and not chosen[start - 1]:
            start -= 1
        return [anchor for block in blocks[start : at + 1] for anchor in block.anchors]

    def names_language(self, at: int, chosen: Sequence[bool]) -> bool:
        """Whether a block is the label over a code block, which the fence repeats."""
        block, *after = self.layout.blocks[at : at + 2]
        if not (self.is_markdown and after and after[0].is_code and chosen[at + 1]) or block.is_code:
            return False
        return not self.context(block.box).level and block.text.lower() == code_language(after[0].node)

    def shares_parent(self, at: int) -> bool:
        """Whether the pictures before block `at` close the section that the block before them is in."""
        pictures = self.layout.pictures.get(at)
        if not pictures:
            return False
        section = self.layout.blocks[at - 1].box.parent
        parent = pictures[0].box.parent
        return section is not None and section.tag != "body" and section in (pictures[0].box, parent)

    def add_pictures(self, at: int) -> None:
        for picture in self.layout.pictures.get(at, ()):
            text = self.inline.write(picture)
            if text and not (self.written and self.written[-1].text.endswith(text)):
                anchors, self.anchors = self.anchors, []
                self.add(text, "paragraph", self.context(picture.box).containers)
                self.anchors = anchors

    def add_block(self, block: TextBlock) -> None:
        context = self.context(block.box)
        if block.is_code:
            text = markdown.fenced(block.text, code_language(block.node)) if self.is_markdown else block.text
            self.add(text, "code", context.containers)
        elif context.level and len(block.text) <= _MAX_HEADING_LENGTH:
            self.add_heading(block, context)
        elif text := self.inline.write(block):
            if self.is_markdown:
                text = markdown.escape_line_starts(text).replace("\n", "  \n")
            innermost = context.containers[-1].tag if context.containers else ""
            kind: BlockKind = "list_item" if innermost == "li" else "quote" if innermost else "paragraph"
            self.add(text, kind, context.containers)

    def add_heading(self, block: TextBlock, context: _Context) -> None:
        words = one_line(self.plain.write(block, is_heading=True))
        if not words:
            return
        text = words
        if self.is_markdown:
            text = self.inline.write(block, is_heading=True).replace("\n", " ")
            text = "#" * context.level + " " + re.sub(r"(?<!\S)(?=#++$)", r"\\", text)
        self.add(text, "heading", context.containers)
        self.written[-1] = replace(self.written[-1], level=context.level, heading=words)

    def add_table(self, table: Box) -> None:
        texts: dict[int, list[str]] = defaultdict(list)
        cells: dict[Box, Box | None] = {table: None}
        anchors: list[str] = []
        for at in range(table.first, table.end + 1):
            own = self.layout.blocks[at : min(at + 1, table.end)]
            for block in (*self.layout.pictures.get(at, ()), *own):
                anchors += block.anchors
                if cell := _cell_of(block.box, cells):
                    texts[cell.node.mem_id].append(self.cell_text(block))
                elif block.text:  # The caption.
                    self.anchors, anchors = anchors, []
                    self.add_block(block)
        separator = "<br>" if self.is_markdown else " "
        joined = {cell: separator.join(filter(None, lines)).replace("\n", separator) for cell, lines in texts.items()}
        rows, has_header = tables.grid(table.node, joined, self.page.visibility)
        if rows:
            self.anchors = anchors
            self.add(self.table_text(rows, has_header), "table", self.context(table).containers)

    def cell_text(self, block: TextBlock) -> str:
        if not self.is_markdown:
            return block.text if block.is_code else self.inline.write(block)
        text = markdown.code_span(block.text.strip()) if block.is_code else self.inline.write(block)
        return text.replace("|", "\\|")

    def table_text(self, rows: list[list[str]], has_header: bool) -> str:
        if not self.is_markdown:
            return "\n".join("\t".join(row).rstrip() for row in rows)
        # Markdown insists on a header. A first row in bold is one; a list of names and values has none.
        if not has_header and len(rows[0]) <= 2 and not all(cell.startswith("**") for cell in rows[0]):
            rows = [[""] * len(rows[0]), *rows]
        rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def add(self, text: str, kind: BlockKind, containers: tuple[Box, ...]) -> None:
        shared = 0
        while shared < min(len(containers), len(self.previous)) and containers[shared] is self.previous[shared]:
            shared += 1
        first_margin = "".join(self.margin(box, may_begin=True) for box in containers)
        margins = [self.margin(box) for box in containers]
        if containers:
            margin = "".join(margins)
            first, *rest = text.split("\n")
            text = "\n".join([first_margin + first, *(margin + line if line else margin.rstrip() for line in rest)])
        is_tight = self.continues_list(containers, shared)
        gap = "\n" if is_tight else f"\n{''.join(margins[:shared]).rstrip()}\n"
        self.written.append(Block(text, kind, gap, anchors=tuple(dict.fromkeys(self.anchors))))
        self.previous, self.anchors = containers, []

    def continues_list(self, containers: tuple[Box, ...], shared: int) -> bool:
        if shared == len(containers) or containers[shared].tag != "li":
            return False
        item = containers[shared]
        if shared < len(self.previous):
            return self.previous[shared].parent is item.parent
        # Right below a paragraph, only a bullet or the number 1 starts a list.
        is_nested = shared > 0 and containers[shared - 1].tag == "li" and self.written[-1].kind == "list_item"
        return is_nested and self.markers[item] in ("- ", "1. ")

    def margin(self, container: Box, *, may_begin: bool = False) -> str:
        if container.tag != "li":
            return "> " if self.is_markdown else ""
        if may_begin and container not in self.markers:
            self.markers[container] = self.marker(container)
            return self.markers[container] if self.is_markdown else ""
        return " " * len(self.markers[container]) if self.is_markdown else ""

    def marker(self, item: Box) -> str:
        holder = item.parent
        if holder is None or holder.tag != "ol":
            return "- "
        if holder not in self.numbers:
            self.numbers[holder] = dict(_numbered(holder))
        return f"{self.numbers[holder].get(item.node.mem_id, 1)}. "

    def context(self, box: Box) -> _Context:
        unknown = []
        current: Box | None = box
        while current is not None and current not in self.contexts:
            unknown.append(current)
            current = current.parent
        context = self.contexts[current] if current else _Context()
        for inner in reversed(unknown):
            if inner.tag in HEADINGS:
                context = _Context(context.containers, HEADINGS[inner.tag])
            elif len(context.containers) < MAX_NESTING and (inner.tag == "blockquote" or self.is_list_item(inner)):
                context = _Context((*context.containers, inner), context.level)
            self.contexts[inner] = context
        return context

    def is_list_item(self, box: Box) -> bool:
        """Posts, cards and whole sections are often `li` too, but read better without a bullet and a margin."""
        if box.tag != "li":
            return False
        if box.parent is not None and box.parent.tag == "ol" and not box.classes:
            return True
        blocks = self.layout.blocks[box.first : min(box.end, box.first + 20)]
        in_boxes = sum(block.box is not box and block.tag not in ("p", "li", "pre") for block in blocks)
        return in_boxes <= _MAX_BLOCKS_IN_CARD and not any(block.tag in HEADINGS for block in blocks)


def _base_url(page: ParsedPage) -> str | None:
    base = page.tree.head.css_first("base[href]") if page.tree.head else None
    return (absolute(base.attrs.sget("href"), page.url) if base else None) or page.url


def _cell_of(box: Box, known: dict[Box, Box | None]) -> Box | None:
    path = []
    current: Box | None = box
    while current is not None and current not in known and current.tag not in ("td", "th"):
        path.append(current)
        current = current.parent
    cell = known.get(current, current) if current else None
    known.update(dict.fromkeys(path, cell))
    return cell


def _numbered(holder: Box) -> Iterable[tuple[int, int]]:
    """The `mem_id` and the number of each item of an ordered list."""
    items = [item for item in holder.node.iter() if item.tag == "li"]
    attributes = holder.node.attributes
    step = -1 if "reversed" in attributes else 1
    number = _whole_number(attributes.get("start"), len(items) if step < 0 else 1)
    for item in items:
        number = _whole_number(item.attributes.get("value"), number)
        yield item.mem_id, max(0, number)
        number += step


def _whole_number(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"[0-9]{1,8}", value) else default
