"""From a response of any type to a judged document."""

import contextlib
import dataclasses
import html
import logging
from functools import partial
from typing import get_args

from agentwebsearch.core.arguments import MAX_TIMEOUT
from agentwebsearch.core.deadline import Deadline, with_margin
from agentwebsearch.core.text import joined, one_line
from agentwebsearch.core.urls import site_of
from agentwebsearch.errors import OR_LONGER_TIMEOUT, Failure
from agentwebsearch.exchange import Response, content_length
from agentwebsearch.extracting.api_viewers import find_viewer, inline_specification
from agentwebsearch.extracting.document import ApiViewer, Content, Document, Style, Verdict
from agentwebsearch.extracting.embedded import beside_viewer, with_embedded
from agentwebsearch.extracting.formats.base import Extracted, without_invisible
from agentwebsearch.extracting.formats.compressed import is_gzipped, is_tar, unpacked
from agentwebsearch.extracting.formats.sniffing import BodyType, sniff
from agentwebsearch.extracting.html import ParsedPage, main_content, parse
from agentwebsearch.extracting.html.limits import MAX_SEARCH_STEPS, QUICK_SEARCH_STEPS, DeepNesting
from agentwebsearch.extracting.html.pagination import target_of
from agentwebsearch.extracting.links.collecting import with_links
from agentwebsearch.extracting.refresh import refresh_url
from agentwebsearch.extracting.walls import judge, noting_brevity, teaser
from agentwebsearch.extracting.walls.unfinished import content_frames
from agentwebsearch.extracting.walls.view import PageView
from agentwebsearch.extracting.workload import HEAVY_WEIGHT, run_by_weight, weight_of
from agentwebsearch.models import STATUSES_WITH_CONTENT, STATUSES_WITHOUT_WALL, PageStatus

GRACE_SECONDS = 0.5
"""For reading what had arrived when the download used up the time."""

_MAX_NOTICE_CHARS = 200
_MAX_WALL_CHARS = 3000
_log = logging.getLogger(__name__)


def read_response(
    response: Response, style: Style, deadline: Deadline | None = None, *, body_type: BodyType | None = None
) -> Document:
    """Never raises: what goes wrong is the document's verdict. `body_type` is for a caller who knows it."""
    deadline = deadline or Deadline(MAX_TIMEOUT)
    if response.ending == "out_of_time" and deadline.remaining < GRACE_SECONDS:
        deadline = Deadline(GRACE_SECONDS)
    try:
        shortfall = None
        if is_gzipped(response.body):
            response, body_type, shortfall = _unpack(response, deadline)
        body_type = body_type or sniff(response)
        _refuse_unreadable(response, body_type)
        work = partial(read_in_process, response, style, body_type=body_type, shortfall=shortfall)
        if (weight := weight_of(response.body, body_type.kind)) < HEAVY_WEIGHT:
            with contextlib.suppress(DeepNesting):
                return run_by_weight(partial(work, max_steps=QUICK_SEARCH_STEPS), weight, deadline)
        return run_by_weight(work, HEAVY_WEIGHT, deadline)
    except Exception as error:
        return _document(response, body_type, _verdict_for_unreadable(response, _as_failure(error)), Content())


def read_in_process(
    response: Response,
    style: Style,
    deadline: Deadline,
    *,
    body_type: BodyType,
    shortfall: str | None = None,
    max_steps: int = MAX_SEARCH_STEPS,
) -> Document:
    """Here and now, however heavy the page is. Raises `DeepNesting` if it might do with more than `max_steps`.

    `shortfall` says why the body is incomplete, if unpacking it showed that.
    """
    content, target, viewer = Content(), None, None
    frame_urls: tuple[str, ...] = ()
    try:
        page, outcome, frame_urls = _read(response, body_type, style, deadline, max_steps)
        outcome = dataclasses.replace(outcome, shortfall=outcome.shortfall or shortfall)
        content, verdict = outcome.content, _judged(response, page, outcome)
        if verdict.status == "paywall" and page is not None:
            content = teaser(response, page, content)
        if style.collects_links and verdict.status in STATUSES_WITH_CONTENT:
            content = with_links(content, response, body_type, page, verdict, style, deadline)
        if page is not None and verdict.status in STATUSES_WITHOUT_WALL and (viewer := find_viewer(page)):
            content, verdict, viewer = _with_viewer(response, page, viewer, content, verdict, style, deadline)
        if next_url := _next_by_header(response):
            content = dataclasses.replace(content, next_url=content.next_url or next_url)
        target = refresh_url(response, page, content, verdict)
        if page is not None and not target:
            verdict = noting_brevity(verdict, content)
    except Exception as error:  # A parser's fault must cost this page alone.
        if isinstance(error, DeepNesting) and max_steps < MAX_SEARCH_STEPS:
            raise
        verdict = _verdict_for_unreadable(response, _as_failure(error))
    document = _document(response, body_type, verdict, content, target)
    if document.verdict.status not in STATUSES_WITHOUT_WALL or response.ending != "complete" or target:
        return document
    return dataclasses.replace(
        document, frame_urls=frame_urls if verdict.status == "partial" else (), api_viewer=viewer
    )


def specification_response(specification: str, url: str) -> Response:
    """For a specification in JSON that a page or its script holds."""
    headers = {"content-type": "application/json; charset=utf-8"}
    return Response(url=url, headers=headers, body=specification.encode(errors="replace"))


def _with_viewer(
    response: Response,
    page: ParsedPage,
    viewer: ApiViewer,
    content: Content,
    verdict: Verdict,
    style: Style,
    deadline: Deadline,
) -> tuple[Content, Verdict, ApiViewer | None]:
    """Read the specification if the page holds it. Else say where it is, and leave the viewer for the reader."""
    if inline := inline_specification([node.text() for node in page.data_elements.scripts], deadline):
        body_type = BodyType("openapi", "application/json")
        found = read_in_process(specification_response(inline, response.url), style, deadline, body_type=body_type)
        if found.content.blocks:
            detail = joined(
                f"This is the API specification that the page holds and shows in {viewer.name}.", found.verdict.detail
            )
            content = with_embedded(beside_viewer(content, viewer), found.content)
            return content, Verdict(status=found.verdict.status, detail=detail), None
    if response.rendered or viewer.is_drawn:
        return content, verdict, viewer
    is_known = viewer.specifications and not viewer.settings_url
    next_step = (
        f"read {viewer.specifications[0].url} for it" if is_known else "read it with the headless_browser backend"
    )
    detail = f"The page loads an API specification into {viewer.name}; {next_step}."
    status: PageStatus = "partial" if beside_viewer(content, viewer).blocks else "needs_javascript"
    return content, Verdict(status=status, detail=detail, browser_may_help=True), viewer


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):
        return Failure("too_large", "The page takes too much memory to read; look for a smaller version or a part.")
    _log.debug("Reading a body failed", exc_info=error)
    detail = f"The page could not be read ({type(error).__name__} in the parser); use another source."
    return Failure("unavailable", detail)


def _document(
    response: Response, body_type: BodyType | None, verdict: Verdict, content: Content, target: str | None = None
) -> Document:
    verdict = _allowing_for_ending(response, verdict, content)
    if response.shortfall and verdict.status == "ok":
        detail = f"{response.shortfall}; for the rest, look for its further pages, a feed or another source."
        verdict = Verdict(status="partial", detail=joined(detail, verdict.detail))
    elif response.lacks_answer and verdict.status == "ok" and content.blocks:
        detail = "A request that the page made to its site failed or was still unanswered, so parts may be missing."
        verdict = dataclasses.replace(verdict, detail=joined(verdict.detail, detail))
    if verdict.status == "ok" and not verdict.detail and (target or not content.blocks):
        detail = f"The page only forwards to {one_line(target, 500)}" if target else "The page has no text."
        verdict = dataclasses.replace(verdict, detail=detail)
    if _is_download(response, body_type):
        verdict = dataclasses.replace(verdict, browser_may_help=False)
    return Document(
        final_url=response.url or None,
        http_status=response.status,
        content_type=body_type.media_type if body_type else None,
        backend=response.backend,
        verdict=verdict,
        content=content if verdict.status in STATUSES_WITH_CONTENT else Content(),
        refresh_url=target,
    )


def read_relayed_markdown(
    markdown: str, url: str, style: Style, deadline: Deadline | None = None, *, backend: str
) -> Document:
    """A judged document from the Markdown that a reading service made of `url`. The site's HTTP status is unknown."""
    headers = {"content-type": "text/markdown; charset=utf-8"}
    response = Response(url=url, headers=headers, body=markdown.encode(errors="replace"), backend=backend)
    document = read_response(response, style, deadline, body_type=BodyType("markdown", "text/markdown"))
    if wall := _wall_in_text(response, document.content):
        content = document.content if wall.status in STATUSES_WITH_CONTENT else Content()
        document = dataclasses.replace(document, verdict=wall, content=content)
    verdict = dataclasses.replace(noting_brevity(document.verdict, document.content), browser_may_help=False)
    return dataclasses.replace(document, http_status=None, verdict=verdict)


def _unpack(response: Response, deadline: Deadline) -> tuple[Response, BodyType, str | None]:
    """What a gzipped file holds, its type, and the shortfall. The file itself, if that cannot be read."""
    inner, is_whole = unpacked(response, deadline)
    body_type = sniff(inner)
    if body_type.kind == "unsupported" or is_tar(inner.body):  # One PDF among its files would pass for all of it.
        return response, BodyType("unsupported", "application/gzip"), None
    damage = "The compressed file is damaged or incomplete; look for another copy."
    if not is_whole and not inner.body:
        raise Failure("unavailable", damage)
    return inner, body_type, None if is_whole else f"This is only the beginning. {damage}"


def _refuse_unreadable(response: Response, body_type: BodyType) -> None:
    if body_type.kind == "unsupported":
        is_unknown = body_type.media_type == "application/octet-stream"
        raise Failure(
            "unsupported_type",
            f"This is {body_type.media_type} ({_size(response)}), which cannot be read as text; "
            "look for an HTML, PDF or text version."
            + (" If it is text in UTF-16, it lacks a byte order mark." if is_unknown else ""),
        )
    if response.ending == "over_limit" or len(response.body) > body_type.max_bytes:
        raise Failure(
            "too_large",
            f"This is {body_type.media_type} ({_size(response)}), "
            f"over the limit of {body_type.max_bytes // 2**20} MiB; look for a smaller version or a part of it.",
        )


def _size(response: Response) -> str:
    declared = content_length(response.headers.get("content-length", "").strip())
    received = len(response.body) + response.dropped_bytes
    if declared is not None and declared >= received:
        return f"{declared:,} bytes"
    return f"{'' if response.ending == 'complete' else 'at least '}{received:,} bytes"


def _read(
    response: Response, body_type: BodyType, style: Style, deadline: Deadline, max_steps: int
) -> tuple[ParsedPage | None, Extracted, tuple[str, ...]]:
    """The page if it is HTML, its content, and the frames that hold the rest of that."""
    if body_type.kind != "html":
        found = body_type.format.read(response, style, with_margin(deadline))
        return None, dataclasses.replace(found, content=without_invisible(found.content)), ()
    page = parse(response.text, response.url or None, deadline, max_steps=max_steps)
    frame_urls = content_frames(PageView(response, page))
    return page, Extracted(main_content(page, style, deadline, frame_urls=frame_urls)), frame_urls


def _next_by_header(response: Response) -> str | None:
    """The `Link` header's `rel=next`, by which APIs page their lists."""
    if "next" not in response.headers.get("link", "").lower():
        return None
    from requests.utils import parse_header_links

    for link in parse_header_links(response.headers["link"]):
        url = target_of(link["url"], response.url) if "next" in link.get("rel", "").lower().split() else None
        if url and url != response.url and (not response.url or site_of(url) == site_of(response.url)):
            return url
    return None


def _judged(response: Response, page: ParsedPage | None, outcome: Extracted) -> Verdict:
    verdict = judge(response, page)
    if page is None and (response.status >= 400 or _is_bare_notice(outcome.content)):
        verdict = _wall_in_text(response, outcome.content) or verdict
    if verdict.status != "ok":
        return verdict
    if outcome.shortfall:
        return Verdict(status="partial", detail=outcome.shortfall)
    return dataclasses.replace(verdict, detail=verdict.detail or outcome.note)


def _is_bare_notice(content: Content) -> bool:
    """A line or two of plain words, as a server sends in place of a page. A short document is not one."""
    return len(content.blocks) == 1 and content.blocks[0].kind == "paragraph" and len(content.text) <= _MAX_NOTICE_CHARS


def _wall_in_text(response: Response, content: Content) -> Verdict | None:
    """Walls are known by what a page shows, so a short text is judged as the page that would show it."""
    if not content.blocks or len(content.text) > _MAX_WALL_CHARS:
        return None
    markup = [f"<title>{html.escape(content.title or '')}</title>"]
    for block in content.blocks:
        tag = {"heading": f"h{block.level}", "code": "pre"}.get(block.kind, "p")
        markup.append(f"<{tag}>{html.escape(block.heading or block.text)}</{tag}>")
    verdict = judge(response, parse("".join(markup), response.url or None))
    return None if verdict.status in STATUSES_WITHOUT_WALL else verdict


def _verdict_for_unreadable(response: Response, failure: Failure) -> Verdict:
    """An HTTP error takes precedence over a failure to read its body, which may be just a picture."""
    if response.status >= 400:
        return judge(dataclasses.replace(response, body=b""))
    if response.ending == "cut_off" and failure.status == "unavailable":
        return Verdict()  # The damage is the cut, which is reported as such.
    status = failure.status if failure.status in get_args(PageStatus) else "unavailable"
    return Verdict(status=status, detail=one_line(failure.detail))


def _allowing_for_ending(response: Response, verdict: Verdict, content: Content) -> Verdict:
    """A body that did not arrive whole is never shown as complete, nor taken for a script-only page."""
    damage = "The site sent only a range of the document's bytes" if response.is_byte_range else response.damage
    if response.ending not in ("cut_off", "out_of_time") and not damage:
        return verdict
    late = response.ending == "out_of_time"
    cause = "Time ran out" if late else "The connection broke"
    remedy = f"try again{OR_LONGER_TIMEOUT}" if late else "try again"
    if verdict.status == "paywall":
        return dataclasses.replace(
            verdict, detail=f"{verdict.detail} {damage or f'{cause} before all of the page arrived'}."
        )
    if response.status >= 400 or verdict.status not in ("ok", "partial", "needs_javascript", "unavailable", "timeout"):
        return verdict
    if damage and content.blocks:
        return Verdict(status="partial", detail=f"{damage}, so text may be missing; use another source for the rest.")
    if damage:
        return Verdict(status="unavailable", detail=f"{damage}, and no text could be read; use another source.")
    if content.blocks:
        return Verdict(status="partial", detail=f"{cause} before all of the page arrived; {remedy} for the rest.")
    return Verdict(status="timeout" if late else "unavailable", detail=f"{cause} before any text arrived; {remedy}.")


def _is_download(response: Response, body_type: BodyType | None) -> bool:
    """What a browser would only save or show as it is. A refusal in plain words is still a refusal."""
    if response.headers.get("content-disposition", "").lower().startswith("attachment") or body_type is None:
        return True
    return not body_type.is_text or (body_type.kind != "html" and response.status < 400)
