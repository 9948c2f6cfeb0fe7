"""The one client through which every source reaches its provider: engines, page readers and `via` alike."""

import base64
import contextlib
import copy
import dataclasses
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http.cookiejar import Cookie, CookieJar
from urllib.parse import unquote_to_bytes, urlencode

from ada_url import URL
from requests.cookies import create_cookie

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.http_status import source_failure
from agentwebsearch.core.urls import host_of, origin_of, without_credentials
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, Request, Response, SizeLimit
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.fetching.contact import contact_advice
from agentwebsearch.fetching.cooldowns import Cooldown
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.settings import Settings

# Where a network drops a source's packets, there is no use in waiting long to learn it.
CONNECT_TIMEOUT = 5.0
MAX_COOKIES = 50

DEFAULT_COOLDOWN = 60.0

_TRANSIENT_STATUSES = frozenset({500, 502, 503, 504})
_RETRY_PAUSES = (0.25, 0.75)
_MAX_RETRY_PAUSE = 3.0
_ORIGIN = re.compile(r"^https?://[^/?#]+")


class CookieStore:
    """One source's cookies. Each request gets a copy, so that concurrent queries keep their own preferences."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: list[Cookie] = []

    def jar_for(self, url: str, preferences: Mapping[str, str]) -> CookieJar:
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


def require_success(response: Response) -> None:
    """Raise the `Failure` that a status other than 2xx stands for."""
    if not 200 <= response.status < 300:
        raise source_failure("The site's API", response.status, response.retry_after)


def _document_size_limit(head: bytes, headers: Mapping[str, str]) -> int:
    return MAX_DOCUMENT_BYTES


@dataclass
class Access:
    """Sends one source's requests to its origin, or to the one that the user set in its place.

    A source that runs a program instead must end it with `deadline`.
    """

    name: str
    fetcher: Fetcher
    deadline: Deadline
    cookie_store: CookieStore = field(default_factory=CookieStore)
    is_wall: Callable[[Response], bool] | None = None
    """Given when the browser is to load the page; it stops at a response for which this says True."""
    on_response: Callable[[Response], None] | None = None
    responses: dict[str, Response] = field(default_factory=dict)
    """What `get` has received. It answers a repeated request from here."""
    default_headers: Mapping[str, str] = field(default_factory=dict)
    """Sent with every request that does not set them itself."""

    @property
    def settings(self) -> Settings:
        return self.fetcher.settings

    @property
    def cooldown(self) -> Cooldown:
        return self.fetcher.cooldowns[self.name]

    def fetch(self, request: Request, *, cookies: Mapping[str, str] | None = None) -> Response:
        """The whole response, whatever its status. For a host that is not the source's own, use `fetcher`.

        Only an API's refusal for want of a contact is raised, since its remedy is the same for every source.
        """
        response = self._require_complete(self._send(request, cookies or {}))
        if request.identity == "api" and request.method == "GET":
            # By the source's own address, which a mirror stands for.
            refusal = dataclasses.replace(response, url=request.url)
            if advice := contact_advice(refusal, self.settings.api_user_agent):
                failure = source_failure("The source", response.status, response.retry_after)
                raise Failure(failure.status, f"{failure.detail} {advice}", retry_after=failure.retry_after)
        return response

    def get(
        self,
        url: str,
        *,
        params: Mapping[str, str | int] | None = None,
        accept: str = "application/json",
        check: Callable[[Response], None] = require_success,
        size_limit: SizeLimit | None = None,
    ) -> Response:
        """For a page reader: ask the source's API, unless it is cooling down. Raises `Failure`.

        `check` raises for a response that is a refusal. A caller who gives `size_limit` deals with a body over it.
        """
        key = f"{url}?{urlencode(params or {})}"
        if key in self.responses:
            return self.responses[key]
        request = Request(
            url=url,
            params=params or {},
            headers={"Accept": accept},
            identity="api",
            size_limit=size_limit or _document_size_limit,
        )
        with self.obeying_cooldown():
            response = self._send(request, {})
            if not (size_limit and response.ending == "over_limit"):
                self._require_complete(response)
            check(response)
        self.responses[key] = response
        return response

    def post(self, service: str, request: Request, *, secrets: Sequence[str], retries: bool = True) -> ServiceReply:
        """`call`, by POST."""
        return self.call(service, dataclasses.replace(request, method="POST"), secrets=secrets, retries=retries)

    def call(self, service: str, request: Request, *, secrets: Sequence[str], retries: bool = True) -> ServiceReply:
        """Send a request that carries `secrets`, so follow no redirect. A transient server error is retried twice."""
        request = dataclasses.replace(
            request,
            identity="api",
            headers={"Accept": "application/json", **request.headers},
            follow_redirects=False,
            size_limit=_document_size_limit,
        )
        response = self.fetch(request)
        for usual_pause in _RETRY_PAUSES if retries else ():
            pause = max(usual_pause, response.retry_after or 0)
            if response.status not in _TRANSIENT_STATUSES or pause > min(_MAX_RETRY_PAUSE, self.deadline.remaining / 2):
                break
            if self.deadline.sleep(pause):
                response = self.fetch(request)
        return ServiceReply(service, response, secrets)

    @contextlib.contextmanager
    def obeying_cooldown(self) -> Iterator[None]:
        """Raise `cooling_down` instead of running the block, and start a cool-down if the block meets a rate limit.

        An engine needs none of this: the search does it, and more, around each of its pages.
        """
        self.cooldown.check()
        try:
            yield
        except StopForGood as refusal:
            self.cooldown.make_permanent(refusal)
            raise
        except Failure as failure:
            if failure.status == "rate_limited" or failure.retry_after:
                self.cooldown.start(failure.retry_after or DEFAULT_COOLDOWN, f"after {failure.status}")
            raise

    def _send(self, request: Request, preferences: Mapping[str, str]) -> Response:
        request = dataclasses.replace(request, headers={**self.default_headers, **request.headers})
        if base := self.settings.url_for(self.name):
            url = without_credentials(base) + _ORIGIN.sub("", request.url)
            headers = {**_basic_authorization(base), **request.headers}
            request = dataclasses.replace(request, url=url, headers=headers, trusted_origin=origin_of(base))
        jar = self.cookie_store.jar_for(request.url, preferences)
        request = dataclasses.replace(request, cookies=jar, connect_timeout=request.connect_timeout or CONNECT_TIMEOUT)
        if self.is_wall:
            response = self.fetcher.render(request, self.deadline, self.is_wall)
        else:
            response = self.fetcher.fetch(request, self.deadline)
            self.cookie_store.keep(jar, preferences)
        if self.on_response:
            self.on_response(response)
        return response

    def _require_complete(self, response: Response) -> Response:
        """Raise if a successful response is truncated, since half a list would pass for a whole one."""
        if response.status >= 300 or (response.ending == "complete" and not response.is_byte_range):
            return response
        if response.ending == "out_of_time":
            raise self.deadline.failure("receiving the source's answer")
        if response.ending != "over_limit":
            raise Failure("unavailable", "The source's answer was cut off in transit; try again.")
        raise Failure("unrecognized", "The source's answer is far larger than expected; use another.")


def _basic_authorization(base: str) -> dict[str, str]:
    """The header for the user name and password in a source's address. Unlike them, it follows a relative redirect."""
    url = URL(base)
    if not (url.username or url.password):
        return {}
    return {"Authorization": f"Basic {base64.b64encode(unquote_to_bytes(f'{url.username}:{url.password}')).decode()}"}


def _cookie(name: str, value: str, host: str) -> Cookie:
    # The cookie jar knows a host without a dot, such as localhost, by this name.
    cookie: Cookie = create_cookie(name, value, domain=host if "." in host else f"{host}.local")  # type: ignore[no-untyped-call]
    return cookie
