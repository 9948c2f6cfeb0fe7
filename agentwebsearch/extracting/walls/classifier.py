"""Which kind of notice a sentence is, if any: logistic regression over its words, their stems and pairs of them.

`scripts/train_notice_model.py` writes the weights. This module needs numpy, so it is imported late.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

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
    kinds: tuple[str, ...]
    rows: dict[str, int]
    weights: NDArray[np.float32]
    """Whole numbers, so that their sum is the same in any order."""
    bias: NDArray[np.float64]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Each kind lists its weights that are not zero, and the steps from one's row to the next."""
        rows = {feature: row for row, feature in enumerate(data["features"].split("|"))}
        weights = np.zeros((len(rows), len(data["kinds"])), np.float32)
        for column, kind in enumerate(data["kinds"].values()):
            weights[np.cumsum(kind["steps"], dtype=np.intp), column] = kind["weights"]
        bias = np.array([kind["bias"] for kind in data["kinds"].values()], np.float64)
        return cls(tuple(data["kinds"]), rows, weights, bias)

    def probabilities(self, words: Sequence[str]) -> dict[str, float]:
        features = features_of(words)
        known = [row for row in map(self.rows.get, features) if row is not None]
        scale = scale_of(len(features)) / UNITS
        odds = np.exp(np.add.reduce(self.weights.take(known, axis=0)) * scale + self.bias).tolist()
        total = sum(odds)
        return {kind: odd / total for kind, odd in zip(self.kinds, odds, strict=True)}


@functools.cache
def shipped_classifier() -> Classifier:
    return Classifier.from_data(json.loads(resources.files(__package__).joinpath(MODEL_FILE).read_bytes()))
