"""LaTeX for a formula without its source: from MathML, or from the glyphs that MathJax and KaTeX draw."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.visibility import NEVER_SHOWN, Visibility

_MAX_MATHML_DEPTH = 40
_TOKENS = ("mi", "mn", "mo", "ms", "mtext")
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
_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "bar", "ˉ": "bar", "‾": "bar", "~": "tilde", "˜": "tilde", "˙": "dot"}
_ACCENTS |= {"¨": "ddot", "→": "vec", "\u20d7": "vec"}

_MAX_DEPTH = 120
_MAX_COLUMNS = 60
_GLYPH_CLASS = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_GLYPH_REFERENCE = re.compile(r"-([0-9A-F]{2,5})$")
_HEIGHT = re.compile(r"translate\([-\d.]+[, ]+(-?\d{1,9})")
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d49b\U0001d5a0-\U0001d7ff\u210e]")
_NOT_DRAWN = NEVER_SHOWN | {"mphantom", "defs", "assistive-mml", "speech", "desc"}
# MathJax's HTML names the parts of a layout, and draws them in an order of its own.
_PARTS = {"num": 0, "numerator": 0, "den": 1, "denominator": 1, "base": 0, "op": 0, "under": 1, "sub": 1}
_PARTS |= {"over": 2, "sup": 2, "root": 2}
_WRAPPERS = {"frac", "dbox", "dtable", "row", "box", "stack", "cell", "itable", "table"}
_WITH_PARTS = {"mfrac", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mroot"}


def _token(kind: str, text: str) -> str:
    """An identifier, number, operator or text."""
    if kind == "mtext" and text.strip():
        return f"\\text{{{text}}}"
    text = text.strip()
    return f"\\mathrm{{{text}}}" if kind == "mi" and len(text) > 1 else _SYMBOLS.get(text, text)


def _combined(kind: str, children: Sequence[str]) -> str:
    r"""The MathML element of this name, from its children in MathML's order.

    >>> print(_combined("mfrac", ["1", _combined("msup", ["x", "2"])]))
    \frac{1}{x^{2}}
    """
    count, template = _LAYOUTS.get(kind, (-1, ""))
    if len(children) == count:
        if kind == "mover" and children[1] in _ACCENTS:
            return f"\\{_ACCENTS[children[1]]}{{{children[0]}}}"
        return template.format(*children)
    if kind == "msqrt":
        return f"\\sqrt{{{''.join(children)}}}"
    if kind == "mtable":
        return "\\begin{matrix}" + " \\\\ ".join(children) + "\\end{matrix}"
    return (" & " if kind in ("mtr", "mlabeledtr") else "").join(children)


def from_mathml(node: LexborNode, visibility: Visibility, depth: int = 0) -> str:
    tag, attributes = node.tag or "", node.attributes
    if tag in ("annotation", "annotation-xml", "mphantom") or depth > _MAX_MATHML_DEPTH:
        return ""
    if depth and attributes and visibility.hides(node, attributes):
        return ""
    if tag in _TOKENS:
        return _token(tag, node.text(deep=False))
    children = [from_mathml(child, visibility, depth + 1) for child in node.iter() if child.is_element_node]
    if tag == "mfenced":
        opening, closing = attributes.get("open", "(") or "", attributes.get("close", ")") or ""
        return f"{_token('mo', opening[:1])}{', '.join(children)}{_token('mo', closing[:1])}"
    if tag == "mfrac" and len(children) == 2 and attributes.get("linethickness") in ("0", "0px", "0pt", "0em"):
        return f"{{{children[0]} \\atop {children[1]}}}"
    return _combined(tag, children) if children else _token("mo", node.text(deep=False))


class GlyphReader:
    def __init__(self, visibility: Visibility) -> None:
        self._visibility = visibility

    def mathjax(self, node: LexborNode, depth: int = 0) -> str:
        """From its HTML or SVG output, whose elements are named after MathML's."""
        kind = _kind(node)
        if kind in _NOT_DRAWN or kind == "surd" or self._is_hidden(node, depth):
            return ""
        if kind in _TOKENS:
            return _token(kind, self._glyphs(node, depth))
        if kind in _WITH_PARTS or (kind == "msqrt" and node.tag == "g"):
            return self._svg_layout(node, kind, depth) if node.tag == "g" else self._html_layout(node, kind, depth)
        if kind in ("mtable", "mtr", "mlabeledtr"):
            return _combined(kind, [self.mathjax(part, depth + 1) for part in _unwrapped(node) if _kind(part)])
        children = [
            self.mathjax(child, depth + 1) if child.is_element_node else (child.text_content or "").strip()
            for child in node.iter(include_text=True)
        ]
        return _combined(kind, children) if children else _token("mo", _glyph(node))

    def _is_hidden(self, node: LexborNode, depth: int) -> bool:
        return depth > _MAX_DEPTH or (depth > 0 and self._visibility.hides(node, node.attributes))

    def _glyphs(self, node: LexborNode, depth: int) -> str:
        if node.is_text_node:
            return _plain(node.text_content or "")
        if not node.is_element_node or node.tag in NEVER_SHOWN or self._is_hidden(node, depth):
            return ""
        inner = "".join([self._glyphs(child, depth + 1) for child in node.iter(include_text=True)])
        return inner if inner.strip() and "stretchy" not in (node.tag or "") else _glyph(node) or inner

    def _html_layout(self, node: LexborNode, kind: str, depth: int) -> str:
        """The parts are the base or numerator, what is below it, and what is above it."""
        parts = ["", "", ""]
        for part in _unwrapped(node, also="munder" if kind == "munderover" else ""):
            name = _kind(part)
            if name == "script":
                scripts = [self.mathjax(inner, depth + 2) for inner in part.iter() if _kind(inner) != "spacer"]
                if kind in ("msubsup", "munderover") and len(scripts) == 2:
                    parts[2], parts[1] = scripts
                else:
                    parts[1 if kind in ("msub", "munder") else 2] = "".join(scripts) or part.text().strip()
            elif text := self.mathjax(part, depth + 1):
                parts[_PARTS.get(name, 1 if kind == "mfrac" and parts[0] else 0)] += text
        return _laid_out(kind, *parts)

    def _svg_layout(self, node: LexborNode, kind: str, depth: int) -> str:
        groups = [child for child in node.iter() if child.tag == "g"]
        if kind in ("msqrt", "mroot"):  # The radical sign is a group too.
            signs = [group for group in groups if _kind(group) == "mo" and "√" in self._glyphs(group, depth)]
            groups = [group for group in groups if group not in signs[-1:]] if signs else groups
        elif len(groups) == 3:
            groups[1:] = sorted(groups[1:], key=_height)
        return _combined(kind, [self.mathjax(group, depth + 1) for group in groups])

    def katex(self, node: LexborNode, depth: int = 0) -> str:
        """From its HTML output, which stacks the parts of a layout from the bottom up."""
        if not node.is_element_node:
            return _token("mo", (node.text_content or "").replace("\u200b", "").replace("\ue020", "\\not "))
        if node.tag in _NOT_DRAWN or node.tag == "svg" or self._is_hidden(node, depth):
            return ""
        classes = _katex_classes(node)
        if "mtable" in classes:
            columns = [self._stacked(column, depth)[::-1] for column in node.iter()]
            rows = zip_longest(*filter(None, columns[:_MAX_COLUMNS]), fillvalue="")
            return _combined("mtable", [_combined("mtr", row) for row in rows])
        if not classes.isdisjoint(("mfrac", "msupsub", "op-limits", "sqrt", "accent")) and _katex_stack(node):
            return self._katex_layout(node, classes, depth)
        if "text" in classes:
            return _token("mtext", self._glyphs(node, depth))
        text = "".join([self.katex(child, depth + 1) for child in node.iter(include_text=True)])
        return _token("mi", text) if "mop" in classes and text.isalpha() else text

    def _stacked(self, node: LexborNode, depth: int) -> list[str]:
        return [self.katex(level, depth + 4) for level in _katex_stack(node)]

    def _katex_layout(self, node: LexborNode, classes: set[str], depth: int) -> str:
        levels = self._stacked(node, depth)
        if "mfrac" in classes:
            is_ruled = len(levels) > 2
            return _laid_out("mfrac", levels[-1], levels[0], "") if is_ruled else f"{{{levels[-1]} \\atop {levels[0]}}}"
        if "sqrt" in classes:
            index = next((self.katex(child, depth + 1) for child in node.iter() if "root" in _katex_classes(child)), "")
            return _laid_out("mroot", "".join(levels), "", index)
        if "accent" in classes:
            return _combined("mover", [levels[0], "".join(levels[1:]) or "→"])
        # Only a stack that reaches below the baseline has a second row.
        reaches_below = any("vlist-t2" in _katex_classes(child) for child in node.iter())
        if "msupsub" in classes:
            levels = ["", *levels] if len(levels) > 1 or reaches_below else ["", "", *levels]
        elif len(levels) == 2 and "mtight" not in _katex_classes(_first_drawn(_katex_stack(node)[0])):
            levels = [levels[0], "", levels[1]]
        elif len(levels) > 1:
            levels[:2] = levels[1], levels[0]
        return _laid_out("msubsup", *[*levels, "", ""][:3])


def _laid_out(kind: str, base: str, below: str, above: str) -> str:
    if kind == "mfrac":
        return _combined(kind, [base, below])
    if kind == "mroot":
        return _combined(kind, [base, above]) if above else _combined("msqrt", [base])
    if below and above:
        return _combined("msubsup", [base, below, above])
    if not below and not above:
        return base
    names = ("msub", "msup") if kind.startswith("msu") else ("munder", "mover")
    return _combined(names[not below], [base, below or above])


def _kind(node: LexborNode) -> str:
    """MathJax 3 names an element by its tag or, in SVG, by an attribute; MathJax 2 by its first class."""
    tag, attributes = node.tag or "", node.attributes
    if tag == "span":
        return (attributes.get("class") or "").partition(" ")[0].removeprefix("mjx-")
    return attributes.get("data-mml-node") or ("" if tag in ("g", "rect", "line") else tag.removeprefix("mjx-"))


def _unwrapped(node: LexborNode, also: str = "") -> Iterator[LexborNode]:
    pending = list(node.iter())[::-1]
    while pending:
        child = pending.pop()
        if child.is_element_node and (_kind(child) in _WRAPPERS or (also and _kind(child) == also)):
            pending += list(child.iter())[::-1]
        elif child.is_element_node:
            yield child


def _glyph(node: LexborNode) -> str:
    """The character that an empty element draws."""
    attributes = node.attributes
    named = _GLYPH_CLASS.search(attributes.get("class") or "") or _GLYPH_REFERENCE.search(
        (attributes.get("href") or attributes.get("xlink:href") or "") if node.tag == "use" else ""
    )
    code = attributes.get("data-c") or (named[1] if named else "")
    return _plain(chr(int(code, 16))) if re.fullmatch("[0-9A-Fa-f]{2,5}", code) else ""


def _plain(text: str) -> str:
    """Italic and bold letters as ordinary ones. Script and double-struck letters mean something else, and stay."""
    return _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)


def _height(group: LexborNode) -> int:
    moved = _HEIGHT.search(group.attrs.sget("transform"))
    return int(moved[1]) if moved else 0


def _katex_classes(node: LexborNode) -> set[str]:
    return {name.removeprefix("katex-") for name in (node.attributes.get("class") or "").split()}


def _katex_stack(node: LexborNode) -> list[LexborNode]:
    for name in ("vlist-t", "vlist-r", "vlist"):
        inner = next((child for child in islice(node.iter(), 4) if name in _katex_classes(child)), None)
        if inner is None:
            return []
        node = inner
    return list(node.iter())


def _first_drawn(level: LexborNode) -> LexborNode:
    return next((child for child in level.iter() if "pstrut" not in _katex_classes(child)), level)
