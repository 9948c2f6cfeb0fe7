"""Collects a body up to the limit that its first bytes earn it."""

from collections.abc import Mapping

from agentwebsearch.exchange import SNIFF_BYTES, SizeLimit

CHUNK_BYTES = 256 * 1024


class Body:
    def __init__(self, headers: Mapping[str, str], size_limit: SizeLimit) -> None:
        self._headers = headers
        self._size_limit = size_limit
        self._limit: int | None = None
        self._received = bytearray()
        declared = headers.get("content-length", "")
        self.declared_size = int(declared) if declared.isdecimal() and len(declared) < 20 else 0

    def __bytes__(self) -> bytes:
        return bytes(self._received)

    def __len__(self) -> int:
        return len(self._received)

    def add(self, chunk: bytes) -> bool:
        """Keep a decompressed chunk, and tell whether the body is still within its limit."""
        self._received += chunk
        if self._limit is None and len(self._received) >= SNIFF_BYTES:
            self._limit = self._size_limit(bytes(self._received[:SNIFF_BYTES]), self._headers)
        return self._limit is None or max(len(self._received), self.declared_size) <= self._limit
