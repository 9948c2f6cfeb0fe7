"""The `direct` backend: plain HTTP with requests."""

import contextlib
import dataclasses
import http.client
import re
import ssl
import zlib
from http.cookiejar import CookieJar
from typing import TypeVar, cast
from urllib.parse import quote, urlencode

import requests
import urllib3
from ada_url import URL
from requests.cookies import extract_cookies_to_jar

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import origin_of, without_credentials, without_fragment
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_REDIRECTS, Request, Response
from agentwebsearch.fetching import failures
from agentwebsearch.fetching.body import Body
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.hosts import HostLimits
from agentwebsearch.fetching.http import compression
from agentwebsearch.fetching.http.message import InvalidMessage, ResponseMessage
from agentwebsearch.fetching.http.tls import TlsContexts
from agentwebsearch.fetching.http.transport import Hop, Transport
from agentwebsearch.fetching.truncation import seems_truncated
from agentwebsearch.settings import Settings

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_DEFAULT_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Accept-Encoding": compression.ACCEPT_ENCODING,
}
_HEADERS_FOR_ANY_ORIGIN = ("accept", "accept-language")
_SMALL_BODY_BYTES = 16 * 1024
_SECONDS_FOR_SURPLUS = 0.25
_FIRST_CHUNK = re.compile(rb"[0-9A-Fa-f]{1,16}\r\n")

Fault = TypeVar("Fault", bound=BaseException)


class _LeftoverAnswer(http.client.HTTPException):
    """What came on a kept connection may have been sent before our request arrived."""


class Direct:
    def __init__(self, settings: Settings, dialer: Dialer, hosts: HostLimits) -> None:
        self._settings = settings
        self._dialer = dialer
        self._hosts = hosts
        self._tls = TlsContexts(settings.environment)
        # Apart, so that a page cannot reuse a connection that was opened to an engine's private origin.
        self._transports = {trusted: Transport() for trusted in (False, True)}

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

    def _ask(self, request: Request, deadline: Deadline) -> Response:
        url = address_of(request)
        self._dialer.guard.check_url(url)
        if request.before_hop:
            request.before_hop(url.href)
        if not request.host_limited:
            return self._exchange(request, url, deadline)
        with self._hosts.request_to(url.href, deadline):
            response = self._exchange(request, url, deadline)
            self._hosts.note(response)
            return response

    def _exchange(self, request: Request, url: URL, deadline: Deadline, *, may_reuse: bool = True) -> Response:
        target = Target.of(url)
        deadline.check(f"waiting for {target.host}")
        trusted = target.is_at(request.trusted_origin)
        hop = Hop(
            self._dialer,
            self._tls,
            target,
            deadline,
            trusted=trusted,
            connect_timeout=request.connect_timeout,
            may_reuse=may_reuse,
        )
        try:
            prepared = self._prepare(request, url, hop)
            with (
                hop.running(),
                self._transports[trusted].send(prepared, stream=True, timeout=deadline.remaining + 1) as answer,
            ):
                response = _received(request, url, answer, hop)
                extract_cookies_to_jar(request.cookies, prepared, answer.raw)  # type: ignore[no-untyped-call]
                return response
        except (OSError, ValueError, http.client.HTTPException, urllib3.exceptions.HTTPError) as error:
            deadline.check(f"waiting for {target.host}")
            if hop.dialled or not may_reuse or not _is_fault_of_kept_connection(error, request):
                raise _translated(error, target.host) from None
        return self._exchange(request, url, deadline, may_reuse=False)

    def _prepare(self, request: Request, url: URL, hop: Hop) -> requests.PreparedRequest:
        user_agent = self._settings.user_agent_for(request.identity)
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
    """Leaves the connection to be closed with `answer`, unless the exchange ended cleanly."""
    message = cast(ResponseMessage, answer.raw._original_response)
    if message.status == http.client.REQUEST_TIMEOUT and not hop.dialled:
        raise _LeftoverAnswer  # Some servers say this as they close an idle connection.
    if answer.status_code == http.client.PROXY_AUTHENTICATION_REQUIRED and hop.forwarding_proxy:
        raise hop.forwarding_proxy.failure("did not accept the user name and password")
    headers = {name.lower(): value for name, value in answer.headers.items()}
    if "location" in headers:
        headers["location"] = answer.raw.headers.getlist("location")[0]
    response = Response(
        url=without_credentials(url.href),
        status=answer.status_code,
        headers=headers,
        redirected_from=request.redirected_from,
    )
    if not _is_followed(request, response.status, headers.get("location")):
        response = _with_body(response, message, Body(headers, request.size_limit), hop)
    elif message.length is not None and message.length <= _SMALL_BODY_BYTES:
        with contextlib.suppress(OSError):
            list(message.pieces())  # So that the connection serves the next hop.
    if _is_second_answer(message.surplus) and not hop.dialled and request.method != "POST":
        raise _LeftoverAnswer
    if message.leaves_connection_clean and response.ending == "complete" and not hop.aborted:
        message.close()
        answer.raw.release_conn()
    return response


def _with_body(response: Response, message: ResponseMessage, body: Body, hop: Hop) -> Response:
    codings = message.values_of("content-encoding") + message.values_of("transfer-encoding")
    if message.length != 0 and (unasked := compression.unreadable_coding(codings)):
        detail = f"{hop.target.host} compressed its answer with {unasked}, which was not asked for; use another source."
        raise Failure("unavailable", detail, browser_may_help=True)
    damage = None
    try:
        for piece in compression.decompressed(message.pieces(), codings, hop.deadline):
            if not body.add(piece):
                return body.added_to(response, "over_limit")
    except OSError:
        return body.added_to(response, "out_of_time" if hop.deadline.expired or hop.aborted else "cut_off")
    except InvalidMessage:
        damage = "The site's answer has a broken chunk"
    except zlib.error:
        damage = "The site's compressed answer is damaged or unfinished"
    if hop.aborted:
        return body.added_to(response, "out_of_time")
    response = body.added_to(response, "complete")
    is_compressed = compression.is_compressed(codings)
    if _may_be_miscounted(response, message) and not (damage or is_compressed):
        # The length may be too small, with the rest in the next packet.
        message.await_surplus(min(_SECONDS_FOR_SURPLUS, hop.deadline.remaining / 2))
    if damage := damage or _doubt(response, message, is_compressed=is_compressed):
        return dataclasses.replace(response, ending="cut_off", damage=damage)
    return response


def _may_be_miscounted(response: Response, message: ResponseMessage) -> bool:
    is_called_whole = response.status < 300 and not response.is_byte_range
    return is_called_whole and bool(message.length) and not message.surplus and seems_truncated(response)


def _doubt(response: Response, message: ResponseMessage, *, is_compressed: bool) -> str | None:
    """Why a body that was read to its end may still not be the whole. Compressed data marks its own end."""
    if is_compressed and response.body:
        return None
    if message.has_invalid_length:
        return "The site gave an invalid length for its answer"
    if message.surplus.strip(b" \t\r\n\0") and not _is_second_answer(message.surplus):
        return "The site sent more than it announced"
    if _FIRST_CHUNK.match(response.body) and response.body.endswith(b"\r\n0\r\n\r\n"):
        return "The site sent its answer in chunks without saying so"
    if message.ends_by_closing and response.status < 300 and seems_truncated(response):
        return "The site gave no length, and its answer stops short"
    return None


def _is_second_answer(surplus: bytes) -> bool:
    return surplus.lstrip().startswith(b"HTTP/1.")


def _is_fault_of_kept_connection(error: Exception, request: Request) -> bool:
    """The server had just closed it, or was still sending. A POST is repeated only if no answer to it came."""
    if isinstance(error, _LeftoverAnswer) or _is_dropped(error):
        return True
    return request.method != "POST" and _cause(error, InvalidMessage) is not None


def _is_dropped(error: Exception) -> bool:
    return bool(_cause(error, ConnectionError) or _cause(error, ssl.SSLEOFError))


def _cause(error: BaseException | None, kind: type[Fault]) -> Fault | None:
    while error is not None and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error


def _translated(error: Exception, host: str) -> Failure:
    """The lower libraries' messages stay out of ours: they can quote a header that holds a key."""
    if untrusted := _cause(error, ssl.SSLCertVerificationError):
        return failures.bad_certificate(host, untrusted.verify_message.rstrip("."))
    if _is_dropped(error):
        return failures.Dropped(host)
    if _cause(error, ssl.SSLError):
        return Failure("unavailable", f"No secure connection to {host} could be made; check whether it serves https.")
    if isinstance(error, requests.exceptions.InvalidURL | urllib3.exceptions.LocationValueError):
        return Failure("invalid_url", f"{host} is not a valid host name.")
    if isinstance(error, ValueError) and not _cause(error, urllib3.exceptions.HTTPError):
        return Failure("unavailable", f"The request to {host} has a header or a cookie that cannot be sent.")
    return Failure("unavailable", f"{host} did not answer in valid HTTP; use another source.")
