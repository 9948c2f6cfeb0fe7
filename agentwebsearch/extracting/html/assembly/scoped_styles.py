"""Styles that hold only inside a shadow tree or a frame."""

import re

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.styles import StyleSheet

_MAY_HIDE = re.compile(r"none|hidden|opacity|clip|font|transparent|scale|-\d{3}", re.IGNORECASE)


def resolve_styles(root: LexborNode) -> None:
    """Set `hidden` on what the styles below `root` hide, and remove them, so that they hide nothing outside it."""
    styles = root.css("style")
    has_content = bool(styles) and (
        root.css_first("slot") is not None or len(root.text(strip=True)) > sum(len(s.text(strip=True)) for s in styles)
    )
    if has_content and any(_MAY_HIDE.search(style.text()) for style in styles):
        elements = root.css("*")
        sheet = StyleSheet(root, styles, len(elements))
        hidden = [node for node in elements if sheet.hides(node, has_children=any(node.iter()), by_ancestor=True)]
        for node in hidden:
            if "display" not in node.attrs.sget("style"):
                node.attrs["hidden"] = ""
    for node in (*styles, *root.css("link")):
        node.decompose()
