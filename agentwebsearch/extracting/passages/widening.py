"""One passage widened to an unbroken run of text that can be understood alone, for quoting."""

import re

from agentwebsearch.core.text import fold
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage

_MOST_CHARS = 1200
_USUAL_CHARS = 900
_SHORT_SECTION_CHARS = 600
_CONTINUED_CHARS = 700
_GOES_ON = re.compile(r"(?:It|They|This|These|However|For example|(?:The )?[Dd]efaults?)\b|[它这该]|例如|默认")
_LEANS_BACK = re.compile(r"(?:It|Its|They|This|These|That|Otherwise|However)\b|[它这该]")


def widened(indexed: IndexedContent, passage: Passage, folded_query: str) -> tuple[int, int]:
    """The whole entry or short section; else the beginning of a long one, if the passage is there; else itself."""
    if passage.entry:
        return min(passage.entry[0], passage.start), max(passage.entry[1], passage.end)
    blocks, start, end = indexed.blocks, passage.start, passage.end
    first, last = indexed.index_at(start), indexed.index_at(end - 1)
    if passage.term_extents:
        if end - passage.term_extents[-1][0] <= _MOST_CHARS:
            start = passage.term_extents[-1][0]
    elif passage.heading_blocks and end - (top := indexed.starts[passage.heading_blocks[-1]]) <= _MOST_CHARS:
        heading = blocks[passage.heading_blocks[-1]]
        is_entry = heading.level > 1 and (passage.is_definition or fold(heading.heading) in folded_query)
        stop = last
        while (
            stop + 1 < len(blocks)
            and blocks[stop + 1].kind != "heading"
            and indexed.end_of(stop + 1) - top <= _USUAL_CHARS
        ):
            stop += 1
        is_whole = stop + 1 == len(blocks) or blocks[stop + 1].kind == "heading"
        is_short = heading.level > 1 and is_whole and indexed.end_of(stop) - top <= _SHORT_SECTION_CHARS
        if (is_entry or is_short) and indexed.end_of(stop) - top <= _MOST_CHARS:
            start, end, last = top, indexed.end_of(stop), stop
    if blocks[first].kind == "list_item":
        # An item says little without the sentence that announces its list.
        top = first
        while top and blocks[top].kind == "list_item" and end - indexed.starts[top - 1] <= _USUAL_CHARS:
            top -= 1
        if announces(blocks[top].text) and indexed.starts[top] < start:
            return indexed.starts[top], _with_announced(indexed, top, indexed.starts[top], end)
    if first and start == indexed.starts[first] and end - indexed.starts[first - 1] <= _USUAL_CHARS:
        before = blocks[first - 1]
        if before.kind == "paragraph" and (announces(before.text) or _LEANS_BACK.match(passage.text)):
            start = indexed.starts[first - 1]
    if end == indexed.end_of(last) and announces(blocks[last].text):
        return start, _with_announced(indexed, last, start, end)
    return start, _with_continuation(indexed, start, end)


def _with_continuation(indexed: IndexedContent, start: int, end: int) -> int:
    """A short paragraph goes on with its example, its list, or a paragraph that refers back to it."""
    last = indexed.index_at(end - 1)
    if end == indexed.end_of(last) and indexed.blocks[last].kind == "paragraph":
        for at, block in enumerate(indexed.blocks[last + 1 : last + 9], last + 1):
            goes_on = block.kind == "paragraph" and (announces(block.text) or _GOES_ON.match(block.text))
            if not (goes_on or block.kind in ("code", "list_item")) or indexed.end_of(at) - start > _CONTINUED_CHARS:
                break
            end = end if announces(block.text) else indexed.end_of(at)
    return end


def _with_announced(indexed: IndexedContent, index: int, start: int, end: int) -> int:
    """The end of the block or list that follows a closing colon, as far as that fits."""
    for at in range(index + 1, len(indexed.blocks)):
        is_in_list = indexed.blocks[at].kind == indexed.blocks[at - 1].kind == "list_item"
        if indexed.end_of(at) - start > _MOST_CHARS or (at > index + 1 and not is_in_list):
            break
        end = max(end, indexed.end_of(at))
    return end


def announces(text: str) -> bool:
    return text.endswith((":", "："))
