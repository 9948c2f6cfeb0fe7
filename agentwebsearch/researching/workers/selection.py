"""Choosing the few sentences that best serve an angle, with what other pages say for and against them."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentwebsearch.core.deadline import GracePeriod
from agentwebsearch.core.text import fold
from agentwebsearch.researching.angles import FACTS, PRACTICE, QUALITY
from agentwebsearch.researching.language.comparing import compare
from agentwebsearch.researching.language.lexicon import VOCABULARY, any_of, listed, whole
from agentwebsearch.researching.language.topic import Topic, asked_terms, content_terms, keywords
from agentwebsearch.researching.models import MAX_FINDINGS, WorkerInput
from agentwebsearch.researching.workers.sentences import CHOOSING, Sentence

PASSAGES_PER_ANGLE = 6

_CHATTER = re.compile(whole(any_of(listed(VOCABULARY["chatter"]))))
_DIGIT = re.compile(r"\d")
# What a term counts for when it is not in the sentence itself.
_IN_HEADING, _IN_PARAGRAPH, _IN_TITLE = 0.6, 0.4, 0.35
_LEAST_ON_TOPIC = 0.4
_LEAST_SHARE_OF_BEST = 0.5
_PER_EARLIER_OF_PAGE = 0.85
_CROSS_CHECKED = 20
_NEAR_TERMS = 0.5
_LONGEST_AS_ASKED = 160
_QUESTION_WORDS = 16
_ANGLE_WORDS = 6
_LONGEST_PART = 200
# The default angles are worded for a model, so each is replaced by two word lists: search words, and cue words.
_DEFAULT_LISTS = {FACTS: ("", ""), QUALITY: ("doubts", "doubting"), PRACTICE: ("advice", "advising")}


class Focus:
    """What one angle looks for: the words to search with, and the terms that mark a sentence as relevant to it."""

    def __init__(self, task: WorkerInput) -> None:
        self.topic = topic = Topic(task.question)
        language = topic.language
        self.is_default = task.angle in _DEFAULT_LISTS
        if self.is_default:
            searched, sought = _DEFAULT_LISTS[task.angle]
            words = language.search_words(searched)
            cues = content_terms(" ".join([*words, *language.search_words(sought)]), language)
        else:
            text = f"{task.angle.name}, {task.angle.description}"
            by_terms = {content_terms(word, language): word for word in reversed(keywords(text, language))}
            words = [word for word in keywords(text, language) if word in by_terms.values()]
            words = [word for word in words if not content_terms(word, language) <= topic.terms][:_ANGLE_WORDS]
            cues = asked_terms(text, language)
        self.cues = cues - topic.terms
        self.question = task.question.rstrip("?？ ") or task.question
        if len(self.question) > _LONGEST_AS_ASKED:
            self.question = " ".join(keywords(task.question, language)[:_QUESTION_WORDS]) or task.question
        self.question = self.question[:_LONGEST_PART]
        self.query = f"{self.question} {' '.join(words)[:_LONGEST_PART]}".strip()


@dataclass(kw_only=True, eq=False)
class Candidate:
    sentence: Sentence
    terms: frozenset[str]
    score: float = 0.0
    """How well it serves the angle, from 0 to 1."""
    has_cue: bool = False
    confirmations: list[Sentence] = field(default_factory=list)
    """Where other pages say the same."""
    opponents: list["Candidate"] = field(default_factory=list)
    """Where other pages say otherwise."""


def select(sentences: Sequence[Sentence], focus: Focus, grace: GracePeriod) -> list[Candidate]:
    """Best first. A sentence that another page contradicts never comes without that other. Raises `timeout`."""
    language = focus.topic.language
    everything = [Candidate(sentence=sentence, terms=content_terms(sentence.text, language)) for sentence in sentences]
    _score(everything, focus, grace)
    ranked = sorted((one for one in everything if one.score), key=lambda one: -one.score)
    if any(one.has_cue for one in ranked):
        ranked = [one for one in ranked if one.has_cue]
    ranked = [one for one in ranked if one.score >= ranked[0].score * _LEAST_SHARE_OF_BEST]
    for one in ranked[:_CROSS_CHECKED]:
        _cross_check(one, everything, focus, grace)

    chosen: list[Candidate] = []
    for _ in range(PASSAGES_PER_ANGLE):
        said = {sentence.text for one in chosen for sentence in (one.sentence, *one.confirmations)}
        best = max(
            (one for one in ranked if one.sentence.text not in said), key=lambda one: _gain(one, chosen), default=None
        )
        if best is None:
            break
        _cross_check(best, everything, focus, grace)
        opponents = {
            opponent.sentence.text: opponent for opponent in best.opponents if opponent.sentence.text not in said
        }
        added = [best, *opponents.values()][:MAX_FINDINGS]
        if len(chosen) + len(added) > MAX_FINDINGS:
            break
        for opponent in added[1:]:
            _cross_check(opponent, everything, focus, grace)
        chosen += added
    return chosen


def _score(candidates: Sequence[Candidate], focus: Focus, grace: GracePeriod) -> None:
    topic = focus.topic
    holders = Counter(term for one in candidates for term in one.terms & topic.terms)
    # Rare terms say more, within bounds: on pages about the question, its most telling words are common too.
    weights = {
        term: math.sqrt(math.log(2 + len(candidates) / holders[term])) if holders[term] else 1.0
        for term in sorted(topic.terms)
    }
    terms_of = functools.cache(lambda text: content_terms(text or "", topic.language))
    for one in candidates:
        grace.check(CHOOSING)
        sentence = one.sentence
        heading = terms_of(sentence.section)
        places = (
            (1.0, one.terms),
            (_IN_HEADING, heading),
            (_IN_PARAGRAPH, terms_of(sentence.surroundings)),
            (_IN_TITLE, terms_of(sentence.page.document.content.title)),
        )
        found = sum(
            weight * next((worth for worth, held in places if term in held), 0) for term, weight in weights.items()
        )
        on_topic = found / (sum(weights.values()) or 1)
        cues = len(focus.cues & one.terms) + _IN_HEADING * len(focus.cues & heading - one.terms)
        one.has_cue = cues > 0
        # A caller's own angle names a subject, which counts towards being on topic; a default one names none.
        if not focus.is_default and focus.cues & one.terms:
            on_topic = 0.75 * on_topic + 0.25
        if on_topic >= _LEAST_ON_TOPIC and one.terms & (
            topic.terms | (frozenset() if focus.is_default else focus.cues)
        ):
            on_angle = 1 - 0.6 * 0.5**cues if focus.cues else 1.0
            one.score = on_topic * on_angle * _informativeness(one, focus)


def _informativeness(one: Candidate, focus: Focus) -> float:
    """How much it tells, from 0 to 1: little, if it only repeats the question or announces its answer."""
    text = one.sentence.text
    news = one.terms - focus.topic.terms
    has_figure = any(_DIGIT.search(term) for term in news)
    worth = 1.0 if has_figure else min(1.0, 0.6 + 0.05 * len(news)) * (0.6 if focus.topic.wants_figure else 0.9)
    flaws = (
        (0.35, _CHATTER.search(fold(text).replace("’", "'"))),
        (0.7, not one.sentence.is_whole),
        (0.6, not one.sentence.is_whole and not has_figure),
        (0.7, one.sentence.opens_with_pronoun),
        (0.8, text[0].islower()),
        (0.8, "!" in text),
        (0.9, len(text) > 300),
    )
    return worth * math.prod(factor for factor, applies in flaws if applies)


def _cross_check(one: Candidate, everything: Sequence[Candidate], focus: Focus, grace: GracePeriod) -> None:
    one.confirmations, one.opponents = [], []
    for other in everything:
        is_near = len(one.terms & other.terms) >= _NEAR_TERMS * min(len(one.terms), len(other.terms))
        if not is_near or other.sentence.page is one.sentence.page:
            continue
        grace.check(CHOOSING)
        relation = compare(one.sentence.statement, other.sentence.statement)
        if relation == "same":
            one.confirmations.append(other.sentence)
        elif relation == "conflict" and all(
            focus.topic.is_self_contained(side.sentence.statement) for side in (one, other)
        ):
            one.opponents.append(other)


def _gain(one: Candidate, chosen: Sequence[Candidate]) -> float:
    """Its score: lower if it repeats a chosen sentence or comes from the same page, higher if it is disputed."""
    repeated = max((len(one.terms & other.terms) / len(one.terms | other.terms) for other in chosen), default=0.0)
    earlier = sum(other.sentence.page is one.sentence.page for other in chosen)
    return one.score * (1 - repeated / 2) * _PER_EARLIER_OF_PAGE**earlier * (2 if one.opponents else 1)
