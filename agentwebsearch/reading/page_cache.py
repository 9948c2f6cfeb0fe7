"""Pages held in memory for a few minutes, so that reading on, or looking something up, downloads nothing."""

import dataclasses
import sys
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field

from cachetools import TTLCache

from agentwebsearch.core.url_identity import page_address
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Document, Style

SECONDS_KEPT = 300
CHARS_KEPT = 40_000_000
DOWNLOAD_BYTES_KEPT = 32 * 2**20
_CHARS_PER_BLOCK = 200  # What a block costs besides its text.
_CHARS_PER_PAGE = 100_000  # So that no more than a few hundred small pages are held.


@dataclass
class Download:
    """What the network gave for a page, from which it can be extracted again in another style."""

    url: str
    response: Response | None = None
    """The page itself. None if a page reader used the site's API instead."""
    api_responses: dict[str, Response] = field(default_factory=dict)

    def stripped(self) -> "Download":
        """A copy without cookies, which die with their read, and without the decoded text, which doubles its size."""
        api_responses = {url: _stripped(response) for url, response in self.api_responses.items()}
        return Download(self.url, self.response and _stripped(self.response), api_responses)


class PageCache:
    """Thread-safe. A page is held under the address asked and the one that it ended at."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._documents: TTLCache[Hashable, Document] = TTLCache(CHARS_KEPT, SECONDS_KEPT, getsizeof=_weight)
        self._downloads: TTLCache[str, Download] = TTLCache(DOWNLOAD_BYTES_KEPT, SECONDS_KEPT, getsizeof=_size)

    def get(self, url: str, style: Style, via: str | None = None) -> Document | None:
        with self._lock:
            return self._documents.get((page_address(url), style, via))

    def put(self, url: str, style: Style, document: Document, via: str | None = None) -> None:
        """A page without text removes the old copy."""
        with self._lock:
            for address in _addresses(url, document):
                if document.content.blocks:
                    self._documents[address, style, via] = document
                else:
                    self._documents.pop((address, style, via), None)

    def get_download(self, url: str) -> Download | None:
        with self._lock:
            download = self._downloads.get(page_address(url))
        return download and download.stripped()

    def put_download(self, url: str, document: Document, download: Download | None) -> None:
        """Cache the download that `document` was made from. None deletes the cached one, which is now stale."""
        with self._lock:
            for address in _addresses(url, document):
                if download:
                    self._downloads[address] = download.stripped()
                else:
                    self._downloads.pop(address, None)

    def clear(self) -> None:
        with self._lock:
            self._documents.clear()
            self._downloads.clear()


def _addresses(url: str, document: Document) -> set[str]:
    return {page_address(url), page_address(document.final_url or url)}


def _stripped(response: Response) -> Response:
    headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
    return dataclasses.replace(response, headers=headers)


def _size(download: Download) -> int:
    size = sum(len(response.body) for response in (download.response, *download.api_responses.values()) if response)
    return min(max(size, _CHARS_PER_PAGE), DOWNLOAD_BYTES_KEPT // 2)


def _weight(document: Document) -> int:
    weight = len(document.content.text) + _CHARS_PER_BLOCK * len(document.content.blocks)
    weight += sum(_CHARS_PER_BLOCK + len(link.url) + len(link.context) for link in document.content.links or ())
    if markup := document.content.markup:
        # One emoji makes every character of a string take four bytes.
        weight += sys.getsizeof(markup.source) + len(markup.chosen)
    # Half at most, so that even the largest page is held, under both of its addresses.
    return min(max(weight, _CHARS_PER_PAGE), CHARS_KEPT // 2)
