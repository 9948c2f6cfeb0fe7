"""The tool `web_search`."""

import dataclasses
import math
from typing import Any, get_args

from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.pages import (
    CHARS_AROUND_PAGE,
    MAX_REPLY_CHARS,
    REPLY_CHARS,
    max_chars_parameter,
    page_text,
    shortened,
    shown_url,
)
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.results import listing
from agentwebsearch.interfaces.tools.tool import TIMEOUT, Call, Host, Tool
from agentwebsearch.models import Backend, Category, Freshness, Page, SafeSearch, SearchResponse

_LEAST_LISTING_CHARS = 3000
_CHARS_AROUND_LISTING = 450
_MAX_DETAILED_REPORTS = 6
_SECONDS_FOR_SITE_AND_READ = 60  # The library's default, which is more than some hosts wait.


def _answer(call: Call, options: dict[str, Any]) -> str:
    from agentwebsearch.searching.query import ModelsChoice, SearchQuery

    named = SearchQuery.checked(options["query"], engines=options.get("engines")).engines
    call.require_enabled(named)
    if named:
        options["engines"] = ModelsChoice(named)
    if options.get("site") and options.get("read"):
        options.setdefault("timeout", _SECONDS_FOR_SITE_AND_READ)
    call.bound_timeout(options, named or call.client.settings.engines)
    around = _CHARS_AROUND_LISTING + options.get("read", 0) * CHARS_AROUND_PAGE
    most = MAX_REPLY_CHARS if "max_chars" in options else REPLY_CHARS
    options.setdefault("max_chars", REPLY_CHARS - _LEAST_LISTING_CHARS - around)
    response = call.client.search(**options, cancel=call.cancel, progress=call.progress)
    reply = _reply(response, call.host)
    if len(reply) > most and response.pages:  # Facts and long addresses can take more than their share.
        pages = shortened(response.pages, len(reply) - most)
        reply = _reply(dataclasses.replace(response, pages=pages), call.host)
    return reply


def _reply(response: SearchResponse, host: Host) -> str:
    fence = Fence()
    notes = "\n".join(map(fence.around_quotations, search_notes(response, host)))
    if response.status != "ok":
        return fence.reply(f"{response.status}. {notes}")
    pages = "\n".join(f"\n{page_text(page, _label(page, response), host, fence)}" for page in response.pages)
    skipped = ", ".join(f"{_label(page, response).lower()} ({page.status})" for page in response.skipped_pages)
    room = REPLY_CHARS - _CHARS_AROUND_LISTING - len(notes) - len(pages) - len(skipped)
    text, count = listing(response, max(room, _LEAST_LISTING_CHARS))
    return fence.reply(
        _heading(response, count),
        notes,
        fence.around(text),
        _next_batch(response, count),
        f"Could not be read: {skipped}." if skipped else None,
        pages,
    )


def search_notes(response: SearchResponse, host: Host) -> list[str]:
    """The response's own remark, and a line for each engine that has more to say than that it answered."""
    notable = [
        report for report in response.engines if report.status != "ok" or report.detail or report.ignored_filters
    ]
    lines = [
        host.note(
            f"{report.name}: {report.status}.",
            report.detail if number < _MAX_DETAILED_REPORTS else None,
            f"Retry after {math.ceil(report.retry_after)} s." if report.retry_after else None,
            f"It ignored {', '.join(report.ignored_filters)}." if report.ignored_filters else None,
        )
        for number, report in enumerate(notable)
    ]
    return [host.note(response.detail), *lines] if response.detail else lines


def _heading(response: SearchResponse, count: int) -> str:
    engines = ", ".join(report.name for report in response.engines if report.status == "ok")
    found = f"Results {response.offset + 1}-{response.offset + count}" if count else "An answer without sources"
    return f"{found}, from {engines}." if engines else f"{found}."


def _next_batch(response: SearchResponse, count: int) -> str:
    if response.next_offset is None and count == len(response.results):
        is_site_search = any(report.name == "site" for report in response.engines)
        return f"There are no more results{' in the pages read' if is_site_search else ''}."
    return f"For more, repeat the call with offset={response.offset + count} and exclude_urls set to all URLs so far."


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
