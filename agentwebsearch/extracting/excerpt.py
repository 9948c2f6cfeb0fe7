"""From whole documents to the pages that a caller gets, within one budget."""

import copy
import dataclasses
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self
from urllib.parse import unquote

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.questions import split_question
from agentwebsearch.core.text import joined, one_line
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.document import Content, Document
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.links.listing import as_link_list, links_with_all_of, offered_links
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.passages.allocation import allocate
from agentwebsearch.extracting.passages.lookup import OUTSIDE, Lookup
from agentwebsearch.extracting.passages.omitted import OmittedText
from agentwebsearch.extracting.passages.retrieval import PASSAGE_CHARS
from agentwebsearch.models import Page

QUERY_CHARS = 8000
"""What a query returns of one page at most, when the caller sets no budget."""

_MIN_PASSAGE_CHARS = 20
_CHARS_SEARCHED_PER_SECOND = 3_000_000
_PASSAGE_SHARE = 0.6
_LEAST_SECONDS = 0.5
"""For looking in the pages that arrived, when a slow one used up the time."""


def pages_by_budget(
    documents: Sequence[tuple[str | None, Document]],
    options: ReadOptions,
    budgets: Sequence[int | None],
    deadline: Deadline,
    *,
    by_relevance: bool = False,
) -> list[list[Page]]:
    """For each budget, a page for each (URL as asked, document), in order, with the budget shared fairly between them.

    `by_relevance` gives it instead to the passages that best answer the query, whichever page has them.
    All budgets use one ranking, whose passages are sized for `options.max_chars`.
    With little left of `deadline`, a query searches only the first part of a huge text, and the page says so.
    """
    if deadline.remaining < _LEAST_SECONDS:
        deadline = Deadline(_LEAST_SECONDS)
    if options.style.collects_links:
        documents = [(url, as_link_list(document, options.query, deadline)) for url, document in documents]
        options = dataclasses.replace(options, query=None, start=options.start or 0)
    readable = max(1, sum(bool(document.content.blocks) for _, document in documents))
    size = _passage_size(options.max_chars, readable)
    sources = [_Source(url, document, options, size, deadline) for url, document in documents]
    return [_pages(sources, by_relevance and readable > 1, budget) for budget in budgets]


def _passage_size(max_chars: int | None, page_count: int) -> int:
    """Leaves room for a page's best passage with its headings, and mostly for a second one."""
    size = PASSAGE_CHARS * 3 // 2
    if max_chars is not None:
        size = min(size, int(max_chars // page_count * _PASSAGE_SHARE))
    return max(size, _MIN_PASSAGE_CHARS)


def _pages(ranked: Sequence["_Source"], by_relevance: bool, max_chars: int | None) -> list[Page]:
    sources = [source.copy() for source in ranked]
    if by_relevance and max_chars and (rooms := _allot(sources, max_chars)):
        return [source.page(room) for source, room in zip(sources, rooms, strict=True)]
    pages: dict[_Source, Page] = {}
    left = max_chars
    # The shortest go first, so that whatever a page leaves of its share goes to the longer ones.
    for source in sorted(sources, key=lambda source: source.wanted_chars):
        pages[source] = source.page(None if left is None else left // (len(sources) - len(pages)))
        if left is not None:
            left -= len(pages[source].content)
    return [pages[source] for source in sources]


def _allot(sources: Sequence["_Source"], room: int) -> list[int] | None:
    """Tell each source which passages to show, and return its room. None if no whole passage fits."""
    lookups = [source.lookup for source in sources if source.lookup]
    besides = [min(lookup.room_besides_main(), room // (2 * len(lookups))) for lookup in lookups]
    allotments = allocate([lookup.ranked_page() for lookup in lookups], room - sum(besides))
    if not any(allotment.passages for allotment in allotments):
        return None
    rooms: dict[Lookup | None, int] = {None: 0}
    for lookup, allotment, more in zip(lookups, allotments, besides, strict=True):
        lookup.show_only(allotment.passages)
        rooms[lookup] = allotment.room + more
    return [rooms[source.lookup] for source in sources]


@dataclass(frozen=True)
class _Excerpt:
    text: str = ""
    next_start: int | None = None
    note: str | None = None


class _Source:
    """One document with the place to begin at and, for a query, its ranked passages."""

    def __init__(
        self, url: str | None, document: Document, options: ReadOptions, size: int, deadline: Deadline
    ) -> None:
        self._url = url
        self._document = document
        self._matching_links = cache(lambda: links_with_all_of(options.query or "", document, deadline))
        self._indexed = IndexedContent(document.content)
        text = self._indexed.text
        self._fingerprint = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if text else None
        self._outside_section: Content | None = None
        self._start, self._start_note = self._beginning(options, deadline)
        self.lookup: Lookup | None = None
        self._searched_to = len(self._indexed.text)
        self.wanted_chars = len(self._indexed.text) - self._start
        if options.query and self.wanted_chars:
            affordable = int(max(deadline.remaining, _LEAST_SECONDS) * _CHARS_SEARCHED_PER_SECOND)
            affordable //= len(split_question(options.query))
            self._searched_to = self._indexed.cut(self._start, affordable)
            self.lookup = Lookup(document, self._indexed, options.query, self._start, self._searched_to, size, deadline)
            self.wanted_chars = self.lookup.wanted_chars
        elif self._outside_section:
            self.wanted_chars = len(self._outside_section.text)

    def copy(self) -> Self:
        """For one budget: choosing passages narrows the lookup, and ranking them again would be slow."""
        other = copy.copy(self)
        other.lookup = copy.copy(self.lookup)
        return other

    def page(self, room: int | None) -> Page:
        document, content, text = self._document, self._document.content, self._indexed.text
        if self.lookup:
            excerpt = self._passages(self.lookup, room)
        else:
            excerpt = self._outside_run(self._outside_section, room) if self._outside_section else self._run(room)
        return Page(
            url=self._url,
            final_url=document.final_url,
            status=document.verdict.status,
            detail=joined(document.verdict.detail, self._start_note, excerpt.note),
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
            fingerprint=self._fingerprint,
            outline=[] if excerpt.text == text else self._indexed.outline(excerpt.next_start or self._start),
            retry_after=document.verdict.retry_after,
            hidden_chars=content.hidden_chars,
            omitted_chars=content.omitted_chars,
            omitted_prose=content.omitted_prose,
            next_url=content.next_url,
            facts=dict(content.facts),
        )

    def _beginning(self, options: ReadOptions, deadline: Deadline) -> tuple[int, str | None]:
        total = len(self._indexed.text)
        if not total:
            return 0, None
        if options.start is not None:
            if options.start < total:
                return options.start, None
            return total, f"start={options.start} is past the end: the text has {total} characters."
        # What follows `:~:` is an instruction to the browser; a route or a bare `top` names no section.
        fragment = (self._url or "").partition("#")[2].partition(":~:")[0]
        if not fragment or fragment.startswith(("/", "!")):
            return self._indexed.start_of_anchor(unquote(fragment)) or 0, None
        start = self._indexed.start_of(fragment)
        if start is not None or fragment.lower() == "top":
            return start or 0, None
        try:
            section = self._section_outside(fragment, deadline)
        except Failure:
            return 0, f"Time ran out while looking for #{one_line(fragment, 60)}, so this is from the beginning."
        if section is None:
            return 0, f"The text has no section #{one_line(fragment, 60)}, so this is from its beginning."
        if isinstance(section, str):
            return self._indexed.start_of_words(section) or 0, None
        self._outside_section = section
        return 0, None

    def _section_outside(self, fragment: str, deadline: Deadline) -> Content | str | None:
        content = self._document.content
        if content.markup is None:
            return None
        return OmittedText(content, content.markup, deadline).section(fragment)

    def _run(self, room: int | None) -> _Excerpt:
        text = self._indexed.text
        end = len(text) if room is None else self._indexed.cut(self._start, room)
        return _Excerpt(text[self._start : end], end if end < len(text) else None)

    def _outside_run(self, section: Content, room: int | None) -> _Excerpt:
        """A section outside the main content. It has no `next_start`, because offsets count in the main content."""
        label = f"{OUTSIDE}\n\n"
        label = label if room is None or room > 2 * len(label) else ""
        end = len(section.text) if room is None else IndexedContent(section).cut(0, room - len(label))
        more = "It is cut here; for the rest," if end < len(section.text) else "For the whole page from there,"
        note = f'This section is outside the main content. {more} read the same URL with extractor="full".'
        return _Excerpt(label + section.text[:end], None, note)

    def _passages(self, lookup: Lookup, room: int | None) -> _Excerpt:
        next_start = self._searched_to if self._searched_to < len(self._indexed.text) else None
        text, notes = lookup.text_and_notes(max(QUERY_CHARS, lookup.sections.best_chars) if room is None else room)
        if not text and (text := offered_links(self._matching_links(), room)):
            notes.append("Some of its links match, and are listed.")
        if next_start:
            notes.insert(0, f"Time allowed a search of only part of the text; go on with start={next_start}.")
        return _Excerpt(text, next_start, " ".join(notes))
