"""`agentwebsearch login`, with a test in the place of the user and the browser."""

import shutil
import stat
import sys
from urllib.parse import parse_qsl

import pytest

from support.accounts.google import CLIENT_SECRET, CODE, REFRESH


@pytest.fixture
def google(accounts):
    shutil.rmtree(accounts["agy-oauth"].file.parent)
    return accounts["agy-oauth"]


@pytest.fixture
def log_in(google, start):
    """`paste` turns the address where the browser ends into what the user brings back."""

    def log_in(paste):
        with start("login", "agy-oauth", "--accept-risk") as command:
            said = ""
            while not (line := command.stderr.readline()).startswith("http"):
                assert line, said
                said += line
            assert "banned" in said
            address = google.consent(dict(parse_qsl(line.strip().partition("?")[2])))
            command.stdin.write(f"{paste(address)}\n")
            said += "".join(command.communicate())
        assert not any(secret in said for secret in (CLIENT_SECRET, REFRESH, google.access_token, "Traceback"))
        return command.returncode, said

    return log_in


@pytest.mark.parametrize(
    "paste",
    [lambda address: CODE, lambda address: f' "{CODE.replace("/", "%2F")}" ', lambda address: address],
    ids=["code", "code as in the address bar", "address"],
)
def test_signing_in_makes_search_work(google, log_in, search, paste):
    status, said = log_in(paste)
    assert status == 0
    assert str(google.file) in said
    assert google.stored["refresh_token"] == REFRESH
    assert sys.platform == "win32" or stat.S_IMODE(google.file.stat().st_mode) == 0o600
    assert search("agy-oauth").status == "ok"


@pytest.mark.parametrize(
    ("paste", "words"),
    [
        (lambda address: "4/mistyped", "invalid_grant"),
        (lambda address: address.replace("state=", "state=x"), "another attempt"),
        (lambda address: address.partition("?")[0] + "?error=access_denied", "access_denied"),
    ],
    ids=["wrong code", "wrong state", "consent refused"],
)
def test_a_failed_attempt_keeps_the_old_login(google, log_in, paste, words):
    google.store()
    before = google.stored
    status, said = log_in(paste)
    assert (status, google.stored) == (1, before)
    assert words in said


def test_a_new_login_keeps_nothing_of_the_old(google, log_in, search):
    google.store(terms_refusal="Barred.")
    log_in(lambda address: address)
    assert search("agy-oauth").status == "ok"


@pytest.mark.parametrize("typed", ["\n", ""])
def test_the_risk_comes_first_and_the_default_is_no(google, run, typed):
    done = run("login", "agy-oauth", stdin=typed)
    assert done.returncode == 1
    assert all(word in done.stderr for word in ("terms forbid", "banned", "gemini", "agy "))
    assert "oauth2/auth" not in done.stderr
    assert not google.file.parent.exists()


def test_no_client_is_shipped(environment, run):
    del environment["AGY_OAUTH_CLIENT_ID"]
    done = run("login", "agy-oauth", stdin="y\n")
    assert done.returncode == 1
    assert "AGY_OAUTH_CLIENT_ID is not set" in done.stderr


def test_another_source_is_told_its_own_way(run):
    done = run("login", "Codex")
    assert done.returncode == 2
    assert "codex login" in done.stderr
