"""A client that a forked child inherits. Each program runs in an interpreter of its own, without pytest's threads."""

import os
import subprocess
import sys
import textwrap

import pytest

from support.engines import Engines
from support.pages import SCRIPT_ONLY, signed
from support.processes import eventually
from support.web import Reply

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a fork without exec is unsafe or missing")

PRELUDE = """
import os, sys, threading
import agentwebsearch

client = agentwebsearch.Client()

def read(path, reader=client, **options):
    return reader.read(sys.argv[1] + path, **options).pages[0]

def fork(work):
    if not (child := os.fork()):
        sys.exit(0 if work() else 1)  # An orderly exit, with its handlers.
    return child

def succeeded(child):
    return os.waitpid(child, 0)[1] == 0
"""


@pytest.fixture
def run(site):
    site["*"] = lambda visit: Reply(signed(visit.path), delay=0.02)

    def run(program, server=site, **variables):
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + textwrap.dedent(program)]
        environment = os.environ | {"AGENTWEBSEARCH_ALLOW_HOSTS": server.address} | variables
        done = subprocess.run([*command, server.origin], env=environment, capture_output=True, text=True)
        assert done.stderr == ""
        return done.returncode

    return run


@pytest.mark.parametrize("reader", ["client", "agentwebsearch"])
def test_children_and_parent_each_get_their_own_pages(site, run, reader):
    program = f"""
        def all_own(name):
            return all(read(f"/{{name}}{{n}}", {reader}).title == f"Page /{{name}}{{n}}" for n in range(8))

        read("/warm", {reader})
        children = [fork(lambda: all_own(name)) for name in "abcd"]
        assert all_own("p") and all(map(succeeded, children))
    """
    assert run(program) == 0
    users = {}
    for visit in site.visits[1:]:
        users.setdefault(visit.handler, set()).add(visit.path[1])
    assert sorted(map("".join, users.values())) == list("abcdp")


def test_a_child_that_closes_the_client_leaves_the_parents_tls_connection_alone(make_site, run, certificate):
    secure = make_site(tls=certificate.server_context)
    secure["*"] = lambda visit: signed(visit.path)
    program = """
        read("/first")
        assert succeeded(fork(lambda: read("/child").title == "Page /child" and not client.close()))
        assert read("/last").title == "Page /last"
    """
    assert run(program, secure, **certificate.trusting) == 0
    assert secure.connections == 2


def test_a_child_does_not_wait_for_the_parents_requests(site, run):
    site["/slow"] = Reply(delay=100)
    site["/ready"] = lambda visit: eventually(lambda: site.paths.count("/slow") == 4) and "Ready"
    program = """
        import urllib.request
        for n in range(4):
            threading.Thread(target=read, args=(f"/slow?{n}",), kwargs={"timeout": 100}, daemon=True).start()
        urllib.request.urlopen(sys.argv[1] + "/ready").close()
        assert succeeded(fork(lambda: read("/child").status == "ok"))
    """
    assert run(program) == 0


def test_a_child_obeys_a_pause_that_its_parent_was_asked_for(site, run):
    site["/busy"] = Reply("Slow down", 429, {"Retry-After": 600})
    assert run('read("/busy"); assert succeeded(fork(lambda: read("/child").status == "rate_limited"))') == 0
    assert site.paths == ["/busy"]


def test_children_get_their_own_results(run):
    program = """
        def is_own(words):
            return client.search(words, engines=["searxng"]).results[0].title.startswith(words)

        assert is_own("tide tables")
        assert all(map(succeeded, [fork(lambda: is_own(words)) for words in ("moon phases", "harbour dues")]))
    """
    with Engines(searxng=True) as engines:
        assert run(program, **engines.environment) == 0
        assert engines.connections >= 3


@pytest.mark.browser
def test_a_child_starts_its_own_browser_and_its_exit_spares_the_parents(site, run, scratch):
    site["/app"] = SCRIPT_ONLY
    program = """
        assert read("/app", timeout=60).status == "ok"
        folders = set(os.listdir(os.environ["TMPDIR"]))
        assert succeeded(fork(lambda: read("/app", timeout=60).status == "ok"))
        assert folders <= set(os.listdir(os.environ["TMPDIR"]))
        assert read("/app", timeout=60).status == "ok"
    """
    assert run(program, TMPDIR=str(scratch), AGENTWEBSEARCH_BROWSER_IDLE_SECONDS="600") == 0
