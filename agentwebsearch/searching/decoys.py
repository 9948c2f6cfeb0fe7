"""Detects decoys: unrelated results that an engine serves to a suspected bot in place of a refusal.

A decoy is about nothing in the query, or about its first word alone. So what counts is how much of the rest of the
query the results mention, allowing for misspelling and inflection. Where words cannot tell, as with a
translation, the verdict is `unsure`: another engine is asked, and these results are used if it does no better.
"""

import difflib
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Literal
from urllib.parse import unquote

from agentwebsearch.core.languages import share_outside
from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import HAN, fold, one_line, terms
from agentwebsearch.core.urls import host_of
from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import Hit

Relevance = Literal["on_topic", "unsure", "off_topic"]

# A longer word is rarer and so says more, up to a point; and no snippet has room for all of a long query.
MAX_WORD_WEIGHT = 8
ENOUGH_WEIGHT = 36
# The share of the query's weight that the results must mention: on average, or in the best three.
MEAN_SHARE = 0.25
BEST_SHARE = 0.62
# Engines that are not known to serve decoys get the benefit of the doubt, if the first word is there.
LENIENCY = 0.5

_OPERATOR = re.compile(
    r'(?<!\S)(?:-"[^"]*"|-\S+|OR|AND|NOT|\(?(?:site|host|domain|filetype|ext|inurl|url|lang|language|loc|location'
    r"|before|after|since|contains|ip|related):\S+)(?!\S)|\b(?:all)?in(?:title|body|text|anchor):"
)
_SITE = re.compile(r"(?<![\w-])(?:site|host|domain):(?:https?://)?[*.]*([\w.-]+)")
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_UNSPACED = ("CJK", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_HAN = re.compile(f"[{HAN}]")
# Simplified, traditional and Japanese.
_HAN_SETS = ("gb2312", "big5", "shift_jis")


def judge(query: str, hits: Sequence[Hit], *, suspect: bool) -> Relevance:
    """`suspect` is for an engine that is known to serve decoys."""
    if not hits or _keeps_to_site(query, hits):
        return "on_topic"
    words = _OPERATOR.sub(" ", query)
    first, rest = _split(words)
    results = _Results(hits, terms(words))
    has_first = any(any(results.mentions(term)) for term in first)
    scripts = _scripts(" ".join(f"{hit.title} {hit.snippet}" for hit in hits))
    # Results in another script may be a translation, but seldom from a `suspect` engine for a Latin query.
    comparable = [term for term in rest if _script(term) in (*scripts, "DIGIT", "LATIN" if suspect else "")]
    titles = "".join(hit.title for hit in hits)
    shared = _shared_characters(words, titles)
    if suspect and shared and len(shared) >= 3 and len(shared.intersection(titles)) <= len(shared) / 3:
        return "off_topic"
    # Two ways of writing Chinese characters have too few pairs in common to go by.
    if shared is not None or all(map(str.isdecimal, comparable)):
        telling = [term for term in rest if not term.isdecimal()] or first
        is_mentioned = not telling or any(any(results.mentions(term)) for term in telling)
        return "on_topic" if is_mentioned or not suspect else "unsure"
    found = {term: results.mentions(term) for term in comparable}
    # One more word, or a result or two, is too little to tell a decoy from a loose match.
    if len(hits) < 3 or (len(comparable) == 1 and not suspect):
        return "on_topic" if has_first or any(map(any, found.values())) else "off_topic"
    wanted = min(sum(map(_expected_weight, comparable)), ENOUGH_WEIGHT)
    shares = [min(1, sum(_weight(term) for term in found if found[term][at]) / wanted) for at in range(len(hits))]
    is_excused = has_first and not suspect and not STOP_WORDS.issuperset(first)
    if fmean(shares) >= MEAN_SHARE * (LENIENCY if is_excused else 1) or fmean(sorted(shares)[-3:]) >= BEST_SHARE:
        return "on_topic"
    # The first word may be a name, and the others translated or put another way.
    return "unsure" if is_excused else "off_topic"


def mentions_nothing(query: str, hits: Sequence[Hit]) -> bool:
    """Whether no result has any telling word of the query. An index that matches by meaning need pass only this."""
    wanted = [term for term in terms(_OPERATOR.sub(" ", query)) if term not in STOP_WORDS]
    results = _Results(hits, wanted)
    return bool(hits and wanted) and not any(any(results.mentions(term)) for term in wanted)


def withheld(hits: Sequence[Hit]) -> Failure:
    """The failure for hits that are not passed on. It shows what they were, in case the verdict is wrong."""
    examples = "; ".join(f"“{one_line(hit.title, 60)}” ({one_line(hit.url, 100)})" for hit in hits[:2])
    return Failure(
        "off_topic",
        f"Its {len(hits)} results look unrelated to the query and were withheld, such as {examples}. "
        "If these are what you meant, search with their words.",
    )


class _Results:
    """The words of a page of results, in which to look for a query's terms."""

    def __init__(self, hits: Sequence[Hit], query_terms: list[str]) -> None:
        texts = [fold(f"{hit.title} {hit.snippet} {unquote(hit.url.partition('://')[2])}") for hit in hits]
        self._unspaced = [text.replace(" ", "") for text in texts]
        self._words = [set(terms(text)) for text in texts]
        self._vocabulary: set[str] = set().union(*self._words)
        self._neighbours = list(itertools.pairwise(query_terms))

    def mentions(self, term: str) -> list[bool]:
        """For each result, whether it has the term: as it is, inside a compound, inflected or spelt correctly."""
        # What the query writes as two words, a page may write as one: "ha noi", "Hanoi".
        forms = {term, *("".join(pair) for pair in self._neighbours if term in pair), *self._variants(term)}
        is_long = len(term) > 4 and not term.isdecimal()
        return [
            not forms.isdisjoint(words) or (is_long and term in text)
            for text, words in zip(self._unspaced, self._words, strict=True)
        ]

    def _variants(self, term: str) -> set[str]:
        if len(term) < 4 or term.isdecimal():
            return set()
        # The longer the word, the more of its ending may differ.
        stem = term[: max(4, len(term) - 3)]
        longest = len(term) + (3 if len(term) > 6 else 0)
        alike = [word for word in self._vocabulary if word[0] == term[0]]
        return {
            *(word for word in alike if word.startswith(stem) and len(word) <= longest),
            *(word for word in alike if word.startswith(term) and len(word) <= len(term) + 3),
            *(word for word in alike if sorted(word) == sorted(term)),
            *(difflib.get_close_matches(term, self._vocabulary, cutoff=0.8) if len(term) > 4 else ()),
        }


def _split(query: str) -> tuple[list[str], list[str]]:
    """The terms of the first word, and the distinctive terms of the others."""
    words = [found for word in query.split() if (found := terms(word))]
    if not words:
        return [], []
    first, others = words[0], [term for word in words[1:] for term in word]
    if _script(first[-1]) in _UNSPACED and _script(first[-1]) != "HANGUL":
        first, others = first[:1], first[1:] + others
    telling = (term for term in others if term not in STOP_WORDS and term not in first)
    return first, list(dict.fromkeys(term for term in telling if len(term) > 1))[:60]


def _weight(term: str) -> int:
    if term.isdecimal():
        return 2
    return 5 if _script(term) in _UNSPACED else min(len(term), MAX_WORD_WEIGHT)


def _expected_weight(term: str) -> float:
    """Every other pair of characters straddles two words, and no result can be expected to have it."""
    return _weight(term) * (0.6 if _script(term) in _UNSPACED else 1)


def _script(text: str) -> str:
    name = unicodedata.name(text[-1] if text[0].isdecimal() else text[0], "").partition(" ")[0]
    return _SAME_SCRIPT.get(name, name)


def _scripts(text: str) -> set[str]:
    """The scripts in which a fair part of the text is written, by its size in UTF-8."""
    sizes: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        sizes[_script(letter)] += count * len(letter.encode())
    return {script for script, size in sizes.items() if size >= sizes.total() / 4}


def _keeps_to_site(query: str, hits: Sequence[Hit]) -> bool:
    """An engine that obeyed `site:` has read the query."""
    sites = tuple(f".{site.lower().removeprefix('www.')}" for site in _SITE.findall(query))
    return all(f".{host_of(hit.url)}".endswith(sites) for hit in hits)


def _shared_characters(query: str, titles: str) -> set[str] | None:
    """Where query and results write Chinese characters in different ways, those of the query that are alike in both."""
    theirs = min(_HAN_SETS, key=lambda character_set: share_outside(character_set, titles))
    if not _HAN.search(titles) or share_outside(theirs, query) <= 0.2:
        return None
    return {character for character in _HAN.findall(query) if not share_outside(theirs, character)}
