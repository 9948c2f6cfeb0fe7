"""The next page of this text or list, and the links that only look like it. All pages are synthetic."""

import pytest

from agentwebsearch import extract
from support.pages import article, json_ld, paragraphs

SITE = "https://example.org"


def next_of(path, markup="", head="", **options):
    url = extract(article(head=head, extra=markup), url=SITE + path, **options).next_url
    return url and url.removeprefix(SITE)


@pytest.mark.parametrize(
    ("here", "link", "expected"),
    [
        ("/log", '<link rel="next" href="?page=2">', "/log?page=2"),
        ("/log/2", '<link rel="next" href="3">', "/log/3"),
        ("/log", '<a rel="nofollow NEXT" href="?after=x9">More</a>', "/log?after=x9"),
        ("/log", '<a href="/log/page/2/#top"><svg></svg></a>', "/log/page/2/"),
        ("/log?page=3", '<a href="?page=2">‹</a> <a href="?page=9">»</a> <a href="?page=4">›</a>', "/log?page=4"),
        ("/log?q=a", '<a href="?q=b&page=2">b</a> <a href="?q=a&page=2">Weiter</a>', "/log?q=a&page=2"),
        ("/log", '<a href="?page=1">2</a> <a href="?page=2">3</a>', "/log?page=1"),
        ("/t?start=15", '<a href="?start=0">1</a> <a href="?start=45">4</a> <a href="?start=30">3</a>', "/t?start=30"),
        ("/log.html", '<a href="log_2.html">下一页</a>', "/log_2.html"),
        ("/log/", '<a href="2/">次のページへ</a>', "/log/2/"),
        ("/log/", '<a href="2/" aria-label="Page suivante"></a>', "/log/2/"),
        ("/t/7", '<a href="/t/7/2">Следующая »</a>', "/t/7/2"),
        ("/log/seite-2", '<a href="seite-3">Nächste Seite</a>', "/log/seite-3"),
        ("/log/1-10", '<link rel="next" href="11-20">', "/log/11-20"),
        ("/log/b", '<div class="pager"><a href="a">1</a> <b>2</b> <a href="c">3</a></div>', "/log/c"),
        ("/a", '<p>Pages: <a href="/x" aria-current="page">1</a> <a href="/b">2</a></p>', "/b"),
        ("/log/a", '<p>Page 1 of 3 <a rel="next" href="b">Next</a></p>', "/log/b"),
        ("/t?t=5", f'<a href="?t=5&sid={"ab" * 16}&start=10">2</a>', "/t?t=5&start=10"),
        ("/log", '<link rel="next" href="https://me:secret@example.org/log?page=2">', "/log?page=2"),
    ],
)
def test_the_next_page_is_found(here, link, expected):
    assert next_of(here, link) == expected


@pytest.mark.parametrize(
    ("here", "link"),
    [
        ("/log", ""),
        ("/log", '<link rel="next" title="Mending nets" href="/mending-nets">'),
        ("/posts/123", '<a rel="next" href="/posts/124">Next</a>'),
        ("/posts/3", '<a rel="next" href="/posts/4">Mending nets</a>'),
        ("/?p=412", '<a rel="next" href="/?p=413">Next post</a>'),
        ("/log", '<div class="carousel"><a class="next" href="?slide=2">Next</a></div>'),
        ("/log", '<a rel="next" href="https://other.example/log?page=2">Next</a>'),
        ("/log", '<a rel="next" href="javascript:go(2)">Next</a> <a rel="next" href="#">Next</a>'),
        ("/log?page=3", '<a href="?page=2">2</a> <b>3</b> <a rel="next" href="?page=3">Next</a>'),
        ("/log", '<a href="/archive?page=2">From the archive</a>'),
        ("/log", '<a href="/log/comment-page-2">Next</a>'),
        ("/log", '<a href="?start=90">The talk, from 1:30</a>'),
        ("/boot", '<p>Size <b>8</b> <a href="/boot-9">9</a></p>'),
        ("/log", '<table class="calendar"><tr><td>1<td><a href="/2024/05/02">2</a></table>'),
    ],
)
def test_other_links_are_not(here, link):
    assert next_of(here, link) is None


def test_a_list_of_other_articles_below_an_article_has_its_own_pages():
    teasers = "".join(
        f'<p><a href="/{number}">Another story from the coast, number {number}</a></p>' for number in "abc"
    )
    more = f'<section>{teasers}<a href="?page=2">Next</a></section>'
    page = article(texts=paragraphs(12), head=json_ld({"@type": "Article"}), extra=more)
    assert extract(page, url=f"{SITE}/log").next_url is None


@pytest.mark.parametrize("body", [article(), '{"rows": [1, 2]}'])
def test_the_link_header(body):
    def by_header(target):
        return extract(body, url=f"{SITE}/rows", headers={"Link": f'</0>; rel=prev, <{target}>; rel="next"'}).next_url

    assert by_header("?since=2") == f"{SITE}/rows?since=2"
    assert by_header("https://other.example/rows") is None


def test_without_an_address_only_an_absolute_link_counts():
    assert extract(article(head=f'<link rel="next" href="{SITE}/a?page=2">')).next_url == f"{SITE}/a?page=2"
    assert extract(article(head='<link rel="next" href="?page=2">')).next_url is None


def test_a_link_in_a_drawing_may_have_no_plain_href():
    drawing = '<svg><a xlink:href="/map"><text>Map</text></a></svg>'
    assert next_of("/log", f'{drawing}<a href="?page=2">Next</a>') == "/log?page=2"
