"""Pages that are `ok`, with a doubt. All pages are synthetic."""

import json

import pytest

from agentwebsearch import extract
from support.pages import article, paragraphs
from support.walls import URL, framed, prose


def news(texts, **fields):
    data = json.dumps({"@type": "NewsArticle", **fields})
    head = f'<script type="application/ld+json">{data}</script>'
    return framed(f"<article><h1>Spring tides</h1>{prose(texts)}</article>", "Spring tides", head)


SHORT = [
    f"The harbour office counted {count} boats at the quay, and expects more by the weekend." for count in range(6)
]


@pytest.mark.parametrize(
    ("html", "doubt"),
    [
        (framed("<h1>Taarifa</h1><p>Tovuti imefungwa kwa muda.</p>"), "only a sentence or two"),
        (news(SHORT, isAccessibleForFree=False), "short and marked as paid"),
        (news(SHORT, wordCount=2000), "much shorter than the page declares"),
        (news([*SHORT, "The reason, as the pilots told the council on Monday evening, is…"]), "ends in an ellipsis"),
    ],
    ids=["notice", "flag", "declared length", "ellipsis"],
)
def test_a_doubt_is_said_and_the_text_is_kept(html, doubt):
    page = extract(html, url=URL)
    assert (page.status, bool(page.content)) == ("ok", True)
    assert doubt in page.detail


@pytest.mark.parametrize(
    "html",
    [
        article(),
        news(SHORT, wordCount=90),
        news(paragraphs(20), isAccessibleForFree=False),
        framed("<h1>Install</h1><pre>pip install tides</pre>"),
    ],
    ids=["article", "whole brief", "long and flagged", "code"],
)
def test_a_whole_page_has_no_doubt(html):
    assert extract(html, url=URL).detail is None


def test_a_short_file_is_no_notice():
    assert extract("High water is at six.", headers={"Content-Type": "text/plain"}).detail is None
