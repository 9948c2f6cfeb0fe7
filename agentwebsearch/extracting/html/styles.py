"""Just enough CSS to tell what a page's own styles hide, and how they set its text, on a desktop screen."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.css_rules import Rule, RuleIndex

SCREEN_WIDTH = 1280
_MAX_DECLARATIONS_LENGTH = 2000
_MAX_INNER_TAGS = 200  # More than HTML has.

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CONDITIONAL = re.compile(r"@(media|container|[-a-z]*keyframes)([^{}@]*+)\{(?:[^{}@]*+\{[^{}]*+\})*+[^{}@]*+\}")
_WIDTH = re.compile(r"(max-|min-)?(?:device-)?width\s*(:|<|>)=?\s*(\d{1,5})[.\d]*(px|r?em)")
_OTHER_MEDIA = re.compile(r"print|speech|portrait|dark|reduce|coarse|none|forced|height|\bnot\b")
_MAY_HIDE = re.compile(r":\s*+(?:none|hidden|collapse|rect|inset|transparent|scale|-\d{3})")
_MAY_FADE = re.compile(r"background|opacity|font-size\s*:\s*[01.](?![1-9])|/\*")
_SHOWS = re.compile(r"display\s*:\s*(?!none)[a-z]|visibility\s*:\s*visible")
# One pattern for each property: a pattern that starts with fixed letters is searched for many times faster.
_HIDING_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"display\s*:\s*none",
        r"visibility\s*:\s*[hc]",
        r"clip(?:-path)?\s*:\s*[ri]",
        r"-(?:999|\d{4})[.\d]{0,9}(?:px|r?em|pt)",
        r"font-size:\s*(?:0(?![.\d])|[01](?:\.\d{1,9})?p[xt])",
        r"opacity:\s*0(?![.\d])",
        r"scale\(0[,)]",
        r"color:(?<!-color:)\s*+([#\w]{1,20}+)[^{}]{0,200}?background(?:-color)?:\s*\1\b",
        r"background(?:-color)?:\s*+([#\w]{1,20}+)[^{}]{0,200}?(?<!-)color:\s*\1\b",
    )
]
_SHOWING_HINTS = [re.compile(r"display\s*:\s*+(?!none)"), re.compile(r"visibility\s*:\s*visible")]
_TEXT_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"white-space\s*:\s*(?:pre|break)",
        r"list-style(?:-type)?\s*:\s*(?:lower|upper|decimal)",
        r"line-through",
        r"monospace",
        r"courier",
        r"table-(?:row|cell|header)",
    )
]
_CONTENT_HINTS = [re.compile(r"""content\s*:\s*(?:["'][-+−] ?["']|[^;{}]{0,30}counter\()""")]
_BEFORE = re.compile(r"::?(?:before|marker)\s*$")
_SIGN = re.compile(r"""content\s*:\s*["']([-+−]) ?["']""")
_COUNTER = re.compile(r"counter\([^(),]{1,60},\s*((?:lower|upper)-(?:alpha|latin|roman|greek))\s*\)")
_TINY = re.compile(r"(?:0*+(?:\.0++)?(?<=0)[a-z%]*|[01](?:\.\d+)?p[xt]|0?\.0\d+r?em)")
_FAR_OFF = re.compile(r"-(?:999|\d{4})[.\d]*+(?:px|r?em|pt)")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_SCALED_AWAY = re.compile(r"scale[xy]?\(\s*0(?:\s*,\s*0)?\s*\)")


def properties(declarations: str) -> dict[str, str]:
    """Values by property, in lower case.

    >>> properties("COLOR: Red !important; top:0;")
    {'color': 'red', 'top': '0'}
    """
    style = {}
    for declaration in _COMMENT.sub("", declarations.lower()).split(";"):
        name, colon, value = declaration.partition(":")
        if colon:
            style[name.strip()] = value.partition("!")[0].strip()
    return style


def hides(declarations: str, *, has_children: bool = False) -> bool:
    """Whether these declarations keep an element's text from being seen.

    >>> hides("position: absolute; left: -9999px"), hides("opacity: 0; transform: translateY(2em)")
    (True, False)
    """
    declarations = declarations.lower()
    if not _MAY_HIDE.search(declarations) and not _MAY_FADE.search(declarations):
        return False
    style = properties(declarations)
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    # What fades or grows in as the reader scrolls starts out like this too.
    if style.get("opacity") in ("0", "0.0", "0%") and not re.search("trans|animation|will-change", declarations):
        return not has_children or len(style) > 1
    if _SCALED_AWAY.match(style.get("transform", "")) and not re.search("transit|animation|will-change", declarations):
        return True
    if _CLIPPED.match(style.get("clip") or style.get("clip-path") or ""):
        return True
    if any(_FAR_OFF.fullmatch(style.get(side, "")) for side in ("left", "top", "right", "text-indent", "margin-left")):
        return not has_children or style.get("position") in ("absolute", "fixed")
    if style.get("overflow") == "hidden" and "padding-" not in declarations and _has_no_size(style):
        return True
    # Children can set a size or a colour of their own.
    return not has_children and (bool(_TINY.fullmatch(style.get("font-size", ""))) or _has_no_contrast(style))


def _has_no_size(style: dict[str, str]) -> bool:
    return any(_TINY.fullmatch(style.get(size, "")) for size in ("height", "max-height", "width"))


def _has_no_contrast(style: dict[str, str]) -> bool:
    colour = style.get("color")
    if colour == "transparent":
        return not any("background" in name for name in style)  # A gradient can shine through the letters.
    return colour not in (None, "inherit", "initial", "unset") and colour in (
        style.get("background"),
        style.get("background-color"),
    )


class GeneratedContent:
    """What CSS writes before an element, where that carries meaning: a diff's sign, or a list's letter."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        """`rules` are selectors with their declarations, in page order."""
        self._counters = RuleIndex()
        self.signs: dict[str, str] = {}
        """By class."""
        for order, (selectors, declarations) in enumerate(rules):
            for selector in filter(_BEFORE.search, selectors.split(",")):
                element = _BEFORE.sub("", selector)
                if sign := _SIGN.search(declarations):
                    if name := re.search(r"\.([-\w]{1,60})$", element):
                        self.signs[name[1]] = "+" if sign[1] == "+" else "-"
                elif counter := _COUNTER.search(declarations):
                    self._counters.add(element, counter[1], order)
        # A dash alone is a bullet, and a plus alone opens a section.
        if len(set(self.signs.values())) < 2:
            self.signs = {}

    def list_type(self, item: LexborNode) -> str:
        """The style of the counter before a list item, as `list-style-type` names it; else empty."""
        if not (self._counters.by_name or self._counters.by_ancestor):
            return ""
        rule = max(self._counters.matching(item, by_ancestor=True), key=lambda rule: rule.rank, default=None)
        return rule.declarations if rule else ""


class StyleSheet:
    """The rules of a page's `style` elements that hide elements, or that give their text a meaning by its looks."""

    def __init__(self, elements: list[LexborNode]) -> None:
        self._sheets = list(_sheets(elements))
        self._hiding, self._text = RuleIndex(), RuleIndex()
        for order, (selectors, declarations, in_noscript) in self._rules(_HIDING_HINTS):
            if not in_noscript and not _only_shows(declarations) and hides(declarations):
                self._hiding.add(selectors, declarations, order)
        for order, (selectors, declarations, _) in self._rules(_TEXT_HINTS):
            self._text.add(selectors, declarations, order)
        self.hiding_names = frozenset(name for name in self._hiding.by_name if name.startswith((".", "#")))
        """The `.class` and `#id` names of which a hidden element has at least one, unless an ancestor's hides it."""
        self.text_styled = frozenset(self._text.by_name)
        """Likewise for the elements that `text_style` has a rule for."""
        self.inner_tags: dict[str, set[str]] = {}
        """By `.class` or `#id`, the tags that have a rule of either sort when they stand inside it."""
        for index in (self._hiding, self._text):
            for name, by_tag in index.by_ancestor.items():
                self.inner_tags.setdefault(name, set()).update(islice(by_tag, _MAX_INNER_TAGS))

    def hides(self, node: LexborNode, *, has_children: bool, by_ancestor: bool = False) -> bool:
        hiding = [
            rule.rank
            for rule in self._hiding.matching(node, by_ancestor=by_ancestor)
            if any(rule.rank[1:3])  # What hides every element of a tag is undone elsewhere.
            and hides(rule.declarations, has_children=has_children)
            and not _only_fades(rule, has_children)
        ]
        if not hiding:
            return False
        strongest = max(hiding)
        return not any(rule.rank > strongest for rule in self._showing.matching(node, by_ancestor=True))

    def text_style(self, node: LexborNode, *, by_ancestor: bool) -> str:
        """The declarations of the rules that set an element's white space, font, marker and so on, strongest last."""
        rules = sorted(self._text.matching(node, by_ancestor=by_ancestor), key=lambda rule: rule.rank)
        return ";".join(rule.declarations for rule in rules[-4:])

    @cached_property
    def generated_content(self) -> GeneratedContent:
        rules = self._rules(_CONTENT_HINTS)
        return GeneratedContent((selectors, declarations) for _, (selectors, declarations, _) in rules)

    @cached_property
    def _showing(self) -> RuleIndex:
        """Most pages never need these rules, and they are the many."""
        index = RuleIndex(assumes_conditions=True)
        for order, (selectors, declarations, _) in self._rules(_SHOWING_HINTS):
            if _only_shows(declarations) or not hides(declarations):
                index.add(selectors, declarations, order)
        return index

    def _rules(self, hints: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, tuple[str, str, bool]]]:
        """The rules in which a hint occurs, with their place in the page, and whether they are in `noscript`."""
        offset = 0
        for css, lowered, in_noscript in self._sheets:
            for end in sorted({end for hint in hints for end in _ends_of_rules(lowered, hint)}):
                start = css.rfind("}", 0, end) + 1
                brace = css.rfind("{", start, end)
                if brace >= 0:
                    selectors = css[start:brace].rpartition("{")[2].rpartition(";")[2]
                    declarations = lowered[brace + 1 : end]
                    yield offset + end, (selectors, _shortened(declarations), in_noscript)
            offset += len(css)


def _shortened(declarations: str) -> str:
    """A rule is read again for each element that it matches, so a long one keeps only what could matter."""
    if len(declarations) <= _MAX_DECLARATIONS_LENGTH:
        return declarations
    short = [part for part in declarations.split(";") if len(part) < 100 and not part.lstrip().startswith("--")]
    return ";".join(sorted(short, key=lambda part: not _MAY_HIDE.search(part)))[:_MAX_DECLARATIONS_LENGTH]


def _only_shows(declarations: str) -> bool:
    if "none" in declarations or "clip" in declarations:
        return False
    return bool(_SHOWS.search(declarations))


def _only_fades(rule: Rule, has_children: bool) -> bool:
    """In a style sheet, a transparent container is nearly always the first frame of an animation."""
    return has_children and not hides(re.sub("opacity|scale", "-", rule.declarations), has_children=True)


def _sheets(elements: list[LexborNode]) -> Iterator[tuple[str, str, bool]]:
    """The page's CSS, as written and in lower case, and whether it is in `noscript`."""
    sheets = [
        (node.parent is not None and node.parent.tag == "noscript", node.text())
        for node in elements
        if not (media := node.attributes.get("media")) or _applies(media)
    ]
    for in_noscript, group in groupby(sheets, key=lambda sheet: sheet[0]):
        css = "}".join(_CONDITIONAL.sub(_kept_if_it_applies, _COMMENT.sub("", text)) for _, text in group)
        # The dotted capital I is the one letter that grows in lower case, which would shift every offset.
        yield css, css.replace("İ", "i").lower(), in_noscript


def _ends_of_rules(css: str, hint: re.Pattern[str]) -> Iterator[int]:
    end = 0
    while found := hint.search(css, end):
        end = css.find("}", found.end() - 1)
        end = len(css) if end < 0 else end
        yield end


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
