"""Loopback HTTP and SOCKS5 proxies. They resolve every name to 127.0.0.1, and record what they were asked for."""

import base64
import contextlib
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, kind, login=None):
        super().__init__(("127.0.0.1", 0), {"http": _Http, "socks": _Socks}[kind])
        self.login = login
        self.asked_for = []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.StreamRequestHandler):
    rbufsize = 0

    def relay(self, host, port, *, greeting=b"", first=b""):
        self.server.asked_for.append(host)
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(greeting)
            far.sendall(first)
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 10)[0]:
                data = ready[0].recv(65536)
                if not data:
                    return
                other[ready[0]].sendall(data)


class _Http(_Relay):
    def handle(self):
        method, address, _ = self.rfile.readline().decode().split()
        lines = list(iter(self.rfile.readline, b"\r\n"))
        login = self.server.login
        if login and b"Proxy-Authorization: Basic %s\r\n" % base64.b64encode(login.encode()) not in lines:
            self.wfile.write(b"HTTP/1.1 407 Who are you\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            host, port = address.rsplit(":", 1)
            self.relay(host, int(port), greeting=b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            url = urlsplit(address)
            assert url.hostname, "a proxy is asked for the whole URL"
            headers = b"".join(line for line in lines if not line.startswith((b"Proxy-", b"Connection")))
            head = f"{method} {url.path} HTTP/1.1\r\nConnection: close\r\n".encode() + headers + b"\r\n"
            self.relay(url.hostname, url.port, first=head)


class _Socks(_Relay):
    def handle(self):
        self.rfile.read(1)
        self.sized()
        self.wfile.write(b"\x05\x02" if self.server.login else b"\x05\x00")
        if self.server.login:
            self.rfile.read(1)
            accepted = (self.sized() + b":" + self.sized()).decode() == self.server.login
            self.wfile.write(b"\x01\x00" if accepted else b"\x01\x01")
            if not accepted:
                return
        is_name = self.rfile.read(4)[3] == 3
        host = self.sized().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        self.relay(host, int.from_bytes(self.rfile.read(2)), greeting=b"\x05\x00\x00\x01" + bytes(6))

    def sized(self):
        return self.rfile.read(self.rfile.read(1)[0])
