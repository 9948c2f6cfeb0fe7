"""The passages of a page that bear on a query, each widened until it can be understood alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.core.text import fold, one_line
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage, rank_passages
from agentwebsearch.extracting.passages.widening import announces, widened
from agentwebsearch.reading.batch import ReadResult

CHARS_SEARCHED = 2_000_000

_PASSAGES = 20
_PASSAGE_CHARS = 900
_LONGEST_TITLE = 120
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z\d])|(?<=[。！？])|(?<!:)\n\n")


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
        untold = [title for title in titles if title.rstrip("…") not in told]
        return " › ".join(filter(None, [*untold, columns])) or None

    def overlaps(self, other: "Quote") -> bool:
        return self.page.url == other.page.url and self.start < other.end and other.start < self.end


def quotes_of(page: ReadResult, query: str, most_chars: int = CHARS_SEARCHED) -> list[Quote]:
    content = page.document.content
    indexed = IndexedContent(content)
    ranking = rank_passages(content, query, end=min(len(content.text), most_chars), size=_PASSAGE_CHARS)
    quotes = []
    for passage in ranking.passages[:_PASSAGES]:
        start, end = widened(indexed, passage, fold(query))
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


def _sentences(indexed: IndexedContent, start: int, end: int) -> Iterator[str]:
    """One that ends in a colon comes together with the next."""
    opening = ""
    for index in range(indexed.index_at(start), indexed.index_at(end - 1) + 1):
        text = indexed.text[max(start, indexed.starts[index]) : min(end, indexed.end_of(index))]
        is_lined = indexed.blocks[index].kind in ("table", "code")
        for piece in filter(None, map(one_line, text.splitlines() if is_lined else _SENTENCE_END.split(text))):
            sentence = f"{opening} {piece}".lstrip()
            opening = piece if announces(piece) else ""
            yield sentence
