"""A text cut into the units that are ranked, each with the entry that it belongs to.

An entry is a term with its definition, a signature with its description, a question with its answer, a list item with
its sublist, or a line of plain text with what is indented below it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agentwebsearch.extracting.document import Block
from agentwebsearch.extracting.indexed_content import IndexedContent, pieces, without_link_targets

Extent = tuple[int, int]

MAX_UNITS = 100_000

_MAX_NESTING = 8
_MAX_TERM_CHARS = 1200
_MAX_UNMARKED_TERM_CHARS = 160
_MAX_SIGNATURE_CHARS = 600
_UNMARKED_REACH = 6
_SMALL_TABLE_CHARS = 500
_BLANK_LINES = re.compile(r"\n\s*\n")
_INDENT = re.compile(r"[ \t]*")
_SENTENCE_END = re.compile(r"""[.!:;,…。！：；，।۔]["'”’»)\]*`]*$""")
_SIGNATURE = re.compile(r"(?:`{3}.*\n)?(?:[\w:<>*&\[\],]+ +){0,6}[*&]*[\w.:]+ ?\([^\"'`]*\)[^\n=\"'`]*(?:\n`{3})?")
_ROW = re.compile(r".+")


@dataclass(eq=False)
class Entry:
    start: int
    term_end: int
    end: int
    depth: int
    parent: "Entry | None"
    is_marked: bool
    """Whether the markup says that it opens with a term. Otherwise its looks do."""
    reach: int | None = None
    """How many more paragraphs it takes at its own depth. None if it takes only those that stand deeper."""
    opening: Extent | None = None
    """The first unit after the term."""

    def lineage(self) -> list["Entry"]:
        """The entries around it, outermost first, and itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]


class Unit(NamedTuple):
    start: int
    end: int
    block: int
    paragraph: int
    """The number of the paragraph or block that this is all or a part of."""
    headings: tuple[int, ...] = ()
    """The blocks of the headings above it."""
    entry: Entry | None = None

    @property
    def is_term(self) -> bool:
        """Whether it names an entry that has more to it."""
        return self.entry is not None and self.end <= self.entry.term_end < self.entry.end


class _Paragraph(NamedTuple):
    start: int
    end: int
    block: int
    depth: int


def text_units(indexed: IndexedContent, first: int, last: int, size: int, *, by_row: bool) -> list[Unit]:
    """Of `indexed.text[first:last]`, none longer than `size`. With `by_row`, each row of a larger table is one."""
    units: list[Unit] = []
    above: tuple[int, ...] = ()
    entry: Entry | None = None
    paragraphs = list(_paragraphs(indexed, last))
    number = 0
    for at, paragraph in enumerate(paragraphs):
        block = indexed.blocks[paragraph.block]
        if block.kind == "heading":
            above = tuple(outer for outer in above if indexed.blocks[outer].level < block.level)
        entry = _entry_of(indexed, paragraphs, at, entry)
        spans = list(_spans(indexed.text, max(first, paragraph.start), paragraph.end, block, size, by_row=by_row))
        units += [Unit(*span, paragraph.block, number, above, entry) for span in spans]
        number += bool(spans)
        for outer in entry.lineage() if entry else ():
            outer.end = paragraph.end
            if outer.opening is None and spans and spans[0][0] >= outer.term_end:
                outer.opening = spans[0]
        if block.kind == "heading":
            above += (paragraph.block,)
    return units


def _entry_of(indexed: IndexedContent, paragraphs: list[_Paragraph], at: int, entry: Entry | None) -> Entry | None:
    """The innermost entry that a paragraph opens or goes on with. `entry` is that of the paragraph before."""
    start, end, index, depth = paragraphs[at]
    block = indexed.blocks[index]
    is_marked = block.is_term and block.kind != "heading"
    is_synonym = is_marked and entry and entry.is_marked and entry.term_end == entry.end and entry.depth == depth
    if entry and entry.reach and entry.term_end == entry.end:
        is_synonym = all(_is_set_off(indexed, one) for one in paragraphs[at - 1 : at + 1])
    if entry and is_synonym and end - entry.start <= _MAX_TERM_CHARS:
        entry.term_end = end
        return entry
    following = paragraphs[at + 1] if at + 1 < len(paragraphs) else None
    is_parent = following is not None and following.depth > depth and block.kind != "heading"
    reach = None if is_marked or is_parent or not following else _reach(indexed, paragraphs[at], following)
    ends_run = block.kind == "heading" or reach is not None
    while entry and depth <= entry.depth and (depth < entry.depth or not entry.reach or ends_run):
        entry = entry.parent
    if entry and entry.reach and depth == entry.depth:
        entry.reach -= 1
    if not (is_marked or is_parent or reach) or (entry and len(entry.lineage()) >= _MAX_NESTING):
        return entry
    term_end = end
    if end - start > (_MAX_TERM_CHARS if is_marked or reach else _MAX_UNMARKED_TERM_CHARS * 2):
        line_end = indexed.text.find("\n", start, start + _MAX_UNMARKED_TERM_CHARS)
        term_end = line_end if line_end > start else next(pieces(indexed.text, start, end, _MAX_UNMARKED_TERM_CHARS))[1]
    return Entry(start, term_end, end, depth, entry, is_marked, reach)


def _reach(indexed: IndexedContent, paragraph: _Paragraph, following: _Paragraph) -> int | None:
    """How many paragraphs belong to one that looks like a term, a question or a signature; None for any other."""
    block, after = indexed.blocks[paragraph.block], indexed.blocks[following.block]
    if paragraph.end - paragraph.start > _MAX_SIGNATURE_CHARS or after.kind == "heading" or after.is_term:
        return None
    text = without_link_targets(indexed.text[paragraph.start : paragraph.end]).strip()
    if block.kind == "code":
        before = indexed.blocks[paragraph.block - 1] if paragraph.block else None
        is_example = before is not None and before.text.endswith((":", "："))
        return _UNMARKED_REACH if after.kind != "code" and not is_example and _SIGNATURE.fullmatch(text) else None
    if block.kind != "paragraph" or following.depth < paragraph.depth:
        return None
    if text.rstrip("*").endswith(("?", "？", "؟")):
        return _UNMARKED_REACH if len(text) <= 2 * _MAX_UNMARKED_TERM_CHARS else None
    is_label = len(text.encode(errors="replace")) <= _MAX_UNMARKED_TERM_CHARS and not _SENTENCE_END.search(text)
    is_explained = _SENTENCE_END.search(indexed.text, max(following.start, following.end - 6), following.end)
    # What opens a definition, such as its type, is no term of its own.
    opens_definition = paragraph.block and indexed.blocks[paragraph.block - 1].is_term
    is_keyword = _is_set_off(indexed, paragraph) and (after.kind == "code" or _is_set_off(indexed, following))
    return _UNMARKED_REACH if is_label and (is_explained or is_keyword) and not opens_definition else None


def _is_set_off(indexed: IndexedContent, paragraph: _Paragraph) -> bool:
    """Whether it is a short line, and no sentence, that can be linked to or opens in bold."""
    block = indexed.blocks[paragraph.block]
    if block.kind != "paragraph" or block.is_term or len(block.text) > _MAX_SIGNATURE_CHARS:
        return False
    text = without_link_targets(block.text)
    is_short = len(text) <= _MAX_UNMARKED_TERM_CHARS
    return is_short and (bool(block.anchors) or text.startswith("**")) and not _SENTENCE_END.search(text)


def _paragraphs(indexed: IndexedContent, last: int) -> Iterator[_Paragraph]:
    """Plain text is one block, so its paragraphs are found here. A very short one joins the next."""
    text = indexed.text
    shortest = max(80, len(text) // MAX_UNITS)
    for index, block in enumerate(indexed.blocks):
        start, end = indexed.starts[index], min(last, indexed.end_of(index))
        if start >= end:
            continue
        while block.kind == "paragraph" and (blank := _BLANK_LINES.search(text, min(start + shortest, end), end)):
            yield _Paragraph(start, blank.start(), index, block.depth or _indent(text, start))
            start = blank.end()
        yield _Paragraph(start, end, index, block.depth or (_indent(text, start) if block.kind == "paragraph" else 0))


def _indent(text: str, start: int) -> int:
    indent = _INDENT.match(text, start, start + 40)
    return len(indent[0].expandtabs()) if indent else 0


def _spans(text: str, start: int, end: int, block: Block, size: int, *, by_row: bool) -> Iterator[Extent]:
    if start >= end:
        return
    if block.kind != "table":
        yield from trimmed_pieces(text, start, end, size)
    elif by_row and end - start > _SMALL_TABLE_CHARS and text.count("\n", start, end) < MAX_UNITS // 5:
        for row in _ROW.finditer(text, start, end):
            yield from trimmed_pieces(text, *row.span(), size)
    else:  # Rows stand alone, so fewer of them will do.
        yield from trimmed_pieces(text, start, end, size // 2 if end - start > size else size)


def trimmed_pieces(text: str, start: int, end: int, size: int) -> Iterator[Extent]:
    for begin, stop in pieces(text, start, end, max(size, 1)):
        if length := len(text[begin:stop].rstrip()):
            yield begin, begin + length
