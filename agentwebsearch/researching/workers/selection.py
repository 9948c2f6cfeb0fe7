"""Choosing the few quotes that best serve a part, with what other pages say for and against them."""

import itertools
from collections.abc import Sequence

from agentwebsearch.researching.comparing import compare
from agentwebsearch.researching.workers.judging import Judgement

MAX_QUOTES = 8

_MAX_CONFIRMATIONS = 3
_CONSIDERED = 60
_LEAST_SHARE_OF_BEST = 0.4
_LEAST_SHARE_IF_RELATED = 0.25
_PLACES_FOR_RELATED = 2
_PER_EARLIER_OF_PAGE = 0.88


def select(judged: Sequence[Judgement]) -> dict[Judgement, list[Judgement]]:
    """Each with those of other pages that say the same. Best first, answers before the rest, opponents together."""
    best = max((one.score for one in judged), default=0.0)
    answers = [one for one in judged if one.is_answer][:_CONSIDERED]
    related = [one for one in judged if not one.is_answer and one.score >= best * _LEAST_SHARE_IF_RELATED]
    chosen: dict[Judgement, list[Judgement]] = {}

    def gain(one: Judgement) -> float:
        earlier = sum(other.quote.page is one.quote.page for other in chosen)
        return one.score * _PER_EARLIER_OF_PAGE**earlier

    def is_new(one: Judgement) -> bool:
        taken = itertools.chain(chosen, *chosen.values())
        return not any(one.quote.overlaps(other.quote) or one.quote.text == other.quote.text for other in taken)

    def elsewhere(one: Judgement, relation: str) -> list[Judgement]:
        others = (other for other in reversed(answers) if other.quote.page.url != one.quote.page.url)
        by_page = {other.quote.page.url: other for other in others if compare(one.sentence, other.sentence) == relation}
        return sorted(by_page.values(), key=lambda other: -other.score) if one.is_answer else []

    good = [one for one in answers if one.score >= answers[0].score * _LEAST_SHARE_OF_BEST]
    kept_free = min(len(related), _PLACES_FOR_RELATED)
    for candidates, room in ((good, MAX_QUOTES - kept_free), (related[:_CONSIDERED], MAX_QUOTES)):
        while len(chosen) < room and (pick := max(filter(is_new, candidates), key=gain, default=None)):
            for one in (pick, *elsewhere(pick, "conflict")[:_MAX_CONFIRMATIONS]):
                if is_new(one):
                    chosen[one] = elsewhere(one, "same")[:_MAX_CONFIRMATIONS]
    return chosen
