"""Challenges that clear themselves, apps, and pages that are partly there. All pages are synthetic."""

import pytest

from support.pages import article, paragraphs
from support.walls import BUNDLE, FOOTER, NAVIGATION, framed, page, prose, verdict

BANNER = '<div class="cookie-banner"><p>We use cookies to measure our audience.</p><button>Accept all</button></div>'
REVEAL = "<script>document.getElementById('story').hidden = false</script>"

CHALLENGES = {
    "cookie and reload": "<script>document.cookie = 'pass=' + 6 * 7; location.reload()</script>",
    "post and reload": "<p>One moment…</p><script>fetch('/a', {method: 'POST'}).then(() => location.reload())</script>",
    "form": '<form method="post"><input type="hidden" name="a"></form>'
    "<script>document.forms[0].a.value = btoa(6 * 7); document.forms[0].submit()</script>",
    "in a slot": '<div id="app"></div><script>document.cookie = "k=" + sha256(seed); location.reload()</script>',
    "unknown language": "<p>Hinkoa hetki, tarkistamme jotakin ennen kuin pääset eteenpäin.</p>"
    "<script>document.cookie = 'k=' + md5(seed); location.reload()</script>",
    "named script": '<script src="/guard/challenge.js"></script>',
    "widget": '<h1>harbour.example</h1><form><div class="cf-turnstile"></div></form>',
    "noscript": f"<noscript>Turn on JavaScript so we can verify that you're not a robot.</noscript>{BUNDLE}",
    "refresh": '<meta http-equiv="refresh" content="0; url=/captcha/?r=1">',
}
SHELLS = {
    "empty root": f'<div id="root"></div>{BUNDLE}',
    "noscript": f'<noscript>You need to enable JavaScript to run this app.</noscript><div id="x">Harbour</div>{BUNDLE}',
    "loading": f'<div id="app">Loading…</div>{BUNDLE}',
    "just a moment": f'<div id="app">Just a moment…</div>{BUNDLE}',
    "inline app": '<div id="x"></div><script>fetch("/api", {method: "POST"}).then(r => x.innerHTML = r)</script>',
    "stores a preference": f'<div id="root"></div>{BUNDLE}'
    "<script>function choose(l) { document.cookie = 'lang=' + l; location.reload() }</script>",
    "cookie banner": f'<div id="root"></div>{BANNER}{BUNDLE}',
    "only a request": "<p>Bitte aktivieren Sie JavaScript.</p>",
}
PARTIAL = {
    "hidden article": page(f'<p>Loading…</p><article id="story" hidden>{prose(paragraphs())}</article>{REVEAL}'),
    "skeleton": framed(
        f'<h1>Tides</h1><p class="skeleton"></p><section id="story" hidden>{prose(paragraphs())}</section>{REVEAL}'
    ),
    "empty slot": page(f'{NAVIGATION}<main id="content"></main>{FOOTER}{BUNDLE}'),
    "slot under a heading": framed(f'<h1>Tides</h1><div id="content"></div>{BUNDLE}'),
    "loading line": framed(f"<h1>潮汐</h1><p>正在加载...</p>{BUNDLE}"),
}
COMPLETE = {
    "one line with analytics": page(f"<p>High water is at 06:12.</p>{BUNDLE}"),
    "short in a frame": framed(f"<h1>Closed</h1><p>Back on Monday.</p>{BUNDLE}"),
    "short with a portal": page(f'<h1>Closed</h1><p>Back on Monday.</p><div id="modal-root"></div>{BUNDLE}'),
    "list of links": framed("".join(f'<p><a href="/{n}">Table {n}</a></p>' for n in range(9)) + BUNDLE),
    "comments loading": article(extra=f"<p>Loading comments…</p>{BUNDLE}"),
    "short, comments loading": framed(f"<h1>Closed</h1><p>Back on Monday.</p><p>Loading comments…</p>{BUNDLE}"),
    "short, noscript for comments": framed(
        f"<h1>Closed</h1><p>Back on Monday.</p><noscript>Enable JavaScript to view the comments.</noscript>{BUNDLE}"
    ),
    "hidden text beside a line": page(f"<p>High at six.</p><section hidden>{prose(paragraphs())}</section>{BUNDLE}"),
    "language switch": page(
        "<h1>Tides</h1><p>High at six.</p>"
        "<script>function choose(l) { document.cookie = 'lang=' + l; location.reload() }</script>"
    ),
    "signpost": page(BUNDLE, head='<meta http-equiv="refresh" content="0; url=/new">'),
}


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_is_known_before_its_scripts_run(name):
    found = verdict(page(CHALLENGES[name]))
    assert (found.status, found.browser_may_help) == ("captcha", False)


@pytest.mark.parametrize("name", SHELLS)
def test_an_app_shell_needs_a_browser(name):
    found = verdict(page(SHELLS[name]))
    assert (found.status, found.browser_may_help) == ("needs_javascript", True)


@pytest.mark.parametrize("name", PARTIAL)
def test_a_page_that_is_partly_there_needs_a_browser(name):
    found = verdict(PARTIAL[name])
    assert (found.status, found.browser_may_help) == ("partial", True)


@pytest.mark.parametrize("rendered", [False, True])
@pytest.mark.parametrize("name", COMPLETE)
def test_a_short_page_is_just_short(name, rendered):
    assert verdict(COMPLETE[name], rendered=rendered).detail is None


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (page(SHELLS["empty root"]), "needs_javascript"),
        (page(SHELLS["cookie banner"]), "needs_javascript"),
        (page(SHELLS["loading"]), "partial"),
        (PARTIAL["empty slot"], "partial"),
    ],
)
def test_a_page_still_unfinished_after_rendering_says_so(html, expected):
    found = verdict(html, rendered=True)
    assert found.status == expected
    assert "after its scripts ran" in found.detail
    assert "headless_browser" not in found.detail


LIBRARIES = "".join(f'<script src="/assets/{number}.js"></script>' for number in range(8))


def test_a_challenge_in_an_unknown_language_is_no_app():
    check = '<div class="captcha"><p>Hatua moja zaidi</p><p>Tatua fumbo hili ili kuendelea</p></div>'
    found = verdict(page(f'{check}{LIBRARIES}<script src="https://challenges.example/api.js"></script>'))
    assert (found.status, found.browser_may_help) == ("captcha", False)


def test_a_vendors_challenge_that_only_asks_for_scripts_is_no_app():
    script = '<script>window["bobcmn"] = "1"</script><script src="/TSPD/1"></script>'
    assert verdict(page(f"{script}<p>Please enable JavaScript to view this page.</p>")).status == "captcha"


def test_a_dormant_vendor_mark_in_an_app_is_no_challenge():
    html = page(f'<div id="root"></div><div id="sec-if-cpt-container" hidden></div>{LIBRARIES}')
    assert verdict(html).status == "needs_javascript"


def test_content_in_a_wrapper_named_for_a_menu_is_content():
    text = prose(f"Berth {number} takes boats of up to twelve metres, and has water and power." for number in range(8))
    html = page(f'{NAVIGATION * 9}<div class="row-offcanvas">{text}</div>{FOOTER}<script>{"let a;" * 9000}</script>')
    assert verdict(html).status == "ok"


def test_a_dialog_that_an_app_keeps_ready_is_no_wall():
    dialog = '<div class="modal"><p>Your session has expired, please log in again.</p></div>'
    assert verdict(page(f'<div id="root"></div>{dialog}{FOOTER}{BUNDLE}')).status == "needs_javascript"
