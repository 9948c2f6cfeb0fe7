"""What is asked of the network and what came back: the values that fetching, searching and reading share."""

import email.utils
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from agentwebsearch.core.text import decode

if TYPE_CHECKING:
    from http.cookiejar import CookieJar

MAX_HTML_BYTES = 10 * 2**20
MAX_DOCUMENT_BYTES = 32 * 2**20
MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 86_400
SNIFF_BYTES = 2048

Ending = Literal["complete", "cut_off", "out_of_time", "over_limit"]
Identity = Literal["browser", "api", "page"]
SizeLimit = Callable[[bytes, Mapping[str, str]], int]
"""From a body's first `SNIFF_BYTES` and its headers to the most bytes worth having of it."""

_BYTE_RANGE = re.compile(r"bytes[ =]+([0-9]{1,19})-([0-9]{1,19})/([0-9]+|\*)", re.IGNORECASE)


def content_length(value: str) -> int | None:
    """None unless the header's value is a number that a body could have."""
    return int(value) if value.isascii() and value.isdecimal() and len(value) < 20 else None


def html_size_limit(head: bytes, headers: Mapping[str, str]) -> int:
    return MAX_HTML_BYTES


@dataclass(frozen=True, kw_only=True)
class Request:
    """One HTTP request, with the rules for following its redirects."""

    url: str
    method: str = "GET"
    params: Mapping[str, object] = field(default_factory=dict)
    """Added to the URL's query. Those that are None are left out."""
    form: Mapping[str, str] | None = field(default=None, repr=False)
    json: object = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Only `Accept` and `Accept-Language` follow a redirect to another origin."""
    cookies: "CookieJar | None" = field(default=None, repr=False)
    """A jar that the caller keeps. Without one, cookies last for this request's redirects alone."""
    identity: Identity = "browser"
    """Which fixed User-Agent to send: that for scraped engines, for APIs, or for direct reads."""
    host_limited: bool = False
    """Whether it waits behind other page requests to its host, and obeys that host's `Retry-After`."""
    follow_redirects: bool = True
    redirected_from: tuple[str, ...] = ()
    """Earlier hops, such as meta refreshes, which count against the limit."""
    trusted_origin: str | None = None
    """An origin that the user configured for this source. The guard admits it even when it is private."""
    before_hop: Callable[[str], None] | None = None
    """Sees the URL of every hop first, and may raise a `Failure`."""
    connect_timeout: float | None = None
    size_limit: SizeLimit = html_size_limit


@dataclass(frozen=True, kw_only=True)
class Response:
    """The last response to a request, with its body decompressed."""

    url: str
    """Where the redirects ended. Empty for bytes whose address is unknown."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Names are in lower case."""
    body: bytes = field(default=b"", repr=False)
    ending: Ending = "complete"
    """Unless `complete`, the body is only the beginning."""
    damage: str | None = None
    """Of a body that is `cut_off` although the connection held: the first half of a sentence that says why."""
    dropped_bytes: int = 0
    """How much more than `body` had arrived when it passed its limit."""
    redirected_from: tuple[str, ...] = ()
    """The addresses before `url`, the requested one first."""
    backend: str = "direct"
    rendered: bool = False
    """The body is the DOM after its scripts ran, in UTF-8, with `hidden` set on what the styles did not show."""
    shortfall: str | None = None
    """Of a rendered page that has more than its body holds: the first half of a sentence that says why."""
    lacks_answer: bool = False
    """Of a rendered page, whether it still waited for its site: in a long poll, or for content."""
    frame_walls: Mapping[str, "Response"] = field(default_factory=dict, repr=False)
    """Of a rendered page, what came in place of a frame's content, by the frame's address."""

    @cached_property
    def text(self) -> str:
        return decode(self.body, self.headers.get("content-type"), self.url or None)

    @property
    def media_type(self) -> str:
        """The declared type without its parameters, such as `text/html`."""
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_byte_range(self) -> bool:
        """Whether the server says that this is only a part of the document. No request of ours asks for one."""
        span = _BYTE_RANGE.match(self.headers.get("content-range", "").strip())
        if span is None:
            return self.status == 206
        size = int(span[2]) + 1
        is_as_sent = self.ending == "complete" and not self.rendered and "content-encoding" not in self.headers
        is_short = is_as_sent and len(self.body) < size
        return self.status < 300 and (int(span[1]) > 0 or span[3] != str(size) or is_short)

    @property
    def retry_after(self) -> float | None:
        """The seconds that `Retry-After` asks for, given as a number or a date; a day at most."""
        value = self.headers.get("retry-after", "").strip()
        try:
            wait = float(value)
        except ValueError:
            try:
                moment = email.utils.parsedate_to_datetime(value)
            except (ValueError, OverflowError):
                return None
            wait = max(0, round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()))
        return float(min(wait, MAX_RETRY_AFTER)) if wait >= 0 else None
