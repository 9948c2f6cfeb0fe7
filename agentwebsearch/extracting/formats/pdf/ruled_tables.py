"""Tables whose cells are drawn: by lines, or by shading."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator

from agentwebsearch.extracting.formats.pdf.cells import aligned_table, head_above, is_chart, is_number, rows_in_band
from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Shape, Table, Word, bounds, by_left
from agentwebsearch.extracting.formats.pdf.lines import fragments_of, rows_of

_SLACK = 3.0
"""Rules this close are one, or meet."""
_MAX_RULES = 600
_MAX_CELLS = 20_000
_MAX_REPEATED_WORDS = 10

_Place = tuple[int, int]


def joined_rules(rules: list[Box]) -> tuple[list[Box], list[Box]]:
    """The level rules and the upright ones, with the pieces of each joined."""
    level = _joined([rule for rule in rules if rule.width > rule.height])
    upright = _joined([rule.turned(1) for rule in rules if rule.width <= rule.height])
    return level, [rule.turned(3) for rule in upright]


def _joined(rules: list[Box]) -> list[Box]:
    groups: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.y):
        if not groups or rule.y - groups[-1][0].y > _SLACK * 0.8:
            groups.append([])
        groups[-1].append(rule)
    joined: list[Box] = []
    for group in groups:
        last = None
        for rule in sorted(group, key=by_left):
            if last and rule.left <= last.right + _SLACK:
                last.right = max(last.right, rule.right)
            else:
                joined.append(last := Box(rule.left, group[0].y, rule.right, group[0].y))
    return sorted(joined, key=lambda rule: -rule.width)[:_MAX_RULES]


def edges_of(fills: list[Shape]) -> list[Box]:
    """The sides of shaded rectangles. Word processors shade each line of a cell once more, which makes no side."""
    shaded = sorted((fill for fill in fills if fill.colour not in (None, 0xFFFFFF)), key=lambda fill: -fill.area)
    kept: list[Shape] = []
    for fill in shaded[:_MAX_RULES]:
        if not any(other.colour == fill.colour and other.holds(fill) for other in kept):
            kept.append(fill)
    return [
        *(Box(fill.left, y, fill.right, y) for fill in kept for y in (fill.top, fill.bottom)),
        *(Box(x, fill.top, x, fill.bottom) for fill in kept for x in (fill.left, fill.right)),
    ]


def ruled_tables(words: list[Word], rules: list[Box], graphics: Graphics) -> Iterator[Table]:
    taken: set[Word] = set()
    for level, upright in sorted(_networks(*joined_rules(rules)), key=lambda network: Box(*bounds(network[0])).area):
        box = Box(*bounds(level + upright))
        if all(rule.left > box.left + _SLACK for rule in upright):
            head = head_above(box, words)
            level = level + [Box(box.left, box.top, box.right, box.top)] * bool(head)
            box.top = min([box.top, *(word.top for word in head)])
        inside = [word for word in words if box.holds(word) and word not in taken]
        if len(inside) >= 3 and (table := _Grid(box, level, upright).table(inside, graphics)):
            taken.update(table.words)
            yield table


def _networks(level: list[Box], upright: list[Box]) -> list[tuple[list[Box], list[Box]]]:
    """The sets of rules that meet."""
    networks: list[tuple[set[Box], list[Box]]] = []
    for rule in upright:
        met, members = {other for other in level if rule.touches(other, _SLACK)}, [rule]
        if not met:
            continue
        apart = []
        for network in networks:
            if met.isdisjoint(network[0]):
                apart.append(network)
            else:
                met, members = met | network[0], members + network[1]
        networks = [*apart, (met, members)]
    return [(sorted(met, key=lambda rule: (rule.top, rule.left)), members) for met, members in networks if len(met) > 1]


def _borders(positions: list[float]) -> list[float]:
    borders: list[float] = []
    for position in sorted(positions):
        if not borders or position - borders[-1] > _SLACK * 1.5:
            borders.append(position)
    return borders


class _Grid:
    def __init__(self, box: Box, level: list[Box], upright: list[Box]) -> None:
        self.box, self.level, self.upright = box, level, upright
        self.xs = _borders([box.left, box.right, *(rule.left for rule in upright)])
        self.ys = _borders([box.top, box.bottom, *(rule.top for rule in level)])

    def table(self, words: list[Word], graphics: Graphics) -> Table | None:
        height, width = len(self.ys) - 1, len(self.xs) - 1
        if height < 2 or width < 2 or height * width > _MAX_CELLS:
            return None
        places = {word: (_index(self.ys, word.y), _index(self.xs, word.x)) for word in words}
        owners = self._owners(places)
        cells: dict[_Place, list[Word]] = defaultdict(list)
        for word, place in places.items():
            cells[owners[place]].append(word)
        rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
        if len(rows) < 2 or len(columns) < 2 or self._is_frame(cells, words):
            return None
        if is_chart(self.box, words, graphics, len(cells) / len(set(owners.values()))):
            return None
        if self._lacks_rules(cells) and (table := aligned_table(fragments_of(words), self.level, self.upright)):
            return table
        written = []
        for row in rows:
            band = [cells.get((row, column), []) for column in columns]
            spans = [owners[row, column] for column in columns]
            is_whole = row == 0 or any(owners.get((row + 1, column)) == (row, column) for column in columns)
            for line in [band] if is_whole and height > 2 else rows_in_band(band, len(rows) > 3):
                written.append([cell or _repeated(cells, spans, row, column) for column, cell in enumerate(line)])
        return Table(*bounds([self.box]), written)

    def _owners(self, places: dict[Word, _Place]) -> dict[_Place, _Place]:
        """For each place, the first one of the cell that covers it."""
        left_sides, top_sides = (
            _sides(self.upright, self.xs, self.ys, True),
            _sides(self.level, self.ys, self.xs, False),
        )
        filled, crossed = set(places.values()), set()
        for before, word in itertools.pairwise(places):
            if places[before] != places[word] and abs(word.left - before.right) < word.font.size * 0.6:
                crossed.add(places[word])
        for word, (row, _) in places.items():
            first, last = _index(self.xs, word.left + 1), _index(self.xs, word.right - 1)
            crossed.update((row, column) for column in range(first + 1, last + 1))
        owners: dict[_Place, _Place] = {}
        used: set[_Place] = set()
        for row, column in itertools.product(range(len(self.ys) - 1), range(len(self.xs) - 1)):
            place = owner = (row, column)
            if column and (column, row) not in left_sides:
                owner = owners[row, column - 1]
                if place in filled and owner in used and place not in crossed and owner[0] == row:
                    owner = place  # Some tables rule the columns of their head alone.
            if owner == place and row and place not in top_sides and owners[row - 1, column][1] == column:
                owner = owners[row - 1, column]
            owners[place] = owner
            if place in filled:
                used.add(owner)
        return _parted(owners, places)

    def _is_frame(self, cells: dict[_Place, list[Word]], words: list[Word]) -> bool:
        """Whether the rules only surround the page's text."""
        most = max(map(len, cells.values()))
        return most > 120 and most > len(words) * 0.4 and len(cells) < 8

    def _lacks_rules(self, cells: dict[_Place, list[Word]]) -> bool:
        """Whether several columns of figures stand between two rules."""
        crowded = total = 0
        for cell in cells.values():
            for row in rows_of(cell):
                total += 1
                crowded += any(
                    word.left - before.right > word.font.size and is_number(word.text) and len(before.text) > 1
                    for before, word in itertools.pairwise(row)
                )
        return crowded >= 3 and crowded > total * 0.15


def _parted(owners: dict[_Place, _Place], places: dict[Word, _Place]) -> dict[_Place, _Place]:
    """A column with no rules across it, but with an entry in each of many rows, is no single cell."""
    spanned, openings = defaultdict(set), defaultdict(list)
    filled: dict[_Place, set[int]] = defaultdict(set)
    for place, owner in owners.items():
        spanned[owner].add(place[0])
    for word, place in places.items():
        if place[0] not in filled[owners[place]]:
            filled[owners[place]].add(place[0])
            openings[owners[place]].append(word.text[0])
    separate = {
        owner
        for owner, rows in filled.items()
        if len(rows) > 2
        and len(rows) > len(spanned[owner]) * 0.7
        and sum(map(str.islower, openings[owner])) < len(rows) / 3
    }
    return {place: (place[0], owner[1]) if owner in separate else owner for place, owner in owners.items()}


def _sides(rules: list[Box], across: list[float], along: list[float], upright: bool) -> set[_Place]:
    """The ruled sides of places, as the index of the border and that of the place along it."""
    middles = [(one + other) / 2 for one, other in itertools.pairwise(along)]
    sides: set[_Place] = set()
    for rule in rules:
        at, start, end = (rule.left, rule.top, rule.bottom) if upright else (rule.top, rule.left, rule.right)
        border = bisect.bisect(across, at) - 1
        sides.update((border, place) for place in range(bisect.bisect(middles, start), bisect.bisect(middles, end)))
    return sides


def _index(borders: list[float], position: float) -> int:
    return min(max(bisect.bisect(borders, position) - 1, 0), len(borders) - 2)


def _repeated(cells: dict[_Place, list[Word]], spans: list[_Place], row: int, column: int) -> list[Word]:
    """A label that spans rows or heads columns stands in each, since Markdown has no spans."""
    owner = spans[column]
    words = cells.get(owner, [])
    is_first = spans.index(owner) == column
    labels_rows = owner[0] < row and owner[0] > 0 and is_first
    heads_columns = owner[0] == row <= 1 and not is_first and len(set(spans)) > 1
    return words if (labels_rows or heads_columns) and len(words) <= _MAX_REPEATED_WORDS else []
