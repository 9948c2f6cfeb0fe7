"""From a page to its main region and each block's probability of being content. Training takes the same steps."""

import functools
import json
from dataclasses import dataclass
from importlib import resources
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.html import article
from agentwebsearch.extracting.html.blocks import Layout
from agentwebsearch.extracting.html.model import context, features, furniture
from agentwebsearch.extracting.html.model.forest import Forest
from agentwebsearch.extracting.html.model.region import Region
from agentwebsearch.extracting.html.model.shape import Floats, Mask, Shape
from agentwebsearch.extracting.html.model.words import PageWords, WordScores
from agentwebsearch.extracting.html.page import ParsedPage

Rows = NDArray[np.float32]

MODEL_FILE = "weights.json"
_WORTH_A_SECOND_LOOK = 0.05
_WORTH_OFFERING = 0.25
_SURE = 0.8
_DOUBTFUL_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Description:
    """The features of a page's blocks that need no model."""

    layout: Layout
    shape: Shape
    words: PageWords
    rows: Rows

    @classmethod
    def of(cls, page: ParsedPage, title: str | None) -> Self:
        shape, words = Shape(page.layout), PageWords(page.layout)
        columns = features.block_features(page, shape, words, title)
        return cls(page.layout, shape, words, features.matrix(columns, shape.count))

    def first_rows(self, scores: WordScores) -> Rows:
        return np.concatenate((self.rows, features.matrix(context.word_features(self.shape, scores), self.shape.count)))


class FirstPass:
    """A first reading of every block, from which the main region is found."""

    def __init__(self, description: Description, scores: WordScores, rows: Rows, probabilities: Floats) -> None:
        self.description, self.scores, self.rows, self.probabilities = description, scores, rows, probabilities
        shape, words = description.shape, description.words
        self.region = Region.find(description.layout, shape, words, probabilities)
        self.has_evidence = furniture.has_evidence(shape, words, scores, self.region, probabilities)
        self.candidates: Mask = np.where(self.region.blocks, self.has_evidence, probabilities > _WORTH_A_SECOND_LOOK)
        """The blocks that the second pass decides: the rest stay if they are in the region, and go if not."""

    def page_rows(self) -> Rows:
        """The page as one sample: the mean of its likely content's features, and of all its blocks'."""
        weights = self.probabilities * self.description.shape.length
        likely = (self.rows * (weights / weights.sum()).astype(np.float32)).sum(axis=1)
        return np.concatenate((likely, self.rows.mean(axis=1)))[:, None]

    def second_rows(self, kinds: dict[str, float]) -> Rows:
        shape = self.description.shape
        columns = {
            **context.context_features(shape, self.probabilities, self._votes(kinds["article"])),
            **context.region_features(shape, self.region, self.scores),
            **kinds,
        }
        return np.concatenate((self.rows, features.matrix(columns, shape.count)))

    def _votes(self, article_probability: float) -> Floats:
        """For an article's likely blocks, 1 if trafilatura keeps it and -1 if not; 0 where it was not asked."""
        votes = np.zeros(len(self.probabilities))
        offered = np.flatnonzero(self.probabilities > _WORTH_OFFERING)
        if article_probability < 0.5 or not 1 < len(offered) <= article.MAX_BLOCKS:
            return votes
        # trafilatura takes a quarter of an article's time, so it is not asked where the model is sure of the text.
        is_doubtful = self.candidates & (self.probabilities < _SURE)
        if np.average(is_doubtful[offered], weights=self.description.shape.length[offered]) > _DOUBTFUL_SHARE:
            votes[offered] = -1
            votes[list(article.read_article(self.description.layout, offered.tolist()))] = 1
        return votes


@dataclass(frozen=True)
class Prediction:
    first: FirstPass
    probabilities: Floats
    kinds: dict[str, float]
    """The probability that the page is an `article`, a `thread`, a `listing` and a `manual`."""


@dataclass(frozen=True)
class Model:
    lexicons: dict[str, dict[str, float]]
    first: Forest
    kinds: dict[str, Forest]
    second: Forest

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        kinds = {kind: Forest.from_data(forest) for kind, forest in data["kinds"].items()}
        return cls(data["lexicons"], Forest.from_data(data["first"]), kinds, Forest.from_data(data["second"]))

    def predict(self, description: Description, deadline: Deadline | None = None) -> Prediction:
        scores = description.words.scores(self.lexicons)
        rows = description.first_rows(scores)
        first = FirstPass(description, scores, rows, self.first.predict(rows, deadline))
        whole = first.page_rows()
        kinds = {kind: float(forest.predict(whole)[0]) for kind, forest in self.kinds.items()}
        probabilities = first.probabilities.copy()
        probabilities[first.candidates] = self.second.predict(first.second_rows(kinds)[:, first.candidates], deadline)
        return Prediction(first, probabilities, kinds)


@functools.cache
def shipped_model() -> Model:
    return Model.from_data(json.loads(resources.files(__package__).joinpath(MODEL_FILE).read_bytes()))
