"""A data table as a pipe table or as lines of tab-separated text, with all that its cells hold."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from agentwebsearch.core import markdown
from agentwebsearch.extracting.html import lists, tables
from agentwebsearch.extracting.html.blocks import Box, TextBlock
from agentwebsearch.extracting.html.inline import InlineWriter
from agentwebsearch.extracting.html.page import ParsedPage

_MAX_FIRST_LINE_LENGTH = 80


@dataclass
class WrittenTable:
    text: str = ""
    anchors: list[str] = field(default_factory=list)
    captions: list[TextBlock] = field(default_factory=list)
    """The text outside its cells."""
    listings: list[tuple[str, TextBlock]] = field(default_factory=list)
    """Code of several lines, which no cell can hold, with the name by which its cell refers to it."""


class _Position(NamedTuple):
    """The boxes around some text, within a table."""

    cell: Box | None = None
    inner_row: Box | None = None
    inner_cell: Box | None = None
    """Of a table within the cell."""
    item: Box | None = None


class TableWriter:
    def __init__(self, page: ParsedPage, inline: InlineWriter, counters: lists.Counters, *, is_markdown: bool) -> None:
        self._layout = page.layout
        self._visibility = page.visibility
        self._inline = inline
        self._counters = counters
        self._is_markdown = is_markdown
        self._runs_written: set[TextBlock] = set()
        self._items_begun: set[Box] = set()
        self._listings = 0

    def has_written(self, run: TextBlock) -> bool:
        """Whether a run of pictures went into a cell."""
        return run in self._runs_written

    def write(self, table: Box) -> WrittenTable:
        written = WrittenTable()
        contents: dict[Box, list[tuple[_Position, str]]] = defaultdict(list)
        positions: dict[Box, _Position | None] = {table: _Position()}
        for at in range(table.first, table.end + 1):
            for block in (*self._layout.pictures.get(at, ()), *self._layout.blocks[at : min(at + 1, table.end)]):
                position = _position_of(block.box, table, positions)
                if position is None or position.cell is None:
                    written.captions += [block] if block.text else []
                    continue
                written.anchors += block.anchors
                if not block.text:
                    self._runs_written.add(block)
                if text := self._text_of(block, written):
                    contents[position.cell].append((position, self._marker(position.item) + text))
        texts = {cell.node.mem_id: self._cell_text(lines) for cell, lines in contents.items()}
        grid = tables.grid(table.node, texts, self._visibility, self._layout.acting_tags)
        written.text = self._table_text(grid) if grid.rows else ""
        return written

    def _text_of(self, block: TextBlock, written: WrittenTable) -> str:
        if not block.is_code:
            return self._inline.write(block, in_cell=True)
        first, _, rest = block.text.strip().partition("\n")
        first = first[:_MAX_FIRST_LINE_LENGTH].rstrip() if rest else first
        text = markdown.code_span(first) if self._is_markdown else first.replace("\t", " ")
        if not rest:
            return text
        self._listings += 1
        written.listings.append((f"Code {self._listings}", block))
        return f"{text} … (code {self._listings}, below)"

    def _marker(self, item: Box | None) -> str:
        if item is None or item in self._items_begun:
            return ""
        self._items_begun.add(item)
        counter = self._counters.of(item)
        return f"{counter.text}. " if counter and counter.is_drawn else "- " if self._is_markdown else ""

    def _cell_text(self, contents: list[tuple[_Position, str]]) -> str:
        """A table within the cell gets a line for each of its rows."""
        lines: list[str] = []
        for row, in_row in groupby(contents, key=lambda content: content[0].inner_row):
            if row is None:
                lines += [text for _, text in in_row]
                continue
            by_cell = groupby(in_row, key=lambda content: content[0].inner_cell)
            texts = {cell and cell.node.mem_id: " ".join(text for _, text in in_cell) for cell, in_cell in by_cell}
            cells = self._with_empty_cells(row, texts)
            row_text = f"{cells[0].removesuffix(':')}: {cells[1]}" if len(cells) == 2 else " / ".join(cells)
            lines.append(row_text if self._is_markdown else f"{row_text};")
        text = "\n".join(lines)
        if self._is_markdown:
            return text.replace("\n", "<br>")
        return (text.removesuffix(";") if contents[-1][0].inner_row else text).replace("\n", " ")

    def _with_empty_cells(self, row: Box, texts: dict[int | None, str]) -> list[str]:
        """An inner row's texts. A dash holds the place of an empty cell among them, so that none changes column."""
        ids = [cell.mem_id for cell in row.node.iter() if cell.tag in tables.CELLS]
        filled = [at for at, mem_id in enumerate(ids) if mem_id in texts]
        if len(filled) < max(2, len(texts)):
            return list(texts.values())
        return [texts.get(mem_id, "–") for mem_id in ids[filled[0] : filled[-1] + 1]]

    def _table_text(self, grid: tables.Grid) -> str:
        rows = grid.rows
        if not self._is_markdown:
            return "\n".join("\t".join(row).rstrip() for row in rows)
        # Markdown insists on a header. A first row in bold is one; a list of names and values has none.
        starts_with_data = grid.has_row_headers or len(rows[0]) <= 2
        if not grid.has_header and starts_with_data and not all(cell.startswith("**") for cell in rows[0]):
            rows = [[""] * len(rows[0]), *rows]
        return "\n".join([markdown.table_head(rows[0]), *map(markdown.table_row, rows[1:])])


def _position_of(box: Box, table: Box, known: dict[Box, _Position | None]) -> _Position | None:
    """None for a box outside the table."""
    path = []
    current: Box | None = box
    while current is not None and current not in known and current.index >= table.index:
        path.append(current)
        current = current.parent
    position = known.get(current) if current else None
    for inner in reversed(path):
        if position is None:
            pass
        elif position.cell is None:
            position = _Position(inner) if inner.tag in tables.CELLS else position
        elif inner.tag == "tr":
            position = _Position(position.cell, inner)
        elif inner.tag in tables.CELLS:
            position = position._replace(inner_cell=inner)
        elif inner.tag == "li":
            position = position._replace(item=inner)
        known[inner] = position
    return position
