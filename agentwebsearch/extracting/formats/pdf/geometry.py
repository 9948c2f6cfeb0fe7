"""What stands on a page. Units are points, and y grows downwards."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple, Self

LINE_END_HYPHEN = "\ufffe"
"""Stands for a hyphen at a line's end until the whole document shows whether the word has one."""
SLANTED = 4
"""The `turn` of text that follows no edge of the page."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

by_left, by_top, by_order = map(attrgetter, ("left", "top", "order"))
_right, _font, _text = map(attrgetter, ("right", "font", "text"))


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def touches(self, other: "Box", slack: float = 0) -> bool:
        return (
            self.top - slack <= other.bottom
            and other.top - slack <= self.bottom
            and self.left - slack <= other.right
            and other.left - slack <= self.right
        )

    def shared_width(self, other: "Box") -> float:
        # Here and below, `min` and `max` would take three times as long.
        right = self.right if self.right < other.right else other.right
        return right - (self.left if self.left > other.left else other.left)

    def shared_height(self, other: "Box") -> float:
        bottom = self.bottom if self.bottom < other.bottom else other.bottom
        return bottom - (self.top if self.top > other.top else other.top)

    def turned(self, turn: int) -> Self:
        """As it lies once the page is turned clockwise by that many right angles."""
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        for _ in range(turn % 4):
            left, top, right, bottom = -bottom, left, -top, right
        return replace(self, left=left, top=top, right=right, bottom=bottom)


def bounds(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    first = boxes[0]
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for box in boxes:
        left = box.left if box.left < left else left
        top = box.top if box.top < top else top
        right = box.right if box.right > right else right
        bottom = box.bottom if box.bottom > bottom else bottom
    return left, top, right, bottom


class Font(NamedTuple):
    name: str = ""
    size: float = 10
    bold: bool = False
    italic: bool = False
    monospace: bool = False
    colour: int = 0


@dataclass(slots=True, eq=False)
class Word(Box):
    text: str
    font: Font
    order: int
    """Its place in the order of drawing."""
    attached: bool = False
    """No space parts it from the word drawn before it."""
    turn: int = 0
    """The right angles by which the page is turned clockwise to read it."""
    source: int = 0
    """The address of the PDFium object that draws it."""
    link: str = ""
    heading_level: int = 0
    """As the document's tags give it."""


@dataclass(slots=True, eq=False)
class Line(Box):
    """Words side by side, from left to right. Top and bottom are those of its main font."""

    words: list[Word]
    font: Font
    order: int
    text: str
    """For judging the line, not for showing it."""
    has_tab: bool = False
    """One gap in it is far wider than a space."""

    @classmethod
    def of(cls, words: list[Word]) -> Self:
        main = first = words[0]
        if len(words) == 1:
            return cls(first.left, first.top, first.right, first.bottom, words, first.font, first.order, first.text)
        fonts = [word.font for word in words]
        if fonts.count(first.font) < len(fonts):
            main = words[fonts.index(main_font(words))]
        text = " ".join([word.text for word in words])
        return cls(first.left, main.top, max(map(_right, words)), main.bottom, words, main.font, first.order, text)


def main_font(words: Iterable[Word]) -> Font:
    counts: dict[Font, int] = {}
    for font, run in itertools.groupby(words, _font):
        counts[font] = counts.get(font, 0) + sum(map(len, map(_text, run)))
    return max(counts, key=counts.__getitem__)


def body_size(lines: Iterable[Line]) -> float:
    """The largest size that a good part of the text has."""
    counts: Counter[float] = Counter()
    for line in lines:
        counts[line.font.size] += len(line.text)
    most = max(counts.values(), default=0)
    return max((size for size, count in counts.items() if count >= most / 2), default=10)


@dataclass(slots=True, eq=False)
class Shape(Box):
    """A painted area."""

    order: int
    colour: int | None = None
    """Of an opaque rectangle."""


@dataclass
class Graphics:
    rules: list[Box] = field(default_factory=list)
    """Level and upright lines."""
    fills: list[Shape] = field(default_factory=list)
    pictures: list[Shape] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    """Curved and slanted paths, as charts have them."""

    def turned(self, turn: int) -> "Graphics":
        return Graphics(
            [rule.turned(turn) for rule in self.rules],
            [fill.turned(turn) for fill in self.fills],
            [picture.turned(turn) for picture in self.pictures],
            [curve.turned(turn) for curve in self.curves],
        )


@dataclass(slots=True, eq=False)
class Table(Box):
    rows: list[list[list[Word]]]
    """The words of each cell. A cell that spans others may stand in each of them."""

    @property
    def words(self) -> list[Word]:
        return list(dict.fromkeys(word for row in self.rows for cell in row for word in cell))
