"""The proxy and the certificate store of Windows and macOS. The systems' own answers are stood in for."""

import urllib.request

import pytest
import truststore

from agentwebsearch import Settings
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.http import tls
from agentwebsearch.fetching.proxies import proxy_for
from support.pages import article
from support.proxies import Proxy

SOURCES = ("registry", "macosx_sysconf")
SYSTEM = {"http": "http://plain.example:3128", "https": "http://secure.example:3128"}


@pytest.fixture(params=SOURCES)
def system_proxies(request, monkeypatch):
    """What the system's settings say, to be filled in. They exempt `exempt.example`."""
    proxies = {}
    for source in SOURCES:
        monkeypatch.delattr(urllib.request, f"getproxies_{source}", raising=False)
    monkeypatch.setattr(urllib.request, f"getproxies_{request.param}", lambda: proxies, raising=False)
    monkeypatch.setattr(urllib.request, f"proxy_bypass_{request.param}", "exempt.example".__eq__, raising=False)
    return proxies


@pytest.mark.parametrize(
    ("system", "variables", "host", "chosen"),
    [
        (SYSTEM, {}, "example.org", "http://secure.example:3128"),
        ({"socks": "http://socks.example:1080"}, {}, "example.org", "socks5://socks.example:1080"),
        ({"socks": "socks4://socks.example:1080"}, {}, "example.org", "socks4://socks.example:1080"),
        (SYSTEM, {"NO_PROXY": "other.example"}, "example.org", "http://secure.example:3128"),
        (SYSTEM, {"HTTPS_PROXY": "mine.example:8080"}, "example.org", "http://mine.example:8080"),
        (SYSTEM, {"AGENTWEBSEARCH_PROXY": "mine.example:8080"}, "exempt.example", "http://mine.example:8080"),
        (SYSTEM, {"NO_PROXY": "example.org"}, "example.org", "None"),
        (SYSTEM, {}, "exempt.example", "None"),
        (SYSTEM, {}, "localhost", "None"),
        (SYSTEM, {}, "127.0.0.1", "None"),
        ({}, {}, "example.org", "None"),
    ],
)
def test_the_systems_proxy_comes_last(system_proxies, system, variables, host, chosen):
    system_proxies.update(system)
    assert str(proxy_for(Target("https", host, 443), Settings(environment=variables))) == chosen


@pytest.mark.parametrize("backend", ["direct", pytest.param("headless_browser", marks=pytest.mark.browser)])
def test_both_backends_follow_the_systems_proxy_as_it_changes(site, make_client, system_proxies, backend):
    site["/"], client = article(), make_client()
    with Proxy("http") as first, Proxy("socks") as second:
        for setting in ({"http": f"http://{first.address}"}, {"socks": f"http://{second.address}"}):
            system_proxies.clear()
            system_proxies.update(setting)
            assert client.read(f"http://tides.example:{site.server_port}/", backend=backend).pages[0].status == "ok"
    assert set(first.asked_for) == set(second.asked_for) == {"tides.example"}


@pytest.fixture
def secure(make_site, certificate):
    site = make_site(tls=certificate.server_context)
    site["/"] = article()
    return site


@pytest.mark.parametrize("system_verifies", [False, True])
@pytest.mark.parametrize("variable", [None, "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_only_a_trusted_authority_is_accepted(secure, make_client, certificate, monkeypatch, system_verifies, variable):
    monkeypatch.setattr(tls, "SYSTEM_VERIFIES", system_verifies)
    variables = {variable: str(certificate.authority_file)} if variable else {}
    client = make_client(allow_hosts=[secure.address, "localhost"], environment=variables)
    page, under_another_name = client.read([secure.url(), f"https://localhost:{secure.server_port}/"]).pages
    assert page.status == ("ok" if variable else "unavailable")
    assert (under_another_name.status, "certificate" in under_another_name.detail) == ("unavailable", True)


def test_where_the_system_verifies_each_connection_has_a_truststore_context(monkeypatch):
    monkeypatch.setattr(tls, "SYSTEM_VERIFIES", True)
    contexts = tls.TlsContexts({})
    first, second = contexts.for_new_connection(), contexts.for_new_connection()
    assert isinstance(first, truststore.SSLContext)
    assert first is not second


def test_a_bundle_that_cannot_be_loaded_is_named(secure, make_client, tmp_path):
    client = make_client(allow_hosts=secure.address, environment={"CURL_CA_BUNDLE": str(tmp_path / "none.pem")})
    page = client.read(secure.url()).pages[0]
    assert (page.status, "CURL_CA_BUNDLE" in page.detail) == ("unavailable", True)
