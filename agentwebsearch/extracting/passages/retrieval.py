"""The passages of a page that bear on a query, best first."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from agentwebsearch.core.questions import split_question
from agentwebsearch.core.text import fold
from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.indexed_content import IndexedContent, ends_in_colon, without_link_targets
from agentwebsearch.extracting.passages.definitions import PAGE_TITLE, Role, TermFinder
from agentwebsearch.extracting.passages.json_units import JsonEntry, json_units
from agentwebsearch.extracting.passages.literals import ExactTerm, exact_query, whole_name
from agentwebsearch.extracting.passages.units import MAX_UNITS, Extent, Unit, text_units

if TYPE_CHECKING:
    from agentwebsearch.extracting.passages.matching import Matcher, NormalisedTexts

PASSAGE_CHARS = 1000

_MAX_PASSAGES = 2000
_RESCORED = 40
_PROXIMITY_WEIGHT = 1
_PARAGRAPH_WEIGHT = 1
_MIN_SHARE_OF_BEST = 0.35
_OPENING_UNITS = 8
_MAX_DEFINITIONS = 200
_MAX_UNITS_DEFINED = 60
_MAX_ITEMS_ANNOUNCED = 20
_MAX_TITLES_PUT_FIRST = 8
_MAX_UNITS_PUT_FIRST = 15
_LONG_PARAGRAPH_CHARS = 150
# What an exact term adds to a score, where the best match by words has 1.
_BONUS = {Role.LISTS: 0.0, Role.MENTIONS: 0.4, Role.OPENS_WITH: 0.7, Role.DEFINES: 1.2}
# A definition's first lines say what the thing is, seldom in the words of the question.
_OPENING_BONUS = 0.5
# A term that is all over the page, as a product's name is in its manual, tells no passage from another.
_COMMON_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Passage:
    """`text` is exactly `content.text[start:end]`, and lies within one block."""

    text: str
    start: int
    end: int
    score: float
    """1 for the best passage of the page. Scores of different pages cannot be compared."""
    headings: tuple[str, ...]
    """The headings above it, outermost first, without markup."""
    heading_blocks: tuple[int, ...] = field(repr=False)
    """Where those are in `content.blocks`."""
    terms: tuple[str, ...] = ()
    """The terms, signatures or questions that it stands under, outermost first."""
    term_extents: tuple[Extent, ...] = field(default=(), repr=False)
    entry: Extent | None = None
    """The whole entry or JSON object that it is a part of, unless that is long."""
    opening: Extent | None = field(default=None, repr=False)
    """What its entry says first."""
    path: str | None = None
    """In JSON, the JSONPath of `entry`."""
    is_definition: bool = False
    """Whether it is a part of what defines an exact term of the query."""

    @cached_property
    def with_context(self) -> str:
        """Its words with those of its headings, terms and path, for matching."""
        return without_link_targets(" ".join([*self.headings, *self.terms, self.path or "", self.text]))

    def has(self, term: ExactTerm) -> bool:
        return bool(term.search(self.with_context, fold(self.with_context)))


@dataclass(frozen=True, kw_only=True)
class PassageRanking:
    passages: tuple[Passage, ...] = ()
    """Best first, without repeats and those far behind the best. Empty when nothing matches."""
    found_share: float = 0.0
    """How much of the query occurs anywhere in the text, from 0 to 1."""
    missing_words: tuple[str, ...] = ()
    """The query's words, folded, that occur nowhere."""
    missing_terms: tuple[ExactTerm, ...] = ()
    """Its identifiers, flags, messages and quoted phrases that occur nowhere."""
    inferred_terms: tuple[ExactTerm, ...] = ()
    """Qualified names of which only the last part occurs, and not as the title of an entry."""
    similar_names: tuple[str, ...] = ()
    """Names in the text that are close to the missing terms."""
    parts: tuple["PassageRanking", ...] = ()
    """Of a question that asks several things, the ranking for each. `passages` then takes from them in turn."""
    defines_term: bool = False
    """Whether a heading or an entry is named after an exact term, and not only a line that opens with it."""
    query: str = ""
    unit_count: int = 0
    word_counts: Mapping[str, int] = field(default_factory=dict, repr=False)
    """In how many of the `unit_count` pieces of the text each word of the query is."""


def rank_passages(
    content: Content, query: str, *, start: int = 0, end: int | None = None, size: int = PASSAGE_CHARS
) -> PassageRanking:
    """Rank `content.text[start:end]` in passages of at most `size` characters: whole blocks where they fit."""
    indexed = IndexedContent(content)
    # Tiny passages of a huge text would be millions; the caller then cuts the best one down.
    size = max(size, len(indexed.text) // MAX_UNITS)
    end = len(indexed.text) if end is None else end
    units = json_units(indexed, start, end, size)
    if units is None:
        by_row = exact_query(query).is_bare and len(indexed.text) < 20 * MAX_UNITS
        units = text_units(indexed, start, end, size, by_row=by_row)
    if not units:
        return PassageRanking(query=query)
    ranker = _Ranker(indexed, units, size, "" if start else content.title or "")
    whole, questions = ranker.rank(query), split_question(query)
    if len(questions) == 1:
        return whole
    parts = tuple(map(ranker.rank, questions))
    return dataclasses.replace(whole, passages=_in_turn([whole, *parts]), parts=parts)


def _in_turn(rankings: Sequence[PassageRanking]) -> tuple[Passage, ...]:
    turns = [
        (passage.score * ranking.found_share**2 / (2 + place), passage)
        for ranking in rankings
        for place, passage in enumerate(ranking.passages)
    ]
    distinct: dict[int, Passage] = {}
    for _, passage in sorted(turns, key=lambda turn: -turn[0]):
        distinct.setdefault(passage.start, passage)
    return tuple(distinct.values())


class _Ranker:
    def __init__(self, indexed: IndexedContent, units: list[Unit], size: int, title: str) -> None:
        self._indexed, self._units, self._size = indexed, units, size
        self._texts = [without_link_targets(indexed.text[unit.start : unit.end]) for unit in units]
        self._finder = TermFinder(indexed, units, self._texts, title)

    @cached_property
    def _normalised(self) -> "NormalisedTexts":
        from agentwebsearch.extracting.passages.matching import NormalisedTexts

        return NormalisedTexts(self._texts)

    def rank(self, query: str) -> PassageRanking:
        from agentwebsearch.extracting.passages.matching import Matcher

        matcher, exact = Matcher(query, self._normalised), exact_query(query)
        places = {term: self._finder.places(term) for term in exact.terms}
        missing = tuple(term for term in exact.terms if not places[term] and term.is_likely_name)
        members = {term: member for term in missing if (member := self._finder.member_of_absent(term))}
        places |= {term: self._finder.places(member) for term, member in members.items()}
        found_share = matcher.found_share()
        # A question may quote from memory, so its words get a chance where the phrase is absent.
        is_loose = exact.is_question and any(term.kind == "phrase" for term in missing)
        is_bare = exact.is_bare and not is_loose
        if is_bare:
            found_share = sum(map(bool, places.values())) / len(places)
        # A misspelt word still counts as missing, so that the reply says so.
        if not is_bare and (respelt := matcher.respellings()):
            scores = self._by_words(Matcher(" ".join([query, *respelt]), self._normalised))
        else:
            scores = self._by_words(matcher) if found_share else [0.0] * len(self._units)
        scores, defining = self._with_terms(scores, places, is_bare=is_bare)
        if not is_bare and (name := whole_name(query)):
            self._put_first(scores, places.get(name) or self._finder.places(name))
        similar = [member.text for member in members.values()]
        similar += [name for term in missing[:2] for name in self._finder.similar_names(term)]
        return PassageRanking(
            passages=self._passages(scores, defining, 0 if is_bare else _MIN_SHARE_OF_BEST),
            found_share=found_share,
            missing_words=tuple(matcher.missing_words()),
            missing_terms=missing,
            inferred_terms=tuple(
                term for term in exact.terms if term not in missing and self._finder.is_inferred(term, places[term])
            ),
            similar_names=tuple(dict.fromkeys(similar)),
            defines_term=any(
                Role.DEFINES in places[term].values() for term in places if term.kind != "word" and term not in missing
            ),
            query=query,
            unit_count=len(self._units),
            word_counts=matcher.word_counts(),
        )

    def _by_words(self, matcher: "Matcher") -> list[float]:
        own = matcher.scores()
        for index in own.argsort()[-_RESCORED:]:
            own[index] += _PROXIMITY_WEIGHT * matcher.closeness(index)
        own += _PARAGRAPH_WEIGHT * matcher.group_scores([unit.paragraph for unit in self._units])
        own *= matcher.has_topic_word([unit.paragraph for unit in self._units])
        scores = self._in_context(own.tolist())
        best = max(scores) or 1
        return [score / best for score in scores]

    def _in_context(self, own: list[float]) -> list[float]:
        """A passage also draws on its heading, its term and the sentence that introduces it."""
        indexed, units, scores = self._indexed, self._units, own.copy()
        titles: dict[object, tuple[int, float]] = {}
        lead_in = 0.0
        for index, unit in enumerate(units):
            kind = indexed.blocks[unit.block].kind
            if kind == "heading":
                titles[unit.block] = index, own[index]
            elif unit.is_term:
                titles[unit.entry] = index, max(own[index], titles.get(unit.entry, (0, 0.0))[1])
            if self._only_names(index):
                scores[index] = lead_in = 0.0
                continue
            for title in (*unit.headings, *(unit.entry.lineage() if unit.entry else ())):
                position, score = titles.get(title, (index, 0.0))
                if position < index:
                    scores[index] += score * 3 / (3 + index - position)
            if kind in ("code", "table", "list_item"):
                scores[index] += lead_in * 0.6
                lead_in *= 0.9 if kind == "list_item" else 0.5
            else:
                following = indexed.blocks[units[index + 1].block].kind if index + 1 < len(units) else None
                introduces = following == "code" or indexed.text[unit.end - 1] in ":："
                lead_in = own[index] if introduces else 0.0
        return scores

    def _only_names(self, index: int) -> bool:
        """Whether a unit is a heading or a term, and so is shown with what follows and not for itself."""
        unit = self._units[index]
        if self._indexed.blocks[unit.block].kind == "heading":
            return index + 1 < len(self._units) and unit.block in self._units[index + 1].headings
        return unit.is_term and unit.entry is not None and unit.entry.is_marked

    def _with_terms(
        self, by_words: list[float], places: Mapping[ExactTerm, Mapping[int, Role]], *, is_bare: bool
    ) -> tuple[list[float], set[int]]:
        """The scores with what the exact terms add, and the units that define one."""
        added: dict[int, float] = {}
        defining: set[int] = set()
        for term, roles in places.items():
            is_common = len(roles) > max(10, _COMMON_SHARE * len(self._units)) and term.kind in ("name", "word")
            weight = 1 if is_bare else 0.1 if is_common else 0.4 if term.kind == "word" else 1
            best = max(roles.values(), default=Role.LISTS)
            bonuses: dict[int, float] = {}
            for count, (index, role) in enumerate(sorted(roles.items(), key=lambda place: -place[1])):
                is_definition = role == best > Role.MENTIONS and count < _MAX_DEFINITIONS
                members = self._named_by(index, _MAX_UNITS_DEFINED if is_definition else 1)
                for distance, member in enumerate(members):
                    # The opening of each definition comes before the far end of any.
                    bonus = (
                        _BONUS[role] * (0.6 + 0.4 * 4 / (4 + distance)) if role > Role.LISTS else 0.01 * (role == best)
                    )
                    bonus += _OPENING_BONUS * (role is Role.DEFINES and distance < 2)
                    bonuses[member] = max(bonuses.get(member, 0.0), bonus)
                if is_definition and weight == 1:
                    defining.update(members)
            for index, bonus in bonuses.items():
                added[index] = added.get(index, 0.0) + weight * bonus
        if is_bare:  # Words only settle the order of the mentions.
            by_words = [
                0.01 * score if added.get(at) and at not in defining else 0 for at, score in enumerate(by_words)
            ]
        scores = [score + added.get(at, 0.0) for at, score in enumerate(by_words)]
        for index in added:
            for at in self._announced_by(index):
                scores[at] = max(scores[at], scores[index])
        return scores, defining

    def _put_first(self, scores: list[float], roles: Mapping[int, Role]) -> None:
        """Raises the entries that a name defines just above the best, so that other matches still count."""
        titles = [index for index, role in roles.items() if role is Role.DEFINES]
        best = max(scores)
        for index in titles if len(titles) <= _MAX_TITLES_PUT_FIRST else ():
            for distance, member in enumerate(self._named_by(index, _MAX_UNITS_PUT_FIRST)):
                scores[member] = max(scores[member], best * (1 + 0.1 / (1 + distance)))

    def _announced_by(self, index: int) -> list[int]:
        """The start of the code, table or list after a sentence that ends in a colon."""
        blocks, unit = self._indexed.blocks, self._units[index]
        if blocks[unit.block].kind != "paragraph" or not ends_in_colon(self._texts[index]):
            return []
        announced: list[int] = []
        for at in range(index + 1, min(len(self._units), index + 1 + _MAX_ITEMS_ANNOUNCED)):
            following = self._units[at]
            kind = blocks[following.block].kind
            if kind in ("code", "table") and not announced:
                return [at]
            if kind != "list_item" or (announced and following.end - unit.end > self._size):
                break
            announced.append(at)
        return announced

    def _named_by(self, index: int, most: int) -> list[int]:
        """The first units of the section or entry that a unit is the title of; of any other unit, itself."""
        if index == PAGE_TITLE:
            return [at for at in range(min(len(self._units), _OPENING_UNITS)) if not self._only_names(at)][:most]
        title = self._units[index]
        members: list[int] = []
        is_heading = self._indexed.blocks[title.block].kind == "heading"
        for at in range(index, min(len(self._units), index + most + _MAX_UNITS_DEFINED)):
            unit = self._units[at]
            is_inside = (
                title.block in unit.headings
                if is_heading
                else title.is_term and title.entry and unit.start < title.entry.end
            )
            if len(members) >= most or (at > index and not is_inside):
                break
            if not self._only_names(at):
                members.append(at)
        return members or [index]

    def _passages(self, scores: list[float], defining: set[int], least_share: float) -> tuple[Passage, ...]:
        best = max(scores)
        good = [index for index, score in enumerate(scores) if score > best * least_share]
        good.sort(key=lambda index: -scores[index])
        distinct: dict[tuple[str | None, ...], Passage] = {}
        for index in good[:_MAX_PASSAGES]:
            passage = self._passage(self._units[index], scores[index] / best, is_definition=index in defining)
            # Tabs repeat whole sections.
            key = (passage.text, passage.path, self._lead_in(index), *passage.headings[-1:], *passage.terms[-1:])
            distinct.setdefault(key, passage)
        return tuple(distinct.values())

    def _lead_in(self, index: int) -> str | None:
        """What tells equal texts apart: a list's label, or the sentence before a long paragraph."""
        blocks, unit = self._indexed.blocks, self._units[index]
        if (label := self._indexed.list_label_of(unit.block)) is not None:
            return blocks[label].text
        is_long = blocks[unit.block].kind == "paragraph" and unit.end - unit.start >= _LONG_PARAGRAPH_CHARS
        if is_long and index and self._units[index - 1].block != unit.block and self._texts[index - 1].endswith("."):
            return self._texts[index - 1]
        return None

    def _passage(self, unit: Unit, score: float, *, is_definition: bool) -> Passage:
        text = self._indexed.text
        passage = Passage(
            text=text[unit.start : unit.end],
            start=unit.start,
            end=unit.end,
            score=score,
            headings=tuple(self._indexed.blocks[index].heading for index in unit.headings),
            heading_blocks=unit.headings,
            is_definition=is_definition,
        )
        if unit.entry is None:
            return passage
        if isinstance(unit.entry, JsonEntry):
            record = unit.entry.record(self._size)
            is_whole = record.end - record.start <= (4 if record.parent else 1) * self._size
            entry = (record.start, record.end) if is_whole else None
            return dataclasses.replace(
                passage, entry=entry, path=record.path, opening=record.opening if record.parent else None
            )
        lineage = [entry for entry in unit.entry.lineage() if entry.term_end < entry.end]
        extents = tuple((entry.start, entry.term_end) for entry in lineage if entry.start < unit.start)
        # Where an entry ends that only looks like one is a guess, so its first paragraph has to do.
        whole = (entry for entry in lineage if entry.end - entry.start <= self._size and entry.reach is None)
        return dataclasses.replace(
            passage,
            terms=tuple(text[start:end] for start, end in extents),
            term_extents=extents,
            entry=next(((entry.start, entry.end) for entry in whole), None),
            opening=unit.entry.opening if unit.entry.is_marked or unit.is_term else None,
        )
