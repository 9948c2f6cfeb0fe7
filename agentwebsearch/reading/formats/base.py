"""What the readers of formats share: their result, and how they stop in time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from agentwebsearch.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.reading.document import Block, Content

MAX_BLOCKS = 500_000


@dataclass(frozen=True)
class Extracted:
    content: Content
    shortfall: str | None = None
    """Why the content is only the beginning."""
    note: str | None = None


def leaving_time(deadline: Deadline) -> Deadline:
    """A deadline that ends a little sooner, so that what was read by then can still be delivered."""
    return deadline.child(deadline.remaining - min(1.0, deadline.remaining / 10))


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


def iso_date(stamp: str) -> str | None:
    """The day of a time stamp that begins with the year, month and day."""
    digits = re.match(r"(\d{4})-?(\d\d)-?(\d\d)", stamp)
    try:
        return date(*map(int, digits.groups())).isoformat() if digits else None
    except ValueError:
        return None
