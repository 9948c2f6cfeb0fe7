"""From words to lines. A fragment is a line, or as much of it as has no wide gap."""

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from agentwebsearch.core.text import DENSE
from agentwebsearch.extracting.formats.pdf.geometry import RIGHT_TO_LEFT, Box, Line, Word, bounds, by_left, by_order

Placed = TypeVar("Placed", Word, Line)

BULLET = re.compile("[•◦▪▫■□●○‣⁃∙·◆◇❖➢➤►▶▸✓✔*\ue000-\uf8ff–—-]")
ENUMERATOR = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})[.)]|\[\d{1,3}\]")
CAPTION = re.compile(
    r"(?:table|tabl?\.|tabelle|tableau|tabla|tabella|figure|fig\.?|figura|abbildung|abb\.|exhibit|chart|diagram"
    r"|таблица|рисунок|рис\.|[表图図]) ?[A-Z]{0,2}[-.]?[\dIVX]|(?:sources?|notes?) ?:",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}")
LEADER = re.compile(r"[.·…_](?: ?[.·…_]){4}")

_WIDE_GAP = 0.85
"""In font sizes. A space is about 0.3, and 0.6 in a monospace font."""


def fragments_of(words: list[Word]) -> list[Line]:
    """In the order of drawing."""
    runs: list[list[Word]] = []
    last = None
    for word in words:
        size = word.font.size
        if (
            last
            and -size / 2 < word.left - last.right < size * _WIDE_GAP
            and (word.top == last.top or _is_level(last, word))
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
        last = word
    fragments: list[Line] = []
    # A line may be drawn in any order: from the right, or one font after another.
    for row in rows_of(map(Line.of, runs)):
        groups = [[row[0]]]
        reach = row[0].right
        for run in row[1:]:
            if _adjoins(groups[-1][-1], run, run.left - reach):
                groups[-1].append(run)
                reach = max(reach, run.right)
            else:
                groups.append([run])
                reach = run.right
        fragments += map(merged, groups)
    return _parted_at_columns(sorted(fragments, key=by_order))


def _parted_at_columns(fragments: list[Line]) -> list[Line]:
    """A column's longest entry may leave only a narrow gap before the next, which other rows show to be one."""
    starts = Counter(
        round(line.left)
        for before, line in itertools.pairwise(fragments)
        if before.top == line.top and before.right < line.left and not is_marker(before.text)
    )
    if not (columns := {left for left, count in starts.items() if count > 1}):
        return fragments
    parted = []
    for line in fragments:
        cuts = [
            at
            for at, (before, word) in enumerate(itertools.pairwise(line.words), 1)
            if word.left - before.right > word.font.size * 0.55
            and round(word.left) in columns
            and not (word.font.monospace and before.font.monospace)
        ]
        if cuts and not _is_stretched(line):
            parted += [Line.of(line.words[start:end]) for start, end in itertools.pairwise([0, *cuts, None])]
        else:
            parted.append(line)
    return parted


def _is_stretched(line: Line) -> bool:
    """As a justified line is, whose spaces are all wide."""
    gaps = sorted(word.left - before.right for before, word in itertools.pairwise(line.words))
    return len(gaps) > 2 and gaps[len(gaps) // 3] > line.font.size * 0.45


def _adjoins(before: Line, run: Line, gap: float) -> bool:
    size = min(before.font.size, run.font.size)
    if gap < -size and min(len(before.text), len(run.text)) > 3:
        return False  # One is printed over the other.
    return gap < size * 0.6 or (gap < size * _WIDE_GAP and bool(RIGHT_TO_LEFT.search(before.text + run.text)))


def _is_level(one: Word | Line, other: Word | Line) -> bool:
    if one.bottom <= other.top:
        return False
    lower, higher = sorted((one.bottom - one.top, other.bottom - other.top))
    return one.shared_height(other) > lower * 0.45 and higher < lower * 2.5


def rows_of(items: Iterable[Placed]) -> list[list[Placed]]:
    """Those on one level together, from the top and from the left."""
    rows: list[list[Placed]] = []
    main = None
    for item in sorted(items, key=lambda item: item.top + item.bottom):
        if main and (item.top == main.top or _is_level(main, item)):
            rows[-1].append(item)
            main = item if item.font.size > main.font.size else main
        else:
            rows.append([item])
            main = item
    for row in rows:
        row.sort(key=by_left)
    return rows


def merged(lines: list[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    line = Line.of(sorted((word for line in lines for word in line.words), key=by_left))
    line.order = min(map(by_order, lines))
    return line


def is_marker(text: str) -> bool:
    return bool(BULLET.fullmatch(text) or ENUMERATOR.fullmatch(text))


def is_running_text(line: Line) -> bool:
    """Whether it is long enough to be a line of a paragraph."""
    if line.right - line.left < line.font.size * 9 or LEADER.search(line.text):
        return False
    return (len(line.words) >= 4 or bool(DENSE.search(line.text))) and _is_mostly_letters(line.text[:60])


@functools.lru_cache(512)
def _is_mostly_letters(text: str) -> bool:
    return sum(map(str.isalpha, text)) > len(text) * 0.55


def lines_of(fragments: list[Line]) -> tuple[list[Line], bool]:
    """The fragments joined across wide gaps, but not across columns; and whether columns were drawn row by row."""
    rows = rows_of(fragments)
    if len(rows) == len(fragments):
        return [row[0] for row in rows], False
    starts = sorted((round(line.left), line.y) for line in fragments if is_running_text(line))
    lines, splits = [], 0
    ranks = {line: rank for rank, line in enumerate(sorted(fragments, key=by_order))}
    for row in rows:
        group = [row[0]]
        for before, line in itertools.pairwise(row):
            gap, size = line.left - before.right, line.font.size
            in_sequence = abs(ranks[line] - ranks[before]) == 1 and gap > -size
            if len(group) == 1 and is_marker(before.text) and -size < gap < size * 4:
                joins = True
            elif in_sequence and _starts_column(line, starts) and _ends_column(before, line, starts):
                joins, splits = False, splits + 1
            else:
                joins = in_sequence and (gap < size * 4 or _may_stand_apart(before, line))
            if not joins:
                lines.append(_line(group))
                group = []
            group.append(line)
        lines.append(_line(group))
    return lines, splits >= 3


def _line(fragments: list[Line]) -> Line:
    line = merged(fragments)
    if 1 < len(fragments) < min(5, len(line.words)) and not is_marker(fragments[-2].text):
        line.has_tab = any(
            after.left - one.right > line.font.size * 1.5 for one, after in itertools.pairwise(fragments)
        )
    return line


def _may_stand_apart(before: Line, line: Line) -> bool:
    """A page number, a formula's number, a value after its label, or a comment after code."""
    is_value = before.text[-1] in ":：" or line.text[0] in "([" or not any(map(str.isalpha, line.text))
    return (
        is_value
        or bool(PAGE_NUMBER.fullmatch(line.text))
        or before.font.monospace
        or before.text.isdecimal()
        or line.order == before.words[-1].order
    )


def _starts_column(line: Line, starts: list[tuple[int, float]]) -> bool:
    return _count_near(starts, line.left - line.font.size * 1.5, line.left + 1, line) >= 3


def _ends_column(before: Line, line: Line, starts: list[tuple[int, float]]) -> bool:
    """Whether there is a column of its own on the left, whose lines stop short of this one."""
    if before.font.monospace:
        return False
    gap = line.left - before.right
    if gap < line.font.size * 1.5 and _count_near(starts, line.left - 1, line.left + 1, line) < 3:
        return False
    return _count_near(starts, before.left - before.font.size * 1.5, before.left + 1, before) >= 3


def _count_near(starts: list[tuple[int, float]], left: float, right: float, line: Line) -> int:
    first, end = bisect.bisect(starts, (round(left), -1e9)), bisect.bisect(starts, (round(right), 1e9))
    return sum(abs(y - line.y) < line.font.size * 7 for _, y in starts[first : min(end, first + 300)])


def columns_of(fragments: list[Line]) -> list[list[Line]]:
    """The page's columns, as far as the order of drawing shows them: it goes back up and to the right."""
    runs = [fragments[:1]]
    for before, line in itertools.pairwise(fragments):
        if line.top < before.top - line.font.size * 5 and line.left > before.left:
            runs.append([])
        runs[-1].append(line)
    columns = [runs[0].copy()]
    for previous, run in itertools.pairwise(runs):
        if _are_columns(previous, run):
            columns.append([])
        columns[-1].extend(run)
    return columns


def _are_columns(first: list[Line], second: list[Line]) -> bool:
    """Both are wide and tall, which the columns of a table are not."""
    if min(len(first), len(second)) < 5:
        return False
    lowest = max(line.bottom for line in first)
    right = [line for line in second if line.top < lowest]
    left = [line for line in first if line.bottom > second[0].top]
    if min(len(left), len(right)) < 5:
        return False
    gutter = sorted(map(by_left, right))[len(right) // 10]
    clear = [line for line in left if line.right < gutter + 1]
    return len(clear) >= len(left) * 0.9 and all(
        Box(*bounds(side)).width > second[0].font.size * 14 for side in (clear, right)
    )
