"""A query as terms to look for in short texts, such as link labels, titles and addresses.

Only the query is stemmed. Each term is a pattern, so that a site's many texts need no more than folding.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import DENSE, fold, terms

MAX_TERMS = 24
INSIDE_WORD = 0.5
"""How much it counts when a word is only part of a longer one, as `ignore` is of `gitignore`."""

_MAX_TERM_CHARS = 100
_LEAST_CHARS_INSIDE = 4
_TOKEN = re.compile(r'"([^"]+)"|“([^“”]+)”|(?<![\w-])(--?[A-Za-z][\w-]*|\\[A-Za-z]+)|([^\W_]\w*(?:\+\+|#(?!\w))|\w+)')
_IDENTIFIER = re.compile(r"(?=.*[A-Za-z])(?:.*(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[+#]).*|(?=.*\d).{4,})", re.ASCII)
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WORD_END = r"[^\W\d_]{0,4}"
_SHORT_WORD_END = r"e?s?|ie[sd]|[^\W\d_]?(?:ed|ing)"


@dataclass(frozen=True)
class Term:
    text: str
    """As typed for an `exact` term, else folded."""
    kind: Literal["word", "exact", "part", "pair"]
    """`exact` is an identifier, flag or quoted phrase; `part` is a word inside one; `pair` is two words in a row."""
    pattern: re.Pattern[str] = field(repr=False)
    ending: re.Pattern[str] | None = field(default=None, repr=False)
    """What may follow the stem of a word."""

    def matches(self, folded: str) -> Iterator[tuple[int, float]]:
        """Where the term is in a folded text, and how much each place counts: 1, or `INSIDE_WORD`."""
        for match in self.pattern.finditer(folded):
            start, end = match.span()
            if self.ending is None or (not folded[start - 1 : start].isalpha() and self.ending.match(folded, end)):
                yield start, 1.0
            elif end - start >= _LEAST_CHARS_INSIDE:
                yield start, INSIDE_WORD

    def strength_in(self, folded: str) -> float:
        """That of its best place among the first few; 0 if it is absent."""
        return max((strength for _, strength in itertools.islice(self.matches(folded), 20)), default=0.0)


def query_terms(query: str) -> list[Term]:
    """Without repeats, and without stop words unless there is nothing else.

    >>> [(term.text, term.kind) for term in query_terms("the max_size of logs")]
    [('max_size', 'exact'), ('logs', 'word'), ('max', 'part'), ('size', 'part')]
    """
    main: list[Term] = []
    parts: list[Term] = []
    words: list[str] = []
    for token in _TOKEN.finditer(query):
        text = (token[1] or token[2] or token[0]).strip()[:_MAX_TERM_CHARS]
        if terms(text) and (not token[4] or (text.isascii() and _IDENTIFIER.fullmatch(text))):
            main.append(_exact(text))
            inner = terms(" ".join(_NAME_PART.findall(text)) if text.isascii() else text)
            parts += [_word(word, "part") for word in inner if len(word) > 2 and word not in {*STOP_WORDS, fold(text)}]
            words.append(fold(text))
        else:
            main += [_word(word, "word") for word in terms(text)]
            words += terms(text)
    main = [term for term in main if term.kind == "exact" or term.text not in STOP_WORDS] or main
    pairs = [
        _pair(first, second)
        for first, second in itertools.pairwise(words[: 2 * MAX_TERMS])
        if not (STOP_WORDS & {first, second} or DENSE.search(first + second))
    ]
    distinct: dict[str, Term] = {}
    for term in (*main[:MAX_TERMS], *parts[: MAX_TERMS // 2], *pairs[: MAX_TERMS // 2]):
        distinct.setdefault(term.pattern.pattern, term)
    return list(distinct.values())


def stems(word: str) -> set[str]:
    """What the stemmers of search indexes make of an English word."""
    return {_stem(word, "english"), _stem(word, "porter")}


def _stem(word: str, algorithm: str = "english") -> str:
    import snowballstemmer

    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer(algorithm).stemWord(word))


def _beginning(word: str) -> str:
    """What the forms of a folded word begin with."""
    word = word[:_MAX_TERM_CHARS]
    if not word.isascii():
        return word if DENSE.search(word) else word[: max(4, len(word) - 2)]
    beginning = word[: sum(itertools.takewhile(bool, map(str.__eq__, word, _stem(word))))]
    return beginning if len(beginning) >= 3 else word


def _word(word: str, kind: Literal["word", "part"]) -> Term:
    beginning = _beginning(word)
    if DENSE.search(word):
        return Term(word, kind, re.compile(re.escape(beginning)))
    if word.isdecimal():
        return Term(word, kind, re.compile(rf"{beginning}(?<!\d{beginning})(?!\d)"))
    others = _WORD_END if len(beginning) > 4 or len(word) > len(beginning) + 1 else _SHORT_WORD_END
    ending = re.compile(rf"(?:{re.escape(word[len(beginning) :])}|{others})(?![^\W\d_])")
    return Term(word, kind, re.compile(re.escape(beginning)), ending)


def _exact(text: str) -> Term:
    # The literal comes before the look-behind, because a pattern that opens with one is searched for far more quickly.
    first, *others = map(re.escape, fold(text).split())
    edge = "" if DENSE.search(text) else r"[\w-]" if text.startswith("-") else r"\w"
    before, after = (f"(?<!{edge}{first})", f"(?!{edge})") if edge else ("", "")
    before = "" if text.startswith("\\") else before
    return Term(text, "exact", re.compile(first + before + "".join(rf"\s+{word}" for word in others) + after))


def _pair(first: str, second: str) -> Term:
    left, right = re.escape(_beginning(first)), re.escape(_beginning(second))
    return Term(
        f"{first} {second}", "pair", re.compile(rf"{left}(?<![^\W_]{left})[^\W_]{{0,5}}[-_ .:#/]{{0,2}}{right}")
    )
