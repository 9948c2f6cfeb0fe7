"""The one writer: chosen blocks to Markdown or plain text, in the lists, quotes and tables that they stood in."""

import dataclasses
import re
from collections import deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from agentwebsearch.core import markdown
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.document import Block, BlockKind, Style
from agentwebsearch.extracting.html import frames, icons, lists, tab_labels, tables
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, Frame, TextBlock, inherited
from agentwebsearch.extracting.html.code import code_language
from agentwebsearch.extracting.html.entry_marks import entry_marks
from agentwebsearch.extracting.html.inline import InlineWriter
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.table_writer import TableWriter

MAX_NESTING = 8
_MAX_HEADING_LENGTH = 300
_MAX_BLOCKS_IN_CARD = 3
_MAX_LANGUAGE_LENGTH = 20
_ANCHOR_REACH = 6
_ICON_REACH = 4
_FRAME_REACH = 2
_MAX_NAMES = 300
_BESIDE_CONTENT = frozenset({"nav", "aside", "footer", "dialog"})
_BESIDE_CONTENT_NAME = re.compile("sidebar|footer|modal|popup|comment|subscri|signup", re.IGNORECASE)
_BLOCKS_PER_CHECK = 512
_CONTEXT_TAGS = frozenset({"li", "blockquote", "dt", "dd", *lists.LIST_TAGS, *HEADINGS})
_OWN_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivxIVX]{1,5})[.)] ")


class _Context(NamedTuple):
    containers: tuple[Box, ...] = ()
    """The list items and quotes around a box, outermost first."""
    level: int = 0
    """Of the heading that it is, or is in."""
    entry: Box | None = None
    """The nearest term or definition of a definition list."""


_NO_CONTEXT = _Context()


class _Marker(NamedTuple):
    first: str
    """What starts a list item's first line."""
    rest: str
    """What starts its other lines."""


def write(
    page: ParsedPage,
    chosen: Sequence[bool],
    style: Style,
    deadline: Deadline | None = None,
    *,
    frame_urls: Collection[str] = (),
) -> list[Block]:
    """The chosen blocks of a page, the pictures and frames that stand among them, and the frames in `frame_urls`."""
    return _Writer(page, style, frame_urls).write(chosen, deadline)


def _is_in_toolbar(box: Box | None, at: int) -> bool:
    """Whether block `at` is a later one of the many that a heading holds when it is the title bar of a panel."""
    while box is not None and box.tag not in HEADINGS:
        box = box.parent
    return box is not None and box.end - box.first > _MAX_BLOCKS_IN_CARD and at > box.first


class _Writer:
    def __init__(self, page: ParsedPage, style: Style, frame_urls: Collection[str]) -> None:
        self.page = page
        self.has_links = style.format == "markdown" and style.links
        self.frames = deque(page.layout.frames)
        self.frame_urls = frame_urls
        self.written_frames: set[str] = set()
        self.layout = page.layout
        self.is_markdown = style.format == "markdown"
        self.is_whole_page = style.extractor == "full"
        self.inline = InlineWriter(style, page.base_url, self.layout.labels, len(page.source))
        self.plain = InlineWriter(Style(format="text"), None, self.layout.labels)
        self.counters = lists.Counters(page.visibility)
        self.tables = TableWriter(page, self.inline, self.counters, is_markdown=self.is_markdown)
        self.contexts: dict[Box, _Context] = {}
        self.markers: dict[Box, _Marker] = {}
        """Of the list items begun so far."""
        self.bullet = _Marker("- ", "  ") if self.is_markdown else _Marker("", "")
        self.quote = _Marker("> ", "> ") if self.is_markdown else _Marker("", "")
        self.previous: tuple[Box, ...] = ()
        self.terms: dict[Box | None, int] = {}
        """By definition list, how many blocks were written when its last term was."""
        self.anchors: list[str] = []
        self.written: list[Block] = []
        self.marks = entry_marks(self.layout)
        self.depth = 0
        self.is_term = False

    def write(self, chosen: Sequence[bool], deadline: Deadline | None) -> list[Block]:
        blocks, pictures = self.layout.blocks, self.layout.pictures
        table_at = {table.first: table for table in tables.data_tables(self.layout)}
        labels, bars = tab_labels.placed(tab_labels.labelled_sets(self.page), blocks, chosen)
        resume_at = 0
        for at, block in enumerate(blocks):
            if deadline and not at % _BLOCKS_PER_CHECK:
                deadline.check("writing the page's text")
            if at < resume_at or (at in bars and at not in table_at):
                continue
            if self.frames:
                self.add_frames(at, chosen)
            self.depth = self.marks.depths[at]
            for panel in labels.get(at, ()):
                self.add_tab_label(panel)
            table = table_at.get(at)
            if table and any(chosen[table.first : table.end]):
                self.add_table(table, with_pictures=self.is_whole_page or (at > 0 and chosen[at - 1]))
                resume_at = table.end
                continue
            lead = ""
            if at in pictures:
                is_wanted = self.is_whole_page or (at > 0 and chosen[at - 1] and (chosen[at] or self.shares_parent(at)))
                lead = self.add_pictures(at, is_wanted, may_lead=chosen[at])
            if chosen[at] and not self.names_language(at, chosen):
                self.anchors = block.anchors if at and chosen[at - 1] else self.anchors_of(at, chosen)
                self.is_term = at in self.marks.terms
                self.add_block(block, at, lead)
                self.is_term = False
        is_wanted = self.is_whole_page or not blocks or (chosen[-1] and self.shares_parent(len(blocks)))
        self.add_pictures(len(blocks), is_wanted, may_lead=False)
        self.add_frames(len(blocks), chosen)
        return self.written

    def add_frames(self, before: int, chosen: Sequence[bool]) -> None:
        """Add a link for each wanted frame that stands before this block."""
        while self.frames and self.frames[0].at <= before:
            frame = self.frames.popleft()
            url = frames.address_of(frame.node, self.page.base_url)
            if not url or url in self.written_frames:
                continue
            if url in self.frame_urls or (self.has_links and (self.is_whole_page or self.is_in_content(frame, chosen))):
                self.written_frames.add(url)
                title = frames.title_of(frame.node)
                label = f"Embedded: {title}" if title else "Embedded content"
                label = markdown.escape(label, in_label=True) if self.is_markdown else label
                text = f"[{label}]({markdown.destination(url)})" if self.has_links else label
                self.add_paragraph(text, self.context(frame.box).containers if frame.box else ())
                self.written[-1] = dataclasses.replace(self.written[-1], frame_url=url)

    def is_in_content(self, frame: Frame, chosen: Sequence[bool]) -> bool:
        """Whether it stands between chosen blocks, or the nearest box that has text is mostly chosen."""
        box = frame.box
        while box is not None and box.first == box.end:
            if box.tag in _BESIDE_CONTENT or _BESIDE_CONTENT_NAME.search(box.names[:_MAX_NAMES]):
                return False
            box = box.parent
        if (
            box is None
            or box.tag in ("main", "article")
            or (0 < frame.at < len(chosen) and all(chosen[frame.at - 1 : frame.at + 1]))
        ):
            return box is None or box.tag == "main" or any(chosen[box.first : box.end])
        blocks = self.layout.blocks
        near = range(max(box.first, frame.at - _FRAME_REACH), min(box.end, frame.at + _FRAME_REACH))
        if box.tag == "body":  # Scripts add their frames at its end.
            return (frame.at < len(blocks) and any(chosen[at] for at in near)) or len(near) == len(blocks) or chosen[-1]
        return any(chosen[at] or blocks[at].tag == "h1" for at in near)

    def anchors_of(self, at: int, chosen: Sequence[bool]) -> list[str]:
        """A block's ids. Those of a block left out just before it, such as a title or a byline, lead here too."""
        blocks = self.layout.blocks
        start = at
        while start > max(0, at - _ANCHOR_REACH) and not chosen[start - 1]:
            start -= 1
        return [anchor for block in blocks[start : at + 1] for anchor in block.anchors]

    def names_language(self, at: int, chosen: Sequence[bool]) -> bool:
        """Whether a block is the label over a code block, which the fence repeats."""
        if len(self.layout.blocks[at].text) > _MAX_LANGUAGE_LENGTH:
            return False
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

    def add_pictures(self, at: int, is_wanted: bool, *, may_lead: bool) -> str:
        """Add the pictures before block `at` if wanted, and return the icons that lead that block's line instead."""
        leads: list[str] = []
        for run in self.layout.pictures.get(at, ()):
            if self.tables.has_written(run):
                continue
            kinds = {span.kind for span in run.spans}
            if may_lead and ("image" not in kinds or not self.is_markdown) and self.leads_block(run.box, at):
                label = self.inline.write(run)
                leads.append(label if "checkbox" in kinds or len(label) < 2 else f"[{label}]")
            elif is_wanted and ("image" in kinds or self.stands_alone(run)) and (text := self.inline.write(run)):
                is_repeated = "image" in kinds and self.written and self.written[-1].text.endswith(text)
                if not is_repeated:
                    self.add_paragraph(text, self.context(run.box).containers)
        return "".join(f"{lead} " for lead in dict.fromkeys(leads) if lead)

    def leads_block(self, box: Box | None, at: int) -> bool:
        """Whether the icons in a box open the list item, or the small box, that block `at` is the first text of."""
        block = self.layout.blocks[at]
        for _ in range(_ICON_REACH):
            if box is None or box.tag == "li" or box.end > at:
                break
            box = box.parent
        if box is None or block.is_code or not box.first == at < box.end or self.context(block.box).level:
            return False
        return box.tag == "li" or box.end == at + 1

    def stands_alone(self, run: TextBlock) -> bool:
        """Whether icons with no words beside them say something: a state, a rating, or what a drawing shows."""
        labels = [self.layout.labels[span.node.mem_id] for span in run.spans if span.kind == "icon"]
        return any(icons.is_status(label) or (self.is_markdown and label.count(" ") > 2) for label in labels)

    def add_block(self, block: TextBlock, at: int, lead: str = "") -> None:
        context = self.context(block.box)
        if block.is_code:
            self.add_code(block, context.containers)
        elif at in self.marks.note_titles:
            self.add_note_title(block, context.containers)
        elif context.level and len(block.text) <= _MAX_HEADING_LENGTH and not _is_in_toolbar(block.box, at):
            self.add_heading(block, context)
        elif context.entry is not None and (context.entry.tag == "dt" or context.entry.first == at):
            self.add_entry(block, context.entry, context.containers, lead)
        elif text := self.inline.write(block):
            self.add_paragraph(lead + text, context.containers)

    def add_code(self, block: TextBlock, containers: tuple[Box, ...]) -> None:
        text = block.text
        if self.is_markdown:
            text = markdown.fenced(text, "diff" if block.is_diff else code_language(block.node))
        self.add(text, "code", containers)

    def add_paragraph(self, text: str, containers: tuple[Box, ...], start: str = "", gap: str | None = None) -> None:
        if self.is_markdown:
            text = start + markdown.escape_line_starts(text).replace("\n", "  \n")
        kind: BlockKind = "paragraph" if not containers else "list_item" if containers[-1].tag == "li" else "quote"
        self.add(text, kind, containers, gap)

    def add_entry(self, block: TextBlock, entry: Box, containers: tuple[Box, ...], lead: str) -> None:
        """A term is bold, and its definition follows after a colon on the next line, as in Pandoc's Markdown."""
        is_term = entry.tag == "dt" and len(block.text) <= _MAX_HEADING_LENGTH
        text = self.inline.write(block, is_heading=is_term)
        if not text:
            return
        if is_term and self.is_markdown:
            text = "\n".join(f"**{line}**" for line in text.split("\n"))
        is_definition = entry.tag == "dd" and entry.parent in self.terms and containers == self.previous
        follows_term = is_definition and self.terms[entry.parent] == len(self.written)
        self.add_paragraph(lead + text, containers, ": " if is_definition else "", "\n" if follows_term else None)
        if entry.tag == "dt":
            self.terms[entry.parent] = len(self.written)

    def add_note_title(self, block: TextBlock, containers: tuple[Box, ...]) -> None:
        """Bold, since as a heading it would also claim the text that follows the note."""
        if text := self.inline.write(block, is_heading=True).replace("\n", " "):
            self.add_paragraph(f"**{text}**" if self.is_markdown else text, containers)

    def add_tab_label(self, panel: tab_labels.Panel) -> None:
        self.is_term = True
        text = f"**{markdown.escape(panel.label)}**" if self.is_markdown else panel.label
        self.add_paragraph(text, self.context(panel.box).containers)
        self.is_term = False

    def add_heading(self, block: TextBlock, context: _Context) -> None:
        words = one_line(self.plain.write(block, is_heading=True))
        if not words:
            return
        text = words
        if self.is_markdown:
            text = self.inline.write(block, is_heading=True).replace("\n", " ")
            text = "#" * context.level + " " + (re.sub(r"(?<!\S)(?=#++$)", r"\\", text) if "#" in text else text)
        self.add(text, "heading", context.containers, level=context.level, heading=words)

    def add_table(self, table: Box, *, with_pictures: bool) -> None:
        written = self.tables.write(table)
        self.add_pictures(table.first, with_pictures, may_lead=False)
        for caption in written.captions:
            self.anchors = caption.anchors
            self.add_block(caption, -1)
        containers = self.context(table).containers
        if written.text:
            self.anchors = written.anchors
            self.add(written.text, "table", containers)
        for name, block in written.listings:
            self.add_paragraph(f"{name}:", containers)
            self.add_code(block, containers)

    def add(
        self,
        text: str,
        kind: BlockKind,
        containers: tuple[Box, ...],
        gap: str | None = None,
        level: int = 0,
        heading: str = "",
    ) -> None:
        if containers:
            text, own_gap = self.indented(text, containers)
            gap = gap or own_gap
        anchors = tuple(dict.fromkeys(self.anchors)) if self.anchors else ()
        self.written.append(
            Block(text, kind, gap or "\n\n", level, heading, anchors, is_term=self.is_term, depth=self.depth)
        )
        self.previous, self.anchors = containers, []

    def indented(self, text: str, containers: tuple[Box, ...]) -> tuple[str, str]:
        """A block with the markers and margins of its lists and quotes, and the gap before it."""
        first_margin = margin = shared_margin = ""
        shared = 0
        for depth, box in enumerate(containers):
            marker = self.markers.get(box)
            if marker is None:
                marker = self.markers[box] = self.marker(box)
                first_margin += marker.first
            else:
                first_margin += marker.rest
            margin += marker.rest
            if shared == depth < len(self.previous) and self.previous[depth] is box:
                shared, shared_margin = depth + 1, margin
        if "\n" in text:
            first, *rest = text.split("\n")
            text = "\n".join([first, *(margin + line if line else margin.rstrip() for line in rest)])
        return first_margin + text, "\n" if self.continues_list(containers, shared) else f"\n{shared_margin.rstrip()}\n"

    def continues_list(self, containers: tuple[Box, ...], shared: int) -> bool:
        if shared == len(containers) or containers[shared].tag != "li":
            return False
        item = containers[shared]
        if shared < len(self.previous):
            return lists.list_of(self.previous[shared]) is lists.list_of(item) and self.previous[shared].tag == "li"
        # Right below a paragraph, only a bullet or the number 1 starts a list.
        is_nested = shared > 0 and containers[shared - 1].tag == "li" and self.written[-1].kind == "list_item"
        return is_nested and (not self.is_markdown or self.markers[item].first.startswith(("- ", "1. ")))

    def marker(self, container: Box) -> _Marker:
        if container.tag != "li":
            return self.quote
        counter = self.counters.of(container)
        if counter is None:
            return self.bullet
        if not counter.is_drawn:
            has_own_number = container.first < container.end and _OWN_NUMBER.match(
                self.layout.blocks[container.first].text
            )
            if has_own_number or not self.is_markdown:
                return self.bullet
        if self.is_markdown and counter.text.isdecimal():
            return _Marker(f"{counter.text}. ", " " * (len(counter.text) + 2))
        # Markdown numbers its lists only with digits, so a letter follows a bullet.
        return _Marker(f"{self.bullet.first}{counter.text}. ", self.bullet.rest)

    def context(self, box: Box) -> _Context:
        return inherited(box, self.contexts, _NO_CONTEXT, self.inner_context)

    def inner_context(self, box: Box, outer: _Context) -> _Context:
        if box.tag not in _CONTEXT_TAGS:
            return outer
        containers, level, entry = outer
        if box.tag in HEADINGS:
            return _Context(containers, HEADINGS[box.tag], entry)
        if box.tag in ("dt", "dd"):
            return _Context(containers, level, box)
        if box.tag in lists.LIST_TAGS or (box.tag == "li" and self.only_wraps_list(box)):
            # A list that stands directly in a list, or in an item of its own, belongs to the item before it.
            is_in_list = box.parent is not None and box.parent.tag in lists.LIST_TAGS
            return self.contexts.get(self.box_before(box), outer) if is_in_list else outer
        if len(containers) < MAX_NESTING and (box.tag == "blockquote" or self.is_list_item(box)):
            return _Context((*containers, box), level, entry)
        return outer

    def box_before(self, box: Box) -> Box:
        """The sibling that holds the text before a box; the box itself if there is none."""
        if box.parent is None or box.first == box.parent.first:
            return box
        before: Box | None = self.layout.blocks[box.first - 1].box
        while before is not None and before is not box.parent and before.parent is not box.parent:
            before = before.parent
        return before or box

    def only_wraps_list(self, item: Box) -> bool:
        boxes = self.layout.boxes
        inner = boxes[item.index + 1] if item.index + 1 < len(boxes) else item
        if (
            inner.tag not in lists.LIST_TAGS
            or inner.parent is not item
            or inner.end - inner.first < item.end - item.first
        ):
            return False
        counter = self.counters.of(item)
        return counter is None or not counter.is_drawn

    def is_list_item(self, box: Box) -> bool:
        """Posts, cards and whole sections are often `li` too, but read better without a bullet and a margin."""
        if box.end - box.first == 1:
            is_card = self.layout.blocks[box.first].tag in HEADINGS
        else:
            blocks = self.layout.blocks[box.first : min(box.end, box.first + 20)]
            in_boxes = sum(block.box is not box and block.tag not in ("p", "li", "pre") for block in blocks)
            is_card = in_boxes > _MAX_BLOCKS_IN_CARD or any(block.tag in HEADINGS for block in blocks)
        if not is_card or box.parent is None or box.parent.tag != "ol":
            return not is_card
        return not box.classes or not {"type", "start", "reversed"}.isdisjoint(box.parent.node.attributes)
