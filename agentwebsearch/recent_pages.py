"""Pages held in memory for a few minutes, so that reading on downloads nothing."""

import sys
import threading
from collections.abc import Hashable

from cachetools import TTLCache

from agentwebsearch.core.url_identity import page_address
from agentwebsearch.reading.document import Document, Style

SECONDS_KEPT = 300
CHARS_KEPT = 40_000_000
_CHARS_PER_BLOCK = 200  # What a block costs besides its text.
_CHARS_PER_PAGE = 100_000  # So that no more than a few hundred small pages are held.


class RecentPages:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._documents: TTLCache[Hashable, Document] = TTLCache(CHARS_KEPT, SECONDS_KEPT, getsizeof=_weight)

    def get(self, url: str, style: Style, via: str | None) -> Document | None:
        with self._lock:
            return self._documents.get((page_address(url), style, via))

    def keep(self, url: str, style: Style, via: str | None, document: Document) -> None:
        """Hold a page under the address asked and the one it ended at; a page without text displaces the old copy."""
        with self._lock:
            for address in {page_address(url), page_address(document.final_url or url)}:
                if document.content.blocks:
                    self._documents[address, style, via] = document
                else:
                    self._documents.pop((address, style, via), None)

    def clear(self) -> None:
        with self._lock:
            self._documents.clear()


def _weight(document: Document) -> int:
    weight = len(document.content.text) + _CHARS_PER_BLOCK * len(document.content.blocks)
    if markup := document.content.markup:
        # One emoji makes every character of a string take four bytes.
        weight += sys.getsizeof(markup.source) + len(markup.chosen)
    # Half at most, so that even the largest page is held, under both of its addresses.
    return min(max(weight, _CHARS_PER_PAGE), CHARS_KEPT // 2)
