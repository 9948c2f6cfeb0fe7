"""Readers for sites whose own public endpoint is a better copy than the page.

A reader is a module with a pattern, `PAGE`, and a function, `read`. Whatever goes wrong in one, the page is read.
"""

import logging
from typing import TYPE_CHECKING

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.document import Document, Style
from agentwebsearch.settings import Settings
from agentwebsearch.sites import arxiv, github_file, github_issue, stackexchange
from agentwebsearch.sites.access import Access
from agentwebsearch.urls import without_credentials, without_fragment

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher

_READERS = [(site.PAGE, site.read) for site in (github_file, github_issue, stackexchange, arxiv)]
_log = logging.getLogger(__name__)


def read_from_site(
    url: str, style: Style, fetcher: "Fetcher", settings: Settings, deadline: Deadline
) -> Document | None:
    """The site's own copy of a page, or None when the page itself should be read. Half the time is left for that."""
    url = without_fragment(without_credentials(url))
    for pattern, read in _READERS:
        if page := pattern.fullmatch(url):
            with deadline.child(deadline.remaining / 2) as own_deadline:
                try:
                    document: Document | None = read(page, Access(url, style, fetcher, settings, own_deadline))
                except Exception:  # A failure, or a reply of another shape than documented.
                    _log.debug("%s gave no copy of the page", read.__module__, exc_info=True)
                    return None
            return document
    return None
