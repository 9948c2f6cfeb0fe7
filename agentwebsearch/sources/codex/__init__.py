"""OpenAI's web search and page reading, with the user's Codex login."""

import itertools
from datetime import UTC, datetime, timedelta

from agentwebsearch.core.loose_json import Json, objects_at, text_at, value_at
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.plugins import Access, AccountEngine, Cursor, Failure, Hit, ResultPage, SearchQuery, redacted_line
from agentwebsearch.reading.via import RelayedPage, ViaService, page_failure
from agentwebsearch.sources.codex import output
from agentwebsearch.sources.codex.session import SERVICE, CodexSession
from agentwebsearch.sources.codex.stored_login import current_login

MAX_WINDOWS = 100
MAX_CHARS = 8 * 2**20


class Codex(AccountEngine):
    filters = frozenset({"freshness", "region"})

    def check(self) -> None:
        current_login(self.settings)

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        reply = CodexSession(access).call({"search_query": [_action(query)]}, _options(query))
        text = text_at(reply.json, "output").strip()
        results = [result for result in objects_at(reply.json, "results") if absolute(text_at(result, "url"))]
        if hits := list(map(_hit, results)) or output.listed_hits(text):
            return ResultPage(hits=hits)
        if text.startswith(output.NOTHING_FOUND) or (not text and value_at(reply.json, "results") == []):
            return ResultPage()
        if text.startswith(output.FAILED):
            reason = redacted_line(output.window_of(text).lines.get(0, ""), reply.secrets) or "no reason given"
            raise Failure("unavailable", f"Codex's search failed ({reason}); try again, or use another source.")
        said = f" ({redacted_line(text, reply.secrets)})" if text else ""
        detail = f"Codex gave no results that can be read{said}; its endpoint may have changed, so use another source."
        raise Failure("unrecognized", detail)


def _action(query: SearchQuery) -> Json:
    action: Json = {"q": query.text}
    if since := query.since:
        action["recency"] = round((datetime.now(UTC) - since) / timedelta(days=1))
    if query.include_domains:
        action["domains"] = list(query.include_domains)
    return action


def _options(query: SearchQuery) -> Json:
    options: Json = {}
    if query.exclude_domains:
        options["filters"] = {"blocked_domains": list(query.exclude_domains)}
    if query.region:
        options["user_location"] = {"type": "approximate", "country": query.region.upper()}
    return options


def _hit(result: Json) -> Hit:
    return Hit(
        url=text_at(result, "url"),
        title=output.without_markers(text_at(result, "title")),
        snippet=output.without_markers(text_at(result, "snippet")),
    )


class CodexVia(ViaService):
    """Codex gives a page one window of lines at a time."""

    def read_page(self, url: str, access: Access) -> RelayedPage:
        session = CodexSession(access)
        first = _open(url, None, session)
        if not first.lines and first.total != 0:
            raise Failure(
                "unavailable", "Codex's copy of the page is not in the form that we know; read it without via."
            )
        lines = dict(first.lines)
        reason = _add_the_rest(lines, first.total, url, session)
        of_total = f" of its {first.total:,}" if first.total else ""
        crawled = first.field("Crawled")
        final_url = absolute(first.redirected_to or "")
        return RelayedPage(
            markdown=output.without_markers("\n".join(lines[number] for number in sorted(lines))),
            final_url=final_url and without_credentials(final_url),
            title=first.title,
            content_type=one_line(first.field("Content type") or "") or None,
            note=f"This is OpenAI's copy{f' (crawled: {one_line(crawled)})' if crawled else ''}, without link targets.",
            shortfall=reason and f"These are only {len(lines):,}{of_total} lines. {reason}",
        )


def _add_the_rest(lines: dict[int, str], total: int | None, url: str, session: CodexSession) -> str | None:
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


def _open(url: str, line: int | None, session: CodexSession) -> output.Window:
    with session.access.obeying_cooldown():
        reply = session.call({"open": [{"ref_id": url} if line is None else {"ref_id": url, "lineno": line}]})
    text = text_at(reply.json, "output").lstrip()
    window = output.window_of(text)
    if text.startswith(output.FAILED):
        raise page_failure(SERVICE, redacted_line(window.lines.get(0, ""), reply.secrets))
    return window
