"""The advice for each way in which an instance, or what stands before it, refuses."""

import base64

import pytest

from agentwebsearch.core.deadline import Deadline
from support.web import Reply, redirect

pytestmark = pytest.mark.usefixtures("patient")

OWN_403 = "<title>403 Forbidden</title><h1>Forbidden</h1><p>It is either read-protected or not readable.</p>"
PROXY_403 = "<title>403 Forbidden</title><center><h1>403 Forbidden</h1></center><hr><center>nginx</center>"


@pytest.fixture
def with_login(make_search, engines):
    """A search of an instance that wants the user `me` with the password `p@ss/é`."""
    wanted = f"Basic {base64.b64encode('me:p@ss/é'.encode()).decode()}"
    engines["searxng"].answer = lambda visit: "results" if visit.headers["Authorization"] == wanted else Reply("", 401)
    return lambda login: make_search("searxng", urls={"searxng": f"http://{login}{engines.address}/searxng"})


@pytest.mark.parametrize(
    ("answer", "status", "advice", "wrong_advice"),
    [
        (Reply("Too Many Requests", 429), "rate_limited", "`pass_ip`", "search.formats"),
        (Reply("", 429, {"Retry-After": "7"}), "rate_limited", "7 s", "pass_ip"),
        (Reply(OWN_403, 403), "not_configured", "`search.formats`", "proxy"),
        (Reply(PROXY_403, 403), "blocked", "proxy", "search.formats"),
        (Reply("Forbidden", 403), "not_configured", "check any proxy", "pass_ip"),
        (Reply("", 404), "not_configured", "AGENTWEBSEARCH_SEARXNG_URL", "search.formats"),
        (Reply("<h1>SearXNG</h1>"), "unrecognized", "instead of JSON", "search.formats"),
    ],
)
def test_each_refusal_has_its_own_remedy(make_search, engines, answer, status, advice, wrong_advice):
    engines["searxng"].answer = answer
    (report,) = make_search("searxng", urls={"searxng": engines.url("/searxng")})().engines
    assert (report.status, advice in report.detail, wrong_advice in report.detail) == (status, True, False)


def test_a_login_in_the_address_is_sent_and_never_shown(with_login):
    search = with_login("me:p%40ss%2Fé@")
    assert len(search().results) == 10
    (response,) = search.searcher.probe("searxng", Deadline(30)).responses
    assert "@" not in response.url


@pytest.mark.parametrize(("login", "words"), [("", "asks for a user name"), ("me:hush@", "rejected the user name")])
def test_a_missing_or_wrong_login_says_where_it_goes(with_login, login, words):
    response = with_login(login)()
    assert response.engines[0].status == "login_required"
    assert all(part in response.engines[0].detail for part in (words, "https://USER:PASSWORD@HOST"))
    assert "hush" not in str(response)


def test_the_login_does_not_follow_a_redirect_to_another_origin(make_search, engines, site):
    engines["searxng"].answer = redirect(site.url("/search"))
    make_search("searxng", urls={"searxng": f"http://me:hush@{engines.address}/searxng"}, allow_hosts=site.address)()
    assert [visit.headers["Authorization"] for visit in site.visits] == [None]
