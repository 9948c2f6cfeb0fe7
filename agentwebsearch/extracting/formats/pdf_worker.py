"""The program that reads one PDF, in a process that can be killed. It imports nothing of this package.

In: a line of JSON with the library path and the size, then the PDF. Out: lines of JSON, the first about the document
and then one for each page.
"""

import contextlib
import json
import os
import statistics
import sys
import threading
from typing import Any

MAX_MEMORY = 2**30
MAX_BOOKMARKS = 5000


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    body = sys.stdin.buffer.read(request["size"])
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    sys.path[:] = request["path"]
    import pypdfium2

    _limit_resources()
    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        _send(error="encrypted" if locked else "damaged")
        return
    _send(pages=len(document), metadata=_metadata(document), bookmarks=_bookmarks(document))
    for number in range(len(document)):
        try:
            with contextlib.closing(document[number]) as page:
                _send(text=_text(page))
        except pypdfium2.PdfiumError:
            _send(text=None)


def _send(**message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def _exit_with_parent() -> None:
    """The parent holds our input open, so it ends when the parent dies. Windows has no other sign of that."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MAX_MEMORY)):
            with contextlib.suppress(ValueError, OSError):  # macOS refuses, and a lower limit may be in force.
                resource.setrlimit(limit, (value, value))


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


if __name__ == "__main__":
    main()
