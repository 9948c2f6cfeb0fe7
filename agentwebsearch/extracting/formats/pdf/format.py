"""PDF, page by page. The library cannot be interrupted and is not thread-safe, so it runs in the worker."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from agentwebsearch.core.dates import day_of
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import joined, one_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, Sample
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock
from agentwebsearch.extracting.formats.worker import read_in_worker

_LATE_SIGNATURE = re.compile(rb"%PDF-\d\.\d\s+(?:%[\x80-\xff]|\d+ 0 obj)")
_DAMAGED = "The PDF is damaged and cannot be read; look for another copy."
_INSTALL = "install `tesseract` and put it on the PATH, or look for a text copy."
_WORKER_SHARE = 0.88
"""Of the time. The rest is for joining the pages that came."""


@dataclass
class _Page:
    number: int
    blocks: list[PageBlock] = field(default_factory=list)
    hidden_chars: int = 0
    is_damaged: bool = False
    is_scan: bool = False
    has_large_picture: bool = False
    ocr_languages: list[str] | None = None
    """None unless OCR was tried."""
    is_recognised: bool = False


class Pdf(DocumentFormat):
    media_type = "application/pdf"

    def matches(self, sample: Sample) -> bool:
        # PDF readers put up with stray output before the signature, but a text that mentions it is no PDF.
        return sample.head.startswith(b"%PDF-") or bool(_LATE_SIGNATURE.search(sample.head[:1100]))

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        from agentwebsearch.extracting.formats.pdf.joining import joined_pages

        reading = _Reading(response.body, style, deadline)
        if not any(page.blocks for page in reading.pages):
            raise reading.failure()
        pages = {page.number: page.blocks for page in reading.pages}
        metadata = reading.about["metadata"]
        content = Content(
            blocks=tuple(joined_pages(pages, reading.about["bookmarks"], style)),
            title=one_line(metadata.get("Title", ""), 300) or None,
            author=one_line(metadata.get("Author", ""), 300) or None,
            published=day_of(metadata.get("CreationDate", "").removeprefix("D:")),
            hidden_chars=sum(page.hidden_chars for page in reading.pages),
        )
        shortfall, note = reading.shortfall(), joined(*reading.notes())
        return Extracted(content, shortfall and joined(shortfall, note), note)


class _Reading:
    """What the worker sent, up to its end or the deadline's, and what that lacks."""

    def __init__(self, body: bytes, style: Style, deadline: Deadline) -> None:
        self.about: dict[str, Any] = {}
        self.pages: list[_Page] = []
        self._stop: Failure | None = None
        self._tesseract = shutil.which("tesseract")
        function = "agentwebsearch.extracting.formats.pdf.pages:parts"
        options = {"format": style.format, "links": style.links, "tesseract": self._tesseract}
        try:
            for part in read_in_worker(
                function, body, deadline.child(deadline.remaining * _WORKER_SHARE), noun="PDF", **options
            ):
                self._add(part)
        except Failure as failure:
            self._stop = failure

    def _add(self, part: dict[str, Any]) -> None:
        if "number" not in part:
            self.about |= part
            return
        page = _Page(**{**part, "blocks": [PageBlock(**block) for block in part.get("blocks", ())]})
        if page.ocr_languages is None:
            self.pages.append(page)
            return
        scan = self.pages[page.number - 1]
        scan.ocr_languages = page.ocr_languages
        if page.blocks:
            # OCR may miss a stamp that the page has as text.
            seen = " ".join(block.text for block in page.blocks)
            stamps = [block for block in scan.blocks if block.margin is not None and block.text not in seen]
            scan.blocks, scan.is_recognised = page.blocks + stamps, True

    def failure(self) -> Failure:
        """Why no page has any text."""
        if self.about.get("error") == "encrypted":
            return Failure("unsupported_type", "The PDF is encrypted and needs a password; look for an open copy.")
        if self._stop:
            return self._stop
        if not self.pages or any(page.is_damaged for page in self.pages):
            return Failure("unavailable", _DAMAGED)
        if not self._tesseract or any(page.is_scan for page in self.pages):
            return Failure("unsupported_type", f"The PDF has no text: it is probably a scan. {self._why_no_ocr()}")
        return Failure("unsupported_type", "The PDF has no text that can be seen; look for another copy.")

    def shortfall(self) -> str | None:
        total = self.about["pages"]
        reason = (
            self._stop.detail if self._stop and self._stop.status == "timeout" else "The next is too heavy to read."
        )
        if len(self.pages) < total:
            return f"These are the first {len(self.pages)} of {total} pages. {reason}"
        if damaged := sum(page.is_damaged for page in self.pages):
            return f"{damaged} of the PDF's {total} pages could not be read; look for another copy."
        unread = [page.number for page in self.pages if page.is_scan and page.ocr_languages is None]
        if unread and self._stop:
            return f"OCR did not reach {_named(unread)}. {reason}"
        # A cover or a plate is no loss, but a good part of the document is.
        if sum(page.is_scan and not page.is_recognised for page in self.pages) > total / 4:
            return "Part of the PDF is missing."
        return None

    def notes(self) -> Iterator[str]:
        if recognised := [page for page in self.pages if page.is_recognised]:
            languages = ", ".join(sorted({name for page in recognised for name in page.ocr_languages or ()}))
            named = _named([page.number for page in recognised])
            yield f"The text of {named} comes from OCR ({languages}), which may misread words and figures."
        unread = [page.number for page in self.pages if page.is_scan and not page.is_recognised]
        if unread and not self._stop:
            yield f"No readable text on {_named(unread)} of {len(self.pages)}: pictures or scans. {self._why_no_ocr()}"
        if pictured := [page.number for page in self.pages if page.has_large_picture and not page.is_scan]:
            yield f"The pictures on {_named(pictured)} are not read."
        if blank := sum(not page.blocks and not page.is_scan and not page.is_damaged for page in self.pages):
            yield f"No text on {blank} of {len(self.pages)} pages: blank, or drawings alone."

    def _why_no_ocr(self) -> str:
        if not self._tesseract:
            return f"For OCR, {_INSTALL}"
        if tried := next((page.ocr_languages for page in self.pages if page.ocr_languages), None):
            return f"OCR ({', '.join(tried)}) made out no words; another language needs its data for `tesseract`."
        return "`tesseract` failed; check that it runs and has language data, or look for a text copy."


def _named(numbers: list[int]) -> str:
    """Pages in ranges, or their count if those are many.

    >>> _named([4]), _named([1, 2, 3, 7])
    ('page 4', 'pages 1-3, 7')
    """
    present = set(numbers)
    starts, ends = ([number for number in numbers if number + step not in present] for step in (-1, 1))
    if len(starts) > 6:
        return f"{len(numbers)} pages"
    ranges = (f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True))
    return f"page{'s' * (len(numbers) > 1)} {', '.join(ranges)}"
