"""Where the reference texts leave out what an agent needs, the model must not learn to do the same."""

import numpy as np

from agentwebsearch.extracting.html.model.scoring import Description
from agentwebsearch.extracting.html.model.shape import CURRENCY, Floats, Mask, Shape
from agentwebsearch.extracting.html.model.words import role_bits

_FRAME = role_bits("navigation", "footer", "aside", "related", "comment", "overlay", "promotion", "trail")
_LEAST_ITEMS = 4


def apply(kind: str, description: Description, labels: Floats, weights: Floats) -> None:
    shape = description.shape
    is_content = labels > 0.5
    holds_content = shape.in_groups(is_content * shape.length) >= 0.9 * (is_content * shape.length).sum()
    in_region = shape.over_groups(holds_content) == holds_content.sum()
    is_frame = (description.words.box_roles & _FRAME > 0) & ~holds_content[shape.group_of_box]
    is_skipped = ~is_content & (shape.over_boxes(is_frame) == 0)
    weights[is_skipped & in_region & shape.in_structure] = 0
    if kind in ("documentation", "forum"):
        weights[_past_a_cut(shape, is_content)] = 0
    if kind == "documentation":
        weights[is_skipped & in_region] = 0
    if kind == "collection":
        items = is_skipped & _priced_items(shape) & (shape.control_share < 0.5)
        labels[items] = 1
        weights[items] /= max(1, weights[items].sum())


def _past_a_cut(shape: Shape, is_content: Mask) -> Mask:
    """Some references stop partway through a manual or a thread. The rest of that template is not boilerplate."""
    goes_on = ~is_content & (shape.prose > 0) & np.isin(shape.path, shape.path[is_content & (shape.prose > 0)])
    if shape.length[goes_on].sum() < 0.2 * shape.length[is_content].sum():
        return np.zeros(shape.count, bool)
    return ~is_content & (np.cumsum(goes_on) > 0) & (np.cumsum(goes_on[::-1])[::-1] > 0)


def _priced_items(shape: Shape) -> Mask:
    """Many references of a shop's category give its advertising text alone, without the goods."""
    is_item = (shape.in_groups(shape.tally[:, CURRENCY]) > 0) & (shape.in_groups(shape.links) > 0)
    is_item &= shape.end - shape.first > 1
    counts = np.bincount(shape.parent, is_item)
    return shape.over_groups(is_item & (shape.parent == counts.argmax()) & (counts.max() >= _LEAST_ITEMS)) > 0
