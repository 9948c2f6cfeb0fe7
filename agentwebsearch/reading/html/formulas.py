"""Formulas as LaTeX, from MathML and from what KaTeX, MathJax and MediaWiki make of it."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from agentwebsearch.reading.html.visibility import Visibility
from agentwebsearch.text import one_line

WRAPPER_CLASS = re.compile(r"(?:^|\s)(?:katex|katex-display|mwe-math-element|MathJax\w*)(?:\s|$)")
"""Of elements that show a formula as glyphs or a picture, and keep its source inside or in a script beside them."""
_IMAGE_CLASS = re.compile(r"(?:^|\s)(?:latex|tex|math|equation|mwe-math-fallback[-\w]*|ql-img[-\w]*)(?:\s|$)")
_STYLE_GROUP = re.compile(r"\{\\(?:display|text)style\s*(.*)\}", re.DOTALL)
_MAX_DEPTH = 40
_LAYOUTS = {
    "mfrac": (2, "\\frac{{{0}}}{{{1}}}"),
    "mroot": (2, "\\sqrt[{1}]{{{0}}}"),
    "msup": (2, "{0}^{{{1}}}"),
    "msub": (2, "{0}_{{{1}}}"),
    "msubsup": (3, "{0}_{{{1}}}^{{{2}}}"),
    "munderover": (3, "{0}_{{{1}}}^{{{2}}}"),
    "munder": (2, "\\underset{{{1}}}{{{0}}}"),
    "mover": (2, "\\overset{{{1}}}{{{0}}}"),
}
_SYMBOLS = {"∑": "\\sum ", "∏": "\\prod ", "∫": "\\int ", "{": "\\{", "}": "\\}", "%": "\\%", "−": "-"}


@dataclass(frozen=True, slots=True)
class Formula:
    latex: str
    is_display: bool


def formula_of(node: LexborNode, visibility: Visibility) -> Formula | None:
    """The formula in a `math` element, a wrapper around one, a TeX script or a picture of one."""
    attributes = node.attributes
    classes = attributes.get("class") or ""
    if node.tag == "script":
        kind = attributes.get("type") or ""
        return _formula(node.text(), "display" in kind) if kind.startswith("math/tex") else None
    if node.tag == "img":
        return _formula(attributes.get("alt") or "", False) if _IMAGE_CLASS.search(classes) else None
    math = node if node.tag == "math" else node.css_first("math")
    if math is None:
        picture = node.css_first("img[alt]")
        return _formula(picture.attrs.sget("alt"), False) if picture else None
    is_display = math.attributes.get("display") == "block" or "katex-display" in classes
    annotation = math.css_first('annotation[encoding*="tex" i]')
    source = annotation.text() if annotation else math.attributes.get("alttext")
    return _formula(source or _latex(math, visibility, 0), is_display)


def _formula(source: str, is_display: bool) -> Formula | None:
    # A TeX comment ends with its line, and the formula is about to lose its lines.
    latex = one_line(re.sub(r"(?<!\\)%[^\n]*+\n", "", source) if source.count("%") < 100 else source).strip("$ ")
    if group := _STYLE_GROUP.fullmatch(latex):
        latex = group[1].strip()
    return Formula(latex, is_display) if latex else None


def _latex(node: LexborNode, visibility: Visibility, depth: int) -> str:
    tag = node.tag
    if tag in ("annotation", "annotation-xml", "mphantom") or depth > _MAX_DEPTH:
        return ""
    if depth and visibility.hides(node, node.attributes):
        return ""
    if tag in ("mi", "mn", "mo", "ms", "mtext"):
        text = node.text(deep=False).strip()
        if tag == "mtext" and text:
            return f"\\text{{{text}}}"
        return f"\\mathrm{{{text}}}" if tag == "mi" and len(text) > 1 else _SYMBOLS.get(text, text)
    children = [_latex(child, visibility, depth + 1) for child in node.iter() if child.is_element_node]
    count, template = _LAYOUTS.get(tag or "", (-1, ""))
    if len(children) == count:
        return template.format(*children)
    if tag == "msqrt":
        return f"\\sqrt{{{''.join(children)}}}"
    if tag == "mfenced":
        return f"({', '.join(children)})"
    if tag == "mtable":
        return "\\begin{matrix}" + " \\\\ ".join(children) + "\\end{matrix}"
    return (" & " if tag == "mtr" else "").join(children)
