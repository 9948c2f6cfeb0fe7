"""Readers for sites whose own public endpoint is a better copy than the page."""

from typing import TYPE_CHECKING

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.document import Document, Style
from agentwebsearch.settings import Settings

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher


def read_from_site(
    url: str, style: Style, fetcher: "Fetcher", settings: Settings, deadline: Deadline
) -> Document | None:
    """The site's own copy of a page, or None when the page itself should be read."""
    return None
