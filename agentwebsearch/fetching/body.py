"""Collects a body, up to a size limit that depends on its first bytes."""

import dataclasses
from collections.abc import Mapping

from agentwebsearch.exchange import SNIFF_BYTES, Ending, Response, SizeLimit, content_length

CHUNK_BYTES = 256 * 1024
_PIECE_BYTES = 2 * CHUNK_BYTES  # The first piece holds all that is read of a robots.txt.


class Body:
    """Held in pieces, and made whole only to be read: malloc keeps a large buffer for every thread that had one."""

    def __init__(self, headers: Mapping[str, str], size_limit: SizeLimit) -> None:
        self._headers = headers
        self._size_limit = size_limit
        self._limit: int | None = None
        self._pieces = [bytearray()]
        self._size = 0
        self.declared_size = content_length(headers.get("content-length", "")) or 0

    def __len__(self) -> int:
        return self._size

    def add(self, chunk: bytes) -> bool:
        """Keep a decompressed chunk, and tell whether the body is still within its limit."""
        if len(self._pieces[-1]) >= _PIECE_BYTES:
            self._pieces.append(bytearray())
        self._pieces[-1] += chunk
        self._size += len(chunk)
        if self._limit is None and self._size >= SNIFF_BYTES:
            self._limit = self._size_limit(bytes(self._pieces[0][:SNIFF_BYTES]), self._headers)
        return self._limit is None or max(self._size, self.declared_size) <= self._limit

    def added_to(self, response: Response, ending: Ending) -> Response:
        kept = b"".join(self._pieces[:1] if ending == "over_limit" else self._pieces)
        return dataclasses.replace(response, body=kept, dropped_bytes=self._size - len(kept), ending=ending)
