"""The part of reading a PDF that runs in the worker."""

import contextlib
import gc
import subprocess
from collections.abc import Iterator
from typing import Any

import pypdfium2

from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.pdf.annotations import mark_tagged_headings, with_annotations
from agentwebsearch.extracting.formats.pdf.drawing import Drawing
from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Word
from agentwebsearch.extracting.formats.pdf.layout import blocks_of
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock
from agentwebsearch.extracting.formats.pdf.repairs import restore_underscores, with_drawn_bullets
from agentwebsearch.extracting.formats.pdf.visibility import picture_share, visible_words
from agentwebsearch.extracting.formats.pdf.words import PageWords
from agentwebsearch.models import Format

MAX_BOOKMARKS = 5000
_PAGES_BEFORE_BOOKMARKS = 10
"""Those of a long book are slow to follow, and a short deadline should still get some text."""
_PAGES_PER_OPENING = 250
"""PDFium keeps all that it has parsed until the document is closed."""


def parts(body: bytes, format: Format, links: bool, tesseract: str | None) -> Iterator[dict[str, Any]]:
    """Parts about the document, and one for each page. Scans come once more at the end, read by OCR."""
    gc.set_threshold(50_000)  # A page makes thousands of objects and few cycles.
    style = Style(format=format, links=links)
    try:
        document = _opened(body)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        yield {"error": "encrypted" if locked else "damaged"}
        return
    yield {"pages": len(document), "metadata": _metadata(document), "bookmarks": []}
    scans = []
    for number in range(1, len(document) + 1):
        if number % _PAGES_PER_OPENING == 0:
            document.close()
            document = _opened(body)
        try:
            with contextlib.closing(document[number - 1]) as page:
                part = _page(page, style)
        except pypdfium2.PdfiumError:
            part = {"is_damaged": True}
        if part.get("is_scan"):
            scans.append(number)
        yield {"number": number, **part}
        if number == min(_PAGES_BEFORE_BOOKMARKS, len(document)):
            yield {"bookmarks": _bookmarks(document)}
    if scans and tesseract:
        yield from _recognised(document, scans, tesseract, style)


def _opened(body: bytes) -> Any:
    document = pypdfium2.PdfDocument(body)
    with contextlib.suppress(pypdfium2.PdfiumError):
        document.init_forms()
    return document


def _metadata(document: Any) -> dict[str, str]:
    found = {}
    for key in ("Title", "Author", "CreationDate"):
        with contextlib.suppress(UnicodeError):
            found[key] = document.get_metadata_value(key)[:1000]
    return found


def _bookmarks(document: Any) -> list[tuple[int, int, str]]:
    """The page, depth and title of each."""
    found = []
    with contextlib.suppress(UnicodeError):
        for _, bookmark in zip(range(MAX_BOOKMARKS), document.get_toc(max_depth=4), strict=False):
            destination = bookmark.get_dest()
            if destination and (index := destination.get_index()) is not None:
                found.append((index + 1, bookmark.level, bookmark.get_title()[:200]))
    return found


def _page(page: Any, style: Style) -> dict[str, Any]:
    left, bottom, right, top = page.get_bbox()
    area, drawing = Box(left, -top, right, -bottom), Drawing(page)
    with contextlib.closing(page.get_textpage()) as text_page:
        found = PageWords(text_page)
    shown = visible_words(page, area, found.words, found.unpainted, drawing)
    hidden_chars = _length(found.words) - _length(shown) if len(shown) < len(found.words) else 0
    is_garbled = found.unreadable_chars > 20 and found.unreadable_chars > _length(found.words) / 2
    restore_underscores(shown, drawing.dashes)
    mark_tagged_headings(page, shown)
    words = with_annotations(page, area, with_drawn_bullets(shown, drawing.dots))
    return {
        "blocks": _sent(blocks_of(words, drawing.graphics, area, style)),
        "hidden_chars": hidden_chars,
        "is_scan": is_garbled or _is_scan(shown, drawing.graphics, area),
        "has_large_picture": _has_large_picture(shown, drawing.graphics, area),
    }


def _sent(blocks: list[PageBlock]) -> list[dict[str, object]]:
    """Without the fields that have their default, which are most."""
    defaults = vars(PageBlock)
    return [{name: value for name, value in vars(block).items() if value != defaults.get(name)} for block in blocks]


def _length(words: list[Word]) -> int:
    return sum(len(word.text) for word in words)


def _is_scan(words: list[Word], graphics: Graphics, area: Box) -> bool:
    """A picture, or letters drawn as outlines, with no text but perhaps a stamp in the margin."""
    if not words:
        return picture_share(graphics, area) > 0.05 or len(graphics.curves) > 50
    across, down = area.width * 0.08, area.height * 0.1
    middle = Box(area.left + across, area.top + down, area.right - across, area.bottom - down)
    return picture_share(graphics, area) > 0.6 and not any(map(middle.holds, words))


def _has_large_picture(words: list[Word], graphics: Graphics, area: Box) -> bool:
    """One that could show a table or a passage. A picture with words on it is a background."""
    large = [picture for picture in graphics.pictures if picture.area > area.area * 0.08]
    return any(not any(map(picture.holds, words)) for picture in large[:20])


def _recognised(document: Any, numbers: list[int], program: str, style: Style) -> Iterator[dict[str, Any]]:
    from agentwebsearch.extracting.formats.pdf.ocr import Tesseract  # It loads numpy, which most PDFs do not need.

    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        tesseract = Tesseract(program)
        for number in numbers:
            with contextlib.suppress(pypdfium2.PdfiumError, subprocess.CalledProcessError):
                with contextlib.closing(document[number - 1]) as page:
                    words, area = tesseract.read(page)
                blocks = _sent(blocks_of(words, Graphics(), area, style))
                yield {"number": number, "blocks": blocks, "ocr_languages": tesseract.languages}
