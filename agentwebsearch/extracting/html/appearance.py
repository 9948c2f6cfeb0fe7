"""The styles that give text a meaning: kept white space, a fixed-width font, a line through it, a list's marker."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.css_declarations import properties
from agentwebsearch.extracting.html.styles import StyleSheet
from agentwebsearch.extracting.html.visibility import Attributes

# The style sheets that give these classes their meaning are rarely in the page itself.
UTILITY_CLASSES = {
    "whitespace-pre": "white-space:pre",
    "whitespace-pre-wrap": "white-space:pre-wrap",
    "whitespace-pre-line": "white-space:pre-line",
    "whitespace-break-spaces": "white-space:pre-wrap",
    "font-mono": "font-family:monospace",
    "font-monospace": "font-family:monospace",
    "monospace": "font-family:monospace",
    "line-through": "text-decoration:line-through",
    "text-decoration-line-through": "text-decoration:line-through",
    "strikethrough": "text-decoration:line-through",
    "strike": "text-decoration:line-through",
    "block": "display:block",
    "d-block": "display:block",
    **{name: f"display:{name}" for name in ("table-row", "table-cell", "table-row-group", "table-header-group")},
    "d-table-row": "display:table-row",
    "d-table-cell": "display:table-cell",
}
_MONOSPACE = re.compile(r"mono(?!type)|courier|consolas|menlo|monaco|lucida console|source code|fira code")
_HINT = re.compile(rf"pre|break-sp|line-through|list-style|:\s*(?:table|block|inline|super|sub)|{_MONOSPACE.pattern}")
_LIST_TYPE = re.compile(r"(?:lower|upper)-(?:alpha|latin|roman|greek)|decimal|disc|circle|square|none")


class Appearance(NamedTuple):
    white_space: str = ""
    """`pre`, `pre-wrap` or `pre-line`; empty where white space collapses."""
    is_monospace: bool = False
    is_struck: bool = False
    display: str = ""
    vertical_align: str = ""
    list_type: str = ""


PLAIN = Appearance()


class Appearances:
    """What the elements of one page set for themselves. Nothing is inherited."""

    def __init__(self, sheet: StyleSheet) -> None:
        self._sheet = sheet
        self._classes = {name[1:] for name in sheet.text_styled if name.startswith(".")}
        self._known: dict[str, Appearance] = {"": PLAIN}

    def has_rule(self, class_name: str) -> bool:
        return class_name in self._classes or class_name in UTILITY_CLASSES

    def of(self, node: LexborNode, attributes: Attributes, *, by_ancestor: bool = False) -> Appearance:
        """Rules such as `.code div`, and those for a tag, count only `by_ancestor`."""
        classes = (attributes.get("class") or "").split()
        declarations = [UTILITY_CLASSES[name] for name in classes if name in UTILITY_CLASSES]
        has_own_rule = not self._classes.isdisjoint(classes) or f"#{attributes.get('id')}" in self._sheet.text_styled
        if by_ancestor or has_own_rule:
            declarations.append(self._sheet.text_style(node, by_ancestor=by_ancestor))
        if face := attributes.get("face"):
            declarations.append(f"font-family:{face}")
        return self.of_style(";".join([*declarations, attributes.get("style") or ""]))

    def of_style(self, declarations: str) -> Appearance:
        appearance = self._known.get(declarations)
        if appearance is None:
            appearance = self._known[declarations] = _appearance(declarations)
        return appearance


def _appearance(declarations: str) -> Appearance:
    if not _HINT.search(declarations.lower()):
        return PLAIN
    style = properties(declarations)
    white_space = style.get("white-space", "").replace("break-spaces", "pre-wrap")
    display, vertical_align = style.get("display", ""), style.get("vertical-align", "")
    list_type = _LIST_TYPE.search(style.get("list-style-type") or style.get("list-style") or "")
    appearance = Appearance(
        white_space if white_space in ("pre", "pre-wrap", "pre-line") else "",
        bool(_MONOSPACE.search(style.get("font-family") or style.get("font") or "")),
        "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""),
        display if display in ("block", "inline", "inline-block") or display.startswith("table-") else "",
        vertical_align if vertical_align in ("super", "sub") else "",
        list_type[0] if list_type else "",
    )
    return PLAIN if appearance == PLAIN else appearance
