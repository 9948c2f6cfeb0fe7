"""A content with the offset of each block in its text, for cuts, outlines, fragments and passages."""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from agentwebsearch.core.text import letters_of, one_line
from agentwebsearch.extracting.document import Content
from agentwebsearch.models import OutlineEntry

MAX_OUTLINE_ENTRIES = 40
MAX_OUTLINE_TITLE = 80

_MAX_LIST_LABEL_CHARS = 120

# The stops of Latin, Arabic, Indic, Armenian, Ethiopic, Burmese, Khmer and CJK writing.
_STOP = """[.!?…؟۔।॥։።။។。！？]["'”’»)\\]」』）]{0,2}"""
_LINE = re.compile(r"\n")
_LINE_NUMBER = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L[\dC]+)?")
# Best first.
_BREAKS = (
    re.compile(r"\n[ \t]*\n+"),
    re.compile(rf"{_STOP} *\n"),
    _LINE,
    re.compile(r"\},(?=[{\"])|>(?=<\w)"),  # Between the records of JSON or XML that has no lines.
    re.compile(rf"{_STOP}\s+|[。！？][”」』）]?"),
    re.compile(r"\s+|[，、；]"),
    re.compile(r"[,;/]"),
)


class IndexedContent:
    def __init__(self, content: Content) -> None:
        self.text = content.text
        self.blocks = content.blocks
        self.starts: list[int] = []
        offset = 0
        for block in self.blocks:
            offset += len(block.gap) if self.starts else 0
            self.starts.append(offset)
            offset += len(block.text)

    def index_at(self, offset: int) -> int:
        """The block that holds this offset, or that precedes the gap which does."""
        return bisect.bisect_right(self.starts, offset) - 1

    def end_of(self, index: int) -> int:
        return self.starts[index] + len(self.blocks[index].text)

    def section_around(self, offset: int) -> tuple[int, int]:
        """From the last heading before an offset to the next one, of any level."""
        edges = [0, *(self.starts[at] for at in self._heading_blocks), len(self.text)]
        after = min(bisect.bisect_right(edges, offset), len(edges) - 1)
        return edges[after - 1], edges[after]

    def page_marker_of(self, index: int) -> int | None:
        """The block that says which page of a PDF a block is on."""
        count = bisect.bisect_right(self._page_markers, index)
        return self._page_markers[count - 1] if count else None

    def list_label_of(self, index: int) -> int | None:
        """Of a list item, the short line with a closing colon that says what its list is of."""
        return self._list_labels.get(index)

    @cached_property
    def _heading_blocks(self) -> list[int]:
        return [at for at, block in enumerate(self.blocks) if block.kind == "heading"]

    @cached_property
    def _page_markers(self) -> list[int]:
        return [at for at in self._heading_blocks if any(name.startswith("page=") for name in self.blocks[at].anchors)]

    @cached_property
    def _list_labels(self) -> dict[int, int]:
        labels: dict[int, int] = {}
        label = None
        for at, block in enumerate(self.blocks):
            if block.kind != "list_item":
                is_short = block.kind == "paragraph" and len(block.text) <= _MAX_LIST_LABEL_CHARS
                label = at if is_short and ends_in_colon(block.text) else None
            elif label is not None:
                labels[at] = label
        return labels

    def cut(self, start: int, room: int) -> int:
        """Where a piece of at most `room` characters from `start` should end. The gap stays with the piece."""
        limit = start + room
        if limit >= len(self.text):
            return len(self.text)
        straddling = self.index_at(limit)
        first_left_out = straddling
        while first_left_out and self.blocks[first_left_out - 1].kind == "heading":
            first_left_out -= 1  # A heading goes with what it heads.
        boundary = self.starts[first_left_out]
        oversized = len(self.blocks[straddling].text) > room
        if boundary > start + (room // 2 if oversized else 0):
            return boundary
        if limit >= self.end_of(straddling):
            return limit
        if self.starts[straddling] > start + room // 2:
            return self.starts[straddling]
        return break_before(self.text, start, limit)

    @cached_property
    def headings(self) -> list[OutlineEntry]:
        return [
            OutlineEntry(title=one_line(block.heading, MAX_OUTLINE_TITLE), level=block.level, start=start)
            for block, start in zip(self.blocks, self.starts, strict=True)
            if block.kind == "heading" and block.heading
        ]

    def outline(self, near: int) -> list[OutlineEntry]:
        """The headings; of too many, the highest levels, and then those that follow `near`."""
        chosen: list[OutlineEntry] = []
        for level in sorted({entry.level for entry in self.headings}):
            entries = [entry for entry in self.headings if entry.level == level]
            room = MAX_OUTLINE_ENTRIES - len(chosen)
            if len(entries) > room:
                chosen += _thinned(entries, room, near)
                break
            chosen += entries
        return sorted(chosen, key=lambda entry: entry.start)

    def start_of(self, fragment: str) -> int | None:
        """Where a URL fragment leads: to an anchor, else to a heading with those words."""
        name = unquote(fragment)
        # A PDF's fragment may carry more after its page, such as a zoom.
        for wanted in (name, fragment, f"user-content-{name}", name.partition("&")[0]):
            if (start := self.start_of_anchor(wanted)) is not None:
                return start
        if len(self.blocks) == 1 and (line := _LINE_NUMBER.fullmatch(name)):
            return self._start_of_line(int(line[1]))
        letters = letters_of(name)
        for block, start in zip(self.blocks, self.starts, strict=True):
            if letters and any(letters_of(label) == letters for label in (block.heading, *block.anchors) if label):
                return start
        return None

    def start_of_anchor(self, name: str) -> int | None:
        places = zip(self.blocks, self.starts, strict=True)
        return next((start for block, start in places if name and name in block.anchors), None)

    def start_of_words(self, words: str) -> int | None:
        """Where the first block is that has the opening of this plain text."""
        opening = letters_of(words[:40])
        for block, start in zip(self.blocks, self.starts, strict=True):
            if opening in letters_of(without_link_targets(block.text[:2000])):
                return start
        return None

    def _start_of_line(self, number: int) -> int | None:
        if number == 1:
            return 0
        lines_before = number if self.text.startswith("```") else number - 1
        line_end = next(itertools.islice(_LINE.finditer(self.text), lines_before - 1, None), None)
        return line_end.end() if line_end else None


def break_before(text: str, start: int, limit: int) -> int:
    """The best place to break in the later part of `text[start:limit]`, for a text that goes on."""
    for pattern in _BREAKS:
        # A short line is still better than half a line of code or of a table.
        earliest = start + (limit - start) // (4 if pattern is _LINE else 2)
        ends = [match.end() for match in pattern.finditer(text, max(earliest, limit - 20_000), limit)]
        if ends:
            return ends[-1]
    for at in range(limit, max(start, limit - 4), -1):
        if not unicodedata.category(text[at]).startswith("M"):  # A vowel sign or an accent stays with its letter.
            return at
    return limit


def pieces(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Spans of at most `size` characters that cover `text[start:end]`, alike in length and well broken."""
    while end - start > size:
        count = -((start - end) // size)
        stop = break_before(text, start, start + min(size, (end - start) * 5 // (4 * count)))
        yield start, stop
        start = stop
    yield start, end


def ends_in_colon(text: str) -> bool:
    """Also inside emphasis, as in `**Minimum:**`."""
    return text.rstrip("*").endswith((":", "："))


def without_link_targets(text: str) -> str:
    """Words inside addresses would make every link to a topic look like a passage on it."""
    return re.sub(r"\]\(https?://[^\s)]*", "]", text) if "](" in text else text


def _thinned(entries: list[OutlineEntry], room: int, near: int) -> list[OutlineEntry]:
    """`room` entries: half from those that follow `near`, and half spread evenly over the others."""
    first = bisect.bisect_left(entries, near, key=lambda entry: entry.start)
    following = entries[first : first + room // 2]
    others = entries[:first] + entries[first + len(following) :]
    spread = room - len(following)
    return following + [others[(step + 1) * len(others) // spread - 1] for step in range(spread)]
