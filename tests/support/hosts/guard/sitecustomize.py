"""Loaded by every Python that a host test starts. Nothing but loopback can be looked up or dialled."""

import re
import socket
import sys

_LOOPBACK = (None, "localhost", "127.0.0.1", "::1")
_look_up = socket.getaddrinfo


def _look_up_examples_here(host, port=None, *rest, **options):
    if re.fullmatch(r"\d+(\.\d+){3}", str(host)):  # An address needs no resolver. Dialling it is still refused.
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (host, int(port or 0)))]
    return _look_up("127.0.0.1" if str(host).endswith("example.org") else host, port, *rest, **options)


def _refuse_the_rest(event, arguments):
    is_dialled = event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    if is_dialled or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[1][0] if is_dialled else arguments[0]
        if host not in _LOOPBACK:
            raise socket.gaierror(socket.EAI_NONAME, f"tests stay on loopback, so {host} is unknown")


socket.getaddrinfo = _look_up_examples_here
sys.addaudithook(_refuse_the_rest)
