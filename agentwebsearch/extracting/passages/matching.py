"""How well texts answer a query, in any script.

BM25 over short runs of letters, which needs no stemmer, stop words or word splitter: a run shared by two forms of a
word matches both, and what is common on the page counts for little. Only the query is split; the texts are searched.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import CJK, HANGUL, UNSPACED, fold, ngrams
from agentwebsearch.extracting.passages.occurrences import Integers, count_occurrences

ScoreArray = NDArray[np.float64]

# Features times characters. Past this, only some features of a long query are looked for in a huge text.
_MAX_WORK = 2 * 10**9
_SATURATION = 0.9
_LENGTH_PENALTY = 0.5
_STOP_WORD_WEIGHT = 0.75
_MIN_RESPELT = 7
_MAX_RESPELT = 3
_SYLLABIC = CJK + HANGUL
_WORD = re.compile(f"([{_SYLLABIC}]+)|([{UNSPACED}]+)|[^\\s{_SYLLABIC}{UNSPACED}]+")
_UNSPACED_EDGE = re.compile(f"[{_SYLLABIC}{UNSPACED}]+")
# What folding leaves apart although writers use one for the other; the last are Devanagari's dot and nasal signs.
_SAME_LETTERS = {**dict(zip("ıđłøىیةک", "idloييهك", strict=True)), "\u093c": "", "\u0901": "\u0902"}
_SYMBOL_SUFFIX = re.compile(r"(?<=[a-z])(?:\+\+|#)(?!\w)")


class _Letters(dict[int, str]):
    """A translation table that keeps letters, marks and digits. It fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            self[code] = str(unicodedata.digit(character))
        else:
            self[code] = character if category[0] in "LMN" else "" if category == "Cf" else " "
        return self[code]


def _normalised(texts: Sequence[str]) -> list[str]:
    """Each text folded, with spaces round its words and for its punctuation."""
    letters = _Letters(str.maketrans(_SAME_LETTERS))
    normalised = []
    for text in texts:
        folded = fold(text)
        if "++" in folded or "#" in folded:
            folded = _SYMBOL_SUFFIX.sub(lambda suffix: "sharp" if suffix[0] == "#" else "plusplus", folded)
        if not folded.isascii():
            folded = _UNSPACED_EDGE.sub(r" \g<0> ", folded)
        normalised.append(f" {folded.translate(letters)} ")
    return normalised


class NormalisedTexts:
    """The texts of one page, ready for any number of queries."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = _normalised(texts)
        self.joined = "".join(self.texts)
        self.lengths = np.array([len(text) for text in self.texts])


class Word:
    """A word of the query, or a run of a script that has no spaces."""

    def __init__(self, match: re.Match[str]) -> None:
        self.text = text = match[0]
        self.spaced = not (match[1] or match[2])
        padded = f" {text} "
        if match[1]:
            self.features = [*ngrams(text, 1), *ngrams(text, 2)]
            self.proofs = ngrams(text, 2)
        elif match[2]:
            self.features = [*ngrams(text, 3), *ngrams(text, 4)]
            self.proofs = ngrams(text, 5)
        elif text.isdigit() or len(text) < 3:
            self.features = self.proofs = [padded[:40]]
        else:
            self.features = [*ngrams(padded, 3), *ngrams(padded, 4), padded[:40]]
            stem = min(7, math.ceil(len(text) * 0.7))
            self.proofs = ngrams(text, stem) if stem > 4 else [f" {text[:4]}", f"{text[-4:]} "]
        # A long word says more than a short one, but not in proportion to its many runs.
        self.weight = (3 / len(self.features)) ** 0.5 if self.spaced else 1.0
        if text in STOP_WORDS:
            self.weight *= _STOP_WORD_WEIGHT


class Matcher:
    """One query against the texts of one page."""

    def __init__(self, query: str, texts: Sequence[str] | NormalisedTexts) -> None:
        texts = texts if isinstance(texts, NormalisedTexts) else NormalisedTexts(texts)
        self._texts, self._joined, self._lengths = texts.texts, texts.joined, texts.lengths
        self._words = [Word(match) for match in _WORD.finditer(_normalised([query])[0])]
        features = dict(self._features())
        thinning = len(features) * len(self._joined) // _MAX_WORK + 1
        proofs = [proof for word in self._words for proof in word.proofs]
        self._needles = list(dict.fromkeys([*list(features)[::thinning], *proofs]))
        self._holders, self._found, self._counts = count_occurrences(
            self._needles, self._joined, np.cumsum(self._lengths)
        )
        self._importance = np.array([features.get(needle, 0.0) for needle in self._needles])
        self._proven = {self._needles[needle] for needle in np.flatnonzero(np.bincount(self._found))}
        self._weights = self._weights_among(len(self._texts), self._found)

    def scores(self) -> ScoreArray:
        """A score for each text."""
        return _bm25(self._holders, self._weights[self._found], self._counts, self._lengths)

    def group_scores(self, groups: Sequence[int]) -> ScoreArray:
        """For each text, the score of all those of its group together. Groups are numbered from 0 without gaps."""
        group_of = np.array(groups)
        keys, merged = np.unique(group_of[self._holders] * len(self._needles) + self._found, return_inverse=True)
        holders, found = np.divmod(keys, len(self._needles))
        lengths = np.bincount(group_of, self._lengths)
        weights = self._weights_among(len(lengths), found)[found]
        return _bm25(holders, weights, np.bincount(merged, self._counts), lengths).take(group_of)

    def closeness(self, index: int) -> float:
        """The weight of the query that is found within about one sentence of a text."""
        text = self._texts[index]
        found = self._found[slice(*np.searchsorted(self._holders, [index, index + 1]))]
        present = [(self._needles[needle], float(self._weights[needle])) for needle in found]
        step = max(10, len(text) // 50, 2 * sum(len(word.text) + 1 for word in self._words) // 3)
        windows = (text[at : at + 4 * step] for at in range(0, max(1, len(text) - 3 * step), step))
        return max(sum(weight for needle, weight in present if needle in window) for window in windows)

    def has_topic_word(self, groups: Sequence[int]) -> NDArray[np.bool_]:
        """For each text, whether its group has a form of a word of the query, and not only letters or stop words."""
        group_of = np.array(groups)
        has_word = np.zeros(len(groups), np.bool_)
        for holders in self.word_holders.values():
            has_word[group_of[holders]] = True
        return has_word.take(group_of)

    def word_counts(self) -> dict[str, int]:
        return {word: len(holders) for word, holders in self.word_holders.items()}

    @cached_property
    def word_holders(self) -> dict[str, Integers]:
        """For each word of the query but its stop words, the texts that have a form of it."""
        numbers = {needle: number for number, needle in enumerate(self._needles)}
        order = np.argsort(self._found, kind="stable")
        holders = np.split(self._holders[order], np.searchsorted(self._found[order], range(1, len(numbers))))
        found = {}
        for word in self._topic_words:
            # A run of a script without spaces is many words, so its pieces stand for them.
            for name, proofs in [(word.text, word.proofs)] if word.spaced else [(one, [one]) for one in word.proofs]:
                found[name] = np.unique(np.concatenate([holders[numbers[proof]] for proof in proofs]))
        return found

    @property
    def _topic_words(self) -> list[Word]:
        return [word for word in self._words if word.text not in STOP_WORDS] or self._words

    def missing_words(self) -> list[str]:
        """The words of the query of which no form is in any text."""
        return list(dict.fromkeys(word.text for word in self._words if not self._is_found(word)))

    def respellings(self) -> list[str]:
        """Words of the texts that differ from a long missing word only by swapped or doubled letters."""
        found: list[str] = []
        missing = [word for word in self.missing_words() if _MIN_RESPELT <= len(word) <= 30 and word.isalpha()]
        for word in missing[:_MAX_RESPELT]:
            alike = re.finditer(f" ({word[0]}[{word}]{{{len(word) - 3},{len(word) - 1}}}{word[-1]})(?= )", self._joined)
            found += itertools.islice((match[1] for match in alike if set(match[1]) == set(word)), 1)
        return found

    def found_share(self) -> float:
        """How much of the query, by letters, is in the texts; 0 when that is only particles among longer words."""
        words = self._topic_words
        found = [word for word in words if self._is_found(word)]
        if len(found) < len(words) and all(self._is_particle(word) for word in found):
            return 0.0
        return sum(len(word.text) for word in found) / max(1, sum(len(word.text) for word in words))

    def _is_found(self, word: Word) -> bool:
        return not self._proven.isdisjoint(word.proofs)

    def _is_particle(self, word: Word) -> bool:
        is_short = word.spaced and len(word.text) <= 3 and not word.text.isdigit()
        return is_short and self._joined.count(f" {word.text} ") > max(2, len(self._joined) // 2000)

    def _features(self) -> Iterator[tuple[str, float]]:
        for word in self._words:
            yield from ((feature, word.weight) for feature in word.features)
        for first, second in itertools.pairwise(self._words):
            if first.spaced and second.spaced:
                yield f"{first.text[-4:]} {second.text[:4]}", 1.0

    def _weights_among(self, texts: int, found: Integers) -> ScoreArray:
        holders = np.bincount(found, minlength=len(self._needles))
        weights: ScoreArray = self._importance * np.log1p((texts - holders + 0.5) / (holders + 0.5))
        return weights


def _bm25(holders: Integers, weights: ScoreArray, counts: NDArray[Any], lengths: NDArray[Any]) -> ScoreArray:
    # A very short text gets no advantage: a lone word is seldom the answer.
    relative = np.maximum(lengths / lengths.mean(), 0.5)
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative)
    gains = weights * counts * (_SATURATION + 1) / (counts + damping[holders])
    return np.bincount(holders, gains, len(lengths)).astype(np.float64)
