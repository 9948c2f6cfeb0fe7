"""Pages as a model reads them. Our words stand outside the fence, and all that the page says inside it."""

import dataclasses
import math
from collections.abc import Sequence

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.indexed_content import break_before
from agentwebsearch.extracting.passages.digest import GAP
from agentwebsearch.interfaces.remarks import facts_line, omission_line
from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import Host
from agentwebsearch.models import OutlineEntry, Page

REPLY_CHARS = 10_000
"""Codex cuts the middle out of a reply at about 12,000 characters."""
MAX_CHARS = 30_000
MAX_REPLY_CHARS = 39_000
"""With all that surrounds the content. The Gemini CLI cuts at 40,000."""
CHARS_AROUND_PAGE = 450

_CHARS_TO_READ_ON = 140
_MAX_URL = 200
_MAX_TITLE = 120


def max_chars_parameter(description: str) -> Parameter:
    return Parameter("max_chars", "integer", description, low=1, high=MAX_CHARS, clamped=True)


def shown_url(url: str | None) -> str:
    return one_line(url or "", _MAX_URL)


def page_text(page: Page, label: str, host: Host, fence: Fence, *, outline_chars: int = 0) -> str:
    """The status line, the fenced content if there is any, and how to read on."""
    lines = [f"{label}: {fence.around_quotations(status_line(page, host))}"]
    outline = _outline(page.outline, outline_chars)
    if page.content or outline or page.facts or page.next_url:
        lines.append(fence.around("\n".join([*_header(page), *outline, "", page.content])))
    if page.next_start is not None:
        lines.append(
            f"Characters {page.start}-{page.next_start} of {page.total_chars}. "
            f"To read on, call {host.name_of('web_read')} with only this URL and start={page.next_start}."
        )
    elif page.start and page.content:
        lines.append(f"This is from character {page.start} to the end, at {page.total_chars}.")
    lines.append(omission_line(page, f'call {host.name_of("web_read")} with extractor="full" or a query'))
    return "\n".join(filter(None, lines))


def shortened(pages: Sequence[Page], excess: int) -> list[Page]:
    """The pages with `excess` fewer characters of content, each giving up its share."""
    total = sum(len(page.content) for page in pages)
    share = max(0.5, 1 - excess / total) if total else 1
    return [_cut(page, int(len(page.content) * share)) for page in pages]


def _cut(page: Page, room: int) -> Page:
    if len(page.content) - room <= 0 or len(page.content) <= _CHARS_TO_READ_ON * 2:
        return page
    if page.start + len(page.content) != (
        page.next_start or page.total_chars
    ):  # Passages have no offset to go on from.
        end = break_before(page.content, 0, room - len(GAP) - 2)
        return dataclasses.replace(page, content=f"{page.content[:end].removesuffix(GAP).rstrip()}\n\n{GAP}")
    end = break_before(page.content, 0, room if page.next_start else max(room // 2, room - _CHARS_TO_READ_ON))
    return dataclasses.replace(page, content=page.content[:end], next_start=page.start + end)


def status_line(page: Page, host: Host) -> str:
    remarks = [
        f"HTTP {page.http_status}" if page.http_status not in (None, 200) else None,
        page.backend if page.backend != "direct" else None,
        f"retry after {math.ceil(page.retry_after)} s" if page.retry_after else None,
        # Only a reader of parts needs it: another fingerprint shows that the page changed between two calls.
        f"fingerprint {page.fingerprint}" if page.fingerprint and (page.start or page.next_start) else None,
    ]
    in_brackets = ", ".join(filter(None, remarks))
    return host.note(f"{page.status} ({in_brackets})." if in_brackets else f"{page.status}.", page.detail)


def _header(page: Page) -> list[str]:
    facts = {
        "Title": one_line(page.title or "", _MAX_TITLE),
        "Author": one_line(page.author or "", 60),
        "Published": one_line(page.published or "", 30),
        "Final URL": shown_url(page.final_url) if _has_moved(page) else "",
        "Facts": facts_line(page),
        "Next page": page.next_url,
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]


def _has_moved(page: Page) -> bool:
    return (page.final_url or "").partition("#")[0] != (page.url or "").partition("#")[0]


def _outline(entries: Sequence[OutlineEntry], room: int) -> list[str]:
    """One line with as many headings as fit: the higher levels, or else every so many of the highest."""
    levels = sorted({entry.level for entry in entries}, reverse=True)
    by_depth = [[entry for entry in entries if entry.level <= level] for level in levels]
    candidates = [chosen for chosen in by_depth if len(chosen) > 1]
    if candidates:
        candidates += [candidates[-1][::step] for step in range(2, len(candidates[-1]))]
    for chosen in candidates:
        line = "Sections (start): " + "; ".join(f"{one_line(entry.title, 50)} ({entry.start})" for entry in chosen)
        if len(line) <= room:
            return [line]
    return []
