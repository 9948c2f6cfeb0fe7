"""Tabs, accordions and other collapsed sections: hidden, but opened by something beside them."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.blocks import HEADINGS

_PANEL = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab(?:pane|content|bed|item)|accordi[oa]n|collaps|expand|toggle|spoiler|faq|disclosure"
    r"|(?:read|show|see)[-_]?more",
    re.IGNORECASE,
)
_BODY = re.compile("content|body|panel|pane|answer", re.IGNORECASE)
_READ_MORE = re.compile(r"(?:read|show|see|view)[-_ ]?more", re.IGNORECASE)
_DATA_NAME = re.compile(r"[-\w.:]{3,60}")
_NEVER_PANELS = frozenset({"a", "button", "label", "input", "img", "svg"})
_REACH = 6


def is_panel(node: LexborNode, own_names: str, around: str) -> bool:
    """A panel is named as one, or is the body of a widget so named, and something beside it opens it.

    `own_names` are its class, id and role, and `around` those of its nearest ancestors.
    """
    if node.tag == "span" or node.tag in _NEVER_PANELS:
        return False
    before = _element_before(node)
    if before is not None and "aria-expanded" in before.attributes:
        return True
    if _PANEL.search(own_names):
        return before is not None or bool(_PANEL.search(around))
    return bool(_BODY.search(own_names) and _PANEL.search(around))


def data_names(node: LexborNode) -> str:
    """What `data-testid` and the like call an element, on sites whose classes are generated."""
    values = (value or "" for name, value in node.attributes.items() if name.startswith("data-"))
    return " ".join(filter(_DATA_NAME.fullmatch, islice(values, 2 * _REACH)))


def follows_its_header(node: LexborNode, names: str) -> bool:
    """Whether a button just before an element expands it: from a heading, as its label, or as the `names` say."""
    header = _element_before(node)
    if header is None and node.parent is not None:  # A wrapper animates it.
        header = _element_before(node.parent)
    if header is None or node.tag in _NEVER_PANELS:
        return False
    button = next((inner for inner in islice(header.traverse(), _REACH) if _is_button(inner)), None)
    if button is None or any("hidden" in part.attributes for part in (header, button)):
        return False
    attributes = node.attributes
    labels = (attributes.get("aria-labelledby") or "").split()
    if attributes.get("role") == "region" and (button.id in labels or header.id in labels):
        return True
    return bool(_PANEL.search(names)) or (header.tag in HEADINGS and "aria-expanded" in button.attributes)


def is_rest_of_excerpt(node: LexborNode) -> bool:
    """Whether a "read more" button follows an element, or the box that it shares with its excerpt."""
    parent = node.parent
    if parent is None or node.tag in _NEVER_PANELS:
        return False
    for after in (*_elements(node, "next"), *islice(_elements(parent, "next"), 1)):
        is_button = _is_button(after) or (after.tag == "a" and after.attrs.sget("href") in ("", "#"))
        if is_button and _READ_MORE.search(f"{after.attrs.sget('class')} {after.text(deep=False).strip()[:20]}"):
            return "hidden" not in after.attributes and node.css_first("p") is not None
    return False


def _is_button(node: LexborNode) -> bool:
    attributes = node.attributes
    return node.tag == "button" or attributes.get("role") == "button" or "aria-expanded" in attributes


def _element_before(node: LexborNode) -> LexborNode | None:
    return next(_elements(node, "prev"), None)


def _elements(start: LexborNode, direction: str) -> Iterator[LexborNode]:
    node = start
    for _ in range(2 * _REACH):
        if (node := getattr(node, direction)) is None:
            return
        if node.is_element_node:
            yield node
