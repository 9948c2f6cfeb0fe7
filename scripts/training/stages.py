"""Fits the model's stages in turn. Each learns from what the one before says of sites that it has not seen."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from agentwebsearch.reading.html import parse
from agentwebsearch.reading.html.model.forest import Forest
from agentwebsearch.reading.html.model.scoring import WORTH_A_SECOND_LOOK, Rows, article_votes
from agentwebsearch.reading.html.model.shape import Floats
from training.examples import Example
from training.forests import fit_forest
from training.lexicons import LexiconFitter

Fitted = TypeVar("Fitted")
Result = TypeVar("Result")

INNER_FOLDS = 4
_BLOCK_TREES = {"min_data_in_leaf": 60, "feature_fraction": 0.25, "lambda_l2": 50}
FIRST = {**_BLOCK_TREES, "num_iterations": 45, "learning_rate": 0.2, "max_depth": 6, "num_leaves": 32}
SECOND = {**_BLOCK_TREES, "num_iterations": 120, "learning_rate": 0.065, "max_depth": 6, "num_leaves": 32}
KIND = {"num_iterations": 100, "learning_rate": 0.1, "max_depth": 3, "min_data_in_leaf": 10, "feature_fraction": 0.2}
_KINDS = {"article": "article", "thread": "forum"}


def train(examples: Sequence[Example]) -> dict[str, Any]:
    lexicons, first_rows = _stage(
        examples, LexiconFitter(examples).fit, lambda fitted, example: example.description.first_rows(fitted)
    )
    first, chances = _forest_stage(examples, first_rows, lambda part: _fit_blocks(part, first_rows, FIRST))
    page_rows = {example: example.description.page_rows(first_rows[example], chances[example]) for example in examples}
    kinds, kind_chances = {}, {}
    for kind, page_type in _KINDS.items():
        kinds[kind], kind_chances[kind] = _kind_stage(examples, page_rows, page_type)
    second_rows = {}
    for example in examples:
        of_kind = {kind: float(kind_chances[kind][example][0]) for kind in _KINDS}
        layout = parse(example.page.html(), example.page.url).layout
        votes = article_votes(layout, chances[example], of_kind["article"])
        second_rows[example] = example.description.second_rows(first_rows[example], chances[example], votes, of_kind)
    second = _fit_blocks(examples, second_rows, SECOND, chances)
    return {"lexicons": lexicons, "first": first, "kinds": kinds, "second": second}


def _stage(
    examples: Sequence[Example], fit: Callable[[Sequence[Example]], Fitted], apply: Callable[[Fitted, Example], Result]
) -> tuple[Fitted, dict[Example, Result]]:
    """The stage fitted to all the examples, and each example's result from a fit without its site."""
    folds = {example: example.page.fold(INNER_FOLDS, "inner") for example in examples}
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

    (data, _), chances = _stage(examples, fit_and_load, lambda fitted, example: fitted[1].chances(rows[example]))
    return data, chances


def _kind_stage(
    examples: Sequence[Example], rows: dict[Example, Rows], page_type: str
) -> tuple[dict[str, Any], dict[Example, Floats]]:
    def fit(part: Sequence[Example]) -> dict[str, Any]:
        labels = np.array([float(example.page.kind == page_type) for example in part])
        return fit_forest(np.hstack([rows[example] for example in part]), labels, np.ones(len(part)), KIND)

    return _forest_stage(examples, rows, fit)


def _fit_blocks(
    examples: Sequence[Example],
    rows: dict[Example, Rows],
    settings: dict[str, float],
    first_chances: dict[Example, Floats] | None = None,
) -> dict[str, Any]:
    columns, labels, weights = [], [], []
    for example in examples:
        drawn, drawn_weights = example.sample()
        if first_chances:
            is_open = first_chances[example][drawn] > WORTH_A_SECOND_LOOK
            drawn, drawn_weights = drawn[is_open], drawn_weights[is_open]
        columns.append(rows[example][:, drawn])
        labels.append(example.labels[drawn])
        weights.append(drawn_weights)
    return fit_forest(np.hstack(columns), np.concatenate(labels), np.concatenate(weights), settings)
