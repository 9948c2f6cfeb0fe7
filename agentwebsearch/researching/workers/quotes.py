"""The passages of a page that bear on a query, each widened until it can be understood alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.core.text import fold, one_line
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage, rank_passages
from agentwebsearch.reading.batch import ReadResult

MAX_QUOTE_CHARS = 1200
CHARS_SEARCHED = 2_000_000

_PASSAGES = 20
_PASSAGE_CHARS = 900
_SHORT_SECTION_CHARS = 600
_LONGEST_TITLE = 120
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z\d])|(?<=[。！？])|(?<!:)\n\n")
_LEANS_BACK = re.compile(r"(?:It|Its|They|This|These|That|Otherwise|However)\b|[它这该]")


@dataclass(frozen=True, kw_only=True, eq=False)
class Quote:
    page: ReadResult
    start: int
    end: int
    passage: Passage
    """What matched, which the quote contains."""
    kind: str
    """That of the passage's block."""
    sentences: tuple[str, ...]
    """Or rows, or lines of code."""
    columns: str = ""
    """The head of a table of which it has only later rows."""

    @property
    def text(self) -> str:
        return self.page.document.content.text[self.start : self.end]

    @cached_property
    def title(self) -> str:
        """What it stands directly under: its terms, else its heading, else the page's title."""
        passage = self.passage
        return " ".join(passage.terms[-2:] or passage.headings[-1:]) or self.page.document.content.title or ""

    @cached_property
    def section(self) -> str | None:
        """What a reader must be told, besides the page's title, to know what it is about."""
        told = f"{one_line(self.text[: 2 * _LONGEST_TITLE])}\n{one_line(self.page.document.content.title or '')}"
        titles = [one_line(title, _LONGEST_TITLE) for title in (*self.passage.headings[-1:], *self.passage.terms[-2:])]
        columns = one_line(self.columns.replace("\t", " | "), _LONGEST_TITLE)
        return (
            " › ".join(filter(None, [*(title for title in titles if title.rstrip("…") not in told), columns])) or None
        )

    def overlaps(self, other: "Quote") -> bool:
        return self.page.url == other.page.url and self.start < other.end and other.start < self.end


def quotes_of(page: ReadResult, query: str, most_chars: int = CHARS_SEARCHED) -> list[Quote]:
    content = page.document.content
    indexed = IndexedContent(content)
    ranking = rank_passages(content, query, end=min(len(content.text), most_chars), size=_PASSAGE_CHARS)
    quotes = []
    for passage in ranking.passages[:_PASSAGES]:
        start, end = _widened(indexed, passage, fold(query))
        index = indexed.index_at(passage.start)
        block = indexed.blocks[index]
        is_headless = block.kind == "table" and start > indexed.starts[index]
        quote = Quote(
            page=page,
            start=start,
            end=end,
            passage=passage,
            kind=block.kind,
            sentences=tuple(_sentences(indexed, start, end)),
            columns=block.text.partition("\n")[0] if is_headless else "",
        )
        if quote.sentences and block.kind != "heading":
            quotes.append(quote)
    return quotes


def _widened(indexed: IndexedContent, passage: Passage, folded_query: str) -> tuple[int, int]:
    """The whole entry or short section; else the beginning of a long one, if the passage is there; else itself."""
    if passage.entry:
        return min(passage.entry[0], passage.start), max(passage.entry[1], passage.end)
    blocks, start, end = indexed.blocks, passage.start, passage.end
    first, last = indexed.index_at(start), indexed.index_at(end - 1)
    if passage.term_extents:
        if end - passage.term_extents[-1][0] <= MAX_QUOTE_CHARS:
            start = passage.term_extents[-1][0]
    elif passage.heading_blocks and end - (top := indexed.starts[passage.heading_blocks[-1]]) <= MAX_QUOTE_CHARS:
        heading = blocks[passage.heading_blocks[-1]]
        is_entry = heading.level > 1 and (passage.is_definition or fold(heading.heading) in folded_query)
        stop = last
        while (
            stop + 1 < len(blocks)
            and blocks[stop + 1].kind != "heading"
            and indexed.end_of(stop + 1) - top <= _PASSAGE_CHARS
        ):
            stop += 1
        is_whole = stop + 1 == len(blocks) or blocks[stop + 1].kind == "heading"
        is_short = heading.level > 1 and is_whole and indexed.end_of(stop) - top <= _SHORT_SECTION_CHARS
        if (is_entry or is_short) and indexed.end_of(stop) - top <= MAX_QUOTE_CHARS:
            start, end, last = top, indexed.end_of(stop), stop
    if blocks[first].kind == "list_item":
        # An item says little without the sentence that announces its list.
        top = first
        while top and blocks[top].kind == "list_item" and end - indexed.starts[top - 1] <= _PASSAGE_CHARS:
            top -= 1
        if _announces(blocks[top].text) and indexed.starts[top] < start:
            return indexed.starts[top], _with_announced(indexed, top, indexed.starts[top], end)
    if first and start == indexed.starts[first] and end - indexed.starts[first - 1] <= _PASSAGE_CHARS:
        before = blocks[first - 1]
        if before.kind == "paragraph" and (_announces(before.text) or _LEANS_BACK.match(passage.text)):
            start = indexed.starts[first - 1]
    is_announcing = end == indexed.end_of(last) and _announces(blocks[last].text)
    return start, _with_announced(indexed, last, start, end) if is_announcing else end


def _with_announced(indexed: IndexedContent, index: int, start: int, end: int) -> int:
    """The end of the block or list that follows a closing colon, as far as that fits."""
    for at in range(index + 1, len(indexed.blocks)):
        is_in_list = indexed.blocks[at].kind == indexed.blocks[at - 1].kind == "list_item"
        if indexed.end_of(at) - start > MAX_QUOTE_CHARS or (at > index + 1 and not is_in_list):
            break
        end = max(end, indexed.end_of(at))
    return end


def _announces(text: str) -> bool:
    return text.endswith((":", "："))


def _sentences(indexed: IndexedContent, start: int, end: int) -> Iterator[str]:
    """One that ends in a colon comes together with the next."""
    opening = ""
    for index in range(indexed.index_at(start), indexed.index_at(end - 1) + 1):
        text = indexed.text[max(start, indexed.starts[index]) : min(end, indexed.end_of(index))]
        is_lined = indexed.blocks[index].kind in ("table", "code")
        for piece in filter(None, map(one_line, text.splitlines() if is_lined else _SENTENCE_END.split(text))):
            sentence = f"{opening} {piece}".lstrip()
            opening = piece if _announces(piece) else ""
            yield sentence
