"""Teasers, and whole articles that look like them. All pages are synthetic."""

import json

import pytest

from agentwebsearch import extract
from support.pages import paragraphs
from support.walls import URL, framed, prose, status

TEXTS = paragraphs(12)
TEASER, REST = prose(TEXTS[:2]), prose(TEXTS[2:])
PROMPT = '<div class="offer"><h2>Subscribe to continue reading</h2><p>Only 3 a month. Cancel anytime.</p></div>'


def story(body, head=""):
    return framed(f"<article><h1>Spring tides</h1>{body}</article>", "Spring tides", head)


def paid(**fields):
    part = {"isAccessibleForFree": "False", "cssSelector": ".rest"}
    data = {"@type": "NewsArticle", "isAccessibleForFree": False, "hasPart": part, **fields}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "prompt",
    [
        "This article is for subscribers only.",
        "Create a free account to keep reading.",
        "Jetzt weiterlesen mit Hafen+",
        "Il vous reste 82% de cet article à lire.",
        "Suscríbete para seguir leyendo",
        "Conteúdo exclusivo para assinantes",
        "Abbonati per continuare a leggere",
        "Dit artikel is exclusief voor abonnees",
        "Материал доступен только подписчикам",
        "订阅后继续阅读",
        "この記事は有料会員限定です。",
    ],
)
def test_a_prompt_where_the_text_stops(prompt):
    assert status(story(f"{TEASER}<div>{prompt}</div>")) == "paywall"


TEASERS = {
    "prompt": story(TEASER + PROMPT),
    "ellipsis": story(f"{TEASER}<p>{TEXTS[0][:150]}…</p>", paid()),
    "text only in the data": story(TEASER, paid(articleBody=" ".join(TEXTS))),
    "word count": story(TEASER, paid(wordCount=1500)),
    "empty section": story(f'{TEASER}<div class="rest"></div>', paid()),
    "hidden section": story(f'{TEASER}<section class="rest" hidden>{REST}</section>', paid()),
    "section behind the prompt": story(f'{TEASER}{PROMPT}<section class="rest">{REST}</section>', paid()),
    "blurred inline": story(f'{TEASER}<section style="filter: blur(4px)">{REST}</section>{PROMPT}'),
    "blurred by a rule": story(
        f'{TEASER}{PROMPT}<section class="x">{REST}</section>', "<style>.x { filter: blur(4px) }</style>"
    ),
}


@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize("name", TEASERS)
def test_only_the_visible_teaser_is_returned(name, form):
    page = extract(TEASERS[name], url=URL, format=form)
    assert page.status == "paywall"
    assert TEXTS[0] in page.content
    assert TEXTS[1] in page.content
    assert not any(text in page.content for text in [*TEXTS[2:], "Subscribe", "Cancel anytime"])


ARTICLE = '<meta property="og:type" content="article">'
METER = '<script src="/paywall.js"></script>'
LEAD = prose(
    f"The harbour office counted {count} boats at the quay, and expects more by the weekend." for count in (3, 4)
)
UNWORDED = {
    "flag and a lead": story(LEAD, paid(hasPart=None)),
    "the publisher's own flag": story(LEAD, f'{ARTICLE}<meta name="desk:is-premium" content="true">'),
    "gate in an unknown language": story(f'{TEASER}<div class="regwall"><a href="/j">Jisajili sasa</a></div>', ARTICLE),
    "reading time": story(TEASER, f'{ARTICLE}{METER}<meta name="twitter:data1" content="12 min read">'),
    "ellipsis on a site with a paywall": story(f"{TEASER}<p>{TEXTS[0][:150]}…</p>", ARTICLE + METER),
    "ellipsis and an offer": story(f"{TEASER}<p>{TEXTS[0][:150]}…</p><div>Cancel anytime.</div>", ARTICLE),
    "request to sign in": story(f"{TEASER}<div>Please log in to continue</div>", ARTICLE),
}


@pytest.mark.parametrize("name", UNWORDED)
def test_a_teaser_needs_no_request_to_subscribe(name):
    assert status(UNWORDED[name]) == "paywall"


def test_a_home_page_with_a_dormant_offer_is_no_teaser():
    assert status(story(prose(TEXTS[:4]) + PROMPT), "https://harbour.example/") == "ok"


WHOLE = {
    "paywall code alone": story(TEASER, ARTICLE + METER),
    "donation": story(f"{TEASER}<div>Our news is free to read. Please support it with a donation.</div>", ARTICLE),
    "flag": story(f'{TEASER}<section class="rest">{REST}</section>', paid()),
    "flagged brief": story(f'<section class="rest">{TEASER}</section>', paid()),
    "dormant prompt": story(TEASER + PROMPT + REST, paid()),
    "badge above": story(f"<p>This article is for subscribers only.</p><div>{TEASER}{REST}</div>", paid()),
    "prompt after a long text": story(prose(paragraphs(20)) + PROMPT, paid()),
    "newsletter": story(f"{TEASER}<p>Subscribe now to our newsletter.</p>"),
    "about paywalls": story(f'{TEASER}<p>Then comes the line "Subscribe to continue reading".</p>'),
    "front page": story(
        "".join(f"<div><p>{text}</p><p>Article réservé aux abonnés</p></div>" for text in TEXTS[:4]),
    ),
    "broken selector": story(TEASER + REST, paid(hasPart={"isAccessibleForFree": False, "cssSelector": "..#"})),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_text_is_no_paywall(name):
    assert status(WHOLE[name]) == "ok"


@pytest.mark.parametrize(("count", "expected"), [(4, "paywall"), (8, "ok")])
def test_a_missing_paid_part_is_only_a_doubt_after_many_paragraphs(count, expected):
    line = "The harbour board met on day {} and agreed to dredge the outer channel before the autumn gales set in."
    found = extract(story(prose([line.format(day) for day in range(count)]), paid()), url="https://news.example/a")
    assert (found.status, "marked as paid" in found.detail) == (expected, True)
