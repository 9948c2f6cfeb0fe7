"""Tables of wrapped text with no rules. They look like columns of prose, but are drawn cell by cell along each row."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentwebsearch.extracting.formats.pdf.cells import Row
from agentwebsearch.extracting.formats.pdf.geometry import Box, Line, Table, bounds
from agentwebsearch.extracting.formats.pdf.lines import is_marker, is_running_text
from agentwebsearch.extracting.formats.pdf.paragraphs import is_code

_MIN_COLUMNS = _MIN_ROWS = 3


@dataclass(slots=True, eq=False)
class _Cell(Box):
    lines: list[Line]


def text_tables(fragments: list[Line]) -> Iterator[Table]:
    """`fragments` are in the order of drawing."""
    runs: list[list[list[_Cell]]] = []
    for row in _rows(fragments):
        if runs and _fits(row, runs[-1]):
            runs[-1].append(row)
        elif len(row) >= _MIN_COLUMNS:
            runs.append([row])
    for rows in runs:
        wrapped = sum(any(len(cell.lines) > 1 and is_running_text(cell.lines[0]) for cell in row) for row in rows)
        has_code = any(all(is_code(cell.lines[0]) for cell in row) for row in rows)
        if len(rows) >= _MIN_ROWS and wrapped >= max(2, len(rows) / 2) and not has_code:
            words: list[Row] = [
                [[] for _ in rows[0][len(row) :]]
                + [[word for line in cell.lines for word in line.words] for cell in row]
                for row in rows
            ]
            yield Table(*bounds([cell for row in rows for cell in row]), words)


def _rows(fragments: list[Line]) -> list[list[_Cell]]:
    groups: list[list[Line]] = []
    for line in fragments:
        if groups and _is_in_cell(groups[-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    rows: list[list[_Cell]] = []
    for lines in groups:
        cell = _Cell(*bounds(lines), lines)
        if rows and cell.left > rows[-1][-1].right and any(cell.shared_height(other) > 0 for other in rows[-1]):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return rows


def _is_in_cell(cell: list[Line], line: Line) -> bool:
    last, size = cell[-1], line.font.size
    if is_marker(last.text) and line.shared_height(last) > 0:
        return 0 < line.left - last.right < size * 3
    return size / 2 < line.top - last.top < size * 2.2 and (
        cell[0].shared_width(line) > 0 or last.shared_width(line) > 0
    )


def _fits(row: list[_Cell], rows: list[list[_Cell]]) -> bool:
    """Whether it comes close below them, each cell in its own column. The first is absent if the one above spans."""
    head, size = rows[0], row[0].lines[0].font.size
    skipped = len(head) - len(row)
    if skipped not in (0, 1):
        return False
    gap = min(cell.top for cell in row) - max(cell.bottom for cell in rows[-1][-len(row) :])
    return (
        -1 < gap < size * 3
        and all(cell.right < following.left for cell, following in zip(row, head[skipped + 1 :], strict=False))
        and all(before.right < cell.left for before, cell in zip(head, row[1 - skipped :], strict=False))
    )
