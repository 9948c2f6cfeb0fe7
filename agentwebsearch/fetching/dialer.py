"""Opens sockets for both backends: resolves once, asks the guard, and dials only what it admitted."""

import contextlib
import http.client
import ipaddress
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import socks

from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.guard import Address, Guard, Target
from agentwebsearch.fetching.proxies import Proxy, proxy_for
from agentwebsearch.settings import Settings

# How long one of a host's several addresses may take before the next gets its turn.
_TIMEOUT_PER_ADDRESS = 4.0


def resolve(host: str) -> list[Address]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))


def connect(address: Address, port: int, timeout: float) -> socket.socket:
    return socket.create_connection((str(address), port), timeout)


class Dialer:
    def __init__(
        self,
        settings: Settings,
        *,
        resolve: Callable[[str], Sequence[Address]] = resolve,
        connect: Callable[[Address, int, float], socket.socket] = connect,
    ) -> None:
        self.guard = Guard(settings.allow_hosts, allow_fake_ip=settings.allow_fake_ip, policy=settings.url_policy)
        self._settings = settings
        self._resolve = resolve
        self._connect = connect

    def proxy_for(self, target: Target) -> Proxy | None:
        return proxy_for(target, self._settings)

    def forwarding_proxy_for(self, target: Target) -> Proxy | None:
        proxy = self.proxy_for(target)
        return proxy if proxy and proxy.forwards(target) else None

    def dial(self, target: Target, deadline: Deadline, *, trusted: bool = False) -> socket.socket:
        """A socket to the target, or to the proxy that forwards requests for it."""
        # On a thread, because a name look-up has no timeout and cannot be interrupted.
        dialling = spawn(self._dial, target, deadline, trusted)
        try:
            connection = deadline.result(dialling, f"connecting to {target.host}")
        except BaseException:
            dialling.add_done_callback(_close_unwanted)
            raise
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _dial(self, target: Target, deadline: Deadline, trusted: bool) -> socket.socket:
        proxy = self.proxy_for(target)
        if proxy is None:
            addresses = self._addresses(target) if trusted else self._admitted(target)
            return self._first_to_answer(target, addresses, deadline)
        if not trusted:
            self.guard.check_unresolved(target)
        try:
            return _through(proxy, target, max(deadline.remaining, 0.001))
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            deadline.check(f"waiting for the proxy {proxy}")
            raise proxy.failure(_proxy_fault(error, target)) from error

    def _addresses(self, target: Target) -> Sequence[Address]:
        try:
            return [target.literal] if target.literal else self._resolve(target.host)
        except (OSError, UnicodeError) as error:
            detail = f"The name {target.host} could not be resolved; check the address and the network."
            raise Failure("unavailable", detail) from error

    def _admitted(self, target: Target) -> list[Address]:
        admitted, refusals = [], []
        for address in self._addresses(target):
            try:
                self.guard.check_address(target, address)
                admitted.append(address)
            except Failure as refusal:
                refusals.append(refusal)
        if refusals and not admitted:
            raise refusals[0]
        return admitted

    def _first_to_answer(self, target: Target, addresses: Sequence[Address], deadline: Deadline) -> socket.socket:
        reason = "no address"
        # IPv4 first: a broken IPv6 route hangs, whereas a missing IPv4 route fails at once.
        for number, address in enumerate(sorted(addresses, key=lambda address: address.version), 1):
            deadline.check(f"connecting to {target.host}")
            timeout = deadline.child(None if number == len(addresses) else _TIMEOUT_PER_ADDRESS).remaining
            try:
                return self._connect(address, target.port, max(timeout, 0.001))
            except OSError as error:
                reason = (error.strerror or "no answer").lower()
        deadline.check(f"connecting to {target.host}")
        raise Failure(
            "unavailable", f"Could not connect to {target.authority} ({reason}); check the address, or try later."
        )


def _through(proxy: Proxy, target: Target, timeout: float) -> socket.socket:
    if proxy.forwards(target):
        return socket.create_connection((proxy.host, proxy.port), timeout)
    if proxy.kind == "http":
        with contextlib.closing(http.client.HTTPConnection(proxy.host, proxy.port, timeout=timeout)) as tunnel:
            tunnel.set_tunnel(target.authority, headers={"Host": target.authority, **proxy.headers})
            tunnel.connect()
            return socket.socket(fileno=tunnel.sock.detach())
    connection = socks.create_connection(
        (target.host, target.port),
        timeout,
        proxy_type=socks.PROXY_TYPES[proxy.kind.upper()],
        proxy_addr=proxy.host,
        proxy_port=proxy.port,
        proxy_rdns=True,
        proxy_username=proxy.username,
        proxy_password=proxy.password,
    )
    return socket.socket(fileno=connection.detach())


def _proxy_fault(error: Exception, target: Target) -> str:
    cause = getattr(error, "socket_err", None) or error
    if isinstance(cause, socks.SOCKS5AuthError) or "failed: 407" in str(cause):
        return "did not accept the user name and password"
    if isinstance(cause, socks.SOCKS5Error | socks.SOCKS4Error) or "Tunnel connection failed" in str(cause):
        return f"could not reach {target.host}"
    return "does not answer"


def _close_unwanted(dialling: Future[socket.socket]) -> None:
    if dialling.exception() is None:
        dialling.result().close()
