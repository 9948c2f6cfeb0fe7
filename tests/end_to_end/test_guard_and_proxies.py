"""The guard with a second loopback server as the forbidden target, and the user's proxies, on both backends."""

import contextlib
import socket
import ssl
import urllib.error
import urllib.request

import pytest
import trustme

from agentwebsearch.errors import Failure
from agentwebsearch.fetching.browser.gateway import Gateway
from agentwebsearch.fetching.dialer import Dialer
from support.pages import article, scripted
from support.processes import eventually
from support.proxies import Proxy
from support.web import Reply, closed_port, redirect


@pytest.fixture
def forbidden(make_site):
    server = make_site()
    server["*"] = article("Private")
    yield server
    assert server.connections == 0


def test_a_forbidden_server_is_not_reached_by_any_route(site, client, forbidden, backend):
    site["/redirect"] = redirect(forbidden.url())
    site["/refresh"] = f'<meta http-equiv="refresh" content="0;url={forbidden.url()}">'
    port = forbidden.server_port
    urls = [forbidden.url(), f"localhost:{port}", f"http://0x7f.1:{port}/", site.url("/redirect"), site.url("/refresh")]
    pages = client.read(urls, backend=backend, timeout=60).pages
    assert [page.status for page in pages] == ["refused"] * 5
    assert all("AGENTWEBSEARCH_ALLOW_HOSTS" in page.detail for page in pages)


@pytest.mark.parametrize("kind", [None, "socks", "http"])
def test_final_dots_do_not_make_an_address_public(site, make_client, forbidden, backend, kind):
    hosts = ["127.1..", "127.0.0.1..", "0x7f.1...", "2130706433..", "127.1%2e%2e", "127.1。。", "localhost.."]
    urls = [f"http://{host}:{forbidden.server_port}/" for host in hosts]
    site["/"] = redirect(urls[0])
    with Proxy(kind or "http") as proxy:
        client = make_client(allow_hosts=site.address, proxy=kind and f"{kind}://{proxy.address}")
        pages = client.read([*urls, site.url()], backend=backend, timeout=90).pages
    assert [page.status for page in pages] == ["refused"] * 8


def test_a_final_dot_does_not_slip_past_a_policy(site, make_client):
    client = make_client(allow_hosts="localhost", url_policy=lambda url: "Listed." if "//localhost:" in url else None)
    page = client.read(f"http://localhost.:{site.server_port}/").pages[0]
    assert (page.status, page.detail, site.connections) == ("refused", "Listed.", 0)


def test_a_policy_sees_every_hop(site, make_client, backend):
    site["/"] = redirect("/banned")
    client = make_client(allow_hosts=site.address, url_policy=lambda url: "On the list." if "banned" in url else None)
    page = client.read(site.url(), backend=backend).pages[0]
    assert (page.status, page.detail, site.paths) == ("refused", "On the list.", ["/"])


@pytest.mark.browser
def test_a_rendered_page_reaches_nothing_forbidden(site, client, forbidden):
    site["/bounce"] = redirect(forbidden.url())
    site["/worker.js"] = Reply(f"fetch('{forbidden.url()}'); fetch('/from-worker')", content_type="text/javascript")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        udp_address = f"127.0.0.1:{udp.getsockname()[1]}"
        site["/"] = scripted(f"""
            const there = '{forbidden.url()}';
            document.body.insertAdjacentHTML('beforeend', `<img src="${{there}}"><iframe src="/bounce"></iframe>
                <link rel="stylesheet" href="${{there}}"><link rel="preconnect" href="${{there}}">`);
            fetch(there); fetch('/bounce'); import(there); navigator.sendBeacon(there); new EventSource(there);
            new WebSocket('ws://{forbidden.address}/'); new Worker('/worker.js');
            new WebTransport('https://{udp_address}/');
            const peer = new RTCPeerConnection({{iceServers: [
                {{urls: 'stun:{udp_address}'}},
                {{urls: 'turn:{forbidden.address}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel('a'); peer.setLocalDescription();
            setTimeout(show, 1000);
        """)
        assert client.read(site.url(), backend="headless_browser").pages[0].status == "ok"
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert {"/bounce", "/from-worker"} <= set(site.paths)


@pytest.mark.browser
def test_the_gateway_serves_nobody_else_and_ends_with_the_browser(site, client, monkeypatch):
    listen, servers = Gateway.listen, []

    async def noting(self):
        servers.append(await listen(self))
        return servers[-1]

    monkeypatch.setattr(Gateway, "listen", noting)
    site["/"] = article()
    client.read(site.url(), backend="headless_browser")
    port = servers[0].sockets[0].getsockname()[1]
    stranger = urllib.request.build_opener(urllib.request.ProxyHandler({"http": f"http://127.0.0.1:{port}"}))
    with pytest.raises(urllib.error.HTTPError, match="407"):
        stranger.open(site.url("/stranger"))
    assert "/stranger" not in site.paths
    client.close()
    assert eventually(lambda: not servers[0].is_serving())


@pytest.mark.parametrize(
    ("kind", "variable", "spelling"),
    [
        ("socks", "ALL_PROXY", "socks://{}"),
        ("socks", "AGENTWEBSEARCH_PROXY", "socks5://me:p%40ss@{}"),
        ("http", "http_proxy", "{}"),
        ("http", "AGENTWEBSEARCH_PROXY", "HTTP://me:p%40ss@{}/"),
    ],
)
def test_both_backends_use_the_proxy(site, make_client, monkeypatch, backend, kind, variable, spelling):
    site["/"] = article()
    with Proxy(kind, "me:p@ss" if "@" in spelling else None) as proxy:
        monkeypatch.setenv(variable, spelling.format(proxy.address))
        urls = [f"http://tides.example:{site.server_port}/", site.url(), f"http://localhost:{site.server_port}/"]
        pages = make_client().read(urls, backend=backend).pages
    assert [page.status for page in pages] == ["ok", "refused", "refused"]
    assert set(proxy.asked_for) == {"tides.example"}
    assert site.visits[0].headers["Proxy-Authorization"] is None


@pytest.mark.parametrize("kind", ["http", "socks"])
def test_https_goes_through_a_tunnel(make_site, make_client, monkeypatch, tmp_path, kind):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("tides.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    secure = make_site(tls=tls)
    secure["/"] = article()
    with Proxy(kind, "me:mine") as proxy:
        client = make_client(proxy=f"{kind}://me:mine@{proxy.address}")
        assert client.read(f"https://tides.example:{secure.server_port}/").pages[0].status == "ok"
    assert proxy.asked_for == ["tides.example"]


@pytest.mark.parametrize("kind", ["http", "socks"])
@pytest.mark.parametrize("fault", ["dead", "wrong password"])
def test_a_failing_proxy_is_reported_and_never_skipped(site, make_client, backend, kind, fault):
    with contextlib.ExitStack() as running:
        address = running.enter_context(closed_port() if fault == "dead" else Proxy(kind, "me:right")).address
        client = make_client(proxy=f"{kind}://me:mistyped@{address}", allow_hosts=site.address)
        pages = client.read([site.url(), f"https://{site.address}/"], backend=backend).pages
    for page in pages:
        assert page.status == "unavailable"
        assert f"{address} {'does not answer' if fault == 'dead' else 'did not accept'}" in page.detail
        assert "mistyped" not in page.detail
    assert site.connections == 0


def test_no_proxy_exempts_hosts(site, make_client, monkeypatch):
    site["/"] = article()
    with Proxy("http") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        monkeypatch.setenv("NO_PROXY", ".example.org, 127.0.0.0/8")
        assert make_client(allow_hosts=site.address).read(site.url()).pages[0].status == "ok"
    assert proxy.asked_for == []


@pytest.mark.browser
def test_the_browsers_maker_is_reached_only_for_the_page(site, make_site, make_client, monkeypatch):
    dial, elsewhere = Dialer.dial, set()

    def dial_loopback_alone(self, target, *arguments, **options):
        if target.host != "127.0.0.1":
            elsewhere.add(target.host)
            raise Failure("unavailable", "Not on loopback.")
        return dial(self, target, *arguments, **options)

    monkeypatch.setattr(Dialer, "dial", dial_loopback_alone)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    site["/"] = scripted("fetch('https://www.gstatic.com/a.json').catch(() => setTimeout(show, 2000))")
    # At a bad certificate Chromium asks Google whether it is behind a captive portal. The other page keeps it open.
    urls = [site.url(), make_site(tls=tls).url()]
    with make_client(allow_hosts="127.0.0.1") as client:
        pages = client.read(urls, backend="headless_browser").pages
    assert [page.status for page in pages] == ["ok", "unavailable"]
    assert elsewhere == {"www.gstatic.com"}
