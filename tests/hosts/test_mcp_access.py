"""Who may use the server over HTTP. No socket is opened here, so addresses other than loopback can be named."""

import errno
import socket

import pytest
from click.testing import CliRunner

from agentwebsearch import UsageError
from agentwebsearch.interfaces.cli.mcp import mcp
from agentwebsearch.interfaces.mcp_access import TOKEN_VARIABLE, Access

RIGHT = "tide" * 5
ELSEWHERE = ["0.0.0.0", "::", "", "0", "192.0.2.7", "[2001:db8::7]", "harbour.example", "localhost.example"]


def status(access, **headers):
    refusal = access.refusal({"host": "127.0.0.1:8765", **headers})
    return refusal.status if refusal else 200


@pytest.fixture
def asked_to_listen(monkeypatch):
    """The addresses that the command would have listened on."""
    asked = []

    def refuse(address, family):
        asked.append((*address, family))
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(socket, "create_server", refuse)
    monkeypatch.setattr("gc.freeze", lambda: None)
    return asked


@pytest.mark.parametrize("host", ELSEWHERE)
@pytest.mark.parametrize("value", [None, " "])
def test_another_address_is_refused_without_a_token(asked_to_listen, host, value):
    result = CliRunner().invoke(mcp, ["--http", "--host", host], env={TOKEN_VARIABLE: value})
    assert isinstance(result.exception, UsageError)
    assert TOKEN_VARIABLE in str(result.exception)
    assert asked_to_listen == []


@pytest.mark.parametrize(
    ("words", "value", "expected"),
    [
        ([], None, ("127.0.0.1", 8765, socket.AF_INET)),
        (["--host", "LocalHost", "--port", "0"], None, ("127.0.0.1", 0, socket.AF_INET)),
        (["--host", "[::1]"], None, ("::1", 8765, socket.AF_INET6)),
        (["--host", "192.0.2.7"], RIGHT, ("192.0.2.7", 8765, socket.AF_INET)),
    ],
)
def test_where_it_listens(asked_to_listen, words, value, expected):
    result = CliRunner().invoke(mcp, ["--http", *words], env={TOKEN_VARIABLE: value})
    assert asked_to_listen == [expected]
    assert result.exit_code == 1
    assert "check --host and --port" in result.stderr
    assert RIGHT not in result.output


def test_an_address_without_http_is_wrong_usage():
    assert "need --http" in str(CliRunner().invoke(mcp, ["--port", "9000"]).exception)


@pytest.mark.parametrize("value", ["ebb", "ebb and flow of the tide", "ebb-潮汐" * 5])
def test_a_weak_or_unsendable_token_is_refused_and_not_shown(value):
    with pytest.raises(UsageError, match="16 or more") as raised:
        Access.from_user("127.0.0.1", {TOKEN_VARIABLE: value})
    assert "ebb" not in str(raised.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "192.0.2.7"])
def test_a_token_that_is_set_is_required(host):
    access = Access.from_user(host, {TOKEN_VARIABLE: f' "{RIGHT}"\n'})
    wrong = ["", "Bearer", "Bearer ", RIGHT, f"Basic {RIGHT}", f"Bearer {RIGHT[:-1]}", f"Bearer {RIGHT}e", "Bearer é"]
    assert status(access) == 401
    assert {status(access, authorization=sent) for sent in wrong} == {401}
    assert {status(access, authorization=f"{scheme} {RIGHT}") for scheme in ("Bearer", "bearer ")} == {200}
    assert RIGHT not in repr(access)


@pytest.mark.parametrize(
    ("name", "is_loopback"),
    [
        *((name, True) for name in ("localhost", "LOCALHOST:80", "127.0.0.1:1", "127.0.0.2", "[::1]", "[::1]:8765")),
        *((name, False) for name in ("", "example.org:8765", "localhost.example.org", "127.0.0.1.example.org")),
        *((name, False) for name in ("localhost:80.example.org", "localhost:80@example.org", "192.0.2.7", "[::]")),
    ],
)
def test_host_and_origin_must_be_loopback(name, is_loopback):
    access = Access.from_user("127.0.0.1", {})
    assert status(access, host=name) == (200 if is_loopback else 421)
    assert status(access, origin=f"http://{name}") == (200 if is_loopback else 403)


def test_on_another_address_the_server_has_any_name_but_no_web_page_is_served():
    access = Access.from_user("192.0.2.7", {TOKEN_VARIABLE: RIGHT})
    headers = {"host": "harbour.example:8765", "authorization": f"Bearer {RIGHT}"}
    assert status(access, **headers) == 200
    assert {status(access, origin=page, **headers) for page in ("null", "https://harbour.example:8765")} == {403}
