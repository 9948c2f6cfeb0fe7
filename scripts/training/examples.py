"""A saved page as training data: its blocks' features, labels and weights."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trafilatura

from agentwebsearch.extracting.html import ParsedPage, parse
from agentwebsearch.extracting.html.metadata import repeats_title, title_of
from agentwebsearch.extracting.html.model.scoring import Description
from agentwebsearch.extracting.html.model.shape import Floats, Indices, Mask, Shape
from training import corrections
from training.corpus import SavedPage
from training.labels import from_text, words
from training.planting import MARK, Planter

_PAGE_WEIGHTS = {"mixed": 100, "articles": 250, "multilingual": 100, "manuals": 150}
_MAX_BLOCK_SHARE = 0.15
_GUESSED_LABEL_WEIGHT = 0.4
_SNIPPET_WEIGHT = 0.06
_PLANTED_WEIGHT = 0.012


@dataclass(frozen=True, eq=False)
class Example:
    page: SavedPage
    description: Description
    labels: Floats
    weights: Floats

    @cached_property
    def sample(self) -> tuple[Indices, Floats]:
        """Blocks to train on, with weights. Most blocks are menu entries that weigh little, and few of those do."""
        shares = np.minimum(1, self.weights / np.where(self.labels > 0.5, 0.5, 0.7))
        drawn = np.flatnonzero(np.random.default_rng(_seed(self.page)).random(len(shares)) < shares)
        return drawn, self.weights[drawn] / shares[drawn]


def example_of(saved: SavedPage) -> Example | None:
    """None for a page that the model would never see, or whose reference text is not on it."""
    page = parse(saved.html(), saved.url)
    if not page.blocks or page.posts:
        return None
    if saved.set_name == "manuals":
        return _from_container(saved, page)
    reference = saved.truth.get("text") or trafilatura.extract(page.source, include_comments=False) or ""
    labels = from_text([block.text for block in page.blocks], reference)
    if _seed(saved) % 3 and reference and (markup := Planter(reference.split(), _seed(saved)).plant(page, labels)):
        page = parse(markup, saved.url)
        labels = from_text([block.text for block in page.blocks], reference)
    return _from_reference(saved, page, labels, len(words(reference)))


def _seed(saved: SavedPage) -> int:
    return zlib.crc32(saved.path.name.encode())


def _from_container(saved: SavedPage, page: ParsedPage) -> Example:
    """A manual's truth names its generator's container, and the navigation inside that."""
    description = Description.of(page, title_of(page))
    shape = description.shape
    is_content = _inside(page, shape, saved.truth["content"]) & ~_inside(page, shape, saved.truth["navigation"])
    counts = _word_counts(shape)
    # A root, so that the short entries of a long page still count.
    weights = np.minimum(np.sqrt(counts + 2) / np.sqrt(counts[is_content] + 2).sum(), _MAX_BLOCK_SHARE)
    return Example(saved, description, 1.0 * is_content, weights * _PAGE_WEIGHTS["manuals"])


def _from_reference(saved: SavedPage, page: ParsedPage, labels: Floats, wanted: int) -> Example | None:
    title = title_of(page)
    description = Description.of(page, title)
    shape = description.shape
    counts = _word_counts(shape)
    if (labels * counts).sum() < 0.25 * wanted:
        return None
    # A block weighs as much as it moves its page's F1.
    weights = np.minimum((counts + 2) / max(150, wanted), _MAX_BLOCK_SHARE)
    if "text" not in saved.truth:
        weights *= _GUESSED_LABEL_WEIGHT
        _apply_snippets(saved, shape, labels, weights)
    is_planted, is_sidebar = (_inside(page, shape, f'[{MARK}="{label}"]') for label in (1, 0))
    labels[is_sidebar] = 0
    weights[is_sidebar] /= max(1, 3 * weights[is_sidebar].sum())
    corrections.apply(saved.kind, description, labels, weights)
    labels[is_planted], weights[is_planted] = 1, _PLANTED_WEIGHT
    weights[[block.tag == "h1" and repeats_title(block, title) for block in page.blocks]] *= 0.1
    return Example(saved, description, labels, weights * _PAGE_WEIGHTS[saved.set_name])


def _word_counts(shape: Shape) -> Indices:
    return np.array([len(words(text)) for text in shape.texts])


def _inside(page: ParsedPage, shape: Shape, selector: str) -> Mask:
    selected = {node.mem_id for node in page.tree.css(selector)}
    return shape.over_boxes(np.array([box.node.mem_id in selected for box in page.layout.boxes])) > 0


def _apply_snippets(saved: SavedPage, shape: Shape, labels: Floats, weights: Floats) -> None:
    """This set labels only a few snippets of a page. They overrule trafilatura's reading, which labels the rest."""
    for label, side in enumerate(("without", "with")):
        for snippet in saved.truth[side]:
            holders = [at for at, text in enumerate(shape.texts) if " ".join(snippet.split()) in text]
            if len(holders) == 1 or (holders and not label):
                labels[holders] = label
                weights[holders] += _SNIPPET_WEIGHT / len(holders)
