"""Gives a card's link to its name, when the link itself holds only a picture or lies empty over the card."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from agentwebsearch.extracting.html.blocks import HEADINGS, Box, Layout, Span, TextBlock, WordlessLink

_MAX_CARD_DEPTH = 8
_MAX_BLOCKS_IN_CARD = 15
_MAX_CARD_LENGTH = 1000
_MAX_NAME_LENGTH = 160
_MAX_NODES_IN_LINK = 20
_LEAST_CARDS_IN_LISTING = 3
_HOME = re.compile(r"(?:https?://[^/]+)?/?(?:index\.\w+|[a-z]{2}/?)?")
_NOT_A_PAGE = re.compile(r"^(?:#(?![/!])|$|javascript:|mailto:|tel:)|\.(?:png|jpe?g|gif|webp|avif|svg)(?:[?#]|$)", re.I)
_NAME_CLASS = re.compile(r"title|name|head(?:ing|line)", re.IGNORECASE)
_LABEL_CLASS = re.compile(r"badge|label|ribbon|price|date|time|brand|vendor|categor|author|rating", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")

_Links = list[tuple[str, WordlessLink]]


def link_names(layout: Layout, links: Iterable[WordlessLink]) -> None:
    """Make each card's name a link, unless other words in the card already lead to the same place."""
    alike: dict[tuple[bool, str, str], _Links] = {}
    for link in links:
        attributes = link.node.attributes
        href = (attributes.get("href") or "").strip()
        if not _NOT_A_PAGE.search(href) and href not in ("/", "#/"):
            inside = {node.tag for node in islice(link.node.traverse(), 1, _MAX_NODES_IN_LINK)}
            has_picture = "img" in inside
            if has_picture or inside <= {"span", "div", "-comment"}:  # Any other is an icon that acts as a button.
                first_class = (attributes.get("class") or "").partition(" ")[0]
                alike.setdefault((has_picture, link.box.tag, first_class), []).append((href, link))
    seen: set[Box] = set()
    for (has_picture, _, _), group in sorted(alike.items(), key=lambda entry: not entry[0][0]):
        for href, link, card, is_listed in _cards(group):
            may_be_logo = not is_listed and (has_picture or _HOME.fullmatch(href))
            if may_be_logo or card in seen or card.end - card.first > _MAX_BLOCKS_IN_CARD:
                continue
            seen.add(card)
            blocks = layout.blocks[card.first : card.end]
            if sum(len(block.text) for block in blocks) > _MAX_CARD_LENGTH or _leads_to(blocks, href):
                continue
            name = _name(blocks)
            if name and not name.link_chars and (is_listed or name.tag in HEADINGS):
                name.spans = [span for span in name.spans if span.kind != "link"]
                name.spans.append(Span(0, len(name.parts), "link", link.node))
                name.link_chars = len(name.text)


def _cards(links: _Links) -> Iterator[tuple[str, WordlessLink, Box, bool]]:
    """Each link with its card, and whether that is one of several. If so it is the largest box with no other link."""
    targets: dict[Box, set[str]] = {}
    for href, link in links:
        for box in _around(link.box):
            targets.setdefault(box, set()).add(href)
    found = []
    for href, link in links:
        if own := [box for box in _around(link.box) if len(targets[box]) == 1 and box.first < box.end]:
            found.append((href, link, own[0], own[-1]))
    kinds = Counter(map(_kind, {largest for *_, largest in found}))
    is_listing = max(kinds.values(), default=0) >= _LEAST_CARDS_IN_LISTING
    for href, link, smallest, largest in found:
        # A card that is alone in the last row of a grid has no sibling.
        is_listed = kinds[_kind(largest)] > 1 or (is_listing and not _HOME.fullmatch(href))
        yield href, link, largest if is_listed else smallest, is_listed


def _kind(card: Box) -> tuple[Box | None, str, str]:
    return card.parent, card.tag, card.classes.partition(" ")[0].rstrip("0123456789")


def _around(box: Box | None) -> Iterator[Box]:
    for _ in range(_MAX_CARD_DEPTH):
        if box is None:
            return
        yield box
        box = box.parent


def _leads_to(blocks: list[TextBlock], href: str) -> bool:
    links = (span for block in blocks if block.link_chars for span in block.spans if span.kind == "link")
    return any(link.node.attrs.sget("href").strip() == href for link in links)


def _name(blocks: list[TextBlock]) -> TextBlock | None:
    """The first heading, else what a class calls the name, else the first words that are no badge or price."""
    candidates = [
        block
        for block in blocks
        if len(block.text) <= _MAX_NAME_LENGTH and not block.is_code and block.tag != "h1" and _WORD.search(block.text)
    ]
    return min(candidates, key=_rank, default=None)


def _rank(block: TextBlock) -> tuple[bool, bool, bool]:
    names = f"{block.box.names} {block.inline_names}"
    return block.tag not in HEADINGS, bool(_LABEL_CLASS.search(names)), not _NAME_CLASS.search(names)
