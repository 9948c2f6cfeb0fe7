import contextlib
import ssl

import pytest
import trustme

from agentwebsearch import Settings, __version__
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.http import transport
from support.processes import eventually
from support.web import Reply, redirect


@pytest.fixture
def fetch(site):
    with contextlib.ExitStack() as stack:
        fetchers = {}

        def fetch(url, allow=site.address, **options):
            if allow not in fetchers:
                fetchers[allow] = stack.enter_context(contextlib.closing(Fetcher(Settings(allow_hosts=allow))))
            return fetchers[allow].fetch(Request(url=url, **options), Deadline(30))

        yield fetch


def test_connections_are_reused_across_calls_and_redirects(site, fetch):
    site["/a"], site["/b"] = redirect("/b"), "there"
    assert [fetch(site.url("/a")).text for _ in range(3)] == ["there"] * 3
    assert site.connections == 1


def test_idle_connections_are_given_up(site, fetch, monkeypatch):
    monkeypatch.setattr(transport, "SECONDS_KEPT", 0.05)
    site["/"] = "there"
    fetch(site.url())
    assert eventually(lambda: site.visits[0].handler.connection.fileno() == -1)
    assert fetch(site.url()).text == "there"


def test_idle_connections_are_closed_while_something_refers_to_their_pool(site, fetch, monkeypatch):
    monkeypatch.setattr(transport, "SECONDS_KEPT", 0.05)
    pools, find_pool = [], transport.Transport.get_connection_with_tls_context

    def remember_pool(*arguments, **options):
        pools.append(find_pool(*arguments, **options))
        return pools[-1]

    monkeypatch.setattr(transport.Transport, "get_connection_with_tls_context", remember_pool)
    site["/"] = "there"
    fetch(site.url())
    assert eventually(lambda: site.visits[0].handler.connection.fileno() == -1)


def test_a_kept_connection_that_the_server_drops_is_replaced(site, fetch):
    site["/"] = lambda visit: None if len(site.visits) == 2 else "there"
    assert [fetch(site.url()).text for _ in range(2)] == ["there"] * 2


def test_user_agents_name_the_product(site, fetch, monkeypatch):
    monkeypatch.setattr("agentwebsearch.settings.PROJECT_URL", None)
    fetch(site.url())
    fetch(site.url(), identity="api")
    for_engines, for_apis = (visit.headers["User-Agent"] for visit in site.visits)
    assert for_engines.startswith("Mozilla/5.0")
    assert for_engines.endswith(f"agentwebsearch/{__version__}")
    assert for_apis == f"agentwebsearch/{__version__}"


def test_cookies_follow_redirects_and_die_with_the_request(site, fetch):
    site["/a"], site["/b"] = redirect("/b", **{"Set-Cookie": "seen=1"}), "there"
    fetch(site.url("/a"))
    fetch(site.url("/b"))
    assert [visit.headers["Cookie"] for visit in site.visits] == [None, "seen=1", None]


def test_netrc_is_never_sent(site, fetch, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    fetch(site.url())
    assert site.visits[0].headers["Authorization"] is None


def test_a_login_in_the_url_is_sent_but_never_returned(site, fetch):
    site["/a"], site["/b"] = redirect("/b"), "there"
    response = fetch(f"http://me:mine@{site.address}/a")
    assert site.visits[1].headers["Authorization"] == "Basic bWU6bWluZQ=="
    assert (response.url, response.redirected_from) == (site.url("/b"), (site.url("/a"),))


def test_credentials_do_not_follow_a_redirect_to_another_origin(site, make_site, fetch):
    other = make_site()
    site["/"] = redirect(other.url(), 307)
    fetch(site.url(), allow="127.0.0.1", headers={"X-Key": "mine", "Accept": "text/plain"})
    assert (other.visits[0].headers["X-Key"], other.visits[0].headers["Accept"]) == (None, "text/plain")


@pytest.mark.parametrize(("status", "method"), [(302, "GET"), (303, "GET"), (307, "POST")])
def test_a_redirected_post(site, fetch, status, method):
    site["/a"] = redirect("/b", status)
    fetch(site.url("/a"), method="POST", form={"q": "tides"})
    assert site.visits[1].method == method


def test_a_location_in_raw_utf8_is_followed(site, fetch):
    site["/a"] = redirect("/grüße".encode().decode("latin-1"))
    assert fetch(site.url("/a")).url == site.url("/gr%C3%BC%C3%9Fe")


def test_parameters_stay_text(site, fetch):
    fetch(site.url("/?a=1"), params={"q": "a&b=c#d\r\n潮"})
    assert site.visits[0].query == {"a": "1", "q": "a&b=c#d\r\n潮"}


def test_a_connection_to_a_trusted_origin_serves_nobody_else(site, fetch):
    site["/"] = "private"
    assert fetch(site.url(), allow="", trusted_origin=site.origin).text == "private"
    with pytest.raises(Failure, match="not a public address"):
        fetch(site.url(), allow="")
    assert len(site.visits) == 1


def test_a_bad_header_value_is_not_quoted(site, fetch):
    with pytest.raises(Failure) as caught:
        fetch(site.url(), headers={"Authorization": "Bearer mine\r\nX: y"})
    assert "mine" not in caught.value.detail
    assert not site.visits


@pytest.mark.parametrize(
    ("value", "seconds"), [("120", 120), ("Thu, 01 Jan 2015 00:00:00 GMT", 0), ("soon", None), ("nan", None)]
)
def test_retry_after(site, fetch, value, seconds):
    site["/"] = Reply(status=429, headers={"Retry-After": value})
    assert fetch(site.url()).retry_after == seconds


@pytest.mark.parametrize("name", ["127.0.0.1", "other.example"])
def test_https_checks_the_name_against_the_users_bundle(make_site, fetch, monkeypatch, tmp_path, name):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    secure = make_site(tls=tls)
    secure["/"] = "there"
    if name == "127.0.0.1":
        assert [fetch(secure.url(), allow=secure.address).text for _ in range(2)] == ["there"] * 2
        assert secure.connections == 1
    else:
        with pytest.raises(Failure, match="certificate"):
            fetch(secure.url(), allow=secure.address)
