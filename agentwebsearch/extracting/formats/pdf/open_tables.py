"""Where a page has tables with no grid: between level rules of one length, or in rows with gaps in line."""

import itertools
import re
from collections.abc import Iterator

from agentwebsearch.extracting.formats.pdf.cells import Row, aligned_table, head_above, is_chart, is_number
from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Line, Table, bounds, by_top
from agentwebsearch.extracting.formats.pdf.lines import (
    CAPTION,
    LEADER,
    PAGE_NUMBER,
    is_marker,
    is_running_text,
    rows_of,
)
from agentwebsearch.extracting.formats.pdf.paragraphs import is_code, stacks_of
from agentwebsearch.extracting.formats.pdf.text_tables import text_tables

_MATH_FONT = re.compile(r"math|^(?:cm|lm|tx|px|rtx)(?:mi|sy|ex)|^ms[ab]m|^mt(?:mi|sy|ex)", re.IGNORECASE)

_Gaps = list[tuple[float, float]]


def open_tables(fragments: list[Line], level: list[Box], graphics: Graphics) -> Iterator[Table]:
    rows = rows_of(fragments)
    if sum(len(row) > 1 and not is_marker(row[-2].text) for row in rows) < 2:
        return
    free = dict.fromkeys(fragments)
    yield from _tables_in(_between_rules(free, level), True, free, level, graphics)
    for table in text_tables(list(free)):
        taken = set(table.words)
        free = {line: None for line in free if line.words[0] not in taken}
        yield table
    yield from _tables_in(_aligned_regions(list(free)), False, free, level, graphics)


def _tables_in(
    regions: Iterator[list[Line]], is_ruled: bool, free: dict[Line, None], level: list[Box], graphics: Graphics
) -> Iterator[Table]:
    """Removes their lines from `free`."""
    for region in regions:
        table = None if _is_listing(region, is_ruled) else aligned_table(region, level, [])
        if table and _is_table(table, region, is_ruled, graphics):
            for fragment in region:
                del free[fragment]
            yield table


def _is_listing(fragments: list[Line], is_ruled: bool) -> bool:
    code = sum(map(is_code, fragments))
    return code == len(fragments) if is_ruled else code > len(fragments) * 0.7


def _between_rules(free: dict[Line, None], level: list[Box]) -> Iterator[list[Line]]:
    families: list[list[Box]] = []
    for rule in sorted((rule for rule in level if rule.width > 80), key=by_top):
        family = next((f for f in families if abs(f[0].left - rule.left) + abs(f[0].right - rule.right) < 12), None)
        if family is None:
            families.append(family := [])
        family.append(rule)
    for family in sorted(families, key=lambda family: -family[0].width)[:20]:
        bands = []
        for upper, lower in itertools.pairwise(family):
            band = Box(upper.left - 5, upper.top, upper.right + 5, lower.top)
            bands.append(
                (band, [line for line in free if band.top < line.y < band.bottom and band.shared_width(line) > 0])
            )
        for is_tabular, group in itertools.groupby(bands, lambda band: _is_tabular(*band)):
            filled = [(band, lines) for band, lines in group if lines]
            members = [lines for _, lines in filled]
            while members and all(len(row) == 1 for row in rows_of(members[-1])):
                members.pop()
            if is_tabular and len(members) > 1:
                head = head_above(filled[0][0], [word for line in free for word in line.words])
                body = list(itertools.chain(*members))
                yield [line for line in free if line.words[0] in head] + body + _rows_below(body, filled[0][0], free)


def _rows_below(body: list[Line], band: Box, free: dict[Line, None]) -> list[Line]:
    """The last row of a striped table may have no rule or shading under it."""
    last = rows_of(body)[-1]
    size, bottom = last[0].font.size, max(line.bottom for line in last)
    below = rows_of(line for line in free if 0 < line.y - bottom < size * 2 and band.shared_width(line) > 0)
    gaps = _gaps(last)
    is_row = below and len(below[0]) >= max(len(last), 2) and len(_narrowed(gaps, below[0])) >= len(gaps) > 0
    return below[0] if is_row and below[0][0].font.size == size and not is_marker(below[0][0].text) else []


def _is_tabular(band: Box, lines: list[Line]) -> bool:
    if not lines:
        return band.height < 30
    if any(line.left < band.left - 5 or line.right > band.right + 5 for line in lines):
        return False
    rows = rows_of(lines)
    single = [row[0] for row in rows if len(row) == 1]
    if len(single) > 1 and all(map(is_code, lines)):
        return False
    if CAPTION.match(rows[0][0].text) or any(CAPTION.match(line.text) for line in single):
        return False
    wide = sum(line.width > band.width * 0.7 for line in single)
    left_prose = sum(len(row) == 2 and all(line.width > band.width * 0.38 for line in row) for row in rows)
    return (
        (wide <= len(rows) * 0.1 or len(rows) == 1)
        and left_prose < max(5, len(rows) / 2)
        and (len(single) < len(rows) or len(rows) < 3)
    )


def _prose(fragments: list[Line]) -> set[Line]:
    """The lines of paragraphs, which may stand beside a table or beside each other."""
    prose: set[Line] = set()
    row_of = {line: row for row in rows_of(fragments) for line in row}
    columns = []
    for stack in stacks_of(fragments):
        box = Box(*bounds(stack))
        full = [line for line in stack if line.width > box.width * 0.8 and is_running_text(line)]
        if len(full) < 2 or len(full) < len(stack) / 2:
            continue
        # A cell's text begins level with a short entry that was drawn just before or after it.
        labelled = sum(any(_is_neighbour(line, other) for other in row_of[line]) for line in stack)
        if labelled < len(stack) / 4 or (len(full) > 5 and labelled < len(stack) / 2):
            prose.update(stack)
            columns.append(box)
    for line in fragments:
        if line not in prose and any(_is_in_column(line, row_of[line], box) for box in columns):
            prose.add(line)
    return prose


def _is_neighbour(line: Line, other: Line) -> bool:
    if other is line or is_marker(other.text) or (is_running_text(other) and other.width > line.width * 0.7):
        return False
    return other.words[-1].order + 1 == line.order or line.words[-1].order + 1 == other.order


def _is_in_column(line: Line, row: list[Line], column: Box) -> bool:
    is_near = abs(line.left - column.left) < line.font.size * 2 and column.touches(line, line.font.size * 2)
    return is_near and not any(
        column.shared_width(other) > 0 or _is_neighbour(line, other) for other in row if other is not line
    )


def _aligned_regions(fragments: list[Line]) -> Iterator[list[Line]]:
    if all(len(row) == 1 or all(map(is_code, row)) for row in rows_of(fragments)):
        return  # Only listings have gaps.
    prose = _prose(fragments)
    rows = rows_of(line for line in fragments if line not in prose)
    start = taken = 0
    while start < len(rows):
        end = _end_of_region(rows, start, prose) if _gaps(rows[start]) else start
        if end > start + 1:
            has_head = start > taken and _is_close_head(rows[start - 1], rows[start])
            yield list(itertools.chain(*rows[start - has_head : end]))
            taken = end
        start = max(end, start + 1)


def _is_close_head(head: list[Line], row: list[Line]) -> bool:
    """Whether headings with mere spaces between them each begin over an entry of the row."""
    starts = [word.left for line in head for word in line.words]
    is_near = row[0].top - head[0].bottom < row[0].font.size and len(row) > 2 and len(starts) <= len(row) * 3
    return is_near and all(any(abs(start - entry.left) < 1.5 for start in starts) for entry in row)


def _gaps(row: list[Line]) -> _Gaps:
    entries = row[1:] if is_marker(row[0].text) and len(row) == 2 else row
    return [(one.right, other.left) for one, other in itertools.pairwise(entries) if other.left > one.right]


def _narrowed(gaps: _Gaps, row: list[Line]) -> _Gaps:
    """What a further row leaves open of each gap."""
    spaces = [
        (-1e9, row[0].left),
        *((one.right, other.left) for one, other in itertools.pairwise(row)),
        (row[-1].right, 1e9),
    ]
    left_open = []
    for left, right in gaps:
        parts = [(max(left, start), min(right, end)) for start, end in spaces if start < right and end > left]
        left_open += [(start, end) for start, end in parts if end - start > row[0].font.size * 0.4]
    return left_open


def _is_apart(first: list[Line], second: list[Line]) -> bool:
    """Whether the first row is rather a running head or a title than the head of a table."""
    size = second[0].font.size
    is_far = second[0].top - first[0].bottom > size * 1.3 and len(first) == 2 != len(second)
    return is_far or not 0.7 < first[0].font.size / size < 1.3


def _end_of_region(rows: list[list[Line]], start: int, prose: set[Line]) -> int:
    gaps, box, end = _gaps(rows[start]), Box(*bounds(rows[start])), start + 1
    for at in range(start + 1, len(rows)):
        row, size = rows[at], rows[at][0].font.size
        here = Box(*bounds(row))
        between = Box(box.left, box.bottom, box.right, here.top)
        if here.top - box.bottom > size * 2.4 or at - end > 5 or CAPTION.match(row[0].text):
            break
        if any(between.top < line.y < between.bottom and between.shared_width(line) > 0 for line in prose):
            break
        if at == start + 1 and _is_apart(rows[start], row):
            break
        is_title = len(row) == 1 and size > rows[end - 1][0].font.size * 1.12
        if is_title or (all(map(is_code, rows[start] + rows[at - 1])) and not any(map(is_code, row))):
            break
        narrowed = _narrowed(gaps, row)
        if _gaps(row):
            if len(narrowed) < len(gaps) * 0.6:
                break
            gaps, end = narrowed, at + 1
        elif len(narrowed) < len(gaps):
            if len(gaps) < 3 or here.width > box.width * 0.6:
                break
        elif end == at and here.top - box.bottom < size * 0.5 and (here.left > gaps[0][0] or row[0].text[0].islower()):
            end = at + 1
        box = Box(*bounds([box, here]))
    return end


def _is_table(table: Table, fragments: list[Line], is_ruled: bool, graphics: Graphics) -> bool:
    rows, words = table.rows, table.words
    full = [row for row in rows if sum(map(bool, row)) > 1]
    width = len(rows[0])
    if len(full) < (2 if is_ruled or (width > 2 and all(map(all, rows))) else 3):
        return False
    filled_share = sum(bool(cell) for row in full for cell in row) / (len(full) * width)
    if is_chart(table, words, graphics, min(filled_share, 1 if is_ruled else 0.69 + (filled_share > 0.9))):
        return False
    if not is_ruled and filled_share < 0.9 and all(is_number(word.text) for word in words):
        return False
    if len(rows) < 5 and any(len(cell) == 1 and cell[0].text == "=" for row in rows for cell in row):
        return False
    if any(table.holds(picture) and table.area > picture.area > table.area * 0.4 for picture in graphics.pictures):
        return False
    if sum(bool(_MATH_FONT.search(word.font.name)) or word.text == "=" for word in words) > len(words) * (
        0.6 if is_ruled and len(rows) > 3 else 0.25
    ):
        return False
    if is_ruled:
        return True
    if filled_share < 0.55 or len(full) < len(rows) / 2 or _is_contents(full, fragments):
        return False
    if sum(is_code(row[0]) and is_code(row[-1]) for row in rows_of(fragments)) > len(rows) * 0.6:
        return False
    labels = [row[0] for row in full if row[0]]
    if width == 2 and all(len(cell) == 1 and (is_marker(cell[0].text) or cell[0].text.isdecimal()) for cell in labels):
        return all(len(row[1]) <= 3 for row in full) and not any(is_marker(cell[0].text) for cell in labels)
    if len(full) == 2:
        return any(is_number(cell[0].text) for cell in full[1] if cell) and full[0][0][0].font.bold
    return sum(map(is_running_text, fragments)) < len(fragments) * 0.7


def _is_contents(rows: list[Row], fragments: list[Line]) -> bool:
    """Titles with page numbers, which read better as lines."""
    pages = [row[-1][-1].text for row in rows if row[-1] and PAGE_NUMBER.fullmatch(row[-1][-1].text)]
    numbers = [int(page) for page in pages if page.isdecimal()]
    if len(rows[0]) > 3 or len(pages) < len(rows) * 0.7:
        return False
    has_titles = sum(len(line.words) for line in fragments) > len(rows) * 3.5
    return any(LEADER.search(line.text) for line in fragments) or (
        has_titles and len(rows) > 3 and numbers == sorted(numbers)
    )
