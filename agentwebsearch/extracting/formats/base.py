"""What a document format is, what it returns, and how it stops in time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import decode, one_line, visible
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, Content, Style

MAX_BLOCKS = 500_000
SAMPLE_BYTES = 16_384


@dataclass(frozen=True)
class Extracted:
    """The content of a document or a page."""

    content: Content
    shortfall: str | None = None
    """Why the content is incomplete. It makes the status `partial`."""
    note: str | None = None
    """A remark on content that is complete."""


class Sample:
    """The beginning of a body, from which its format is told. While it downloads, that is only 2,048 bytes."""

    def __init__(self, response: Response) -> None:
        self.head = response.body[:SAMPLE_BYTES]
        self.body = response.body
        """All that has arrived, for a container that lists its parts at the end."""
        self.media_type = response.media_type
        """As the server declared it, which is often wrong."""
        self._content_type = response.headers.get("content-type")

    @cached_property
    def text(self) -> str:
        """`head` decoded, without leading white space."""
        return decode(self.head, self._content_type).lstrip("\ufeff \t\r\n").replace("\r\n", "\n")


class DocumentFormat:
    """A document type other than HTML. Define `media_type`, `matches` and `read`. One instance serves all threads."""

    media_type: ClassVar[str]
    """Reported as the page's `content_type`."""

    def __init__(self) -> None:
        if not hasattr(self, "media_type"):
            raise TypeError("a format needs a `media_type`")

    def matches(self, sample: Sample) -> bool:
        """Whether the body is of this format. The built-in text formats overlap, so `sniffing` tells those apart."""
        return False

    def media_type_of(self, sample: Sample) -> str:
        """For a format that reads several types: which of them a matching body is."""
        return self.media_type

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        """Raise `Failure` for a document that cannot be read. Use no network."""
        raise NotImplementedError


def without_invisible(content: Content) -> Content:
    """The content without control and invisible characters, which a format or a page reader may have let through."""
    blocks, hidden_chars = [], content.hidden_chars
    for block in content.blocks:
        text = visible(block.text)
        if len(text) < len(block.text):
            hidden_chars += len(block.text) - len(text)
            block = replace(block, text=text, heading=visible(block.heading))
        blocks.append(block)
    title, author = (name and one_line(name) for name in (content.title, content.author))
    return replace(content, blocks=tuple(blocks), title=title, author=author, hidden_chars=hidden_chars)


def collect(blocks: Iterable[Block], deadline: Deadline) -> tuple[tuple[Block, ...], str | None]:
    """As many blocks as time and memory allow, and the shortfall if those are not all."""
    kept: list[Block] = []
    try:
        for block in blocks:
            if len(kept) >= MAX_BLOCKS:
                return tuple(kept), f"Only the first {MAX_BLOCKS:,} blocks of the document are read."
            kept.append(block)
            deadline.check("reading the document")
    except Failure as failure:
        if not kept:
            raise
        return tuple(kept), only_the_beginning(failure)
    return tuple(kept), None


def only_the_beginning(failure: Failure) -> str:
    return f"This is only the beginning. {failure.detail}"
