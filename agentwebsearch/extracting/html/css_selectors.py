"""Parses CSS selectors and matches them against elements.

The HTML parser's own engine tests attributes and pseudo-classes. It cannot be interrupted, and its search through
combinators can take exponential time, so it is only ever given one compound, and the combinators are followed here.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_MAX_RELATIVES = 40
_MAX_CLASSES = 200
_MIN_STEPS = 5_000_000
_STEPS_PER_TAG = 30
_MIN_RELATIVES = 200_000
_MAX_SIBLING_STEPS = 200_000_000
# A step is the engine's visit to one element. Python takes this many to hold an element, and to match one.
_STEPS_PER_NODE = 10
_STEPS_PER_MATCH = 100

_CONDITION = r"(?<!\\)(?:\[[^\[\]]*+\]|::?[-\w]++(?:\((?:[^()]++|\([^()]*+\))*+\))?)"
_CONDITIONS = re.compile(_CONDITION)
_SELECTOR = re.compile(rf"(?:\\.|{_CONDITION}|[^,])++")
_COMPOUND = re.compile(rf"((?:\\.|{_CONDITION}|[^\s>+~])++)\s*+([>+~]?)")
_NAME = re.compile(r"[.#]?(?:[-\w]++|\\.)++")
_NAMES_ONLY = re.compile(rf"\*?(?:{_NAME.pattern})*+")
_ATTRIBUTE_OR_FORMULA = re.compile(r"\[[^\[\]]*+\]|(?<=\()[-+\sn\d]++(?=\))|\\.|(?<=[,(])[\s>]++|\s++(?=[,)])")
_PSEUDO_CLASS = re.compile(r":([-\w]*+)")
_FIXED_PSEUDO_CLASS = re.compile(r"not|is|where|has|root|(?:first|last|only|nth|nth-last)-(?:child|of-type)")
_LOOKS_AT_OTHERS = re.compile(r"nth-|-of-type|:has", re.IGNORECASE)


class Compound(NamedTuple):
    """What one element must be. A name is a tag, a `.class` or an `#id`."""

    text: str
    names: frozenset[str]
    conditions: tuple[str, ...]
    """Attribute tests and pseudo-classes."""
    combinator: str
    """The `>`, `+` or `~` that follows it; else empty."""

    @property
    def class_or_id(self) -> str | None:
        return min((name for name in self.names if name[0] in ".#"), default=None)

    @property
    def tag(self) -> str:
        return next((name for name in self.names if name[0] not in ".#"), "*")

    @property
    def is_testable(self) -> bool:
        """Whether the markup settles its conditions, as it does not for `:hover`, and at a bounded cost."""
        text = _ATTRIBUTE_OR_FORMULA.sub("", self.text).lower()
        if re.search(r"[\s>+~]", text) or text.count(":has") > 1:
            return False
        return all(map(_FIXED_PSEUDO_CLASS.fullmatch, _PSEUDO_CLASS.findall(text)))


def split(selectors: str) -> list[str]:
    """The selectors of a list.

    >>> split("a, b:not(.c, .d)")
    ['a', ' b:not(.c, .d)']
    """
    is_simple = "(" not in selectors and "[" not in selectors
    return selectors.split(",") if is_simple or len(selectors) > 20_000 else _SELECTOR.findall(selectors)


def parse(selector: str) -> list[Compound]:
    """The compounds from the element outwards; none if the selector is malformed."""
    compounds = []
    for text, combinator in reversed(_COMPOUND.findall(selector)):
        conditions = tuple(_CONDITIONS.findall(text)) if ":" in text or "[" in text else ()
        plain = _CONDITIONS.sub("", text) if conditions else text
        if not _NAMES_ONLY.fullmatch(plain):
            return []
        names = [name.replace("\\", "") if name[0] in ".#" else name.lower() for name in _NAME.findall(plain)]
        compounds.append(Compound(text, frozenset(filter(None, names)), conditions, combinator))
    return compounds


class Matcher:
    """Matches selectors against one page, with work in proportion to its size."""

    def __init__(self, tree: LexborHTMLParser | LexborNode, tags: int) -> None:
        """`tags` is about how many elements the page has."""
        self._tree = tree
        self._tags = tags
        self._steps_left = max(_MIN_STEPS, _STEPS_PER_TAG * tags)
        self._relatives_left = _MIN_RELATIVES + _STEPS_PER_TAG * tags
        self._sibling_steps_left = _MAX_SIBLING_STEPS
        self._names: dict[int, frozenset[str]] = {}
        self._selected: dict[str, dict[int, LexborNode]] = {}

    @property
    def is_exhausted(self) -> bool:
        """Whether the work allowed is spent. From then on, only plain names are sure to match."""
        return self._steps_left < 0 or self._relatives_left < 0

    def matches(self, compounds: list[Compound], node: LexborNode) -> bool:
        reached = [node] if self._is(compounds[0], node) else []
        for compound in compounds[1:]:
            if not reached or self._relatives_left < 0:
                return False
            if not compound.combinator:  # The nearest has all the ancestors that the others have.
                del reached[1:]
            related = [other for one in reached for other in relatives(one, compound.combinator)]
            self._relatives_left -= len(related)
            distinct = islice({other.mem_id: other for other in related}.values(), _MAX_RELATIVES)
            reached = [other for other in distinct if self._is(compound, other)]
        return bool(reached)

    def select(self, compounds: list[Compound]) -> Iterator[LexborNode]:
        """All the elements that match."""
        if not all(self._select(part.text) for part in sorted(compounds, key=lambda part: not part.class_or_id)):
            return
        candidates = self._select(compounds[0].text)
        if len(compounds) > 1 and len(around := self._select(compounds[1].text)) < len(candidates):
            near = (other.mem_id for node in around.values() for other in self._after(node, compounds[1].combinator))
            candidates = {mem_id: candidates[mem_id] for mem_id in near if mem_id in candidates}
        for node in candidates.values():
            self._steps_left -= _STEPS_PER_MATCH * len(compounds)
            if self.is_exhausted:
                return
            if self.matches(compounds, node):
                yield node

    def _after(self, node: LexborNode, combinator: str) -> Iterator[LexborNode]:
        """The elements that could stand after this combinator, and a few more."""
        holder = node.parent if combinator in ("+", "~") else node
        for other in () if holder is None else holder.iter() if combinator else holder.traverse():
            self._steps_left -= _STEPS_PER_NODE
            if self.is_exhausted:
                return
            yield other

    def names_of(self, node: LexborNode) -> frozenset[str]:
        names = self._names.get(node.mem_id)
        if names is None:
            attributes = node.attributes
            classes = [f".{name}" for name in (attributes.get("class") or "").split()[:_MAX_CLASSES]]
            names = self._names[node.mem_id] = frozenset(("*", node.tag or "", f"#{attributes.get('id')}", *classes))
        return names

    def _is(self, compound: Compound, node: LexborNode) -> bool:
        if not compound.names <= self.names_of(node):
            return False
        return not compound.conditions or node.mem_id in self._select(compound.text)

    def _select(self, compound: str) -> dict[int, LexborNode]:
        if compound not in self._selected:
            # Counting siblings can take the square of their number.
            sibling_steps = len(_LOOKS_AT_OTHERS.findall(compound)) * self._tags**2 // 2
            self._sibling_steps_left -= sibling_steps
            self._steps_left -= self._tags
            is_affordable = not self.is_exhausted and (not sibling_steps or self._sibling_steps_left >= 0)
            try:
                nodes = self._tree.css(compound) if is_affordable else []
            except SelectolaxError:  # A browser ignores a selector that it does not know, too.
                nodes = []
            self._steps_left -= _STEPS_PER_NODE * len(nodes)
            self._selected[compound] = {node.mem_id: node for node in nodes}
        return self._selected[compound]


def relatives(node: LexborNode, combinator: str) -> Iterator[LexborNode]:
    """The elements that could stand before this combinator, the nearest first."""
    is_sibling = combinator in ("+", "~")
    other: LexborNode | None = node
    for _ in range(_MAX_RELATIVES * (1 + is_sibling)):
        if other is None or (other := other.prev if is_sibling else other.parent) is None:
            return
        if other.is_element_node:
            yield other
            if combinator in (">", "+"):
                return
