"""From a page to each block's chance of being main content. Training goes through the same steps."""

import functools
import json
from dataclasses import dataclass
from importlib import resources
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.html import article
from agentwebsearch.reading.html.blocks import Layout
from agentwebsearch.reading.html.model import context, features
from agentwebsearch.reading.html.model.forest import Forest
from agentwebsearch.reading.html.model.shape import Floats, Indices, Shape
from agentwebsearch.reading.html.model.words import Bags, PageWords
from agentwebsearch.reading.html.page import ParsedPage

Rows = NDArray[np.float32]

MODEL_FILE = "weights.json"
WORTH_A_SECOND_LOOK = 0.02
WORTH_OFFERING = 0.15
_SURE = 0.8
_DOUBTFUL_SHARE = 0.1
LEXICONS = ("around", "near", "inline", "text")


@dataclass(frozen=True)
class Description:
    """What can be said of a page's blocks without a model."""

    shape: Shape
    words: PageWords
    rows: Rows

    @classmethod
    def of(cls, page: ParsedPage, title: str | None) -> Self:
        shape, words = Shape(page.layout), PageWords.of(page.layout)
        return cls(shape, words, features.matrix(features.block_features(page, shape, words, title), shape.count))

    def first_rows(self, lexicons: dict[str, dict[str, float]]) -> Rows:
        bags = (self.words.boxes, self.words.boxes, self.words.inline, self.words.texts)
        scores = [_weighed(bag, lexicons[name]) for bag, name in zip(bags, LEXICONS, strict=True)]
        return np.concatenate(
            (self.rows, features.matrix(context.word_features(self.shape, *scores), self.shape.count))
        )

    def page_rows(self, first_rows: Rows, chances: Floats) -> Rows:
        """The page as one sample: the mean of its likely content's features, and of all its blocks'."""
        weights = chances * self.shape.length
        likely = (first_rows * (weights / weights.sum()).astype(np.float32)).sum(axis=1)
        return np.concatenate((likely, first_rows.mean(axis=1)))[:, None]

    def second_rows(self, first_rows: Rows, chances: Floats, votes: Floats, kinds: dict[str, float]) -> Rows:
        columns = {**context.context_features(self.shape, chances, votes), **kinds}
        return np.concatenate((first_rows, features.matrix(columns, self.shape.count)))


def _weighed(bags: Bags, weights: dict[str, float]) -> Floats:
    each = np.fromiter(map(weights.get, bags.words, repeat(0.0)), np.float64, len(bags.words))
    return np.bincount(bags.owners, each * bags.shares, bags.count).astype(np.float64)[bags.bag_of]


def article_votes(layout: Layout, chances: Floats, article_chance: float) -> Floats:
    """trafilatura's word on the likely blocks of an article: 1 to keep, -1 to drop, 0 where it was not asked."""
    votes = np.zeros(len(chances))
    offered = np.flatnonzero(chances > WORTH_OFFERING)
    if article_chance > 0.5 and 1 < len(offered) <= article.MAX_BLOCKS and _is_in_doubt(layout, chances, offered):
        votes[offered] = -1
        votes[list(article.read_article(layout, offered.tolist()))] = 1
    return votes


def _is_in_doubt(layout: Layout, chances: Floats, offered: Indices) -> bool:
    """trafilatura takes a quarter of an article's time, so it is not asked where the model is sure of the text."""
    lengths = [len(layout.blocks[at].text) for at in offered.tolist()]
    return bool(np.average(chances[offered] < _SURE, weights=lengths) > _DOUBTFUL_SHARE)


@dataclass(frozen=True)
class Scores:
    shape: Shape
    chances: Floats
    kinds: dict[str, float]
    """The chance that the page is an `article`, and that it is a `thread`."""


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

    def score(self, page: ParsedPage, title: str | None, deadline: Deadline | None = None) -> Scores:
        description = Description.of(page, title)
        rows = description.first_rows(self.lexicons)
        chances = self.first.chances(rows, deadline)
        whole = description.page_rows(rows, chances)
        kinds = {kind: float(forest.chances(whole)[0]) for kind, forest in self.kinds.items()}
        votes = article_votes(page.layout, chances, kinds["article"])
        open_cases = chances > WORTH_A_SECOND_LOOK
        rows = description.second_rows(rows, chances, votes, kinds)
        chances[open_cases] = self.second.chances(rows[:, open_cases], deadline)
        return Scores(description.shape, chances, kinds)


@functools.cache
def shipped_model() -> Model:
    return Model.from_data(json.loads(resources.files(__package__).joinpath(MODEL_FILE).read_bytes()))
