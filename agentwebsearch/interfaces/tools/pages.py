"""Pages as a model reads them. Our words stand outside the fence, and all that the page says inside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.core.text import one_line
from agentwebsearch.interfaces.remarks import facts_line, omission_line
from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT, MAX_CHARS, ReplyLimit, clipped
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import MAX_NOTE, Host
from agentwebsearch.models import OutlineEntry, Page

CHARS_AROUND_PAGE = 450

_MAX_URL = 200
_SHARE_AROUND_CONTENT = 0.7


@dataclass(frozen=True, kw_only=True)
class _Lengths:
    """The most characters for each thing that is said about a page; 0 leaves it out."""

    url: int
    detail: int
    title: int
    author: int
    facts: int
    next_url: int


# Fullest first. With the last, ten pages of any kind leave room for content.
_LENGTHS = (
    _Lengths(url=_MAX_URL, detail=MAX_NOTE, title=120, author=60, facts=600, next_url=2000),
    _Lengths(url=100, detail=MAX_NOTE, title=60, author=0, facts=200, next_url=300),
    _Lengths(url=60, detail=200, title=40, author=0, facts=100, next_url=100),
    _Lengths(url=50, detail=0, title=0, author=0, facts=0, next_url=0),
)
_ABRIDGED = "Notes on these pages are abridged to fit; read one alone for all of them."


def max_chars_parameter(description: str) -> Parameter:
    return Parameter("max_chars", "integer", description, low=1, high=MAX_CHARS, clamped=True)


def pages_text(
    pages: Sequence[Page],
    labels: Sequence[str],
    host: Host,
    fence: Fence,
    *,
    limit: ReplyLimit,
    room: int,
    outline_chars: int = 0,
) -> str:
    """All the pages' content. What is said about them is abridged if it would take most of `room`."""
    content_size = limit.size("".join(page.content for page in pages))
    for lengths in _LENGTHS:
        texts = [
            _page_text(page, label, host, fence, lengths, outline_chars)
            for page, label in zip(pages, labels, strict=True)
        ]
        text = "\n\n".join(texts if lengths is _LENGTHS[0] or len(pages) == 1 else [*texts, _ABRIDGED])
        if limit.size(text) - content_size <= room * _SHARE_AROUND_CONTENT:
            break
    return text


def shown_url(url: str | None) -> str:
    return clipped(url or "", _MAX_URL)


def _page_text(page: Page, label: str, host: Host, fence: Fence, lengths: _Lengths, outline_chars: int) -> str:
    """The status line, the fenced content if there is any, and how to read on."""
    lines = [f"{clipped(label, lengths.url)}: {fence.around_quotations(status_line(page, host, lengths.detail))}"]
    outline = _outline(page.outline, outline_chars)
    if page.content or outline or page.facts or page.next_url:
        lines.append(fence.around("\n".join([*_header(page, lengths), *outline, "", page.content])))
    if page.next_start is not None:
        lines.append(
            f"Characters {page.start}-{page.next_start} of {page.total_chars}. "
            f"To read on, call {host.name_of('web_read')} with only this URL and start={page.next_start}."
        )
    elif page.start and page.content:
        lines.append(f"This is from character {page.start} to the end, at {page.total_chars}.")
    if lengths.detail:
        lines.append(omission_line(page, f'call {host.name_of("web_read")} with extractor="full" or a query'))
    return "\n".join(filter(None, lines))


def status_line(page: Page, host: Host, detail_length: int = MAX_NOTE) -> str:
    remarks = [
        f"HTTP {page.http_status}" if page.http_status not in (None, 200) else None,
        page.backend if page.backend != "direct" else None,
        f"retry after {math.ceil(page.retry_after)} s" if page.retry_after else None,
        # Only a reader of parts needs it: another fingerprint shows that the page changed between two calls.
        f"fingerprint {page.fingerprint}" if page.fingerprint and (page.start or page.next_start) else None,
    ]
    in_brackets = ", ".join(filter(None, remarks))
    status = f"{page.status} ({in_brackets})." if in_brackets else f"{page.status}."
    return f"{status} {host.note(page.detail, max_length=detail_length)}" if page.detail and detail_length else status


def _header(page: Page, lengths: _Lengths) -> list[str]:
    facts, next_url = facts_line(page), page.next_url or ""
    lines = {
        "Title": lengths.title and clipped(page.title or "", lengths.title),
        "Author": lengths.author and clipped(page.author or "", lengths.author),
        "Published": lengths.title and clipped(page.published or "", 30),
        "Final URL": lengths.title and _has_moved(page) and clipped(page.final_url or "", lengths.url),
        # Half a price or half an address would mislead.
        "Facts": facts if len(facts) <= lengths.facts else one_line(facts, lengths.facts + 1).rpartition(", ")[0],
        "Next page": next_url if len(next_url) <= lengths.next_url else "address too long to show",
    }
    return [f"{name}: {value}" for name, value in lines.items() if value]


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
        if len(line) <= room and DEFAULT_LIMIT.size(line) <= room:
            return [line]
    return []
