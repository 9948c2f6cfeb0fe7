"""LaTeX from MathML."""

from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.visibility import Visibility

MAX_DEPTH = 40
TOKENS = ("mi", "mn", "mo", "ms", "mtext")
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


def token(kind: str, text: str) -> str:
    """An identifier, number, operator or text."""
    if kind == "mtext" and text.strip():
        return f"\\text{{{text}}}"
    text = text.strip()
    return f"\\mathrm{{{text}}}" if kind == "mi" and len(text) > 1 else _SYMBOLS.get(text, text)


def combined(kind: str, children: Sequence[str]) -> str:
    r"""The MathML element of this name, from its children in MathML's order.

    >>> print(combined("mfrac", ["1", combined("msup", ["x", "2"])]))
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


def latex_of(node: LexborNode, visibility: Visibility, depth: int = 0) -> str:
    tag, attributes = node.tag or "", node.attributes
    if tag in ("annotation", "annotation-xml", "mphantom") or depth > MAX_DEPTH:
        return ""
    if depth and attributes and visibility.hides(node, attributes):
        return ""
    if tag in TOKENS:
        return token(tag, node.text(deep=False))
    children = [latex_of(child, visibility, depth + 1) for child in node.iter() if child.is_element_node]
    if tag == "mfenced":
        opening, closing = attributes.get("open", "(") or "", attributes.get("close", ")") or ""
        return f"{token('mo', opening[:1])}{', '.join(children)}{token('mo', closing[:1])}"
    if tag == "mfrac" and len(children) == 2 and attributes.get("linethickness") in ("0", "0px", "0pt", "0em"):
        return f"{{{children[0]} \\atop {children[1]}}}"
    return combined(tag, children) if children else token("mo", node.text(deep=False))
