"""Ranked passages put back in page order, under their headings and with gaps marked, within a budget."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.extracting.indexed_content import IndexedContent, break_before
from agentwebsearch.extracting.passages.retrieval import Passage

GAP = "[…]"

_GAP_COST = len(f"\n\n{GAP}\n\n")
_FENCED = re.compile(r"[ >]*(`{3,}|~{3,}).{0,100}(?=\n)")
_TABLE_HEAD = re.compile(r".{1,1000}(?:\n[ >]*\|?[ :|-]{3,1000})?(?=\n)")

Extent = tuple[int, int]


@dataclass(frozen=True)
class Digest:
    text: str = ""
    shown: int = 0
    """How many of the passages it holds."""


def digest(indexed: IndexedContent, passages: Sequence[Passage], start: int, room: int) -> Digest:
    """As many of the best passages as fit in `room` characters. `start` is where the search began."""
    chosen: set[Extent] = set()
    left, shown = room - len(GAP), 0
    for passage in passages:
        # Any passage can do without its introduction; the best one, if it must, without headings and frame too.
        for spans in _ways_to_show(indexed, passage)[: 2 if chosen else None]:
            new = set(spans) - chosen
            cost = sum(end - begin + _GAP_COST for begin, end in new)
            if cost <= left:
                chosen |= new
                left -= cost
                shown += 1
                break
        if not chosen:
            end = (
                passage.end
                if len(passage.text) <= room
                else break_before(indexed.text, passage.start, passage.start + room)
            )
            return Digest(indexed.text[passage.start : end], int(end > passage.start))
    return Digest(_joined(indexed, sorted(chosen), start), shown) if chosen else Digest()


def _ways_to_show(indexed: IndexedContent, passage: Passage) -> list[list[Extent]]:
    """The ways to show a passage, fullest first."""
    own = (passage.start, passage.end)
    headings = [(indexed.starts[index], indexed.end_of(index)) for index in passage.heading_blocks]
    index = indexed.index_at(passage.start)
    framed = [*_frame(indexed, index), own]
    under_headings = [headings[dropped:] + framed for dropped in range(len(headings) + 1)]
    return [headings + _introduction(indexed, index) + framed, *under_headings, [own]]


def _introduction(indexed: IndexedContent, index: int) -> list[Extent]:
    """The short sentence that announces a block of code or a table."""
    if not index or indexed.blocks[index].kind not in ("code", "table"):
        return []
    before = indexed.blocks[index - 1]
    announces = before.kind == "paragraph" and len(before.text) <= 300 and before.text.rstrip("*").endswith((":", "："))
    return [(indexed.starts[index - 1], indexed.end_of(index - 1))] if announces else []


def _frame(indexed: IndexedContent, index: int) -> list[Extent]:
    """What a part of a block needs to be usable: the fences of code, the head of a table."""
    block, start, end = indexed.blocks[index], indexed.starts[index], indexed.end_of(index)
    if block.kind == "table" and (head := _TABLE_HEAD.match(block.text)):
        return [(start, start + head.end())]
    if block.kind == "code" and (fence := _FENCED.match(block.text)) and block.text.endswith(fence[1]):
        return [(start, start + fence.end()), (indexed.text.rindex("\n", start, end) + 1, end)]
    return []


def _joined(indexed: IndexedContent, spans: list[Extent], start: int) -> str:
    text = indexed.text
    position = spans[0][0]
    parts = [f"{GAP}\n\n"] if position > start else []
    for begin, end in spans:
        if begin > position:
            parts.append(_between(indexed, position, begin))
        parts.append(text[max(begin, position) : end])
        position = max(position, end)
    if position < len(text):
        parts.append(f"\n\n{GAP}")
    return "".join(parts)


def _between(indexed: IndexedContent, end: int, begin: int) -> str:
    if begin - end <= _GAP_COST and indexed.text[end:begin].isspace():
        return indexed.text[end:begin]
    index = indexed.index_at(begin)
    inside_lines = end > indexed.starts[index] and indexed.blocks[index].kind in ("code", "table")
    return f"\n{GAP}\n" if inside_lines else f"\n\n{GAP}\n\n"
