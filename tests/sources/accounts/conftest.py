"""All account sources are always stood in for, so that no test can reach a real one or the tester's own login."""

import os
import subprocess
import sys

import pytest

from support.accounts import Accounts, resolve_names


@pytest.fixture
def accounts(tmp_path, monkeypatch):
    resolve_names(monkeypatch)
    monkeypatch.setattr("agentwebsearch.fetching.access._RETRY_PAUSES", (0.01, 0.01))
    (tmp_path / "home").mkdir()
    with Accounts(tmp_path / "home") as accounts:
        yield accounts


@pytest.fixture
def environment(accounts):
    """The variables of the clients and commands that a test makes from now on."""
    return {**os.environ, **accounts.environment}


@pytest.fixture
def new_client(make_client, environment):
    return lambda **settings: make_client(environment=environment, **settings)


@pytest.fixture
def search(new_client):
    """A search by a client that remembers nothing."""
    return lambda engine, query="tides", **options: new_client().search(query, engines=engine, **options)


@pytest.fixture
def failure(search):
    """The report of a search that must fail."""

    def failure(engine, **options):
        response = search(engine, **options)
        assert (response.status, response.results, response.answer) == ("failed", [], None), response
        (report,) = response.engines
        return report

    return failure


@pytest.fixture
def read(new_client):
    return lambda via, url="https://example.org/tides", **options: new_client().read(url, via=via, **options).pages[0]


@pytest.fixture
def start(environment, make_site, tmp_path):
    """Starts the command. Behind a proxy it looks up no name, and whatever is not for loopback would end there."""
    proxy = make_site()

    def start(*arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "agentwebsearch", *map(str, arguments)],
            env={**environment, "ALL_PROXY": proxy.origin, "NO_PROXY": "127.0.0.1"},
            cwd=tmp_path,
            encoding="utf-8",
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )

    yield start
    assert proxy.connections == 0


@pytest.fixture
def run(start):
    def run(*arguments, stdin=""):
        with start(*arguments) as command:
            stdout, stderr = command.communicate(stdin)
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(arguments, command.returncode, stdout, stderr)

    return run
