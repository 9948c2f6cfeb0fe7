"""Features made from what earlier steps of the model concluded."""

import numpy as np

from agentwebsearch.extracting.html.model.features import Columns
from agentwebsearch.extracting.html.model.region import Region
from agentwebsearch.extracting.html.model.shape import LEVELS, Floats, Shape, shifted
from agentwebsearch.extracting.html.model.words import WordScores


def word_features(shape: Shape, scores: WordScores) -> Columns:
    """What the learned weights of words say: of all the boxes around a block, of the nearest, and of its text."""
    inline, text = scores.inline, scores.text
    near = np.bincount(shape.group_of_box, scores.near)
    around = np.round(shape.over_boxes(scores.around * shape.box_is_part), 4)
    total = around + near[shape.levels[0]] + near[shape.levels[1]] + inline + text
    section = shape.section
    sizes = shape.end - shape.first
    text_in_groups = shape.in_groups(text) / sizes
    return {
        "names_around": around,
        "names_around_relative": around - np.average(around, weights=shape.prose + 0.01),
        "names_own": near[shape.levels[0]] + inline,
        "names1": near[shape.levels[1]],
        "names2": near[shape.levels[2]],
        "words": text,
        "words_and_names": total,
        "words_relative": total - np.average(total, weights=shape.prose + 0.01),
        "words_of_heading": text[section],
        "words-1": shifted(text, -1),
        "words+1": shifted(text, 1),
        "words1": text_in_groups[shape.levels[1]],
        "words2": text_in_groups[shape.levels[2]],
        "words_opening1": text[shape.first[shape.levels[1]]],
        "words_opening2": text[shape.first[shape.levels[2]]],
        "words_opening3": text[shape.first[shape.levels[3]]],
    }


def context_features(shape: Shape, probabilities: Floats, votes: Floats) -> Columns:
    """For the second pass: what the first, and trafilatura, made of the blocks around each block."""
    mass = probabilities * shape.length
    total = mass.sum() + 1
    in_groups, length = shape.in_groups(mass), shape.group_length
    is_sure = (probabilities > 0.7) & (shape.plain > 50)
    sure_before = np.cumsum(is_sure)
    section = shape.section
    # The groups whose own children are paragraphs of the content: what stands among those was put there by the author.
    own_paragraphs = np.bincount(shape.levels[1], is_sure, len(shape.first))
    columns: Columns = {
        "first": probabilities,
        "vote": votes,
        "first_and_vote": np.log(probabilities / (1 - probabilities)) + votes,
        "page_votes": float((votes * mass).sum() / total),
        "first_relative": probabilities / (np.average(probabilities, weights=mass + 1e-6)),
        "mass_share": float(total / shape.length.sum()),
        "page_sureness": float(np.average(probabilities, weights=mass + 1e-6)),
        "sure_before": np.minimum(sure_before - is_sure, 4),
        "sure_after": np.minimum(sure_before[-1] - sure_before, 4),
        "path_first": (np.bincount(shape.path, mass) / np.bincount(shape.path, shape.length))[shape.path],
        "path_mass": np.bincount(shape.path, mass)[shape.path] / total,
        "section_first": np.bincount(section, mass)[section] / np.bincount(section, shape.length)[section],
        "heading_first": probabilities[section],
        "best_copy": probabilities - np.bincount(shape.wording, probabilities)[shape.wording],
    }
    for by in (-2, -1, 1, 2):
        columns[f"first{by:+}"] = shifted(probabilities, by)
    for before, after in ((4, 0), (0, 4), (12, 12)):
        nearby = shape.nearby(shape.length, before, after)
        columns[f"first_near{before}_{after}"] = shape.nearby(mass, before, after) / (nearby + 1)
    for level in range(1, LEVELS):
        groups = shape.levels[level]
        columns[f"first{level}"] = (in_groups[groups] - mass) / (length[groups] - shape.length + 1)
        columns[f"mass{level}"] = in_groups[groups] / total
        columns[f"paragraphs{level}"] = np.minimum(own_paragraphs[groups], 5)
    return columns


def region_features(shape: Shape, region: Region, scores: WordScores) -> Columns:
    """Where a block stands in the main region, and what the boxes between the two are called."""
    is_inner = region.inner_boxes
    return {
        "in_region": region.blocks,
        "region_depth": shape.over_groups(is_inner[shape.outer_box]),
        "region_names": shape.over_boxes(scores.around * is_inner).round(4),
        "region_bad_names": shape.over_boxes(np.minimum(scores.around, 0) * is_inner).round(4),
        "region_links": float(1 - shape.plain[region.blocks].sum() / shape.length[region.blocks].sum()),
        "region_share": float(shape.length[region.blocks].sum() / shape.length.sum()),
    }
