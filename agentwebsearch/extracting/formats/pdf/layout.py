"""From the words of a page to its blocks, in the order of reading."""

import itertools
import re
from collections.abc import Iterator

from agentwebsearch.core.markdown import escape_line_starts, fenced, table_head, table_row
from agentwebsearch.core.text import DENSE
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.pdf.bidi import is_right_to_left
from agentwebsearch.extracting.formats.pdf.geometry import (
    SLANTED,
    Box,
    Graphics,
    Line,
    Table,
    Word,
    body_size,
    by_order,
    main_font,
)
from agentwebsearch.extracting.formats.pdf.inline import PLAIN, code_of, text_of
from agentwebsearch.extracting.formats.pdf.lines import BULLET, columns_of, fragments_of, lines_of, merged, rows_of
from agentwebsearch.extracting.formats.pdf.open_tables import open_tables
from agentwebsearch.extracting.formats.pdf.order import Element, in_reading_order
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock
from agentwebsearch.extracting.formats.pdf.paragraphs import Paragraph, paragraphs_of
from agentwebsearch.extracting.formats.pdf.ruled_tables import edges_of, joined_rules, ruled_tables

_MAX_WORDS = 20_000
_MAX_FRAGMENTS = 5000
_MAX_SHORT_CHARS = 250
_MARGIN_SHARE = 0.14
_LETTER = re.compile(r"[^\W\d_]")
_ITEM_NUMBER = re.compile(r"\d{1,3}[.)] ")


def blocks_of(words: list[Word], graphics: Graphics, area: Box, style: Style) -> list[PageBlock]:
    """The text that runs in the page's main direction comes first. Where the layout fails, lines stay as drawn."""
    by_turn = {
        turn: [word.turned(turn) if turn else word for word in words if word.turn == turn]
        for turn in sorted({word.turn for word in words})
    }
    blocks: list[PageBlock] = []
    for turn, members in sorted(by_turn.items(), key=lambda entry: -len("".join([word.text for word in entry[1]]))):
        members.sort(key=by_order)
        try:
            elements = [] if turn == SLANTED else _elements(members, graphics.turned(turn) if turn else graphics)
            is_whole = {word for element in elements for word in _words_of(element)} == set(members)
            laid_out = list(_written(elements, area.turned(turn), style, not blocks)) if is_whole else []
        except (ArithmeticError, LookupError, ValueError):  # Geometry that no rule foresaw must not cost the text.
            laid_out = []
        blocks += laid_out or [_plain_lines(members, style)]
    return blocks


def _elements(words: list[Word], graphics: Graphics) -> list[Element]:
    """None for a page that is too crowded to lay out in good time."""
    if len(words) > _MAX_WORDS:
        return []
    tables: list[Table] = []
    edges = edges_of(graphics.fills)
    for rules in (graphics.rules, graphics.rules + edges if edges else []):
        if found := list(ruled_tables(words, rules, graphics)) if len(rules) > 2 else []:
            taken = {word for table in found for word in table.words}
            words, tables = [word for word in words if word not in taken], tables + found
    fragments = fragments_of(words)
    if len(fragments) > _MAX_FRAGMENTS:
        return []
    level = joined_rules(graphics.rules + edges)[0]
    if found := [table for column in columns_of(fragments) for table in open_tables(column, level, graphics)]:
        taken = {word for table in found for word in table.words}
        fragments, tables = [line for line in fragments if line.words[0] not in taken], tables + found
    lines, by_columns = lines_of(fragments)
    leftward = is_right_to_left("".join(line.text for line in lines[:20]))
    return in_reading_order([*paragraphs_of(lines), *tables], body_size(lines), by_columns, leftward)


def _words_of(element: Element) -> list[Word]:
    return element.words if isinstance(element, Table) else [word for line in element.lines for word in line.words]


def _plain_lines(words: list[Word], style: Style) -> PageBlock:
    runs = [[words[0]]]
    for before, word in itertools.pairwise(words):
        if not word.touches(before, word.font.size) if word.turn == SLANTED else word.shared_height(before) <= 0:
            runs.append([])
        runs[-1].append(word)
    lines = [Line.of(run) for run in runs]
    text = text_of(lines, style, lines)
    block = PageBlock("paragraph", escape_line_starts(text) if style.format == "markdown" else text)
    if words[0].turn == SLANTED and len(text) <= _MAX_SHORT_CHARS:  # A watermark repeats as a running head does.
        block.plain, block.margin = text, 0
    return block


def _written(elements: list[Element], area: Box, style: Style, is_main: bool) -> Iterator[PageBlock]:
    marginal = _marginal(elements, area)
    item_lefts: list[float] = []
    for at, element in enumerate(elements):
        if isinstance(element, Table):
            yield PageBlock("table", _table(element, style), font=main_font(element.words))
            continue
        block = _paragraph(element, style)
        size = block.font.size
        if element.kind == "list_item":
            item_lefts = [left for left in item_lefts if left < element.lines[0].left - size / 2 < left + size * 6]
            block.depth = min(len(item_lefts), 4)
            item_lefts.append(element.lines[0].left)
        elif item_lefts and element.left < item_lefts[0] + size / 2:
            item_lefts = []
        if block.plain:
            block.margin = round(element.top - area.top) if element in marginal or not is_main else None
            above = [other.bottom for other in elements[max(at - 3, 0) : at] if other.shared_width(element) > 0]
            block.space_above = round(
                min((element.top - y for y in above if y <= element.top + 2), default=99) / size, 2
            )
            block.has_neighbour = any(
                other is not element and other.shared_height(element) > size / 2 and other.touches(element, size * 3)
                for other in elements[max(at - 3, 0) : at + 4]
            )
            if element in marginal and _looks_like_running_head(element, marginal, area):
                block.is_uniform = False
        yield block


def _marginal(elements: list[Element], area: Box) -> set[Element]:
    """Those at the head or foot of the page, where running heads are."""
    margin = area.height * _MARGIN_SHARE
    single = [element for element in elements if isinstance(element, Paragraph) and len(element.lines) == 1]
    first, last = min(element.bottom for element in elements), max(element.top for element in elements)
    heads = {element for element in elements if element.top < first and element.bottom < area.top + margin * 1.5}
    feet = {element for element in elements if element.bottom > last and element.top > area.bottom - margin * 1.5}
    reach = margin * 0.75
    return heads | feet | {line for line in single if line.bottom < area.top + reach or line.top > area.bottom - reach}


def _looks_like_running_head(paragraph: Paragraph, marginal: set[Element], area: Box) -> bool:
    """By its own page alone: it is at the very foot, shares its row, or ends in a number in other type."""
    words = paragraph.lines[0].words
    ends = ((words[0], words[1]), (words[-1], words[-2])) if len(words) > 1 else ()
    if any(
        end.text.isdecimal()
        and end.font != inner.font
        and end.font.size < inner.font.size * 1.3
        and abs(end.bottom - inner.bottom) < 2
        for end, inner in ends
    ):
        return True
    if paragraph.y > area.bottom - area.height * 0.08:
        return True
    is_outermost = paragraph.y < area.top + area.height * 0.1
    shares_row = any(other is not paragraph and other.shared_height(paragraph) > 2 for other in marginal)
    return is_outermost and shares_row and len(paragraph.lines) == 1


def _paragraph(paragraph: Paragraph, style: Style) -> PageBlock:
    lines, is_markdown = paragraph.lines, style.format == "markdown"
    font = max(lines, key=lambda line: len(line.text)).font
    if paragraph.kind == "code":
        text = fenced(code_of(lines), "") if is_markdown else code_of(lines)
    else:
        has_bullet = paragraph.kind == "list_item" and _is_plain_bullet(lines[0].words[0].text)
        text = text_of(lines, style, paragraph.breaks, skip=bool(has_bullet))
        marker = ""
        if paragraph.kind == "list_item":
            marker = number[0] if not has_bullet and (number := _ITEM_NUMBER.match(text)) else "- "
            text = text.removeprefix(marker).removeprefix("•").lstrip()
        text = marker + (escape_line_starts(text) if is_markdown else text).replace("\n", "\n" + " " * len(marker))
    block = PageBlock(paragraph.kind, text, font=font, lines=len(lines))
    if (
        len(lines) <= (1 if paragraph.kind == "code" else 4)
        and sum(len(line.text) for line in lines) <= _MAX_SHORT_CHARS
    ):
        words = [word for line in lines for word in line.words if _LETTER.search(word.text)]
        block.plain = text_of(lines, PLAIN)
        # A font for Chinese or Japanese may have no bold, or not say so, while the Latin one beside it does.
        if dense := [word for word in words if DENSE.search(word.text)] if not block.plain.isascii() else []:
            words, font = dense, main_font(dense)
        block.heading_level = lines[0].words[-1].heading_level
        alike = sum(
            len(word.text)
            for word in words
            if word.font.bold == font.bold and word.font.colour == font.colour and not word.link
        )
        block.is_uniform = alike >= sum(len(word.text) for word in words) * 0.9
    return block


def _is_plain_bullet(text: str) -> bool:
    """A star may answer one in the text, and a tick or a box says something."""
    return text == "o" or (bool(BULLET.fullmatch(text)) and text not in "*✓✔□")


def _table(table: Table, style: Style) -> str:
    rows = [[_cell(cell, style) for cell in row] for row in table.rows]
    if is_right_to_left("".join(itertools.chain(*rows[:5]))[:2000]):
        rows = [row[::-1] for row in rows]
    if style.format != "markdown":
        return "\n".join(map("\t".join, rows))
    return "\n".join([table_head(rows[0]), *map(table_row, rows[1:])])


def _cell(words: list[Word], style: Style) -> str:
    if not words:
        return ""
    lines = (
        [Line.of(words)]
        if len(words) == 1
        else [merged(row) for row in rows_of(fragments_of(sorted(words, key=by_order)))]
    )
    return text_of(lines, style).removesuffix(" …")
