"""The links of a document that is not HTML: Markdown's own, and addresses written out in the text."""

import itertools
import re
from collections.abc import Iterator

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, without_credentials, without_fragment
from agentwebsearch.extracting.document import MAX_LINK_CHARS, MAX_LINKS, Content, Link
from agentwebsearch.extracting.formats.markdown_inline import DEFINITION, inline_links, plain

_MAX_LABEL = 200
_CONTEXT_CHARS = 240
_ADDRESS = re.compile(r"""https?://(?:[^\s<>"'`()\[\]\\|]++|\([^\s<>()]{0,200}+\))++""")


def markdown_links(content: Content, url: str | None, deadline: Deadline | None) -> tuple[Link, ...]:
    """In order, with repeats, and `MAX_LINKS` at most. The content must have been written with its link targets."""
    return tuple(itertools.islice(_links(content, url, deadline), MAX_LINKS))


def _links(content: Content, base: str | None, deadline: Deadline | None) -> Iterator[Link]:
    definitions = DEFINITION.finditer(content.text if "]:" in content.text else "")
    references = {found["name"].lower(): found["target"] for found in itertools.islice(definitions, MAX_LINKS)}
    for line in (line for block in content.blocks for line in block.text.split("\n") if "]" in line or "://" in line):
        for label, target, context in _in_line(line, references):
            if deadline:
                deadline.check("reading the page's links")
            url = absolute(target, base) if 0 < len(target) <= MAX_LINK_CHARS else None
            if url and not ("#" in url and without_fragment(url) == base):
                yield Link(
                    url=without_credentials(url),
                    label=one_line(plain(label), _MAX_LABEL),
                    context=one_line(_ADDRESS.sub("", context)).strip(":-– "),
                )


def _in_line(line: str, references: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """The label, the target and the words that follow."""
    end = 0
    for match, target in inline_links(line, references):
        yield from _written_out(line[end : match.start()])
        end = match.end()
        if target and not match["image"]:
            yield match["label"], target, line[end : end + _CONTEXT_CHARS].partition("[")[0]
    yield from _written_out(line[end:])


def _written_out(text: str) -> Iterator[tuple[str, str, str]]:
    for address in _ADDRESS.finditer(text):
        yield "", address[0].rstrip(".,;:!?*_").replace("&amp;", "&"), ""
