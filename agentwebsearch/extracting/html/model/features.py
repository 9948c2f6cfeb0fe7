"""What the model sees of each block: its text, its neighbours, the boxes around it and the page."""

import re

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.extracting.html.model import shape as kinds
from agentwebsearch.extracting.html.model.shape import Shape, shifted
from agentwebsearch.extracting.html.model.words import ROLES, PageWords, text_words
from agentwebsearch.extracting.html.page import ParsedPage

Columns = dict[str, NDArray[np.number | np.bool_] | float]

# Distances stop counting early, so that the end of a long page looks like its middle.
_NEAR_BLOCKS = 15
_NEAR_CHARS = 1000
_PAGE_KINDS = {
    "article": re.compile("article|blogposting|news"),
    "product": re.compile("product"),
    "list": re.compile("collection|itemlist"),
    "forum": re.compile("discussion|qapage"),
}
_PATH_KINDS = {
    "article": re.compile(r"blog|news|article|/20\d\d/"),
    "product": re.compile(r"/(?:products?|p|dp|item)/"),
    "list": re.compile(r"collections?/|categor|/c/|/shop|/tag/"),
    "forum": re.compile(r"forum|thread|topic|question|discuss|community|/t/"),
    "docs": re.compile(r"docs?[./]|reference|manual|wiki|/api/"),
}


def matrix(columns: Columns, count: int) -> NDArray[np.float32]:
    """One row for each feature."""
    rows = np.empty((len(columns), count), np.float32)
    for row, values in zip(rows, columns.values(), strict=True):
        row[:] = values
    return rows


def block_features(page: ParsedPage, shape: Shape, words: PageWords, title: str | None) -> Columns:
    return {
        **_text(page, shape),
        **_neighbours(shape),
        **_place(page, shape, title),
        **_groups(page, shape),
        **_page(page, shape),
        **_roles(shape, words),
        **_topic(shape, words, title),
    }


def _text(page: ParsedPage, shape: Shape) -> Columns:
    blocks, tally = page.blocks, shape.tally
    return {
        "length": shape.length,
        "link_share": shape.link_share,
        "links": shape.links,
        "link_target": shape.link_target,
        "control": shape.control_share,
        "stops": tally[:, kinds.STOP],
        "commas": tally[:, kinds.COMMA] / shape.length,
        "digits": tally[:, kinds.DIGIT] / shape.length,
        "capitals": tally[:, kinds.CAPITAL] / shape.length,
        "separators": tally[:, kinds.SEPARATOR] / shape.length,
        "last_character": shape.last_class,
        "tag": shape.box_tag[shape.box_of_block],
        "in_structure": shape.in_structure,
        "has_class": np.array([bool(block.box.classes) for block in blocks]),
        "heading_level": shape.heading_level,
        "images_before": np.array([block.images_before for block in blocks]),
        "copies": np.bincount(shape.wording)[shape.wording],
    }


def _neighbours(shape: Shape) -> Columns:
    columns: Columns = {}
    for by in (-1, 1):
        columns[f"plain{by:+}"] = shifted(shape.plain, by)
        columns[f"link_share{by:+}"] = shifted(shape.link_share, by)
    for before, after in ((5, 0), (0, 5), (15, 15)):
        columns[f"prose_near{before}_{after}"] = shape.nearby(shape.prose, before, after)
        columns[f"links_near{before}_{after}"] = shape.nearby(shape.link_share, before, after)
    members = np.bincount(shape.path)[shape.path]
    columns["path_members"] = members
    columns["path_length"] = np.bincount(shape.path, shape.length)[shape.path] / members
    columns["path_links"] = np.bincount(shape.path, shape.link_share)[shape.path] / members
    columns["path_share"] = np.bincount(shape.path, shape.plain)[shape.path] / (shape.plain.sum() + 1)
    return columns


def _place(page: ParsedPage, shape: Shape, title: str | None) -> Columns:
    """Where a block stands relative to the page's heading and to the bulk of its prose."""
    places = np.arange(shape.count)
    is_title = np.array([text == title for text in shape.texts])
    is_h1 = shape.heading_level == 1
    likeness = 2.0 * is_h1 + is_title * (1.0 + 2 * (shape.heading_level > 0))
    heading = int(likeness.argmax())
    description = (page.meta.get("og:description") or page.meta.get("description") or "")[:40]
    is_described = np.array([len(description) > 20 and description in text[:400] for text in shape.texts])
    prose_before = np.cumsum(shape.prose) - shape.prose
    prose_share = shape.in_groups(shape.prose) / (shape.prose.sum() + 1)
    depth = shape.over_groups(np.ones(len(shape.first)))
    holds_heading = (shape.first <= heading) & (heading < shape.end)
    shared_depth = shape.over_groups(holds_heading)
    # The group whose own children hold the most prose is, on an article, its body.
    core = int(np.bincount(shape.levels[1], shape.prose, len(shape.first)).argmax())
    holds_core = (shape.first <= shape.first[core]) & (shape.end[core] <= shape.end)
    core_depth = shape.over_groups(holds_core)
    return {
        "prose_before": np.minimum(prose_before, _NEAR_CHARS),
        "prose_after": np.minimum(shape.prose.sum() - prose_before - shape.prose, _NEAR_CHARS),
        "is_described": is_described,
        "after_described": np.cumsum(is_described) - 0.5 * is_described.any(),
        "heading_likeness": float(likeness[heading]),
        "from_heading": np.minimum(places - heading, _NEAR_BLOCKS),
        "prose_from_heading": np.minimum(prose_before - prose_before[heading], _NEAR_CHARS),
        "h1s_before": np.cumsum(is_h1),
        "depth": depth,
        "up_from_heading": shared_depth[heading] - shared_depth,
        "down_from_heading": depth - shared_depth,
        "prose_with_heading": prose_share[holds_heading][shared_depth.astype(int) - 1],
        "up_from_core": core_depth.max() - core_depth,
        "down_from_core": depth - core_depth,
        "past_core": 1.0 * (places >= shape.end[core]) - (places < shape.first[core]),
        "core_share": float(prose_share[core]),
        "up_to_half": shape.over_groups(prose_share < 0.5),
        "outside_half": shape.over_groups(prose_share >= 0.5) - (prose_share >= 0.5).sum(),
        "from_last_heading": np.minimum(places - shape.section, _NEAR_BLOCKS),
        "last_heading_level": shape.heading_level[shape.section],
    }


def _groups(page: ParsedPage, shape: Shape) -> Columns:
    boxes = page.layout.boxes
    outer = [boxes[at] for at in shape.outer_box.tolist()]
    sizes = shape.end - shape.first
    length = shape.group_length
    alike = np.bincount(shape.family)[shape.family]
    images = np.array([box.images for box in outer])
    described = {
        "blocks": sizes,
        "mean_length": length / sizes,
        "link_share": 1 - shape.in_groups(shape.plain) / length,
        "prose_share": shape.in_groups(shape.prose) / (shape.prose.sum() + 1),
        "length_share": length / length[0],
        "alike": alike,
        "images": images / sizes,
        "fields": shape.box_fields[shape.outer_box],
        "headings": shape.in_groups(shape.heading_level > 0) / sizes,
        "linked_headings": shape.in_groups((shape.heading_level > 0) * shape.link_share),
        "copies": shape.in_groups(np.bincount(shape.wording)[shape.wording] > 1) / sizes,
    }
    columns: Columns = {name + "0": described[name][shape.levels[0]] for name in ("alike", "images", "fields")}
    for level in (1, 2, 3):
        groups = shape.levels[level]
        columns.update({f"{name}{level}": values[groups] for name, values in described.items()})
    columns.update({name + "4": described[name][shape.levels[4]] for name in ("prose_share", "link_share", "alike")})
    is_card = (alike >= 3) & (sizes >= 2)
    columns["in_cards"] = shape.over_groups(is_card)
    columns["in_picture_cards"] = shape.over_groups(is_card & (images > 0) & (described["link_share"] > 0.1))
    columns["page_card_share"] = float(shape.plain[shape.over_groups(is_card) > 0].sum() / (shape.plain.sum() + 1))
    return columns


def _page(page: ParsedPage, shape: Shape) -> Columns:
    declared = f"{page.meta.get('og:type', '')} {page.declared_types}"
    address = (page.url or "").lower().partition("//")[2].partition("?")[0]
    return {
        **{f"declared_{kind}": float(bool(words.search(declared.lower()))) for kind, words in _PAGE_KINDS.items()},
        **{f"address_{kind}": float(bool(words.search(address))) for kind, words in _PATH_KINDS.items()},
        "address_words": float(address.rstrip("/").rpartition("/")[2].count("-") if "/" in address.rstrip("/") else -1),
        "page_blocks": float(shape.count),
        "page_prose": float(shape.prose.sum()),
        "page_prose_share": float(shape.prose.sum() / shape.length.sum()),
        "page_prices": float(np.count_nonzero(shape.tally[:, kinds.CURRENCY]) / shape.count),
    }


def _roles(shape: Shape, words: PageWords) -> Columns:
    """For each role, how tightly an element with it wraps the block: 1 for the block alone, near 0 for the page."""
    running = np.concatenate(([0.0], np.cumsum(shape.length)))
    tightness = 1.01 - (running[shape.box_end] - running[shape.box_first]) / running[-1]
    around = shape.roles_around(words.box_roles, tightness, len(ROLES)).round(4)
    around += words.inline_roles >> np.arange(len(ROLES))[:, None] & 1
    return {f"role_{role}": values for role, values in zip(ROLES, around, strict=True)}


def _topic(shape: Shape, words: PageWords, title: str | None) -> Columns:
    topic = {word for word in text_words(title or "") if len(word) > 3}
    texts = words.texts
    shared = np.bincount(texts.owners, texts.looked_up(dict.fromkeys(topic, 1.0)), texts.count)[texts.bag_of]
    in_groups = shape.in_groups(shared) / (shape.end - shape.first)
    return {
        "topic": shared / (len(topic) + 1),
        "topic1": in_groups[shape.levels[1]],
        "topic2": in_groups[shape.levels[2]],
        "topic_of_heading": shared[shape.section],
    }
