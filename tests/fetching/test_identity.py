"""What a site learns of who is asking: the User-Agent and the TLS handshake."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from agentwebsearch import __version__, settings
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.contact import contact_advice
from agentwebsearch.fetching.http import tls
from support.engines import Engines
from support.pages import article
from support.web import Reply, redirect

PRODUCT = f"agentwebsearch/{__version__}"
DEMAND = "Please set a user-agent that identifies you, and respect our robot policy."


@pytest.fixture(autouse=True)
def no_project_url(monkeypatch):
    """The project's address, once it is set, counts as a contact."""
    monkeypatch.setattr(settings, "PROJECT_URL", None)


@pytest.mark.parametrize(
    ("chosen", "project_url", "sent"),
    [
        ({}, None, PRODUCT),
        ({"contact": "ops@example.org"}, None, f"{PRODUCT} (ops@example.org)"),
        ({}, "https://example.org/p", f"{PRODUCT} (+https://example.org/p)"),
        (
            {"contact": "ops@example.org"},
            "https://example.org/p",
            f"{PRODUCT} (+https://example.org/p; ops@example.org)",
        ),
        ({"contact": "ops@example.org", "user_agent": "Harbour/2"}, "https://example.org/p", "Harbour/2"),
    ],
)
def test_every_request_of_a_direct_read_says_who_we_are(site, make_client, monkeypatch, chosen, project_url, sent):
    monkeypatch.setattr(settings, "PROJECT_URL", project_url)
    site["/"], site["/page"] = redirect("/page"), article()
    make_client(allow_hosts=site.address, respect_robots=True, **chosen).read(site.url())
    assert [visit.headers["User-Agent"] for visit in site.visits] == [sent] * 3


def test_scraped_engines_are_not_told_the_contact(make_client):
    with Engines() as engines:
        make_client(urls=engines.urls, contact="ops@example.org").search("tide tables", engines=["duckduckgo"])
    assert {visit.headers["User-Agent"] for visit in engines.visits} == {settings.BROWSER_USER_AGENT}


@pytest.mark.parametrize("code", [403, 429])
@pytest.mark.parametrize("chosen", [{}, {"contact": "me"}, {"user_agent": "Harbour/2"}])
def test_a_site_that_wants_a_contact_has_the_setting_named(site, make_client, code, chosen):
    site["/"] = Reply(DEMAND, code, content_type="text/plain")
    page = make_client(allow_hosts=site.address, **chosen).read(site.url(), backend="direct").pages[0]
    assert page.status in ("blocked", "rate_limited")
    assert "AGENTWEBSEARCH_CONTACT" in page.detail
    assert ("AGENTWEBSEARCH_USER_AGENT" in page.detail) == ("user_agent" in chosen)


@pytest.mark.parametrize("code", [403, 429])
def test_so_does_wikipedias_search(site, make_client, code):
    site["*"] = Reply("", code)
    report = make_client(urls={"wikipedia": site.origin}).search("tides", engines=["wikipedia"]).engines[0]
    assert "AGENTWEBSEARCH_CONTACT" in report.detail


@pytest.mark.parametrize(
    ("host", "code", "body", "user_agent", "is_advised"),
    [
        ("de.wikipedia.org", 403, "", PRODUCT, True),
        ("www.wikidata.org", 429, "", PRODUCT, True),
        ("example.org", 403, "Declare your traffic by updating your user agent to name your company.", PRODUCT, True),
        ("example.org", 403, "We require a User-Agent header with contact details.", PRODUCT, True),
        ("example.org", 403, "Your request has no contact information in its User-Agent.", PRODUCT, True),
        ("example.org", 400, "See our <a href='/User-Agent_policy'>rules</a>.", PRODUCT, True),
        ("de.wikipedia.org", 404, "", PRODUCT, False),
        ("de.wikipedia.org", 403, DEMAND, f"{PRODUCT} (ops@example.org)", False),
        ("notwikipedia.org", 403, "", PRODUCT, False),
        ("example.org", 200, DEMAND, PRODUCT, False),
        ("example.org", 403, "Access denied. Contact the owner. Your User-Agent: agentwebsearch", PRODUCT, False),
    ],
)
def test_which_refusals_want_a_contact(host, code, body, user_agent, is_advised):
    response = Response(url=f"https://{host}/", status=code, body=body.encode())
    assert bool(contact_advice(response, user_agent)) == is_advised


def client_hello(connect):
    """The cipher suites and the kinds of extension that `connect(url)` offers."""

    def first_record():
        with listener, listener.accept()[0] as connection, connection.makefile("rb") as stream:
            return stream.read(int.from_bytes(stream.read(5)[3:]))

    def take(size_bytes):
        nonlocal rest
        end = size_bytes + int.from_bytes(rest[:size_bytes])
        field, rest = rest[size_bytes:end], rest[end:]
        return field

    listener = socket.create_server(("127.0.0.1", 0))
    with ThreadPoolExecutor(1) as thread:
        url, record = f"https://127.0.0.1:{listener.getsockname()[1]}/", thread.submit(first_record)
        with contextlib.suppress(requests.ConnectionError):
            connect(url)
    rest = record.result()[38:]  # After the type, the length, the version and the random bytes.
    _, ciphers, _, rest = take(1), take(2), take(1), take(2)
    extensions = []
    while rest:
        extensions.append(rest[:2])
        rest = rest[2:]
        take(2)
    return ciphers, extensions


@pytest.mark.parametrize("system_verifies", [False, True])
def test_the_handshake_is_that_of_requests(make_client, monkeypatch, system_verifies):
    monkeypatch.setattr(tls, "SYSTEM_VERIFIES", system_verifies)
    client = make_client(allow_hosts="127.0.0.1")
    assert client_hello(lambda url: client.read(url, backend="direct")) == client_hello(requests.get)
