"""A page as a browser would lay it out: runs of text, in nested boxes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

Value = TypeVar("Value")

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LINE_BREAK = "\u2028"
"""Stands for `br` among a block's parts. To `str.split` it is white space."""

SpanKind = Literal[
    "link",
    "bold",
    "italic",
    "struck",
    "code",
    "sup",
    "sub",
    "control",
    "image",
    "math",
    "display_math",
    "icon",
    "checkbox",
    "quote",
    "note",
    "lines",
]
"""An `image`, `icon` or `checkbox` has one empty part. Within `lines`, a line feed in the text breaks the line."""


class Span(NamedTuple):
    """Inline markup over `parts[start:end]` of a block. Spans nest, and none lies inside another of its kind."""

    start: int
    end: int
    kind: SpanKind
    node: LexborNode


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element."""

    tag: str
    """What it acts as: a `div` with the role or the style of a table cell is a `td`, and any code block a `pre`."""
    node: LexborNode
    parent: "Box | None" = field(repr=False)
    names: str
    """Its class, id, role and item property: what the page's author called it."""
    classes: str
    index: int
    """Its place in `Layout.boxes`, if it holds any text."""
    first: int
    end: int = 0
    """It holds `Layout.blocks[first:end]`."""
    images: int = 0
    fields: int = 0
    """The pictures and the form fields in it, at any depth."""


def inherited(box: Box, known: dict[Box, Value], initial: Value, derive: Callable[[Box, Value], Value]) -> Value:
    """A value that each box derives from its parent's, and the outermost from `initial`. `known` is the cache."""
    unknown = []
    around: Box | None = box
    while around is not None and around not in known:
        unknown.append(around)
        around = around.parent
    value = initial if around is None else known[around]
    for inner in reversed(unknown):
        value = known[inner] = derive(inner, value)
    return value


@dataclass(slots=True, eq=False)
class TextBlock:
    """A run of text that a browser would show on lines of its own."""

    text: str
    """Plain and free of invisible characters, with single spaces unless it is code."""
    link_chars: int
    box: Box
    parts: list[str]
    """The text as it stands in the tree, node by node."""
    spans: list[Span]
    """Inner spans come before the one around them."""
    anchors: list[str]
    """The ids met since the block before."""
    inline_names: str = ""
    """The classes of its first inline elements."""
    images_before: int = 0
    """The pictures in it and since the block before."""
    is_code: bool = False
    is_diff: bool = False
    """Whether it is code whose lines we gave their signs."""

    @property
    def tag(self) -> str:
        return self.box.tag

    @property
    def node(self) -> LexborNode:
        """The nearest block-level element around the text."""
        return self.box.node


class WordlessLink(NamedTuple):
    """A link that holds a picture, an icon or nothing."""

    node: LexborNode
    box: Box


class Frame(NamedTuple):
    """A frame or an embedded document that a visitor sees."""

    node: LexborNode
    box: Box | None
    """None in a frameset."""
    at: int
    """The index of the block that follows it."""
    share: float = 0
    """In a frameset, how much of the window it takes."""


@dataclass
class Layout:
    blocks: list[TextBlock] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Those that hold text, each before its children."""
    pictures: dict[int, list[TextBlock]] = field(default_factory=dict)
    """Runs that hold only pictures, icons or check boxes, by the index of the block that follows them."""
    frames: list[Frame] = field(default_factory=list)
    noscripts: list[LexborNode] = field(default_factory=list)
    hidden: list[tuple[LexborNode, int]] = field(default_factory=list)
    """The outermost hidden elements that hold text, each with its number of characters."""
    hidden_chars: int = 0
    labels: dict[int, str] = field(default_factory=dict)
    """What each icon and check box stands for, by `mem_id`."""
    acting_tags: dict[int, str] = field(default_factory=dict)
    """`Box.tag` by `mem_id` where it is not the element's own, also for elements without text."""
