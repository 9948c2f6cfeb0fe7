"""The ways in which styles hide text are the same on a page, in Markdown and in a feed."""

from xml.sax.saxutils import escape

import pytest

import agentwebsearch
from agentwebsearch import extract
from agentwebsearch.core.text import visible
from support.pages import article

WORDS = "Spring tides follow the new moon"
LINK = '<link rel="stylesheet" href="/site.css">'


def on_a_page(markup, head=""):
    page = article(head=head).replace("</article>", f"{markup}</article>")
    return agentwebsearch.extract(page, extractor="full")


def in_markdown(markup):
    return agentwebsearch.extract(f"# Tides\n\n{markup}\n\nThe end.", headers={"content-type": "text/markdown"})


def in_a_feed(markup, title="Tides"):
    entry = f"<item><title>{escape(title)}</title><description>{escape(markup)}&lt;p>The end.</description></item>"
    feed = f'<rss version="2.0"><channel><title>Harbour</title>{entry}</channel></rss>'
    return agentwebsearch.extract(feed, headers={"content-type": "application/rss+xml"})


everywhere = pytest.mark.parametrize("read", [on_a_page, in_markdown, in_a_feed])


@everywhere
@pytest.mark.parametrize(
    "style",
    [
        "display:none!important;display:block",
        r"display:n\6f ne",
        "OPACITY: .01",
        "filter:opacity(0)",
        "content-visibility:hidden",
        "font:0/0 a",
        "font-size:.1px",
        "scale:0",
        "transform:rotate(3deg) scale(0.001)",
        "transform:translateX(-9999px)",
        "position:fixed;left:-200vw",
        "clip-path:circle(0)",
        "max-width:0;overflow:clip",
        "text-indent:100%;white-space:nowrap;overflow:hidden",
        "color:rgba(0,0,0,0)",
        "color:White;background-color:#FFF",
        "color:#fefefe;background:rgb(255 255 255)",
    ],
)
def test_inline_styles(read, style):
    page = read(f'<P STYLE="{style}">{WORDS}</P>')
    assert WORDS not in page.content
    assert page.hidden_chars >= len(WORDS)


@everywhere
@pytest.mark.parametrize(
    ("rules", "markup"),
    [
        ("P.a{display:none}", "<p class=a>{}</p><p class=b>Shown</p>"),
        ("[data-note='a, b']{display:none}", "<p data-note='a, b'>{}</p><p data-note=a>Shown</p>"),
        (".a + p{font-size:0}", "<div><h2 class=a>Tides</h2><p>{}</p><p>Shown</p></div>"),
        (".a ~ span{opacity:0}", "<div><span>Shown</span><b class=a>or</b><i>not</i><span>{}</span></div>"),
        (".a > *{display:none}", "<div class=a>Shown<p>{}</p></div>"),
        (".a p:nth-child(2){display:none}", "<div class=a><p>Shown</p><p>{}</p></div>"),
        (".a p:not(.b, .c){display:none}", "<div class=a><p class=c>Shown</p><p>{}</p></div>"),
        (":is(.a, .b){visibility:hidden}", "<p class=b>{}</p><p>Shown</p>"),
        ("aside{display:none}", "<aside>{}</aside><p>Shown</p>"),
        (".a{height:0;overflow:hidden}", "<p class=a>{}</p><p>Shown</p>"),
        (".a{background:navy} .b{color:#000080}", "<div class=a><p class=b>{}</p><p>Shown</p></div>"),
        (".a{font-size:0} .b{font-size:1rem}", "<div class=a><div>{}</div><div class=b>Shown</div></div>"),
        ("", "<div style='background:#123'><p style='color:#123'><b>{}</b></p><p>Shown</p></div>"),
        ("", "<table bgcolor=ffffff><tr><td>Shown <font color=white>{}</font></td></tr></table>"),
        ("", "<div style='color:#fff;background:#fff'><p>{}</p><p style='color:red'>Shown</p></div>"),
    ],
)
def test_selectors_and_inheritance(read, rules, markup):
    content = read(f"<style>{rules}</style>{markup.format(WORDS)}").content
    assert WORDS not in content
    assert "Shown" in content


@everywhere
@pytest.mark.parametrize(
    ("rules", "markup"),
    [
        (".a:hover p{display:none}", "<div class=a><p>{}</p></div>"),
        (".a::after{display:none}", "<p class=a>{}</p>"),
        (".a{color:red; p{display:none}}", "<p>{}</p>"),
        ("[v-cloak]{display:none}", "<p v-cloak>{}</p>"),
        ("body:not(.loaded) .a{display:none}", "<p class=a>{}</p>"),
        (".a:nth-child(n+2){display:none}", "<div><p class=a>First</p><p class=a>{}</p></div>"),
        (".a > *{display:none} .a > [open]{display:block}", "<div class=a><p open>{}</p></div>"),
        (".a{color:#fff;background:#fff} p.a{background:navy}", "<p class=a>{}</p>"),
        (".a{color:transparent} .b{background-clip:text}", "<p class='a b'>{}</p>"),
        ("", "<div style='background:#fff url(sea.jpg)'><p style='color:#fff'>{}</p></div>"),
        ("", "<div style='background:#fff'><img src=a.jpg><p style='color:#fff;position:absolute'>{}</p></div>"),
        ("", "<div style='background:#fff'><div class=hero><p style='color:#fff'>{}</p></div></div>"),
        ("", "<p style='color:#fff;background:#fff'><a href=/tides>{}</a></p>"),
        ("", "<p style='color:#fff;background:#fff;text-shadow:0 0 2px #000'>{}</p>"),
        ("", "<p style='color:#ccc;background:#fff;opacity:0.5;font-size:0.8em'>{}</p>"),
        ("", "<div role=tabpanel hidden><p>{}</p></div>"),
    ],
)
def test_what_may_be_seen_stays(read, rules, markup):
    assert WORDS in read(f"<style>{rules}</style>{markup.format(WORDS)}").content


def test_white_text_goes_only_where_the_page_is_known_to_be_white():
    white = f"<p style='color:white'>{WORDS}</p>"
    assert WORDS not in on_a_page(white).content
    assert WORDS in on_a_page(white, LINK).content
    assert WORDS in on_a_page(white, "<style>@import 'site.css';</style>").content
    assert WORDS in on_a_page(white, "<style>body{background:var(--sea)}</style>").content
    assert WORDS in in_markdown(white).content
    assert WORDS in in_a_feed(white).content
    assert WORDS not in on_a_page(f"<div style='background:#fff'>{white}</div>", LINK).content


def test_a_linked_sheet_may_undo_a_rule_for_a_whole_tag():
    assert WORDS in on_a_page(f"<section>{WORDS}</section>", f"{LINK}<style>section{{display:none}}</style>").content


def test_a_title_in_a_feed():
    page = in_a_feed("", f'Tides<span style="display:none"> {WORDS}</span> &amp; <b>winds</b>')
    assert "## Tides & winds" in page.content
    assert WORDS not in page.content


@pytest.mark.parametrize(
    "hidden",
    [
        f"<div hidden>\n\n{WORDS}\n\n```\ncode\n```\n\n<div>More</div>\n\n</div>",
        f'<p title="a > b" class="sr-only">{WORDS}</p>',
        f'<p style="display:none">{WORDS}',
        f'<img hidden alt="{WORDS}" src="a.png">',
    ],
)
def test_markdown_around_a_hidden_element_stays_as_written(hidden):
    page = in_markdown(hidden)
    assert (page.content, page.hidden_chars) == ("# Tides\n\nThe end.", len(hidden))


@pytest.mark.parametrize(
    "markup",
    [
        "Write `<p hidden>text</p>`, or open a <div hidden> and close it.",
        '```html\n<style>p{display:none}</style>\n<p class="hidden">text</p>\n```\n\n<p class="a">Shown</p>',
        '<p class="a">Steps</p>\n\n1. Run:\n   ```sh\n   go\n   ```\n2. Wait.',
        '<Dialog class="wide">\n  <Title>The hidden cost</Title>\n</Dialog>',
    ],
)
def test_markdown_that_only_speaks_of_hiding_stays(markup):
    assert markup in in_markdown(markup).content


def test_variation_selectors_that_select_nothing_go():
    message = "".join(chr(0xE0100 + byte) for byte in b"unseen")
    assert visible(f"🙂{message} a\ufe01b\U000e0101") == "🙂 ab"
    assert visible("1\ufe0f\u20e3 葛\U000e0100 ☀\ufe0e") == "1\ufe0f\u20e3 葛\U000e0100 ☀\ufe0e"


@pytest.mark.parametrize(("rule", "is_shown"), [("display:none", True), ("opacity:0", False), ("font-size:0", False)])
def test_an_inline_display_overrides_only_display(rule, is_shown):
    markup = f'<style>.x{{{rule}}}</style><main><p>Slack water.</p><p class="x" style="display:block">Neap tide</p>'
    assert ("Neap tide" in extract(markup, extractor="full").content) == is_shown
