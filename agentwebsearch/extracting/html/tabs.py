"""Which label opens which panel, in a set of tabs: by a reference between them, or else by their order."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LABELS = (
    "[role=tab], [panel], [slot=tab], [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab], "
    "[data-bs-toggle=pill], input[type=radio] ~ label, [class*=tab i] > :is(button, label, li, a)"
)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TABS = re.compile(r"(?<![a-z])tab(?!l[eo])|Tab(?!l[eo])")
_PANEL = re.compile(rf"{_TABS.pattern}|[pP]ane")
_CURRENT = re.compile(r"(?<![a-z])(?:active|selected|current)(?![a-z])")
_NOT_DISPLAYED = re.compile(r"display\s?:\s?none")
_NEVER_PANELS = frozenset(
    {"nav", "input", "label", "button", "a", "span", "br", "hr", "script", "style", "template", "svg"}
)
_MAX_TABS = 40
_MAX_SETS = 2000
_REACH = 4


class Tab(NamedTuple):
    label: LexborNode
    panel: LexborNode


def tab_sets(tree: LexborHTMLParser) -> list[list[Tab]]:
    """By the markup's structure alone: whether a label shows is for the caller to ask."""
    by_bar: dict[int, dict[int, LexborNode]] = defaultdict(dict)
    for label in tree.css(_LABELS):
        if _is_label(label):
            by_bar[_bar_of(label).mem_id][label.mem_id] = label
    targets = _Targets(tree)
    sets = []
    for found in islice(by_bar.values(), _MAX_SETS):
        labels = [label for label in found.values() if label.parent is None or label.parent.mem_id not in found]
        if len(labels) <= _MAX_TABS and (tabs := targets.tabs(labels) or _alternating(labels) or _in_order(labels)):
            sets.append(tabs)
    return sets


def _is_label(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag == "label" or attributes.get("role") == "tab" or "-" in (node.tag or ""):
        return True
    is_toggle = (attributes.get("data-toggle") or attributes.get("data-bs-toggle")) in ("tab", "pill")
    bar = node.parent
    return is_toggle or (bar is not None and bar.tag != "li" and bool(_TABS.search(bar.attrs.sget("class"))))


def _bar_of(label: LexborNode) -> LexborNode:
    """The element around all the labels of a set."""
    bar = label.parent or label
    is_wrapper = bar.tag == "li" or len(list(islice(_children(bar), 2))) == 1
    return (bar.parent or bar) if is_wrapper else bar


class _Targets:
    """The panels that labels refer to. Copies of a widget repeat their ids, so each panel is given out once."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    @cached_property
    def _by_reference(self) -> dict[tuple[str, str], deque[LexborNode]]:
        found: dict[tuple[str, str], deque[LexborNode]] = defaultdict(deque)
        for node in self._tree.css(":is([id], [name], [role=tabpanel])"):
            attributes, tag = node.attributes, node.tag or ""
            if tag not in _NEVER_PANELS:
                found["id", attributes.get("id") or ""].append(node)
            if "-" in tag and "panel" in tag:
                found["name", attributes.get("name") or ""].append(node)
            if attributes.get("role") == "tabpanel":
                found["label", attributes.get("aria-labelledby") or ""].append(node)
        return found

    def tabs(self, labels: list[LexborNode]) -> list[Tab]:
        tabs = [Tab(label, panel) for label in labels if (panel := self._take(label)) is not None]
        # A bar of links to the sections of a page looks the same, and filters share one panel.
        is_shared = len(labels) > 1 and len({label.attrs.get("aria-controls") or label.mem_id for label in labels}) == 1
        return tabs if tabs and not is_shared and _are_panels([tab.panel for tab in tabs], labels) else []

    def _take(self, label: LexborNode) -> LexborNode | None:
        for node in (label, *islice(_children(label), 1)):
            attributes = node.attributes
            ids = [("id", (attributes.get(name) or "").removeprefix("#")) for name in _REFERENCES]
            for key in (("label", attributes.get("id") or ""), *ids, ("name", attributes.get("panel") or "")):
                if key[1] and (panels := self._by_reference.get(key)):
                    return panels.popleft()
        return None


def _alternating(labels: list[LexborNode]) -> list[Tab]:
    """Each label stands just before its panel, as radio buttons allow without a script."""
    tabs = [Tab(label, panel) for label in labels for panel in islice(_following(label), 1)]
    own = {label.mem_id for label in labels}
    panels = [panel for _, panel in tabs if panel.mem_id not in own and panel.tag not in _NEVER_PANELS]
    return tabs if len(panels) == len(labels) > 1 and _are_panels(panels, labels) else []


def _in_order(labels: list[LexborNode]) -> list[Tab]:
    """As many panels as labels follow the bar, beside it or in a box of their own."""
    own = {label.mem_id for label in labels}
    start: LexborNode | None = labels[-1]
    levels_passed = 0
    for _ in range(_REACH + 2):
        if start is None or start.tag == "body" or levels_passed > 1:
            break
        beside = _candidates(_following(start))
        for panels in (beside, *(inner for box in beside[:2] for inner in _levels(box))):
            named = [panel for panel in panels if _PANEL.search(_names(panel))]
            for some in (panels, named):
                is_match = len(some) == len(labels) and own.isdisjoint(panel.mem_id for panel in some)
                if is_match and _are_panels(some, labels):
                    return [Tab(*pair) for pair in zip(labels, some, strict=True)]
        start, levels_passed = start.parent, levels_passed + bool(beside)
    return []


def _levels(box: LexborNode) -> Iterator[list[LexborNode]]:
    """The children of a box, and of the wrappers that are alone in it; the innermost first."""
    levels = [_candidates(_children(box))]
    while len(levels[-1]) == 1 and len(levels) < _REACH:
        levels.append(_candidates(_children(levels[-1][0])))
    return reversed(levels)


def _are_panels(panels: list[LexborNode], labels: list[LexborNode]) -> bool:
    """Whether they are marked as panels, or show one at a time. A wrong label would misstate what a panel says."""
    if all(panel.attrs.get("role") == "tabpanel" for panel in panels):
        return True
    if len(panels) == 1:  # A code group may have just one file.
        return labels[0].tag == "label" and len(labels) == 1 and _is_current(panels[0]) and _is_named(labels[0])
    if sum(not _is_closed(panel) for panel in panels) == 1:
        return True
    is_marked = all(_PANEL.search(_names(panel)) for panel in panels) or sum(map(_is_current, panels)) == 1
    return is_marked and (_is_named(labels[0]) or all(_TABS.search(_names(panel)) for panel in panels))


def _is_named(label: LexborNode) -> bool:
    return any(_TABS.search(_names(node)) for node in (label, _bar_of(label)))


def _is_current(panel: LexborNode) -> bool:
    return bool(_CURRENT.search(panel.attrs.sget("class")))


def _is_closed(panel: LexborNode) -> bool:
    attributes = panel.attributes
    is_styled_away = _NOT_DISPLAYED.search(attributes.get("style") or "")
    return "hidden" in attributes or bool(is_styled_away) or "hidden" in (attributes.get("class") or "").split()


def _names(node: LexborNode) -> str:
    return f"{'' if node.tag == 'table' else node.tag} {node.attrs.sget('class')[:400]} {node.attrs.sget('role')}"


def _candidates(nodes: Iterator[LexborNode]) -> list[LexborNode]:
    return [node for node in islice(nodes, 3 * _MAX_TABS) if node.tag not in _NEVER_PANELS]


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node)


def _following(start: LexborNode) -> Iterator[LexborNode]:
    node = start.next
    while node is not None:
        if node.is_element_node:
            yield node
        node = node.next
