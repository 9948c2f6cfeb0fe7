"""A frame that holds the content is read in its place. Others are links, unless they advertise or track."""

import pytest

from agentwebsearch import extract
from support.pages import SCRIPT_ONLY, SELF_CLEARING_CHALLENGE, article, paragraphs
from support.walls import BUNDLE, URL, framed, page, prose
from support.web import Reply

TEXTS = paragraphs(4, seed=3)
STORY = page(prose(TEXTS) + '<p>The <a href="tables">tide tables</a> give the heights for each day of the year.</p>')
FRAME = '<iframe src="/frames/story" width="900" height="2000"></iframe>'
HOLDER = framed(f"<h1>Tides</h1>{FRAME}")


@pytest.fixture
def read(site, client):
    def read(holder, story=STORY, **options):
        site["/"], site["/frames/story"] = holder, story
        return client.read(site.url(), **{"backend": "direct"} | options).pages[0]

    return read


def amid_an_article(frame):
    texts = paragraphs()
    return extract(framed(f"<article><h1>Tides</h1>{prose(texts[:3])}{frame}{prose(texts[3:])}</article>"), url=URL)


@pytest.mark.parametrize(
    "holder",
    [
        HOLDER,
        page('<iframe src="frames/story"></iframe>' + BUNDLE),
        page('<iframe src="about:blank" data-src="/frames/story" style="width:100%;height:100vh"></iframe>'),
        framed('<h1>Tides</h1><iframe src="/frames/story" height="200"></iframe>'),
        framed('<h1>Tides</h1><object data="/frames/story" height="600"></object>'),
        '<frameset cols="200,*"><frame src="/menu"><frame src="/frames/story"><noframes>None</noframes></frameset>',
        '<html><frameset rows="80,*"><frame src="/top"><frameset cols="20%,80%"><frame src="/menu">'
        '<frame src="/frames/story"></frameset></frameset>',
    ],
    ids=["in main", "alone", "lazy", "low", "object", "frameset", "nested framesets"],
)
def test_the_frame_that_holds_the_content_is_read(read, site, holder):
    found = read(holder)
    assert (found.status, found.final_url, site.paths) == ("ok", site.url(), ["/", "/frames/story"])
    assert all(text in found.content for text in TEXTS)
    assert f"[tide tables]({site.url('/frames/tables')})" in found.content
    assert site.url("/frames/story") in found.detail


@pytest.mark.parametrize("options", [{}, {"format": "text"}, {"links": False}])
def test_its_text_stands_in_its_place(read, options):
    holder = framed(f"<p>Before the story.</p>{FRAME}<p>After the story.</p>")
    content = read(holder, extractor="full", **options).content
    assert content.index("Before the") < content.index(TEXTS[0]) < content.index("After the")
    assert "Embedded" not in content


def test_its_links_are_listed_and_its_text_is_searched(read, site):
    assert site.url("/frames/tables") in read(HOLDER, format="links").content
    assert "heights for each day" in read(HOLDER, query="heights each day").content


def test_a_document_is_read_without_its_viewer(read, site):
    site["/notes.md"] = Reply("# Notes\n\n" + "\n\n".join(TEXTS), content_type="text/markdown")
    assert TEXTS[0] in read(page('<iframe src="/pdfjs/viewer.html?file=%2Fnotes.md"></iframe>')).content


def test_a_frame_gets_the_cookies_of_its_page(read):
    holder = Reply(HOLDER, headers={"Set-Cookie": "visit=1"})
    assert read(holder, lambda visit: STORY if visit.headers["Cookie"] else Reply("", 403)).status == "ok"


@pytest.mark.parametrize(
    ("story", "status"),
    [(Reply("", 404), "not_found"), (SELF_CLEARING_CHALLENGE, "captcha"), (SCRIPT_ONLY, "needs_javascript")],
    ids=["missing", "challenge", "app"],
)
def test_a_frame_that_fails_is_said(read, site, story, status):
    found = read(HOLDER, story)
    assert (found.status, site.url("/frames/story") in found.detail) == (status, True)

    found = read(framed(f"<h1>Tides</h1>{prose(paragraphs(1))}{FRAME}"), story)
    assert (found.status, status in found.detail) == ("partial", True)
    assert paragraphs(1)[0] in found.content
    assert site.url("/frames/story") in found.content


def test_a_challenge_in_a_frame_starts_no_browser(read, site):
    found = read(HOLDER, SELF_CLEARING_CHALLENGE, backend="auto")
    assert (found.status, found.backend, site.paths) == ("captcha", "direct", ["/", "/frames/story"])


@pytest.mark.browser
def test_an_app_in_a_frame_is_rendered(read):
    found = read(HOLDER, SCRIPT_ONLY, backend="auto")
    assert (found.status, found.backend, paragraphs()[0] in found.content) == ("ok", "headless_browser", True)


def test_the_guard_sees_a_frame(read, make_site):
    other = make_site()
    assert (read(page(f'<iframe src="{other.url()}"></iframe>')).status, other.connections) == ("refused", 0)


def test_frames_within_frames_come_to_an_end(site, client):
    site["*"] = lambda visit: page(f'<iframe src="{visit.path}x"></iframe>')
    assert client.read(site.url()).pages[0].status == "partial"
    assert len(site.paths) == 7


def test_the_frames_of_a_wall_are_left_alone(read, site):
    assert (read(Reply(HOLDER, 404)).status, set(site.paths)) == ("not_found", {"/"})


def test_extract_says_where_the_content_is():
    found = extract(HOLDER, url=URL)
    assert found.status == "partial"
    assert "https://harbour.example/frames/story" in found.detail
    assert "(https://harbour.example/frames/story)" in found.content


@pytest.mark.parametrize(
    "address",
    [
        "https://www.youtube-nocookie.com/embed/abc",
        "https://www.openstreetmap.org/export/embed.html?bbox=1",
        "https://codepen.io/harbour/embed/abc",
        "https://charts.example/tides/",
        "https://harbour.example/files/tables.pdf",
    ],
)
def test_another_frame_is_a_link(address):
    found = amid_an_article(f'<div><iframe src="{address}" title="Spring [tide]" height="315"></iframe></div>')
    assert (found.status, found.detail) == ("ok", None)
    assert f"{paragraphs()[2]}\n\n[Embedded: Spring \\[tide\\]]({address})\n\n{paragraphs()[3]}" in found.content


def test_a_page_that_is_a_video_is_whole():
    found = extract(framed(f'<h1>Tides</h1><iframe src="https://player.vimeo.com/video/1"></iframe>{BUNDLE}'), url=URL)
    assert (found.status, "https://player.vimeo.com/video/1" in found.content) == ("ok", True)


@pytest.mark.parametrize(
    "frame",
    [
        '<iframe src="https://tpc.googlesyndication.com/safeframe/1"></iframe>',
        '<iframe src="https://ads.example.net/show"></iframe>',
        '<iframe src="/ads/1"></iframe>',
        '<iframe src="https://other.example/" width="728" height="90"></iframe>',
        '<div class="ad-slot"><iframe src="https://other.example/"></iframe></div>',
        '<iframe src="https://other.example/" title="Advertisement"></iframe>',
        '<iframe src="https://other.example/" width="1" height="1"></iframe>',
        '<iframe src="https://other.example/" style="display:none"></iframe>',
        '<noscript><iframe src="https://other.example/"></iframe></noscript>',
        '<iframe src="https://www.facebook.com/plugins/like.php?href=a"></iframe>',
        '<iframe src="javascript:void(0)"></iframe>',
    ],
)
def test_advertising_and_tracking_frames_leave_no_trace(frame):
    assert amid_an_article(frame).content == amid_an_article("").content
    assert extract(framed(f"<h1>Closed</h1><p>Back on Monday.</p>{frame}"), url=URL).status == "ok"


def test_an_article_does_not_fetch_its_frames(read, site):
    assert (read(article(texts=paragraphs(12), extra=FRAME)).status, site.paths) == ("ok", ["/"])


@pytest.mark.parametrize(
    "place",
    [f'<div id="root"></div>{BUNDLE}', f'<div class="post-body" hidden>{prose(paragraphs())}</div>{BUNDLE}'],
    ids=["to be filled", "to be revealed"],
)
def test_a_frame_beside_the_place_for_the_content_is_not_the_whole_page(read, place):
    found = read(page(place + FRAME))
    assert found.status in ("partial", "needs_javascript")
    assert "browser" in found.detail
