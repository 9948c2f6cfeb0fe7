"""However a call ends, neither agy nor its children stay."""

import contextlib
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from agentwebsearch import Cancellation
from support.accounts.agy import searched, step
from support.processes import eventually, is_running


@pytest.fixture
def agy(accounts):
    accounts["agy"].play([], hang=True)
    return accounts["agy"]


def still_running(agy):
    processes = []
    for pid in (pid for run in agy.runs for pid in run["pids"]):
        with contextlib.suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(pid))
    return list(filter(is_running, processes))


def leaves_nothing(agy):
    return eventually(lambda: not still_running(agy) and not any(Path(run["folder"]).exists() for run in agy.runs))


def test_at_the_deadline(agy, search):
    # On a busy machine the first deadlines may pass before agy is up.
    for timeout in (1, 4, 16):
        assert search("agy", timeout=timeout).engines[0].status == "timeout"
        if agy.runs:
            break
    assert len(agy.runs[0]["pids"]) == 2
    assert leaves_nothing(agy)


@pytest.mark.parametrize("ending", ["cancel", "close"])
@pytest.mark.parametrize("call", ["search", "read"])
def test_when_the_caller_gives_up(agy, new_client, call, ending):
    client, cancellation = new_client(), Cancellation()
    calls = {
        "search": lambda: client.search("tides", engines="agy", cancel=cancellation).engines,
        "read": lambda: client.read("https://example.org/", via="agy", cancel=cancellation).pages,
    }
    with ThreadPoolExecutor() as pool:
        outcomes = pool.submit(calls[call])
        assert eventually(lambda: len(still_running(agy)) == 2)
        cancellation.cancel() if ending == "cancel" else client.close()
        assert outcomes.result(30)[0].status == "timeout"
    assert leaves_nothing(agy)


def test_when_it_turns_to_another_tool(agy, failure):
    agy.play([step("run_command", "ACTIVE")], hang=True)
    assert "run_command" in failure("agy").detail
    assert leaves_nothing(agy)


def test_when_it_lingers_after_its_answer(agy, search, monkeypatch):
    monkeypatch.setattr("agentwebsearch.sources.agy.runner._EXIT_SECONDS", 0.05)
    agy.play(searched("Yes."), hang=True)
    assert search("agy").answer == "Yes."
    assert leaves_nothing(agy)


def test_when_it_never_starts_talking(agy, failure, monkeypatch):
    monkeypatch.setattr("agentwebsearch.sources.agy.runner._START_SECONDS", 0.5)
    agy.play([], init=None, hang=True)
    report = failure("agy")
    assert report.status == "timeout"
    assert "run `agy` in a terminal" in report.detail
    assert leaves_nothing(agy)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_when_the_command_is_killed(agy, environment, tmp_path, start, name):
    environment["TMPDIR"] = str(tmp_path)
    with start("search", "--engine", "agy", "tides") as command:
        assert eventually(lambda: len(still_running(agy)) == 2)
        command.send_signal(getattr(signal, name))
        command.communicate()
    assert eventually(lambda: not still_running(agy))
