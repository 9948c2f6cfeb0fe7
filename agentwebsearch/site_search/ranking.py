"""One query against a site: which page to read next, and which of those read answer it best."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agentwebsearch.core.query_terms import Term, query_terms, stems
from agentwebsearch.core.text import terms as split_terms
from agentwebsearch.site_search import link_kinds
from agentwebsearch.site_search.mentions import WordIndex
from agentwebsearch.site_search.site import MentionTable, PageText, Site, SitePage

Strengths = dict[int, float]
"""From the number of a term to how strongly a text has it, up to 1."""

_KIND_WEIGHTS = {"exact": 2.0, "word": 1.0, "part": 0.2, "pair": 0.3}
_IN_CONTEXT = 0.45
_IN_WORD_INDEX = 0.4
_LEAST_COVERAGE = 0.5
_STRONG_COVERAGE = 0.8
_LEAST_LINK_SHARE_OF_LIST = 0.2
_USUAL_PAGE_CHARS = 10_000
_BLOCK_CHARS = 600
_MAX_HEADING_CHARS = 120
_MAX_MENTIONS_COMPARED = 200


@dataclass
class _Mentions:
    """How the mentions of one page match."""

    each: dict[tuple[tuple[int, float], ...], float] = field(default_factory=dict)
    """For each set of strengths, the largest share of a name that the terms make up."""
    together: Strengths = field(default_factory=dict)
    count: int = 0
    is_index_entry: bool = False
    """Whether an index or a contents page gives it for the query's identifiers."""


@dataclass(frozen=True)
class _Body:
    """How the text of one page matches."""

    present: Strengths
    frequent: Strengths
    title: Strengths
    title_share: float
    blocks: Sequence[Strengths]
    """Each with the words of its heading and of the block before it."""
    headings: Sequence[tuple[Strengths, float]]


@dataclass(frozen=True)
class Match:
    page: SitePage
    score: float
    is_strong: bool
    """One place in it has nearly all of the query, and so has a heading or what links to it."""


class Ranking:
    """Call `update` after the site has learnt something."""

    def __init__(self, site: Site, query: str) -> None:
        self._site = site
        self._terms = query_terms(query)
        self._main = [at for at, term in enumerate(self._terms) if term.kind in ("word", "exact")]
        self._exact = [at for at in self._main if self._terms[at].kind == "exact"]
        self.initials = {word[0] for at in self._main for word in split_terms(self._terms[at].text)[:1]}
        self._wants_history = link_kinds.is_history(query)
        self._own_editions = link_kinds.editions_in(f"{site.start_url}/") | {site.language or "en"}
        self._own_editions |= link_kinds.editions_in(f"/{query.replace(' ', '/')}/")
        self._mentions: defaultdict[SitePage, _Mentions] = defaultdict(_Mentions)
        self._bodies: dict[SitePage, _Body] = {}
        self._tables_seen = self._indexes_seen = 0
        self._weights: list[float] = []
        self._standings: dict[SitePage, float] = {}
        self.matches: list[Match] = []
        """The pages read that match, best first."""
        self.update()

    def update(self) -> None:
        for table in self._site.tables[self._tables_seen :]:
            self._note_mentions(table)
        for index, pages in self._site.word_indexes[self._indexes_seen :]:
            self._note_words(index, pages)
        self._tables_seen, self._indexes_seen = len(self._site.tables), len(self._site.word_indexes)
        for page in self._site.pages.values():
            if page.text and page not in self._bodies:
                self._bodies[page] = _body(page.text, self._terms)
        self._weights = [self._weight(at) for at in range(len(self._terms))]
        self._total = sum(self._weights[at] for at in self._main) or 1.0
        self._promises: dict[SitePage, float] = {}
        matches = filter(None, (self._match(page, body) for page, body in self._bodies.items()))
        self.matches = sorted(matches, key=lambda match: -match.score)

    @property
    def absent_words(self) -> list[str]:
        """Those of the query that no page read has."""
        bodies = self._bodies.values()
        return [self._terms[at].text for at in self._main if not any(at in body.present for body in bodies)]

    def promise(self, page: SitePage) -> float:
        """How well the page is named for the query: 0 if not at all, and about 1 if by its very words."""
        if page not in self._promises:
            mentions = self._mentions.get(page)
            self._promises[page] = self._promise(mentions) * self.standing(page) if mentions else 0.0
        return self._promises[page]

    def may_match(self, page: SitePage) -> bool:
        """Whether its mentions have enough of the query, however faintly."""
        present = dict.fromkeys(self._mentions[page].together if page in self._mentions else (), 1.0)
        return self._coverage(present) >= _LEAST_COVERAGE and not self._lacks_exact(present)

    def _lacks_exact(self, present: Strengths) -> bool:
        return bool(self._exact) and not any(at in present for at in self._exact)

    def _promise(self, mentions: _Mentions) -> float:
        best = max((self._share(dict(each)) * (0.7 + 0.3 * share) for each, share in mentions.each.items()), default=0)
        together = self._share(mentions.together)
        return 0.55 * best + together * (0.35 + 0.03 * min(4, math.log1p(mentions.count)))

    def _note_mentions(self, table: MentionTable) -> None:
        strengths: defaultdict[int, Strengths] = defaultdict(dict)
        named_chars: defaultdict[int, int] = defaultdict(int)
        for number, term in enumerate(self._terms):
            for at, found in table.texts.find(term).items():
                strengths[at][number] = found.strength * _IN_CONTEXT * (1 + 0.1 * min(4, found.times - 1))
            for at, found in table.names.find(term).items():
                strengths[at][number] = max(found.strength, strengths[at].get(number, 0))
                named_chars[at] += len(term.text) + 1 if number in self._main else 0
        for at, each in strengths.items():
            mentions, key = self._mentions[table.pages[at]], tuple(each.items())
            if len(mentions.each) < _MAX_MENTIONS_COMPARED or len(each) > 2:
                share = min(1.0, named_chars[at] / (table.names.lengths[at] + 1))
                mentions.each[key] = max(share, mentions.each.get(key, 0))
            _merge(mentions.together, each)
            if table.is_contents and self._exact and all(number in each for number in self._exact):
                mentions.is_index_entry = True
            mentions.count += 2 * len(each) > len(self._main)

    def _note_words(self, index: WordIndex, pages: Sequence[SitePage | None]) -> None:
        for number, term in enumerate(self._terms):
            if term.kind == "pair":
                continue
            holders = _holders(index, term.text.lower().lstrip("-\\"))
            if not holders and term.kind == "exact":
                holders = set.intersection(*(_holders(index, word) for word in split_terms(term.text)))
            for page in filter(None, (pages[at] for at in holders)):
                _merge(self._mentions[page].together, {number: _IN_WORD_INDEX})

    def _weight(self, number: int) -> float:
        """Rare on the site, and not on every page that was read."""
        read = {page for page, body in self._bodies.items() if number in body.present}
        holders = len(read | {page for page, mentions in self._mentions.items() if number in mentions.together})
        rarity = math.log(1 + (len(self._site.pages) + 5) / (holders + 2))
        return _KIND_WEIGHTS[self._terms[number].kind] * rarity * (1 - 0.5 * len(read) / (len(self._bodies) + 3))

    def _share(self, strengths: Mapping[int, float]) -> float:
        """How much of the query that is. Pairs and parts can take it past 1."""
        return sum(self._weights[at] * strength for at, strength in strengths.items()) / self._total

    def _coverage(self, strengths: Strengths) -> float:
        return self._share({at: strengths[at] for at in self._main if at in strengths})

    def standing(self, page: SitePage) -> float:
        """1, or less for release notes, copies, and other languages and versions."""
        if page not in self._standings:
            is_history = not self._wants_history and link_kinds.is_history(page.path)
            is_other = link_kinds.editions_in(page.path) - self._own_editions
            is_copy = link_kinds.is_copy(page.path)
            self._standings[page] = (0.65 if is_history or is_copy else 1.0) * (0.6 if is_other else 1.0)
        return self._standings[page]

    def _match(self, page: SitePage, body: _Body) -> Match | None:
        in_block = max(map(self._coverage, body.blocks), default=0.0)
        coverage = (in_block + self._coverage(body.present)) / 2
        if not page.text or self._lacks_exact(body.present) or coverage < _LEAST_COVERAGE:
            return None
        heading = max((self._share(each) * (0.6 + 0.4 * share) for each, share in body.headings), default=0.0)
        own = (
            max(map(self._share, body.blocks), default=0.0)
            + 1.2 * self._share(body.frequent)
            + 0.7 * self._share(body.title) * (0.6 + 0.4 * body.title_share)
            + (1.0 if self._exact else 0.6) * heading  # Where an identifier is a heading, it is defined.
        )
        promise = self.promise(page)
        # A "list of settings" may describe each of them, and is then no list of links.
        is_list = (page.is_contents and page.text.link_share > _LEAST_LINK_SHARE_OF_LIST) or page.path.endswith(
            "llms.txt"
        )
        prose = min(0.5 if is_list else 1.0, 1 - max(0.0, page.text.link_share - 0.25))
        score = (own * self.standing(page) + promise) * prose
        is_entry = page in self._mentions and self._mentions[page].is_index_entry and self.standing(page) == 1
        return Match(page, score, in_block >= _STRONG_COVERAGE and max(heading, promise, is_entry) * prose >= 0.7)


def _body(text: PageText, terms: Sequence[Term]) -> _Body:
    present: Strengths = {}
    frequent: Strengths = {}
    by_block: defaultdict[int, Strengths] = defaultdict(dict)
    damping = 2 * (0.4 + 0.6 * text.blocks.chars / _USUAL_PAGE_CHARS) ** 0.7
    for number, term in enumerate(terms):
        places = text.blocks.find(term)
        for at, found in places.items():
            by_block[at][number] = found.strength
        if places:
            present[number] = max(found.strength for found in places.values())
            times = sum(found.strength * found.times for found in places.values())
            frequent[number] = times / (times + damping)
    title = {number: hits[0].strength for number, term in enumerate(terms) if (hits := text.title.find(term))}
    _merge(present, title)

    def share_of(strengths: Strengths, length: int) -> float:
        chars = sum(len(terms[at].text) + 1 for at in strengths if terms[at].kind in ("word", "exact"))
        return min(1.0, chars / (length + 1))

    blocks, headings, above = [title], [], title
    for at, block in enumerate(text.content.blocks):
        own = by_block.get(at, {})
        if block.kind == "heading":
            above = own
        if own:
            # The words of a long block, such as a table, need not stand together.
            closeness = min(1.0, _BLOCK_CHARS / max(1, len(block.text))) ** 0.1
            blocks.append(near := {number: strength * closeness for number, strength in own.items()})
            for context in (title, above, by_block.get(at - 1, {})):
                _merge(near, {number: 0.8 * strength for number, strength in context.items()})
            if (block.kind == "heading" or block.is_term or block.anchors) and len(block.text) <= _MAX_HEADING_CHARS:
                headings.append((own, share_of(own, len(block.text))))
    distinct = list({tuple(sorted(each.items())): each for each in blocks}.values())
    return _Body(present, frequent, title, share_of(title, text.title.chars), distinct, headings)


def _holders(index: WordIndex, word: str) -> set[int]:
    return {at for form in {word, *stems(word)} for at in index.numbers.get(form, ())}


def _merge(strengths: Strengths, others: Strengths) -> None:
    for number, strength in others.items():
        strengths[number] = max(strength, strengths.get(number, 0.0))
