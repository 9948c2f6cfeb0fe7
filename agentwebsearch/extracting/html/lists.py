"""The numbers and letters that a browser puts before the items of a list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.appearance import Appearances
from agentwebsearch.extracting.html.blocks import Box
from agentwebsearch.extracting.html.visibility import Attributes, Visibility

LIST_TAGS = ("ul", "ol", "menu", "dir")
_TYPE_ATTRIBUTE = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman", "1": "decimal"}
_TYPE_CLASS = re.compile(
    r"(lower|upper)[-_]?(alpha|latin|roman|greek)|(?:^|\s)(?:list-|ol-)?(alpha|roman|letter)(?:s|ed|-list)?(?:\s|$)"
)
_OWN_MARKER = re.compile(r"\(?([0-9]{1,4}(?:\.[0-9]{1,3})*|[a-zA-Z]{1,2}|[ivxlIVXL]{1,7})[.)]?")
_MARKER_ATTRIBUTES = ("data-marker", "data-label", "data-number")
_BULLETS = ("disc", "circle", "square")
_ALPHABETS = {"alpha": "abcdefghijklmnopqrstuvwxyz", "greek": "αβγδεζηθικλμνξοπρστυφχψω"}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_MAX_WRAPPERS = 3


class ListCounter(NamedTuple):
    text: str
    """Such as `3`, `c` or `iii`."""
    is_drawn: bool
    """False where the list's style shows no marker, though CSS may draw one of its own."""


class Counters:
    """Of the ordered lists of one page."""

    def __init__(self, visibility: Visibility) -> None:
        self._visibility = visibility
        self._appearances = Appearances(visibility.sheet)
        self._by_list: dict[Box, dict[int, ListCounter]] = {}

    def of(self, item: Box) -> ListCounter | None:
        """None for an item with a bullet."""
        holder = list_of(item)
        if holder is None:
            return None
        if holder not in self._by_list:
            self._by_list[holder] = dict(self._counted(holder))
        return self._by_list[holder].get(item.node.mem_id)

    def _counted(self, holder: Box) -> Iterator[tuple[int, ListCounter]]:
        attributes, is_ordered = holder.node.attributes, holder.tag == "ol"
        list_type = self._type_of(holder.node, by_ancestor=is_ordered) or ("decimal" if is_ordered else "disc")
        if not is_ordered and list_type in (*_BULLETS, "none"):
            return
        items = [item for item in _items(holder.node) if not self._visibility.hides(item, item.attributes)]
        step = -1 if "reversed" in attributes else 1
        number = _integer(attributes.get("start"), len(items) if step < 0 else 1)
        for item in items:
            number = _integer(item.attributes.get("value"), number)
            own_type = self._type_of(item, by_ancestor=True) or list_type
            if own_type in ("none", "decimal"):
                own_type = self._visibility.sheet.generated_content.list_type(item) or own_type
            if own_type in ("none", "decimal") and (marker := _own_marker(item)):
                yield item.mem_id, ListCounter(marker, is_drawn=True)
            elif own_type not in _BULLETS:
                yield item.mem_id, ListCounter(counter_text(number, own_type), own_type != "none")
            number += step

    def _type_of(self, node: LexborNode, *, by_ancestor: bool) -> str:
        attributes = node.attributes
        if not attributes and not by_ancestor:
            return ""
        styled = self._appearances.of(node, attributes, by_ancestor=by_ancestor).list_type
        given = _TYPE_ATTRIBUTE.get(attributes.get("type") or "") or _named_type(node.tag, attributes)
        # Sheets set all lists to `decimal`, and restore the `type` by a selector that we do not evaluate.
        return given if given and styled in ("", "decimal") else styled


def list_of(item: Box) -> Box | None:
    holder = item.parent
    for _ in range(_MAX_WRAPPERS):
        if holder is None or holder.tag in LIST_TAGS:
            return holder
        if holder.tag == "li":
            break
        holder = holder.parent
    return None


def counter_text(number: int, list_type: str) -> str:
    """A number as a `list-style-type` shows it.

    >>> counter_text(28, "lower-alpha"), counter_text(14, "upper-roman"), counter_text(0, "lower-roman")
    ('ab', 'XIV', '0')
    """
    case, _, system = list_type.partition("-")
    if not system or not 0 < number < 4000:
        return str(number)
    text = ""
    if system == "roman":
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    alphabet = _ALPHABETS.get(system, _ALPHABETS["alpha"])
    while number:
        number, place = divmod(number - 1, len(alphabet))
        text = alphabet[place] + text
    return text.upper() if case == "upper" else text


def _named_type(tag: str | None, attributes: Attributes) -> str:
    classes = attributes.get("class") or ""
    if attributes.get("data-list") in ("bullet", "checked", "unchecked"):  # Editors that make every list an `ol`.
        return "disc"
    named = _TYPE_CLASS.search(classes)
    if named is None:
        return "decimal" if "list-decimal" in classes.split() else ""
    if named[3]:
        return "" if tag != "ol" else "lower-roman" if named[3] == "roman" else "lower-alpha"
    return f"{named[1]}-{named[2]}"


def _own_marker(item: LexborNode) -> str:
    """The number or letter that CSS draws from an attribute."""
    values = filter(None, map(item.attributes.get, _MARKER_ATTRIBUTES))
    marker = _OWN_MARKER.fullmatch(next(values, "").strip())
    return marker[1] if marker else ""


def _items(holder: LexborNode, depth: int = 1) -> Iterator[LexborNode]:
    for child in holder.iter():
        if child.tag == "li" or (child.is_element_node and child.attributes.get("role") == "listitem"):
            yield child
        elif child.is_element_node and child.tag not in LIST_TAGS and depth < _MAX_WRAPPERS:
            yield from _items(child, depth + 1)


def _integer(value: str | None, default: int) -> int:
    digits = re.match(r"\s*([-+]?[0-9]{1,8})(?![0-9])", value) if value else None
    return int(digits[1]) if digits else default
