"""The main content comes back whole, whatever its length and form, and without what stands around it."""

import pytest

from agentwebsearch import extract
from support.pages import COMMENTS, paragraphs

MENU = "".join(f'<li><a href="/{name}">All about {name}</a></li>' for name in ("boats", "ports", "tides", "crews"))
FRAMES = {
    "landmarks": "<header><nav><ul>{menu}</ul></nav></header><main><article><h1>Tides</h1>{inner}</article></main>"
    "{beside}<footer>All rights reserved.</footer>",
    "classes": '<div id="page"><div class="menu"><ul>{menu}</ul></div><div class="post"><h1>Tides</h1>'
    '<div class="entry-content">{inner}</div></div>{beside}<div class="footer">All rights reserved.</div></div>',
    "bare": "<ul>{menu}</ul><div><h1>Tides</h1>{inner}</div>{beside}",
}


@pytest.fixture(params=FRAMES)
def read(request):
    def read(inner, beside="", **options):
        body = FRAMES[request.param].format(menu=MENU, inner=inner, beside=beside)
        page = extract(f"<!doctype html><title>Tides</title><body>{body}", url="https://example.org/tides", **options)
        assert page.status == "ok"
        return page

    return read


def prose(count=6, seed=0):
    return "".join(f"<p>{text}</p>" for text in paragraphs(count, seed))


def missing(wanted, page):
    return [text for text in wanted if text not in page.content]


@pytest.mark.parametrize("extractor", ["auto", "trafilatura"])
@pytest.mark.parametrize("count", [300, 3500])
def test_a_long_article_is_read_to_its_end(read, count, extractor):
    texts = [f"Entry {number}: {text}" for number, text in enumerate(paragraphs(count))]
    page = read("".join(f"<p>{text}</p>" for text in texts), extractor=extractor)
    assert not missing(texts, page)
    assert "All about boats" not in page.content


@pytest.mark.parametrize(
    "entry",
    [
        '<dl><dt>gauge{0}.depth</dt><dd><p>Defaults to {0} m. See <a href="g{0}.html">gauge{0}(1)</a>.</p></dd></dl>',
        '<h2 id="g{0}">gauge{0}.depth</h2><table><tr><th><a href="d.html">Default:</a></th><td>Defaults to {0} m.</td>'
        '</tr><tr><th><a href="c.html">Context:</a></th><td>server</td></tr></table>',
        '<div><h3><a href="#g{0}">gauge{0}.depth</a></h3><pre>gauge{0}(depth)</pre><p>Defaults to {0} m.</p></div>',
        "<ul><li><code>gauge{0}.depth</code> Defaults to {0} m.</li></ul>",
    ],
    ids=["definitions", "tables", "sections", "items"],
)
def test_a_reference_page_keeps_every_entry(read, entry):
    page = read(prose(20) + "".join(map(entry.format, range(150))), format="text")
    assert not missing([text.format(n) for n in range(150) for text in ("gauge{}.depth", "Defaults to {} m.")], page)


BLOCKS = {
    "table": "<table><tr><th>Quay</th><th>Depth</th></tr><tr><td>Skerry</td><td>3.9</td></tr></table>",
    "table of links": '<table><tr><th>Quay</th><th>Chart</th></tr><tr><td><a href="/q">Skerry</a></td>'
    '<td><a href="/c">North</a></td></tr><tr><td><a href="/r">Holm</a></td>'
    '<td><a href="/d">South</a></td></tr></table>',
    "terms": "<dl><dt>Skerry</dt><dd>A rock</dd></dl>",
    "code": "<pre>moor --at Skerry</pre>",
    "warning": '<div class="alert alert-warning"><p>Never moor at Skerry.</p></div>',
    "note aside": '<aside class="note"><p>Skerry dries at low water.</p></aside>',
    "note by role": '<aside role="note">Skerry dries at low water.</aside>',
    "quotation": "<blockquote><p>Deep enough.</p><footer>The Skerry pilot</footer></blockquote>",
    "download": '<p><a href="/files/chart.pdf">Skerry chart (PDF)</a></p>',
    "download with a query": '<ul><li><a href="/files/Chart.PDF?v=2">Skerry chart</a></li></ul>',
    "references": '<h2>References</h2><ol><li><a href="https://example.com/a">Soundings at Skerry</a></li></ol>',
    "footnote": '<section class="footnotes"><ol><li id="fn1">At Skerry. <a href="#r1">↩</a></li></ol></section>',
    "correction": "<p><em>Correction: the gauge is at Skerry.</em></p>",
    "question": "<details><summary>Where is it?</summary><p>At Skerry.</p></details>",
    "list": "<ul><li>Holm</li><li>Skerry</li></ul>",
}


@pytest.mark.parametrize("place", ["among", "after"])
@pytest.mark.parametrize("kind", BLOCKS)
def test_what_the_author_put_with_the_paragraphs_stays(read, kind, place):
    assert "Skerry" in read(prose() + BLOCKS[kind] + (prose(3, seed=1) if place == "among" else "")).content


def test_text_that_repeats_under_each_heading_stays(read):
    warning = "Only the harbour master may call this."
    sections = "".join(f"<h2>Step {n}</h2><p>{text}</p><p>{warning}</p>" for n, text in enumerate(paragraphs(5)))
    assert read(sections).content.count(warning) == 5


@pytest.mark.parametrize(
    "sidebar", ["<aside>{}</aside>", '<div class="sidebar">{}</div>', '<div role="complementary">{}</div>']
)
def test_a_sidebar_is_never_the_content_however_long(read, sidebar):
    page = read(prose(2), sidebar.format(prose(60, seed=1)))
    assert page.content == "\n\n".join(paragraphs(2))
    assert page.omitted_prose


def test_comments_after_an_article_are_left_out_and_reported(read):
    page = read(prose(), COMMENTS)
    assert page.content == "\n\n".join(paragraphs())
    assert page.omitted_prose


def test_a_last_section_that_is_about_comments_stays(read):
    section = f'<section id="comments"><h2>Comments</h2>{prose(2, seed=1)}<pre># ignored</pre></section>'
    assert not missing([*paragraphs(2, seed=1), "# ignored"], read(prose() + section))


@pytest.mark.parametrize(
    "post",
    [
        '<div class="post"><div class="user"><a href="/members/{0}">{0}</a><p>Posts: 12</p></div><div>{1}</div></div>',
        '<article class="comment"><header><b class="username">{0}</b></header><div class="text">{1}</div></article>',
        '<div class="message"><aside><a href="/u/{0}">{0}</a></aside><div class="body"><p>{1}</p></div></div>',
    ],
    ids=["profile", "comment", "aside"],
)
def test_every_post_keeps_its_own_author(read, post):
    texts = [*paragraphs(3), "Thanks!", *paragraphs(2, seed=1), "Same here, at the north quay."]
    posts = list(zip(["skipper", "bosun", "skipper", "cook", "bosun", "mate", "skipper"], texts, strict=True))
    content = read("".join(post.format(*one) for one in posts), format="text").content
    assert content.replace("Posts: 12", "").split() == " ".join(f"{name} {text}" for name, text in posts).split()


@pytest.mark.parametrize(
    "card",
    [
        '<li class="product"><h3><a href="/p/{0}">Rope no. {0}</a></h3><span class="price">€{0}.50</span>'
        "<button>Add to cart</button></li>",
        '<div class="card"><a href="/p/{0}"><img src="r.jpg" alt=""><p>Rope no. {0}</p><p>€{0}.50</p></a></div>',
        '<div class="tile"><a href="/p/{0}"><img src="r.jpg"></a><div>Rope no. {0}</div><div>€{0}.50</div></div>',
    ],
    ids=["linked name", "linked card", "linked picture"],
)
@pytest.mark.parametrize("introduction", ["", prose(2)], ids=["alone", "introduced"])
def test_a_listing_keeps_its_items_with_their_links_and_prices(read, card, introduction):
    numbers = range(10, 34)
    page = read(f'{introduction}<div class="grid">{"".join(map(card.format, numbers))}</div>')
    forms = ("Rope no. {}", "https://example.org/p/{})", "€{}.50")
    assert not missing([form.format(number) for number in numbers for form in forms], page)


def test_an_author_in_a_heading_stays_above_a_rank_in_another(read):
    post = (
        '<article class="message"><div class="message-user"><h4><a href="/members/{0}">{0}</a></h4>'
        '<h5 class="userTitle">Veteran</h5></div><div class="share"><a href="/s">Share</a></div><p>{1}</p></article>'
    )
    names = ["skipper", "bosun", "cook", "mate"]
    assert not missing(names, read("".join(map(post.format, names, paragraphs(4)))))


@pytest.mark.parametrize(
    "date",
    [
        '<div class="post-date">May {0}, 2019</div>',
        '<div class="meta"><time>May {0}, 2019</time></div>',
        '<div><a href="/t/1#p{0}">#{0} · May {0}, 2019</a></div>',
    ],
    ids=["class", "element", "link"],
)
def test_every_post_keeps_its_date_and_votes(read, date):
    post = (
        '<div class="answer"><div class="vote-count">7{0}</div><div class="body"><p>{1}</p></div>'
        f'<div class="signature">{date}<div><a href="/users/{{0}}">sailor{{0}}</a></div></div></div>'
    )
    numbers = range(11, 16)
    page = read("".join(map(post.format, numbers, paragraphs(5))), format="text")
    assert not missing([form.format(n) for n in numbers for form in ("May {}, 2019", "7{}")], page)


def test_a_label_is_never_left_without_its_value(read):
    colours = ["Tarred hemp", "Signal red", "Navy"]
    options = "".join(f'<div class="filter"><input type="radio"><label>{name}</label></div>' for name in colours)
    page = read(f'{prose(3)}<div><p>The colours on offer:</p><div class="form">{options}</div></div>{prose(3, seed=1)}')
    assert not missing(["The colours on offer:", *colours], page)


def test_a_price_among_the_content_stays(read):
    offer = '<div class="cart promo"><div>€111.84</div><button>Add to cart</button></div>'
    assert "€111.84" in read(prose(3) + offer + prose(3, seed=1)).content
