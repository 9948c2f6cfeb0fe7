"""The loopback proxy that all of Chromium's traffic takes, so that the guard sees every connection.

Intercepting requests would not do: that misses redirect hops and WebSockets, and leaves the look-up to Chromium.
"""

import asyncio
import contextlib
import re
import secrets
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field

from ada_url import URL

from agentwebsearch.core.arguments import MAX_TIMEOUT
from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.proxies import basic_authorization

MAX_BYTES_PER_PAGE = 128 * 2**20
MAX_CONNECTIONS_PER_PAGE = 64
USERNAME = "agentwebsearch"

_HEAD_TIMEOUT = 10.0
_CHUNK_BYTES = 64 * 1024
_AUTHENTICATION_REQUIRED = (
    b"HTTP/1.1 407 Proxy Authentication Required\r\n"
    b'Proxy-Authenticate: Basic realm="agentwebsearch"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n'
)
_INTERIM_STATUS = re.compile(rb"HTTP/1\.\d +1(?!01)\d\d\s")
_HOP_HEADERS = ("proxy-authorization", "proxy-connection", "connection")
# A browser's own requests use its pages' ticket too, and no flag stops its checks for accounts and captive portals.
_MAKERS_DOMAINS = (".google.com", ".googleapis.com", ".gstatic.com", ".gvt1.com", ".microsoft.com", ".msn.com")


@dataclass
class Ticket:
    """One context's right to use the gateway, and what went wrong on its connections."""

    lifetime: Deadline
    deadline: Deadline
    """That of the page which has the most time."""
    trusted_origin: str | None
    password: str = field(default_factory=secrets.token_urlsafe, repr=False)
    failures: dict[str, Failure] = field(default_factory=dict)
    """By `host:port`. Chromium would only say that the proxy failed."""
    bytes_left: int = 0
    max_connections: int = 0
    connections: set["asyncio.Task[None]"] = field(default_factory=set)
    requested_hosts: set[str] = field(default_factory=set)
    """Those that its pages asked for, except by a WebSocket or from a shared worker, which are never paused."""

    def is_browsers_own(self, host: str) -> bool:
        return host.endswith(_MAKERS_DOMAINS) and host not in self.requested_hosts

    def add_page(self, deadline: Deadline) -> None:
        self.deadline = self.lifetime.child(max(deadline.remaining, self.deadline.remaining))
        self.bytes_left = max(0, self.bytes_left) + MAX_BYTES_PER_PAGE
        self.max_connections += MAX_CONNECTIONS_PER_PAGE


@dataclass(frozen=True)
class _Head:
    method: str
    address: str
    headers: list[tuple[str, str]]

    @classmethod
    def parse(cls, raw: bytes) -> "_Head":
        first, *lines = raw.decode("latin-1").rstrip("\r\n").split("\r\n")
        method, address, _ = first.split(" ")
        return cls(method, address, [(name, value.strip()) for name, value in (line.split(":", 1) for line in lines)])

    def get(self, wanted: str) -> str:
        return next((value for name, value in self.headers if name.lower() == wanted), "")


class Gateway:
    """Serves only the holders of a ticket. Lives on the browser's event loop."""

    def __init__(self, dialer: Dialer) -> None:
        self._dialer = dialer
        self._tickets: dict[str, Ticket] = {}
        self.origin = ""

    @contextlib.contextmanager
    def ticket(self, trusted_origin: str | None) -> Iterator[Ticket]:
        with Deadline(MAX_TIMEOUT) as lifetime:
            ticket = Ticket(lifetime, lifetime.child(0), trusted_origin)
            credential = basic_authorization(USERNAME, ticket.password)
            self._tickets[credential] = ticket
            try:
                yield ticket
            finally:
                del self._tickets[credential]
                for connection in ticket.connections:
                    connection.cancel()

    async def listen(self) -> asyncio.Server:
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, limit=2**18)
        self.origin = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        return server

    async def _serve(self, incoming: asyncio.StreamReader, reply: asyncio.StreamWriter) -> None:
        ended = (OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError)
        with contextlib.suppress(*ended), contextlib.closing(reply):
            head = _Head.parse(await asyncio.wait_for(incoming.readuntil(b"\r\n\r\n"), _HEAD_TIMEOUT))
            ticket = self._tickets.get(head.get("proxy-authorization"))
            if ticket is None:
                reply.write(_AUTHENTICATION_REQUIRED)
            elif len(ticket.connections) < ticket.max_connections:
                connection = asyncio.create_task(self._connect(head, ticket, incoming, reply))
                ticket.connections.add(connection)
                connection.add_done_callback(ticket.connections.discard)
                await connection

    async def _connect(
        self, head: _Head, ticket: Ticket, incoming: asyncio.StreamReader, reply: asyncio.StreamWriter
    ) -> None:
        url = URL(f"https://{head.address}" if head.method == "CONNECT" else head.address)
        target = Target.of(url)
        if ticket.is_browsers_own(target.host):
            return
        try:
            connection = await asyncio.wrap_future(spawn(self._dial, url, ticket))
        except Failure as failure:
            ticket.failures[target.authority] = failure
            return
        answer, outgoing = await asyncio.open_connection(sock=connection)
        with contextlib.closing(outgoing):
            if head.method == "CONNECT":
                reply.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                directions = [_copy(incoming, outgoing, ticket), _copy(answer, reply, ticket)]
            else:
                outgoing.write(self._passed_on(head, url))
                directions = [_copy_request(head, incoming, outgoing), self._copy_answer(target, answer, reply, ticket)]
            tasks = [asyncio.create_task(direction) for direction in directions]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _dial(self, url: URL, ticket: Ticket) -> socket.socket:
        self._dialer.guard.check_url(url)
        target = Target.of(url)
        return self._dialer.dial(target, ticket.deadline, trusted=target.is_at(ticket.trusted_origin))

    def _passed_on(self, head: _Head, url: URL) -> bytes:
        headers = [(name, value) for name, value in head.headers if name.lower() not in _HOP_HEADERS]
        headers.append(("Connection", "close"))
        address = url.pathname + url.search
        if proxy := self._dialer.forwarding_proxy_for(Target.of(url)):
            address = url.href
            headers.extend(proxy.headers.items())
        lines = [f"{head.method} {address} HTTP/1.1", *(f"{name}: {value}" for name, value in headers), "", ""]
        return "\r\n".join(lines).encode("latin-1")

    async def _copy_answer(
        self, target: Target, answer: asyncio.StreamReader, reply: asyncio.StreamWriter, ticket: Ticket
    ) -> None:
        while _INTERIM_STATUS.match(status_line := await answer.readline()):
            while (await answer.readline()).strip():
                pass  # What follows concerns the final response, and hints would only load what the page may not need.
        if status_line.split()[1:2] == [b"407"]:  # Chromium would take it for ours, and forget the ticket.
            if proxy := self._dialer.forwarding_proxy_for(target):
                ticket.failures[target.authority] = proxy.failure("did not accept the user name and password")
        elif status_line:
            # The connection leads to one host, so Chromium must not keep it for the next request.
            reply.write(status_line + b"Connection: close\r\n")
            await _copy(answer, reply, ticket)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter, ticket: Ticket) -> None:
    while ticket.bytes_left > 0 and (chunk := await source.read(_CHUNK_BYTES)):
        ticket.bytes_left -= len(chunk)
        sink.write(chunk)
        await sink.drain()


async def _copy_request(head: _Head, incoming: asyncio.StreamReader, outgoing: asyncio.StreamWriter) -> None:
    """Pass on this request's body and nothing after it; return when Chromium hangs up."""
    left = int(head.get("content-length") or 0)
    while left > 0 and (chunk := await incoming.read(min(left, _CHUNK_BYTES))):
        left -= len(chunk)
        outgoing.write(chunk)
        await outgoing.drain()
    await incoming.read(1)
