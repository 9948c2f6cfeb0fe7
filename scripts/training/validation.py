"""Runs the data's own scorer so that each page is read by a model for which no stage saw the page's site."""

import argparse
import importlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from agentwebsearch.extracting.html.model import scoring
from training.corpus import SavedPage, folds_by_site
from training.examples import Example
from training.stages import train

FOLDS = 6
"""As many as the manuals have generators."""
SUITES = ("mixed", "articles", "multilingual", "manuals", "planted", "code", "prices")


def cross_validate(
    scorer: Path, data: Path, pages: Sequence[SavedPage], examples: Sequence[Example]
) -> Iterator[tuple[str, dict[str, float]]]:
    folds = folds_by_site(pages, FOLDS)
    models = []
    for fold in range(FOLDS):
        print(f"Fold {fold + 1} of {FOLDS}", file=sys.stderr)
        models.append(scoring.Model.from_data(train([one for one in examples if folds[one.page.site] != fold])))
    return score(scorer, data, {(page.set_name, page.truth["id"]): models[folds[page.site]] for page in pages})


def score(
    scorer: Path, data: Path, models: dict[tuple[str, str], scoring.Model]
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each suite's figures. `models` has the one to use for each set's name and page's id."""
    sys.path.append(str(scorer.parent))
    suites = importlib.import_module(scorer.stem)
    all_pages = suites.pages

    def pages(options: argparse.Namespace, name: str) -> Iterator[tuple[dict[str, Any], bytes]]:
        for truth, body in all_pages(options, name):
            with mock.patch.object(scoring, "shipped_model", return_value=models[name, truth["id"]]):
                yield truth, body

    with mock.patch.object(suites, "pages", pages):
        for suite in SUITES:
            options = argparse.Namespace(data=data, system="agentwebsearch", every=1, verbose=False)
            yield suite, getattr(suites, suite)(options)
