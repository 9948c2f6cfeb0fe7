"""Just enough CSS to tell what a page's own styles hide, and how they set its text, on a desktop screen."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.extracting.html.css_declarations import COMMENT, hides, shortened
from agentwebsearch.extracting.html.css_rules import Rule, RuleIndex
from agentwebsearch.extracting.html.css_selectors import Matcher

SCREEN_WIDTH = 1280
_MAX_INNER_TAGS = 200  # More than HTML has.
_MAX_FULLY_READ_LENGTH = 30_000
_MAX_RULES_PER_ELEMENT = 30

_CONDITIONAL = re.compile(r"@(media|container|[-a-z]*keyframes)([^{}@]*+)\{(?:[^{}@]*+\{[^{}]*+\})*+[^{}@]*+\}")
_WIDTH = re.compile(r"(max-|min-)?(?:device-)?width\s*(:|<|>)=?\s*(\d{1,5})[.\d]*(px|r?em)")
_OTHER_MEDIA = re.compile(r"print|speech|portrait|dark|reduce|coarse|none|forced|height|\bnot\b")
_SHOWS = re.compile(r"display\s*:\s*(?!none)[a-z]|visibility\s*:\s*visible")
_DISPLAY = re.compile(r"display\s{0,9}:[^;]*")
# One pattern for each property: a pattern that starts with fixed letters is searched for many times faster.
_HIDING_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"display\s*:\s*none",
        r"visibility\s*:\s*[hc]",
        r"clip(?:-path)?\s*:\s*[ricp]",
        r"-\d{3}[.\d]{0,9}(?:px|r?em|pt|v[wh])",
        r"font(?:-size)?\s*:\s*(?:0(?![.\d])|0?\.[01]|[0-2]?(?:\.\d{1,9})?p[xt])",
        r"opacity\s*[:(]\s*(?:0(?![.\d])|0?\.0)",
        r"scale[xy]?\s*[(:]\s*(?:0(?![.\d])|0?\.0)",
    )
]
# These are frequent, and beside a linked sheet they are mostly the closed state of something that opens.
_WEAK_HIDING_HINTS = [
    re.compile(r"color\s*:\s*(?:transparent|#0000\b|#\w{6}00\b|rgba?\([^(){};]{0,40}[,/]\s*0\))"),
    re.compile(r"overflow(?:-y)?\s*:\s*(?:hidden|clip)"),
]
_FIRST_FEW = re.compile(r":nth-[-a-z]+\(\s*n\s*\+")
_COLOUR_HINTS = [re.compile(pattern) for pattern in ("color", "background", r"font(?:-size)?\s*:\s*[0-2.]")]
_SAME_COLOUR_HINTS = [
    re.compile(r"color:(?<!-color:)\s*+([#\w]{1,20}+)[^{}]{0,200}?background(?:-color)?:\s*\1\b"),
    re.compile(r"background(?:-color)?:\s*+([#\w]{1,20}+)[^{}]{0,200}?(?<!-)color:\s*\1\b"),
]
_LOOKS_HINTS = [
    re.compile(r"color|background|font|position|grid|margin|transform|filter|blend|text-s|shadow|animation")
]
_LINKED_SHEET = 'link[rel~="stylesheet" i], link[as="style" i]'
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


class GeneratedContent:
    """What CSS writes before an element, where that carries meaning: a diff's sign, or a list's letter."""

    def __init__(self, matcher: Matcher, rules: Iterable[tuple[str, str]]) -> None:
        """`rules` are selectors with their declarations, in page order."""
        self._counters = RuleIndex(matcher)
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


def sets_display(node: LexborNode) -> bool:
    """Whether the element's own style does, which overrides a sheet in that property alone."""
    return "display" in node.attrs.sget("style").lower()


class StyleSheet:
    """The rules of a page's `style` elements that hide elements, or that give their text a meaning by its looks."""

    def __init__(self, tree: LexborHTMLParser | LexborNode, elements: list[LexborNode], tags: int) -> None:
        """`tags` is about how many elements the page has."""
        self._sheets = list(_sheets(elements))
        self.has_unread_rules = (
            sum(len(css) for _, css, _ in self._sheets) > _MAX_FULLY_READ_LENGTH
            or tree.css_first(_LINKED_SHEET) is not None
            or any("@import" in css for _, css, _ in self._sheets)
        )
        """Whether the page links a sheet, or has so many rules that only those which plainly hide are looked for."""
        self.matcher = Matcher(tree, tags)
        self._hiding, self._text = RuleIndex(self.matcher), RuleIndex(self.matcher)
        # With `background-clip`, another rule can paint transparent letters.
        is_settled = not self.has_unread_rules and not any("background-clip" in css for _, css, _ in self._sheets)
        hints = _HIDING_HINTS + _WEAK_HIDING_HINTS if is_settled else _HIDING_HINTS
        for order, (selectors, declarations, in_noscript) in self._rules(hints):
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
        has_display = sets_display(node)
        hiding = [
            rule.rank
            for rule in self._hiding.matching(node, by_ancestor=by_ancestor)
            if self._is_trusted(rule)
            and hides(
                _DISPLAY.sub("", rule.declarations) if has_display else rule.declarations, has_children=has_children
            )
            and not (has_children and _only_fades(rule, has_children))
        ]
        if not hiding:
            return False
        strongest = max(hiding)
        return not any(rule.rank > strongest for rule in self._showing.matching(node, by_ancestor=True))

    def unnamed_hidden(self) -> set[int]:
        """The elements that a rule may hide without `hiding_names` or `inner_tags` telling, by `mem_id`."""
        rules = filter(self._is_trusted, self._hiding.unnamed_rules())
        return {node.mem_id for rule in rules for node in self.matcher.select(rule.compounds)}

    def _is_trusted(self, rule: Rule) -> bool:
        """Whether nothing that we cannot see is likely to undo a rule, as a linked sheet does one for a whole tag."""
        if not rule.compounds or rule.compounds[0].tag in ("html", "body"):
            return False
        if _FIRST_FEW.search(rule.selector):  # The rest of a list that "show more" opens.
            return False
        if self.has_unread_rules and any(part.conditions for part in rule.compounds) and _only_fades(rule, False):
            return False
        return any(rule.rank[1:3]) or (not self.has_unread_rules and rule.compounds[0].tag != "*")

    def suspect_colour_rules(self) -> list[Rule]:
        """The rules that could make text illegible. Beside a linked sheet, only one that does so alone is sure to."""
        index = RuleIndex(self.matcher)
        hints = _SAME_COLOUR_HINTS if self.has_unread_rules else _COLOUR_HINTS
        for order, (selectors, declarations, _) in self._rules(hints):
            index.add(selectors, declarations, order)
        return [
            rule for group in (index.by_name, *index.by_ancestor.values()) for rules in group.values() for rule in rules
        ]

    def colour_style(self, node: LexborNode) -> str | None:
        """The declarations that bear on an element's legibility, strongest last; None if some could not be read."""
        rules = sorted(self._looks.matching(node, by_ancestor=True), key=lambda rule: rule.rank)
        if self.matcher.is_exhausted or not self._looks.overflowed.isdisjoint(self.matcher.names_of(node)):
            return None
        return ";".join(rule.declarations for rule in rules) if len(rules) <= _MAX_RULES_PER_ELEMENT else None

    @cached_property
    def class_names(self) -> set[str]:
        """Those that any rule mentions."""
        return {name for css, _, _ in self._sheets for name in re.findall(r"\.([-\w]+)", css)}

    def text_style(self, node: LexborNode, *, by_ancestor: bool) -> str:
        """The declarations of the rules that set an element's white space, font, marker and so on, strongest last."""
        rules = sorted(self._text.matching(node, by_ancestor=by_ancestor), key=lambda rule: rule.rank)
        return ";".join(rule.declarations for rule in rules[-4:])

    @cached_property
    def generated_content(self) -> GeneratedContent:
        rules = self._rules(_CONTENT_HINTS)
        return GeneratedContent(self.matcher, (rule[:2] for _, rule in rules))

    @cached_property
    def _showing(self) -> RuleIndex:
        """Most pages never need these rules, and they are the many."""
        index = RuleIndex(self.matcher, assumes_conditions=True)
        for order, (selectors, declarations, _) in self._rules(_SHOWING_HINTS):
            if _only_shows(declarations) or not hides(declarations):
                index.add(selectors, declarations, order)
        return index

    @cached_property
    def _looks(self) -> RuleIndex:
        index = RuleIndex(self.matcher)
        for order, (selectors, declarations, in_noscript) in self._rules(_LOOKS_HINTS):
            if not in_noscript:
                index.add(selectors, declarations, order)
        return index

    def _rules(self, hints: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, tuple[str, str, bool]]]:
        """The rules in which a hint occurs, with their place in the page, and whether they are in `noscript`."""
        offset = 0
        for css, lowered, in_noscript in self._sheets:
            depth = counted_to = 0
            for end in sorted({end for hint in hints for end in _ends_of_rules(lowered, hint)}):
                start = css.rfind("}", 0, end) + 1
                brace = css.rfind("{", start, end)
                if brace < 0:
                    continue
                selectors = css[start:brace].rpartition("{")[2].rpartition(";")[2]
                if "." not in selectors and "#" not in selectors:
                    depth += css.count("{", counted_to, brace) - css.count("}", counted_to, brace)
                    counted_to = brace
                    if depth > 0:  # Nested in another rule, `p` does not mean every paragraph.
                        continue
                yield offset + end, (selectors, shortened(lowered[brace + 1 : end]), in_noscript)
            offset += len(css)


def _only_shows(declarations: str) -> bool:
    if "none" in declarations or "clip" in declarations:
        return False
    return bool(_SHOWS.search(declarations))


def _only_fades(rule: Rule, has_children: bool) -> bool:
    """In a style sheet, a transparent container is nearly always the first frame of an animation."""
    return not hides(re.sub("opacity|scale", "-", rule.declarations), has_children=has_children)


def _sheets(elements: list[LexborNode]) -> Iterator[tuple[str, str, bool]]:
    """The page's CSS, as written and in lower case, and whether it is in `noscript`."""
    sheets = [
        (node.parent is not None and node.parent.tag == "noscript", node.text())
        for node in elements
        if not (media := node.attributes.get("media")) or _applies(media)
    ]
    for in_noscript, group in groupby(sheets, key=lambda sheet: sheet[0]):
        texts = (_CONDITIONAL.sub(_kept_if_it_applies, COMMENT.sub("", text)).rstrip() for _, text in group)
        css = "".join(text if text.endswith("}") else f"{text}{'}' if '{' in text else ';'}" for text in texts)
        # The dotted capital I is the one letter that grows in lower case, which would shift every offset.
        yield css, css.replace("İ", "i").lower(), in_noscript


def _ends_of_rules(css: str, hint: re.Pattern[str]) -> Iterator[int]:
    end = 0
    while found := hint.search(css, end):
        end = css.find("}", found.end() - 1)
        end = len(css) if end < 0 else end
        yield end


def _kept_if_it_applies(block: re.Match[str]) -> str:
    return block[0].partition("{")[2][:-1] if block[1] == "media" and _applies(block[2]) else ""


def _applies(media: str) -> bool:
    return any(_fits_screen(query) for query in media.lower().split(","))


def _fits_screen(query: str) -> bool:
    for bound, comparison, number, unit in _WIDTH.findall(query):
        width = int(number) * (1 if unit == "px" else 16)
        is_upper_bound = bound == "max-" or comparison == "<"
        if width < SCREEN_WIDTH if is_upper_bound else width > SCREEN_WIDTH:
            return False
    return not _OTHER_MEDIA.search(query)
