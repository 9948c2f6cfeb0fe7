"""Reading what the caller already holds."""

import codecs
import dataclasses
from collections.abc import Mapping

from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import MAX_URL_LENGTH, parse_typed, without_credentials, without_fragment
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.extracting.queued_excerpt import to_pages
from agentwebsearch.models import Extractor, Format, Page

DEFAULT_TIMEOUT = 30.0


def extract(
    body: bytes | str,
    *,
    url: str | None = None,
    http_status: int | None = 200,
    headers: Mapping[str, str] | None = None,
    query: str | None = None,
    start: int | None = None,
    max_chars: int | None = None,
    format: Format | None = "markdown",
    extractor: Extractor | None = None,
    links: bool | None = None,
    timeout: float | None = None,
) -> Page:
    """Read a page or a document as `read` would, without touching the network.

    `url` resolves relative links, and its fragment picks a section. `http_status` and `headers` help to tell the type
    and to recognise walls. Wrong arguments raise `UsageError`; a body that cannot be read is a status.
    """
    options = ReadOptions.checked(
        query=query, start=start, max_chars=max_chars, format=format, extractor=extractor, links=links
    )
    asked = arguments.line("url", url, max_length=MAX_URL_LENGTH)
    response = Response(
        url=_address(asked) if asked else "",
        status=arguments.whole_number("http_status", http_status, 200, low=100, high=999),
        headers=_lower_case(headers),
        body=_as_bytes(body),
    )
    with Deadline(arguments.seconds("timeout", timeout, DEFAULT_TIMEOUT)) as deadline:
        document = dataclasses.replace(read_response(response, options.style, deadline), backend=None)
        return to_pages([(asked and without_credentials(asked), document)], options, deadline)[0]


def _address(typed: str) -> str:
    """Nothing is fetched, so what is no web address, such as a file's, only leaves relative links unresolved."""
    try:
        return without_fragment(without_credentials(parse_typed(typed).href))
    except Failure:
        return ""


def _as_bytes(body: object) -> bytes:
    if isinstance(body, str):
        # The mark overrules whatever encoding the text or its headers still declare.
        return codecs.BOM_UTF8 + body.removeprefix("\ufeff").encode(errors="replace") if body else b""
    if isinstance(body, bytes | bytearray | memoryview):
        return bytes(body)
    raise UsageError(f"body must be bytes or text; got {type(body).__name__}.")


def _lower_case(headers: object) -> dict[str, str]:
    if headers is None:
        return {}
    # Not `Mapping`: the header classes of the standard library are none.
    if not hasattr(headers, "items"):
        raise UsageError(f"headers must map names to values; got {type(headers).__name__}.")
    return {_header_text(name).lower(): _header_text(value) for name, value in headers.items() if value is not None}


def _header_text(value: object) -> str:
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip()
