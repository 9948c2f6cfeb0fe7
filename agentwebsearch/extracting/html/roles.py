"""The tag that an element acts as, when an ARIA role or CSS makes a table, a list or a heading out of plain boxes."""

from agentwebsearch.extracting.html.blocks import HEADINGS, Box
from agentwebsearch.extracting.html.visibility import Attributes

_TABLE_ROLES = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "rowgroup": "tbody",
    "row": "tr",
}
_OTHER_ROLES = {"list": "ul", "listitem": "li", "term": "dt", "definition": "dd", "blockquote": "blockquote"}
ROLES = frozenset({*_TABLE_ROLES, *_OTHER_ROLES, "heading"})
"""Those that can make an element act as another."""
_ROW_DISPLAYS = {"table-row": "tr", "table-row-group": "tbody", "table-header-group": "thead"}
_NEUTRAL_TAGS = frozenset({"div", "span", "p", "section", "a"})
_TABLE_TAGS = frozenset({"table", "thead", "tbody", "tfoot", "tr", "td", "th"})


def acting_tag(tag: str, attributes: Attributes, display: str, parent: Box, *, in_sentence: bool) -> str:
    """The tag that an element acts as; empty if its own. A CSS row also turns the box around it into a table."""
    role = attributes.get("role") or ""
    if tag in _TABLE_TAGS or tag in HEADINGS:
        return "th" if tag == "td" and role == "columnheader" else ""
    if role in _TABLE_ROLES:
        return _TABLE_ROLES[role]
    if display == "table-cell" and parent.tag == "tr":
        return "td"
    if display in _ROW_DISPLAYS and parent.tag in ("div", "ul", "section", "table", "thead", "tbody"):
        parent.tag = parent.tag if parent.tag in _TABLE_TAGS else "table"
        return _ROW_DISPLAYS[display]
    if (tag not in _NEUTRAL_TAGS and "-" not in tag) or (in_sentence and tag == "span" and role != "listitem"):
        return ""
    if role == "heading":
        heading = f"h{attributes.get('aria-level')}"
        return heading if heading in HEADINGS else "h2"
    return _OTHER_ROLES.get(role, "")
