"""Fits the model's stages in turn. Each learns from what the one before says of sites that it has not seen."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from agentwebsearch.extracting.html.model.forest import Forest
from agentwebsearch.extracting.html.model.scoring import FirstPass, Rows
from agentwebsearch.extracting.html.model.shape import Floats, Mask
from training.corpus import folds_by_site
from training.examples import Example
from training.forests import fit_forest
from training.lexicons import LexiconFitter

Fitted = TypeVar("Fitted")
Result = TypeVar("Result")

INNER_FOLDS = 4
MISS_COST = 3
"""In the loss, a word of content that is missed weighs as much as so many words of furniture that are kept."""
_BLOCK_TREES = {"min_data_in_leaf": 60, "feature_fraction": 0.25, "lambda_l2": 100, "min_sum_hessian_in_leaf": 20}
_BLOCK_TREES |= {"max_depth": 6, "num_leaves": 32}
FIRST = {**_BLOCK_TREES, "num_iterations": 45, "learning_rate": 0.2}
SECOND = {**_BLOCK_TREES, "num_iterations": 110, "learning_rate": 0.1}
KIND = {"num_iterations": 60, "learning_rate": 0.15, "max_depth": 3, "min_data_in_leaf": 10, "feature_fraction": 0.2}
KINDS = {
    "article": ("article",),
    "thread": ("forum",),
    "listing": ("listing", "collection"),
    "manual": ("documentation",),
}


def train(examples: Sequence[Example]) -> dict[str, Any]:
    lexicons, scores = _stage(
        examples, LexiconFitter(examples).fit, lambda fitted, example: example.description.words.scores(fitted)
    )
    rows = {example: example.description.first_rows(scores[example]) for example in examples}
    first, probabilities = _forest_stage(examples, rows, lambda part: fit_blocks(part, rows, FIRST))
    passes = {one: FirstPass(one.description, scores[one], rows[one], probabilities[one]) for one in examples}
    page_rows = {example: passes[example].page_rows() for example in examples}
    kinds = {
        kind: _forest_stage(examples, page_rows, lambda part, kind=kind: fit_kind(part, page_rows, kind))
        for kind in KINDS
    }
    second_rows = {
        example: passes[example].second_rows({kind: float(stage[1][example][0]) for kind, stage in kinds.items()})
        for example in examples
    }
    second = fit_blocks(examples, second_rows, SECOND, {example: passes[example].candidates for example in examples})
    return {
        "lexicons": lexicons,
        "first": first,
        "kinds": {kind: stage[0] for kind, stage in kinds.items()},
        "second": second,
    }


def _stage(
    examples: Sequence[Example], fit: Callable[[Sequence[Example]], Fitted], apply: Callable[[Fitted, Example], Result]
) -> tuple[Fitted, dict[Example, Result]]:
    """The stage fitted to all the examples, and each example's result from a fit without its site."""
    of_site = folds_by_site((example.page for example in examples), INNER_FOLDS, "inner")
    folds = {example: of_site[example.page.site] for example in examples}
    results = {}
    for fold in range(INNER_FOLDS):
        fitted = fit([example for example in examples if folds[example] != fold])
        results.update({example: apply(fitted, example) for example in examples if folds[example] == fold})
    return fit(examples), results


def _forest_stage(
    examples: Sequence[Example], rows: dict[Example, Rows], fit: Callable[[Sequence[Example]], dict[str, Any]]
) -> tuple[dict[str, Any], dict[Example, Floats]]:
    def fit_and_load(part: Sequence[Example]) -> tuple[dict[str, Any], Forest]:
        data = fit(part)
        return data, Forest.from_data(data)

    (data, _), results = _stage(examples, fit_and_load, lambda fitted, example: fitted[1].predict(rows[example]))
    return data, results


def fit_kind(examples: Sequence[Example], rows: dict[Example, Rows], kind: str) -> dict[str, Any]:
    labels = np.array([float(example.page.kind in KINDS[kind]) for example in examples])
    return fit_forest(np.hstack([rows[example] for example in examples]), labels, np.ones(len(examples)), KIND)


def fit_blocks(
    examples: Sequence[Example],
    rows: dict[Example, Rows],
    settings: dict[str, float],
    candidates: dict[Example, Mask] | None = None,
) -> dict[str, Any]:
    columns, labels, weights = [], [], []
    for example in examples:
        drawn, drawn_weights = example.sample
        if candidates:
            is_candidate = candidates[example][drawn]
            drawn, drawn_weights = drawn[is_candidate], drawn_weights[is_candidate]
        columns.append(rows[example][:, drawn])
        labels.append(example.labels[drawn])
        weights.append(drawn_weights)
    shares = np.concatenate(labels)
    costs = MISS_COST * shares + 1 - shares
    return fit_forest(np.hstack(columns), MISS_COST * shares / costs, np.concatenate(weights) * costs, settings)
