"""A loopback web site whose answers a test sets, and which records what it was asked."""

import contextlib
import json
import socket
import struct
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

HTML = "text/html; charset=utf-8"


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = HTML
    delay: float = 0


@dataclass
class Raw:
    """Exactly these bytes; a number among them is a pause in seconds. Then the connection is kept, closed or reset."""

    pieces: list[bytes | float]
    then: Literal["keep", "close", "reset"] = "keep"


@dataclass
class Visit:
    """One request. A route may write to `handler.wfile` itself and return None, which closes the connection."""

    method: str
    target: str
    headers: Message
    body: bytes
    handler: BaseHTTPRequestHandler

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def json_reply(value, status=200, headers=None):
    return Reply(json.dumps(value), status, headers or {}, "application/json")


@contextlib.contextmanager
def closed_port():
    """Its `address` refuses connections. The port stays bound, so that no parallel test's server can take it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield SimpleNamespace(address=f"127.0.0.1:{reserved.getsockname()[1]}")


class Site(ThreadingHTTPServer):
    """`site["/path"] = answer`, where the answer is HTML, a `Reply`, `Raw`, or a function from a `Visit` to one.

    The path `*` answers whatever has no route. Otherwise that is a 404.
    """

    request_queue_size = 128

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.address = f"{host}:{self.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.address}"
        self.routes = {}
        self.visits = []
        self.connections = 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, answer):
        self.routes[path] = answer

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def server_bind(self):
        # The base class looks up the host's name, which can leave the machine.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # Hanging up early is what many tests expect of the client.
            super().handle()

    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:  # The client gave up between its headers and its body.
            self.close_connection = True
            return
        visit = Visit(self.command, self.path, self.headers, body, self)
        self.server.visits.append(visit)
        routes = self.server.routes
        answer = routes.get(visit.path, routes.get("*", Reply("<h1>Not found</h1>", 404)))
        if callable(answer):
            answer = answer(visit)
        if answer is None:
            self.close_connection = True
        elif isinstance(answer, Raw):
            self._send_raw(answer)
        else:
            self._send(answer if isinstance(answer, Reply) else Reply(answer))

    do_POST = do_HEAD = do_GET

    def _send(self, reply):
        self.server.closing.wait(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _send_raw(self, raw):
        for piece in raw.pieces:
            if isinstance(piece, bytes):
                self.wfile.write(piece)
            else:
                self.server.closing.wait(piece)
        self.close_connection = raw.then != "keep"
        if raw.then == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    def log_message(self, *_):
        pass
