"""The command in a terminal, in a pipe, without a home, and under signals."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import pytest

from agentwebsearch import Settings, extract
from support.engines import Engines, Row
from support.pages import SCRIPT_ONLY, article, paragraphs, scripted
from support.processes import descendants, eventually, is_running
from support.web import Reply

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX terminals, pipes and signals")

COMMAND = [sys.executable, "-m", "agentwebsearch"]
OWN_STYLES = re.compile(r"\x1b\[(?:[\d;]*m|\?25[lh]|2K|1A)")  # Colours, and the spinner's cursor.
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")
ESCAPES = (
    "<https://example.org/%1B]0;x%1B%5C> <https://example.org/%C2%9B2J%07%E2%80%AE> [a](https://example.org/%1B[2J) "
    "![](https://example.org/%1Bc) &#27;[2J &#x1b;]0;x&#7; &#x202e; <me%1Bc@example.org> \x1b[2J"
)
_QUOTED = ESCAPES.replace("&", "&amp;").replace("<", "&lt;").replace("\x1b", "")
DOCUMENTS = {
    "text/markdown": f"# Tides\n\n{paragraphs()[0]} {ESCAPES}\n\n| a |\n|---|\n| {ESCAPES} |\n",
    "text/plain": f"{paragraphs()[0]} {ESCAPES}",
    "text/html": article(f"Tides {_QUOTED}", [*paragraphs(), _QUOTED, ESCAPES]),
    "application/rss+xml": f"<rss><channel><title>Tides</title><item><title>{_QUOTED}</title>"
    f"<link>https://example.org/%1Bc</link><description>{_QUOTED}</description></item></channel></rss>",
    "text/csv": f"day,note\n1,{ESCAPES}\n2,calm\n",
    "application/json": json.dumps({"note": ESCAPES + "\x9b2J"}),
}
WITHOUT_PASSWD_ENTRY = """
import pwd, runpy
def unknown(user): raise KeyError(user)
pwd.getpwuid = pwd.getpwnam = unknown
runpy.run_module("agentwebsearch", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def site_is_allowed(site, monkeypatch, own_settings):
    monkeypatch.setenv("AGENTWEBSEARCH_ALLOW_HOSTS", site.address)


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTWEBSEARCH_CHROMIUM", str(tmp_path / "none"))


def in_terminal(*arguments, typed="", **variables):
    """All that the command writes to a terminal, without its own colours."""
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm-256color"} | variables
    with subprocess.Popen([*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        os.write(ours, typed.encode())
        output = b""
        with contextlib.suppress(OSError):  # Linux raises at the end.
            while piece := os.read(ours, 65536):
                output += piece
    os.close(ours)
    return OWN_STYLES.sub("", output.decode())


@pytest.mark.parametrize("options", [[], ["--format", "text"], ["--json"]], ids=["markdown", "text", "json"])
def test_no_page_gives_the_terminal_a_command(site, options):
    for number, (content_type, body) in enumerate(DOCUMENTS.items()):
        site[f"/{number}"] = Reply(body, content_type=f"{content_type}; charset=utf-8")
    output = in_terminal("read", *map(site.url, site.routes), *options)
    assert output.count("example.org") >= len(DOCUMENTS)
    assert CONTROL.findall(output) == []


def test_nor_does_a_search_result():
    with Engines(searxng=True) as engines:
        engines["searxng"].rows = [Row("https://example.org/%1Bc", f"Tide tables {ESCAPES}", ESCAPES)]
        output = in_terminal("search", "tide tables", "--engine", "searxng", **engines.environment)
    assert "1. Tide tables" in output
    assert CONTROL.findall(output) == []


@pytest.mark.parametrize("content_type", DOCUMENTS)
@pytest.mark.parametrize("options", [{}, {"format": "text"}, {"links": False}], ids=str)
def test_no_decoding_puts_an_escape_into_a_page(content_type, options):
    page = extract(DOCUMENTS[content_type].encode(), headers={"Content-Type": content_type}, **options)
    assert page.status == "ok"
    assert CONTROL.findall(f"{page.title} {page.content}") == []


@pytest.mark.parametrize("arguments", [["doctor", "--offline"], ["read", "--file", "-"], ["--help"]], ids=" ".join)
def test_a_reader_that_has_had_enough_is_no_error(no_browser, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *arguments], input=article().encode(), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert b"Error" not in done.stderr
    assert done.returncode == 0 or arguments == ["--help"]  # click prints that itself.


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&-"])
def test_a_closed_stream_is_no_error(site, redirection):
    site["/"] = article()
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, "read", site.url()], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "read", "--file", "-"], input=b"Tides", stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"Error: The output cannot be written: No space left on device.\n")


def run_without_a_home(*arguments, **variables):
    dropped = ("HOME", "XDG_", "AGENTWEBSEARCH_CONFIG", "USER", "LOGNAME")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)} | variables
    command = [sys.executable, "-c", WITHOUT_PASSWD_ENTRY, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def test_a_user_without_a_home_can_read_and_search(site):
    site["/"] = article()
    assert run_without_a_home("read", site.url()).stdout.startswith("# Tides")
    with Engines() as engines:
        assert run_without_a_home("search", "tide tables", **engines.environment).stdout.startswith("1. tide tables")


@pytest.mark.browser
def test_a_user_without_a_home_can_render_and_see_the_doctor(site, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", os.environ.get("PLAYWRIGHT_BROWSERS_PATH", _own_browsers()))
    site["/"] = SCRIPT_ONLY
    assert run_without_a_home("read", site.url(), "--timeout", "90").returncode == 0
    done = run_without_a_home("doctor", "--offline", "--json", CODEX_HOME="~/codex")
    assert (done.returncode, "RuntimeError" in done.stdout) == (0, False)


def _own_browsers():
    return str(Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "ms-playwright")


def test_a_path_in_an_unknown_home_is_wrong_usage():
    done = run_without_a_home("read", "example.org", AGENTWEBSEARCH_CONFIG="~/config.toml")
    assert (done.returncode, "give the whole path" in done.stderr) == (2, True)


@pytest.mark.browser
@pytest.mark.parametrize(("host", "name"), [("command", "SIGTERM"), ("command", "SIGHUP"), ("library", "SIGTERM")])
def test_a_signal_while_rendering_leaves_nothing(site, scratch, host, name):
    rendering = threading.Event()
    site["/"], site["/data"] = scripted("fetch('/data')"), lambda visit: rendering.set() or Reply(delay=100)
    command = {
        "command": [*COMMAND, "read", site.url(), "--timeout", "90"],
        "library": [sys.executable, "-c", f"import agentwebsearch; agentwebsearch.read('{site.url()}', timeout=90)"],
    }[host]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as program:
        assert rendering.wait(90)
        processes = descendants(program.pid)
        program.send_signal(number := getattr(signal, name))
        assert b"Traceback" not in program.communicate(timeout=60)[1]
    assert program.returncode == (128 + number if host == "command" else -number)
    assert eventually(lambda: not any(map(is_running, processes)))
    assert eventually(lambda: not list(scratch.iterdir()), 10), list(scratch.iterdir())


@pytest.mark.browser
def test_a_browser_that_is_slow_to_close_leaves_no_folder(site, scratch):
    site["/"] = SCRIPT_ONLY
    program = f"""
import agentwebsearch, contextlib, psutil
with agentwebsearch.Client() as client:
    assert client.read("{site.url()}", timeout=90).pages[0].status == "ok"
    suspended = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):  # The page's renderer is just ending.
            if "--remote-debugging-pipe" in " ".join(process.cmdline()):
                process.suspend()
                suspended += 1
    assert suspended
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(scratch)}, check=True)
    assert eventually(lambda: not list(scratch.iterdir()), 10), list(scratch.iterdir())


def test_the_mcp_server_ends_on_sigterm():
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp"], text=True, **pipes) as server:
        print(json.dumps(ping), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        server.wait(60)
        assert "Traceback" not in server.stderr.read()


@pytest.mark.parametrize("path", ["./page.html", "saved/page.html", "notes.md"])
def test_a_file_where_a_url_belongs_names_the_option(tmp_path, path):
    (tmp_path / "saved").mkdir()
    (tmp_path / path).write_text(article())
    done = subprocess.run([*COMMAND, "read", path], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "--file" in done.stderr) == (2, True)


@pytest.mark.browser
class TestSetupStoresAContact:
    @pytest.fixture
    def file(self, tmp_path, monkeypatch, own_settings):
        (file := tmp_path / "config.toml").write_text('# Mine.\r\nengines = ["bing"]\r\n', encoding="utf-8-sig")
        monkeypatch.setenv("AGENTWEBSEARCH_CONFIG", str(file))
        return file

    def test_it_asks_in_a_terminal_until_it_gets_an_address_and_then_no_more(self, file):
        assert "A contact is an e-mail address" in in_terminal("setup", typed="me\n<ops@example.org>\n")
        assert (Settings().contact, list(Settings().engines)) == ("ops@example.org", ["bing"])
        assert file.read_text().startswith("# Mine.\n")
        assert "contact" not in in_terminal("setup")

    @pytest.mark.parametrize("typed", ["\n", "\x04"], ids=["Enter", "end of input"])
    def test_no_answer_stores_nothing(self, file, typed):
        before = file.read_bytes()
        assert "The browser is ready" in in_terminal("setup", typed=typed)
        assert file.read_bytes() == before

    def test_the_option_replaces_the_stored_one(self, file):
        file.write_text('contact = "old@example.org"\n')
        subprocess.run([*COMMAND, "setup", "--contact", "https://example.org/bot"], check=True, capture_output=True)
        assert tomllib.loads(file.read_text()) == {"contact": "https://example.org/bot"}
