"""A requests adapter whose pooled connections come from our dialer and break at the deadline."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.http.message import ResponseMessage
from agentwebsearch.fetching.http.tls import TlsContexts
from agentwebsearch.fetching.proxies import Proxy

SECONDS_KEPT = 30.0
# Together well under the 256 open files that macOS allows a program.
_HOSTS_KEPT = 20
_CONNECTIONS_KEPT_PER_HOST = 6


class Hop:
    """One request's use of a connection. Timeouts measure only silence, so at the deadline it shuts the socket."""

    def __init__(
        self,
        dialer: Dialer,
        tls: TlsContexts,
        target: Target,
        deadline: Deadline,
        *,
        trusted: bool,
        connect_timeout: float | None,
        may_reuse: bool,
    ) -> None:
        self.tls = tls
        self.target = target
        self.deadline = deadline
        self.trusted = trusted
        self.may_reuse = may_reuse
        self.proxy = dialer.proxy_for(target)
        self.forwarding_proxy = self.proxy if self.proxy and self.proxy.forwards(target) else None
        self.dialled = False
        self.aborted = False
        self._dialer = dialer
        self._connect_timeout = connect_timeout
        self._lock = threading.Lock()
        self._handle: socket.socket | None = None

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        token = _current_hop.set(self)
        try:
            with self.deadline.on_end(self._abort):
                yield
        finally:
            self.release()
            _current_hop.reset(token)

    def dial(self) -> socket.socket:
        self.dialled = True
        connection = self._dialer.dial(self.target, self.deadline.child(self._connect_timeout), trusted=self.trusted)
        connection.settimeout(self.deadline.remaining + 1)
        self.attach(connection)
        return connection

    def attach(self, connection: socket.socket) -> None:
        self.release()
        with self._lock:
            # A duplicate, because starting TLS invalidates the original object.
            self._handle = socket.socket(fileno=socket.dup(connection.fileno()))
        if self.aborted:
            self._abort()

    def release(self) -> None:
        with self._lock:
            if self._handle:
                self._handle.close()
            self._handle = None

    def _abort(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self.aborted = True
            if self._handle:
                self._handle.shutdown(socket.SHUT_RDWR)


# requests and urllib3 pass nothing of the caller's down to a connection.
_current_hop: ContextVar[Hop] = ContextVar("hop")


class _Connection(HTTPConnection):
    response_class = ResponseMessage
    dialled_through: Proxy | None = None

    def _new_conn(self) -> socket.socket:
        self.dialled_through = _current_hop.get().proxy
        return _current_hop.get().dial()

    def request(self, *args: Any, **kwargs: Any) -> None:
        if self.sock:
            _current_hop.get().attach(self.sock)
        super().request(*args, **kwargs)


class _TlsConnection(_Connection, HTTPSConnection):
    def connect(self) -> None:
        self.ssl_context = _current_hop.get().tls.for_new_connection()
        super().connect()


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection

    def _get_conn(self, timeout: float | None = None) -> Any:
        connection: Any = super()._get_conn(timeout)
        hop = _current_hop.get()
        if not hop.may_reuse or connection.dialled_through != hop.proxy:  # The system's proxy can change at any time.
            connection.close()
        return connection

    def _put_conn(self, conn: Any) -> None:
        # From here on another call may use the connection, and this call's deadline must not break it.
        if hop := _current_hop.get(None):
            hop.release()
        super()._put_conn(conn)


class _TlsPool(_Pool, HTTPSConnectionPool):
    ConnectionCls = _TlsConnection


class Transport(HTTPAdapter):
    """Use `send` inside `Hop.running()`."""

    def __init__(self) -> None:
        super().__init__(pool_connections=_HOSTS_KEPT, pool_maxsize=_CONNECTIONS_KEPT_PER_HOST)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}
        # A connection that a router has forgotten meanwhile would take a request and never answer.
        self._idle = IdleTimer(SECONDS_KEPT, self._close_connections)

    def close(self) -> None:
        self._idle.stop()
        self._close_connections()

    def _close_connections(self) -> None:
        # urllib3 would leave a pool that a failure's traceback refers to open until the next garbage collection.
        pools = self.poolmanager.pools
        with pools.lock:
            for key in pools.keys():  # noqa: SIM118 (it cannot be iterated)
                pools.pop(key).close()

    def get_connection_with_tls_context(self, *_: Any, **__: Any) -> HTTPConnectionPool:
        self._idle.touch()
        target = _current_hop.get().target
        pool: HTTPConnectionPool = self.poolmanager.connection_from_url(f"{target.scheme}://{target.authority}")
        return pool

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """Our context verifies. requests would load its bundle again for every connection."""

    def request_url(self, request: requests.PreparedRequest, proxies: Any) -> str:
        return str(request.url) if _current_hop.get().forwarding_proxy else request.path_url


class IdleTimer:
    """Calls `release` when `seconds` have passed since the last `touch`. It has a thread only until then."""

    def __init__(self, seconds: float, release: Callable[[], None]) -> None:
        self._seconds = seconds
        self._release = release
        self._changed = threading.Condition()
        self._due: float | None = None

    def touch(self) -> None:
        with self._changed:
            if self._due is None:
                threading.Thread(target=self._wait, name="agentwebsearch-idle", daemon=True).start()
            self._due = time.monotonic() + self._seconds

    def stop(self) -> None:
        with self._changed:
            self._due = None
            self._changed.notify_all()

    def _wait(self) -> None:
        with self._changed:
            while self._due is not None and (left := self._due - time.monotonic()) > 0:
                self._changed.wait(left)
            if self._due is not None:
                self._due = None
                self._release()
