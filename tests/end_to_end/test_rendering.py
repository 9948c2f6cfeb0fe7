"""What real Chromium makes of pages, well-behaved or not."""

import json

import pytest

from support import pages
from support.pages import article, paragraphs, scripted
from support.web import Reply, json_reply, redirect

pytestmark = pytest.mark.browser

FIRST = paragraphs()[0]


def rendered(site, read, html, **options):
    site["/"] = html
    return read(site.url(), backend="headless_browser", **options)


@pytest.mark.parametrize(
    "script",
    [
        "setTimeout(show, 2000)",
        "fetch('/data').then(show)",
        "show(); setInterval(() => fetch('/poll'), 60)",
        "show(); fetch('/long-poll')",
        "show(); setInterval(() => { document.querySelector('h1').textContent = Date.now(); }, 20)",
        "alert('a'); confirm('b'); prompt('c'); onbeforeunload = () => 'd'; show()",
        "for (let n = 0; n < 20; n++) open('/popup'); show()",
        "show(); location.assign('/file')",
        "show(); location.assign('/nothing')",
        "show(); Object.assign(document.createElement('a'), {href: '/file', download: 'a.zip'}).click()",
        "show(); getComputedStyle = JSON.stringify = Array.prototype.push = null",
    ],
)
def test_the_article_comes_whatever_else_the_page_does(site, read, script):
    site["/data"] = Reply("{}", delay=1.5)
    site["/poll"] = json_reply({})
    site["/long-poll"] = Reply("{}", delay=100)
    site["/file"] = Reply(b"PK\x03\x04", headers={"Content-Disposition": "attachment"}, content_type="application/zip")
    site["/nothing"] = Reply(status=204)
    page = rendered(site, read, scripted(script))
    assert (page.status, page.backend, page.final_url) == ("ok", "headless_browser", site.url())
    assert FIRST in page.content
    assert "/popup" not in site.paths
    assert "long-poll" not in script or "still unanswered" in page.detail


@pytest.mark.every_version
def test_a_script_redirect_is_followed(site, read):
    site["/there"] = article()
    assert rendered(site, read, scripted("location.replace('/there')")).final_url == site.url("/there")


def test_shadow_trees_are_read_in_place(site, read):
    script = "show(); root.attachShadow({mode: 'open'}).innerHTML = '<p>From the shadow, ahead.</p><slot></slot>'"
    content = rendered(site, read, scripted(script), extractor="full").content
    assert content.index("From the shadow") < content.index(FIRST)


@pytest.mark.parametrize(
    "rule",
    [
        "display: none",
        "visibility: hidden",
        "font-size: 0",
        "color: transparent",
        "opacity: 0",
        "color: #fefefe",
        "color: navy; background: navy",
        "transform: scale(0)",
        "clip-path: inset(50%)",
        "height: 0; overflow: hidden",
        "position: absolute; left: -9999px",
    ],
)
def test_text_that_a_style_sheet_hides_is_left_out(site, read, rule):
    site["/a.css"] = Reply(f"p.odd {{ {rule} }}", content_type="text/css")
    html = article(head='<link rel="stylesheet" href="/a.css">').replace(
        "</h1>", '</h1><p class="odd">Unseen words.</p>'
    )
    page = rendered(site, read, html, extractor="full")
    assert FIRST in page.content
    assert "Unseen" not in page.content


@pytest.mark.parametrize(
    "rule", ["div { background: navy }", "div { background: url(/sea.png) }", "p { position: relative }"]
)
def test_white_text_stays_unless_white_is_known_to_be_behind_it(site, read, rule):
    white = '<div><p style="color: white">Light words.</p></div>'
    html = article(head=f"<style>{rule}</style>").replace("</h1>", f"</h1>{white}")
    assert "Light words." in rendered(site, read, html, extractor="full").content


def test_code_keeps_its_shape(site, read):
    code = 'def f():\n    if a < b:\n        return "&amp;"'
    script = f"show(); root.firstChild.appendChild(document.createElement('pre')).textContent = {json.dumps(code)}"
    assert code in rendered(site, read, scripted(script)).content


def test_a_legacy_encoding_is_read(site, read):
    html = article("Grüße").replace("utf-8", "windows-1252").encode("cp1252")
    assert rendered(site, read, Reply(html, content_type="text/html")).title == "Grüße"


def test_images_media_and_fonts_are_not_fetched(site, read):
    extra = (
        '<img src="/i.png"><video src="/v.mp4" autoplay></video>'
        "<style>@font-face { font-family: f; src: url(/f.woff) } body { font-family: f }</style>"
    )
    assert rendered(site, read, article(extra=extra)).status == "ok"
    assert site.paths == ["/"]


def test_each_page_has_a_fresh_context(site, read):
    site["/set"] = redirect("/", **{"Set-Cookie": "seen=1"})
    site["/"] = scripted("if (!localStorage.seen) show(); localStorage.seen = 1")
    assert [read(site.url(path), backend="headless_browser").status for path in ("/set", "/")] == ["ok", "ok"]
    assert [visit.headers["Cookie"] for visit in site.visits] == [None, "seen=1", None]


def test_a_site_that_wants_a_password_gets_nothing(site, read):
    page = rendered(site, read, Reply("Who?", 401, {"WWW-Authenticate": 'Basic realm="a"'}))
    assert page.status == "login_required"
    assert not any("authorization" in name.lower() for visit in site.visits for name in visit.headers)


def test_a_challenge_is_judged_before_its_scripts_run(site, read):
    assert rendered(site, read, pages.SELF_CLEARING_CHALLENGE).status == "captcha"
    assert site.paths == ["/"]


def test_a_challenge_that_a_script_leads_to_is_not_run(site, read):
    site["/check"] = pages.SELF_CLEARING_CHALLENGE
    assert rendered(site, read, scripted("location.assign('/check')")).status == "captcha"
    assert site.paths == ["/", "/check"]


# Its text never settles, so a reader that judged it only after waiting for that would stay until it clears.
NAVIGATES_LATER = """
    const note = root.appendChild(document.createElement('p'));
    setInterval(() => { note.textContent = '.'.repeat(4 + note.textContent.length % 40); }, 100);
    setTimeout(() => location.assign('/answer'), 5000);
"""


@pytest.mark.parametrize("answer", ["fetch('/answer')", NAVIGATES_LATER], ids=["fetch", "navigation"])
def test_a_challenge_that_a_script_draws_is_left_at_once(site, read, answer):
    challenge = "<h1>Verify you are human</h1><p>Checking your browser before you continue.</p>"
    site["/app.js"] = Reply(f"root.innerHTML = '{challenge}'; {answer}", content_type="text/javascript")
    assert rendered(site, read, '<div id="root"></div><script src="/app.js"></script>').status == "captcha"
    assert "/answer" not in site.paths


def test_an_endless_script_leaves_what_was_there(site, read):
    page = rendered(site, read, scripted("show(); while (true);"))
    assert page.status == "partial"
    assert FIRST in page.content


@pytest.mark.parametrize("eat", ["new Array(1e6).fill(0.5)", "new Uint8Array(1e8).fill(1)"])
def test_a_page_that_eats_memory_costs_only_itself(site, read, eat):
    page = rendered(site, read, scripted(f"const kept = []; while (true) kept.push({eat});"))
    assert page.status in ("unavailable", "timeout", "partial")  # On a slow machine, time runs out before memory.
    assert rendered(site, read, pages.SCRIPT_ONLY).status == "ok"


def test_a_page_that_never_fills_says_so(site, read):
    page = rendered(site, read, scripted(""), timeout=6)
    assert page.status in ("partial", "needs_javascript")
