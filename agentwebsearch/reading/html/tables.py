"""Tables of data, told from tables used for layout, and laid out on a grid."""

import re
from collections.abc import Iterator, Mapping, Sequence

from selectolax.lexbor import LexborNode

from agentwebsearch.reading.html.blocks import HEADINGS, Box, Layout
from agentwebsearch.reading.html.visibility import Visibility

MAX_COLUMNS = 100
_MAX_BLOCKS_IN_CELL = 12
_MAX_CELL_LENGTH = 1500
_MAX_REPEATED_LENGTH = 60
_MAX_SLOTS_PER_CELL = 20
_CELLS = ("td", "th")


def data_tables(layout: Layout) -> list[Box]:
    """The tables that hold data, in page order. None of them lies inside another."""
    tables = [box for box in layout.boxes if box.tag == "table"]
    following = [table.first for table in tables[1:]] + [len(layout.blocks)]
    return [
        table
        for table, start in zip(tables, following, strict=False)
        if start >= table.end and _holds_data(table, layout)
    ]


def _holds_data(table: Box, layout: Layout) -> bool:
    inner = []
    for at in range(table.index + 1, len(layout.boxes)):
        if layout.boxes[at].first >= table.end:
            break
        inner.append(layout.boxes[at])
    cells = [box for box in inner if box.tag in _CELLS]
    rows = sum(box.tag == "tr" for box in inner)
    has_header = any(cell.tag == "th" for cell in cells) or any(box.tag == "thead" for box in inner)
    if "presentation" in table.names or len(cells) < 2 or (not has_header and (rows < 2 or len(cells) <= rows)):
        return False
    blocks = layout.blocks[table.first : table.end]
    if any(block.is_code and "\n" in block.text for block in blocks):
        return False  # A cell of a pipe table cannot hold lines.
    if has_header:
        return all(cell.end - cell.first <= 4 * _MAX_BLOCKS_IN_CELL for cell in cells)
    return (
        all(cell.end - cell.first <= _MAX_BLOCKS_IN_CELL for cell in cells)
        and all(len(block.text) <= _MAX_CELL_LENGTH for block in blocks)
        and not any(HEADINGS.get(box.tag, 6) < 3 for box in inner)
    )


def grid(table: LexborNode, texts: Mapping[int, str], visibility: Visibility) -> tuple[list[list[str]], bool]:
    """The rows of a table, from its cells' texts by `mem_id`, and whether the first row is a header.

    A short cell that spans rows is repeated in each. One that spans columns stands in the first; in a header of
    several rows it is joined to each heading below it.
    """
    rows: list[list[str]] = []
    header_rows = 0
    carried: dict[int, tuple[int, str]] = {}
    group = None
    for row in _rows(table, visibility):
        if row.parent != group:  # No cell reaches beyond its group of rows.
            group, carried = row.parent, {}
        cells = [cell for cell in row.iter() if cell.tag in _CELLS and not visibility.hides(cell, cell.attributes)]
        is_header = len(rows) == header_rows and _is_header(row, cells, texts)
        line = _placed(cells, texts, carried, is_header)
        if any(line):
            rows.append(line)
            header_rows += is_header
    if 1 < header_rows < len(rows):
        rows[:header_rows] = [_joined_header(rows[:header_rows])]
    elif header_rows:
        rows[0] = _joined_header(rows[:1])
    return _without_empty_columns(rows), header_rows > 0


def _rows(table: LexborNode, visibility: Visibility) -> Iterator[LexborNode]:
    groups = [group for group in table.iter() if group.tag in ("thead", "tbody", "tfoot")]
    for group in sorted(groups, key=lambda group: ("thead", "tbody", "tfoot").index(group.tag or "")):
        yield from (row for row in group.iter() if row.tag == "tr" and not visibility.hides(row, row.attributes))


def _is_header(row: LexborNode, cells: Sequence[LexborNode], texts: Mapping[int, str]) -> bool:
    if row.parent is not None and row.parent.tag == "thead":
        return True
    filled = [cell for cell in cells if texts.get(cell.mem_id)]
    return bool(filled) and cells[-1].tag == "th" and all(cell.tag == "th" for cell in filled)


def _placed(
    cells: Sequence[LexborNode], texts: Mapping[int, str], carried: dict[int, tuple[int, str]], is_header: bool
) -> list[str]:
    """One row. `carried` has, by column, the rows left and the text of the cells that reach down from above."""
    taken = {column: text for column, (_, text) in carried.items()}
    for column, (left, text) in list(carried.items()):
        carried[column] = (left - 1, text)
        if left == 1:
            del carried[column]
    column = 0
    for cell in cells:
        while column in taken:
            column += 1
        text, attributes = texts.get(cell.mem_id, ""), cell.attributes
        width = max(1, min(_span(attributes.get("colspan")), MAX_COLUMNS - column))
        height = _span(attributes.get("rowspan")) or 65534
        for offset in range(width):
            shown = text if not offset or (is_header and len(text) <= _MAX_REPEATED_LENGTH and len(cells) > 1) else ""
            taken[column + offset] = shown
            if height > 1 and column < MAX_COLUMNS:
                carried[column + offset] = (height - 1, shown if len(shown) <= _MAX_REPEATED_LENGTH else "")
        column += width
    last = max((column for column, text in taken.items() if text), default=-1)
    return [taken.get(column, "") for column in range(last + 1)]


def _span(value: str | None) -> int:
    digits = re.match(r"\s*(\d{1,9})", value) if value else None
    return int(digits[1]) if digits else 1


def _joined_header(rows: list[list[str]]) -> list[str]:
    columns: list[dict[str, None]] = [{} for _ in range(max(map(len, rows)))]
    for row in rows:
        for column, text in zip(columns, row, strict=False):
            if text:
                column[text] = None
    return [" / ".join(column) for column in columns]


def _without_empty_columns(rows: list[list[str]]) -> list[list[str]]:
    used = sorted({column for row in rows for column, text in enumerate(row) if text})
    # Padding each of many short rows to the width of one very long row would multiply the table's size.
    is_padded = len(used) * len(rows) <= _MAX_SLOTS_PER_CELL * sum(map(len, rows))
    if is_padded:
        return [[row[column] if column < len(row) else "" for column in used] for row in rows]
    width = used[-1] + 1
    return [rows[0] + [""] * (width - len(rows[0])), *rows[1:]]
