"""A page's blocks and boxes as arrays, over which features are sums and look-ups instead of loops."""

import itertools
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.extracting.html.blocks import HEADINGS, Layout
from agentwebsearch.extracting.html.tables import data_tables

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

LEVELS = 5
"""How many groups around a block are described, from its own outwards."""
_PROSE_LENGTH = 80
_TAGS = (*HEADINGS, "p", "div", "li", "td", "th", "pre", "dd", "dt", "figcaption", "summary", "blockquote", "dl")
_LANDMARKS = ("main", "article", "aside", "nav", "footer")
_TAG_NUMBERS = {tag: number for number, tag in enumerate((*_TAGS, "table", *_LANDMARKS), 1)}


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
TO_FRAGMENT, TO_PATH, TO_URL, TO_FILE = range(1, 5)
_FILE_TYPES = (".pdf", ".zip", ".gz", ".tgz", ".xz", ".csv", ".xls", ".xlsx", ".doc", ".docx", ".pptx", ".epub", ".exe")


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
        self.box_fields = np.array([box.fields for box in boxes])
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

        self.box_tag = np.array([_TAG_NUMBERS.get(box.tag, 0) for box in boxes])
        self.heading_level = self.over_boxes(np.where(self.box_tag <= len(HEADINGS), self.box_tag, 0))
        self.section = latest(self.heading_level > 0)
        """For each block, its heading."""
        self.group_length = self.in_groups(self.length)
        box_kinds = numbered([box.tag + box.classes[:24].partition(" ")[0].rstrip("0123456789") for box in boxes])
        self.template = box_kinds[self.outer_box]
        """Equal for groups that the page made from one template."""
        kinds = len(boxes) + 1
        self.family = np.unique(self.parent * kinds + self.template, return_inverse=True)[1]
        """Equal for such groups that have one parent."""
        path = (box_kinds[self.box_of_block] * kinds + self.template[self.levels[1]]) * kinds
        self.path = np.unique(path + self.template[self.levels[2]], return_inverse=True)[1]
        """Equal for blocks in the same place of such a template."""
        self.wording = numbered(self.texts)
        """Equal for blocks with the same text: the index of the first."""
        self._count_spans(layout)
        self.tables = data_tables(layout)
        is_structure = self.has_tag("pre") | self.has_tag("dl") | self.has_tag("blockquote")
        is_structure[[table.index for table in self.tables]] = True
        self.in_structure = self.over_boxes(is_structure) > 0
        """In code, a table of data, a definition list or a quotation."""

    def has_tag(self, tag: str) -> Mask:
        """For each box."""
        is_tag: Mask = self.box_tag == _TAG_NUMBERS[tag]
        return is_tag

    def _count_spans(self, layout: Layout) -> None:
        links, targets, controls = [0] * self.count, [0] * self.count, [0] * self.count
        for at, block in enumerate(layout.blocks):
            for start, end, kind, node in block.spans:
                if kind == "link":
                    if not links[at]:
                        targets[at] = _target_kind(node.attrs.get("href") or "#")
                    links[at] += 1
                elif kind == "control":
                    controls[at] += sum(map(len, block.parts[start:end]))
        self.links, self.link_target = np.array(links), np.array(targets)
        self.control_share: Floats = np.minimum(np.array(controls) / self.characters, 1)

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
        running: Floats = np.concatenate(([0.0], values.cumsum()))
        sums: Floats = running.take(self.end) - running.take(self.first)
        return sums

    def over_boxes(self, values: NDArray[np.number | np.bool_]) -> Floats:
        """For each block, the sum over the boxes around it."""
        return _spread(values, self.box_first, self.box_end, self.count)

    def over_groups(self, values: NDArray[np.number | np.bool_]) -> Floats:
        """For each block, the sum over the groups around it."""
        return _spread(values, self.first, self.end, self.count)

    def roles_around(self, box_roles: Indices, values: NDArray[np.number | np.bool_], count: int) -> Floats:
        """For each of the first `count` bits of `box_roles`, `over_boxes` of the boxes that have it."""
        named = np.flatnonzero(box_roles)
        bits, boxes = np.nonzero(box_roles[named] >> np.arange(count)[:, None] & 1)
        boxes, starts = named[boxes], bits * self.count
        sums = _spread(values[boxes], starts + self.box_first[boxes], starts + self.box_end[boxes], count * self.count)
        return sums.reshape(count, -1)

    def nearby(self, values: Floats, before: int, after: int) -> Floats:
        """For each block, the sum over so many blocks before and after it, itself left out."""
        running = np.concatenate((np.zeros(before + 1), np.cumsum(values), np.full(after, values.sum())))
        return running[before + after + 1 :] - running[: self.count] - values


def _target_kind(href: str) -> int:
    if href.partition("#")[0].partition("?")[0].lower().endswith(_FILE_TYPES):
        return TO_FILE
    return TO_FRAGMENT if href[0] == "#" else TO_URL if href[:4] == "http" else TO_PATH


def _spread(values: NDArray[np.number | np.bool_], first: Indices, end: Indices, count: int) -> Floats:
    steps = np.bincount(first, values, count + 1) - np.bincount(end, values, count + 1)
    return steps[:count].cumsum(dtype=np.float64)


def numbered(keys: Iterable[Hashable]) -> Indices:
    """For each key, where it first occurred."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(map(seen.setdefault, keys, itertools.count()), np.intp)


def shifted(values: NDArray[np.number | np.bool_], by: int) -> Floats:
    """For each block, the value of the one so many places further on; -1 past either end."""
    padding = np.full(abs(by), -1.0)
    padded = np.concatenate((values, padding) if by > 0 else (padding, values), dtype=np.float64)
    return padded[by:] if by > 0 else padded[:by]


def latest(is_marked: NDArray[np.bool_]) -> Indices:
    """For each block, the nearest marked one at or before it; the first block if there is none."""
    return np.maximum.accumulate(np.where(is_marked, np.arange(len(is_marked)), 0))
