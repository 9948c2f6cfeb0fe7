"""From probabilities to a choice: all of the main region but its furniture, and whatever else is likely content."""

import numpy as np

from agentwebsearch.extracting.html.model import entries
from agentwebsearch.extracting.html.model.scoring import Description, Prediction
from agentwebsearch.extracting.html.model.shape import DIGIT, TO_FILE, Floats, Mask, Shape, latest, shifted
from agentwebsearch.extracting.html.model.words import role_bits

THRESHOLD = 0.65
"""The probability that a block with the marks of furniture needs to stay, on a page that the model is sure of."""
_SURENESS_POWER = 2.5
"""How fast the threshold falls with the model's doubt about the page as a whole."""
# What the threshold is multiplied by, for such blocks and on such pages. The less, the more stays.
_FOR_STRUCTURED = 0.2
_FOR_PROSE = 0.75
_FOR_LABELS = 1.2
_FOR_MANUALS = 0.2
_FOR_NON_ARTICLES = 0.85
_LEAST_FOR_SURE_FURNITURE = 0.4
_LEAST_IN_LANDMARK = 0.6
_LEAST_OUTSIDE_REGION = 0.4
_LEAST_FOR_FIGURES = 0.1

_FRAME = role_bits("footer", "overlay")
_NOTE = role_bits("note")
_CAROUSEL = role_bits("carousel")
_COMMENT = role_bits("comment")
_LEAD_REACH = 3
_LEAST_ARTICLE_LENGTH = 300
_MAX_THREAD_PROBABILITY = 0.05


def choose(prediction: Prediction) -> list[bool]:
    description, region = prediction.first.description, prediction.first.region
    shape, probabilities = description.shape, prediction.probabilities
    sureness = float(np.average(probabilities, weights=probabilities * shape.length))
    thresholds = _thresholds(prediction, sureness)
    is_lead = _leads(shape)
    factors = np.where(
        is_lead | _is_structured(prediction), _FOR_STRUCTURED, np.where(shape.prose, _FOR_PROSE, _FOR_LABELS)
    )
    is_likely = probabilities >= thresholds * factors
    is_sure = probabilities >= np.maximum(thresholds, _LEAST_OUTSIDE_REGION * sureness)
    inside = region.blocks & (is_likely | ~prediction.first.has_evidence)
    outside = ~region.blocks & ~region.sidebars & (is_sure | is_likely & is_lead)
    chosen = (inside | outside) & ~(_in_site_landmark(shape) & (probabilities < _LEAST_IN_LANDMARK * sureness))
    chosen &= ~_comments_on_article(prediction, chosen)
    chosen |= _rest_of_lists(shape, chosen)
    is_author = entries.authors(description, region.blocks, chosen)
    chosen |= is_author | entries.links_and_prices(description, chosen)
    chosen |= entries.dates_and_votes(description, region.blocks, is_author)
    chosen |= _figures_among(prediction, chosen)
    chosen |= entries.labels_and_values(shape, region.blocks, chosen)
    chosen = _with_headings(shape, region.blocks, probabilities / sureness, chosen) | is_author
    result: list[bool] = (chosen & ~_repeated_slides(description, chosen)).tolist()
    return result


def _thresholds(prediction: Prediction, sureness: float) -> Floats:
    """Each block's threshold. It is lower where no block has a high probability, as on a shop's page."""
    threshold = THRESHOLD * sureness**_SURENESS_POWER * _FOR_NON_ARTICLES ** (1 - prediction.kinds["article"])
    thresholds: Floats = np.where(
        _is_always_furniture(prediction), max(threshold, _LEAST_FOR_SURE_FURNITURE), threshold
    )
    thresholds *= _FOR_MANUALS ** prediction.kinds["manual"]
    return thresholds


def _in_site_landmark(shape: Shape) -> Mask:
    """In a `nav` or `footer` of the site, as opposed to one of the content. An unclosed one holds the title."""
    is_landmark = (shape.has_tag("nav") | shape.has_tag("footer")) & shape.box_is_part
    for heading in np.flatnonzero(shape.heading_level == 1)[:1]:
        is_landmark &= (heading < shape.box_first) | (heading >= shape.box_end)
    in_content = shape.over_boxes(shape.has_tag("main") | shape.has_tag("article")) > 0
    return (shape.over_boxes(is_landmark) > 0) & ~in_content


def _comments_on_article(prediction: Prediction, chosen: Mask) -> Mask:
    """A box of several comments that follows an article. On what may be a thread, the comments are the content."""
    shape, words = prediction.first.description.shape, prediction.first.description.words
    is_comments = np.zeros(shape.count, bool)
    if prediction.kinds["thread"] > _MAX_THREAD_PROBABILITY:
        return is_comments
    is_named = words.box_roles & _COMMENT > 0
    depths = shape.over_boxes(is_named)
    text = np.flatnonzero(chosen & (depths == 0) & (shape.prose > 0))
    if shape.prose[text].sum() >= _LEAST_ARTICLE_LENGTH:
        for box in np.flatnonzero(is_named & (shape.box_first > text[-1]))[:1].tolist():
            blocks = slice(shape.box_first[box], shape.box_end[box])
            # A manual's section on comments has no boxes of that name inside it.
            is_comments[blocks] = np.count_nonzero(depths[blocks] > 1) > 1
    return is_comments


def _leads(shape: Shape) -> Mask:
    """The summary under the page's heading, which often stands outside the box of the text."""
    is_lead = np.zeros(shape.count, bool)
    for heading in np.flatnonzero(shape.heading_level == 1)[:1].tolist():
        is_lead[heading + 1 : heading + 1 + _LEAD_REACH] = True
    is_lead &= (shape.prose > 0) & (shape.link_share < 0.2)
    return is_lead


def _is_always_furniture(prediction: Prediction) -> Mask:
    """Footers, pop-ups, buttons and the links that every item repeats are furniture on any kind of page."""
    shape, words = prediction.first.description.shape, prediction.first.description.words
    is_named = shape.over_boxes(prediction.first.region.inner_boxes & (words.box_roles & _FRAME > 0)) > 0
    is_repeated = np.bincount(shape.wording)[shape.wording] > 2
    is_furniture: Mask = is_named | (shape.control_share > 0.5) | (is_repeated & (shape.link_share > 0.5))
    return is_furniture


def _is_structured(prediction: Prediction) -> Mask:
    """Code, tables, definitions, quotations, notes and downloads."""
    shape, words = prediction.first.description.shape, prediction.first.description.words
    is_note = shape.over_boxes(prediction.first.region.inner_boxes & (words.box_roles & _NOTE > 0)) > 0
    is_structured: Mask = shape.in_structure | is_note | (shape.link_target == TO_FILE)
    return is_structured


def _figures_among(prediction: Prediction, chosen: Mask) -> Mask:
    """Prices between chosen blocks, and on a page that is neither article nor thread, other text with a number."""
    shape, kinds = prediction.first.description.shape, prediction.kinds
    is_figure: Mask = entries.prices(prediction.first.description) & (shape.link_share < 0.5)
    if max(kinds["article"], kinds["thread"]) < 0.5:
        is_new = shape.wording == np.arange(shape.count)
        is_possible = prediction.probabilities > _LEAST_FOR_FIGURES
        is_figure |= (shape.tally[:, DIGIT] > 0) & (shape.link_share < 0.2) & is_new & is_possible
    passed = np.cumsum(chosen)
    is_figure &= (passed > 0) & (passed < passed[-1]) & prediction.first.region.blocks
    is_figure &= ~_is_always_furniture(prediction)
    return is_figure


def _rest_of_lists(shape: Shape, chosen: Mask) -> Mask:
    """A list with holes would mislead, so one that is mostly chosen is chosen whole."""
    is_item = (shape.has_tag("li") | shape.has_tag("dt") | shape.has_tag("dd"))[shape.box_of_block]
    lists = shape.parent[shape.levels[0]]
    is_mostly_chosen = np.bincount(lists, is_item * np.where(chosen, shape.length, -shape.length)) > 0
    is_rest: Mask = is_item & is_mostly_chosen[lists]
    return is_rest


def _with_headings(shape: Shape, in_region: Mask, probabilities: Floats, chosen: Mask) -> Mask:
    """A heading stays with the text under it, and a doubtful one goes when all of that has gone."""
    is_heading, is_followed = shape.heading_level > 0, shifted(chosen, 1) > 0
    has_text = np.zeros(shape.count, bool)
    for level in set(shape.heading_level[is_heading].tolist()):  # A section includes its subsections.
        section = latest(is_heading & (shape.heading_level <= level))
        has_text |= np.bincount(section, chosen & ~is_heading, shape.count) > 0
    is_needed = is_heading & in_region & is_followed & (shape.link_share < 0.5) & (probabilities > 0.2)
    is_orphan = (shape.heading_level > 1) & ~has_text & ~is_followed & (probabilities < 0.9)
    with_headings: Mask = (chosen | is_needed) & ~is_orphan
    return with_headings


def _repeated_slides(description: Description, chosen: Mask) -> Mask:
    """The copies of slides that a looping carousel makes. Anywhere else, text may repeat for a reason."""
    shape = description.shape
    in_carousel = shape.over_boxes(description.words.box_roles & _CAROUSEL > 0) > 0
    is_copy = (shape.wording < np.arange(shape.count)) & in_carousel & (in_carousel & chosen)[shape.wording]
    is_slide = (shape.in_groups(~is_copy) == 0) & (np.bincount(shape.family)[shape.family] > 2)
    return (shape.over_groups(is_slide & (shape.group_length > 40)) > 0) & ~shape.in_structure
