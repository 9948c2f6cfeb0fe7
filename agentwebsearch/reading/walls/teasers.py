"""What may be returned of a paywalled page: the text that a visitor can read before the cut."""

import dataclasses
import re

from agentwebsearch.exchange import Response
from agentwebsearch.reading.document import Content
from agentwebsearch.reading.html import ParsedPage
from agentwebsearch.reading.walls.paywalls import Article
from agentwebsearch.reading.walls.phrases import words_of
from agentwebsearch.reading.walls.view import PageView

_RUN = 4
_MAX_TEASER_CHARS = 100_000
# Markup adds a few words of its own, such as a list's numbers.
_LEAST_SHARE_SHOWN = 0.7
_LINK_TARGET = re.compile(r"\]\([^\s\[\]]*\)")


def teaser(response: Response, page: ParsedPage, content: Content) -> Content:
    """The content without the request to subscribe, what follows it, or anything else that is kept from visitors."""
    lines = [tuple(words_of(block.text[:_MAX_TEASER_CHARS])) for block in Article(PageView(response, page)).readable()]
    shown = set(lines) | _runs(tuple(word for line in lines for word in line))

    def is_shown(text: str) -> bool:
        runs = _runs(tuple(words_of(_LINK_TARGET.sub("]", text[:_MAX_TEASER_CHARS]))))
        return len(runs & shown) >= _LEAST_SHARE_SHOWN * len(runs)

    blocks = tuple(block for block in content.blocks if is_shown(block.text))
    # Without the markup, no query or fragment can reach what lies behind the cut.
    return dataclasses.replace(content, blocks=blocks, markup=None, omitted_prose=False)


def _runs(words: tuple[str, ...]) -> set[tuple[str, ...]]:
    """Content is matched to the page by runs of words, since each extractor splits and marks it up in its own way."""
    return {words[at : at + _RUN] for at in range(max(1, len(words) - _RUN + 1))}
