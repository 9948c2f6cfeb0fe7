"""Page readers: for a site whose own API gives a better copy of a page than the page itself."""

import logging
import re
from typing import ClassVar

from agentwebsearch import registry
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import without_credentials, without_fragment
from agentwebsearch.extracting.document import Document, Style, Verdict
from agentwebsearch.extracting.formats.base import Extracted, without_invisible
from agentwebsearch.fetching.access import Access
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.reading.page_cache import Download

# The rest of a reader's time is for writing up what arrived.
_NETWORK_SHARE = 0.8

_log = logging.getLogger(__name__)


class PageReader:
    """Define `pattern` and `read`. One instance serves all threads.

    Its registered name is that of its source: it shares the URL setting and the cool-down of an engine of that name.
    """

    pattern: ClassVar[re.Pattern[str]]
    """Matches the whole of each URL that it reads. The fragment is removed first."""
    media_type: ClassVar[str] = "application/json"
    """Reported as the page's `content_type`."""

    def __init__(self) -> None:
        if not isinstance(getattr(self, "pattern", None), re.Pattern):
            raise TypeError("a page reader needs `pattern = re.compile(...)`")

    def read(
        self, page: re.Match[str], access: Access, style: Style, deadline: Deadline
    ) -> Extracted | Document | None:
        """The page's content, or what `read_response` made of a response.

        When it returns None or raises anything, the page itself is read instead.
        """
        raise NotImplementedError


def read_with_page_reader(download: Download, style: Style, fetcher: Fetcher, deadline: Deadline) -> Document | None:
    """None when the page itself should be read, for which half the time is left.

    The API's responses are added to `download`, and those that it already has are not asked for again.
    """
    url = without_fragment(without_credentials(download.url))
    for name, reader in registry.load_all(registry.PAGE_READERS_GROUP, PageReader).items():
        try:
            if page := reader.pattern.fullmatch(url):
                with deadline.child(deadline.remaining / 2) as allowed, fetcher.hosts.slot(url, allowed):
                    network = allowed.child(allowed.remaining * _NETWORK_SHARE)
                    access = Access(
                        name,
                        fetcher,
                        network,
                        responses=download.api_responses,
                    )
                    return _as_document(reader.read(page, access, style, allowed), url, reader.media_type)
        except Exception:  # A failure, or a reply of another shape than documented.
            _log.debug("The page reader %s failed", name, exc_info=True)
    return None


def _as_document(found: Extracted | Document | None, url: str, media_type: str) -> Document | None:
    if found is None or isinstance(found, Document):
        return found
    return Document(
        final_url=url,
        http_status=200,
        content_type=media_type,
        backend="direct",
        verdict=Verdict(status="partial" if found.shortfall else "ok", detail=found.shortfall or found.note),
        content=without_invisible(found.content),
    )
