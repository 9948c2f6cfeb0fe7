"""The installed wheel over Streamable HTTP, on the oldest SDK that we support and on the newest."""

import asyncio
import contextlib
import http.client
import json
import secrets
import signal
import subprocess
import sys

import pytest

from agentwebsearch.interfaces.mcp_access import TOKEN_VARIABLE
from agentwebsearch.interfaces.mcp_http import MAX_REQUEST_BYTES
from support import pages
from support.hosts import environments, long_pages
from support.hosts.mcp_host import HELLO, PATIENCE, Server, Stall, text_of
from support.hosts.replies import result_urls
from support.processes import descendants, eventually, is_running

pytestmark = [pytest.mark.installs, pytest.mark.timeout(600)]

PROSE = pages.paragraphs()[0]
# The newest protocol has no sessions. Most hosts speak an older one, which has.
MODES = ("auto", "legacy")


@pytest.fixture(params=["2.0.0", "newest"])
def server(request, wheel_environment, tmp_path, engines, site):
    program = environments.program(wheel_environment(request.param), "agentwebsearch")
    return Server([program, "mcp"], tmp_path, engines, site)


class Session(contextlib.ExitStack):
    """A client of an older protocol on bare connections, which can misbehave as the SDK's cannot."""

    def __init__(self, running):
        super().__init__()
        self.port = running.port
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def post(self, body, path="/mcp", **headers):
        connection = self.enter_context(contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)))
        connection.request("POST", path, body, self.headers | headers)
        return connection

    def send(self, method, id=None, path="/mcp", headers=(), **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})
        return self.post(json.dumps(message), path, **dict(headers))

    def greet(self, path="/mcp", **headers):
        return self.send("initialize", 0, path, headers, **HELLO).getresponse()

    def open(self):
        self.headers["Mcp-Session-Id"] = self.greet().headers["Mcp-Session-Id"]
        assert self.send("notifications/initialized").getresponse().status == 202

    def read(self, id, url):
        return self.send("tools/call", id, name="web_read", arguments={"urls": [url]})


@pytest.mark.anyio
async def test_replies_arrive_uncut_and_with_progress(server, site):
    long_pages.publish(site)
    progress = []

    async def on_progress(done, total, message):
        progress.append(message)

    with server.over_http() as running:
        for mode in MODES:
            async with running.client(mode) as client:
                assert {"web_search", "web_read"} < {tool.name for tool in (await client.list_tools()).tools}
                replies = []
                for step in long_pages.reading_script("web_read", site):
                    name, arguments = step(replies) if callable(step) else step
                    replies.append(text_of(await client.call_tool(name, arguments, progress_callback=on_progress)))
            long_pages.assert_uncut(replies)
            assert "Reading 127.0.0.1" in progress
            progress.clear()
    assert running.later_output == ""


@pytest.mark.anyio
async def test_clients_share_cool_downs(server, engines):
    engines["yahoo"].answer = "challenge"
    server.variables["AGENTWEBSEARCH_ENGINES"] = "yahoo,duckduckgo"

    with server.over_http() as running:
        for mode in MODES:
            async with running.client(mode) as client:
                found = text_of(await client.call_tool("web_search", {"query": f"{mode} tide tables", "limit": 3}))
            assert len(result_urls(found)) == 3

    assert len(engines["yahoo"].visits) == 1


@pytest.mark.anyio
async def test_a_call_ends_when_it_is_cancelled_or_its_client_has_gone(server, site):
    site["/after"] = pages.article()

    with server.over_http() as running:
        for mode in MODES:
            site[f"/{mode}"] = stall = Stall()
            async with running.client(mode) as client:
                call = asyncio.ensure_future(client.call_tool("web_read", {"urls": [site.url(f"/{mode}")]}))
                assert await asyncio.to_thread(stall.asked.wait, 60)
                call.cancel()
                assert await asyncio.to_thread(stall.hung_up.wait, PATIENCE)
                assert PROSE in text_of(await client.call_tool("web_read", {"urls": [site.url("/after")]}))

        with Session(running) as session:
            session.open()
            site["/told"], site["/dropped"] = told, dropped = Stall(), Stall()
            session.read(1, site.url("/told"))
            connection = session.read(2, site.url("/dropped"))
            assert told.asked.wait(60)
            assert dropped.asked.wait(60)

            session.send("notifications/cancelled", requestId=1).getresponse()
            assert told.hung_up.wait(PATIENCE)
            assert not dropped.hung_up.is_set()
            connection.close()
            assert dropped.hung_up.wait(PATIENCE)
            assert PROSE in session.read(3, site.url("/after")).getresponse().read().decode()
    assert "Traceback" not in running.later_output


def test_wrong_requests_are_refused_and_the_token_is_never_shown(server, site):
    server.variables[TOKEN_VARIABLE] = right = secrets.token_urlsafe()
    site["/article"] = pages.article()

    with server.over_http() as running, Session(running) as session:
        unknown = session.greet(f"/mcp?key={right}")
        assert (unknown.status, unknown.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert right not in unknown.read().decode()
        assert session.greet(Authorization=f"Bearer {right[:-1]}").status == 401

        session.headers["Authorization"] = f"Bearer {right}"
        assert session.greet(Host="harbour.example").status == 421
        assert session.greet(Origin="https://harbour.example").status == 403
        assert session.greet("/mcp/", Origin="http://localhost:6274").status == 200
        assert b"at /mcp" in session.greet("/sse").read()

        session.open()
        assert session.post("{").getresponse().status == 400
        assert session.post(None, **{"Content-Length": MAX_REQUEST_BYTES + 1}).getresponse().status == 413
        unannounced = session.post(iter([b" " * (MAX_REQUEST_BYTES + 1)]))
        assert unannounced.getresponse().status == 413
        session.post("{", **{"Content-Length": 100}).close()
        assert PROSE in session.read(1, site.url("/article")).getresponse().read().decode()

    assert "clients that send the token" in running.first_line
    assert right not in running.first_line + running.later_output


@pytest.mark.parametrize("server", ["newest"], indirect=True)
def test_a_port_in_use_is_named(server, site):
    command = [*server.command, "--http", "--port", str(site.server_port)]
    done = subprocess.run(command, env=server.variables, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"Port {site.server_port} is in use;")


@pytest.mark.browser
@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal that it could handle")
@pytest.mark.parametrize(("server", "ending"), [("2.0.0", "SIGINT"), ("newest", "SIGTERM")], indirect=["server"])
def test_a_signal_answers_the_calls_under_way_and_ends_the_browser(server, site, scratch, ending):
    site["/app"], site["/stall"] = pages.SCRIPT_ONLY, (stall := Stall())
    server.variables["TMPDIR"] = str(scratch)

    with server.over_http() as running, Session(running) as session:
        session.open()
        assert PROSE in session.read(1, site.url("/app")).getresponse().read().decode()
        waiting = session.read(2, site.url("/stall"))
        assert stall.asked.wait(60)
        browser = descendants(running.process.pid)
        assert browser

        running.process.send_signal(getattr(signal, ending))
        assert "The server was stopped during this call" in waiting.getresponse().read().decode()
        assert running.process.wait(PATIENCE) == 0

    assert eventually(lambda: not any(map(is_running, browser)), PATIENCE)
    assert not list(scratch.iterdir())
    assert running.later_output == ""
