"""One budget spent on the passages of several pages that best answer each part of a question."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.digest import GAP, Selection
from agentwebsearch.extracting.passages.literals import ExactTerm, exact_query
from agentwebsearch.extracting.passages.retrieval import Passage, PassageRanking

_CANDIDATES_PER_PAGE = 15
_MIN_SHARE_OF_BEST = 0.18
_DEFINITION_FACTOR = 1.5
_LACKING_FACTOR = 0.5
# Code repeats the words of a question in its names and imports, where prose explains them.
_CODE_FACTOR = 0.7
_FACTOR_PER_RANK = 0.93
_NEW_PAGE_FACTOR = 1.5
_COVERAGE_POWER = 1.5
_TITLE_CREDIT = 0.8
_PAGE_CREDIT = 0.3
_USUAL_CHARS = 500


@dataclass(frozen=True)
class RankedPage:
    indexed: IndexedContent
    title: str
    ranking: PassageRanking


@dataclass
class Allotment:
    passages: list[Passage] = field(default_factory=list)
    room: int = 0
    """What it takes to show them."""


@dataclass(frozen=True)
class _Candidate:
    value: float
    page: int
    passage: Passage


def allocate(pages: Sequence[RankedPage], room: int) -> list[Allotment]:
    """For each page, in the order of the search, what to show of it. The part that has had least room goes next."""
    allotments = [Allotment() for _ in pages]
    selections = [Selection(page.indexed) for page in pages]
    count = max((len(page.ranking.parts) for page in pages), default=0)
    queues = [
        _candidates(pages, [page.ranking.parts[part] if page.ranking.parts else page.ranking for page in pages])
        for part in range(max(count, 1))
    ]
    spent = dict.fromkeys(range(len(queues)), 0)
    while waiting := [part for part in spent if queues[part]]:
        part = min(waiting, key=spent.__getitem__)
        candidate = queues[part].pop(0)
        allotment = allotments[candidate.page]
        closing = 0 if allotment.passages else len(GAP)
        # A part's first passage leaves room for those of the others.
        share = room // sum(not spent[other] for other in waiting) if not spent[part] else room
        cost = selections[candidate.page].add(candidate.passage, share - closing)
        if cost is not None:
            allotment.passages.append(candidate.passage)
            allotment.room += cost + closing
            room -= cost + closing
            spent[part] += cost
    return allotments


def _candidates(pages: Sequence[RankedPage], rankings: Sequence[PassageRanking]) -> list[_Candidate]:
    """Best first. A passage's rank in its page is weighed by how much of the question it covers."""
    counts: Counter[str] = Counter()
    for ranking in rankings:
        counts.update(ranking.word_counts)
    query = min((ranking.query for ranking in rankings), key=len)
    total = sum(ranking.unit_count for ranking in rankings)
    weights = {word: math.log1p(total / (count + 5)) for word, count in counts.items() if count}
    terms = [term for term in exact_query(query).terms if term.kind != "word"]
    candidates = []
    for number, (page, ranking) in enumerate(zip(pages, rankings, strict=True)):
        passages = ranking.passages[:_CANDIDATES_PER_PAGE]
        prior = (
            _FACTOR_PER_RANK**number
            * max(ranking.found_share, _PAGE_CREDIT)
            * _LACKING_FACTOR ** sum(term.kind != "word" for term in ranking.missing_terms)
        )
        values = [
            prior
            * covered**_COVERAGE_POWER
            * passage.score
            * _term_factor(passage, ranking, terms)
            * (_CODE_FACTOR if page.indexed.blocks[page.indexed.index_at(passage.start)].kind == "code" else 1)
            / max(1, len(passage.text) / _USUAL_CHARS) ** 0.25
            for passage, covered in zip(passages, _coverage(page, ranking, passages, weights), strict=True)
        ]
        candidates += [_Candidate(value, number, passage) for value, passage in zip(values, passages, strict=True)]
    candidates.sort(key=lambda candidate: -candidate.value)
    good = [candidate for candidate in candidates if candidate.value >= candidates[0].value * _MIN_SHARE_OF_BEST]
    # A second source is worth more than another passage, about as good, from the first.
    firsts = {candidate.page: candidate for candidate in reversed(good)}
    return sorted(good, key=lambda one: -one.value * (_NEW_PAGE_FACTOR if firsts[one.page] is one else 1))


def _term_factor(passage: Passage, ranking: PassageRanking, terms: Sequence[ExactTerm]) -> float:
    if passage.is_definition:
        return _DEFINITION_FACTOR if ranking.defines_term else 1
    return 1 if not terms or any(passage.has(term) for term in terms) else _LACKING_FACTOR


def _coverage(
    page: RankedPage, ranking: PassageRanking, passages: Sequence[Passage], weights: dict[str, float]
) -> list[float]:
    """Each passage's share of the words' weight. A word in the title, or elsewhere in the page, counts less."""
    from agentwebsearch.extracting.passages.matching import Matcher

    if not passages or not weights:
        return [1.0] * len(passages)
    texts = [passage.with_context for passage in passages]
    covered = [0.0] * len(passages)
    for word, found in Matcher(ranking.query, [*texts, page.title]).word_holders.items():
        holders = set(found.tolist())
        otherwise = _TITLE_CREDIT if len(texts) in holders else _PAGE_CREDIT * bool(ranking.word_counts.get(word))
        for at in range(len(passages)):
            covered[at] += weights.get(word, 0) * (1 if at in holders else otherwise)
    return [weight / sum(weights.values()) for weight in covered]
