"""Ranked passages put back in page order, under their headings and with gaps marked, within a budget."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from agentwebsearch.extracting.indexed_content import IndexedContent, break_before, ends_in_colon
from agentwebsearch.extracting.passages.retrieval import Passage
from agentwebsearch.extracting.passages.units import Extent

GAP = "[…]"

_MAX_ANNOUNCED_CHARS = 400
_MAX_LABEL_CHARS = 40
_MAX_LOOK_BACK = 4000
_SHORT_GAP_CHARS = 300
_SHORT_SECTION_CHARS = 5000
_GAP_IN_BEST_SECTION_CHARS = 1500
_GAP_COST = len(f"\n\n{GAP}\n\n")
_FENCED = re.compile(r"[ >]*(`{3,}|~{3,}).{0,100}(?=\n)")
_LINE = re.compile(r"^(?P<indent>[ \t]*+)\S.*", re.MULTILINE)
_TABLE_HEAD = re.compile(r".{1,1000}(?:\n[ >]*+\|?[ :|-]{3,1000})?(?=\n)")


@dataclass(frozen=True)
class Digest:
    text: str = ""
    shown: int = 0
    """How many of the passages it holds."""


class Selection:
    """The parts of a text chosen so far."""

    def __init__(self, indexed: IndexedContent) -> None:
        self._indexed = indexed
        self.spans: list[Extent] = []
        """In order, and apart."""
        self.paths: dict[int, str] = {}
        """By where a part of JSON begins, the line that says where in the document that is."""

    def add(self, passage: Passage, room: int) -> int | None:
        """Choose a passage with as much of its context as fits, and return the cost; None if it does not fit."""
        for spans in self._ways_to_show(passage):
            cost = sum(new + _GAP_COST for span in _merged(spans) if (new := self._uncovered(*span)))
            begin = min(spans)[0]
            label = f"[At {passage.path}]\n" if cost and passage.path not in (None, "$") else ""
            if cost + len(label) <= room:
                self.spans = _merged([*self.spans, *spans]) if cost else self.spans
                if label:
                    self.paths[begin] = label
                return cost + len(label)
        return None

    def close_gaps(self, best: Passage, room: int) -> None:
        """Spend spare room on the blocks between two chosen parts of a section, the shortest stretch first.

        What stands there often carries on the thought in other words, or changes the subject of what follows.
        """
        indexed = self._indexed
        first, last = indexed.section_around(best.start)
        gaps = []
        for (_, begin), (end, _) in pairwise(self.spans):
            is_in_best = first <= begin and end <= last and last - first <= _SHORT_SECTION_CHARS
            if end - begin > (_GAP_IN_BEST_SECTION_CHARS if is_in_best else _SHORT_GAP_CHARS):
                continue
            before, after = indexed.index_at(begin - 1), indexed.index_at(end)
            is_whole_blocks = begin == indexed.end_of(before) and end == indexed.starts[after]
            if is_whole_blocks and all(block.kind != "heading" for block in indexed.blocks[before : after + 1]):
                gaps.append((begin, end))
        closed = []
        for begin, end in sorted(gaps, key=lambda gap: gap[1] - gap[0]):
            room -= end - begin
            if room >= 0:
                closed.append((begin, end))
        self.spans = _merged([*self.spans, *closed])

    def _ways_to_show(self, passage: Passage) -> Iterator[list[Extent]]:
        """Fullest first. The best passage, if it must, does without its headings, terms and frame."""
        indexed, own = self._indexed, (passage.start, passage.end)
        titles = [(indexed.starts[index], indexed.end_of(index)) for index in passage.heading_blocks]
        index = indexed.index_at(passage.start)
        labels = (indexed.page_marker_of(index), indexed.list_label_of(index))
        titles += [(indexed.starts[at], indexed.end_of(at)) for at in labels if at is not None]
        titles = sorted({*titles, *passage.term_extents})
        framed = [*_frame(indexed, index), own]
        announced = _announced(indexed, own)
        if passage.entry:
            yield [*titles, passage.entry, own]
        if passage.opening:
            opened = [*titles, *_frame(indexed, indexed.index_at(passage.opening[0])), passage.opening, *framed]
            yield opened + announced + _announced(indexed, passage.opening)
            yield opened
        yield titles + _introduction(indexed, index) + framed + announced + _enclosing_lines(indexed, passage.start)
        yield titles + framed
        if not self.spans:
            yield from (titles[dropped:] + framed for dropped in range(1, len(titles) + 1))
            yield [own]

    def _uncovered(self, begin: int, end: int) -> int:
        first = bisect.bisect_right(self.spans, begin, key=lambda span: span[1])
        last = bisect.bisect_left(self.spans, end, key=lambda span: span[0])
        return end - begin - sum(min(end, stop) - max(begin, start) for start, stop in self.spans[first:last])


def digest(
    indexed: IndexedContent, passages: Sequence[Passage], start: int, room: int, *, closes_gaps: bool = False
) -> Digest:
    """As many of the best passages as fit in `room` characters. `start` is where the search began."""
    chosen = Selection(indexed)
    left, shown = room - len(GAP), 0
    for passage in passages:
        if (cost := chosen.add(passage, left)) is not None:
            left -= cost
            shown += 1
        elif not shown:
            end = (
                passage.end
                if len(passage.text) <= room
                else break_before(indexed.text, passage.start, passage.start + room)
            )
            return Digest(indexed.text[passage.start : end], int(end > passage.start))
    if shown and closes_gaps:
        chosen.close_gaps(passages[0], left)
    return Digest(_joined(indexed, chosen, start), shown) if shown else Digest()


def _merged(spans: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for begin, end in sorted(spans):
        if merged and begin <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((begin, end))
    return merged


def _introduction(indexed: IndexedContent, index: int) -> list[Extent]:
    """The short sentence that announces a block of code or a table."""
    if not index or indexed.blocks[index].kind not in ("code", "table"):
        return []
    before = indexed.blocks[index - 1]
    announces = before.kind == "paragraph" and len(before.text) <= 300 and ends_in_colon(before.text)
    return [(indexed.starts[index - 1], indexed.end_of(index - 1))] if announces else []


def _announced(indexed: IndexedContent, span: Extent) -> list[Extent]:
    """The short block of code or table that follows a closing colon, or the value of a label such as "Colour:"."""
    index = indexed.index_at(span[0])
    if span[1] != indexed.end_of(index) or index + 1 == len(indexed.blocks):
        return []
    block, after = indexed.blocks[index : index + 2]
    announces = block.kind == "paragraph" and ends_in_colon(block.text)
    is_value = after.kind == "paragraph" and len(block.text) <= _MAX_LABEL_CHARS
    is_short = (is_value or after.kind in ("code", "table")) and len(after.text) <= _MAX_ANNOUNCED_CHARS
    return [(indexed.starts[index + 1], indexed.end_of(index + 1))] if announces and is_short else []


def _enclosing_lines(indexed: IndexedContent, start: int) -> list[Extent]:
    """The lines of code or plain text that a part is indented under, such as its function or its keys in YAML."""
    index, text = indexed.index_at(start), indexed.text
    if indexed.blocks[index].kind not in ("code", "paragraph") or text[start - 1 : start] != "\n":
        return []
    first = max(indexed.starts[index], start - _MAX_LOOK_BACK)
    own = _LINE.match(text, start)
    depth, lines = len(own["indent"]) if own else 0, []
    for line in reversed(list(_LINE.finditer(text, first, start))) if depth else ():
        if len(line["indent"]) < depth:
            depth = len(line["indent"])
            lines += [line.span()] if line[0].endswith((":", "{")) else []
    return lines


def _frame(indexed: IndexedContent, index: int) -> list[Extent]:
    """What a part of a block needs to be usable: the fences of code, the head of a table."""
    block, start, end = indexed.blocks[index], indexed.starts[index], indexed.end_of(index)
    if block.kind == "table" and (head := _TABLE_HEAD.match(block.text)):
        return [(start, start + head.end())]
    if block.kind == "code" and (fence := _FENCED.match(block.text)) and block.text.endswith(fence[1]):
        return [(start, start + fence.end()), (indexed.text.rindex("\n", start, end) + 1, end)]
    return []


def _joined(indexed: IndexedContent, chosen: Selection, start: int) -> str:
    text, spans = indexed.text, chosen.spans
    position = spans[0][0]
    parts = [f"{GAP}\n\n"] if position > start else []
    for begin, end in spans:
        between = _between(indexed, position, begin) if begin > position else ""
        path = chosen.paths.get(begin, "")
        parts += [f"\n{GAP}\n" if path and between.isspace() else between, path, text[begin:end]]
        position = end
    if position < len(text):
        parts.append(f"\n\n{GAP}")
    return "".join(parts)


def _between(indexed: IndexedContent, end: int, begin: int) -> str:
    if begin - end <= _GAP_COST and indexed.text[end:begin].isspace():
        return indexed.text[end:begin]
    index = indexed.index_at(begin)
    inside_lines = end > indexed.starts[index] and indexed.blocks[index].kind in ("code", "table")
    return f"\n{GAP}\n" if inside_lines else f"\n\n{GAP}\n\n"
