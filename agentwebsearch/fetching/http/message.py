"""Reads one HTTP/1 response off a connection, and knows whether it ended cleanly.

`http.client` takes an interim status for the answer, drops every header after a sloppy one, allows only 100 headers,
and takes a head or a chunked body that is cut off for a whole one. h11 refuses the sloppy heads that browsers read.
"""

import contextlib
import http.client
import re
import socket
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from agentwebsearch.exchange import content_length

MAX_HEAD_BYTES = 256 * 1024
MAX_HEADERS = 1000

_READ_BYTES = 64 * 1024
_STATUS_LINE = re.compile(r"HTTP/(1\.\d|0\.9)[ \t]+([1-9]\d\d)(?:[ \t]+(.*))?", re.IGNORECASE | re.ASCII)
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CHUNK_SIZE = re.compile(rb"[ \t]*+([0-9A-Fa-f]{1,32})[ \t]*+(?:;.*)?")
_WITHOUT_BODY = (HTTPStatus.NO_CONTENT, HTTPStatus.RESET_CONTENT, HTTPStatus.NOT_MODIFIED)
# After these the server may not know where our request ended, and may answer it a second time.
_REQUEST_NOT_UNDERSTOOD = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_TIMEOUT)


class InvalidMessage(http.client.HTTPException):
    """The bytes are not HTTP, or contradict themselves."""


class ResponseMessage(http.client.HTTPResponse):
    """Read the body with `pieces` alone. Whoever does so decides, by `leaves_connection_clean`, what to keep open."""

    def __init__(self, sock: socket.socket, debuglevel: int = 0, method: str | None = None, **options: Any) -> None:
        super().__init__(sock, debuglevel, method, **options)
        self._socket = sock
        self._is_head = method == "HEAD"
        self._allows_reuse = True
        self._has_ended = False
        self._line_budget = MAX_HEAD_BYTES
        self.has_invalid_length = False
        self.surplus = b""
        """What had arrived beyond the end of the body when that was reached."""

    @property
    def ends_by_closing(self) -> bool:
        """Whether only the end of the connection marks the end of the body, so that a cut looks the same."""
        return not self.chunked and self.length is None

    @property
    def leaves_connection_clean(self) -> bool:
        return self._has_ended and self._allows_reuse and not self.surplus and not self.ends_by_closing

    def begin(self, **_: object) -> None:
        """Read up to the body of the final response."""
        while True:
            self._read_status_line()
            self.headers = self.msg = self._read_headers()
            if self.status == HTTPStatus.SWITCHING_PROTOCOLS:
                raise InvalidMessage("no upgrade was asked for")
            if self.status >= HTTPStatus.OK:
                break
        self.will_close = False
        self._choose_framing()
        options = self.values_of("connection") + self.values_of("proxy-connection")
        is_kept = "close" not in options and (self.version == 11 or "keep-alive" in options)
        self._allows_reuse &= is_kept and self.status not in _REQUEST_NOT_UNDERSTOOD

    def values_of(self, name: str) -> list[str]:
        """The items of a header that is a list, in lower case."""
        items = ",".join(self.headers.get_all(name, [])).lower().split(",")
        return [item.strip() for item in items if item.strip()]

    def pieces(self) -> Iterator[bytes]:
        """The body as it arrives, still compressed. Raises `ConnectionError` at a cut, and `InvalidMessage`."""
        if self.chunked:
            yield from self._chunks()
        elif self.length is None:
            yield from iter(lambda: self.fp.read1(_READ_BYTES), b"")
        else:
            yield from self._exactly(self.length)
        self._has_ended = True
        self.await_surplus(0)

    def await_surplus(self, seconds: float) -> None:
        """After the body. Having waited, the connection is not to be used again: more may yet come."""
        self._allows_reuse &= not seconds
        self._socket.settimeout(seconds)
        with contextlib.suppress(OSError):  # Nothing came.
            self.surplus = self.fp.peek()

    def _line(self) -> bytes:
        line = self.fp.readline(self._line_budget + 1)
        self._line_budget -= len(line)
        if self._line_budget < 0:
            raise InvalidMessage("too long")
        if not line.endswith(b"\n"):
            raise http.client.RemoteDisconnected("closed within a line")
        return line.rstrip(b"\r\n")

    def _read_status_line(self) -> None:
        while not (line := self._line().strip()):
            pass  # Some servers put a line break after the last body.
        parts = _STATUS_LINE.fullmatch(line.decode("latin-1"))
        if parts is None:
            raise InvalidMessage("no status line")
        self.version = 10 if parts[1] in ("1.0", "0.9") else 11
        self.status = self.code = int(parts[2])
        self.reason = parts[3] or ""

    def _read_headers(self) -> http.client.HTTPMessage:
        """As browsers do: a line that is no header costs only itself."""
        fields: list[tuple[str, list[str]]] = []
        for raw in iter(self._line, b""):
            line = raw.decode("latin-1").replace("\r", " ").replace("\0", " ")
            name, colon, value = line.partition(":")
            self._allows_reuse &= bool(colon and _HEADER_NAME.fullmatch(name))
            if line[0] in " \t" and fields:
                fields[-1][1].append(line.strip(" \t"))
            elif colon and _HEADER_NAME.fullmatch(name := name.strip(" \t")):
                fields.append((name, [value.strip(" \t")]))
        if len(fields) > MAX_HEADERS:
            raise InvalidMessage("too many headers")
        headers = http.client.HTTPMessage()
        for name, lines in fields:
            headers[name] = " ".join(filter(None, lines))
        return headers

    def _choose_framing(self) -> None:
        """By RFC 9112, section 6.3. `Content-Length` is left in the headers only if it is to be believed."""
        codings = self.values_of("transfer-encoding")
        lengths = {content_length(value) for value in self.values_of("content-length")}
        del self.headers["content-length"]
        self.chunked, self.length = False, None
        if self._is_head or self.status in _WITHOUT_BODY:
            self.length = 0
            self._allows_reuse &= self._is_head or (not codings and lengths <= {0})
        elif "chunked" in codings:
            self.chunked = True
            self._allows_reuse &= not lengths and self.version == 11
        elif len(lengths) > 1:
            raise InvalidMessage("lengths that differ")
        elif lengths:
            self.length = next(iter(lengths))
            self.has_invalid_length = self.length is None
            self._allows_reuse &= not codings
        if not self.chunked and len(lengths) == 1 and None not in lengths:
            self.headers["Content-Length"] = str(lengths.pop())

    def _exactly(self, size: int) -> Iterator[bytes]:
        while size:
            if not (piece := self.fp.read1(min(size, _READ_BYTES))):
                raise http.client.RemoteDisconnected("closed within the body")
            size -= len(piece)
            yield piece

    def _chunks(self) -> Iterator[bytes]:
        while True:
            self._line_budget = MAX_HEAD_BYTES
            if not (digits := _CHUNK_SIZE.fullmatch(self._line())):
                raise InvalidMessage("no chunk size")
            if not (size := int(digits[1], 16)):
                break
            yield from self._exactly(size)
            if self._line():
                raise InvalidMessage("a chunk longer than its size")
        for trailer in iter(self._line, b""):
            # Otherwise the empty chunk was a slip in the middle of the body.
            if not (b":" in trailer and _HEADER_NAME.fullmatch(trailer.partition(b":")[0].decode("latin-1").strip())):
                raise InvalidMessage("more after the last chunk")
