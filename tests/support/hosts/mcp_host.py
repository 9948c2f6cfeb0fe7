"""Our MCP server as a host starts it, with the SDK's own client or on bare pipes."""

import contextlib
import json
import re
import subprocess
import threading

import mcp

from support.hosts import loopback

HELLO = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
# Far less than any call's own deadline, which would end the same work.
PATIENCE = 15


class Server:
    """`variables` are all that it gets. Engines and stand-ins bring those that point at them."""

    def __init__(self, command, home, *sites):
        self.command = command
        self.sites = sites
        self.home = home
        self.variables = loopback.scratch_environment(home)
        self.variables["AGENTWEBSEARCH_ALLOW_HOSTS"] = ",".join(site.address for site in sites)
        for site in sites:
            self.variables.update(getattr(site, "environment", {}))

    @contextlib.asynccontextmanager
    async def client(self):
        with loopback.confined(self.command, self.sites) as (program, *words):
            parameters = mcp.StdioServerParameters(command=program, args=words, env=self.variables, cwd=self.home)
            with (self.home / "stderr.txt").open("w") as errors:
                async with mcp.Client(mcp.stdio_client(parameters, errlog=errors)) as client:
                    yield client

    @contextlib.contextmanager
    def on_pipes(self):
        """A `Wire` to the server, after the handshake of the oldest protocol."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with (
            loopback.confined(self.command, self.sites) as command,
            (self.home / "stderr.txt").open("w") as errors,
            subprocess.Popen(command, env=self.variables, cwd=self.home, stderr=errors, **pipes) as process,
        ):
            try:
                wire = Wire(process)
                wire.send("initialize", id=0, **HELLO)
                assert wire.receive()["result"]["serverInfo"]["name"] == "agentwebsearch"
                wire.send("notifications/initialized")
                yield wire
            finally:
                process.kill()

    @contextlib.contextmanager
    def over_http(self):
        """On a free port of the tests' own loopback, where the guard inside Python confines it."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [*self.command, "--http", "--port", "0"]
        with subprocess.Popen(command, env=self.variables, cwd=self.home, encoding="utf-8", **streams) as process:
            try:
                yield (running := HttpServer(process))
            finally:
                process.terminate()
                output = process.stdout.read()
            running.later_output = output


class HttpServer:
    def __init__(self, process):
        self.process = process
        self.first_line = process.stdout.readline()
        announced = re.search(r"http://127\.0\.0\.1:(\d+)/mcp", self.first_line)
        assert announced, self.first_line
        self.url, self.port = announced[0], int(announced[1])

    def client(self, mode):
        return mcp.Client(self.url, mode=mode)


class Stall:
    """A route that never answers, and tells when it was asked and when its client hung up."""

    def __init__(self):
        self.asked, self.hung_up = threading.Event(), threading.Event()

    def __call__(self, visit):
        self.asked.set()
        try:
            visit.handler.rfile.read(1)
        finally:
            self.hung_up.set()


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())


def text_of(result):
    assert result.structured_content is None
    (block,) = result.content
    return block.text
