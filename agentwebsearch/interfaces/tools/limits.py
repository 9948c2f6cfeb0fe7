"""How large a reply may be. Hosts cut a larger one, by bytes, and whoever then reads on skips what was cut."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agentwebsearch.core.fitting import largest_fitting
from agentwebsearch.core.text import one_line

T = TypeVar("T")


@dataclass(frozen=True)
class ReplyLimit:
    """For the whole reply. English meets `chars` first, and most other scripts `bytes`."""

    chars: int
    bytes: int

    def size(self, text: str) -> int:
        """How much of `chars` the text uses up. The sizes of parts add up to no less than that of the whole.

        >>> limit = ReplyLimit(chars=10, bytes=15)
        >>> limit.size("tide"), limit.size("潮汐表格")
        (4, 8)
        """
        return max(len(text), math.ceil(sent_bytes(text) * self.chars / self.bytes))

    def holds(self, text: str) -> bool:
        return self.size(text) <= self.chars


# Each leaves 150 bytes for what a host puts around the reply.
DEFAULT_LIMIT = ReplyLimit(chars=10_000, bytes=11_850)
"""Codex cuts at 12,000 bytes for a model that it does not know."""
HIGHEST_LIMIT = ReplyLimit(chars=39_000, bytes=39_850)
"""For a call with `max_chars`. Codex cuts at 40,000 bytes, and the Gemini CLI at as many characters."""
MAX_CHARS = 30_000

_AT_HIGHEST_LIMIT = "A reply holds 40,000 bytes at most, so this is less than max_chars, and raising that adds nothing."


class ReplyFitter(Generic[T]):
    """Writes one call's reply, and tells whoever chooses its content whether that fits."""

    def __init__(self, write: Callable[[T, ReplyLimit], str], *, has_max_chars: bool, remedy: str) -> None:
        """`remedy` says how to get the rest when the limit allows less than the model's own `max_chars`."""
        self._write, self._remedy = write, remedy
        self._limit = HIGHEST_LIMIT if has_max_chars else DEFAULT_LIMIT
        self._was_too_large = False

    def fits(self, content: T) -> bool:
        fits = self._limit.holds(self.reply(content))
        self._was_too_large |= not fits
        return fits

    @property
    def is_at_highest_limit(self) -> bool:
        return self._was_too_large and self._limit is HIGHEST_LIMIT

    def reply(self, content: T) -> str:
        text = self._write(content, self._limit)
        return f"{text}\n{_AT_HIGHEST_LIMIT} {self._remedy}" if self.is_at_highest_limit else text


def sent_bytes(text: str) -> int:
    """In UTF-8 and escaped for JSON, since a host may measure the tool's result as it was serialised."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="surrogatepass")) - len('""')


def clipped(text: str, max_length: int) -> str:
    """As `one_line`, and with no more than two bytes for each character allowed.

    >>> clipped("Tide tables", 6), clipped("潮汐表格大全", 6)
    ('Tide…', '潮汐表…')
    """

    def fits(line: str) -> bool:
        return sent_bytes(line) <= 2 * max_length

    line = one_line(text, max_length)
    return line if fits(line) else largest_fitting(lambda length: one_line(line, length), fits, len(line))[1]
