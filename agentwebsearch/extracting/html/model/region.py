"""The main region of a page: the one box that holds its content."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from agentwebsearch.extracting.html.blocks import Layout
from agentwebsearch.extracting.html.model.shape import Floats, Mask, Shape
from agentwebsearch.extracting.html.model.words import PageWords, role_bits

_BREAK_EVEN = 0.25
"""The probability from which a block is worth widening the region for."""
# Only a whole name: layouts call the content `has-sidebar` or `sidebar-right`, after its neighbour.
_SIDEBAR_NAME = re.compile(r"(?:^|\s)(?:side[-_]?bar[-_]?\d?|complementary)(?:\s|$)", re.IGNORECASE)
_SIDEBAR_ROLE = role_bits("aside")
_FRAME_ROLES = role_bits("navigation", "footer", "overlay")


@dataclass(frozen=True)
class Region:
    blocks: Mask
    inner_boxes: Mask
    """The boxes that do not hold all of the region. What they are called says something about a part of it."""
    sidebars: Mask
    """The blocks of the sidebars outside it."""

    @classmethod
    def find(cls, layout: Layout, shape: Shape, words: PageWords, probabilities: Floats) -> Self:
        """The box whose likely content most outweighs the rest of its text."""
        in_sidebar = _sidebars(layout, shape, words)
        gains = shape.in_groups((probabilities * ~in_sidebar - _BREAK_EVEN) * shape.length)
        group = int(np.where(shape.in_groups(~in_sidebar) > 0, gains, -np.inf).argmax())
        if shape.end[group] - shape.first[group] == 1:
            group = int(shape.parent[group])
        first, end = shape.first[group], shape.end[group]
        blocks = np.zeros(shape.count, bool)
        blocks[first:end] = True
        return cls(blocks, (shape.box_first > first) | (shape.box_end < end), in_sidebar & ~blocks)


def _sidebars(layout: Layout, shape: Shape, words: PageWords) -> Mask:
    """The blocks that the markup plainly sets aside, provided that the page has other text."""
    is_sidebar = np.zeros(len(layout.boxes), bool)
    is_main = (shape.heading_level == 1) | (shape.over_boxes(shape.has_tag("main")) > 0)
    for at in np.flatnonzero(words.box_roles & _SIDEBAR_ROLE).tolist():
        box = layout.boxes[at]
        if box.tag == "aside" or _SIDEBAR_NAME.search(box.names):
            # An unclosed sidebar takes in the content after it.
            is_sidebar[at] = (box.first and is_main[box.first - 1]) or not is_main[box.first : box.end].any()
    in_sidebar = shape.over_boxes(is_sidebar) > 0
    in_frame = shape.over_boxes((words.box_roles & _FRAME_ROLES > 0) & shape.box_is_part) > 0
    return in_sidebar & bool(shape.prose[~in_sidebar & ~in_frame].any())
