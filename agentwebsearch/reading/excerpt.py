"""From whole documents to the pages that a caller gets, within one budget."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.deadline import Deadline
from agentwebsearch.models import Page
from agentwebsearch.reading.digest import GAP, digest
from agentwebsearch.reading.document import Document
from agentwebsearch.reading.layout import Layout
from agentwebsearch.reading.options import ReadOptions
from agentwebsearch.reading.passages import PASSAGE_CHARS, Ranking, rank_passages
from agentwebsearch.text import one_line

QUERY_CHARS = 8000
"""What a query returns of one page at most, when the caller sets no budget."""

_MIN_PASSAGE_CHARS = 20
_CHARS_SEARCHED_PER_SECOND = 3_000_000
_PART = 0.6


def to_pages(
    documents: Sequence[tuple[str | None, Document]], options: ReadOptions, deadline: Deadline | None = None
) -> list[Page]:
    """A page for each (URL as asked, document), in order, with `max_chars` shared fairly between them.

    With little left of `deadline`, a query searches only the first part of a huge text, and the page says so.
    """
    readable = max(1, sum(bool(document.content.blocks) for _, document in documents))
    share = None if options.max_chars is None else options.max_chars // readable
    sources = [_Source(url, document, options, share, deadline) for url, document in documents]
    pages: dict[_Source, Page] = {}
    left = options.max_chars
    # The least needy go first, so that whatever a page leaves of its share goes to the longer ones.
    for source in sorted(sources, key=lambda source: source.need):
        pages[source] = source.page(None if left is None else left // (len(sources) - len(pages)))
        if left is not None:
            left -= len(pages[source].content)
    return [pages[source] for source in sources]


@dataclass(frozen=True)
class _Excerpt:
    text: str = ""
    next_start: int | None = None
    note: str | None = None


class _Source:
    """One document with the place to begin at and, for a query, its ranked passages."""

    def __init__(
        self, url: str | None, document: Document, options: ReadOptions, share: int | None, deadline: Deadline | None
    ) -> None:
        self._url = url
        self._document = document
        self._layout = Layout(document.content)
        self._start, self._start_note = self._beginning(options)
        self._ranking: Ranking | None = None
        self._searched_to = len(self._layout.text)
        self.need = len(self._layout.text) - self._start
        if options.query and self.need:
            # Room for the best passage with its headings, and mostly for a second one.
            size = PASSAGE_CHARS * 3 // 2 if share is None else min(PASSAGE_CHARS * 3 // 2, int(share * _PART))
            size = max(size, _MIN_PASSAGE_CHARS)
            if deadline:
                affordable = int(max(deadline.remaining, 0.5) * _CHARS_SEARCHED_PER_SECOND)
                self._searched_to = self._layout.cut(self._start, affordable)
            self._ranking = rank_passages(
                document.content, options.query, start=self._start, end=self._searched_to, size=size
            )
            self.need = sum(len(passage.text) for passage in self._ranking.passages)

    def page(self, room: int | None) -> Page:
        document, content, text = self._document, self._document.content, self._layout.text
        excerpt = self._run(room) if self._ranking is None else self._passages(self._ranking, room)
        notes = (document.verdict.detail, self._start_note, excerpt.note)
        return Page(
            url=self._url,
            final_url=document.final_url,
            status=document.verdict.status,
            detail=" ".join(filter(None, notes)) or None,
            http_status=document.http_status,
            content_type=document.content_type,
            backend=document.backend,
            title=content.title,
            author=content.author,
            published=content.published,
            language=content.language,
            content=excerpt.text,
            start=self._start,
            next_start=excerpt.next_start,
            total_chars=len(text),
            fingerprint=hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if text else None,
            outline=[] if excerpt.text == text else self._layout.outline(excerpt.next_start or self._start),
            retry_after=document.verdict.retry_after,
            hidden_chars=content.hidden_chars,
        )

    def _beginning(self, options: ReadOptions) -> tuple[int, str | None]:
        total = len(self._layout.text)
        if not total:
            return 0, None
        if options.start is not None:
            if options.start < total:
                return options.start, None
            return total, f"start={options.start} is past the end: the text has {total} characters."
        # What follows `:~:` is an instruction to the browser; a route or a bare `top` names no section.
        fragment = (self._url or "").partition("#")[2].partition(":~:")[0]
        if not fragment or fragment.startswith(("/", "!")):
            return 0, None
        start = self._layout.start_of(fragment)
        if start is None and fragment.lower() != "top":
            return 0, f"The text has no section #{one_line(fragment, 60)}, so this is from its beginning."
        return start or 0, None

    def _run(self, room: int | None) -> _Excerpt:
        text = self._layout.text
        end = len(text) if room is None else self._layout.cut(self._start, room)
        return _Excerpt(text[self._start : end], end if end < len(text) else None)

    def _passages(self, ranking: Ranking, room: int | None) -> _Excerpt:
        next_start = self._searched_to if self._searched_to < len(self._layout.text) else None
        notes = (
            [f"Time allowed a search of only part of the text; go on with start={next_start}."] if next_start else []
        )
        if not ranking.passages:
            where = "in the part searched" if self._start or next_start else "in this page"
            notes.append(f"Nothing {where} matches the query; try other words, or read it without a query.")
            return _Excerpt("", next_start, " ".join(notes))
        chosen = digest(self._layout, ranking.passages, self._start, QUERY_CHARS if room is None else room)
        if chosen.text != self._layout.text:
            notes.append(f"Only passages that match the query are shown; {GAP} marks what is left out.")
        if ranking.found_share < 0.6:
            notes.append(f"The match is weak: the text lacks {one_line(', '.join(ranking.missing_words), 80)}.")
        if chosen.shown < len(ranking.passages):
            notes.append("More passages match; raise max_chars or narrow the query.")
        return _Excerpt(chosen.text, next_start, " ".join(notes))
