"""What a page's CSS writes before an element, where that carries meaning: a diff's sign, or a list's letter."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.css_rules import RuleIndex

HINTS = [re.compile(r"""content\s*:\s*(?:["'][-+−] ?["']|[^;{}]{0,30}counter\()""")]
"""A rule that matters here has one of these."""
_BEFORE = re.compile(r"::?(?:before|marker)\s*$")
_SIGN = re.compile(r"""content\s*:\s*["']([-+−]) ?["']""")
_COUNTER = re.compile(r"counter\([^(),]{1,60},\s*((?:lower|upper)-(?:alpha|latin|roman|greek))\s*\)")


class GeneratedContent:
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
