"""What is known of a page before it is read: the words with which links and indexes name it."""

import bisect
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agentwebsearch.core.query_terms import Term
from agentwebsearch.core.text import fold

_MAX_MATCHES = 100_000


class Mention(NamedTuple):
    url: str
    name: str = ""
    """A link's label, a title, or an index's entry."""
    text: str = ""
    """The words beside it, a description, or the text of the section."""


@dataclass(frozen=True)
class WordIndex:
    """A generator's inverted index: the numbers in `urls` of the pages that have a word, or a stem."""

    urls: Sequence[str] = ()
    numbers: Mapping[str, Sequence[int]] = field(default_factory=dict)


class Found(NamedTuple):
    strength: float
    """1 for a whole word, less for a part of one."""
    times: int


class Texts:
    """Many texts, folded and joined, so that one search for a term covers them all."""

    def __init__(self, texts: Iterable[str]) -> None:
        folded = [fold(text) for text in texts]
        self.lengths = [len(text) for text in folded]
        self._starts = list(itertools.accumulate((length + 1 for length in self.lengths), initial=0))
        self._joined = "\0".join(folded)

    @property
    def chars(self) -> int:
        return len(self._joined)

    def find(self, term: Term) -> dict[int, Found]:
        """By the number of the text."""
        found: dict[int, Found] = {}
        for offset, strength in itertools.islice(term.matches(self._joined), _MAX_MATCHES):
            at = bisect.bisect_right(self._starts, offset) - 1
            known = found.get(at)
            found[at] = Found(max(strength, known.strength), known.times + 1) if known else Found(strength, 1)
        return found
