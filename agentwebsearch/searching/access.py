"""An engine's way to the network, for one page of results."""

import copy
import dataclasses
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.cookiejar import Cookie, CookieJar
from typing import TYPE_CHECKING

from agentwebsearch.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.settings import Settings
from agentwebsearch.urls import host_of, origin_of

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher

# Where a network drops an engine's packets, there is no use in waiting long to learn it.
CONNECT_TIMEOUT = 5.0
MAX_COOKIES = 50

_ORIGIN = re.compile(r"^https?://[^/?#]+")


class CookieStore:
    """One engine's cookies. Each request gets a copy, so that concurrent queries keep their own preferences."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: list[Cookie] = []

    def lend(self, url: str, preferences: Mapping[str, str]) -> CookieJar:
        jar = CookieJar()
        with self._lock:
            for cookie in self._kept:
                if cookie.name not in preferences:
                    jar.set_cookie(copy.copy(cookie))
        for name, value in preferences.items():
            jar.set_cookie(_cookie(name, value, host_of(url)))
        return jar

    def keep(self, jar: CookieJar, preferences: Mapping[str, str]) -> None:
        with self._lock:
            cookies = [*self._kept, *(cookie for cookie in jar if cookie.name not in preferences)]
            newest = {(cookie.domain, cookie.path, cookie.name): cookie for cookie in cookies}
            self._kept = list(newest.values())[-MAX_COOKIES:]


@dataclass(kw_only=True)
class Access:
    """Sends an engine's requests to its origin, or to the one that the user set in its place.

    A source that runs a program instead must end it with `deadline`.
    """

    name: str
    settings: Settings
    fetcher: "Fetcher"
    deadline: Deadline
    cookie_store: CookieStore = field(default_factory=CookieStore)
    is_wall: Callable[[Response], bool] | None = None
    """Given when the browser is to load the page; it stops at a response for which this says True."""
    on_response: Callable[[Response], None] | None = None

    def fetch(self, request: Request, *, cookies: Mapping[str, str] | None = None) -> Response:
        """The whole response, whatever its status. For a host that is not the source's own, use `fetcher`."""
        preferences = cookies or {}
        if base := self.settings.url_for(self.name):
            url = base + _ORIGIN.sub("", request.url)
            request = dataclasses.replace(request, url=url, trusted_origin=origin_of(base))
        jar = self.cookie_store.lend(request.url, preferences)
        request = dataclasses.replace(request, cookies=jar, connect_timeout=request.connect_timeout or CONNECT_TIMEOUT)
        if self.is_wall:
            response = self.fetcher.render(request, self.deadline, self.is_wall)
        else:
            response = self.fetcher.fetch(request, self.deadline)
            self.cookie_store.keep(jar, preferences)
        if self.on_response:
            self.on_response(response)
        if response.status < 300:
            self._refuse_unfinished(response)
        return response

    def _refuse_unfinished(self, response: Response) -> None:
        """Half a page of results would pass for a whole one, and the next batch would skip the rest."""
        if response.ending == "out_of_time":
            raise self.deadline.failure("receiving the engine's answer")
        if response.ending == "cut_off":
            raise Failure("unavailable", "The engine's answer was cut off in transit; try again.")
        if response.ending == "over_limit":
            raise Failure("unrecognized", "The engine's answer is far larger than a page of results; use another.")


def _cookie(name: str, value: str, host: str) -> Cookie:
    from requests.cookies import create_cookie

    # The cookie jar knows a host without a dot, such as localhost, by this name.
    cookie: Cookie = create_cookie(name, value, domain=host if "." in host else f"{host}.local")  # type: ignore[no-untyped-call]
    return cookie
