"""The evidence that a block inside the main region is furniture. Without any, the block stays."""

import numpy as np

from agentwebsearch.extracting.html.model.region import Region
from agentwebsearch.extracting.html.model.shape import TO_FILE, Floats, Mask, Shape
from agentwebsearch.extracting.html.model.words import FURNITURE_ROLES, PageWords, WordScores, role_bits

_NOTE = role_bits("note")
_ASIDE = role_bits("aside")
_TELLING_WORDS = -0.12
_TELLING_NAMES = -0.5
_COMMON_SHARE = 0.7
_MOST_BLOCKS_IN_FORM = 15


def has_evidence(shape: Shape, words: PageWords, scores: WordScores, region: Region, probabilities: Floats) -> Mask:
    is_named = _has_furniture_name(shape, words, scores, region, probabilities * shape.length * region.blocks)
    return is_named | _is_mostly_links(shape, region) | _is_form(shape, region) | _has_furniture_words(shape, scores)


def _has_furniture_name(shape: Shape, words: PageWords, scores: WordScores, region: Region, content: Floats) -> Mask:
    """In a box called `share`, `related` or the like. A name that most of the content has too says nothing."""
    box_roles = np.where(words.box_roles & _NOTE, words.box_roles & ~_ASIDE, words.box_roles)
    has_role = shape.roles_around(box_roles, region.inner_boxes, FURNITURE_ROLES) > 0
    has_role |= words.inline_roles >> np.arange(FURNITURE_ROLES)[:, None] & 1 > 0
    marks = np.vstack((has_role, shape.over_boxes(region.inner_boxes & (scores.around < _TELLING_NAMES)) > 0))
    is_named: Mask = marks[(marks * content).sum(axis=1) < _COMMON_SHARE * content.sum()].any(axis=0)
    return is_named


def _is_mostly_links(shape: Shape, region: Region) -> Mask:
    """Mostly links, or part of a box that is. Links to files are downloads, and do not count."""
    linked = shape.length * shape.link_share * (shape.link_target != TO_FILE)
    is_menu = region.inner_boxes[shape.outer_box] & (shape.in_groups(linked) > shape.group_length / 2)
    is_linked: Mask = (shape.over_groups(is_menu) > 0) | (linked > shape.length / 2)
    return is_linked


def _is_form(shape: Shape, region: Region) -> Mask:
    is_small = shape.box_end - shape.box_first < _MOST_BLOCKS_IN_FORM
    return (shape.control_share > 0.5) | (shape.over_boxes(region.inner_boxes & is_small & (shape.box_fields > 0)) > 0)


def _has_furniture_words(shape: Shape, scores: WordScores) -> Mask:
    """In words that furniture uses, such as "read more", or under a heading in such words."""
    is_worded = scores.text < _TELLING_WORDS
    is_under_heading: Mask = (is_worded & (shape.heading_level > 0))[shape.section]
    return is_worded | is_under_heading
