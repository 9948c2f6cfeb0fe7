"""A query's answer from all the visible text of a page: the main content first, then what the extractor left out."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import one_line, words
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.document import Content, Document
from agentwebsearch.extracting.indexed_content import IndexedContent, without_link_targets
from agentwebsearch.extracting.passages.allocation import RankedPage
from agentwebsearch.extracting.passages.digest import GAP, Digest, digest
from agentwebsearch.extracting.passages.literals import ExactTerm, exact_query
from agentwebsearch.extracting.passages.omitted import OmittedText
from agentwebsearch.extracting.passages.retrieval import Passage, PassageRanking, rank_passages
from agentwebsearch.extracting.passages.whole_sections import WholeSections

OUTSIDE = "[Outside the main content]"
FROM_DATA = "[From the page's structured data]"

_WEAK = 0.6
_VERY_WEAK = 0.5
_WEAK_PASSAGES = 3
_ROOM_WITHOUT_TERM = 900
_MAX_TERMS_NAMED = 5
_COMPARED_IN_MAIN = 5
_COMPARED_OUTSIDE = 60
_MAX_MENU_ENTRIES = 5
_SENTENCE_CHARS = 50
_BREAK = "\n\n"


@dataclass(frozen=True)
class _Found:
    indexed: IndexedContent
    passages: Sequence[Passage] = ()
    """Best first."""


class Lookup:
    """Searches `indexed.text[start:end]` and, if that reaches the end, the text outside the main content."""

    def __init__(
        self,
        document: Document,
        indexed: IndexedContent,
        query: str,
        start: int,
        end: int,
        size: int,
        deadline: Deadline | None,
    ) -> None:
        # Its patterns take a moment to compile, and only a query needs them.
        from agentwebsearch.extracting.passages.shopping import ShoppingQuery

        self._document, self._indexed, self._query = document, indexed, query
        self._start, self._end, self._size = start, end, size
        content = document.content
        self._ranking = ranking = rank_passages(content, query, start=start, end=end, size=size)
        self.sections = WholeSections(indexed, query, ranking.passages, start, end)
        self._main = self.sections.passages()
        self._outside = _Found(IndexedContent(Content()))
        self._needed_outside = 0
        """How many of the passages outside say something that the main content does not."""
        self._found_share, self._missing = ranking.found_share, list(ranking.missing_words)
        self._missing_terms = list(ranking.missing_terms)
        if self.sections.is_named:  # `/pets/7` names `/pets/{id}`, though the text has no such words.
            self._found_share, self._missing, self._missing_terms = 1.0, [], []
        self._only_in_menus: list[str] = []
        self._terms_in_menus: list[ExactTerm] = []
        self._is_allotted = False
        self._left_out = 0
        """How many passages gave way to those of other pages."""
        self._is_out_of_time = False
        self._shopping = shopping = ShoppingQuery(query, content.facts)
        self._unanswered = []
        for topic in shopping.topics:
            if shown := shopping.passages(topic, indexed, start, end):
                self._main = _without_overlaps([*shown, *self._main])
            else:
                self._unanswered.append(topic)
        if content.markup and end == len(indexed.text):
            try:
                self._look_outside(OmittedText(content, content.markup, deadline, after_main=start > 0))
            except Failure:
                self._is_out_of_time = True
        self._facts = shopping.facts_line(self._unanswered)
        self._labelled_facts = f"{FROM_DATA} {self._facts}" if self._facts else ""
        if self._is_weak() and self._found_share < _VERY_WEAK and not self._defines_term() and not ranking.parts:
            self._main = self._main[:_WEAK_PASSAGES]
        self.wanted_chars = len(self._facts) + sum(map(_full_length, (*self._main, *self._outside.passages)))

    def ranked_page(self) -> RankedPage:
        """The main content's passages, to compete with those of other pages."""
        ranking = self._ranking
        if not ranking.parts or self.sections.best_chars or self._shopping.topics:
            ranking = dataclasses.replace(ranking, passages=tuple(self._main), parts=())
        return RankedPage(self._indexed, self._document.content.title or "", ranking)

    def room_besides_main(self) -> int:
        """What it takes to show the facts, and the best of what only the rest of the page says."""
        needed = self._outside.passages[: min(self._needed_outside, _WEAK_PASSAGES)] if self._adds_outside else ()
        outside = self._outside_digest(needed, 2 * self._size).text
        return sum(len(text) + 2 * len(_BREAK + GAP) for text in (outside, self._labelled_facts) if text)

    def show_only(self, passages: Sequence[Passage]) -> None:
        """Of the main content."""
        kept = {passage.start for passage in passages}
        self._left_out = sum(passage.start not in kept for passage in self._main)
        self._main, self._is_allotted = list(passages), True

    @property
    def _adds_outside(self) -> bool:
        return bool(self._shopping.topics) or not self._is_weak()

    def _look_outside(self, omitted: OmittedText) -> None:
        indexed = IndexedContent(omitted.text)
        ranking = rank_passages(omitted.text, self._query, size=self._size)
        answers = []
        for topic in list(self._unanswered):
            if shown := self._shopping.passages(topic, indexed, 0, len(indexed.text))[:_MAX_MENU_ENTRIES]:
                answers += shown
                self._unanswered.remove(topic)
        # Once the price is found, "Price alert" and the terms of sale add nothing.
        is_settled = self._shopping.is_bare and not self._unanswered
        needed, further = self._worth_showing(() if is_settled else ranking.passages)
        needed = [*answers, *self._with_new_term(ranking), *needed]
        needed = _without_overlaps(needed)
        self._outside, self._needed_outside = _Found(indexed, _without_overlaps([*needed, *further])), len(needed)
        self._count_as_found(ranking)
        has_answer = bool(self._main or needed or self._shopping.facts_line(self._unanswered))
        if has_answer and not self._missing_terms and (self._found_share >= _WEAK or self._shopping.is_bare):
            return
        ranking = rank_passages(omitted.menus, self._query, size=self._size)
        entries = list(ranking.passages[:_MAX_MENU_ENTRIES])
        if has_answer:
            # A link that has every word of a longer query is no chance match.
            entries = [entry for entry in entries if not needed and not self._lacking(entry)]
            entries = [] if set(self._missing_terms) & set(ranking.missing_terms) else entries
        if entries:
            self._outside, self._needed_outside = _Found(IndexedContent(omitted.menus), entries), len(entries)
            self._count_as_found(ranking)
        elif omitted.menus.blocks:
            self._only_in_menus = [word for word in self._missing if word not in ranking.missing_words]
            self._terms_in_menus = [term for term in self._missing_terms if term not in ranking.missing_terms]

    def _with_new_term(self, outside: PassageRanking) -> list[Passage]:
        """The passages that have an exact term which the main content lacks, or define one which it only mentions."""
        new = [term for term in self._missing_terms if term not in outside.missing_terms]
        return [
            passage
            for passage in outside.passages[:_COMPARED_OUTSIDE]
            if (passage.is_definition and passage.terms and not self._defines_term())
            or any(passage.has(term) for term in new)
        ]

    def _defines_term(self) -> bool:
        return any(passage.is_definition for passage in self._main)

    def _worth_showing(self, passages: Sequence[Passage]) -> tuple[list[Passage], list[Passage]]:
        """Those with more of the query than the main content's best, and the prose that has as much."""
        from agentwebsearch.extracting.passages.matching import Matcher

        if not passages:
            return [], []
        wanted = Matcher(self._query, [""]).missing_words()
        # Short words are mostly particles, which any comment has.
        wanted = [word for word in wanted if len(word) > 3 or not (word.isascii() and word.isalpha())] or wanted

        def found_in(passage: Passage) -> set[str]:
            return set(wanted).difference(self._lacking(passage))

        def letters(found: set[str]) -> int:
            return sum(map(len, found))

        best = max((letters(found_in(passage)) for passage in self._main[:_COMPARED_IN_MAIN]), default=0)
        needed, further = [], []
        for passage in passages[:_COMPARED_OUTSIDE]:
            found = found_in(passage)
            if letters(found) > best or (not found.isdisjoint(self._missing) and 2 * letters(found) >= best):
                needed.append(passage)
            elif found and letters(found) == best and self._is_prose(passage):
                further.append(passage)
        return needed if self._main or needed else list(passages), further

    def _is_prose(self, passage: Passage) -> bool:
        is_long = len(without_link_targets(passage.text).encode(errors="replace")) >= _SENTENCE_CHARS
        return (
            is_long and self._document.content.omitted_prose and not self._shopping.is_bare and "©" not in passage.text
        )

    def _lacking(self, passage: Passage) -> list[str]:
        from agentwebsearch.extracting.passages.matching import Matcher

        return Matcher(self._query, [passage.with_context]).missing_words()

    def _count_as_found(self, ranking: PassageRanking) -> None:
        if ranking.unit_count:
            self._missing_terms = [term for term in self._missing_terms if term in ranking.missing_terms]
        if not ranking.found_share:
            return
        missing = [word for word in self._missing if word in ranking.missing_words]
        if self._missing:
            still_missing = sum(map(len, missing)) / sum(map(len, self._missing))
            self._found_share = max(ranking.found_share, 1 - (1 - self._found_share) * still_missing)
        self._missing = missing

    def text_and_notes(self, room: int) -> tuple[str, list[str]]:
        """At most `room` characters, and what the reader should know about them."""
        if (notes := self.sections.notes(room)) and not self._is_allotted:
            self._main = self.sections.passages(room)
        if self._is_out_of_time:
            notes.append("Time ran out before the text outside the main content was searched; try again.")
        if not (self._main or self._outside.passages or self._facts or self._left_out):
            notes.append(f"Nothing {self._where()} matches the query; try other words, or read it without a query.")
            return "", [*notes, *self._absence()]
        is_beside_the_point = self._is_beside_the_point()
        room = min(room, _ROOM_WITHOUT_TERM) if is_beside_the_point else room
        facts = self._labelled_facts if len(self._labelled_facts) <= room else ""
        room -= len(facts) + len(_BREAK) if facts else 0
        main, outside = self._digests(max(room, 0))
        if self._is_allotted and not (main.text or outside.text or facts):
            notes.append("Other pages match better and took the room; read this one with the query for its passages.")
            return "", [*notes, *self._absence()]
        if main.text != self._indexed.text and (main.text or outside.text or not facts):
            notes.append(f"Only passages that match the query are shown; {GAP} marks what is left out.")
        if outside.text:
            which = f"Those after {OUTSIDE} are" if main.text else "They are"
            notes.append(f"{which} from other parts of the page, such as comments, sidebars or menus.")
        notes += [*self._absence(), *self._weakness()]
        has_more = main.shown + outside.shown < len(self._main) + len(self._outside.passages) + self._left_out
        if has_more and not is_beside_the_point:
            notes.append("More passages match; raise max_chars or narrow the query.")
        return _BREAK.join(filter(None, (main.text, outside.text, facts))), notes

    def _digests(self, room: int) -> tuple[Digest, Digest]:
        """The main content gets the room first, but up to half is kept for what only the rest of the page says."""
        passages = self._outside.passages
        most = min(self.room_besides_main(), room) if self._is_allotted else room // 2
        reserved = self._outside_digest(passages[: self._needed_outside], most) if self._main else Digest()
        kept = len(reserved.text) + len(_BREAK) if reserved.text else 0
        main = digest(self._indexed, self._main, self._start, room - kept, closes_gaps=True)
        left = room - len(main.text) - len(_BREAK) if main.text else room
        fitting = [
            passage for at, passage in enumerate(passages) if at < self._needed_outside or len(passage.text) < left - 50
        ]
        outside = self._outside_digest(fitting, left)
        if not main.text and not outside.text:  # No room for the label, so the note alone says where they are from.
            outside = digest(self._outside.indexed, passages, 0, room)
        return main, outside

    def _outside_digest(self, passages: Sequence[Passage], room: int) -> Digest:
        room -= len(OUTSIDE) + len(_BREAK)
        if not passages or room < min(len(passages[0].text), _SENTENCE_CHARS):
            return Digest()
        chosen = digest(self._outside.indexed, [self._under_own_heading(passage) for passage in passages], 0, room)
        text = chosen.text.removeprefix(GAP + _BREAK)
        return dataclasses.replace(chosen, text=f"{OUTSIDE}{_BREAK}{text}") if text else Digest()

    def _under_own_heading(self, passage: Passage) -> Passage:
        """The parts of a page follow each other here, so a heading further up may be another part's."""
        just_before = self._outside.indexed.index_at(passage.start) - 1
        return dataclasses.replace(
            passage, heading_blocks=(just_before,) if just_before in passage.heading_blocks else ()
        )

    def _where(self) -> str:
        if self._start or self._end < len(self._indexed.text) or self._is_out_of_time:
            return "in the part searched"
        return "in the teaser" if self._document.verdict.status == "paywall" else "in this page"

    def _absence(self) -> list[str]:
        """The exact terms that are not there, as typed."""
        absent = [term for term in self._missing_terms if term not in self._terms_in_menus]
        notes = [f"{_named(absent)} not {self._where()}."] if absent else []
        if self._terms_in_menus:
            notes.append(f"{_named(self._terms_in_menus)} only in menus and links.")
        if inferred := self._ranking.inferred_terms:
            notes.append(f"{_named(inferred)} not written out; only the last part is, so check what it belongs to.")
        if absent and self._ranking.similar_names:
            notes.append(f'Similar names there: "{", ".join(self._ranking.similar_names)}".')
        return notes

    def _is_beside_the_point(self) -> bool:
        """Whether the page lacks every name that the query is about, and so can only have words in common with it."""
        if any(term.kind == "word" and term.text == self._query.strip() for term in self._missing_terms):
            return True
        wanted = [term for term in exact_query(self._query).terms if term.kind != "word"]
        quoted = sum(len(term.text) for term in wanted if term.kind == "phrase")
        is_sure = any(term.kind == "code" for term in wanted) or 4 * quoted > len(self._query) or self._is_weak()
        has_other_part = any(part.passages and not part.missing_terms for part in self._ranking.parts)
        return bool(wanted) and is_sure and set(self._missing_terms).issuperset(wanted) and not has_other_part

    def _missing_words(self) -> list[str]:
        is_answered = self._facts or len(self._unanswered) < len(self._shopping.topics)
        missing = [word for word in self._missing if not (is_answered and self._shopping.explains(word))]
        return [word for word in missing if word not in STOP_WORDS] or missing

    def _is_weak(self) -> bool:
        return self._found_share < _WEAK and bool(self._missing_words())

    def _weakness(self) -> list[str]:
        if self._is_beside_the_point():
            return ["The match is weak: what is shown only has words in common with the query."]
        named = {word for term in self._missing_terms for word in words(term.text)}
        missing = [word for word in self._missing_words() if word not in named]
        if not self._is_weak() or not missing:
            return []
        absent = [word for word in missing if word not in self._only_in_menus]
        in_menus = [word for word in missing if word in self._only_in_menus]
        reasons = [
            f"the text lacks {one_line(', '.join(absent), 80)}" if absent else "",
            f"only menus and links have {one_line(', '.join(in_menus), 80)}" if in_menus else "",
        ]
        return [f"The match is weak: {'; '.join(filter(None, reasons))}."]


def _named(terms: Sequence[ExactTerm]) -> str:
    names = ", ".join(f"`{one_line(term.text)}`" for term in terms[:_MAX_TERMS_NAMED])
    more = f" and {len(terms) - _MAX_TERMS_NAMED} more" if len(terms) > _MAX_TERMS_NAMED else ""
    return f"The exact text {names} is" if len(terms) == 1 else f"The exact texts {names}{more} are"


def _full_length(passage: Passage) -> int:
    start, end = passage.entry or (passage.start, passage.end)
    return end - start


def _without_overlaps(passages: list[Passage]) -> list[Passage]:
    """Drops each passage that lies within an earlier one. Only the first few are of another size than the rest."""
    return [
        passage
        for at, passage in enumerate(passages)
        if not any(other.start <= passage.start and passage.end <= other.end for other in passages[: min(at, 40)])
    ]
