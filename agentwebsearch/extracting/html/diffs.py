"""The signs of a diff's lines, which sites draw with CSS and leave out of the text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentwebsearch.extracting.html.visibility import Attributes

SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-"}
SIGN_ATTRIBUTES = ("data-code-marker", "data-type-marker", "data-marker", "data-sign", "data-prefix")
_KIND_ATTRIBUTES = ("data-line-type", "data-diff", "data-diff-type", "data-type", "data-op")
_KIND = re.compile(
    r"(?:^|[\s_-]|diff|line)(?:(add(?:ed|ition)?|ins(?:ert(?:ed|ion)?)?|plus)"
    r"|del(?:eted?|etion)?|rem(?:oved?|oval)?|minus)(?:-?line)?(?:$|\s|-(?:code|row|sign)\b)"
    r"|(?:line_content|line_holder|diff)\b.{0,40}\s(?:(new)|old)(?:$|\s)",
    re.IGNORECASE,
)
_MAX_NAMES_LENGTH = 300


class Line(NamedTuple):
    sign: str
    """`+`, `-`, or empty for a line that did not change."""
    text: str


def sign_of(tag: str, attributes: Attributes) -> str:
    """The sign that an element gives to the text in it, or empty."""
    if tag in ("ins", "del"):
        return "+" if tag == "ins" else "-"
    names = attributes.get("class") or ""
    if len(attributes) > bool(names):
        for name in SIGN_ATTRIBUTES:
            if sign := SIGNS.get(attributes.get(name) or ""):
                return sign
        names = " ".join([names, *(attributes.get(name) or "" for name in _KIND_ATTRIBUTES)])
    kind = _KIND.search(names[:_MAX_NAMES_LENGTH])
    return "" if kind is None else "+" if kind[1] or kind[2] else "-"


def lines_of(pieces: Iterable[tuple[str, str]]) -> list[Line]:
    """Lines from pieces of text with their signs. A line that is edited in place becomes its old and its new form."""
    lines: list[list[tuple[str, str]]] = [[]]
    for sign, text in pieces:
        first, *rest = text.split("\n")
        lines[-1] += [(sign, first)] if first or not rest else []
        lines += [[(sign, line)] if line or at < len(rest) else [] for at, line in enumerate(rest, 1)]
    return [line for pieces_of_line in lines for line in _forms(pieces_of_line)]


def _forms(pieces: Sequence[tuple[str, str]]) -> list[Line]:
    signs = {sign for sign, text in pieces if text.strip()} or {sign for sign, _ in pieces if sign}
    whole = "".join(text for _, text in pieces)
    if len(signs) == 1:
        return [Line(signs.pop(), whole)]
    if signs >= {"+", "-"} or (signs == {"", "-"} and not whole.startswith("-")):
        old, new = ("".join(text for sign, text in pieces if sign != other) for other in "+-")
        return [Line("-", old), Line("+", new)]
    return [Line("", whole)]


def written(lines: Sequence[Line]) -> tuple[str, bool]:
    """The text of the lines, and whether signs were added to it. None are if the page's text has them already."""
    signed = [line for line in lines if line.sign and line.text.strip()]
    if all(line.text.startswith(("+", ">", "!") if line.sign == "+" else ("-", "−", "<", "!")) for line in signed):
        return "\n".join(line.text for line in lines), False
    return with_signs(lines), True


def with_signs(lines: Iterable[Line]) -> str:
    return "\n".join(
        text if not sign and (text.startswith("@@") or not text) else (sign or " ") + text for sign, text in lines
    )
