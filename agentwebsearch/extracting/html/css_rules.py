"""CSS rules, indexed so that those for an element are found without trying them all."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html import css_selectors
from agentwebsearch.extracting.html.css_selectors import Compound, Matcher

_MAX_RULES_PER_NAME = 24
_MAX_RULES_FOR_ANY_ELEMENT = 96
_MAX_SELECTOR_LENGTH = 300
_MAX_NAMES = 40

_GENERATED = re.compile(r"::|:before|:after")
_PLAIN_ENDING = re.compile(r"([.#][-\w]++)(?::[-\w]++)?(?:[\s>]++([a-z][a-z0-9]*+)(?::[-\w]++)?)?\s*+$")
_UNDONE_BY_SCRIPTS = re.compile(
    r"\.(?:[a-z]{1,10}-)?no-?js(?![-\w])\S*+\s++\S|cloak\]|(?<![-\w.#])(?:html|body|:root)[^\s:]*+:not\("
)
"""The page's first script changes what such a selector depends on, so its rule is not for most visitors."""


@dataclass(frozen=True)
class Rule:
    selector: str
    declarations: str
    order: int
    assumes_conditions: bool

    @cached_property
    def compounds(self) -> list[Compound]:
        """From the element outwards; none if the rule can never be known to match."""
        compounds = css_selectors.parse(self.selector)
        if self.assumes_conditions and compounds:
            siblings = [at for at, compound in enumerate(compounds) if compound.combinator in ("+", "~")]
            own, *around = compounds[: min(siblings, default=None)] or compounds
            # Without its conditions, `[open]` would mean every element.
            if own.class_or_id or (own.names and not own.is_testable):
                own = own._replace(conditions=())
            compounds = [own, *(compound._replace(conditions=()) for compound in around)]
        return compounds if all(compound.is_testable for compound in compounds if compound.conditions) else []

    @cached_property
    def rank(self) -> tuple[bool, int, int, int, int]:
        """Importance, then the ids, classes and tags that make its specificity, then its place."""
        compounds = css_selectors.parse(self.selector)
        classes = self.selector.count(".") + sum(len(compound.conditions) for compound in compounds)
        tags = sum(compound.tag != "*" for compound in compounds)
        return "!important" in self.declarations, self.selector.count("#"), classes, tags, self.order

    @cached_property
    def names_around(self) -> frozenset[str]:
        """Those that the element's ancestors must have between them."""
        ancestors = [compound for compound in self.compounds[1:] if compound.combinator in ("", ">")]
        return frozenset().union(*(compound.names for compound in ancestors))


class RuleIndex:
    """A name is a tag, `*`, a `.class` or an `#id`."""

    def __init__(self, matcher: Matcher, *, assumes_conditions: bool = False) -> None:
        """A condition such as `:hover` never holds, unless `assumes_conditions`: then all of them do."""
        self._matcher = matcher
        self._assumes_conditions = assumes_conditions
        self.by_name: dict[str, list[Rule]] = defaultdict(list)
        """By one name of the element itself."""
        self.by_ancestor: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        """Rules such as `.note p`, by one name of an ancestor and then by tag."""
        self.overflowed: set[str] = set()
        """The names that had more rules than are kept."""
        self._tags: set[str] = set()

    def add(self, selectors: str, declarations: str, order: int) -> None:
        for selector in css_selectors.split(selectors):
            if len(selector) > _MAX_SELECTOR_LENGTH or _GENERATED.search(selector):
                continue
            may_be_undone = "js" in selector or "cloak" in selector or ":not" in selector
            if may_be_undone and not self._assumes_conditions and _UNDONE_BY_SCRIPTS.search(selector):
                continue
            rule = Rule(selector, declarations, order, self._assumes_conditions)
            # Most rules match nothing on a page, and are never parsed.
            ending = None if "\\" in selector else _PLAIN_ENDING.search(selector)
            if ending and ending[2]:
                self._tags.add(ending[2])
                self._keep(rule, ending[2], self.by_ancestor[ending[1]])
            elif ending:
                self._keep(rule, ending[1], self.by_name)
            elif rule.compounds:
                self._add_parsed(rule)

    def _add_parsed(self, rule: Rule) -> None:
        own, *others = rule.compounds
        around = [other.class_or_id for other in others if other.combinator in ("", ">") and other.class_or_id]
        if around and not own.class_or_id:
            self._tags.add(own.tag)
            self._keep(rule, own.tag, self.by_ancestor[around[0]])
        else:
            self._keep(rule, own.class_or_id or own.tag, self.by_name)

    def _keep(self, rule: Rule, name: str, rules: dict[str, list[Rule]]) -> None:
        if len(rules[name]) < (_MAX_RULES_FOR_ANY_ELEMENT if name == "*" else _MAX_RULES_PER_NAME):
            rules[name].append(rule)
        else:
            self.overflowed.add(name)

    def matching(self, node: LexborNode, *, by_ancestor: bool) -> Iterator[Rule]:
        """The rules for an element. Those found `by_ancestor` cost a look at every ancestor."""
        names = self._matcher.names_of(node)
        rules = [rule for name in names for rule in self.by_name.get(name, ())]
        around = None
        if by_ancestor and (tags := self._tags & names):
            around = self._names_around(node)
            for name in sorted(around & self.by_ancestor.keys())[:_MAX_NAMES]:
                rules += [rule for tag in tags for rule in self.by_ancestor[name].get(tag, ())]
        for rule in rules:
            if rule.names_around and not rule.names_around <= (around := around or self._names_around(node)):
                continue
            if rule.compounds and self._matcher.matches(rule.compounds, node):
                yield rule

    def _names_around(self, node: LexborNode) -> set[str]:
        return set().union(*map(self._matcher.names_of, css_selectors.relatives(node, "")))

    def unnamed_rules(self) -> Iterator[Rule]:
        """Those whose elements cannot be told by a class or an id of their own, or by an ancestor's and their tag."""
        for name, rules in self.by_name.items():
            if name[0] not in ".#":
                yield from rules
        for by_tag in self.by_ancestor.values():
            yield from by_tag.get("*", ())
