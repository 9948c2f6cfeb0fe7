"""A page's blocks and boxes as arrays, over which features are sums and look-ups instead of loops."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.reading.html.blocks import HEADINGS, Layout

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

LEVELS = 5
"""How many groups around a block are described, from its own outwards."""
_PROSE_LENGTH = 80


def _character_classes() -> NDArray[np.uint8]:
    classes = np.zeros(0x10000, np.uint8)
    for kind, members in enumerate((".!?。！？؟।", ",;，、；،", "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", " "), 1):
        classes[[ord(member) for member in members]] = kind
    classes[[ord(member) for member in "$€£¥₹₽₩"]] = CURRENCY
    classes[[ord(member) for member in "|·•»›>→©/@"]] = SEPARATOR
    classes[[ord(member) for member in ":："]] = COLON
    classes[[ord(member) for member in "\"”“»«'’)」"]] = QUOTE
    classes[ord("…")] = ELLIPSIS
    classes[0x3040:0xA000] = classes[0xAC00:0xD7B0] = WIDE
    return classes


OTHER, STOP, COMMA, DIGIT, CAPITAL, SPACE, CURRENCY, SEPARATOR, COLON, QUOTE, ELLIPSIS, WIDE = range(12)
_CLASSES = _character_classes()


class Shape:
    """A group is a box together with the wrappers around it that hold the same blocks. Group 0 is the page."""

    def __init__(self, layout: Layout) -> None:
        blocks, boxes = layout.blocks, layout.boxes
        self.count = len(blocks)
        self.texts = [block.text for block in blocks]
        self._count_characters()
        self.link_share = np.array([block.link_chars for block in blocks]) / self.characters
        self.plain = self.length * (1 - self.link_share)
        self.prose = np.where(self.plain >= _PROSE_LENGTH, self.plain, 0)

        self.box_first = np.array([box.first for box in boxes])
        self.box_end = np.array([box.end for box in boxes])
        self.box_is_part = self.box_end - self.box_first < 0.95 * self.count
        self.box_of_block = np.array([block.box.index for block in blocks])
        box_parent = np.array([box.parent.index if box.parent else 0 for box in boxes])
        is_outermost = (self.box_first != self.box_first[box_parent]) | (self.box_end != self.box_end[box_parent])
        is_outermost[0] = True
        self.group_of_box = np.cumsum(is_outermost) - 1
        self.outer_box = np.flatnonzero(is_outermost)
        self.first, self.end = self.box_first[is_outermost], self.box_end[is_outermost]
        self.parent = self.group_of_box[box_parent[is_outermost]]

        own = self.group_of_box[self.box_of_block]
        # Loose text in a larger box has no group of its own, so that box is its first surrounding too.
        self.levels = [own, np.where(self.end[own] - self.first[own] > 1, own, self.parent[own])]
        while len(self.levels) < LEVELS:
            self.levels.append(self.parent[self.levels[-1]])

        self.heading_level = self.over_boxes(np.array([HEADINGS.get(box.tag, 0) for box in boxes]))
        box_kinds = numbered((box.tag, box.classes[:24].partition(" ")[0].rstrip("0123456789")) for box in boxes)
        self.box_template = box_kinds
        self.template = box_kinds[self.outer_box]
        """Equal for groups that the page made from one template."""
        kinds = len(boxes) + 1
        path = (box_kinds[self.box_of_block] * kinds + self.template[self.levels[1]]) * kinds
        self.path = np.unique(path + self.template[self.levels[2]], return_inverse=True)[1]
        """Equal for blocks in the same place of such a template."""
        self.wording = numbered(self.texts)
        """Equal for blocks with the same text: the index of the first."""

    def _count_characters(self) -> None:
        self.characters = np.array([len(text) for text in self.texts])
        codes = np.frombuffer("".join(self.texts).encode("utf-32-le"), np.uint32)
        classes = _CLASSES[np.minimum(codes, 0xFFFF)]
        owners = np.repeat(np.arange(self.count) * (WIDE + 1), self.characters)
        self.tally = np.bincount(owners + classes, minlength=self.count * (WIDE + 1)).reshape(self.count, -1)
        ends = np.cumsum(self.characters)
        self.first_class, self.last_class = classes[ends - self.characters], classes[ends - 1]
        # A Chinese character says about as much as three letters.
        self.length: Floats = self.characters + 2.0 * self.tally[:, WIDE]

    def in_groups(self, values: NDArray[np.number | np.bool_]) -> Floats:
        """For each group, the sum over its blocks."""
        running: Floats = np.concatenate(([0.0], np.cumsum(values)))
        sums: Floats = running.take(self.end) - running.take(self.first)
        return sums

    def over_boxes(self, values: NDArray[np.number | np.bool_]) -> Floats:
        """For each block, the sum over the boxes around it."""
        return _spread(values, self.box_first, self.box_end, self.count)

    def over_groups(self, values: NDArray[np.number | np.bool_]) -> Floats:
        """For each block, the sum over the groups around it."""
        return _spread(values, self.first, self.end, self.count)

    def nearby(self, values: Floats, before: int, after: int) -> Floats:
        """For each block, the sum over so many blocks before and after it, itself left out."""
        running = np.concatenate((np.zeros(before + 1), np.cumsum(values), np.full(after, values.sum())))
        return running[before + after + 1 :] - running[: self.count] - values


def _spread(values: NDArray[np.number | np.bool_], first: Indices, end: Indices, count: int) -> Floats:
    steps = np.bincount(first, values, count + 1) - np.bincount(end, values, count + 1)
    return np.cumsum(steps[:count], dtype=np.float64)


def numbered(keys: Iterable[Hashable]) -> Indices:
    """For each key, where it first occurred."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, at) for at, key in enumerate(keys)])


def shifted(values: NDArray[np.number | np.bool_], by: int) -> Floats:
    """For each block, the value of the one so many places further on; -1 past either end."""
    padding = np.full(abs(by), -1.0)
    padded = np.concatenate((values, padding) if by > 0 else (padding, values), dtype=np.float64)
    return padded[by:] if by > 0 else padded[:by]


def latest(is_marked: NDArray[np.bool_]) -> Indices:
    """For each block, the nearest marked one at or before it; the first block if there is none."""
    return np.maximum.accumulate(np.where(is_marked, np.arange(len(is_marked)), 0))
