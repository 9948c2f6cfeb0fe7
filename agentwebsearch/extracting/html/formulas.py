"""Formulas as LaTeX: from their source where the page keeps it, else from MathML, else from what was drawn."""

import re
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote, unquote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.html.latex import GlyphReader, from_mathml
from agentwebsearch.extracting.html.styles import StyleSheet
from agentwebsearch.extracting.html.visibility import Attributes, Visibility

WRAPPER_CLASS = re.compile(r"katex|katex-display|katex-html|mwe-math-element|MathJax\w*|mjx-chtml")
"""One whole class of an element that shows a formula as glyphs or a picture."""
SOURCE_CLASS = re.compile(r"math|math-(?:inline|display|block|tex)|latex|tex|ql-formula")
"""One whole class of an element that may hold bare TeX, for a script to draw."""
_TEX_ATTRIBUTES = ("data-latex", "data-tex", "data-original-tex", "data-equation-content", "data-math")
_OTHER_ATTRIBUTES = ("data-formula", "data-equation", "data-expr")
"""Calculators and spreadsheets use these too, beside a result that must stay."""
SOURCE_ATTRIBUTES = frozenset((*_TEX_ATTRIBUTES, *_OTHER_ATTRIBUTES, "data-mathml"))
_TEX_TAGS = ("d-math", "tex-math", "math-field", "la-tex")
TAGS = ("math", "mjx-container", *_TEX_TAGS)
"""Those of elements that are always formulas."""

_IMAGE_CLASS = re.compile(
    r"(?:^|\s)(?:latex\w*|tex|math|equation\w*|formula(?:Inl|Dsp)?|(?:mwe-math-fallback|ql-img)[-\w]*)(?:\s|$)"
)
_TEX_ADDRESS = re.compile(
    r"(?:/(?:latex\.php|equation|render/math|math|tex|latex)\?(?:[^#]{0,100}&)?(?:latex|tex|math|formula|from)="
    r"|cht=tx&(?:[^#]{0,100}&)?chl=)(?P<parameter>[^&#]+)"
    r"|(?:\.(?:latex|image)|tex\.cgi)\?(?P<query>.+)"
)
_RENDERING_OPTIONS = re.compile(r"\\(?:dpi|bg|fn)\{\w*\}|\\(?:inline|bg_\w+|fn_\w+|large|LARGE|small)\b")
_DELIMITED = re.compile(r"\$\$(.+)\$\$|\\\[(.+)\\\]|\$([^$]+)\$|\\\((.+)\\\)", re.DOTALL)
_COMMAND = re.compile(r"\\(?:[dt]?frac|sqrt|displaystyle|begin|math[a-z]{2,4})[{ \[]|\\(?:sum|int|prod)[_^]|[_^]\{")
_STYLE_GROUP = re.compile(r"\{\\(?:display|text)style\s*+(.*)\}", re.DOTALL)
_DISPLAY_CLASS = re.compile(r"display(?!-)|[-_]block|formulaDsp", re.IGNORECASE)
_MAX_SOURCE_LENGTH = 5000
_SAMPLE_NODES = 30


@dataclass(frozen=True, slots=True)
class Formula:
    latex: str
    is_display: bool


def formula_of(node: LexborNode, visibility: Visibility) -> Formula | None:
    """The formula in a `math` element, a TeX script, or what a library made of either."""
    attributes = node.attributes
    if node.tag == "script":
        kind = attributes.get("type") or ""
        if kind.startswith("math/mml"):
            return _from_markup(node.text())
        return _formula(node.text(), "display" in kind) if kind.startswith(("math/tex", "math/asciimath")) else None
    if node.tag in _TEX_TAGS and next(node.iter(), None) is None:
        return _formula(node.text(), "block" in attributes or _is_display(attributes))
    math = node if node.tag == "math" else node.css_first("math")
    is_display = _is_display(attributes) or (math is not None and _is_display(math.attributes))
    if math is not None:
        annotation = math.css_first('annotation[encoding*="tex" i]')
        source = (annotation.text() if annotation else math.attributes.get("alttext")) or _source(attributes)
        return _formula(source or from_mathml(math, visibility), is_display)
    if source := _source(attributes):
        return _formula(source, is_display)
    if formula := _from_markup(attributes.get("data-mathml") or ""):
        return formula
    if (picture := node.css_first("img[alt]")) is not None:
        return _formula(picture.attrs.sget("alt"), is_display)
    if (drawn := node.css_first('mjx-math, [data-mml-node="math"], .mjx-math, .math')) is not None:
        return _formula(_source(drawn.attributes) or GlyphReader(visibility).mathjax(drawn), is_display)
    if (title := node.css_first("svg > title")) is not None:
        return _formula(title.text(), is_display)
    if "katex" in (attributes.get("class") or ""):
        return _formula(GlyphReader(visibility).katex(node), is_display)
    return _formula(attributes.get("aria-label") or GlyphReader(visibility).mathjax(node), is_display)


def drawn_formula(svg: LexborNode, visibility: Visibility) -> Formula | None:
    """The formula of an `svg` that stands alone, if it names its source or MathJax drew it."""
    is_formula = _source(svg.attributes) or svg.css_first('[data-mml-node], title[id^="MathJax"]') is not None
    return formula_of(svg, visibility) if is_formula else None


def formula_in_attribute(node: LexborNode, attributes: Attributes) -> Formula | None:
    """The formula of an element with one of `SOURCE_ATTRIBUTES`, unless it shows words or a result of its own."""
    inner = list(islice(node.traverse(include_text=True), _SAMPLE_NODES))
    source, words = _source(attributes), "".join(part.text_content or "" for part in inner).strip()
    is_drawn = any(part.tag in ("svg", "math", "mjx-container", "img") or _is_wrapper(part) for part in inner[:6])
    is_tex = any(name in attributes for name in _TEX_ATTRIBUTES) and len(words) <= len(source) + 4
    if node.tag in ("td", "th", "tr", "input") or any(part.tag == "p" for part in inner[1:]):
        return None
    is_named = bool(re.search("math|tex|equation", attributes.get("class") or ""))
    if not source and (is_drawn or not words):
        return _from_markup(attributes.get("data-mathml") or "")
    if is_drawn or is_tex or is_named or words == source:
        return _formula(source, node.tag == "div" or _is_display(attributes))
    return None


def bare_formula(node: LexborNode, attributes: Attributes) -> Formula | None:
    """The formula of an element with a `SOURCE_CLASS`, if it holds TeX and nothing else."""
    inner = node.first_child
    text = (inner.text_content or "") if inner is not None and inner.next is None else ""
    if "ql-formula" in (attributes.get("class") or ""):
        text = attributes.get("data-value") or ""
    elif not re.search(r"\\[a-zA-Z]|[_^=]", text) or re.search(r"\$|\\[(\[]", text):
        return None  # The writer finds TeX between its delimiters wherever it stands.
    return _formula(text, node.tag == "div" or _is_display(attributes))


def pictured_formula(attributes: Attributes) -> Formula | None:
    """The formula that an `img` shows, from its description or from the address of a service that draws TeX."""
    description = attributes.get("alt") or ""
    is_named = bool(_IMAGE_CLASS.search(attributes.get("class") or ""))
    source = _source(attributes) if not SOURCE_ATTRIBUTES.isdisjoint(attributes) else ""
    address = attributes.get("src") or ""
    if not source and "?" in address and (query := _TEX_ADDRESS.search(address[:_MAX_SOURCE_LENGTH])):
        source = unquote_plus(query["parameter"]) if query["parameter"] else unquote(query["query"])
        source = _RENDERING_OPTIONS.sub("", source.replace("&space;", " ").replace("&plus;", "+"))
        source = source if query["parameter"] or "tex" in address.partition("?")[0] else ""
    is_tex = ("\\" in description or "{" in description) and _COMMAND.search(description)
    if not source and (is_named or is_tex or (description[:1] in "$\\" and _DELIMITED.fullmatch(description))):
        source = description
    return _formula(source, is_named and _is_display(attributes)) if source else None


def _from_markup(markup: str) -> Formula | None:
    """The formula in MathML that a script or an attribute holds as text."""
    if not 0 < len(markup) <= _MAX_SOURCE_LENGTH:
        return None
    tree = LexborHTMLParser(markup)
    math, visibility = tree.css_first("math"), Visibility(tree, StyleSheet(tree, [], 0), None)
    return None if math is None else _formula(from_mathml(math, visibility), _is_display(math.attributes))


def _source(attributes: Attributes) -> str:
    values = (attributes.get(name) or "" for name in (*_TEX_ATTRIBUTES, *_OTHER_ATTRIBUTES))
    source = next((value for value in values if value not in ("", "true", "false", "inline", "display", "block")), "")
    return source if len(source) <= _MAX_SOURCE_LENGTH and not source.startswith("<math") else ""


def _is_wrapper(node: LexborNode) -> bool:
    return any(map(WRAPPER_CLASS.fullmatch, (node.attributes.get("class") or "").split()))


def _is_display(attributes: Attributes) -> bool:
    if attributes.get("display") in ("block", "true") or attributes.get("data-display") in ("block", "true"):
        return True
    return bool(_DISPLAY_CLASS.search((attributes.get("class") or "").replace("inline-block", "")))


def _formula(source: str, is_display: bool) -> Formula | None:
    # A TeX comment ends with its line, and the formula is about to lose its lines.
    latex = one_line(re.sub(r"(?<!\\)%[^\n]*+\n", "", source) if source.count("%") < 100 else source)
    if delimited := _DELIMITED.fullmatch(latex):
        latex, is_display = delimited[delimited.lastindex or 0], is_display or delimited.lastindex in (1, 2)
    latex = latex.strip("$ ")
    if group := _STYLE_GROUP.fullmatch(latex):
        latex = group[1].strip()
    return Formula(latex, is_display) if latex else None
