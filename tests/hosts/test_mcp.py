"""The installed wheel over stdio, on the oldest SDK that we support and on the newest."""

import asyncio
import json
import signal
import sys
import threading

import mcp
import pytest

from agentwebsearch.interfaces.tools import TOOLS
from support import pages
from support.hosts import environments
from support.hosts.mcp_host import PATIENCE, Server, Stall, text_of
from support.hosts.replies import fenced, result_urls
from support.processes import descendants, eventually, is_running

pytestmark = [pytest.mark.installs, pytest.mark.timeout(600)]

PROSE = pages.paragraphs()[0]


@pytest.fixture(params=["2.0.0", "newest"])
def installed(request, wheel_environment):
    return wheel_environment(request.param)


@pytest.fixture
def server(installed, tmp_path, engines, site):
    return Server([environments.program(installed, "agent-web-search-mcp")], tmp_path, engines, site)


@pytest.mark.anyio
async def test_a_session(server, site):
    site["/article"] = pages.article()
    progress = []

    async def on_progress(done, total, message):
        progress.append((done, message))

    async with server.client() as client:
        listed = (await client.list_tools()).tools
        searched = await client.call_tool("web_search", {"query": "tide tables", "limit": "3", "offset": None})
        read = await client.call_tool("web_read", {"urls": site.url("/article")}, progress_callback=on_progress)
        wrong = [
            await client.call_tool("web_search", arguments)
            for arguments in (None, {"query": "tides", "limit": -1}, {"query": "tides", "colour": "red"})
        ]
        with pytest.raises(mcp.MCPError, match="there are web_search, web_read"):
            await client.call_tool("kagi_enriched_search", {"query": "tides"})

    assert {tool.name: tool.input_schema for tool in listed} == {
        tool.name: tool.schema for tool in TOOLS if not tool.needs_variable
    }
    assert all(tool.annotations.read_only_hint and tool.annotations.open_world_hint for tool in listed)
    assert not any(tool.output_schema for tool in listed)
    assert len(result_urls(text_of(searched))) == 3
    assert PROSE in fenced(text_of(read))[0]
    assert not searched.is_error
    assert not read.is_error
    assert progress[0] == (1, "Reading 127.0.0.1")
    for result, named in zip(wrong, ("query", "limit", "colour"), strict=True):
        assert result.is_error
        assert named in text_of(result)


@pytest.mark.anyio
async def test_calls_run_together_and_one_can_be_cancelled(server, site):
    all_here = threading.Barrier(4, timeout=60)

    def meet(visit):
        all_here.wait()
        return pages.article(f"Page {visit.path[1:]}")

    site["*"], site["/stall"], site["/after"] = meet, (stall := Stall()), pages.article()
    async with server.client() as client:

        def read(path):
            return asyncio.ensure_future(client.call_tool("web_read", {"urls": [site.url(path)]}))

        together = await asyncio.gather(*(read(f"/{number}") for number in range(4)))
        stalled = read("/stall")
        assert await asyncio.to_thread(stall.asked.wait, 60)
        stalled.cancel()
        assert await asyncio.to_thread(stall.hung_up.wait, PATIENCE)
        after = await read("/after")

    for number, result in enumerate(together):
        assert f"Title: Page {number}\n" in text_of(result)
    assert PROSE in text_of(after)


NOISY_ENGINE = """
import logging, os, subprocess, sys
from agentwebsearch.searching.engine import Engine, Hit, ResultPage

class Noisy(Engine):
    def search(self, query, cursor, access):
        logging.basicConfig(level=logging.DEBUG, stream=sys.stdout)
        logging.debug("noise from a log")
        print("noise from print")
        print("noise from the real stdout", file=sys.__stdout__)
        os.write(1, b"noise from a descriptor")
        subprocess.run([sys.executable, "-c", "import sys; print('noise from a child', sys.stdin.read())"])
        return ResultPage(hits=[Hit(url="https://example.org/", title="Quiet")])
"""


def test_stdout_has_nothing_but_protocol(server, installed, tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY_ENGINE)
    (metadata := tmp_path / "noisy-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[agentwebsearch.engines]\nnoisy = noisy:Noisy\n")
    server.command = [environments.program(installed, "python"), "-m", "agentwebsearch", "mcp"]

    with server.on_pipes() as wire:
        wire.send("tools/call", id=1, name="web_search", arguments={"query": "tides", "engines": ["noisy"]})
        assert "1. Quiet" in wire.receive()["result"]["content"][0]["text"]
        wire.process.stdin.close()
        assert wire.process.stdout.read() == ""

    noise = (tmp_path / "stderr.txt").read_text()
    assert all(f"noise from {source}" in noise for source in ("a log", "print", "a descriptor", "a child"))


@pytest.mark.browser
@pytest.mark.parametrize("ending", ["stdin closes", "SIGTERM"])
def test_the_server_and_its_browser_go_with_the_client(server, site, scratch, ending):
    if ending == "SIGTERM" and sys.platform == "win32":
        pytest.skip("Windows ends a process without a signal that it could handle")
    site["/app"], site["/stall"] = pages.SCRIPT_ONLY, (stall := Stall())
    server.variables["TMPDIR"] = str(scratch)

    with server.on_pipes() as wire:
        wire.send("tools/call", id=1, name="web_read", arguments={"urls": [site.url("/app")]})
        assert PROSE in json.dumps(wire.receive())
        wire.send("tools/call", id=2, name="web_read", arguments={"urls": [site.url("/stall")]})
        assert stall.asked.wait(60)
        browser = descendants(wire.process.pid)
        assert browser

        if ending == "SIGTERM":
            wire.process.send_signal(signal.SIGTERM)
        else:
            wire.process.stdin.close()
        assert wire.process.wait(PATIENCE) == 0

    assert eventually(lambda: not any(map(is_running, browser)), PATIENCE)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("installed", ["newest"], indirect=True)
def test_a_wrong_setting_is_told_to_the_model_and_can_be_mended(server, tmp_path):
    (config := tmp_path / "config.toml").write_text("colour = 'red'")
    server.variables["AGENTWEBSEARCH_CONFIG"] = str(config)

    with server.on_pipes() as wire:
        wire.send("tools/call", id=1, name="web_search", arguments={"query": "tide tables"})
        refused = wire.receive()["result"]
        config.write_text("")
        wire.send("tools/call", id=2, name="web_search", arguments={"query": "tide tables"})
        answered = wire.receive()["result"]

    assert refused["isError"]
    assert "no setting 'colour'" in refused["content"][0]["text"]
    assert len(result_urls(answered["content"][0]["text"])) == 10
