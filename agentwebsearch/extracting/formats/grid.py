"""Rows of cells, from a CSV file or a sheet, as one table under the titles and remarks that stand above it."""

import itertools
import re
from collections.abc import Iterable, Iterator

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.markdown import escape, escape_line_starts, may_be_syntax
from agentwebsearch.extracting.document import Block, Style
from agentwebsearch.extracting.formats.base import only_the_beginning

Row = list[str]
"""An empty one is a blank line."""

OPENING_ROWS = 200
_MAX_HEADER_ROWS = 3
_NUMBER = re.compile(r"[-+−]?\d[\d.,' ]*%?")


def grid_blocks(rows: Iterable[Row], style: Style, deadline: Deadline | None = None) -> tuple[list[Block], str | None]:
    """With the shortfall, if the deadline came before the last row."""
    cleaned = ([" ".join(cell.split()) for cell in row] for row in rows)
    opening = list(itertools.islice(itertools.dropwhile(lambda row: not any(row), cleaned), OPENING_ROWS))
    start = header_index(opening)
    blocks = [block for _, group in itertools.groupby(opening[:start], any) for block in _above(list(group), style)]
    table, shortfall = _Table(style), None
    for count, row in enumerate(itertools.chain(opening[start:], cleaned)):
        if deadline and count % 1000 == 999 and deadline.expired:
            shortfall = only_the_beginning(deadline.failure("reading the table"))
            break
        table.add(row)
    return [*blocks, *table.blocks()], shortfall


def line_block(text: str, style: Style) -> Block:
    text = " ".join(text.split())
    return Block(text if style.format == "text" else escape_line_starts(escape(text, keeps_tex=False)))


def header_index(rows: list[Row]) -> int:
    """Where the table begins: at the first row that fills over half its width, or at a header's line just above."""
    widths = [len(_filled(row)) for row in rows]
    width = max(widths, default=0)
    start = next((at for at, filled in enumerate(widths) if 2 * filled > width), 0)
    if not width:
        return 0
    full = widths.index(width)
    margin = _filled(rows[start])[0]
    has_names = not _has_numbers(rows[start])
    while start and (above := _filled(rows[start - 1])):
        is_title = above[-1] <= margin and (has_names or width > 2 or len(rows[start - 1]) == 1)
        is_label_and_value = above[-1] <= margin + 1 and has_names and width > 3
        if is_title or is_label_and_value:
            break
        start -= 1
    # More lines of scattered words than a header has, then a name for each column, then figures.
    has_figures = [_has_numbers(row) for row in rows[start : full + 2]]
    is_under_remarks = full - start >= _MAX_HEADER_ROWS and has_figures[-1] and not any(has_figures[:-1])
    return full if is_under_remarks and len(rows) > full + 1 else start


def _has_numbers(row: Row) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell]


def _above(rows: list[Row], style: Style) -> Iterator[Block]:
    """Lines of text, or a small table of their own."""
    for has_columns, group in itertools.groupby(filter(any, rows), lambda row: len(_filled(row)) > 1):
        lines = list(group)
        if has_columns and len(lines) > 1:
            table = _Table(style)
            for row in lines:
                table.add(row)
            yield from table.blocks()
        else:
            yield from (line_block(" · ".join(filter(None, row)).replace(": · ", ": "), style) for row in lines)


class _Table:
    """Holds each row as one string with tabs, since a list of cells takes ten times the memory."""

    def __init__(self, style: Style) -> None:
        self._is_markdown = style.format == "markdown"
        self._lines: list[str] = []
        self._used: set[int] = set()
        self._width = 0

    def add(self, row: Row) -> None:
        if not any(row):
            return
        if len(row) > self._width or len(self._used) < self._width:
            self._used.update(filled := _filled(row))
            self._width = max(self._width, filled[-1] + 1)
        line = "\t".join(row[: self._width])
        if self._is_markdown and may_be_syntax(line):
            line = "\t".join(escape(cell, keeps_tex=False) for cell in row[: self._width])
        self._lines.append(line)

    def blocks(self) -> list[Block]:
        """The table without its empty columns; nothing if it has no rows."""
        if not (lines := self._lines):
            return []
        if len(self._used) < self._width:
            is_used = [column in self._used for column in range(self._width)]
            lines = ["\t".join(itertools.compress(line.split("\t"), is_used)) for line in lines]
        lines[0] += "\t" * (len(self._used) - 1 - lines[0].count("\t"))
        if not self._is_markdown:
            return [Block("\n".join(lines), "table")]
        lines.insert(1, "\t".join(["---"] * len(self._used)))
        text = "\n".join(lines).replace("|", "\\|").replace("\t", " | ").replace("\n", " |\n| ")
        return [Block(f"| {text} |", "table")]
