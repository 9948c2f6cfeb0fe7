"""Weights for words, by logistic regression over a block's own words and the names of the boxes around it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse, special

from agentwebsearch.extracting.html.model.shape import Floats
from agentwebsearch.extracting.html.model.words import Bags, WordScores
from training.examples import Example

LEXICONS = WordScores._fields
_MIN_SITES = {"boxes": 12, "inline": 10, "texts": 15}
"""A word must be in use on so many sites, which keeps any one site's names out of the model."""
_BAGS = dict(zip(LEXICONS, ("boxes", "boxes", "inline", "texts"), strict=True))
_PENALTIES = dict(zip(LEXICONS, (180, 180, 90, 60), strict=True))
_SMALLEST_WEIGHT = 0.01


class LexiconFitter:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._vocabularies = {kind: _vocabulary(examples, kind) for kind in _MIN_SITES}
        self._designs = {example: self._design(example) for example in examples}

    def fit(self, examples: Sequence[Example]) -> dict[str, dict[str, float]]:
        design = sparse.vstack([self._designs[example] for example in examples]).tocsr()
        labels = np.concatenate([example.labels[example.sample[0]] for example in examples])
        weights = np.concatenate([example.sample[1] for example in examples])
        sizes = [len(self._vocabularies[_BAGS[name]]) for name in LEXICONS]
        penalties = np.repeat([*_PENALTIES.values(), 0.01], [*sizes, design.shape[1] - sum(sizes)])

        def loss_and_slope(coefficients: Floats) -> tuple[float, Floats]:
            odds = design @ coefficients
            loss = (weights * (np.logaddexp(0, odds) - labels * odds)).sum() + (penalties * coefficients**2).sum() / 2
            return loss, design.T @ (weights * (special.expit(odds) - labels)) + penalties * coefficients

        start = np.zeros(design.shape[1])
        fitted = optimize.minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
        return {
            name: {
                word: round(weight, 3)
                for word, weight in zip(self._vocabularies[_BAGS[name]], part.tolist(), strict=True)
                if abs(weight) >= _SMALLEST_WEIGHT
            }
            for name, part in zip(LEXICONS, np.split(fitted, np.cumsum(sizes)), strict=False)
        }

    def _design(self, example: Example) -> sparse.csr_matrix:
        shape, words = example.description.shape, example.description.words
        drawn = example.sample[0]
        boxes, inline, texts = (_counts(getattr(words, kind), self._vocabularies[kind]) for kind in _MIN_SITES)
        is_around = (shape.box_first <= drawn[:, None]) & (drawn[:, None] < shape.box_end) & shape.box_is_part
        is_near = sum(shape.group_of_box == shape.levels[level][drawn, None] for level in (0, 1))
        # With these beside them, the words need only explain what length and links do not.
        basics = np.column_stack((np.log1p(shape.length) / 3, shape.link_share, shape.prose > 0, np.ones(shape.count)))
        parts = [sparse.csr_matrix(is_around) @ boxes, sparse.csr_matrix(is_near) @ boxes, inline[drawn], texts[drawn]]
        return sparse.hstack([*parts, 5 * basics[drawn]]).tocsr()


def _vocabulary(examples: Sequence[Example], kind: str) -> dict[str, int]:
    sites = defaultdict(set)
    for example in examples:
        site = example.page.site
        for word in set(getattr(example.description.words, kind).words):
            sites[word].add(site)
    common = sorted(word for word, users in sites.items() if len(users) >= _MIN_SITES[kind] and word.isprintable())
    return {word: number for number, word in enumerate(common)}


def _counts(bags: Bags, vocabulary: dict[str, int]) -> sparse.csr_matrix:
    numbers = np.array([vocabulary.get(word, -1) for word in bags.words], np.intp)
    known = numbers >= 0
    entries = (bags.shares[known], (bags.owners[known], numbers[known]))
    return sparse.csr_matrix(entries, shape=(bags.count, len(vocabulary)))[bags.bag_of]
