"""PDF, page by page. The library cannot be interrupted and is not thread-safe, so it runs in a child process."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from agentwebsearch.core.dates import day_of
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, Sample
from agentwebsearch.extracting.formats.plain import cleaned
from agentwebsearch.extracting.formats.worker import read_in_worker

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_LATE_SIGNATURE = re.compile(rb"%PDF-\d\.\d\s+(?:%[\x80-\xff]|\d+ 0 obj)")
_DAMAGED = "The PDF is damaged and cannot be read; look for another copy."


class Pdf(DocumentFormat):
    media_type = "application/pdf"

    def matches(self, sample: Sample) -> bool:
        # PDF readers put up with stray output before the signature, but a text that mentions it is no PDF.
        return sample.head.startswith(b"%PDF-") or bool(_LATE_SIGNATURE.search(sample.head[:1100]))

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        about, *pages = _ask_worker(response.body, deadline) or [{}]
        if about.get("error") == "encrypted":
            raise Failure("unsupported_type", "The PDF is encrypted and needs a password; look for an open copy.")
        if "error" in about:
            raise Failure("unavailable", _DAMAGED)
        texts = [cleaned((page["text"] or "").translate(_LIGATURES)) for page in pages]
        damaged = sum(page["text"] is None for page in pages)
        blank = sum(not text for text, _ in texts)
        finished = len(pages) == about.get("pages")
        if blank == len(pages):
            raise _nothing_read(finished, damaged, len(pages), deadline)

        metadata = about["metadata"]
        content = Content(
            blocks=tuple(_blocks([text for text, _ in texts], about["bookmarks"])),
            title=one_line(metadata.get("Title", ""), 300) or None,
            author=one_line(metadata.get("Author", ""), 300) or None,
            published=day_of(metadata.get("CreationDate", "").removeprefix("D:")),
            hidden_chars=sum(hidden for _, hidden in texts),
        )
        if not finished:
            reason = (
                deadline.failure("reading the PDF").detail if deadline.expired else "The next is too heavy to read."
            )
            return Extracted(content, f"These are the first {len(pages)} of {about['pages']} pages. {reason}")
        if damaged:
            return Extracted(
                content, f"{damaged} of the PDF's {len(pages)} pages could not be read; look for another copy."
            )
        return Extracted(
            content, note=f"No text on {blank} of {len(pages)} pages: blank or scanned." if blank else None
        )


def _nothing_read(finished: bool, damaged: int, pages: int, deadline: Deadline) -> Failure:
    if not finished and deadline.expired:
        return deadline.failure("reading the PDF")
    if not finished:
        return Failure("unavailable", "The PDF reader crashed or ran out of memory; look for another copy.")
    if damaged or not pages:
        return Failure("unavailable", _DAMAGED)
    return Failure(
        "unsupported_type", "The PDF has no text: it is probably a scan, which needs OCR; look for a text copy."
    )


def _blocks(texts: list[str], bookmarks: list[tuple[int, int, str]]) -> Iterator[Block]:
    """A marker heads each page. It names the chapter that begins there, which lifts it in the outline."""
    chapters = {page: (depth, title) for page, depth, title in sorted(bookmarks, key=lambda mark: mark[1])[::-1]}
    below_all = max((depth + 1 for depth, _ in chapters.values()), default=0)
    for number, text in enumerate(texts, 1):
        depth, title = chapters.get(number, (below_all, ""))
        label = f"Page {number}: {title}" if (title := one_line(title, 80)) else f"Page {number}"
        yield Block(f"[{label}]", "heading", level=depth + 1, heading=label, anchors=(f"page={number}",))
        yield Block(text or "[No text on this page]")


def _ask_worker(body: bytes, deadline: Deadline) -> list[dict[str, Any]]:
    """The worker's parts, up to its end or the deadline's."""
    parts = []
    with contextlib.suppress(Failure):
        for part in read_in_worker("agentwebsearch.extracting.formats.pdf_worker:parts", body, deadline, noun="PDF"):
            parts.append(part)
    return parts
