"""From chances to a choice: where to draw the line, and what must be kept whole."""

import re

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.reading.html.blocks import Box, Layout, TextBlock
from agentwebsearch.reading.html.model.scoring import Scores
from agentwebsearch.reading.html.model.shape import STOP, Floats, Shape, shifted
from agentwebsearch.reading.html.tables import data_tables

Mask = NDArray[np.bool_]

ARTICLE_LINE = 0.5
_MIN_REPEAT_LENGTH = 40
_SHORT_PAGE = 1000
_CHROME_TAGS = frozenset({"nav", "footer", "aside", "header", "form", "dialog"})
_CHROME_NAMES = re.compile(r"nav|footer|sidebar|menu|cookie|consent|banner|contentinfo|related", re.IGNORECASE)
_POSTER_NAMES = re.compile(r"author|user|poster|creator|nick|member|byline|\bname\b", re.IGNORECASE)
_POSTER_LINK = re.compile(r"/(?:u|users?|members?|profiles?|people|persona)[/.?]|/[~@]|memberlist|[=.]profile")
_NOT_A_POST = re.compile(r"signature|\bsig\b|sidebar|\bside\b|related|similar", re.IGNORECASE)
_MAX_POSTER_LENGTH = 100
_POSTER_REACH = 25


def choose(layout: Layout, scores: Scores) -> list[bool]:
    shape, chances = scores.shape, scores.chances
    is_thread = scores.kinds["thread"] > 0.5
    line = ARTICLE_LINE if scores.kinds["article"] > 0.5 and chances.max() > 0.8 else _best_line(chances, shape.length)
    chosen = chances >= line
    _add_plain_prose(layout, shape, chosen)
    _complete_structures(layout, shape, chances, chosen)
    posts = _post_bodies(layout, shape, chances) if is_thread else []
    for post in posts:
        chosen[post.first : post.end] |= _is_written(layout, shape, chances, post)
    _add_posters(layout, posts, chosen)
    if not posts:
        _drop_repeats(layout, shape, chosen)
    result: list[bool] = chosen.tolist()
    return result


def _best_line(chances: Floats, length: Floats) -> float:
    """The cut-off with the highest expected F1. On a page where nothing is sure, it is lower."""
    order = np.argsort(-chances)
    found = np.cumsum((chances * length)[order])
    return float(chances[order[(found / (np.cumsum(length[order]) + found[-1])).argmax()]])


def _add_plain_prose(layout: Layout, shape: Shape, chosen: Mask) -> None:
    """Pages unlike any in training: a very short one, and one that is plain paragraphs with hardly any markup."""
    is_short = shape.plain.sum() < _SHORT_PAGE
    if not is_short and len(np.unique(shape.box_template)) > 25:
        return
    is_chrome = np.array([box.tag in _CHROME_TAGS or bool(_CHROME_NAMES.search(box.names)) for box in layout.boxes])
    is_plain = (shape.over_boxes(is_chrome & shape.box_is_part) == 0) & (shape.link_share < 0.8)
    if is_short:
        chosen |= is_plain
    else:
        chosen |= is_plain & np.isin(shape.levels[1], shape.levels[1][chosen & (shape.prose > 0)])


def _complete_structures(layout: Layout, shape: Shape, chances: Floats, chosen: Mask) -> None:
    """A table or a list with holes, a missing example or a section without its heading would mislead."""
    places = np.flatnonzero(chosen)
    is_inside = np.zeros(shape.count, bool)
    is_inside[places[0] : places[-1] + 1] = True
    for table in data_tables(layout):
        cells = slice(table.first, table.end)
        mean = np.average(chances[cells], weights=shape.length[cells])
        is_among_content = is_inside[table.first] and shape.link_share[cells].mean() < 0.5
        chosen[cells] = np.average(chosen[cells], weights=shape.length[cells]) > 0.3 or (
            is_among_content and mean > 0.1
        )
    share_chosen = shape.in_groups(chosen * shape.length) / shape.in_groups(shape.length)
    is_code = np.array([block.is_code for block in layout.blocks])
    chosen |= is_code & ((chances > 0.01) | is_inside | (shifted(chosen, -1) > 0))
    is_item = np.array([block.box.tag == "li" for block in layout.blocks])
    chosen |= is_item & (share_chosen[shape.levels[1]] > 0.5) & (chances > 0.05)
    is_announcing = (shape.heading_level > 0) & (shape.link_share < 0.5) & (shifted(chosen, 1) > 0)
    chosen |= is_announcing & (chances > 0.1)
    is_sentence = (shape.last_class == STOP) & (shape.link_share < 0.5) & (chances > 0.2)
    is_sibling = (shifted(shape.path, -1) == shape.path) & (shifted(shape.path, 1) == shape.path)
    chosen |= is_sentence & is_sibling & (shifted(chosen, -1) > 0) & (shifted(chosen, 1) > 0)


def _post_bodies(layout: Layout, shape: Shape, chances: Floats) -> list[Box]:
    """The boxes of the one template that holds most of the likely content with the least else."""
    mass, length = (np.concatenate(([0.0], np.cumsum(values))) for values in (chances**2 * shape.length, shape.length))
    templates: dict[int, list[Box]] = {}
    for box, template in zip(layout.boxes, shape.box_template.tolist(), strict=True):
        alike = templates.setdefault(template, [])
        if box.classes and (not alike or alike[-1].end <= box.first):
            alike.append(box)
    best: list[Box] = []
    best_purity = 0.0
    for boxes in templates.values():
        if len(boxes) > 1 and boxes[0].tag != "p":
            first, end = [box.first for box in boxes], [box.end for box in boxes]
            held = (mass[end] - mass[first]).sum()
            purity = held / (length[end] - length[first]).sum()
            if held > 0.6 * mass[-1] and purity >= best_purity:
                best, best_purity = boxes, purity
    if not best:
        return []
    is_aside = shape.over_boxes(
        np.array([bool(_NOT_A_POST.search(box.names)) for box in layout.boxes]) & shape.box_is_part
    )
    return [box for box in best if is_aside[box.first] <= np.median(is_aside[[box.first for box in best]])]


def _is_written(layout: Layout, shape: Shape, chances: Floats, post: Box) -> Mask:
    """Which blocks of a post its author wrote. The template may take in the post's buttons too."""
    inside = slice(post.first, post.end)
    is_text = np.array([block.box is post or not block.box.classes for block in layout.blocks[inside]])
    is_list_of_links = np.array([block.tag == "li" for block in layout.blocks[inside]]) & (chances[inside] < 0.1)
    is_likely: Mask = (chances[inside] > 0.25) | (chances[inside] == chances[inside].max())
    is_likely |= is_text & ~is_list_of_links
    return is_likely


def _add_posters(layout: Layout, posts: list[Box], chosen: Mask) -> None:
    for number, post in enumerate(posts):
        earliest = max(posts[number - 1].end if number else 0, post.first - _POSTER_REACH)
        latest = min(posts[number + 1].first if number + 1 < len(posts) else len(chosen), post.end + _POSTER_REACH)
        frame = post
        while frame.parent and frame.parent.first >= earliest and frame.parent.end <= latest:
            frame = frame.parent
        near = [*range(frame.first, min(frame.end, post.first + 3)), *range(post.end, frame.end)]
        candidates = [*near, *range(frame.first - 1, earliest - 1, -1)]
        ranked = [(rank, at) for at in candidates if (rank := _poster_likeness(layout.blocks[at]))]
        if ranked:
            chosen[max(ranked, key=lambda entry: (entry[1] in near, entry[0]))[1]] = True


def _poster_likeness(block: TextBlock) -> int:
    if not 1 < len(block.text) <= _MAX_POSTER_LENGTH:
        return 0
    targets = (span.node.attributes.get("href") or "" for span in block.spans if span.kind == "link")
    links_to_profile = any(_POSTER_LINK.search(target) for target in targets)
    return 2 * links_to_profile + bool(_POSTER_NAMES.search(f"{block.box.names} {block.inline_names}"))


def _drop_repeats(layout: Layout, shape: Shape, chosen: Mask) -> None:
    """Carousels and layouts for several screen sizes repeat their text. Code and cells repeat for a reason."""
    seen = set()
    previous = -1
    for at in np.flatnonzero(chosen & (np.bincount(shape.wording)[shape.wording] > 1)).tolist():
        block, wording = layout.blocks[at], int(shape.wording[at])
        is_echo = previous == at - 1 and shape.wording[previous] == wording
        is_repeat = wording in seen and (len(block.text) > _MIN_REPEAT_LENGTH or is_echo)
        if is_repeat and not block.is_code and block.tag not in ("td", "th"):
            chosen[at] = False
        seen.add(wording)
        previous = at
