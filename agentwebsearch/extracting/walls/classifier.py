"""Which kind of notice a sentence is, if any: logistic regression over its words, their stems and pairs of them.

`scripts/train_notice_model.py` writes the weights.
"""

import functools
import json
import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, Self

MODEL_FILE = "classifier.json"
UNITS = 10
"""Weights are stored as whole tenths."""

_STEM = 5
_LEAST_FEATURES = 6


def features_of(words: Sequence[str]) -> set[str]:
    """A word's beginning and end stand in for its other forms, and for the parts of a compound."""
    stems = [word[:_STEM] for word in words]
    found = {*stems, *map(" ".join, pairwise(stems))}
    for word in words:
        if len(word) > _STEM:
            found.update((word, f"{word[:4]}-", f"-{word[-_STEM:]}"))
        elif len(word) > 3 and not word.isascii():
            found.update((f"{word[:3]}-", f"-{word[-3:]}"))
        elif len(word) > 3:
            found.add(f"{word[:4]}-")
    # Where a character is a word, it takes three to make a phrase.
    triples = zip(words, words[1:], words[2:], strict=False)
    found.update(a + b + c for a, b, c in triples if len(b) == 1 and len(a) == len(c) == 1 and not b.isascii())
    return found


def scale_of(feature_count: int) -> float:
    """Unknown words count too: they dilute the known ones, so a strange sentence is no notice."""
    return float((feature_count + _LEAST_FEATURES) ** -0.5)


@dataclass(frozen=True)
class Classifier:
    rows: dict[str, int]
    weights: dict[str, Sequence[int]]
    """For each kind, the weight in each row, and then a zero."""
    bias: dict[str, float]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Each kind lists its weights that are not zero, and the steps from one's row to the next."""
        rows = {feature: row for row, feature in enumerate(data["features"].split(","))}
        weights: dict[str, Sequence[int]] = {}
        for kind, stored in data["kinds"].items():
            weights[kind] = column = array("h", [0]) * (len(rows) + 1)
            for row, weight in zip(accumulate(stored["steps"]), stored["weights"], strict=True):
                column[row] = weight
        return cls(rows, weights, {kind: stored["bias"] for kind, stored in data["kinds"].items()})

    def probabilities(self, words: Sequence[str]) -> dict[str, float]:
        features = features_of(words)
        # With the last row twice, the getter gives a tuple even if no feature is known.
        known = itemgetter(-1, -1, *(row for row in map(self.rows.get, features) if row is not None))
        scale = scale_of(len(features)) / UNITS
        odds = {kind: math.exp(sum(known(column)) * scale + self.bias[kind]) for kind, column in self.weights.items()}
        total = sum(odds.values())
        return {kind: odd / total for kind, odd in odds.items()}


@functools.cache
def shipped_classifier() -> Classifier:
    return Classifier.from_data(json.loads(resources.files(__package__).joinpath(MODEL_FILE).read_bytes()))
