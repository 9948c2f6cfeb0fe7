"""Decompresses a body in bounded pieces. urllib3's decoders take half a stream for a whole one."""

import zlib
from collections.abc import Iterator, Sequence

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.fetching.body import CHUNK_BYTES

ACCEPT_ENCODING = "gzip, deflate"

_READABLE = ("gzip", "x-gzip", "deflate")
_UNREADABLE = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")
_MAX_LAYERS = 3
_GZIP_MAGIC = b"\x1f\x8b"


def unreadable_coding(codings: Sequence[str]) -> str | None:
    """Other names, such as `none` or `utf-8`, are slips that browsers ignore."""
    if sum(coding in _READABLE for coding in codings) > _MAX_LAYERS:
        return "too many layers"
    return next((coding for coding in codings if coding in _UNREADABLE), None)


def is_compressed(codings: Sequence[str]) -> bool:
    return any(coding in _READABLE for coding in codings)


def decompressed(pieces: Iterator[bytes], codings: Sequence[str], deadline: Deadline) -> Iterator[bytes]:
    """Raises `zlib.error` for a stream that is damaged or unfinished, and `TimeoutError` at the deadline."""
    for coding in reversed(codings):
        if coding in _READABLE:
            pieces = _inflated(pieces, coding, deadline)
    return pieces


def _inflated(pieces: Iterator[bytes], coding: str, deadline: Deadline) -> Iterator[bytes]:
    pending = _with_header(b"", pieces)
    while pending:
        inflater = zlib.decompressobj(_window_bits(pending, coding))
        while not inflater.eof:
            if deadline.expired:  # A stream can keep zlib busy without giving a byte.
                raise TimeoutError
            if piece := inflater.decompress(pending, CHUNK_BYTES):
                yield piece
            pending = inflater.unconsumed_tail
            if not (piece or pending or inflater.eof or (pending := next(pieces, b""))):
                raise zlib.error("unfinished")
        pending = _with_header(inflater.unused_data, pieces)
        if not _GZIP_MAGIC.startswith(pending[:2]):
            return  # Not a further gzip member, but padding or a stray line break.


def _with_header(pending: bytes, pieces: Iterator[bytes]) -> bytes:
    while len(pending) < len(_GZIP_MAGIC) and (piece := next(pieces, b"")):
        pending += piece
    return pending


def _window_bits(beginning: bytes, coding: str) -> int:
    """Some servers send `deflate` without its zlib header."""
    has_zlib_header = beginning[0] & 0x0F == zlib.DEFLATED and int.from_bytes(beginning[:2]) % 31 == 0
    if coding == "deflate" and not has_zlib_header and not beginning.startswith(_GZIP_MAGIC):
        return -zlib.MAX_WBITS
    return zlib.MAX_WBITS | 32  # Either header.
