"""Whether two statements are near copies, or have the same words with another number, date or negation.

Nothing more is claimed. Among real sentences that look alike, another word nearly always means another subject, and so
does another number after a name, as in "Django 3.2". Two findings left apart cost a line; a false verdict misleads.
"""

import functools
import re
from dataclasses import dataclass
from typing import Literal

from agentwebsearch.core.query_terms import stems
from agentwebsearch.core.text import UNSPACED, fold, normalized

Relation = Literal["same", "conflict", "unrelated"]

NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?: longer)?|never|cannot|nicht|kein(?:e[mnrs]?)?|nie|ne|pas|jamais|nunca|nao|non|niet"
    r"|geen|не|нет)\b|[不没沒]"
)
"""For folded text, with "n't" spelled out."""
MONTHS = re.compile("January|February|March|April|May|June|July|August|September|October|November|December")
NUMBER_WORDS = {
    word: number
    for number, word in enumerate(re.split(" ", "two three four five six seven eight nine ten eleven twelve"), 2)
}

_LONGEST = 2000
_WORDS_PER_ADDED_WORD = 6
_LEAST_SUPPORT_SHARE = 0.6
_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
_DIGIT = re.compile(r"(?![0-9])\d")
_ENGLISH = re.compile(r"\b(?:the|and|with|that|are|this)\b")
_CONTRACTION = re.compile(r"(?:\b(?:wo|ca))?n['’]t\b")
_THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}(?!\d))")
_TOKEN = re.compile(
    rf"(?:(?<!\w)-)?\d+(?:[.,:]\d+)*|[{UNSPACED}%$€£¥<>]"
    rf"|(?:(?![{UNSPACED}])[\w\u0900-\u0dff])+[+#]*"
)
_EMPTY_WORD = re.compile(r"an?|the|is|are|was|were|be|do|does|did|will|can|that|each|per|every|s|[的了有]")
_QUALIFIER = re.compile(r"ma[iy]|might|could|onl[iy]|some|most|without|except|unless|if|rare\w*|hard\w*|fals\w*|former")
_REFERS_BACK = re.compile(
    r"\W*(?:\w+,? ){0,2}(?:it|its|they|their|he|she|es|sie|il|elle)\b|.*?(?:\b(?:this|these|dies\w*)\b|[它这该此])"
)


@dataclass(frozen=True)
class Statement:
    words: tuple[str, ...]
    """Stemmed and in order, without figures and negations."""
    figures: tuple[str, ...]
    labels: tuple[str, ...]
    """The figures that follow a name, and so tell which thing is meant."""
    names: frozenset[str]
    negations: int
    is_english: bool
    refers_back: bool
    """Whether it needs the text before it to say what it is about."""


@functools.lru_cache(maxsize=2000)
def parse(text: str) -> Statement:
    written = _THOUSANDS.sub("", _FOOTNOTE.sub("", normalized("NFKC", text[:_LONGEST])))
    written = _DIGIT.sub(lambda digit: str(int(digit[0])), written)
    written = _CONTRACTION.sub(" not", written).replace("can not", "cannot").replace("no longer", "not")
    words: list[str] = []
    figures: list[str] = []
    labels: list[str] = []
    names: set[str] = set()
    follows_name = False
    for at, token in enumerate(_TOKEN.findall(written)):
        word, is_name = fold(token), False
        if word.lstrip("-")[:1].isdigit() or word in NUMBER_WORDS or (at and MONTHS.fullmatch(token)):
            (labels if follows_name else figures).append(str(NUMBER_WORDS.get(word, word)))
        elif not NEGATION.fullmatch(word) and (not _EMPTY_WORD.fullmatch(word) or (at and token == "A")):
            words.append(_stem(word))
            is_name = (token != token.lower() and word not in ("in", "on", "about")) or word == "version"
            names.update(words[-1:] if is_name else ())
        follows_name = is_name or (follows_name and token in "<>")
    folded = fold(written)
    return Statement(
        words=tuple(words),
        figures=tuple(figures),
        labels=tuple(labels),
        names=frozenset(names),
        negations=len(NEGATION.findall(folded)),
        is_english=bool(_ENGLISH.search(folded)),
        refers_back=bool(_REFERS_BACK.match(folded)),
    )


@functools.lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return min(stems(word)) if word.isascii() and len(word) < 30 else word


def compare(first: str, second: str) -> Relation:
    """
    >>> compare("The toll is $1,000.", "the toll is $1000"), compare("The toll is $10.", "The toll is $90.")
    ('same', 'conflict')
    >>> compare("The car toll is $10.", "The lorry toll is $90.")
    'unrelated'
    """
    if first == second:
        return "same"
    one, other = sorted((parse(first), parse(second)), key=lambda statement: len(statement.words))
    if not one.words or one.labels != other.labels or len(one.figures) != len(other.figures):
        return "unrelated"
    differing = sum(figure != rival for figure, rival in zip(one.figures, other.figures, strict=True))
    differences = differing + abs(one.negations - other.negations)
    if not differences:
        return "same" if _is_near_copy(one, other) else "unrelated"
    # Of two differences, one tells the cases apart: 5 million in 2010, 6 in 2020. "Not 10" and "not 90" both hold.
    is_clash = differences == 1 and one.words == other.words and not (differing and one.negations)
    return "conflict" if is_clash and not (one.refers_back or other.refers_back) else "unrelated"


def _is_near_copy(shorter: Statement, longer: Statement) -> bool:
    """Whether the longer only adds a few words, of which none is a name or narrows the claim."""
    if not longer.is_english:  # In another language, an added word may be a negation that we do not know.
        return shorter.words == longer.words
    rest = iter(longer.words)
    added = set(longer.words) - set(shorter.words)
    return (
        all(word in rest for word in shorter.words)
        and (len(longer.words) - len(shorter.words)) * _WORDS_PER_ADDED_WORD <= len(shorter.words)
        and not any(word in longer.names or _QUALIFIER.fullmatch(word) for word in added)
    )


def support(claim: str, finding: str) -> float:
    """1 when they say the same, 0 when the claim is about something else or says otherwise.

    >>> finding = "The bridge toll is 10 euros"
    >>> [support(claim, finding) > 0 for claim in ("A toll of 10 euros", "A toll of 90 euros", "The bridge is red")]
    [True, False, False]
    """
    if (relation := compare(claim, finding)) != "unrelated":
        return float(relation == "same")
    one, other = parse(claim), parse(finding)
    own, wanted = ({*it.words, *it.figures, *it.labels} for it in (one, other))
    shared = len(own & wanted)
    is_about_another = one.names - wanted and other.names - own
    if (
        is_about_another
        or misreports(claim, finding)
        or shared < max(2, _LEAST_SUPPORT_SHARE * min(len(own), len(wanted)))
    ):
        return 0.0
    return min(0.99, 2 * shared / (len(own) + len(wanted)))


def misreports(text: str, finding: str) -> bool:
    """Whether a text has figures but none of the finding's, or has the finding's words and the other polarity."""
    one, other = parse(text), parse(finding)
    has_other_figures = one.figures and other.figures and set(other.figures).isdisjoint(one.figures + one.labels)
    shared = len(set(one.words) & set(other.words))
    is_denial = bool(one.negations) != bool(other.negations) and shared > _LEAST_SUPPORT_SHARE * len(set(one.words))
    return bool(has_other_figures or is_denial or compare(text, finding) == "conflict")
