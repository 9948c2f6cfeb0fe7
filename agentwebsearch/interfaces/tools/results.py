"""A search's results as a model reads them, made to fit."""

from collections.abc import Sequence

from agentwebsearch.core.fitting import largest_fitting
from agentwebsearch.core.text import one_line
from agentwebsearch.interfaces.remarks import cited_answer
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT, clipped
from agentwebsearch.models import SearchResponse, SearchResult

_SNIPPET_LENGTHS = (400, 300, 220, 160, 110, 70, 40, 0)
_MAX_TITLE = 120
_MAX_URL = 2048
_MAX_SUGGESTIONS = 400

_size = DEFAULT_LIMIT.size


def listing(response: SearchResponse, room: int) -> tuple[str, int]:
    """The text, and how many results it has. Snippets shrink first; then the last results wait for the next batch."""
    tail = clipped(f"Suggested searches: {'; '.join(response.suggestions)}", _MAX_SUGGESTIONS)
    tail = tail if response.suggestions else ""
    first = _entry(response.results[0], 0) if response.results else ""
    head = _answer(response, min(room * 2 // 3, room - _size(tail) - _size(first)))
    entries = _fitted(response.results, room - _size(head) - _size(tail))
    return "\n".join(filter(None, (head, *entries, tail))), len(entries)


def _fitted(results: Sequence[SearchResult], room: int) -> list[str]:
    for length in _SNIPPET_LENGTHS:
        entries = [_entry(result, length) for result in results]
        if _size("\n".join(entries)) <= room:
            break
    while len(entries) > 1 and _size("\n".join(entries)) > room:
        entries.pop()
    return entries


def _entry(result: SearchResult, snippet_length: int) -> str:
    remarks = [
        result.published,
        "the site only; the page is unknown" if result.domain_only else None,
        "no title given" if result.untitled and not result.domain_only else None,
    ]
    in_brackets = ", ".join(filter(None, remarks))
    heading = f"{result.position}. {clipped(result.title, _MAX_TITLE)}" + (f" ({in_brackets})" if in_brackets else "")
    snippet = one_line(result.snippet, snippet_length) if snippet_length else ""
    return "\n".join(filter(None, (heading, one_line(result.url, _MAX_URL), snippet)))


def _answer(response: SearchResponse, room: int) -> str:
    if not response.answer:
        return ""
    text = cited_answer(response)

    def within(chars: int) -> str:
        cut = "… [the answer is cut here; a narrower query gives a shorter one]" if chars < len(text) else ""
        return f"A model's answer, not page text:\n{text[:chars]}{cut}\n"

    def fits(answer: str) -> bool:
        return _size(answer) <= room

    whole = within(len(text))
    return whole if fits(whole) else largest_fitting(within, fits, min(len(text), room))[1]
