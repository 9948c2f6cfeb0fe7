"""Text that the browser shows outside the page's own tree is read in its place, under the same rules."""

import html
import json

import pytest

from agentwebsearch.fetching.browser import sessions
from support import pages
from support.pages import article, paragraphs
from support.web import Reply, Site, redirect

pytestmark = pytest.mark.browser

OWN, FRAMED = paragraphs(), paragraphs(2, seed=1)
STORY = "<!doctype html><title>Story</title>" + "".join(f"<p>{text}</p>" for text in FRAMED)
HIDING = ["display: none", "color: #fff", "font-size: 0", "opacity: 0", "position: absolute; left: -9999px"]
UNSEEN = "".join(f"<style>.u{n} {{ {rule} }}</style><p class=u{n}>Unseen words.</p>" for n, rule in enumerate(HIDING))


@pytest.fixture
def other():
    with Site() as other:
        # Another name makes it another site.
        other.origin = other.origin.replace("127.0.0.1", "localhost")
        yield other


@pytest.fixture(scope="module")
def allowed_hosts():
    return "127.0.0.1,localhost"


def frame(src, attributes="width=800 height=600"):
    return f'<iframe src="{src}" {attributes}></iframe>'


def rendered(site, read, middle, **options):
    site["/"] = article().replace(f"<p>{OWN[3]}", f"{middle}<p>{OWN[3]}")
    return read(site.url(), backend="headless_browser", **options)


def is_in_place(text, page):
    return page.content.index(OWN[2]) < page.content.index(text) < page.content.index(OWN[3])


@pytest.mark.parametrize(
    "kind", ["same site", "other site", "sandboxed", "no scripts", "redirected", "nested", "written", "drawn"]
)
def test_a_frame_is_read_in_its_place(site, other, read, kind):
    site["/story"] = other["/story"] = STORY
    site["/moved"], site["/outer"] = redirect(other.url("/story")), frame(other.url("/story"))
    other["/app"] = (
        "<div id=root></div><script>fetch('/story').then(async r => root.innerHTML = await r.text())</script>"
    )
    markup = {
        "same site": frame("/story"),
        "other site": frame(other.url("/story")),
        "sandboxed": frame(other.url("/app"), "sandbox='allow-scripts allow-same-origin' width=800 height=600"),
        "no scripts": frame("/story", "sandbox width=800 height=600"),
        "redirected": frame("/moved"),
        "nested": frame("/outer"),
        "written": f'<iframe srcdoc="{html.escape(STORY)}" width=800 height=600></iframe>',
        "drawn": frame(other.url("/app")),
    }
    page = rendered(site, read, markup[kind])
    assert (page.status, page.title) == ("ok", "Tides")
    assert is_in_place(FRAMED[1], page)


def test_frames_of_two_sites_within_each_other_are_read(site, other, read):
    site["/story"], other["/outer"] = STORY, frame("/middle")
    other["/middle"] = frame(site.url("/story"))
    assert is_in_place(FRAMED[1], rendered(site, read, frame(other.url("/outer"))))


def test_another_sites_frame_has_its_own_process_and_the_same_rules(site, other, read, monkeypatch):
    isolated, start = [], sessions._start
    monkeypatch.setattr(sessions, "_start", lambda session: isolated.append(session) or start(session))
    other["/story"] = STORY + frame("/ads/a") + "<link rel=preload as=image href=/picture>"
    rendered(site, read, frame(other.url("/story")))
    assert (len(isolated), other.paths) == (1, ["/story"])


def test_a_frame_that_spins_does_not_cost_the_page_its_text(site, other, read):
    other["/story"] = "<p>Busy.</p><script>for (;;);</script>"
    drawn = f"<p id=late></p><script>late.textContent = {json.dumps(FRAMED[0])}</script>"
    page = rendered(site, read, drawn + frame(other.url("/story")))
    assert page.status == "partial"
    assert FRAMED[0] in page.content


def test_the_browsers_error_page_is_no_text_of_a_frame(site, other, read):
    other["/story"] = Reply(STORY, headers={"X-Frame-Options": "DENY"})
    page = rendered(site, read, frame(other.url("/story")), extractor="full")
    assert f"{OWN[2]}\n\n[Embedded content]({other.url('/story')})\n\n{OWN[3]}" in page.content


def test_a_frameset_is_read(site, read):
    site["/"], site["/story"] = '<frameset cols="100%"><frame src="/story"></frameset>', STORY
    assert FRAMED[1] in read(site.url(), backend="headless_browser").content


def test_links_in_a_frame_lead_where_they_did(site, other, read):
    other["/a/story"] = STORY.replace("</p>", ' See <a href="chart">the chart</a>.</p>')
    assert f"[the chart]({other.url('/a/chart')})" in rendered(site, read, frame(other.url("/a/story"))).content


def test_advertising_tracking_and_players_are_not_loaded(site, other, read):
    other["*"] = STORY
    unwanted = [
        frame(other.url("/a"), "width=1 height=1"),
        frame(other.url("/b"), "style=display:none"),
        frame(other.url("/c"), "width=300 height=250"),
        frame(other.url("/ads/d")),
        f"<div class=ad-slot>{frame(other.url('/e'))}</div>",
        frame(other.url("/f"), "width=800 height=450 allow=autoplay"),
        frame(other.url("/g"), "style='position: fixed; right: 0; bottom: 0; width: 350px; height: 500px'"),
        frame(other.url("/recaptcha/anchor")),
    ]
    page = rendered(site, read, "".join(unwanted), extractor="full")
    assert (page.status, other.paths) == ("ok", [])


def test_a_frame_cannot_reach_what_the_guard_forbids(site, make_client):
    with Site() as forbidden:
        forbidden["/"], site["/moved"] = STORY, redirect(forbidden.url())
        site["/"] = article(extra=frame(forbidden.url()) + frame("/moved"))
        page = make_client(allow_hosts=site.address).read(site.url(), backend="headless_browser").pages[0]
    assert OWN[0] in page.content
    assert forbidden.connections == 0


SHELL = '<div id="root"></div><script src="/app.js"></script>'


@pytest.mark.parametrize("wall", [pages.SELF_CLEARING_CHALLENGE, SHELL], ids=["sent", "drawn"])
@pytest.mark.parametrize("is_the_content", [True, False])
def test_a_challenge_in_a_frame_is_neither_run_nor_read(site, other, read, wall, is_the_content):
    challenge = "<h1>Verify you are human</h1><p>Checking your browser before you continue.</p>"
    other["/story"] = wall
    other["/app.js"] = Reply(f"root.innerHTML = '{challenge}'; fetch('/answer')", content_type="text/javascript")
    markup = frame(other.url("/story"))
    site["/"] = f"<h1>Tides</h1>{markup}" if is_the_content else article().replace("</h1>", f"</h1>{markup}")
    page = read(site.url(), backend="headless_browser")
    assert page.status == ("captcha" if is_the_content else "ok")
    assert "Checking" not in page.content
    assert other.url("/story") in f"{page.content} {page.detail}"
    assert [path for path in other.paths if path != "/app.js"] == ["/story"]


@pytest.mark.parametrize("leads_home", [False, True])
def test_a_frame_that_moves_on_by_script_is_followed(site, other, read, leads_home):
    site["/story"] = other["/story"] = STORY
    other["/hop"] = SHELL
    target = (site if leads_home else other).url("/story#top")
    other["/app.js"] = Reply(f"location = '{target}'", content_type="text/javascript")
    assert is_in_place(FRAMED[1], rendered(site, read, frame(other.url("/hop"))))


def test_a_frame_that_draws_a_challenge_may_not_move_on(site, other, read):
    challenge = "<h1>Verify you are human</h1><p>Checking your browser before you continue.</p>"
    other["/story"] = SHELL
    other["/app.js"] = Reply(f"root.innerHTML = '{challenge}'; location = '/answer'", content_type="text/javascript")
    page = rendered(site, read, frame(other.url("/story")))
    assert (page.status, other.paths) == ("ok", ["/story", "/app.js"])


def test_hidden_text_stays_out_of_a_frame(site, other, read):
    other["/story"], other["/whole"] = STORY + UNSEEN, "<p>Unseen words, all of them.</p>"
    markup = frame(other.url("/story")) + f"<div style='opacity: 0'>{frame(other.url('/whole'))}</div>"
    page = rendered(site, read, markup, extractor="full")
    assert FRAMED[1] in page.content
    assert "Unseen" not in page.content


def test_light_text_in_a_frame_on_a_dark_box_is_kept(site, read):
    site["/story"] = STORY + "<style>p { color: white }</style>"
    assert FRAMED[1] in rendered(site, read, f"<div style='background: navy'>{frame('/story')}</div>").content


def component(name, mode, inside):
    attach = f"this.attachShadow({{mode: '{mode}'}}).innerHTML = {json.dumps(inside)}"
    definition = f"class extends HTMLElement {{ constructor() {{ super(); {attach} }} }}"
    return f"<script>customElements.define('{name}', {definition})</script>"


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_nested_shadow_trees_are_read_with_their_slots_in_order(site, read, mode):
    inner = component("x-inner", mode, f"<p>Second.</p><slot></slot>{UNSEEN}<slot name=none><p>Fourth.</p></slot>")
    outer = "<slot name=top></slot><x-inner><slot></slot></x-inner><slot name=white style='color: #fff'></slot>"
    children = "<p>Third.</p><p slot=top>First.</p><p slot=nowhere>Unseen.</p><p slot=white>Unseen.</p>"
    markup = f"{inner}{component('x-outer', mode, outer)}<x-outer>{children}</x-outer>"
    page = rendered(site, read, markup, extractor="full")
    assert f"{OWN[2]}\n\nFirst.\n\nSecond.\n\nThird.\n\nFourth.\n\n{OWN[3]}" in page.content


def test_a_closed_shadow_tree_in_the_markup_is_read(site, read):
    markup = f"<div><template shadowrootmode=closed><p>{FRAMED[0]}</p></template></div>"
    assert is_in_place(FRAMED[0], rendered(site, read, markup))


def test_a_shadow_tree_inside_a_hidden_paragraph_stays_hidden(site, read):
    markup = component("x-note", "open", "<div>Unseen words.</div>") + "<p hidden><x-note></x-note></p>"
    assert "Unseen" not in rendered(site, read, markup, extractor="full").content


def test_a_closed_tab_is_read_with_its_label_but_without_its_hidden_text(site, read):
    markup = (
        "<style>.off, .odd { display: none }</style>"
        "<div role=tablist><button role=tab>Ebb</button><button role=tab>Flood</button></div>"
        f"<div role=tabpanel><p>{FRAMED[0]}</p></div>"
        f"<div role=tabpanel class=off><p>{FRAMED[1]}</p><p class=odd>Unseen words.</p></div>"
    )
    assert f"**Ebb**\n\n{FRAMED[0]}\n\n**Flood**\n\n{FRAMED[1]}\n\n{OWN[3]}" in rendered(site, read, markup).content
