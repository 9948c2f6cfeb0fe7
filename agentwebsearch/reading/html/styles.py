"""Just enough CSS to tell what a page's own styles hide, on a desktop screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

SCREEN_WIDTH = 1280
_MAX_RULES_PER_NAME = 24
_MAX_ANCESTORS = 40
_MAX_SELECTOR_LENGTH = 300

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CONDITIONAL = re.compile(r"@(media|container|[-a-z]*keyframes)([^{}@]*+)\{(?:[^{}@]*+\{[^{}]*+\})*+[^{}@]*+\}")
_WIDTH = re.compile(r"(max-|min-)?(?:device-)?width\s*(:|<|>)=?\s*(\d{1,5})[.\d]*(px|r?em)")
_OTHER_MEDIA = re.compile(r"print|speech|portrait|dark|reduce|coarse|none|forced|height|\bnot\b")
_MAY_HIDE = re.compile(
    r"display|visibility|opacity|clip|font-size:\s*[01](?![.\d])|:\s*-\d{3}|height:\s*[01]|transparent"
)
_SHOWS = re.compile(r"display\s*:\s*(?!none)[a-z]|visibility\s*:\s*visible")
_SHEET_HINT = re.compile(r"display|visibility|clip|:\s*-\d{4}|font-size:\s*0(?![.\d])|opacity:\s*0(?![.\d])")
_TINY = re.compile(r"(?:0*\.?0+[a-z%]*|[01](?:\.\d+)?p[xt]|0?\.0\d+r?em)")
_FAR_OFF = re.compile(r"-(?:999|\d{4,})[.\d]*(?:px|r?em|pt)")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_PSEUDO = re.compile(r"(?<!\\):[-\w]+(?:\([^)]*\))?|(?<!\\)\[[^\]]*\]")
_SIMPLE_NAME = re.compile(r"[.#]?(?:[-\w]|\\.)+")
_GENERATED = re.compile(r"::|:before|:after")


def hides(declarations: str, *, has_children: bool = False) -> bool:
    """Whether these declarations keep an element's text from being seen.

    >>> hides("position: absolute; left: -9999px"), hides("opacity: 0; transform: translateY(2em)")
    (True, False)
    """
    declarations = declarations.lower()
    if not _MAY_HIDE.search(declarations) and "background" not in declarations:
        return False
    style = {}
    for declaration in _COMMENT.sub("", declarations).split(";"):
        name, _, value = declaration.partition(":")
        style[name.strip()] = value.partition("!")[0].strip()
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    # What fades in as the reader scrolls starts out transparent too.
    if style.get("opacity") in ("0", "0.0", "0%") and not re.search("trans|animation|will-change", declarations):
        return not has_children or len(style) > 1
    if _CLIPPED.match(style.get("clip") or style.get("clip-path") or ""):
        return True
    if any(_FAR_OFF.fullmatch(style.get(side, "")) for side in ("left", "top", "right", "text-indent", "margin-left")):
        return not has_children or style.get("position") in ("absolute", "fixed")
    is_flat = any(_TINY.fullmatch(style.get(size, "")) for size in ("height", "max-height", "width"))
    if is_flat and style.get("overflow") == "hidden" and "padding-" not in declarations:
        return True
    # Children can set a size or a colour of their own.
    return not has_children and (bool(_TINY.fullmatch(style.get("font-size", ""))) or _has_no_contrast(style))


def _has_no_contrast(style: dict[str, str]) -> bool:
    colour = style.get("color")
    if colour == "transparent":
        return not any("background" in name for name in style)  # A gradient can shine through the letters.
    return colour not in (None, "inherit", "initial", "unset") and colour in (
        style.get("background"),
        style.get("background-color"),
    )


@dataclass(frozen=True, slots=True)
class _Rule:
    compounds: list[frozenset[str]]
    """The tag, `.class` and `#id` names that the element, then each ancestor outwards, must have."""
    rank: tuple[bool, int, int, int]
    declarations: str


class StyleSheet:
    """The rules of a page's `style` elements that hide or show elements by class or id."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._hiding: dict[str, list[_Rule]] = defaultdict(list)
        self._showing_text: list[tuple[int, str, str]] = []
        self._showing: dict[str, list[_Rule]] | None = None
        for order, (selectors, declarations, in_noscript) in enumerate(_rules(tree)):
            if _SHOWS.search(declarations) and "clip" not in declarations and "none" not in declarations:
                self._showing_text.append((order, selectors, declarations))
            elif hides(declarations):
                if not in_noscript:
                    _index(self._hiding, order, selectors, declarations, hiding=True)
            elif _SHOWS.search(declarations):
                self._showing_text.append((order, selectors, declarations))
        self.suspects = frozenset(self._hiding)
        """The `.class` and `#id` names of which a hidden element has at least one."""

    def hides(self, node: LexborNode, *, has_children: bool) -> bool:
        names = _names(node)
        hiding = [
            rule.rank
            for rule in _matching(self._hiding, node, names)
            if hides(rule.declarations, has_children=has_children) and not _only_fades(rule, has_children)
        ]
        return bool(hiding) and not any(rule.rank > max(hiding) for rule in self._shown_by(node, names))

    def _shown_by(self, node: LexborNode, names: frozenset[str]) -> Iterator[_Rule]:
        if self._showing is None:  # Most pages never get here, and these rules are the many.
            self._showing = defaultdict(list)
            for order, selectors, declarations in self._showing_text:
                _index(self._showing, order, selectors, declarations, hiding=False)
        return _matching(self._showing, node, names)


def _only_fades(rule: _Rule, has_children: bool) -> bool:
    """In a style sheet, a transparent container is nearly always the first frame of an animation."""
    return has_children and not hides(rule.declarations.replace("opacity", "-"), has_children=True)


def _rules(tree: LexborHTMLParser) -> Iterator[tuple[str, str, bool]]:
    for node in tree.tags("style"):
        if not _applies(node.attributes.get("media") or ""):
            continue
        in_noscript = node.parent is not None and node.parent.tag == "noscript"
        css = _CONDITIONAL.sub(_kept_if_it_applies, _COMMENT.sub("", node.text()))
        end = 0
        while hint := _SHEET_HINT.search(css, end):
            close = css.find("}", hint.end())
            close = len(css) if close < 0 else close
            head, _, declarations = css[max(css.rfind("}", end, hint.start()) + 1, end) : close].rpartition("{")
            yield head.rpartition("{")[2].rpartition(";")[2], declarations, in_noscript
            end = close + 1


def _kept_if_it_applies(block: re.Match[str]) -> str:
    return block[0] if block[1] == "media" and _applies(block[2]) else ""


def _applies(media: str) -> bool:
    return any(_fits_screen(query) for query in media.lower().split(","))


def _fits_screen(query: str) -> bool:
    for bound, comparison, number, unit in _WIDTH.findall(query):
        width = int(number) * (1 if unit == "px" else 16)
        is_upper_bound = bound == "max-" or comparison == "<"
        if width < SCREEN_WIDTH if is_upper_bound else width > SCREEN_WIDTH:
            return False
    return not _OTHER_MEDIA.search(query)


def _index(rules: dict[str, list[_Rule]], order: int, selectors: str, declarations: str, *, hiding: bool) -> None:
    """File a rule under one name of each selector. What we cannot evaluate never hides, and always shows."""
    for selector in selectors.split(","):
        if len(selector) > _MAX_SELECTOR_LENGTH or _GENERATED.search(selector):
            continue
        plain, conditions = _PSEUDO.subn("", selector)
        nearest = re.split("[+~]", plain)[-1]
        if hiding and (conditions or nearest != plain or "*" in plain or "(" in plain or ")" in plain):
            continue
        compounds = [
            frozenset(name.replace("\\", "") for name in _SIMPLE_NAME.findall(compound))
            for compound in reversed(nearest.replace(">", " ").split())
        ]
        key = min((name for name in compounds[0] if name.startswith((".", "#"))), default=None) if compounds else None
        if key and len(rules[key]) < _MAX_RULES_PER_NAME:
            rank = ("!important" in declarations, selector.count("#"), selector.count(".") + conditions, order)
            rules[key].append(_Rule(compounds, rank, declarations))


def _names(node: LexborNode) -> frozenset[str]:
    attributes = node.attributes
    classes = (f".{name}" for name in (attributes.get("class") or "").split())
    return frozenset((node.tag or "", f"#{attributes.get('id')}", *classes))


def _matching(rules: dict[str, list[_Rule]], node: LexborNode, names: frozenset[str]) -> Iterator[_Rule]:
    ancestors: list[frozenset[str]] = []
    for name in names:
        for rule in rules.get(name, ()):
            if not rule.compounds[0] <= names:
                continue
            if len(rule.compounds) > 1 and not ancestors:
                parent = node.parent
                while parent is not None and len(ancestors) < _MAX_ANCESTORS:
                    ancestors.append(_names(parent))
                    parent = parent.parent
            outwards = iter(ancestors)
            if all(any(compound <= ancestor for ancestor in outwards) for compound in rule.compounds[1:]):
                yield rule
