"""Keeps a host on loopback: by a network namespace where the system allows one, and by a guard inside Python."""

import contextlib
import functools
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_HERE = Path(__file__).parent
_ENTER = ["unshare", "--map-root-user", "--net", sys.executable, "-I", str(_HERE / "enter_namespace.py")]


def scratch_environment(home):
    """All the variables that a host gets: a home of its own, the guard, and nothing of the user's."""
    kept = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "AGENTWEBSEARCH_CHROMIUM")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home)),
        "PLAYWRIGHT_BROWSERS_PATH": _playwright_browsers(),
        "PYTHONPATH": str(_HERE / "guard"),
        "PYTHONUTF8": "1",
        "NO_COLOR": "1",
    }


@contextlib.contextmanager
def confined(command, sites):
    """The command, made to run where it can reach these sites, at their usual addresses, and nothing else."""
    command = [str(word) for word in command]
    if not _has_namespaces():
        yield command
        return
    by_address = {site.server_address: site for site in sites}
    with contextlib.ExitStack() as stack:

        def serve(listener, handle):
            stack.enter_context(listener)
            stack.callback(listener.shutdown, socket.SHUT_RDWR)
            threading.Thread(target=_accept_all, args=(listener, handle), daemon=True).start()

        def adopt_listeners(connection, _):
            with connection:
                for descriptor in socket.recv_fds(connection, 1, len(by_address))[1]:
                    listener = socket.socket(fileno=descriptor)
                    serve(listener, by_address[listener.getsockname()].process_request)

        door = f"{stack.enter_context(tempfile.TemporaryDirectory())}/door"
        serve(socket.create_server(door, family=socket.AF_UNIX), adopt_listeners)
        yield [*_ENTER, door, json.dumps(list(by_address)), *command]


class Relay:
    """Takes a site's place in `confined`, for a server in another process on this port of loopback."""

    def __init__(self, port):
        self.server_address = ("127.0.0.1", port)

    def process_request(self, connection, _):
        threading.Thread(target=self._relay, args=(connection,), daemon=True).start()

    def _relay(self, connection):
        with contextlib.suppress(OSError), connection, socket.create_connection(self.server_address) as server:
            other_end = {connection: server, server: connection}
            while True:
                for end in select.select(list(other_end), [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    other_end[end].sendall(data)


def _accept_all(listener, handle):
    with contextlib.suppress(OSError):
        while True:
            handle(*listener.accept())


@functools.cache
def _has_namespaces():
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*_ENTER, "", "[]", "true"], capture_output=True).returncode == 0


def _playwright_browsers():
    """Playwright looks under the home folder, which the host does not share."""
    caches = {"darwin": "Library/Caches", "win32": "AppData/Local"}
    usual = Path.home() / caches.get(sys.platform, ".cache") / "ms-playwright"
    return os.environ.get("PLAYWRIGHT_BROWSERS_PATH", str(usual))
