"""Styles that hold only inside a shadow tree or a frame."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.extracting.html import legibility
from agentwebsearch.extracting.html.styles import StyleSheet

_MAY_HIDE = re.compile(r"none|hidden|opacity|clip|font|color|transparent|scale|-\d{3}", re.IGNORECASE)
_MAY_COLOUR_THE_PAGE = re.compile(r"background|bgcolor|stylesheet|color-scheme|@import", re.IGNORECASE)
_ARGUMENT = r"\(((?:[^(){}]|\([^(){}]{0,100}\)){1,200}+)\)"
_HOST_RULE = re.compile(rf":host(?:{_ARGUMENT})?+\s{{0,9}}(\{{[^{{}}]{{0,2000}}+\}})")
_SLOTTED_RULE = re.compile(rf"(?<![^\s{{}}])(?:slot)?::slotted{_ARGUMENT}\s{{0,9}}(\{{[^{{}}]{{0,2000}}+\}})")
_AT_RULE = re.compile(r"@(?:media|container|supports)[^{}@]*+\{(?:[^{}@]*+\{[^{}]*+\})*+[^{}@]*+\}")


def is_all_white(source: str) -> bool:
    """Whether nothing in a page's markup could put another colour behind its text."""
    return not _MAY_COLOUR_THE_PAGE.search(source)


def resolve_styles(root: LexborNode, *, is_on_white: bool, host: LexborNode | None = None) -> None:
    """Set `hidden` on what the styles below `root` hide, and remove them, so that they hide nothing outside it.

    `host` is the element whose shadow tree this is, while it still has its own children.
    """
    styles = root.css("style")
    has_content = bool(styles) and (
        root.css_first("slot") is not None or len(root.text(strip=True)) > sum(len(s.text(strip=True)) for s in styles)
    )
    if has_content and _MAY_HIDE.search(css := "".join(style.text() for style in styles)):
        elements = root.css("*")
        sheet = StyleSheet(root, styles, len(elements))
        illegible = legibility.illegible_in_part(root, sheet, is_on_white=is_on_white)
        _hide([node for node in elements if node.mem_id in illegible or _is_hidden_by(sheet, node)])
        if host is not None and (":host" in css or "::slotted" in css):
            _hide_outside(host, _AT_RULE.sub("", css))
    for node in (*styles, *root.css("link")):
        node.decompose()


def _hide_outside(host: LexborNode, css: str) -> None:
    """A shadow tree's sheet reaches two places beyond it: its host, and the host's children."""
    children = [child for child in host.iter() if child.is_element_node and child.tag != "template"]
    for pattern, nodes in ((_HOST_RULE, [host]), (_SLOTTED_RULE, children)):
        rules = "".join(f"{selector or host.tag}{block}" for selector, block in pattern.findall(css))
        if nodes and _MAY_HIDE.search(rules):
            sheet = StyleSheet(host, LexborHTMLParser(f"<style>{rules}</style>").css("style"), len(nodes))
            _hide([node for node in nodes if _is_hidden_by(sheet, node)])


def _is_hidden_by(sheet: StyleSheet, node: LexborNode) -> bool:
    return sheet.hides(node, has_children=any(node.iter()), by_ancestor=True)


def _hide(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.attrs["hidden"] = ""
