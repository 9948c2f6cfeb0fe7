"""Titles, authors and dates in their usual forms. All pages are synthetic."""

import json

import pytest

from agentwebsearch import extract
from support.pages import json_ld, paragraphs

TEXT = "".join(f"<p>{text}</p>" for text in paragraphs(3))


def read(head="", top="<h1>Slack water</h1>", language="en"):
    markup = f'<html lang="{language}"><head>{head}</head><body><main>{top}{TEXT}</main>'
    return extract(markup, url="https://www.seafarer.example/notes/1")


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("head", "top"),
    [
        ("<title>Slack water - The Free Nautical Dictionary</title>", "<h1>Slack water</h1>"),
        ("<title>Slack water - Seafarer</title>" + json_ld({"@type": "Article", "headline": "pause in a tide"}), ""),
        ("<title>Seafarer » Slack water</title>", ""),
        ("<title>Slack water · Ebb - Flow</title>" + meta("og:site_name", "Ebb - Flow"), ""),
        ("<title>Slack water – Jo's</title>", '<h1><a href="/">Jo\'s</a></h1><h2>Slack water</h2>'),
        ("<title>Slack water — Tide tables 3.2 manual</title>", "<h1>Tide tables 3.2 manual</h1><h1>Slack water</h1>"),
        ("<title>Slack water | Tide tables 3.2 Manual</title>", "<h1>Tide tables 3.2 manual</h1><h2>Slack water</h2>"),
        ("<title>Jo's - Slack water</title>", f"<h1>Slack water</h1>{TEXT}<h2>Jo's</h2>"),
        ("<title>Seafarer</title>", "<h1>Slack water</h1>"),
        ("<title>Untitled Document</title>", "<h1>Slack water</h1>"),
        ("<title>Journal 12(3)</title>" + meta("citation_title", "Slack water"), ""),
        (meta("DC.title", "Slack water"), ""),
        (meta("og:title", "Slack&amp;#32;water"), ""),
    ],
)
def test_titles(head, top):
    assert read(head, top).title == "Slack water"


def test_the_heading_is_preferred_to_a_title_reworded_for_search_engines():
    page = read("<title>Best Slack Water Tips 2024</title>", "<h1>Tips for slack water</h1>")
    assert page.title == "Tips for slack water"


PERSON = {"@id": "#jo", "@type": "Person", "givenName": "Jo", "familyName": "Marsh"}


@pytest.mark.parametrize(
    ("head", "line"),
    [
        (json_ld({"@graph": [{"@type": "Article", "author": {"@id": "#jo"}}, PERSON]}), ""),
        (meta("DC.creator", "Jo Marsh"), ""),
        (meta("author", "Seafarer"), "By Jo Marsh"),
        (meta("article:author", "https://social.example/jo"), "Posted by Jo Marsh on Friday"),
        ("", '<span itemprop="author" itemscope><span itemprop="name">Jo Marsh</span></span>'),
        ("", '<a rel="author" href="/jo">Jo Marsh</a>'),
        ("", "Published May 3, 2024 by Jo Marsh"),
        ("", "Von Jo Marsh | 3. Mai 2024"),
        ("", "作者：Jo Marsh"),
        ("", "Автор: Jo Marsh"),
        ("", "Written by</p><p>Jo Marsh"),
    ],
)
def test_authors(head, line):
    assert read(head, f"<h1>Slack water</h1><p>{line}</p>").author == "Jo Marsh"


def test_every_author_of_a_paper():
    assert read(meta("citation_author", "Marsh, Jo") + meta("citation_author", "Li, An")).author == "Marsh, Jo; Li, An"


@pytest.mark.parametrize("line", ["By Friday the boats must leave.", "Photo by Jo Marsh", "Reviewed by</p><p>Jo Marsh"])
def test_no_author(line):
    assert read(top=f"<h1>Slack water</h1><p>{line}</p>").author is None


DATED = json.dumps({"@type": "BlogPosting", "datePublished": "2024-05-03T23:00:00-05:00"})


@pytest.mark.parametrize(
    "script",
    [
        f"/*<![CDATA[*/{DATED}/*]]>*/",
        f"//<![CDATA[\n{DATED}\n//]]>",
        f"<![CDATA[[{DATED}]]]>",
        f"<!--{DATED}-->",
        f"{DATED};",
        f'{{"@type": "WebSite"}}\n{DATED}',
        DATED.replace("}", ", // generated\n}").replace(", //", " //"),
        DATED.replace("}", ",}"),
        DATED.replace('"', "&quot;"),
    ],
)
def test_json_ld_in_wrappers(script):
    assert read(f'<script type="application/ld+json">{script}</script>').published == "2024-05-03"


@pytest.mark.parametrize(
    ("head", "line"),
    [
        (meta("citation_publication_date", "2024/05/03"), ""),
        (meta("DCTERMS.issued", "2024-05-03"), ""),
        (meta("publish-time", "1714737600"), ""),
        (meta("article:published_time", "1970-01-01"), "May 3, 2024"),
        ("", '<span itemprop="datePublished" content="2024-05-03">Friday</span>'),
        ("", '<time datetime="2024-05-03">Two days ago</time>'),
        ("", "Updated 9 June 2024 · Published 3 May 2024"),
        ("", "Published on May 3, 2024."),
        ("", "Pátek 3. května 2024"),
        ("", "发布时间：2024年5月3日"),
        ("", "3 tháng 5 năm 2024"),
    ],
)
def test_dates(head, line):
    assert read(head, f"<h1>Slack water</h1><p>{line}</p>").published == "2024-05-03"


def test_the_pages_language_orders_day_and_month():
    top = "<h1>Slack water</h1><p>03/05/2024</p>"
    assert (read(top=top, language="fr").published, read(top=top).published) == ("2024-05-03", None)


def test_a_paper_may_give_only_its_month():
    assert read(meta("citation_date", "2024/5")).published == "2024-05"


@pytest.mark.parametrize(
    "line",
    [
        'Entries close on <time datetime="2024-05-03">3 May</time>.',
        "The pier reopens on May 3, 2024.",
        "The rules were published on 3 May 2024.",
        "Last updated: May 3, 2024",
        "Deadline</p><p>May 3, 2024",
        "Anmeldeschluss: 3. Mai 2024",
        "May 3, 2024 – May 9, 2024",
        '<time class="event-date" datetime="2024-05-03">3 May</time>',
        '<span itemscope itemtype="https://schema.org/Comment"><meta itemprop="datePublished" content="2024-05-03">',
        '</p><h2><a href="/other">Another story from the same coast</a></h2><p>May 3, 2024',
    ],
)
def test_other_dates_are_not_the_publications(line):
    assert read(top=f"<h1>Slack water</h1><p>{line}</p>").published is None


def test_of_several_articles_the_pages_own_gives_the_dates():
    other = {"@type": "Article", "headline": "Mending nets", "datePublished": "2020-01-01"}
    own = {"@type": "Article", "headline": "Slack water", "datePublished": "2024-05-03", "dateModified": "2024-06-09"}
    page = read(json_ld([other, own]))
    assert (page.published, page.facts) == ("2024-05-03", {"modified": "2024-06-09"})


@pytest.mark.parametrize(
    "review",
    [
        '<div itemprop="review" itemscope><meta itemprop="author" content="rower7">',
        '<div><p class="review-author">rower7</p>',
    ],
)
def test_a_customer_is_not_the_author_of_a_product_page(review):
    product = f'<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Oar</h1>{review}</div></div>'
    assert read(json_ld({"@type": "Product", "name": "Oar"}), product).author is None
