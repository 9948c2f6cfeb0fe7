"""What a site reader is handed: the way to an endpoint, and the way to a document."""

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from agentwebsearch.core.http_status import source_failure
from agentwebsearch.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_RETRY_AFTER, Request, Response
from agentwebsearch.reading import formats
from agentwebsearch.reading.composing import Composer
from agentwebsearch.reading.document import Content, Document, Style, Verdict
from agentwebsearch.settings import Settings
from agentwebsearch.urls import origin_of

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher

_NETWORK_SHARE = 0.8
_DEFAULT_REST = 60.0

# For each client, until when each endpoint asked to be left alone.
_rests: "WeakKeyDictionary[Fetcher, dict[str, float]]" = WeakKeyDictionary()
_rests_lock = threading.Lock()


class Access:
    def __init__(self, url: str, style: Style, fetcher: "Fetcher", settings: Settings, deadline: Deadline) -> None:
        self.url = url
        self.style = style
        self.deadline = deadline
        self.composer = Composer(style, deadline)
        self._fetcher = fetcher
        self._settings = settings
        self._network = deadline.child(deadline.remaining * _NETWORK_SHARE)
        with _rests_lock:
            self._rests = _rests.setdefault(fetcher, {})

    def get(
        self, source: str, origin: str, path: str, *, accept: str, params: Mapping[str, str | int] | None = None
    ) -> Response:
        """Ask `origin`, or what the settings put in its place for `source`. Raises `Failure`."""
        if time.monotonic() < self._rests.get(source, 0):
            raise Failure("rate_limited", "The site asked for a pause; try again later.")
        override = self._settings.url_for(source)
        request = Request(
            url=(override or origin) + path,
            params=params or {},
            headers={"Accept": accept},
            identity="api",
            trusted_origin=origin_of(override) if override else None,
            size_limit=formats.size_limit,
        )
        response = self._fetcher.fetch(request, self._network)
        if response.status == 429 or (response.status >= 400 and response.retry_after):
            self.rest(source, response.retry_after or _DEFAULT_REST)
        return response

    def rest(self, source: str, seconds: float) -> None:
        self._rests[source] = time.monotonic() + min(seconds, MAX_RETRY_AFTER)

    def document(self, content: Content, content_type: str, shortfall: str | None = None) -> Document:
        return Document(
            final_url=self.url,
            http_status=200,
            content_type=content_type,
            backend="direct",
            verdict=Verdict(status="partial", detail=shortfall) if shortfall else Verdict(),
            content=content,
        )


def require_whole(response: Response) -> Response:
    if response.status != 200:
        raise source_failure("The site's API", response.status, response.retry_after)
    if response.ending != "complete":
        raise Failure("unavailable", "The reply of the site's API did not arrive whole; try again.")
    return response
