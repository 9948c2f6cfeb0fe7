"""Tables of data, told from tables used for layout, and laid out on a grid."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.blocks import Box, Layout
from agentwebsearch.extracting.html.visibility import Visibility

MAX_COLUMNS = 100
_MAX_BLOCKS_IN_CELL = 12
_MAX_CELL_LENGTH = 1500
_MAX_REPEATED_LENGTH = 60
_MAX_SLOTS_PER_CELL = 20
_MAX_WRAPPERS = 5
CELLS = ("td", "th")
_RELEVANT_TAGS = frozenset({"table", "thead", "tr", "h1", "h2", *CELLS})
_GROUP_ORDER = {"thead": 0, "tfoot": 2}


@dataclass(slots=True)
class _Parts:
    """What a table holds itself, rather than through a table inside it."""

    cells: list[Box] = field(default_factory=list)
    rows: int = 0
    has_header: bool = False
    has_heading: bool = False
    inner_tables: int = 0


def data_tables(layout: Layout) -> list[Box]:
    """The tables that hold data, in page order. None of them lies inside another."""
    tables: list[Box] = []
    for table, parts in _parts(layout).items():
        if not (tables and table.first < tables[-1].end) and _holds_data(table, parts, layout):
            tables.append(table)
    return tables


def _parts(layout: Layout) -> dict[Box, _Parts]:
    found: dict[Box, _Parts] = {}
    around: list[Box] = []
    for box in [box for box in layout.boxes if box.tag in _RELEVANT_TAGS]:
        while around and box.first >= around[-1].end:
            around.pop()
        parts = found[around[-1]] if around else _Parts()
        if box.tag == "table":
            parts.inner_tables += 1
            found[box] = _Parts()
            around.append(box)
        elif box.tag in CELLS:
            parts.cells.append(box)
        parts.rows += box.tag == "tr"
        parts.has_header |= box.tag in ("th", "thead")
        parts.has_heading |= box.tag in ("h1", "h2")
    return found


def _holds_data(table: Box, parts: _Parts, layout: Layout) -> bool:
    cells, rows = parts.cells, parts.rows
    most_blocks = _MAX_BLOCKS_IN_CELL * (4 if parts.has_header else 1)
    if "presentation" in table.names or not cells or any(cell.end - cell.first > most_blocks for cell in cells):
        return False
    blocks = layout.blocks[table.first : table.end]
    # Text outside the cells shows that a role or a style was only borrowed for a page's layout.
    if table.node.tag != "table" and sum(cell.end - cell.first for cell in cells) < len(blocks) - 2:
        return False
    if parts.inner_tables and (rows < 2 or len(cells) <= rows):
        return False
    if parts.has_header:
        return len(cells) > 1 or _icon_cells(table, layout) > 0
    if rows < 2 or parts.has_heading or 2 * parts.inner_tables > len(cells):
        return False
    most_chars = _MAX_CELL_LENGTH // 10 if parts.inner_tables else _MAX_CELL_LENGTH
    if any(len(block.text) > most_chars or (block.is_code and "\n" in block.text) for block in blocks):
        return False
    return len(cells) > rows or len(cells) + _icon_cells(table, layout) >= 2 * rows


def _icon_cells(table: Box, layout: Layout) -> int:
    """How many cells hold a picture or an icon and no text."""
    boxes = {run.box for at in range(table.first, table.end + 1) for run in layout.pictures.get(at, ())}
    cells = {box if box.tag in CELLS else box.parent for box in boxes}
    return sum(cell is not None and cell.tag in CELLS and cell.first == cell.end for cell in cells)


class Grid(NamedTuple):
    rows: list[list[str]]
    has_header: bool
    """Whether the first row names the columns."""
    has_row_headers: bool
    """Whether the first row starts with its own name, and so is data."""


def grid(table: LexborNode, texts: Mapping[int, str], visibility: Visibility, acting_tags: Mapping[int, str]) -> Grid:
    """The rows of a table, from its cells' texts by `mem_id`.

    A short cell that spans rows is repeated in each. One that spans columns stands in the first; in a header of
    several rows it is joined to each heading below it.
    """

    def tag_of(node: LexborNode) -> str:
        return acting_tags.get(node.mem_id) or node.tag or ""

    def shown(parent: LexborNode, tags: Sequence[str], depth: int = 0) -> Iterator[LexborNode]:
        for child in parent.iter():
            if not child.is_element_node or ((attributes := child.attributes) and visibility.hides(child, attributes)):
                continue
            if (tag := tag_of(child)) in tags:
                yield child
            elif depth < _MAX_WRAPPERS and tag not in ("table", "caption", *CELLS):
                yield from shown(child, tags, depth + 1)

    rows: list[list[str]] = []
    header_rows, has_row_headers = 0, False
    carried: dict[int, tuple[int, str]] = {}
    grouped = [(row, row.parent or table) for row in shown(table, ("tr",))]
    last_group = None
    for row, group in sorted(grouped, key=lambda pair: _GROUP_ORDER.get(tag_of(pair[1]), 1)):
        if group.mem_id != last_group:  # No cell reaches beyond its group of rows.
            last_group, carried = group.mem_id, {}
        cells = list(shown(row, CELLS))
        is_header = len(rows) == header_rows and (tag_of(group) == "thead" or _is_header(cells, texts, tag_of))
        line = _placed(cells, texts, carried, is_header)
        if any(line):
            has_row_headers |= not rows and not is_header and bool(cells) and tag_of(cells[0]) == "th"
            rows.append(line)
            header_rows += is_header
    if 1 < header_rows < len(rows):
        rows[:header_rows] = [_joined_header(rows[:header_rows])]
    elif header_rows:
        rows[0] = _joined_header(rows[:1])
    return Grid(_without_empty_columns(rows), header_rows > 0, has_row_headers)


def _is_header(cells: Sequence[LexborNode], texts: Mapping[int, str], tag_of: Callable[[LexborNode], str]) -> bool:
    filled = [cell for cell in cells if texts.get(cell.mem_id)]
    return bool(filled) and all(tag_of(cell) == "th" for cell in (cells[-1], *filled))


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
        width = max(1, min(_span(attributes.get("colspan") or attributes.get("aria-colspan")), MAX_COLUMNS - column))
        height = _span(attributes.get("rowspan") or attributes.get("aria-rowspan")) or 65534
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
