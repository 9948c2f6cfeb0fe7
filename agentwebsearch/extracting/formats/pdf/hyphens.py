"""Whether a hyphen at a line's end belongs to the word, by how the document spells its words elsewhere."""

import itertools
import re
from collections.abc import Iterable

from agentwebsearch.extracting.formats.pdf.geometry import LINE_END_HYPHEN

_WORD = re.compile(rf"[^\W\d_]+(?:[-{LINE_END_HYPHEN}][^\W\d_]+)*")
_FIRST_WORD = re.compile(r"([^\W\d_]*)(-?)")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "och", "og", "eller"})
_PREFIXES = frozenset({"self", "non", "well", "cross", "half"})


class Spelling:
    def __init__(self, texts: Iterable[str]) -> None:
        tokens: set[str] = set()
        for text in texts:
            tokens.update(text.lower().split())
        self._words = {word for word in _WORD.findall(" ".join(tokens)) if LINE_END_HYPHEN not in word}
        for compound in [word.split("-") for word in self._words if "-" in word]:
            self._words.update(map("-".join, itertools.pairwise(compound)))

    def resolved(self, text: str) -> str:
        first, *others = text.split(LINE_END_HYPHEN)
        parts = [first]
        for part in others:
            parts += [self._joint(parts[-1][-40:], part[:40]), part]
        return "".join(parts)

    def _joint(self, before: str, after: str) -> str:
        backwards, forwards = _FIRST_WORD.match(before[::-1]), _FIRST_WORD.match(after)
        assert backwards
        assert forwards
        head, tail = backwards[1][::-1].lower(), forwards[1].lower()
        if f"{head}-{tail}" in self._words:
            return "-"
        if head + tail in self._words:
            return ""
        if tail in _CONJUNCTIONS and len(head) > 3 and (head in self._words or len(tail) > 2):
            return "- "  # As in "short- and long-term".
        are_words = min(len(head), len(tail)) > 2 and head in self._words and tail in self._words
        if len(tail) > 4 and tail.endswith("ed") and len(head) > 5 and head in self._words:
            return "-"  # As in "placebo-controlled".
        changes_case = after[:1].isupper() != before[-1:].isupper()
        return "-" if are_words or changes_case or head in _PREFIXES or len(head) == 1 else ""
