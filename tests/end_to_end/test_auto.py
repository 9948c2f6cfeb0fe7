"""When `auto` opens the browser, and when it must not."""

import pytest

from agentwebsearch.fetching.fetcher import Fetcher
from support import pages
from support.engines import Engines
from support.pages import article, paragraphs
from support.web import Reply, redirect

FIRST = paragraphs()[0]
LOGIN = '<title>Sign in</title><h1>Sign in to continue</h1><form><input name="user"><input type="password"></form>'


def from_a_browser(visit):
    return "Upgrade-Insecure-Requests" in visit.headers


@pytest.fixture
def renders(monkeypatch):
    asked = []
    monkeypatch.setattr(Fetcher, "render", lambda self, request, *_: asked.append(request.url))
    return asked


@pytest.mark.browser
@pytest.mark.parametrize(
    "first_answer",
    [pages.SCRIPT_ONLY, pages.SCRIPT_REVEALED, Reply("<h1>403 Forbidden</h1>", 403), None],
    ids=["script-only", "script-revealed", "plainly refused", "dropped"],
)
def test_the_browser_follows_once(site, read, first_answer):
    in_browser = first_answer if isinstance(first_answer, str) else article()
    site["/"] = lambda visit: in_browser if from_a_browser(visit) else first_answer
    page = read(site.url())
    assert (page.status, page.backend) == ("ok", "headless_browser")
    assert FIRST in page.content
    assert "Loading" not in page.content
    direct_requests = 2 if first_answer is None else 1  # A dropped one is tried again.
    assert [from_a_browser(visit) for visit in site.visits] == [False] * direct_requests + [True]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (article(), "ok"),
        ("<title>Note</title><p>High tide is at six.</p>", "ok"),
        (pages.SELF_CLEARING_CHALLENGE, "captcha"),
        (Reply(pages.SELF_CLEARING_CHALLENGE, 403, {"cf-mitigated": "challenge"}), "captcha"),
        (Reply("Slow down", 429, {"Retry-After": "120"}), "rate_limited"),
        (LOGIN, "login_required"),
        (Reply("<h1>Payment required</h1>", 402), "paywall"),
        (Reply(pages.SCRIPT_ONLY, 404), "not_found"),
        (Reply(b"PK\x03\x04" + bytes(5000), content_type="application/zip"), "unsupported_type"),
        (redirect("/"), "unavailable"),
        (redirect("ftp://127.0.0.1/"), "refused"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_the_browser_never_follows(site, client, renders, answer, status):
    site["/"] = answer
    page = client.read(site.url()).pages[0]
    assert (page.status, page.backend, renders) == (status, "direct", [])
    assert set(site.paths) == {"/"}


def test_direct_says_that_a_browser_would_help(site, client, renders):
    site["/"] = pages.SCRIPT_ONLY
    page = client.read(site.url(), backend="direct").pages[0]
    assert (page.status, page.content, renders) == ("needs_javascript", "", [])


@pytest.mark.parametrize("missing", ["named", "any", "playwright"])
def test_without_a_browser_the_result_names_the_command(site, make_client, monkeypatch, tmp_path, missing):
    monkeypatch.delenv("AGENTWEBSEARCH_CHROMIUM", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr("agentwebsearch.fetching.chromium.installed_browsers", lambda environment: [])
    monkeypatch.setattr("agentwebsearch.fetching.chromium.has_playwright", lambda: missing != "playwright")
    client = make_client(allow_hosts=site.address, chromium=tmp_path / "none" if missing == "named" else None)
    site["/app"], site["/half"], site["/static"] = pages.SCRIPT_ONLY, pages.SCRIPT_REVEALED, article()
    app, half, static = client.read([site.url(path) for path in ("/app", "/half", "/static")]).pages
    assert (app.status, static.status) == ("needs_javascript", "ok")
    assert half.status in ("partial", "needs_javascript")
    assert "agentwebsearch setup" in app.detail
    assert "agentwebsearch setup" in half.detail


@pytest.mark.browser
@pytest.mark.parametrize("engine", ["duckduckgo", "yahoo", "bing"])
def test_a_search_that_is_plainly_refused_goes_on_in_the_browser(make_client, engine):
    with Engines() as engines:
        engines[engine].answer = lambda visit: "results" if from_a_browser(visit) else None
        response = make_client(urls=engines.urls).search("tide tables", engines=[engine], limit=5, timeout=60)
    assert len(response.results) == 5, response.detail
    assert response.engines[-1].backend == "headless_browser"


@pytest.mark.browser
def test_the_browser_pages_through_an_engine(make_client):
    with Engines() as engines:
        client = make_client(urls=engines.urls)
        response = client.search(
            "tide tables", engines=["duckduckgo"], backend="headless_browser", limit=20, timeout=60
        )
    assert len({result.url for result in response.results}) == 20
