"""The tool `web_search`."""

import dataclasses
import math
from functools import partial
from typing import Any, get_args

from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT, ReplyFitter, ReplyLimit
from agentwebsearch.interfaces.tools.pages import CHARS_AROUND_PAGE, max_chars_parameter, pages_text, shown_url
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.results import listing
from agentwebsearch.interfaces.tools.tool import MAX_NOTE, TIMEOUT, Call, Host, Tool
from agentwebsearch.models import Backend, Category, Freshness, Page, SafeSearch, SearchResponse

_LEAST_LISTING_CHARS = 3000
_CHARS_AROUND_LISTING = 450
_MAX_DETAILED_REPORTS = 6
_NOTE_LENGTHS = (MAX_NOTE, 250, 120, 40)
_MAX_NOTES_CHARS = 2500
_MAX_SKIPPED_NAMED = 15
_SECONDS_FOR_SITE_AND_READ = 60  # The library's default, which is more than some hosts wait.


def _answer(call: Call, options: dict[str, Any]) -> str:
    from agentwebsearch.searching.query import ModelsChoice, SearchQuery

    named = SearchQuery.checked(options["query"], engines=options.get("engines")).engines
    call.require_enabled(named)
    if named:
        options["engines"] = ModelsChoice(named)
    if options.get("site") and options.get("read"):
        options.setdefault("timeout", _SECONDS_FOR_SITE_AND_READ)
    host = call.bound_timeout(options, named or call.client.settings.engines)
    fitter = ReplyFitter[SearchResponse](
        lambda response, limit: _reply(response, host, limit),
        has_max_chars="max_chars" in options,
        remedy=f"For more of a page, call {host.name_of('web_read')} with its URL.",
    )
    around = _CHARS_AROUND_LISTING + options.get("read", 0) * CHARS_AROUND_PAGE
    options.setdefault("max_chars", DEFAULT_LIMIT.chars - _LEAST_LISTING_CHARS - around)
    return fitter.reply(call.client.search(**options, fits=fitter.fits, cancel=call.cancel, progress=call.progress))


def _reply(response: SearchResponse, host: Host, limit: ReplyLimit) -> str:
    fence, size = Fence(), DEFAULT_LIMIT.size
    if response.status != "ok":
        notes = _notes(response, host, fence, DEFAULT_LIMIT.chars - _CHARS_AROUND_LISTING)
        return fence.reply(f"{response.status}. {notes}")
    notes, skipped = _notes(response, host, fence, _MAX_NOTES_CHARS), _skipped(response)
    taken = _CHARS_AROUND_LISTING + size(notes) + size(skipped)
    labels = [_label(page, response) for page in response.pages]
    write = partial(pages_text, host=host, fence=fence, limit=limit, room=limit.chars - taken - _LEAST_LISTING_CHARS)
    pages = write(response.pages, labels)
    text, count = listing(response, max(DEFAULT_LIMIT.chars - taken - size(pages), _LEAST_LISTING_CHARS))
    # A page whose result waits for the next batch has to give its own address, as one that has moved does.
    unlisted = {result.url for result in response.results[count:]}
    pages = write(
        [dataclasses.replace(page, url=None) if page.url in unlisted else page for page in response.pages], labels
    )
    return fence.reply(
        _heading(response, count),
        notes,
        fence.around(text),
        _next_batch(response, count),
        skipped,
        pages and f"\n{pages}",
    )


def _notes(response: SearchResponse, host: Host, fence: Fence, room: int) -> str:
    for length in _NOTE_LENGTHS:
        notes = "\n".join(map(fence.around_quotations, search_notes(response, host, length)))
        if DEFAULT_LIMIT.size(notes) <= room:
            break
    return notes


def _skipped(response: SearchResponse) -> str:
    named = [f"{_label(page, response).lower()} ({page.status})" for page in response.skipped_pages]
    if len(named) > _MAX_SKIPPED_NAMED:
        named[_MAX_SKIPPED_NAMED:] = [f"and {len(named) - _MAX_SKIPPED_NAMED} more"]
    return f"Could not be read: {', '.join(named)}." if named else ""


def search_notes(response: SearchResponse, host: Host, max_length: int = MAX_NOTE) -> list[str]:
    """The response's own remark, and a line for each engine that has more to say than that it answered."""
    notable = [
        report for report in response.engines if report.status != "ok" or report.detail or report.ignored_filters
    ]
    lines = [
        host.note(
            f"{report.name}: {report.status}.",
            host.note(report.detail, max_length=max_length) if number < _MAX_DETAILED_REPORTS else None,
            f"Retry after {math.ceil(report.retry_after)} s." if report.retry_after else None,
            f"It ignored {', '.join(report.ignored_filters)}." if report.ignored_filters else None,
        )
        for number, report in enumerate(notable)
    ]
    return [host.note(response.detail, max_length=max_length), *lines] if response.detail else lines


def _heading(response: SearchResponse, count: int) -> str:
    engines = ", ".join(report.name for report in response.engines if report.status == "ok")
    found = f"Results {response.offset + 1}-{response.offset + count}" if count else "An answer without sources"
    return f"{found}, from {engines}." if engines else f"{found}."


def _next_batch(response: SearchResponse, count: int) -> str:
    if response.next_offset is None and count == len(response.results):
        is_site_search = any(report.name == "site" for report in response.engines)
        return f"There are no more results{' in the pages read' if is_site_search else ''}."
    left = len(response.results) - count
    which = f"{left} more did not fit in this reply. For the rest" if left else "For more"
    return f"{which}, repeat the call with offset={response.offset + count} and exclude_urls set to all URLs so far."


def _label(page: Page, response: SearchResponse) -> str:
    """By number, because a stranger chose the URL's words."""
    position = next((result.position for result in response.results if result.url == page.url), None)
    return f"Result {position}" if position else shown_url(page.url)


SEARCH = Tool(
    name="web_search",
    title="Search the web",
    description=(
        "Search the web; returns titles, URLs and snippets. For the next batch, repeat the call with offset=10 and "
        "the first batch's URLs in exclude_urls, then offset=20 with both batches' URLs. read=3 also returns the "
        "relevant passages of the top 3 pages, which often saves a call. A blocked engine is reported as such, "
        "never as no results."
    ),
    parameters=(
        Parameter("query", "string", "Keywords, in the language of the pages wanted.", required=True),
        Parameter("limit", "integer", "Default 10.", low=1, high=50),
        Parameter("offset", "integer", "How many results you already have."),
        Parameter("exclude_urls", "array", "URLs of the earlier batches."),
        Parameter("read", "integer", "How many top results to read as well.", high=5),
        max_chars_parameter("Page text for read, in all. Default about 5000."),
        Parameter(
            "site",
            "string",
            "A URL, e.g. of a manual: search that site itself, below that path, with no engine.",
        ),
        Parameter("include_domains", "array", "Only these sites, e.g. python.org."),
        Parameter("exclude_domains", "array"),
        Parameter("freshness", "string", choices=get_args(Freshness)),
        Parameter("category", "string", choices=get_args(Category)),
        Parameter("language", "string", "ISO code, e.g. de."),
        Parameter("region", "string", "ISO country, e.g. AT."),
        Parameter("safe_search", "string", choices=get_args(SafeSearch)),
        Parameter(
            "engines",
            "array",
            "Omit for automatic failover. Several are merged: duckduckgo, bing, brave, yahoo, mojeek, baidu, "
            "wikipedia, hackernews, stackexchange, github, arxiv.",
        ),
        Parameter("backend", "string", choices=get_args(Backend)),
        TIMEOUT,
    ),
    answer=_answer,
)
