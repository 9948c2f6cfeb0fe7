"""Choosing the few quotes that best serve a part, with what other pages say for and against them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentwebsearch.researching.comparing import compare
from agentwebsearch.researching.workers.judging import Judgement

MAX_QUOTES = 7

_MAX_RELATED = 2
_MAX_CONFIRMATIONS = 3
_CONSIDERED = 60
_LEAST_SHARE_OF_BEST = 0.45
_LEAST_SHARE_IF_RELATED = 0.5
_PER_EARLIER_OF_PAGE = 0.88


@dataclass
class Choice:
    judgement: Judgement
    confirmations: list[Judgement] = field(default_factory=list)
    """Where other pages say the same."""


def select(judged: Sequence[Judgement]) -> list[Choice]:
    """Best first, answers before the rest. One that another page contradicts is followed by that other."""
    best = max((one.score for one in judged), default=0.0)
    answers = [one for one in judged if one.is_answer][:_CONSIDERED]
    related = [one for one in judged if not one.is_answer and one.score >= best * _LEAST_SHARE_IF_RELATED]
    chosen: list[Choice] = []

    def gain(one: Judgement) -> float:
        earlier = sum(choice.judgement.quote.page is one.quote.page for choice in chosen)
        return one.score * _PER_EARLIER_OF_PAGE**earlier

    def is_new(one: Judgement) -> bool:
        taken = (other for choice in chosen for other in (choice.judgement, *choice.confirmations))
        return not any(one.quote.overlaps(other.quote) or one.quote.text == other.quote.text for other in taken)

    def elsewhere(one: Judgement, relation: str) -> list[Judgement]:
        others = (other for other in reversed(answers) if other.quote.page.url != one.quote.page.url)
        by_page = {other.quote.page.url: other for other in others if compare(one.sentence, other.sentence) == relation}
        return sorted(by_page.values(), key=lambda other: -other.score) if one.is_answer else []

    good = [one for one in answers if one.score >= answers[0].score * _LEAST_SHARE_OF_BEST]
    for candidates, most in ((good, MAX_QUOTES - bool(related)), (related[:_CONSIDERED], _MAX_RELATED + (not good))):
        room = min(MAX_QUOTES, len(chosen) + most)
        while len(chosen) < room and (pick := max(filter(is_new, candidates), key=gain, default=None)):
            for one in (pick, *elsewhere(pick, "conflict")[:_MAX_CONFIRMATIONS]):
                if is_new(one):
                    chosen.append(Choice(one, elsewhere(one, "same")[:_MAX_CONFIRMATIONS]))
    return chosen
