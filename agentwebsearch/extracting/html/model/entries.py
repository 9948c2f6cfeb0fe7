"""Short blocks that chosen text needs: a post's author, date and votes, an item's link and price, a label's value."""

import re

import numpy as np

from agentwebsearch.core.dates import iso_date
from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.model.scoring import Description
from agentwebsearch.extracting.html.model.shape import COLON, CURRENCY, DIGIT, TO_FRAGMENT, Indices, Mask, Shape
from agentwebsearch.extracting.html.model.words import role_bits

_AUTHOR_ROLE = role_bits("person")
_PRICE_ROLE = role_bits("price")
_PROFILE_LINK = re.compile(r"/(?:u|users?|members?|profiles?|people|persona)[/.?]|/[~@]|memberlist|[=.]profile|user\?")
_DATE_OR_VOTES_NAME = re.compile(r"(?<![a-z])(?:ago|points)|(?<!up)date|time|created|posted|vote|score", re.IGNORECASE)
_MEMBERSHIP_NAME = re.compile(r"join|regist|reputation|karma", re.IGNORECASE)
_MAX_LABEL_LENGTH = 100
_MAX_VALUE_BLOCKS = 60
_LEAST_POST_LENGTH = 20
_LEAST_ITEMS = 3
_MAX_BLOCKS_IN_ITEM = 30
_PRICE_REACH = 15


def authors(description: Description, in_region: Mask, chosen: Mask) -> Mask:
    """The name on each post whose text is chosen: of those in the smallest box around both, the likeliest."""
    shape = description.shape
    is_author = np.zeros(shape.count, bool)
    likeness = _author_likeness(description, chosen) * in_region
    if np.count_nonzero(likeness) < 2:
        return is_author
    is_text = chosen & (likeness == 0) & (shape.heading_level == 0) & (shape.plain >= _LEAST_POST_LENGTH)
    has_text, parents = (shape.in_groups(is_text) > 0).tolist(), shape.parent.tolist()
    best_in_post: dict[int, int] = {}
    for at in sorted(np.flatnonzero(likeness).tolist(), key=lambda at: -likeness[at]):
        post = int(shape.levels[0][at])
        while post and not has_text[post]:
            post = parents[post]
        best_in_post.setdefault(post, at)
    names = np.array(list(best_in_post.values()))
    is_repeated = np.bincount(shape.path[names])[shape.path[names]] > 1
    if is_repeated.any():
        # A short or wordless post has no box of its own above, and the opening post may have another template.
        is_author = np.isin(shape.path, shape.path[names[is_repeated]]) & (likeness > 0)
        is_author &= _span(shape, np.array(list(best_in_post))[is_repeated])
        is_author[names[np.array(list(best_in_post)) > 0]] = True
    return is_author


def dates_and_votes(description: Description, in_region: Mask, is_author: Mask) -> Mask:
    """When each post was written and how it was rated, by which a reader tells a stale or poor answer."""
    shape = description.shape
    is_found = np.zeros(shape.count, bool)
    if np.count_nonzero(is_author) > 1:
        is_near = is_author | (shape.nearby(is_author.astype(np.float64), 12, 12) > 0)
        is_figure = (shape.tally[:, DIGIT] > 0) & (shape.characters <= _MAX_LABEL_LENGTH / 2)
        for at in np.flatnonzero(in_region & is_near & is_figure).tolist():
            block = description.layout.blocks[at]
            names = f"{block.box.names} {block.inline_names}"
            is_link_to_post = block.link_chars and iso_date(block.text)
            is_membership = _MEMBERSHIP_NAME.search(names)
            is_found[at] = bool(is_link_to_post or _DATE_OR_VOTES_NAME.search(names)) and not is_membership
    return is_found


def _span(shape: Shape, groups: Indices) -> Mask:
    """The blocks of the boxes that hold these groups."""
    is_holder = np.zeros(len(shape.first), bool)
    is_holder[shape.parent[groups]] = True
    return shape.over_groups(is_holder) > 0


def _author_likeness(description: Description, chosen: Mask) -> Indices:
    """2 for a link to a profile, and 1 more for a name such as `username`."""
    shape, words = description.shape, description.words
    is_small = shape.box_end - shape.box_first <= 2
    is_named = (shape.over_boxes(is_small & (words.box_roles & _AUTHOR_ROLE > 0)) > 0) | (
        words.inline_roles & _AUTHOR_ROLE > 0
    )
    is_label = (shape.characters <= _MAX_LABEL_LENGTH) & (shape.characters > 1)
    likeness: Indices = (is_named & is_label).astype(np.intp)
    is_near = shape.nearby(chosen.astype(np.float64), 3, 25) > 0
    for at in np.flatnonzero(is_label & is_near & (shape.links > 0)).tolist():
        likeness[at] += 2 * _links_to_profile(description.layout.blocks[at])
    return likeness


def _links_to_profile(block: TextBlock) -> bool:
    return any(_PROFILE_LINK.search(span.node.attrs.sget("href")) for span in block.spans if span.kind == "link")


def prices(description: Description) -> Mask:
    """Short blocks with a number, and a currency's sign or a name such as `price`."""
    shape, words = description.shape, description.words
    is_named = (words.box_roles[shape.box_of_block] | words.inline_roles) & _PRICE_ROLE > 0
    is_price: Mask = (is_named | (shape.tally[:, CURRENCY] > 0)) & (shape.tally[:, DIGIT] > 0)
    is_price &= shape.characters <= _MAX_LABEL_LENGTH
    return is_price


def links_and_prices(description: Description, chosen: Mask) -> Mask:
    """The link and the prices of each item in a run of like items that is mostly chosen, and the page's own price."""
    shape, is_price = description.shape, prices(description)
    is_link = (shape.link_share > 0.5) & (shape.link_target != TO_FRAGMENT)

    sizes = shape.end - shape.first
    is_item = (sizes > 1) & (sizes <= _MAX_BLOCKS_IN_ITEM) & (shape.in_groups(is_link | is_price) > 0)
    is_begun = is_item & (shape.in_groups(chosen * shape.length) > 0.25 * shape.group_length)
    items, begun = (np.bincount(shape.family, marks)[shape.family] for marks in (is_item, is_begun))
    is_item &= (items >= _LEAST_ITEMS) & (2 * begun >= items)
    needed: Mask = is_price & (shape.over_groups(is_item) > 0)
    # An item's own link is its heading, or else its longest.
    rank = is_link * (shape.length + 1000 * (shape.heading_level > 0))
    for first, end in zip(shape.first[is_item].tolist(), shape.end[is_item].tolist(), strict=True):
        at = first + int(rank[first:end].argmax())
        needed[at] |= is_link[at]

    for heading in np.flatnonzero((shape.heading_level == 1) & chosen)[:1].tolist():
        needed[heading + np.flatnonzero(is_price[heading : heading + _PRICE_REACH])[:2]] = True
    return needed


def labels_and_values(shape: Shape, in_region: Mask, chosen: Mask) -> Mask:
    """What follows a chosen label such as "Colour:", and the label before a chosen value. Links are no value."""
    needed = np.zeros(shape.count, bool)
    is_label = in_region & (shape.last_class == COLON) & (shape.characters <= _MAX_LABEL_LENGTH / 2)
    is_label &= shape.link_share < 0.5
    for label in np.flatnonzero(is_label[:-1] & (chosen[:-1] != chosen[1:])).tolist():
        # The first group that begins at a block is the largest.
        group = int(np.searchsorted(shape.first, label + 1))
        has_group = group < len(shape.first) and shape.first[group] == label + 1
        value = slice(label + 1, int(shape.end[group]) if has_group else label + 2)
        is_beside = value.stop <= shape.end[shape.levels[1][label]] and value.stop - value.start <= _MAX_VALUE_BLOCKS
        if is_beside and np.average(shape.link_share[value], weights=shape.length[value]) < 0.5:
            needed[label] = True
            needed[value] |= chosen[label]
    return needed
