"""A script that only sends the visitor on counts as a redirect."""

import pytest

from agentwebsearch import extract
from support.pages import article, is_signed, signed
from support.web import Reply

URL = "https://harbour.example/old/page"
PLAIN = [
    'location.replace("/new")',
    "window.location = '/new';",
    'window.top.location.href="\\/n\\u0065w"',
    "document.location.assign(`${location.origin}/new`)",
    "<!--\nself.location = '../new' // moved\n//-->",
    'var target = "/new"\nwindow.location.href = target + location.hash',
    'setTimeout(function () { location.href = "/new"; }, 3000)',
    "window.setTimeout(() => location.replace('/new'), 2 * 1000)",
    """setTimeout("location.href='/new'", 500)""",
    'window.onload = function () { location = "/new" }',
    'document.addEventListener("DOMContentLoaded", () => { location.replace("/new") })',
    'location.replace("/new" + location.search)',
    '(function () { location.replace("/new") })()',
    'function go() { location.replace("/new") }\nsetTimeout(go, 100)',
    'if (window.log) { log("moved") }\nlocation.replace("/new")',
]
NOT_PLAIN = [
    'if (innerWidth < 600) location.replace("/new")',
    'if (innerWidth < 600)\n  location.replace("/new")',
    'if (small) { log(); location = "/new" }',
    'if (large) { stay() } else { location = "/new" }',
    'if (large) stay(); else location = "/new"',
    'small && location.replace("/new")',
    'small ? location.replace("/new") : 0',
    '(function () { if (large) return; location = "/new" })()',
    'function go() { location.replace("/new") }',
    'function go() { location.replace("/new") }\nif (small) go()',
    'button.onclick = () => location.replace("/new")',
    'button.addEventListener("click", function () { location = "/new" })',
    'fetch("/me").then(() => location.replace("/new"))',
    'setTimeout(() => { location = "/new" }, 15 * 60000)',
    'setTimeout(() => { location = "/new" }, sessionLength)',
    'location = "/new/" + language()',
    'var to = "/new"; if (german) to = "/neu"; location = to',
    'var location = "/new"',
    'shop.location = "/new"',
    '// location.replace("/new")',
    """log("location.replace('/new')")""",
    'document.cookie = "seen=1"; location = "/new"',
    'location = "javascript:alert(1)"',
    'location = "#/home"',
]


def hop(script, text="Taking you there."):
    return f"<!doctype html><title>Moved</title><p>{text}</p><script>{script}</script>"


def forwards_to(markup):
    return (extract(markup, url=URL).detail or "").partition("only forwards to ")[2]


@pytest.mark.parametrize("script", PLAIN)
def test_a_plain_redirect_is_known(script):
    assert forwards_to(hop(script)) == "https://harbour.example/new"


@pytest.mark.parametrize("script", NOT_PLAIN)
def test_any_other_script_is_no_redirect(script):
    assert not forwards_to(hop(script))


@pytest.mark.parametrize(
    ("markup", "is_redirect"),
    [
        ("""<body onload="location.href='/new'">""", True),
        ('<script>function go() { location = "/new" }</script><body onload="go()">', True),
        ('<script>location = "/new"</script>', True),
        ('<script nomodule>location = "/new"</script>', False),
        ('<script type="text/plain">location = "/new"</script>', False),
        (article(extra='<script>location = "/new"</script>'), False),
    ],
    ids=["onload", "function on load", "nothing else", "for old browsers", "not run", "on an article"],
)
def test_where_the_script_stands(markup, is_redirect):
    assert bool(forwards_to(markup)) == is_redirect


def test_it_is_followed_without_a_browser(site, client):
    site["/"], site["/new"] = hop(PLAIN[0]), signed("new")
    page = client.read(site.url(), backend="direct").pages[0]
    assert (is_signed(page, "new"), page.final_url) == (True, site.url("/new"))


def test_a_loop_ends(site, client):
    site["/"], site["/new"] = hop(PLAIN[0]), hop('location = "/"')
    page = client.read(site.url()).pages[0]
    assert (page.status, "redirect" in page.detail) == ("unavailable", True)


def test_the_guard_sees_its_target(site, make_site, client):
    other = make_site()
    site["/"] = hop(f'location = "{other.url()}"')
    assert (client.read(site.url()).pages[0].status, other.connections) == ("refused", 0)


@pytest.mark.parametrize("status", [200, 403])
def test_it_is_no_way_out_of_a_challenge(site, client, status):
    site["/"] = Reply(hop(PLAIN[0], "Please verify you are a human to continue."), status)
    assert (client.read(site.url()).pages[0].status, site.paths) == ("captcha", ["/"])
