"""Finding a quote in a text. Typography may differ; words and figures may not."""

import re
from collections.abc import Iterator
from functools import cached_property

from agentwebsearch.core.text import UNSPACED, fold
from agentwebsearch.researching.comparing import NEGATION

_LONGEST_TEXT = 2_000_000
_LONGEST_OMISSION = 400
_MOST_TRIES = 50
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]")
_OMISSION = re.compile(r"\[?(?:\.\s?){3,}\]?|\[?…+\]?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# A sign that changes what a figure means is a token too.
_TOKEN = re.compile(
    rf"(?:(?<![\w%)])-)?\d+(?:[.,:]\d+)*|[{UNSPACED}%$€£¥<>]|(?:(?![{UNSPACED}\d_])[\w\u0900-\u0963\u0970-\u0dff])+"
)
_MARKS = str.maketrans({"−": "-", "’": "'", "\xad": ""})


class SearchableText:
    def __init__(self, text: str) -> None:
        self._text = text[:_LONGEST_TEXT]

    def has(self, quote: str) -> bool:
        """An ellipsis may stand for a short omission, but not for a negation.

        >>> page = SearchableText("The toll—for cars—is not €10.50.")
        >>> [page.has(quote) for quote in ("the toll ... is not € 10.50", "is not €10", "The toll … €10.50")]
        [True, False, False]
        """
        parts = [part for part in map(_spelled, _OMISSION.split(quote)) if part.strip()]
        ends = [start + len(parts[0]) - 1 for start in self._starts(parts[0], 0, len(self._tokens))] if parts else []
        for part in parts[1:]:
            reached = {
                start + len(part) - 1
                for end in ends
                for start in self._starts(part, end, end + _LONGEST_OMISSION + len(part))
                if not NEGATION.search(self._tokens[end:start])
            }
            ends = sorted(reached)[:_MOST_TRIES]
        return bool(ends)

    @cached_property
    def _tokens(self) -> str:
        return _spelled(self._text)

    def _starts(self, part: str, first: int, last: int) -> Iterator[int]:
        for _ in range(_MOST_TRIES):
            if (first := self._tokens.find(part, first, last)) < 0:
                return
            yield first
            first += 1


def _spelled(text: str) -> str:
    """Its tokens, each between spaces, so that a match begins and ends with a whole one."""
    plain = _THOUSANDS.sub("", _FOOTNOTE.sub(" ", fold(text))).translate(_MARKS).replace("n't", " not")
    return f" {' '.join(_TOKEN.findall(plain))} "
