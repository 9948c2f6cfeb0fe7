"""Builds the tree that a browser would show, as far as the markup alone says what belongs where."""

import re
from functools import cache

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.html.assembly import scoped_styles, shadow_trees, srcdoc, streaming
from agentwebsearch.extracting.html.limits import check_markup

_MAX_INNER_DOCUMENTS = 40
_OPEN_FRAME_IN_NOSCRIPT = re.compile(r"<iframe\s[^<>]*+>(?=\s*+</noscript)")
_UNASSEMBLED = f"template:is([id], [shadowrootmode]), iframe[srcdoc], {streaming.OTHER_PLACEHOLDERS}"


def build_tree(text: str, deadline: Deadline | None, max_steps: int) -> LexborHTMLParser:
    """With streamed parts, shadow trees and `srcdoc` frames in their places. Raises `Failure`."""
    # A browser that runs scripts skips `noscript`. In ours, a frame left open there would swallow the rest of the page.
    text = _OPEN_FRAME_IN_NOSCRIPT.sub(r"\g<0></iframe>", text)
    tree = _parsed(text, deadline, max_steps)
    # Few pages have any of these, and one pass over the tree tells.
    if tree.css_first(_UNASSEMBLED) is None:
        return tree
    documents_left = _MAX_INNER_DOCUMENTS

    def inner_document(markup: str) -> LexborHTMLParser | None:
        nonlocal documents_left
        documents_left -= 1
        return _parsed(markup, deadline, max_steps // _MAX_INNER_DOCUMENTS) if documents_left >= 0 else None

    changes = streaming.place_parts(tree, inner_document, deadline)
    is_on_white = cache(lambda: scoped_styles.is_all_white(text))
    changes += srcdoc.inline_frames(tree, inner_document, is_on_white, deadline)
    changes += shadow_trees.flatten(tree, is_on_white, deadline)
    if changes and text.count("<") ** 2 > max_steps:  # Parts that were side by side may now be nested.
        check_markup(tree.html or "", max_steps=max_steps)
    return tree


def _parsed(text: str, deadline: Deadline | None, max_steps: int) -> LexborHTMLParser:
    check_markup(text, max_steps=max_steps)
    if deadline:
        deadline.check("reading the page")
    # With events, each `option` of a list costs a pass over the others.
    return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)
