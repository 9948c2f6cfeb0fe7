"""Telling that two pages carry one text, as syndicated and scraped articles do."""

from agentwebsearch.text import terms

_SHINGLE_TERMS = 6
_CHARS_COMPARED = 60_000
_SHARE_IN_COMMON = 0.6
# Less than a paragraph in common is a quotation or a stock phrase.
_LEAST_IN_COMMON = 25


class Fingerprint:
    def __init__(self, text: str) -> None:
        words = terms(text[:_CHARS_COMPARED])
        self._shingles = frozenset(map(hash, zip(*(words[at:] for at in range(_SHINGLE_TERMS)), strict=False)))

    def matches(self, other: "Fingerprint") -> bool:
        """Whether most of the shorter text is in the longer, so that a trimmed or padded copy is still one."""
        shorter = min(len(self._shingles), len(other._shingles))
        return len(self._shingles & other._shingles) >= max(_LEAST_IN_COMMON, shorter * _SHARE_IN_COMMON)
