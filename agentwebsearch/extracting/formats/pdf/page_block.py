"""What the worker sends of a page."""

from dataclasses import dataclass

from agentwebsearch.extracting.document import BlockKind
from agentwebsearch.extracting.formats.pdf.geometry import Font

_DEFAULT_FONT = Font()


@dataclass
class PageBlock:
    """A block as its own page shows it. The fields from `plain` on are set for short ones, which may be headings."""

    kind: BlockKind
    text: str
    font: Font = _DEFAULT_FONT
    lines: int = 0
    depth: int = 0
    """Of a list item, from 0."""
    plain: str = ""
    """The text on one line, without markup."""
    heading_level: int = 0
    is_uniform: bool = False
    """All of it has one weight and colour."""
    space_above: float = 0
    """In font sizes."""
    has_neighbour: bool = False
    """Other text stands close beside it."""
    margin: int | None = None
    """How far down the page it is, if it stands at the head or foot."""

    def __post_init__(self) -> None:
        self.font = Font(*self.font)  # JSON makes a list of it.
