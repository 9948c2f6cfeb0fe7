"""The sites whose pages need a browser, and that send it the same markup as they send us.

On such a site the browser starts from the response that we already have, which saves asking twice. Every address is
still asked directly first, so the site's files and static pages never meet the browser.
"""

import re
import threading
from http import HTTPStatus

from cachetools import TTLCache

from agentwebsearch.core.deadline import Clock
from agentwebsearch.core.urls import origin_of
from agentwebsearch.exchange import Response
from agentwebsearch.reading.retries import Attempt

SITES_KEPT = 256
SECONDS_KEPT = 300

_TAG = re.compile(rb"<[a-zA-Z][-\w]{0,30}")
_MAX_DIFFERENCE = 0.02


class ScriptSites:
    """Thread-safe. Held in memory alone: a list of sites on disk would be a history."""

    def __init__(self, clock: Clock) -> None:
        self._lock = threading.Lock()
        self._origins: TTLCache[str, bool] = TTLCache(SITES_KEPT, SECONDS_KEPT, clock)

    def may_start_from(self, direct: Response) -> bool:
        with self._lock:
            return _is_whole_page(direct) and origin_of(direct.url) in self._origins

    def compare(self, direct: Response, in_browser: Response) -> None:
        """Of a page that the browser could read. Tokens and times may differ between the two, but no element."""
        if not (_is_whole_page(direct) and _is_whole_page(in_browser) and direct.url == in_browser.url):
            return
        is_as_long = abs(len(direct.body) - len(in_browser.body)) <= _MAX_DIFFERENCE * len(direct.body)
        if is_as_long and _TAG.findall(direct.body) == _TAG.findall(in_browser.body):
            with self._lock:
                self._origins[origin_of(direct.url)] = True

    def forget(self, url: str) -> None:
        with self._lock:
            self._origins.pop(origin_of(url), None)

    def clear(self) -> None:
        with self._lock:
            self._origins.clear()


def has_drawn(rendered: Attempt) -> bool:
    """Whether the page's scripts worked. They did on a list that was only too long to scroll through."""
    return rendered.document.verdict.status == "ok" or bool(rendered.response and rendered.response.shortfall)


def _is_whole_page(response: Response) -> bool:
    return response.status == HTTPStatus.OK and response.ending == "complete" and response.media_type == "text/html"
