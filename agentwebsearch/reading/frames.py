"""Reads the frames that hold a page's content, and puts each in its place."""

import dataclasses
from collections.abc import Callable

from agentwebsearch.core.text import counted, joined, one_line
from agentwebsearch.extracting.document import Document, Verdict
from agentwebsearch.extracting.embedded import with_embedded
from agentwebsearch.extracting.walls import noting_brevity

MAX_FRAMES = 6
"""For one page, those within other frames included."""

_A_SENTENCE = 120
_MAX_ADDRESS_SHOWN = 300


def with_frames(page: Document, read: Callable[[str], Document | None]) -> Document:
    """`read` gives a frame's document, or None once too many were read. A frame that fails stays a link."""
    content, backend = page.content, page.backend
    whole: list[tuple[str, Verdict]] = []
    faulty: list[tuple[str, Verdict]] = []
    unread, has_text = 0, False
    for url in page.frame_urls:
        frame = read(url)
        if frame is None:
            unread += 1
            continue
        verdict = frame.verdict
        if frame.content.blocks:
            content, has_text = with_embedded(content, frame.content, url), True
            backend = frame.backend if frame.backend == "headless_browser" else backend
        elif verdict.status == "ok":
            verdict = Verdict(status="partial", detail="It has no text.")
        (whole if verdict.status == "ok" else faulty).append((one_line(url, _MAX_ADDRESS_SHOWN), verdict))
    notes = [f"Of the frame at {url} ({verdict.status}): {verdict.detail}" for url, verdict in faulty]
    if unread:
        notes.append(f"Not read, and only linked: {counted(unread, 'frame')}.")
    if whole:
        places = " and ".join(url for url, _ in whole)
        notes.append(f"Text that the page shows in a frame was read from {places}.")
        notes += dict.fromkeys(verdict.detail for _, verdict in whole if verdict.detail and not verdict.is_mere_notice)
    verdict = Verdict(status="partial" if faulty or unread else "ok", detail=joined(*notes))
    own_chars = sum(len(block.text) for block in page.content.blocks if not block.frame_url)
    if faulty and not whole:
        cause = faulty[0][1]
        # With nothing else to show, the frame's wall is the page's.
        if cause.status == "paywall" or (not has_text and own_chars < _A_SENTENCE):
            verdict = dataclasses.replace(verdict, status=cause.status, retry_after=cause.retry_after)
    return page.with_outcome(noting_brevity(verdict, content), content, backend)
