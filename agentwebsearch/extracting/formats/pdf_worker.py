"""The part of reading a PDF that runs in the worker."""

import contextlib
import statistics
from collections.abc import Iterator
from typing import Any

MAX_BOOKMARKS = 5000


def parts(body: bytes) -> Iterator[dict[str, Any]]:
    """A part about the document, then one for each page."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        yield {"error": "encrypted" if locked else "damaged"}
        return
    yield {"pages": len(document), "metadata": _metadata(document), "bookmarks": _bookmarks(document)}
    for number in range(len(document)):
        try:
            with contextlib.closing(document[number]) as page:
                yield {"text": _text(page)}
        except pypdfium2.PdfiumError:
            yield {"text": None}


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


def _text(page: Any) -> str:
    """The page's lines, with a blank one where the layout leaves more room than between other lines."""
    import pypdfium2

    text_page = page.get_textpage()
    lines, heights, offset = [], [], 0
    for line in text_page.get_text_range().split("\r\n"):
        if line.strip():
            index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(text_page, offset)
            lines.append(line.rstrip())
            heights.append(text_page.get_charbox(max(index, 0), loose=True)[1])
        offset += len(line.encode("utf-16-le")) // 2 + 2
    # A word hyphenated at a line's end comes joined, with this mark, so its line spans two of the page's.
    spans = [1 + line.count("\ufffe") for line in lines]
    steps = [(above - below) / span for above, below, span in zip(heights, heights[1:], spans, strict=False)]
    usual = statistics.median_low([step for step in steps if step > 0] or [0])
    parts = lines[:1]
    for line, step, span in zip(lines[1:], steps, spans, strict=False):
        parts += ["\n\n" if (step - usual) * span > usual * 0.3 or step < -usual * 2 else "\n", line]
    return "".join(parts).replace("\ufffe", "")
