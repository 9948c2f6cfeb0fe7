"""Finds hundreds of short strings in a long text in one pass, by walking a trie at all positions at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.intp]

_CHUNK_CHARS = 2**19


def count_occurrences(needles: Sequence[str], text: str, ends: Integers) -> tuple[Integers, Integers, Integers]:
    """For each part of the text that holds a needle: the part, the needle and how often. `ends` delimits the parts.

    >>> [found.tolist() for found in count_occurrences(["ab", "b"], "abab b", np.array([5, 6]))]
    [[0, 0, 1], [0, 1, 1], [2, 2, 1]]
    """
    trie = _Trie(needles)
    keys, counts, start = [np.empty(0, np.intp)], [np.empty(0, np.intp)], 0
    while start < len(text):
        end = int(ends[min(int(np.searchsorted(ends, start + _CHUNK_CHARS)), len(ends) - 1)])
        places, found = trie.find(text[start:end])
        parts = np.searchsorted(ends, places + start, side="right")
        chunk_keys, chunk_counts = np.unique(parts * len(needles) + found, return_counts=True)
        keys.append(chunk_keys)
        counts.append(chunk_counts)
        start = end
    parts, found = np.divmod(np.concatenate(keys), max(1, len(needles)))
    return parts, found, np.concatenate(counts)


class _Trie:
    """State 0 is the dead end and 1 the root; letter 0 is any character that no needle has."""

    def __init__(self, needles: Sequence[str]) -> None:
        letters = {letter: number for number, letter in enumerate(set("".join(needles)), 1)}
        states = {"": 1}
        for needle in needles:
            for length in range(1, len(needle) + 1):
                states.setdefault(needle[:length], len(states) + 1)
        self._letters = np.zeros(max(map(ord, letters), default=0) + 2, np.int32)
        self._letters[[ord(letter) for letter in letters]] = list(letters.values())
        self._next = np.zeros((len(states) + 1, len(letters) + 1), np.int32)
        for prefix, state in states.items():
            if prefix:
                self._next[states[prefix[:-1]], letters[prefix[-1]]] = state
        self._needles = np.full(len(states) + 1, -1, np.intp)
        self._needles[[states[needle] for needle in needles]] = range(len(needles))

    def find(self, text: str) -> tuple[Integers, Integers]:
        """Where each occurrence begins, and of which needle it is."""
        codes = np.frombuffer(f"{text}\U0010ffff".encode("utf-32-le", "replace"), "<u4")
        letters = self._letters.take(codes, mode="clip")
        states = self._next[1].take(letters)
        places, depth = np.arange(len(letters)), 0
        found_at, found = [], []
        while len(places):
            alive = np.flatnonzero(states)
            places, states, depth = places[alive], states[alive], depth + 1
            needles = self._needles.take(states)
            whole = np.flatnonzero(needles >= 0)
            found_at.append(places[whole])
            found.append(needles[whole])
            states = self._next[states, letters.take(places + depth)]
        return np.concatenate(found_at), np.concatenate(found)
