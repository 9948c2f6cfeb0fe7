"""Which blocks are headings, and at what level: by bookmarks and tags, else by type and numbering."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from agentwebsearch.core.text import DENSE, letters_of
from agentwebsearch.extracting.formats.pdf.geometry import Font
from agentwebsearch.extracting.formats.pdf.lines import CAPTION
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock

_NUMBERED = re.compile(r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.? +(?=[^\W\d])|[IVX]{1,4}\. ")
_LABEL = re.compile(r"(?:\w+ )?(?:[\dA-Z]{1,4}[.:]?)(?:\d++\.?)*+ ")
_CONTENTS_ENTRY = re.compile(r"… ?\w+$")
_PAGE_AT_END = re.compile(r"[^\d:] (?:\d{1,3}|[ivx]{1,5})$")
_MAX_BOOKMARKS_OF_A_PAGE = 100
_MAX_HEADINGS_IN_A_ROW = 3


class Bookmark(NamedTuple):
    page: int
    depth: int
    title: str


def body_font(blocks: list[PageBlock]) -> Font:
    """The font of most of the running text."""
    counts: Counter[Font] = Counter()
    for block in blocks:
        counts[block.font] += len(block.text) * (
            10 if block.kind in ("paragraph", "list_item") and block.lines > 1 else 1
        )
    if not counts:
        return Font()
    most = max(counts.values())
    # Notes and references may outweigh the text that they belong to.
    return max(
        (font for font, count in counts.items() if count >= most * 0.5 and (count == most or count > 3000)),
        key=lambda font: font.size,
    )


def mark_headings(pages: dict[int, list[PageBlock]], bookmarks: list[Bookmark], body: Font) -> list[Bookmark]:
    """Sets `heading_level` of each heading. Returns the bookmarks that lead to no heading."""
    unmatched = _mark_bookmarked(pages, bookmarks)
    found = []
    for blocks in pages.values():
        own = body_font(blocks)
        usual = (
            own if own.size > body.size and sum(b.lines for b in blocks if b.font == own and not b.plain) > 4 else body
        )
        judged = [
            (block, not block.heading_level and _is_heading(block, blocks[at + 1 : at + 4], usual))
            for at, block in enumerate(blocks)
        ]
        for size, run in itertools.groupby(judged, lambda entry: entry[1] and entry[0].font.size):
            # Many of one size with no text between them are a list or the labels of a figure.
            if size and len(alike := [block for block, _ in run]) <= _MAX_HEADINGS_IN_A_ROW:
                found += alike
    declared = [block for blocks in pages.values() for block in blocks if block.heading_level]
    _set_levels(found, declared)
    return unmatched


def _mark_bookmarked(pages: dict[int, list[PageBlock]], bookmarks: list[Bookmark]) -> list[Bookmark]:
    by_page, unmatched = defaultdict(list), []
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for number, marks in by_page.items():
        titles = defaultdict(list)
        for block in pages.get(number, ()):
            if block.plain and not (block.kind == "code" and block.lines > 1):
                for title in _spellings(block.plain):
                    titles[title].append(block)
        taken = set()
        for bookmark in marks[:_MAX_BOOKMARKS_OF_A_PAGE]:
            matches = [b for title in _spellings(bookmark.title) for b in titles.get(title, ()) if id(b) not in taken]
            if best := max(matches, key=lambda block: (block.font.size, block.font.bold), default=None):
                best.heading_level = min(bookmark.depth + 1, 6)
                taken.add(id(best))
            else:
                unmatched.append(bookmark)
    return unmatched


def _spellings(title: str) -> list[str]:
    """With and without a label such as `2.1` or `Appendix B`, which either side may leave out."""
    label = _LABEL.match(title)
    return [letters for text in (title, title[label.end() :] if label else "") if (letters := letters_of(text))]


def _is_heading(block: PageBlock, following: list[PageBlock], body: Font) -> bool:
    text, font = block.plain, block.font
    if not text or block.kind == "code" or not block.is_uniform:
        return False
    letters = sum(map(str.isalpha, text))
    if letters < (2 if DENSE.search(text) else 3) or letters < len(text) * 0.45:
        return False
    if following and _ends_in_page_numbers(following):
        if len(text) > 25 or _PAGE_AT_END.search(text):
            return False
        if font[1:] != following[0].font[1:] and font.bold and block.space_above > 1:
            return True
    if text[0] in "*†‡":
        return False
    if CAPTION.match(text) or _CONTENTS_ENTRY.search(text) or "=" in text:
        return False
    numbered = _NUMBERED.match(text)
    if block.kind == "list_item" and not numbered:
        return False
    ratio = font.size / body.size
    if block.margin is not None and following and not re.search(r"\d", text) and _is_title_below(following[0], font):
        return False
    if ratio >= 1.15:
        is_sentence = text[-1] in ".,;:" and len(text) > 70
        return (
            not is_sentence
            and (ratio > 1.5 or not text[0].islower())
            and text[-1] != "]"
            and (bool(following) or block.margin is None)
        )
    if ratio < 0.88 or block.lines > 2 or len(text) > 130 or text[0].islower() or block.has_neighbour:
        return False
    if not any(map(_is_content, following)):
        return False
    return _stands_out(block, body, bool(numbered)) and not (
        following[0].font == font and following[0].lines > 2 and font.bold
    )


def _is_content(block: PageBlock) -> bool:
    """More than a label."""
    is_sentence = block.text.endswith((".", "。")) and len(block.text) > 20
    return block.lines > 1 or block.kind != "paragraph" or len(block.text) > 50 or is_sentence


def _ends_in_page_numbers(blocks: list[PageBlock]) -> bool:
    """As the entries below a part's title in a table of contents do."""
    lines = [line for block in blocks for line in block.text[:1000].split("\n")][:3]
    return (
        len(lines) > 1
        and all(block.kind != "code" for block in blocks)
        and all(_PAGE_AT_END.search(line[-12:]) for line in lines[:2])
    )


def _is_title_below(block: PageBlock, font: Font) -> bool:
    """A smaller line over a title names the series or the section."""
    return bool(block.plain) and block.font.size > font.size * 1.2 and block.space_above < 1.5


def _stands_out(block: PageBlock, body: Font, is_numbered: bool) -> bool:
    """For a block about as large as the text."""
    text, font = block.plain, block.font
    if text[-1] in ".,;。" and not (is_numbered and font.bold and len(text) < 60):
        return False
    if block.margin is not None and not font.bold and not is_numbered:
        return False
    if font.bold and not body.bold:
        return block.space_above > 0.25 and not (text.rpartition(" ")[2].isdecimal() and is_numbered)
    if block.space_above < 0.6 or block.lines > 1 or len(text) > 80:
        return False
    is_subsection = is_numbered and block.kind == "paragraph" and "." in text.partition(" ")[0]
    is_other_type = font.size > body.size * 1.06 or (font.colour != body.colour and font.name != body.name)
    return (text.isupper() and len(text) > 5) or is_other_type or (is_subsection and not text[-1].isdecimal())


def _set_levels(found: list[PageBlock], declared: list[PageBlock]) -> None:
    """A heading takes the level of those in the same type. Smaller type ranks below larger, and so do more numbers."""

    def look(block: PageBlock) -> tuple[int, bool, bool, bool]:
        return round(block.font.size), block.font.bold, block.plain.isupper(), not block.font.italic

    known, numbering = defaultdict(list), defaultdict(list)
    for block in declared:
        known[look(block)].append(block.heading_level)
    for block in found:
        if depth := _depth(block):
            numbering[look(block)].append(depth)
    counts = Counter(map(look, found))
    levels, level = {}, 0
    for key in sorted({*known, *counts}, reverse=True):
        if key in known:
            level = levels[key] = statistics.mode(known[key])
        else:
            levels[key] = level + 1
            # The many sizes of a title page must not use up the levels.
            level += counts[key] > 1 or not level or len(counts) <= 4
    for block in found:
        key = look(block)
        deeper = max(_depth(block) - min(numbering[key], default=0), 0)
        block.heading_level = min(levels[key] + deeper, 6)


def _depth(block: PageBlock) -> int:
    number = _NUMBERED.match(block.plain)
    return (number[1] or "").count(".") + 1 if number else 0
