"""The sentences of a page that could be quoted on their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sentencex

from agentwebsearch.core.deadline import GracePeriod
from agentwebsearch.core.text import fold, one_line
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage, rank_passages
from agentwebsearch.reading.batch import ReadResult
from agentwebsearch.researching.language.lexicon import Language, is_unspaced
from agentwebsearch.researching.language.statement import Statement

MAX_QUOTE_CHARS = 500
CHOOSING = "choosing passages"

_CHARS_SEARCHED = 1_000_000
_CHARS_SEARCHED_LATE = 100_000
_PASSAGES = 30
_PASSAGE_CHARS = 2000
_LEAST_WORDS = 4
_LEAST_UNSPACED_CHARS = 7
_LONGEST_SECTION = 100
# A line that goes on in lower case was merely wrapped.
_LINE_END = re.compile(r"\n\s*\n|(?<=[^\w\s,])\s*\n|\n(?=\s*[^\w\s])|\n(?=\s*\d+[.)] )")
_BULLET = re.compile(r"^\s*(?:[-*•>]|\d{1,3}[.)])\s+")
_CLOSERS = r"""(?:["'”’»)」』]|\[\w{1,3}\])*$"""
_STOP = re.compile(rf"[.!۔।։።。！]{_CLOSERS}")
_UNFINISHED = re.compile(rf"(?:[?？؟:：…,;]|\.\.\.){_CLOSERS}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Sentence:
    text: str
    page: ReadResult
    section: str | None
    surroundings: str
    """Its paragraph."""
    is_whole: bool
    """False for a list item or a table row that is no sentence."""
    opens_with_pronoun: bool = False

    @cached_property
    def statement(self) -> Statement:
        return Statement(self.text)


def sentences_of(page: ReadResult, queries: list[str], language: Language, grace: GracePeriod) -> list[Sentence]:
    """From the parts of the page that bear on any of the queries, in the page's order. Raises `timeout`."""
    content = page.document.content
    indexed = IndexedContent(content)
    passages: dict[int, Passage] = {}
    for query in dict.fromkeys(queries):
        grace.check(CHOOSING)
        end = min(len(content.text), _CHARS_SEARCHED_LATE if grace.deadline.expired else _CHARS_SEARCHED)
        ranking = rank_passages(content, query, end=end, size=_PASSAGE_CHARS)
        passages |= {passage.start: passage for passage in ranking.passages[:_PASSAGES]}
    found: dict[str, Sentence] = {}
    for start, passage in sorted(passages.items()):
        grace.check(CHOOSING)
        block = indexed.blocks[indexed.index_at(start)]
        if block.kind == "table":
            parts = _rows(page, passage, block.text.partition("\n")[0])
        else:
            parts = _prose(page, passage, language) if block.kind not in ("heading", "code") else iter(())
        for sentence in parts:
            found.setdefault(sentence.text, sentence)
    return list(found.values())


def _prose(page: ReadResult, passage: Passage, language: Language) -> Iterator[Sentence]:
    section = _section(page, passage)
    for line in _LINE_END.split(passage.text):
        paragraph = one_line(_BULLET.sub("", line))
        pieces: list[str] = sentencex.segment(language.code, paragraph)
        for at, piece in enumerate(pieces):
            text = piece.strip()
            opens_with_pronoun = bool(language.pattern("pronouns").match(fold(text)))
            # "It costs 10 euros" is quoted together with the sentence that says what does.
            if opens_with_pronoun and at and (both := (pieces[at - 1] + piece).strip()) in paragraph:
                text, opens_with_pronoun = both, bool(language.pattern("pronouns").match(fold(both)))
            if _is_quotable(text):
                is_whole = bool(_STOP.search(text)) or language.code == "th"
                yield Sentence(
                    text=text,
                    page=page,
                    section=section,
                    surroundings=paragraph,
                    is_whole=is_whole,
                    opens_with_pronoun=opens_with_pronoun,
                )


def _rows(page: ReadResult, passage: Passage, header: str) -> Iterator[Sentence]:
    """A row means nothing without the names of its columns, so they stand as its section."""
    columns = one_line(header.replace("\t", " | "), 2 * _LONGEST_SECTION)
    for row in passage.text.splitlines():
        if row != header and _is_quotable(text := one_line(row)):
            yield Sentence(
                text=text, page=page, section=columns, surroundings=" ".join(passage.headings), is_whole=False
            )


def _section(page: ReadResult, passage: Passage) -> str | None:
    heading = passage.headings[-1] if passage.headings else None
    return one_line(heading, _LONGEST_SECTION) if heading and heading != page.document.content.title else None


def _is_quotable(text: str) -> bool:
    is_long_enough = len(text) >= _LEAST_UNSPACED_CHARS if is_unspaced(text) else len(text.split()) >= _LEAST_WORDS
    return is_long_enough and len(text) <= MAX_QUOTE_CHARS and not _UNFINISHED.search(text)
