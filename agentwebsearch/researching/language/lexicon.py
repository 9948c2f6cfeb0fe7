"""The word lists, and telling which language's apply to a sentence."""

import functools
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import resources
from typing import Any, TypeVar

import snowballstemmer

from agentwebsearch.core.languages import language_by_script
from agentwebsearch.core.text import HANGUL, UNSPACED, fold, normalized, terms

T = TypeVar("T")

LETTER = "[a-z\u00df-\u024f\u0370-\u052f\u05d0-\u05ea\u0621-\u064a\u0900-\u0963\u0970-\u0dff]"
"""A folded letter of the scripts in which a word ends only at a space or a mark."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LONGEST_STEMMED = 40
# A name in another script does not make a sentence foreign. Japanese comes before Chinese, whose characters it shares.
_SCRIPT_SHARES = dict.fromkeys(("ru", "ar", "hi", "ja", "zh", "ko", "th", "vi"), 0.1)


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath(name).read_text(encoding="utf-8"))


VOCABULARY = _load("vocabulary.toml")


def listed(words: str) -> list[str]:
    """The entries of a list, folded."""
    return [word.replace("_", " ") for word in fold(words).split()]


def by_form(table: Mapping[str, T]) -> dict[str, T]:
    """
    >>> by_form({"Mio|million": 6})
    {'mio': 6, 'million': 6}
    """
    return {form: value for forms, value in table.items() for form in listed(forms.replace("|", " "))}


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases; without any, one that never matches."""
    return "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))) or "(?!)"


def whole(pattern: str, letter: str = LETTER) -> str:
    """The pattern, where it does not begin or end inside a word."""
    edge = f"(?:(?<!{letter})|(?!{letter}))"
    return f"{edge}(?:{pattern}){edge}"


class Language:
    def __init__(self, code: str, table: Mapping[str, Any]) -> None:
        self.code = code
        self._table = table
        self.letter = f"[{HANGUL}]" if code == "ko" else LETTER
        self.decimal_comma: bool = table.get("decimal_comma", False)
        self.function = frozenset(self.words("function"))
        self.scales: dict[str, float] = by_form(table.get("scales", {}))

    def words(self, name: str) -> list[str]:
        return listed(self._table.get(name, ""))

    def search_words(self, name: str) -> list[str]:
        """As they are written, accents and all."""
        return [word.replace("_", " ") for word in self._table.get(name, "").split()]

    @functools.cache  # noqa: B019 (there is one instance for each language)
    def pattern(self, name: str) -> re.Pattern[str]:
        """Finds the entries of a list in folded text."""
        return re.compile(whole(any_of(self.words(name)), self.letter))

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The words for the numbers up to a hundred and for the hundreds, in all their inflections."""
        spelled: dict[str, float] = {}
        if self.scales:
            from unicode_rbnf import RbnfEngine

            engine = RbnfEngine.for_language(self.code)
            for number in (*range(100), *range(100, 1000, 100)):
                for text in engine.format_number(number).text_by_ruleset.values():
                    spelled[fold(text).replace("\xad", "").replace("-", " ")] = number
        return {**spelled, **by_form(self._table.get("numbers", {}))}

    def meaning(self, word: str) -> str:
        """What the forms of a folded word, and its listed synonyms, have in common."""
        stem = self._stem(word)
        return self._synonyms.get(stem, stem)

    @functools.cache  # noqa: B019
    def meanings(self, name: str) -> frozenset[str]:
        """Those of a list in the shared vocabulary."""
        return frozenset(map(self.meaning, listed(VOCABULARY[name])))

    @cached_property
    def opposites(self) -> frozenset[frozenset[str]]:
        return frozenset(frozenset(map(self.meaning, pair.split("|"))) for pair in listed(VOCABULARY["opposites"]))

    @cached_property
    def _synonyms(self) -> dict[str, str]:
        groups = [list(map(self._stem, group.split("|"))) for group in listed(VOCABULARY["synonyms"])]
        return {stem: group[0] for group in groups for stem in group}

    def _stem(self, word: str) -> str:
        is_stemmed = "stemmer" in self._table and len(word) <= _LONGEST_STEMMED
        return _stem(self._table["stemmer"], word) if is_stemmed else word


@functools.lru_cache(maxsize=20_000)
def _stem(algorithm: str, word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    stemmer = snowballstemmer.stemmer(algorithm)
    stem: str = stemmer.stemWord(word)
    # A Russian noun without an ending may look as if it had one, and must meet its other forms.
    return str(stemmer.stemWord(stem)) if algorithm == "russian" else stem


LANGUAGES = {code: Language(code, table) for code, table in _load("languages.toml").items()}
ENGLISH = LANGUAGES["en"]

_MARKERS = {
    language: language.function | {*language.words("negation"), *language.scales}
    for language in LANGUAGES.values()
    if language.code not in _SCRIPT_SHARES
}


def language_of(text: str) -> Language:
    """By its script, else by its function words. English stands in for a language that is not listed.

    >>> [language_of(text).code for text in ("Die Flut kommt", "La marea no sube", "潮は満ちる", "潮汐", "Tides peak")]
    ['de', 'es', 'ja', 'zh', 'en']
    """
    lowered = normalized("NFKC", text).lower()
    if code := language_by_script(lowered, _SCRIPT_SHARES | ({"ja": 0} if is_unspaced(lowered) else {})):
        return LANGUAGES[code]
    words = terms(text)
    return max(_MARKERS, key=lambda language: sum(word in _MARKERS[language] for word in words))


def is_unspaced(text: str) -> bool:
    """Whether much of the text is in a script without spaces between words."""
    return not text.isascii() and len(_UNSPACED.findall(text)) > len(text) / 4
