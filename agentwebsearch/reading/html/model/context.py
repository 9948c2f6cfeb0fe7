"""Features made from what earlier steps of the model concluded."""

import numpy as np

from agentwebsearch.reading.html.model.features import Columns
from agentwebsearch.reading.html.model.shape import LEVELS, Floats, Shape, latest, shifted


def word_features(shape: Shape, box_scores: Floats, near_scores: Floats, inline: Floats, text: Floats) -> Columns:
    """What the learned weights of words say: of all the boxes around a block, of the nearest, and of its text."""
    near = np.bincount(shape.group_of_box, near_scores)
    around = np.round(shape.over_boxes(box_scores * shape.box_is_part), 4)
    total = around + near[shape.levels[0]] + near[shape.levels[1]] + inline + text
    section = latest(shape.heading_level > 0)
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


def context_features(shape: Shape, chances: Floats, votes: Floats) -> Columns:
    """For the second pass: what the first, and trafilatura, made of the blocks around each block."""
    mass = chances * shape.length
    total = mass.sum() + 1
    in_groups, length = shape.in_groups(mass), shape.in_groups(shape.length)
    places = np.arange(shape.count)
    is_sure = (chances > 0.5) & (shape.plain > 50)
    section = latest(shape.heading_level > 0)
    is_core = in_groups / total > 0.7
    core_depth = shape.over_groups(is_core)
    columns: Columns = {
        "chance": chances,
        "vote": votes,
        "chance_and_vote": np.log(chances / (1 - chances)) + votes,
        "vote-1": shifted(votes, -1),
        "vote+1": shifted(votes, 1),
        "page_votes": float((votes * mass).sum() / total),
        "votes_before": np.cumsum((votes > 0) * mass) / total,
        "votes_after": np.cumsum(((votes > 0) * mass)[::-1])[::-1] / total,
        "chance_relative": chances / (np.average(chances, weights=mass + 1e-6)),
        "mass": float(total),
        "mass_share": float(total / shape.length.sum()),
        "page_sureness": float(np.average(chances, weights=mass + 1e-6)),
        "mass_before": (np.cumsum(mass) - mass) / total,
        "mass_after": (total - np.cumsum(mass)) / total,
        "since_sure": places - shifted(latest(is_sure), -1),
        "until_sure": (places - shifted(latest(is_sure[::-1]), -1))[::-1],
        "path_chance": (np.bincount(shape.path, mass) / np.bincount(shape.path, shape.length))[shape.path],
        "path_mass": np.bincount(shape.path, mass)[shape.path] / total,
        "section_chance": np.bincount(section, mass)[section] / np.bincount(section, shape.length)[section],
        "heading_chance": chances[section],
        "outside_mass_core": is_core.sum() - core_depth,
        "inside_mass_core": shape.over_groups(~is_core),
        "best_copy": chances - np.bincount(shape.wording, chances)[shape.wording],
    }
    for by in (-2, -1, 1, 2):
        columns[f"chance{by:+}"] = shifted(chances, by)
    for before, after in ((4, 0), (0, 4), (12, 12)):
        nearby = shape.nearby(shape.length, before, after)
        columns[f"chance_near{before}_{after}"] = shape.nearby(mass, before, after) / (nearby + 1)
    for level in range(1, LEVELS):
        groups = shape.levels[level]
        columns[f"chance{level}"] = (in_groups[groups] - mass) / (length[groups] - shape.length + 1)
        columns[f"mass{level}"] = in_groups[groups] / total
    return columns
