"""Reads the specification that a Swagger UI page, or one like it, would load."""

import dataclasses
from collections.abc import Callable

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import joined, one_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.api_viewers import inline_specification, read_settings
from agentwebsearch.extracting.document import ApiViewer, Document, Style, Verdict, failed
from agentwebsearch.extracting.embedded import beside_viewer, with_embedded
from agentwebsearch.extracting.formats.sniffing import sniff
from agentwebsearch.extracting.pipeline import read_response, specification_response

ACCEPT = "application/json,application/yaml;q=0.9,*/*;q=0.8"

_MAX_SETTINGS_FILES = 2  # A script, and the JSON that it names.
_MAX_ADDRESS_SHOWN = 300
# The address was read off a script, and may be wrong. Any other answer would be the same in a browser.
_BROWSER_MAY_KNOW_BETTER = ("ok", "partial", "not_found", "unavailable", "needs_javascript", "unsupported_type")


def with_specification(
    page: Document, viewer: ApiViewer, fetch: Callable[[str], Response], style: Style, deadline: Deadline
) -> Document:
    """The page with its specification. Failing that, `browser_may_help` says whether to try the rendered page."""
    url = None
    try:
        response = None
        for _ in range(_MAX_SETTINGS_FILES):
            if not (url := viewer.settings_url):
                break
            settings = fetch(url)
            if settings.status >= 400 or settings.media_type == "text/html":
                return _without_specification(page, viewer, url, read_response(settings, style, deadline).verdict)
            if inline := inline_specification([settings.text], deadline):
                response = specification_response(inline, viewer.base_url or settings.url)
                break
            named = read_settings(viewer, settings.text)
            viewer = dataclasses.replace(named, specifications=named.specifications or viewer.specifications)
        if response is None:
            if not viewer.specifications:
                return _as_shown(page, viewer)
            response = fetch(url := viewer.specifications[0].url)
    except Failure as failure:
        return _without_specification(page, viewer, url, failed(failure).verdict)
    found = read_response(response, style, deadline)
    if not found.content.blocks or sniff(response).kind != "openapi":
        return _without_specification(page, viewer, url, found.verdict)
    source = f"This is the API specification that the page shows in {viewer.name}, read from {_shown(url)}."
    others = ", ".join(_shown(link.url) for link in viewer.specifications[1:])
    detail = joined(source, f"The page also offers {others}." if others else None, found.verdict.detail)
    own = beside_viewer(page.content, viewer)
    return page.with_outcome(Verdict(status=found.verdict.status, detail=detail), with_embedded(own, found.content))


def _as_shown(page: Document, viewer: ApiViewer) -> Document:
    """For a page whose specification has no address that we could find."""
    if page.verdict.status != "ok" or page.backend != "headless_browser":
        return page
    detail = f"This is only what {viewer.name} shows before any click; the specification behind it was not found."
    return page.with_outcome(Verdict(status="partial", detail=detail), page.content)


def _without_specification(page: Document, viewer: ApiViewer, url: str | None, cause: Verdict) -> Document:
    reason = "It is no OpenAPI specification." if cause.status == "ok" else cause.detail
    detail = f"The page shows an API specification in {viewer.name}, but {_shown(url)} did not give it. {reason}"
    may_help = cause.browser_may_help or cause.status in _BROWSER_MAY_KNOW_BETTER
    has_text = viewer.is_drawn or beside_viewer(page.content, viewer).blocks
    status = "partial" if has_text else "unavailable" if cause.status in ("ok", "partial") else cause.status
    verdict = Verdict(status=status, detail=detail, retry_after=cause.retry_after, browser_may_help=may_help)
    return page.with_outcome(verdict, page.content)


def _shown(url: str | None) -> str:
    return one_line(url or "", _MAX_ADDRESS_SHOWN)
