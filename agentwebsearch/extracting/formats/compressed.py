"""A gzipped file is read as what it holds."""

import dataclasses
import zlib

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, Response

_SIGNATURE = b"\x1f\x8b\x08"
_GZIP = zlib.MAX_WBITS | 16
_SLICE_BYTES = 4096


def is_gzipped(body: bytes) -> bool:
    return body.startswith(_SIGNATURE)


def is_tar(body: bytes) -> bool:
    return body.startswith((b"ustar\0", b"ustar  \0"), 257)


def unpacked(response: Response, deadline: Deadline | None = None) -> tuple[Response, bool]:
    """The response with the file's content as its body, and whether the file is whole. Stops just past the limit."""
    source, body = response.body, bytearray()
    stream, is_whole = zlib.decompressobj(_GZIP), False
    try:
        # A slice grows a thousandfold at most, so a bomb is stopped in time.
        for at in range(0, len(source), _SLICE_BYTES):
            if len(body) > MAX_DOCUMENT_BYTES:
                break
            if deadline:
                deadline.check("unpacking the file")
            piece = source[at : at + _SLICE_BYTES]
            while piece:  # A file may be several joined.
                if stream.eof:
                    stream = zlib.decompressobj(_GZIP)
                body += (more := stream.decompress(piece))
                is_whole = stream.eof or (is_whole and not more)
                piece = stream.unused_data
    except zlib.error:
        pass  # After a whole stream this is padding; within one, `is_whole` says so.
    headers = {name: value for name, value in response.headers.items() if name != "content-length"}
    if "zip" in response.media_type or "compress" in response.media_type:
        del headers["content-type"]
    is_over = len(body) > MAX_DOCUMENT_BYTES
    ending = "over_limit" if is_over else response.ending
    return dataclasses.replace(response, headers=headers, body=bytes(body), ending=ending, dropped_bytes=0), is_whole
