"""Boosted decision trees as flat arrays, all walked at once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.html.model.shape import Floats, Indices

_SAMPLES_PER_PASS = 512


@dataclass(frozen=True)
class Forest:
    """A node's right child follows its left one. A leaf is its own left child, and nothing passes its threshold."""

    roots: Indices
    feature: Indices
    threshold: NDArray[np.float32]
    left: Indices
    value: Floats
    depth: int

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """`numbers` has the threshold of each inner node and the value of each leaf."""
        left, numbers = np.array(data["left"], np.intp), np.array(data["numbers"])
        is_leaf = left == 0
        return cls(
            roots=np.array(data["roots"], np.intp),
            feature=np.array(data["feature"], np.intp),
            threshold=np.where(is_leaf, np.inf, numbers).astype(np.float32),
            left=np.arange(len(left)) + left,
            value=np.where(is_leaf, numbers, 0),
            depth=data["depth"],
        )

    def predict(self, rows: NDArray[np.float32], deadline: Deadline | None = None) -> Floats:
        """The probability for each sample. `rows` has one row for each feature and one column for each sample."""
        sums = [np.zeros(0)]
        for start in range(0, rows.shape[1], _SAMPLES_PER_PASS):
            if deadline:
                deadline.check("choosing the page's main content")
            sums.append(self._sums(rows[:, start : start + _SAMPLES_PER_PASS]))
        probabilities: Floats = 1 / (1 + np.exp(-np.concatenate(sums)))
        return probabilities

    def _sums(self, rows: NDArray[np.float32]) -> Floats:
        values = rows.T.ravel()
        offsets = np.arange(0, len(values), len(rows))[:, None]
        nodes = self.left[self.roots] + (self.threshold[self.roots] < rows[self.feature[self.roots]].T)
        # No index is out of range, and a `take` that need not raise is a third quicker.
        for _ in range(self.depth - 1):
            places = self.feature.take(nodes, mode="wrap")
            places += offsets
            goes_right = values.take(places, mode="wrap") > self.threshold.take(nodes, mode="wrap")
            nodes = self.left.take(nodes, mode="wrap")
            nodes += goes_right
        sums: Floats = self.value.take(nodes, mode="wrap").sum(axis=1)
        return sums
