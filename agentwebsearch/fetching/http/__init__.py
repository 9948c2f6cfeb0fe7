"""The `direct` backend: plain HTTP with requests."""

import contextlib
import dataclasses
import http.client
import ssl
from http.cookiejar import CookieJar
from typing import TypeVar
from urllib.parse import quote, urlencode

import requests
import urllib3
from ada_url import URL
from requests.cookies import extract_cookies_to_jar

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import origin_of, without_credentials, without_fragment
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_REDIRECTS, Ending, Request, Response
from agentwebsearch.fetching import failures
from agentwebsearch.fetching.body import CHUNK_BYTES, Body
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.http.transport import Hop, Transport
from agentwebsearch.settings import Settings

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_DEFAULT_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Accept-Encoding": "gzip, deflate",
}
_UNASKED_ENCODINGS = ("br", "zstd", "compress")
_HEADERS_FOR_ANY_ORIGIN = ("accept", "accept-language")
_SMALL_BODY_BYTES = 16 * 1024

Fault = TypeVar("Fault", bound=BaseException)


class Direct:
    def __init__(self, settings: Settings, dialer: Dialer) -> None:
        self._settings = settings
        self._dialer = dialer
        # Apart, so that a page cannot reuse a connection that was opened to an engine's private origin.
        self._transports = {trusted: Transport(settings.environment) for trusted in (False, True)}

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def fetch(self, request: Request, deadline: Deadline) -> Response:
        if request.cookies is None:
            request = dataclasses.replace(request, cookies=CookieJar())
        while len(request.redirected_from) <= MAX_REDIRECTS:
            response = self._ask(request, deadline)
            if not _is_followed(request, response.status, response.headers.get("location")):
                return response
            request = _redirected(request, response)
        raise failures.RedirectLoop

    def _ask(self, request: Request, deadline: Deadline, *, may_repeat: bool = True) -> Response:
        url = address_of(request)
        self._dialer.guard.check_url(url)
        if request.before_hop:
            request.before_hop(url.href)
        target = Target.of(url)
        deadline.check(f"waiting for {target.host}")
        trusted = target.is_at(request.trusted_origin)
        hop = Hop(self._dialer, target, deadline, trusted=trusted, connect_timeout=request.connect_timeout)
        try:
            prepared = self._prepare(request, url, hop)
            with (
                hop.running(),
                self._transports[trusted].send(prepared, stream=True, timeout=deadline.remaining + 1) as answer,
            ):
                extract_cookies_to_jar(request.cookies, prepared, answer.raw)  # type: ignore[no-untyped-call]
                return _received(request, url, answer, hop)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            deadline.check(f"waiting for {target.host}")
            if may_repeat and not hop.dialled and _cause(error, ConnectionError):
                # A kept connection that the server had just closed.
                return self._ask(request, deadline, may_repeat=False)
            raise _translated(error, target.host) from None

    def _prepare(self, request: Request, url: URL, hop: Hop) -> requests.PreparedRequest:
        user_agent = self._settings.api_user_agent if request.identity == "api" else self._settings.user_agent
        headers = {"User-Agent": user_agent, **_DEFAULT_HEADERS, **request.headers}
        if hop.forwarding_proxy:
            headers.update(hop.forwarding_proxy.headers)
        prepared = requests.Request(
            request.method, url.href, headers, data=request.form, json=request.json, cookies=request.cookies
        ).prepare()
        prepared.url = without_fragment(without_credentials(url.href))  # As we parsed it, not as requests did.
        return prepared


def address_of(request: Request) -> URL:
    try:
        url = URL(request.url)
    except ValueError:
        raise Failure("invalid_url", "The address is not a valid URL.") from None
    if params := {name: value for name, value in request.params.items() if value is not None}:
        url.search = "&".join(filter(None, (url.search[1:], urlencode(params, errors="replace"))))
    return url


def _is_followed(request: Request, status: int, location: str | None) -> bool:
    return request.follow_redirects and status in REDIRECT_STATUSES and bool(location)


def redirect_target(url: str, location: str) -> URL:
    try:
        return URL(location, url)
    except ValueError:
        raise Failure("unavailable", "The site redirected to an invalid address; use another source.") from None


def _redirected(request: Request, response: Response) -> Request:
    # Header bytes arrive as Latin-1, and browsers read a Location as UTF-8.
    location = quote(response.headers["location"], safe=bytes(range(32, 127)), encoding="latin-1")
    url = redirect_target(address_of(request).href, location)
    request = dataclasses.replace(
        request, url=url.href, params={}, redirected_from=(*request.redirected_from, response.url)
    )
    if response.status not in (307, 308) and request.method != "HEAD":
        request = dataclasses.replace(request, method="GET", form=None, json=None)
    if url.origin != origin_of(response.url):
        headers = {name: value for name, value in request.headers.items() if name.lower() in _HEADERS_FOR_ANY_ORIGIN}
        request = dataclasses.replace(request, headers=headers)
    return request


def _received(request: Request, url: URL, answer: requests.Response, hop: Hop) -> Response:
    if hop.aborted:  # Headers that were cut short parse as if they were whole.
        raise hop.deadline.failure(f"waiting for {hop.target.host}")
    if answer.status_code == http.client.PROXY_AUTHENTICATION_REQUIRED and hop.forwarding_proxy:
        raise hop.forwarding_proxy.failure("did not accept the user name and password")
    headers = {name.lower(): value for name, value in answer.headers.items()}
    if "location" in headers:
        headers["location"] = answer.raw.headers.getlist("location")[0]
    body = Body(headers, request.size_limit)
    ending: Ending = "complete"
    if not _is_followed(request, answer.status_code, headers.get("location")):
        ending = _download(answer.raw, body, hop)
    elif answer.raw.length_remaining is not None and answer.raw.length_remaining <= _SMALL_BODY_BYTES:
        answer.raw.drain_conn()  # So that the connection serves the next hop.
    response = Response(
        url=without_credentials(url.href),
        status=answer.status_code,
        headers=headers,
        redirected_from=request.redirected_from,
    )
    return body.added_to(response, ending)


def _download(stream: urllib3.HTTPResponse, body: Body, hop: Hop) -> Ending:
    encodings = stream.headers.get("content-encoding", "").lower().replace(",", " ").split()
    if unasked := next((encoding for encoding in encodings if encoding in _UNASKED_ENCODINGS), None):
        detail = f"{hop.target.host} compressed its answer with {unasked}, which was not asked for; use another source."
        raise Failure("unavailable", detail, browser_may_help=True)
    with contextlib.suppress(OSError, urllib3.exceptions.HTTPError):
        while chunk := stream.read1(CHUNK_BYTES, decode_content=True):
            if not body.add(chunk):
                return "over_limit"
        if not hop.aborted and not _ended_mid_compression(stream):
            return "complete"
    return "out_of_time" if hop.aborted else "cut_off"


def _ended_mid_compression(stream: urllib3.HTTPResponse) -> bool:
    """urllib3 takes half a gzip stream for a whole one, and has no public way to ask."""
    decoder = getattr(stream, "_decoder", None)
    in_first_member = not getattr(decoder, "_state", None)
    return stream.tell() > 0 and in_first_member and not getattr(getattr(decoder, "_obj", None), "eof", True)


def _cause(error: BaseException | None, kind: type[Fault]) -> Fault | None:
    while error is not None and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error


def _translated(error: Exception, host: str) -> Failure:
    """The lower libraries' messages stay out of ours: they can quote a header that holds a key."""
    if untrusted := _cause(error, ssl.SSLCertVerificationError):
        return failures.bad_certificate(host, untrusted.verify_message.rstrip("."))
    if _cause(error, ConnectionError) or _cause(error, ssl.SSLEOFError):
        return failures.dropped(host)
    if _cause(error, ssl.SSLError):
        return Failure("unavailable", f"No secure connection to {host} could be made; check whether it serves https.")
    if isinstance(error, requests.exceptions.InvalidURL | urllib3.exceptions.LocationValueError):
        return Failure("invalid_url", f"{host} is not a valid host name.")
    if isinstance(error, ValueError) and not _cause(error, urllib3.exceptions.HTTPError):
        return Failure("unavailable", f"The request to {host} has a header or a cookie that cannot be sent.")
    return Failure("unavailable", f"{host} did not answer in valid HTTP; use another source.")
