"""What a question is about, as terms to look for."""

import re

from agentwebsearch.core.text import fold, terms
from agentwebsearch.researching.language.lexicon import VOCABULARY, Language, is_unspaced, language_of, listed
from agentwebsearch.researching.language.statement import Statement

_INSTRUCTIONS = frozenset(listed(VOCABULARY["instructions"]))
_ASKS_FOR_FIGURE = re.compile("|".join(rf"(?<![a-z]){phrase}" for phrase in listed(VOCABULARY["asking_for_figures"])))
_DOTTED_NUMBER = re.compile(r"(?<!\d)\d++(?:\.\d++)+")
_WRITTEN_WORD = re.compile(r"[^\s,;:!?()\[\]{}\"“”«»，。、；：？！]+")
_ANCHORING_SHARE = 0.6


class Topic:
    def __init__(self, question: str) -> None:
        self.language = language_of(question)
        self.terms = asked_terms(question, self.language) or frozenset(terms(question))
        self.wants_figure = bool(_ASKS_FOR_FIGURE.search(fold(question)))

    def is_self_contained(self, statement: Statement) -> bool:
        """Whether a sentence from a page says what it is about. "The battery lasts 30 hours" may be about anything."""
        named = self.terms & content_terms(statement.text, self.language)
        is_specific = bool(statement.names) or len(statement.words) >= 6
        return not statement.opens_with_pronoun and (is_specific or len(named) >= len(self.terms) * _ANCHORING_SHARE)


def content_terms(text: str, language: Language) -> frozenset[str]:
    """
    >>> from agentwebsearch.researching.language.lexicon import ENGLISH
    >>> sorted(content_terms("The prices of Python 3.12", ENGLISH))
    ['3.12', 'cost', 'python']
    """
    words = terms(_DOTTED_NUMBER.sub(" ", text))
    meanings = (language.meaning(word) for word in words if word not in language.function)
    return frozenset((*meanings, *_DOTTED_NUMBER.findall(text)))


def asked_terms(text: str, language: Language) -> frozenset[str]:
    """The terms of a question or an angle, without those that only ask."""
    return content_terms(" ".join(keywords(text, language)), language)


def keywords(text: str, language: Language) -> list[str]:
    """The words worth searching for, as they are written.

    >>> from agentwebsearch.researching.language.lexicon import ENGLISH
    >>> keywords("Look for the failure modes of Node.js, and assess C++.", ENGLISH)
    ['failure', 'modes', 'Node.js', 'C++']
    """
    if is_unspaced(text):
        # A lone character may be part of a word; only a longer entry surely is a word of its own.
        asking = [word for word in (*language.function, *_INSTRUCTIONS) if len(word) > 1 and is_unspaced(word)]
        text = re.sub("|".join([*sorted(asking, key=len, reverse=True), "[的吗嗎呢]", "[\u3041-\u309f]+"]), " ", text)
    words = [word.strip(".'’-") for word in _WRITTEN_WORD.findall(text)]
    ignored = language.function | _INSTRUCTIONS
    return list(dict.fromkeys(word for word in words if not ignored.issuperset(terms(word)) or _is_acronym(word)))


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()
