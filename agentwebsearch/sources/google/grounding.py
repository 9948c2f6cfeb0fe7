"""A grounded search with a Gemini model: the request, and the reply as an answer with its sources."""

import dataclasses
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from agentwebsearch.core.loose_json import Json, list_at, number_at, objects_at, text_at, value_at
from agentwebsearch.core.text import visible
from agentwebsearch.core.urls import absolute
from agentwebsearch.plugins import Access, Citation, Failure, Hit, ResultPage, SearchQuery, redacted_line, text_of
from agentwebsearch.searching.markup import parse_html
from agentwebsearch.sources.google import (
    MAX_ANSWER_CHARS,
    SEARCH_RULES,
    caveats,
    filter_instructions,
    not_searched,
    redirects,
    refuse_retirement_notice,
)

MAX_SOURCES = 100
MAX_CITATIONS = 200
# Google refuses a range of exactly one day.
SHORTEST_RANGE = timedelta(hours=25)


def grounded_request(query: SearchQuery, *, with_time_range: bool) -> Json:
    search: Json = {}
    if with_time_range and query.since:
        now = datetime.now(UTC)
        start = min(query.since, now - SHORTEST_RANGE)
        search["timeRangeFilter"] = {"startTime": _timestamp(start), "endTime": _timestamp(now)}
    prompt = f"{SEARCH_RULES} {filter_instructions(query)}\n\nQuery: {query.text}"
    return {"contents": [{"role": "user", "parts": [{"text": prompt}]}], "tools": [{"googleSearch": search}]}


def grounded_page(service: str, replies: Sequence[Json], query: SearchQuery, access: Access) -> ResultPage:
    """From one reply, or from all the events of a stream. Raises `Failure` unless it is a grounded answer."""
    candidates = [candidate for reply in replies for candidate in objects_at(reply, "candidates")[:1]]
    parts = [_said(part) for candidate in candidates for part in objects_at(candidate, "content", "parts")]
    ending = next(filter(None, (text_at(candidate, "finishReason") for candidate in reversed(candidates))), "")
    whole = "".join(parts)
    answer = visible(whole).strip()
    if not answer:
        blocks = (text_at(reply, "promptFeedback", "blockReason") for reply in replies)
        reason = redacted_line(next(filter(None, blocks), ending)) or "no reason given"
        raise Failure("unavailable", f"{service} gave no answer ({reason}); use other words, or another source.")

    metadata = [found for candidate in candidates for found in [value_at(candidate, "groundingMetadata")] if found]
    sources = _sources(metadata, query, access)
    hits = list({hit.url: hit for group in sources for hit in group if hit}.values())
    searches = [words for found in metadata for words in list_at(found, "webSearchQueries") if isinstance(words, str)]
    is_stream = len(replies) > 1
    if not hits and not any(searches):
        refuse_retirement_notice(service, answer, access.name)
        if is_stream and not ending:  # The sources come last.
            raise Failure("unavailable", f"{service}'s answer broke off before its sources; try again.")
        raise not_searched(service)

    cut_short = len(answer) > MAX_ANSWER_CHARS or ending not in (("STOP",) if is_stream else ("STOP", ""))
    notes = caveats(query, hits, cut_short=cut_short)
    if any(redirects.is_redirect(hit.url) for hit in hits):
        notes.append(f"Links to {redirects.REDIRECT_HOST} are Google's redirects to the sources, and they expire.")
    return ResultPage(
        hits=hits,
        answer=answer[:MAX_ANSWER_CHARS],
        citations=_citations(metadata, sources, [whole] if is_stream else parts, query),
        suggestions=_suggestions(metadata) or searches,
        note=" ".join(notes) or None,
    )


def _timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _said(part: Json) -> str:
    """A thought is left empty, so that the other parts keep their numbers."""
    return "" if part.get("thought") else text_at(part, "text")


def _sources(metadata: Sequence[Json], query: SearchQuery, access: Access) -> list[list[Hit | None]]:
    """For each piece of metadata, what its chunk numbers refer to. A piece without chunks means the last given."""
    chunks = [list_at(found, "groundingChunks")[:MAX_SOURCES] for found in metadata]
    targets = redirects.resolve((text_at(chunk, "web", "uri") for group in chunks for chunk in group), access)
    sources: list[list[Hit | None]] = []
    for group in chunks:
        sources.append([_hit(chunk, targets, query) for chunk in group] or (sources[-1] if sources else []))
    return sources


def _hit(chunk: object, targets: Mapping[str, str], query: SearchQuery) -> Hit | None:
    link, title = text_at(chunk, "web", "uri"), text_at(chunk, "web", "title").strip()
    site = redirects.site_hit(title)
    url = absolute(targets.get(link, link))
    if url is None:
        return site
    if not redirects.is_redirect(url):
        return Hit(url=url, title="" if site else title)
    # An opaque link would slip through the domain filters, or be dropped by them.
    return site if site and query.restricts_sites else Hit(url=url, title=title)


def _citations(
    metadata: Sequence[Json], sources: Sequence[Sequence[Hit | None]], parts: Sequence[str], query: SearchQuery
) -> list[Citation]:
    whole = "".join(parts)
    length = min(len(visible(whole).strip()), MAX_ANSWER_CHARS)
    supports = [
        (support, group)
        for found, group in zip(metadata, sources, strict=True)
        for support in objects_at(found, "groundingSupports")
    ]
    citations: dict[tuple[int, int], Citation] = {}
    for support, group in supports[:MAX_CITATIONS]:
        numbers = list_at(support, "groundingChunkIndices")
        urls = [hit.url for at, hit in enumerate(group) if hit and at in numbers and query.admits(hit.url)]
        span = _span(support.get("segment"), parts)
        if not urls or span is None:
            continue
        start, end = (min(len(visible(whole[: min(at, 2 * MAX_ANSWER_CHARS)]).lstrip()), length) for at in span)
        if start < end:
            known = citations.get((start, end), Citation(start=start, end=end, urls=[]))
            citations[start, end] = dataclasses.replace(known, urls=list(dict.fromkeys([*known.urls, *urls])))
    return list(citations.values())


def _span(segment: object, parts: Sequence[str]) -> tuple[int, int] | None:
    """Where a segment lies in the joined parts, in characters. Google counts bytes within one part.

    >>> _span({"startIndex": 6, "endIndex": 11, "partIndex": 1}, ["Yes. ", "Café opens"])
    (10, 15)
    """
    number, first, last = (max(0, int(number_at(segment, key) or 0)) for key in ("partIndex", "startIndex", "endIndex"))
    words = text_at(segment, "text")
    if number < len(parts):
        encoded = parts[number].encode(errors="replace")
        before = sum(map(len, parts[:number]))
        start, end = (len(encoded[:at].decode(errors="ignore")) for at in (first, last))
        if not words or parts[number][start:end] == words:
            return before + start, before + end
    # The numbers do not fit, as when a stream splits the parts otherwise. The words still tell.
    found = "".join(parts).find(words) if words else -1
    return (found, found + len(words)) if found >= 0 else None


def _suggestions(metadata: Sequence[Json]) -> list[str]:
    widgets = filter(None, (text_at(found, "searchEntryPoint", "renderedContent") for found in metadata))
    return [words for widget in widgets for chip in parse_html(widget).css("a") if (words := text_of(chip))]
