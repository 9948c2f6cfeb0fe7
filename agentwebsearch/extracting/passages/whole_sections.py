"""Sections that are of use only as a whole, such as the operations of an API, in answer to a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage

_HEADING_WEIGHT = 2
_MIN_SHARE_OF_BEST = 0.7
_IDENTIFIER = re.compile(r"(?=.*(?:_|[a-z][A-Z]))\w+")
_PLACEHOLDER = re.compile(r"\{[^{}/]*\}|(?<=/):\w+|<[^<>/]*>")


@dataclass(frozen=True)
class _Match:
    whole: Passage
    parts: Sequence[Passage] = ()
    """What to show instead where the whole has no room. Without any, its beginning is shown."""


class WholeSections:
    """Turns ranked passages into the indivisible sections that hold them. Other texts keep their passages."""

    def __init__(self, indexed: IndexedContent, query: str, passages: Sequence[Passage], start: int, end: int) -> None:
        self._indexed = indexed
        self._headings = [
            index
            for index, block in enumerate(indexed.blocks)
            if block.is_indivisible and start <= indexed.starts[index] < end
        ]
        named = self._named(query)
        self.is_named = bool(named)
        self._matches = named or self._ranked(query, passages)
        self.best_chars = len(self._matches[0].whole.text) if self._headings and self._matches else 0

    def passages(self, room: int | None = None) -> list[Passage]:
        """Best first."""
        if room is not None and self.best_chars > room:
            return [part for match in self._matches for part in match.parts or [match.whole]]
        return [match.whole for match in self._matches]

    def notes(self, room: int) -> list[str]:
        if self.best_chars <= room:
            return []
        best = self._matches[0].whole
        return [f"The best section has {len(best.text):,} characters; for all of it, read from start={best.start}."]

    def _named(self, query: str) -> list[_Match]:
        """The sections that the query names exactly, by one of their anchors."""
        wanted = _spelling(query)
        names = [(index, _spelling(name)) for index in self._headings for name in self._indexed.blocks[index].anchors]
        found = [index for index, name in names if name == wanted]
        found = found or [index for index, name in names if _fills_in(wanted, name)]
        return [_Match(self._section(index, 1)) for index in dict.fromkeys(found)]

    def _ranked(self, query: str, passages: Sequence[Passage]) -> list[_Match]:
        """By the best passage and by the heading, which in a long section says more than any one line."""
        from agentwebsearch.extracting.passages.matching import Matcher

        if not self._headings or not passages:
            return [_Match(passage) for passage in passages]
        titles = Matcher(query, [self._indexed.blocks[index].heading for index in self._headings]).scores()
        top = float(titles.max()) or 1
        # The name of a field: its words in a heading are chance.
        if _IDENTIFIER.fullmatch(query) and (exact := [passage for passage in passages if query in passage.text]):
            defining = [passage for passage in exact if re.search(rf"- `?{query}\b", passage.text)]
            passages, titles = defining or exact, titles * 0
        outside_weight = 1 + _HEADING_WEIGHT * 0.75 * bool(titles.any())  # Other text has no such heading to add.
        scores = {
            index: _HEADING_WEIGHT * float(score) / top for index, score in zip(self._headings, titles, strict=True)
        }
        parts: dict[int, list[Passage]] = {}
        ranked: list[tuple[float, _Match]] = []
        for passage in passages:
            if (index := next((index for index in passage.heading_blocks if index in scores), None)) is None:
                ranked.append((passage.score * outside_weight, _Match(passage)))
            else:
                parts.setdefault(index, []).append(passage)
        for index, score in scores.items():
            if index in parts or score == _HEADING_WEIGHT:
                own = parts.get(index, [])
                total = score + (own[0].score if own else 0)
                whole = self._section(index, total / (1 + _HEADING_WEIGHT))
                ranked.append((total, _Match(whole, () if score == _HEADING_WEIGHT else own)))
        ranked.sort(key=lambda entry: -entry[0])
        kept = [match for score, match in ranked if score >= ranked[0][0] * _MIN_SHARE_OF_BEST]
        # The best passage may be the only one with a rare word, under a heading that has none of the query.
        return kept + [match for _, match in ranked[len(kept) :] if passages[0] in (match.whole, *match.parts[:1])]

    def _section(self, index: int, score: float) -> Passage:
        blocks, last = self._indexed.blocks, index
        while last + 1 < len(blocks) and not 0 < blocks[last + 1].level <= blocks[index].level:
            last += 1
        start, end = self._indexed.starts[index], self._indexed.end_of(last)
        text = self._indexed.text[start:end]
        return Passage(text=text, start=start, end=end, score=score, headings=(), heading_blocks=())


def _fills_in(name: str, template: str) -> bool:
    """Whether `get /pets/7` is a use of `get /pets/{}`."""
    steps, expected = name.partition("?")[0].split("/"), template.split("/")
    return len(steps) == len(expected) and all(
        step == wanted or (wanted == "{}" and " " not in step) for step, wanted in zip(steps, expected, strict=True)
    )


def _spelling(name: str) -> str:
    """`GET /pets/{petId}` and `get /pets/:id` are one name."""
    return " ".join(_PLACEHOLDER.sub("{}", name).lower().split()).strip("`\"'").removesuffix("/")
