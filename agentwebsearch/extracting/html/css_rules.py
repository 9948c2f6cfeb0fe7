"""CSS rules, indexed so that those for an element are found without trying them all."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

_MAX_RULES_PER_NAME = 24
_MAX_ANCESTORS = 40
_MAX_SELECTOR_LENGTH = 300
_MAX_NAMES = 40

_PSEUDO = re.compile(r"(?<!\\):[-\w]+(?:\([^)]*\))?|(?<!\\)\[[^\]]*\]")
_UNSUPPORTED = re.compile(r"[:\[+~*()](?<!\\.)")
_SIMPLE_NAME = re.compile(r"[.#]?(?:[-\w]+|\\.)++")
_CLASS_OR_ID = re.compile(r"[.#](?:[-\w]+|\\.)++")
_GENERATED = re.compile(r"::|:before|:after")
_WITHOUT_SCRIPTS = re.compile(r"\.(?:[a-z]{1,10}-)?no-?js(?![-\w])\S*+\s++\S")
"""The page's first script takes this class off the root, so a rule that depends on it is not for most visitors."""
_COMPOUND = re.compile(r"([^\s>]++)\s*+(>?)")


@dataclass(frozen=True)
class Rule:
    selector: str
    """As written."""
    plain: str
    """The selector without the conditions that we cannot evaluate."""
    declarations: str
    order: int

    @cached_property
    def rank(self) -> tuple[bool, int, int, int]:
        classes = self.selector.count(".") + len(_PSEUDO.findall(self.selector))
        return "!important" in self.declarations, self.selector.count("#"), classes, self.order

    @cached_property
    def compounds(self) -> list[tuple[frozenset[str], bool]]:
        """The names that the element, then each ancestor outwards, must have, and whether it must be the parent."""
        return [
            (frozenset(name.replace("\\", "") for name in _SIMPLE_NAME.findall(compound)), bool(child))
            for compound, child in reversed(_COMPOUND.findall(self.plain))
        ]


class RuleIndex:
    """A name is a tag, a `.class` or an `#id`."""

    def __init__(self, *, assumes_conditions: bool = False) -> None:
        """A selector that we cannot evaluate, such as one with `:hover`, never matches, unless `assumes_conditions`."""
        self._assumes_conditions = assumes_conditions
        self.by_name: dict[str, list[Rule]] = defaultdict(list)
        """By one name of the element itself."""
        self.by_ancestor: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        """Rules such as `.note p`, by one name of an ancestor and then by tag."""
        self._tags: set[str] = set()
        self._names: dict[int, frozenset[str]] = {}

    def add(self, selectors: str, declarations: str, order: int) -> None:
        for selector in selectors.split(","):
            plain = selector
            if len(selector) > _MAX_SELECTOR_LENGTH:
                continue
            if not self._assumes_conditions and "js" in selector and _WITHOUT_SCRIPTS.search(selector):
                continue
            if _UNSUPPORTED.search(selector):
                if not self._assumes_conditions or _GENERATED.search(selector):
                    continue
                plain = re.split("[+~]", _PSEUDO.sub("", selector))[-1]
            rules = self._list_for(plain)
            if rules is not None and len(rules) < _MAX_RULES_PER_NAME:
                rules.append(Rule(selector, plain, declarations, order))

    def _list_for(self, selector: str) -> list[Rule] | None:
        compounds = selector.replace(">", " ").split()
        if not compounds:
            return None
        if names := _CLASS_OR_ID.findall(compounds[-1]):
            return self.by_name[min(names).replace("\\", "")]
        if names := _CLASS_OR_ID.findall(selector):
            self._tags.add(compounds[-1])
            return self.by_ancestor[names[-1].replace("\\", "")][compounds[-1]]
        return self.by_name[compounds[-1]]

    def matching(self, node: LexborNode, *, by_ancestor: bool) -> Iterator[Rule]:
        """The rules for an element. Those found `by_ancestor` cost a look at every ancestor."""
        names, tag = self._names_of(node), node.tag or ""
        rules = [rule for name in names for rule in self.by_name.get(name, ())]
        ancestors = None
        if by_ancestor and tag in self._tags:
            ancestors = self._ancestors(node)
            outer = {name for ancestor in ancestors for name in ancestor if name in self.by_ancestor}
            rules += [rule for name in sorted(outer)[:_MAX_NAMES] for rule in self.by_ancestor[name].get(tag, ())]
        for rule in rules:
            if not rule.compounds[0][0] <= names:
                continue
            if len(rule.compounds) > 1 and ancestors is None:
                ancestors = self._ancestors(node)
            if _ancestors_match(rule, ancestors or []):
                yield rule

    def _ancestors(self, node: LexborNode) -> list[frozenset[str]]:
        ancestors: list[frozenset[str]] = []
        parent = node.parent
        while parent is not None and len(ancestors) < _MAX_ANCESTORS:
            ancestors.append(self._names_of(parent))
            parent = parent.parent
        return ancestors

    def _names_of(self, node: LexborNode) -> frozenset[str]:
        names = self._names.get(node.mem_id)
        if names is None:
            attributes = node.attributes
            classes = [f".{name}" for name in (attributes.get("class") or "").split()[: 5 * _MAX_NAMES]]
            names = self._names[node.mem_id] = frozenset((node.tag or "", f"#{attributes.get('id')}", *classes))
        return names


def _ancestors_match(rule: Rule, ancestors: list[frozenset[str]]) -> bool:
    reached = [-1]
    for names, is_parent in rule.compounds[1:]:
        candidates = [at + 1 for at in reached] if is_parent else range(reached[0] + 1, len(ancestors))
        reached = [at for at in candidates if at < len(ancestors) and names <= ancestors[at]]
        if not reached:
            return False
    return True
