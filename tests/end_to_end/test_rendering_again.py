"""What is saved on a site that is known to need the browser, and what must not be."""

import pytest

from support import pages
from support.pages import SCRIPT_ONLY, article, scripted
from support.web import Reply, Site, json_reply

pytestmark = pytest.mark.browser


@pytest.fixture
def known(site, read):
    """A site of which one page has been rendered."""
    site["/first"] = SCRIPT_ONLY
    assert read(site.url("/first")).status == "ok"
    assert site.paths == ["/first", "/first"]
    site.visits.clear()
    return site


def is_from_browser(visit):
    return "Chrome" in visit.headers["User-Agent"]


def test_a_further_page_is_asked_for_once_and_keeps_its_cookies_and_fragment(known, read):
    script = "fetch('/api/data').then(() => location.hash === '#/b' && !document.cookie && show())"
    known["/a/next"] = Reply(scripted(script), headers={"Set-Cookie": "token=1; Path=/; HttpOnly"})
    known["/api/data"] = json_reply({})
    page = read(known.url("/a/next#/b"))
    assert (page.status, page.backend) == ("ok", "headless_browser")
    assert [(visit.path, visit.headers["Cookie"]) for visit in known.visits] == [
        ("/a/next", None),
        ("/api/data", "token=1"),
    ]


@pytest.mark.parametrize("cookie", ["__Host-a=1; Path=/", "a=1; Path=b", "a=" + "1" * 5000], ids=len)
def test_a_cookie_that_chromium_refuses_does_not_cost_the_page(known, read, cookie):
    known["/next"] = Reply(SCRIPT_ONLY, headers={"Set-Cookie": cookie})
    assert (read(known.url("/next")).status, known.paths) == ("ok", ["/next"])


@pytest.mark.parametrize(
    ("answer", "status"),
    [(article(), "ok"), (json_reply({"tide": "high"}), "ok"), (pages.SELF_CLEARING_CHALLENGE, "captcha")],
    ids=["static", "json", "challenge"],
)
def test_what_needs_no_browser_or_may_have_none_still_meets_none(known, read, answer, status):
    known["/next"] = answer
    page = read(known.url("/next"))
    assert (page.status, page.backend, known.paths) == (status, "direct", ["/next"])


def test_a_site_that_sends_the_browser_other_markup_is_asked_by_the_browser_each_time(site, read):
    site["*"] = lambda visit: SCRIPT_ONLY if is_from_browser(visit) else "<div id=root></div><script></script>"
    assert [read(site.url(path)).status for path in ("/a", "/b")] == ["ok", "ok"]


def test_the_browser_asks_itself_if_our_copy_does_not_work(known, read):
    known["/next"] = lambda visit: scripted("show()" if is_from_browser(visit) else "")
    assert read(known.url("/next")).status == "ok"


def test_pages_of_one_site_share_cookies_for_one_call_alone(site, client):
    site["/set"] = scripted("document.cookie = 'seen=1'; fetch('/wait').then(show)")
    site["/get"] = scripted("setInterval(() => document.cookie && !root.firstElementChild && show(), 50)")
    site["/wait"], site["/later"] = json_reply({}), SCRIPT_ONLY
    both = client.read([site.url("/get"), site.url("/set")], backend="headless_browser").pages
    assert [page.status for page in both] == ["ok", "ok"]
    assert client.read(site.url("/later"), backend="headless_browser").pages[0].status == "ok"
    assert site.visits[-1].headers["Cookie"] is None


def test_pages_of_different_sites_share_nothing(site, make_client):
    with Site() as other:
        site["/"] = scripted("document.cookie = 'seen=1'; fetch('/wait').then(show)")
        site["/wait"], site["/look"] = Reply("{}", delay=1.5), SCRIPT_ONLY
        other["/"] = scripted(f"setTimeout(() => location.assign('{site.url('/look')}'), 700)")
        urls = [site.url(), other.url().replace("127.0.0.1", "localhost")]
        make_client(allow_hosts="127.0.0.1,localhost").read(urls, backend="headless_browser")
    assert [visit.headers["Cookie"] for visit in site.visits if visit.path == "/look"] == [None]


def test_a_tab_that_is_used_again_shows_only_its_own_page(site, client):
    leaves = "onpagehide = () => location.assign('/elsewhere'); onbeforeunload = () => 'Stay'"
    site["*"] = lambda visit: scripted(f"show(); {leaves}", title=f"Page {visit.path[1:]}")
    read = client.read([site.url(f"/{number}") for number in range(8)], backend="headless_browser", timeout=100).pages
    assert [(page.status, page.title) for page in read] == [("ok", f"Page {number}") for number in range(8)]
