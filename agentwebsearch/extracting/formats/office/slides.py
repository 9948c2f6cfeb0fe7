"""A presentation as a section for each slide, with its speaker's notes."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from agentwebsearch.core.text import counted
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.conversion import HtmlWriter, convert, plain_text
from agentwebsearch.extracting.formats.worker_content import Part, part_of

if TYPE_CHECKING:
    import anydoc

_MAX_TITLE_CHARS = 250


@dataclass
class Deck:
    """A presentation without its hidden slides, and with a `marks.SLIDE` paragraph before each of the others."""

    body: bytes = b""
    shown: list[int] = field(default_factory=list)
    """The numbers of those."""
    hidden_slides: int = 0
    hidden_chars: int = 0
    paragraphs: dict[int, list[str]] = field(default_factory=dict)
    """Those of each shown slide, in place of the marks, for a format that has no room for any."""


def slide_parts(deck: Deck, kind: "anydoc.Format", composer: Composer) -> Iterator[Part]:
    composer.hidden_chars += deck.hidden_chars
    if deck.hidden_slides:
        yield {"note": f"Left out: {counted(deck.hidden_slides, 'hidden slide')}.", **part_of((), composer)}
    if deck.hidden_slides and not deck.shown:
        return
    document = convert(deck.body, kind)
    slides = _by_text(document.blocks, deck.paragraphs) if deck.paragraphs else _by_slide(document.blocks)
    writer, blank = HtmlWriter(document), 0
    for number, blocks in slides.items():
        title = next((block for block in blocks if block.kind == "heading"), None)
        words = plain_text([title]).strip() if title else ""
        if len(words) > _MAX_TITLE_CHARS:
            title, words = None, ""
        markup = "".join(_body_html([block for block in blocks if block is not title], writer))
        body = composer.html(markup + "".join(writer.notes()), None, under=2)
        blank += not (words or body)
        label = f"Slide {number}: {words}" if words else f"Slide {number}"
        yield part_of([composer.heading(marks.removed(label), 2, f"slide={number}"), *body], composer)
    if blank:
        yield {"note": f"No text on {blank} of {counted(len(slides), 'slide')}: blank, or pictures only."}
    if missing := len(set(deck.shown) - set(slides)):
        yield {"shortfall": f"{missing} of the {len(deck.shown)} slides could not be read; look for another copy."}


def _by_slide(blocks: list["anydoc.Block"]) -> dict[int, list["anydoc.Block"]]:
    slides: dict[int, list[anydoc.Block]] = {}
    number = 1
    for block in blocks:
        text = plain_text([block]).strip()
        if text.startswith(marks.SLIDE) and text[1:].isdecimal():
            slides.setdefault(number := int(text[1:10]), [])
        elif slides or text or block.kind != "paragraph":
            slides.setdefault(number, []).append(block)
    return slides


def _by_text(blocks: list["anydoc.Block"], paragraphs: dict[int, list[str]]) -> dict[int, list["anydoc.Block"]]:
    """A block belongs to the first slide, from the current one on, that still has its first paragraph to give."""
    places: dict[str, deque[int]] = defaultdict(deque)
    for number, texts in paragraphs.items():
        for key in filter(None, map(_letters, texts)):
            places[key].append(number)
    slides: dict[int, list[anydoc.Block]] = {number: [] for number in paragraphs}
    current = min(slides)
    for block in blocks:
        for position, key in enumerate(filter(None, map(_letters, _paragraphs([block])))):
            numbers = places[key]
            while numbers and numbers[0] < current:
                numbers.popleft()
            if numbers and (not position or numbers[0] == current):
                current = numbers.popleft()
        slides[current].append(block)
    return slides


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _paragraphs(blocks: Iterable["anydoc.Block"]) -> Iterator[str]:
    for block in blocks:
        yield plain_text([block])
        yield from _paragraphs(block.blocks or ())
        for item in block.list.items if block.list else ():
            yield from _paragraphs(item.blocks)
        for row in block.table.grid if block.table else ():
            yield from _paragraphs(inner for slot in row if slot.cell for inner in slot.cell.blocks)


def _body_html(blocks: list["anydoc.Block"], writer: HtmlWriter) -> Iterator[str]:
    for is_code, group in itertools.groupby(blocks, lambda block: plain_text([block]).startswith(marks.CODE)):
        if is_code:
            code = "\n".join(plain_text([line]) for line in group)
            yield f"<pre>\n{escape(marks.removed(code))}</pre>"
        else:
            yield from (_html(block, writer) for block in group)


def _html(block: "anydoc.Block", writer: HtmlWriter) -> str:
    """anydoc gives the notes as a quotation, which would pass for one on the slide."""
    return ("<p>Speaker's notes:</p>" if block.kind == "block_quote" else "") + writer.block(block)
