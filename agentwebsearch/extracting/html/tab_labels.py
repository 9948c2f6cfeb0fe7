"""Moves each tab's label from the bar to the top of its panel, where it says what the panel is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentwebsearch.core.text import one_line, visible
from agentwebsearch.extracting.html.blocks import Box, TextBlock
from agentwebsearch.extracting.html.code import CodeReader
from agentwebsearch.extracting.html.page import ParsedPage

_MAX_LABEL_CHARS = 120
_MAX_NESTED_SETS = 8


class Panel(NamedTuple):
    label: str
    box: Box


@dataclass(frozen=True)
class TabSet:
    panels: list[Panel]
    bar: list[int]
    """The blocks that hold nothing but these labels."""


def labelled_sets(page: ParsedPage) -> list[TabSet]:
    """The panels that hold text and have a label that shows."""
    if page.posts or not page.visibility.tab_sets:
        return []
    boxes = {box.node.mem_id: box for box in reversed(page.layout.boxes)}
    reader = CodeReader(page.visibility)
    sets, blocks_left = [], _MAX_NESTED_SETS * len(page.blocks)
    for tabs in page.visibility.tab_sets:
        panels = []
        for label, panel in tabs:
            if (box := boxes.get(panel.mem_id)) and not page.is_hidden(label):
                words = one_line(visible(reader.read(label, is_preformatted=False).text))
                if 0 < len(words) <= _MAX_LABEL_CHARS:
                    panels.append(Panel(words, box))
        blocks_left -= sum(box.end - box.first for _, box in panels)
        if panels and blocks_left >= 0:
            sets.append(TabSet(panels, _bar(panels, page.blocks)))
    return sets


def choose_whole_sets(sets: list[TabSet], blocks: list[TextBlock], chosen: list[bool]) -> None:
    """Where one panel is content, so are the labels, and the other panels unless they are links or a form."""
    for tabs in sets:
        missing = [box for _, box in tabs.panels if not any(chosen[box.first : box.end])]
        if len(missing) == len(tabs.panels):
            continue
        for at in tabs.bar:
            chosen[at] = True
        for box in missing:
            own = blocks[box.first : box.end]
            if not box.fields and sum(len(block.text) - 2 * block.link_chars for block in own) > 0:
                chosen[box.first : box.end] = [True] * len(own)


def placed(
    sets: list[TabSet], blocks: list[TextBlock], chosen: Sequence[bool]
) -> tuple[dict[int, list[Panel]], set[int]]:
    """The labels to write before each block, and the blocks of the bars that they replace."""
    before: dict[int, list[Panel]] = {}
    replaced: set[int] = set()
    for tabs in sets:
        for panel in tabs.panels:
            first = next((at for at in range(panel.box.first, panel.box.end) if chosen[at]), None)
            if first is not None:
                replaced.update(tabs.bar)
                if blocks[first].is_code or blocks[first].text.casefold() != panel.label.casefold():
                    before.setdefault(first, []).append(panel)
    return before, replaced


def _bar(panels: list[Panel], blocks: list[TextBlock]) -> list[int]:
    labels = ["".join(label.split()) for label, _ in panels]
    wordings = {*labels, "".join(labels)}
    start = min(box.first for _, box in panels)
    places = {*range(max(0, start - len(panels) - 2), start), *(box.first - 1 for _, box in panels if box.first)}
    outside = (at for at in places if not any(box.first <= at < box.end for _, box in panels))
    is_label = (at for at in outside if "".join(blocks[at].text.split()) in wordings)
    return sorted(at for at in is_label if not blocks[at].is_code and blocks[at].tag not in ("h1", "h2"))
