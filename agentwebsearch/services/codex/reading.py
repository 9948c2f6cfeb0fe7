"""Pages through Codex, which gives one window of lines at a time."""

import itertools
from collections.abc import Sequence
from concurrent.futures import Future

from agentwebsearch.core.loose_json import text_at
from agentwebsearch.core.secrets import quotable
from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.services.codex import output
from agentwebsearch.services.codex.api import SERVICE, Session
from agentwebsearch.services.relayed import Relayed, each, page_failure
from agentwebsearch.text import one_line
from agentwebsearch.urls import absolute, without_credentials

MAX_WINDOWS = 100
MAX_CHARS = 8 * 2**20

_AT_ONCE = 3


def read_pages(urls: Sequence[str], access: Access) -> list[Future[Relayed]]:
    return each(lambda url: _read(url, Session(access)), urls, access.deadline, at_once=_AT_ONCE)


def _read(url: str, session: Session) -> Relayed:
    first = _open(url, None, session)
    if not first.lines and first.total != 0:
        raise Failure("unavailable", "Codex's copy of the page is not in the form that we know; read it without via.")
    lines = dict(first.lines)
    reason = _add_the_rest(lines, first.total, url, session)
    of_total = f" of its {first.total:,}" if first.total else ""
    crawled = first.field("Crawled")
    final_url = absolute(first.redirected_to or "")
    return Relayed(
        markdown=output.without_markers("\n".join(lines[number] for number in sorted(lines))),
        final_url=final_url and without_credentials(final_url),
        title=first.title,
        content_type=one_line(first.field("Content type") or "") or None,
        note=f"This is OpenAI's copy{f' (crawled: {one_line(crawled)})' if crawled else ''}, without link targets.",
        shortfall=reason and f"These are only {len(lines):,}{of_total} lines. {reason}",
    )


def _add_the_rest(lines: dict[int, str], total: int | None, url: str, session: Session) -> str | None:
    """Windows overlap, so they are merged by line number. Returns the reason, if some lines are still missing."""
    missing = 0
    for windows in itertools.count(1):
        missing = next(number for number in itertools.count(missing) if number not in lines)
        if total is not None and missing >= total:
            break
        if windows >= MAX_WINDOWS or sum(map(len, lines.values())) > MAX_CHARS:
            return "The page is too long to read this way; read it without via."
        try:
            window = _open(url, missing, session)
        except Failure as failure:
            return failure.detail
        if window.total not in (None, total):
            return "The page changed while it was read; try again."
        if window.lines.keys() <= lines.keys():
            if missing > max(lines, default=-1):
                break
            missing = max(lines)  # A line that Codex skips must not cost the rest of the page.
        for number, line in window.lines.items():
            lines[number] = max(lines.get(number, ""), line, key=len)  # A window may end in the middle of a line.
    return "Codex gave no more of them; read the page without via." if len(lines) < (total or 0) else None


def _open(url: str, line: int | None, session: Session) -> output.Window:
    reply = session.call({"open": [{"ref_id": url} if line is None else {"ref_id": url, "lineno": line}]})
    text = text_at(reply.json, "output").lstrip()
    window = output.window_of(text)
    if text.startswith(output.FAILED):
        raise page_failure(SERVICE, quotable(window.lines.get(0, ""), reply.secrets))
    return window
