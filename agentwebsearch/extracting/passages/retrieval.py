"""The passages of a page that bear on a query, best first."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.indexed_content import IndexedContent, pieces, without_link_targets

PASSAGE_CHARS = 1000

_MAX_UNITS = 100_000
_MAX_PASSAGES = 2000
_RESCORED = 40
_PROXIMITY_WEIGHT = 1
_PARAGRAPH_WEIGHT = 1
_MIN_SHARE_OF_BEST = 0.35
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True, kw_only=True)
class Passage:
    """`text` is exactly `content.text[start:end]`."""

    text: str
    start: int
    end: int
    score: float
    """1 for the best passage of the page. Scores of different pages cannot be compared."""
    headings: tuple[str, ...]
    """The headings above it, outermost first, without markup."""
    heading_blocks: tuple[int, ...] = field(repr=False)
    """Where those are in `content.blocks`."""


@dataclass(frozen=True, kw_only=True)
class PassageRanking:
    passages: tuple[Passage, ...] = ()
    """Best first, without repeats and those far behind the best. Empty when nothing matches."""
    found_share: float = 0.0
    """How much of the query occurs anywhere in the text, from 0 to 1."""
    missing_words: tuple[str, ...] = ()
    """The query's words, folded, that occur nowhere."""


class _Unit(NamedTuple):
    start: int
    end: int
    block: int
    paragraph: int
    """The number of the paragraph or block that this is all or a part of."""
    headings: tuple[int, ...]
    """The blocks of the headings above it."""


def rank_passages(
    content: Content, query: str, *, start: int = 0, end: int | None = None, size: int = PASSAGE_CHARS
) -> PassageRanking:
    """Rank `content.text[start:end]` in passages of at most `size` characters: whole blocks where they fit."""
    from agentwebsearch.extracting.passages.matching import Matcher

    indexed = IndexedContent(content)
    # Tiny passages of a huge text would be millions; the caller then cuts the best one down.
    size = max(size, len(indexed.text) // _MAX_UNITS)
    units = list(_units(indexed, start, len(indexed.text) if end is None else end, size))
    if not units:
        return PassageRanking()
    matcher = Matcher(query, [without_link_targets(indexed.text[unit.start : unit.end]) for unit in units])
    found_share, missing_words = matcher.found_share(), tuple(matcher.missing_words())
    if not found_share:
        return PassageRanking(missing_words=missing_words)
    own = matcher.scores()
    for index in own.argsort()[-_RESCORED:]:
        own[index] += _PROXIMITY_WEIGHT * matcher.closeness(index)
    own += _PARAGRAPH_WEIGHT * matcher.group_scores([unit.paragraph for unit in units])
    scores = _in_context(indexed, units, own.tolist())
    best = max(scores)
    good = [index for index, score in enumerate(scores) if score > best * _MIN_SHARE_OF_BEST]
    good.sort(key=lambda index: -scores[index])
    distinct: dict[tuple[str, ...], Passage] = {}
    for index in good[:_MAX_PASSAGES]:
        passage = _passage(indexed, units[index], scores[index] / best)
        distinct.setdefault((passage.text, *passage.headings[-1:]), passage)  # Tabs repeat whole sections.
    return PassageRanking(passages=tuple(distinct.values()), found_share=found_share, missing_words=missing_words)


def _passage(indexed: IndexedContent, unit: _Unit, score: float) -> Passage:
    return Passage(
        text=indexed.text[unit.start : unit.end],
        start=unit.start,
        end=unit.end,
        score=score,
        headings=tuple(indexed.blocks[index].heading for index in unit.headings),
        heading_blocks=unit.headings,
    )


def _units(indexed: IndexedContent, first: int, last: int, size: int) -> Iterator[_Unit]:
    above: tuple[int, ...] = ()
    numbers = itertools.count()
    for index, block in enumerate(indexed.blocks):
        if block.kind == "heading":
            above = tuple(outer for outer in above if indexed.blocks[outer].level < block.level)
        start, end = max(first, indexed.starts[index]), min(last, indexed.end_of(index))
        for paragraph in _paragraphs(indexed.text, start, end, block.kind) if start < end else ():
            number = next(numbers)
            # Rows stand alone, so fewer of them will do.
            room = size // 2 if block.kind == "table" and end - start > size else size
            for span in _spans(indexed.text, *paragraph, room):
                yield _Unit(*span, index, number, above)
        if block.kind == "heading":
            above += (index,)


def _paragraphs(text: str, start: int, end: int, kind: str) -> Iterator[tuple[int, int]]:
    """Plain text is one block, so its paragraphs are found here. A very short one joins the next."""
    shortest = max(80, len(text) // _MAX_UNITS)
    while kind == "paragraph" and (blank := _BLANK_LINES.search(text, min(start + shortest, end), end)):
        yield start, blank.start()
        start = blank.end()
    yield start, end


def _spans(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    for begin, stop in pieces(text, start, end, max(size, 1)):
        if length := len(text[begin:stop].rstrip()):
            yield begin, begin + length


def _in_context(indexed: IndexedContent, units: list[_Unit], own: list[float]) -> list[float]:
    """A passage also draws on its heading and on the sentence that introduces it."""
    scores = own.copy()
    heading_scores: dict[int, tuple[int, float]] = {}
    lead_in = 0.0
    for index, unit in enumerate(units):
        kind = indexed.blocks[unit.block].kind
        if kind == "heading":
            heading_scores[unit.block] = index, own[index]
            if index + 1 < len(units) and unit.block in units[index + 1].headings:
                scores[index] = lead_in = 0.0  # It is shown with what it heads.
                continue
        for heading in unit.headings:
            position, score = heading_scores.get(heading, (0, 0.0))
            scores[index] += score * 3 / (3 + index - position)
        if kind in ("code", "table", "list_item"):
            scores[index] += lead_in * 0.6
            lead_in *= 0.9 if kind == "list_item" else 0.5
        else:
            following = indexed.blocks[units[index + 1].block].kind if index + 1 < len(units) else None
            introduces = following == "code" or indexed.text[unit.end - 1] in ":："
            lead_in = own[index] if introduces else 0.0
    return scores
