"""A saved page as training data: its blocks' features, labels and weights."""

import zlib
from dataclasses import dataclass

import numpy as np
import trafilatura

from agentwebsearch.reading.html import parse
from agentwebsearch.reading.html.metadata import repeats_title, title_of
from agentwebsearch.reading.html.model.scoring import Description
from agentwebsearch.reading.html.model.shape import Floats, Indices, Shape
from training.corpus import SavedPage
from training.labels import from_text, words

_PAGE_WEIGHTS = {"mixed": 100, "articles": 250, "multilingual": 100}
_MAX_BLOCK_SHARE = 0.15
_GUESSED_LABEL_WEIGHT = 0.4
_SNIPPET_WEIGHT = 0.06


@dataclass(frozen=True, eq=False)
class Example:
    page: SavedPage
    description: Description
    labels: Floats
    weights: Floats

    def sample(self) -> tuple[Indices, Floats]:
        """Blocks to train on, with weights. Most blocks are menu entries that weigh little, and few of those do."""
        chances = np.minimum(1, self.weights / np.where(self.labels > 0.5, 0.25, 0.7))
        draws = np.random.default_rng(zlib.crc32(self.page.path.name.encode())).random(len(chances))
        drawn = np.flatnonzero(draws < chances)
        return drawn, self.weights[drawn] / chances[drawn]


def example_of(saved: SavedPage) -> Example | None:
    """None for a page that the model would never see, or whose reference text is not on it."""
    html = saved.html()
    page = parse(html, saved.url)
    if not page.blocks or page.posts:
        return None
    title = title_of(page)
    description = Description.of(page, title)
    shape = description.shape
    reference = saved.truth.get("text") or trafilatura.extract(html, include_comments=False) or ""
    labels = from_text(shape.texts, reference)
    counts, wanted = np.array([len(words(text)) for text in shape.texts]), len(words(reference))
    if (labels * counts).sum() < 0.25 * wanted:
        return None
    # A block weighs as much as it moves its page's F1.
    weights = np.minimum((counts + 2) / max(150, wanted), _MAX_BLOCK_SHARE)
    if "text" not in saved.truth:
        weights *= _GUESSED_LABEL_WEIGHT
        _apply_snippets(saved, shape, labels, weights)
    if saved.kind in ("documentation", "forum"):
        weights[_past_a_cut(shape, labels)] = 0
    weights[[block.tag == "h1" and repeats_title(block, title) for block in page.blocks]] *= 0.1
    return Example(saved, description, labels, weights * _PAGE_WEIGHTS[saved.set_name])


def _apply_snippets(saved: SavedPage, shape: Shape, labels: Floats, weights: Floats) -> None:
    """This set labels only a few snippets of a page. They overrule trafilatura's reading, which labels the rest."""
    for label, side in enumerate(("without", "with")):
        for snippet in saved.truth[side]:
            holders = [at for at, text in enumerate(shape.texts) if " ".join(snippet.split()) in text]
            if len(holders) == 1 or (holders and not label):
                labels[holders] = label
                weights[holders] += _SNIPPET_WEIGHT / len(holders)


def _past_a_cut(shape: Shape, labels: Floats) -> Indices:
    """Some references stop partway through a manual or a thread. The rest of that template is not boilerplate."""
    is_content = labels > 0.5
    goes_on = ~is_content & (shape.prose > 0) & np.isin(shape.path, shape.path[is_content & (shape.prose > 0)])
    if shape.length[goes_on].sum() < 0.2 * shape.length[is_content].sum():
        return np.zeros(0, np.intp)
    places = np.flatnonzero(goes_on)
    between = np.arange(places[0], places[-1] + 1)
    return between[~is_content[between]]
