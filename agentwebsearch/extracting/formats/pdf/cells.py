"""The columns and rows of a table that only alignment shows."""

import bisect
import itertools
import re
import statistics

from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Line, Table, Word, bounds, by_left, by_top
from agentwebsearch.extracting.formats.pdf.lines import CAPTION, fragments_of, is_marker, merged, rows_of

Row = list[list[Word]]

_NUMBER = re.compile(r"[-+−–±<>≤≥~(\[$€£¥*]*\.?\d[\d.,:/–-]*[%)\]*†‡a-zµ]{0,3}|[-–—†‡#]|n/?\.?a\.?", re.IGNORECASE)
_DOTS = re.compile(r"[.…·]+")
_TICK = re.compile(r"-?\d+(?:\.\d+)?(?=%?$)")
_MAX_COLUMNS = 60


def is_number(text: str) -> bool:
    """Or a sign that stands for one."""
    return len(text) < 30 and bool(_NUMBER.fullmatch(text))


def _is_figure(cell: list[Word]) -> bool:
    return 0 < len(cell) <= 3 and sum(is_number(word.text) for word in cell) * 2 >= len(cell)


def is_chart(box: Box, words: list[Word], graphics: Graphics, filled_share: float) -> bool:
    """Whether lines, slices or bars take up the room, where a table would have text."""
    size = words[0].font.size
    curves = [curve for curve in graphics.curves if box.holds(curve) and curve.area < box.area * 0.9]
    if filled_share < 0.7 and any(min(curve.width, curve.height) > size * 3 for curve in curves):
        return True
    slices = [curve for curve in graphics.curves if min(curve.width, curve.height) > size * 2 and curve.area < box.area]
    if sum(any(curve.holds(word) for curve in slices[:20]) and word.text[-1] == "%" for word in words) > 2:
        return True
    fills = [fill for fill in graphics.fills if box.touches(fill) and fill.colour != 0xFFFFFF][:200]
    bars = [fill for fill in fills if min(fill.width, fill.height) > 3 and max(fill.width, fill.height) > size * 2]
    if (curves or len(bars) > 2) and sum(not is_number(word.text) for word in words) < len(words) * 0.05:
        return True
    if (curves or len(bars) > 2) and filled_share < 0.95 and _has_axis(words):
        return True
    lengths = max(len({round(bar.width / 2) for bar in bars}), len({round(bar.height / 2) for bar in bars}))
    if lengths >= 4 and filled_share < 0.75 and sum(not any(map(bar.holds, words)) for bar in bars) > len(bars) / 2:
        return True
    return filled_share < 0.2 or (len(curves) > 10 and filled_share < 0.5)


def _has_axis(words: list[Word]) -> bool:
    """Whether the figures at the left edge rise in equal steps from the bottom up. Years may do so in a table."""
    first = min(words, key=by_left)
    edge = sorted((word for word in words if word.left < first.right), key=by_top)
    ticks = [float(match[0]) for word in edge if (match := _TICK.match(word.text.replace(",", "")))]
    steps = {round(upper - lower, 6) for upper, lower in itertools.pairwise(ticks)}
    is_regular = len(ticks) >= max(4, len(edge) - 1) and len(steps) == 1 and min(steps) > 0
    return is_regular and not 1800 < ticks[-1] < 2100 and (min(steps) != 1 or ticks[-1] == 0)


def head_above(box: Box, words: list[Word]) -> list[Word]:
    """The column headings that stand on a table's first rule, if there are any."""
    near = [word for word in words if 0 < box.top - word.y < word.font.size * 2.2 and box.shared_width(word) > 0]
    row = rows_of(fragments_of(near))[-1] if near else []
    is_head = len(row) > 1 and not CAPTION.match(row[0].text) and not is_marker(row[0].text)
    if is_head and all(line.width < box.width * 0.4 for line in row) and (len(row) > 2 or row[0].font.bold):
        return [word for line in row for word in line.words]
    return []


def aligned_table(fragments: list[Line], level: list[Box], upright: list[Box]) -> Table | None:
    box = Box(*bounds(fragments))
    lines = [_entries(row, upright) for row in rows_of(fragments)]
    columns = _columns(lines)
    if not 2 <= len(columns) <= _MAX_COLUMNS:
        return None
    rules = sorted(
        rule.top for rule in level if box.top < rule.top < box.bottom and rule.shared_width(box) > box.width * 0.6
    )
    bands = [list(band) for _, band in itertools.groupby(lines, lambda line: bisect.bisect(rules, line[0].y))]
    rows: list[Row] = []
    for at, band in enumerate(bands):
        placed = [_placed(line, columns) for line in band]
        if at == 0 and len(bands) > 1 and len(band) <= 7 and len(band) <= len(lines) * 0.6:
            rows += _head(band, placed, columns, level)
        elif len(bands) > 3 and len(band) < len(lines) / 2:
            rows += rows_in_band(_stacked(placed), True)
        else:
            rows += _unwrapped(placed)
    return Table(*bounds([box]), rows)


def _entries(row: list[Line], upright: list[Box]) -> list[Line]:
    """A row's fragments, parted at rules and between close figures. A currency sign or a bullet joins what follows."""
    walls = sorted(rule.left for rule in upright if rule.top < row[0].y < rule.bottom)
    entries: list[Line] = []
    for fragment in row:
        runs = [[fragment.words[0]]]
        for before, word in itertools.pairwise(fragment.words):
            is_apart = word.left - before.right > word.font.size * 0.42 or bool(_DOTS.fullmatch(before.text[-3:]))
            if (is_apart and is_number(word.text) and (is_number(before.text) or before.text[-1] in ".…")) or (
                walls and bisect.bisect(walls, before.x) != bisect.bisect(walls, word.x)
            ):
                runs.append([])
            runs[-1].append(word)
        for run in runs:
            entry, last = Line.of(run), entries[-1].text if entries else ""
            if last and (last in "$€£•" or (len(entry.text) > 3 and not entry.text.strip(". …")) or entry.text in "*%"):
                entry = merged([entries.pop(), entry])
            entries.append(entry)
    return entries


def _columns(lines: list[list[Line]]) -> list[Box]:
    """The fullest rows say where the columns are, and an entry that covers two of them spans."""
    columns: list[Box] = []
    members: dict[Box, set[int]] = {}
    counts = [len(line) for line in lines]
    common = statistics.mode([count for count in counts if count > 1] or [1])
    for at in sorted(range(len(lines)), key=lambda at: (counts[at] != common, -counts[at], -at)):
        for entry in lines[at]:
            met = [column for column in columns if column.shared_width(entry) > 0]
            if not met and len(columns) <= _MAX_COLUMNS:
                columns.append(column := Box(entry.left, 0, entry.right, 0))
                members[column] = {at}
            elif len(met) == 1:
                members[met[0]].add(at)
                if counts[at] > 1:
                    met[0].left, met[0].right = min(met[0].left, entry.left), max(met[0].right, entry.right)
    kept: list[Box] = []
    for column in sorted(columns, key=by_left):
        last = kept[-1] if kept else None
        # A heading may be centred over figures that are set to one side.
        if last and members[last].isdisjoint(members[column]) and min(len(members[last]), len(members[column])) <= 2:
            last.right = column.right
            members[last] |= members[column]
        else:
            kept.append(column)
    return kept


def _covered(entry: Box, columns: list[Box]) -> list[int]:
    met = [at for at, column in enumerate(columns) if column.shared_width(entry) > 0]
    return met or [max(range(len(columns)), key=lambda at: columns[at].shared_width(entry))]


def _placed(line: list[Line], columns: list[Box]) -> Row:
    row: Row = [[] for _ in columns]
    for entry in line:
        covered = _covered(entry, columns)
        places = [_covered(word, columns) for word in entry.words] if len(covered) > 1 else []
        parts = [(at, word) for (at, *_), word in zip(places, entry.words, strict=False)]
        is_crowded = (
            parts
            and all(len(place) == 1 for place in places)
            and all(
                one == other
                or abs(word.left - columns[other].left) < 1
                or (len(line) > 1 and (word.left - before.right > word.font.size * 0.4 or is_number(word.text)))
                for (one, before), (other, word) in itertools.pairwise(parts)
            )
        )
        for at, word in parts if is_crowded else [(covered[0], word) for word in entry.words]:
            row[at].append(word)
    return row


def _stacked(lines: list[Row]) -> Row:
    return [list(itertools.chain(*cells)) for cells in zip(*lines, strict=True)]


def _head(band: list[list[Line]], placed: list[Row], columns: list[Box], level: list[Box]) -> list[Row]:
    """The lines above the first rule: a row for each level of headings that span, and one for the rest."""
    if sum(bool(row[0]) and sum(map(_is_figure, row[1:])) * 2 >= len(row) for row in placed) > 1:
        return _unwrapped(placed)
    rows: list[Row] = []
    rest: Row = [[] for _ in columns]
    for line, cells in zip(band, placed, strict=True):
        spanning: Row = [[] for _ in columns]
        for at, cell in enumerate(cells):
            covered = _span(cell, columns, level) if cell and line is not band[-1] else []
            for column in covered if len(covered) > 1 else []:
                spanning[column] = spanning[column] + cell
            if len(covered) <= 1:
                rest[at] += cell
        if any(spanning):
            is_wrapped = rows and [*map(bool, rows[-1])] == [*map(bool, spanning)] and _gap(rows[-1], spanning) < 0.4
            rows.append(_stacked([rows.pop(), spanning]) if is_wrapped else spanning)
    return [*rows, rest]


def _span(cell: list[Word], columns: list[Box], level: list[Box]) -> list[int]:
    """The columns under a heading: those of the short rule below it, if it has one."""
    box, whole = Box(*bounds(cell)), columns[-1].right - columns[0].left
    under = [
        rule
        for rule in level
        if -2 < rule.top - box.bottom < cell[0].font.size * 1.6
        and rule.left < box.x < rule.right
        and box.width < rule.width + 2 < whole * 0.95
    ]
    return _covered(min(under, key=lambda rule: rule.top) if under else box, columns)


def _gap(above: Row, row: Row) -> float:
    """In font sizes."""
    upper, lower = [*itertools.chain(*above)], [*itertools.chain(*row)]
    return (min(word.top for word in lower) - max(word.bottom for word in upper)) / lower[0].font.size


def rows_in_band(band: Row, is_ruled_throughout: bool) -> list[Row]:
    """The rows between two rules. They are several only where figures, or whole records, stand under each other."""
    column_of = {word: at for at, cell in enumerate(band) for word in cell}
    lines = [
        [[word for word in line if column_of[word] == at] for at in range(len(band))] for line in rows_of(column_of)
    ]
    if len(lines) < 2:
        return [band]
    with_figures = sum(
        bool(line[0]) and any(_is_figure(cell) and cell[0].text[0] != "(" for cell in line[1:]) for line in lines
    )
    records = sum(all(line) and not any(_continues(cell) or is_marker(cell[0].text) for cell in line) for line in lines)
    if with_figures > 1 or (not is_ruled_throughout and records > max(2, len(lines) * (0.6 if len(band) > 2 else 0.9))):
        return _unwrapped(lines)
    return [band]


def _continues(cell: list[Word]) -> bool:
    return cell[0].text[0].islower() or cell[0].text[0] in "(&"


def _unwrapped(lines: list[Row]) -> list[Row]:
    """Lines as rows, but for those that only go on with the cells above them."""
    gaps = [_gap(above, line) for above, line in itertools.pairwise(lines)]
    between_records = [gap for gap, line in zip(gaps, lines[1:], strict=True) if line[0] and any(line[1:])]
    usual = statistics.median(between_records or [0])
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    groups = [[lines[0]]]
    for gap, line in zip(gaps, lines[1:], strict=True):
        is_record = line[0] and any(line[1:]) and not all(map(_may_wrap, groups[-1][-1], line, widths))
        if (
            len(groups[-1]) < 40
            and not is_record
            and _is_wrapped(_stacked(groups[-1]), line, gap, usual, len(groups) == 1)
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_stacked(group) for group in groups]


def _width(cell: list[Word]) -> float:
    return cell[-1].right - cell[0].left if cell else 0


def _may_wrap(upper: list[Word], cell: list[Word], column_width: float) -> bool:
    """Whether the upper line had no room for the next word. Single words under each other are rather entries."""
    if not upper or not cell or upper[-1].text[-1] in "-/" or cell[0].text[0] == "(":
        return True
    return (len(upper) > 1 or upper[0].font.bold) and _width(upper) + cell[0].width > column_width * 0.85


def _is_wrapped(above: Row, line: Row, gap: float, usual_gap: float, is_head: bool) -> bool:
    shared = [(upper, cell) for upper, cell in zip(above, line, strict=True) if upper and cell]
    if any(_is_figure(upper) and _is_figure(cell) for upper, cell in shared) or gap > max(usual_gap + 0.3, 0.6):
        return False
    if gap < min(usual_gap - 0.25, 0.45):
        return True
    if not line[0]:
        return not any(_is_figure(cell) for _, cell in shared) and (
            is_head or len(shared) < 3 or any(_continues(cell) for _, cell in shared)
        )
    if not above[0]:
        return is_head and not any(map(_is_figure, line[1:]))
    goes_on = _continues(line[0]) and not _continues(above[0])
    return goes_on and (not any(above[1:]) or not all(line[1:]) or all(_continues(cell) for _, cell in shared))
