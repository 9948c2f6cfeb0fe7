"""Recovery after a redesign, on synthetic pages."""

import re

import pytest

from agentwebsearch.searching.markup import parse_html
from agentwebsearch.searching.recovery import recover
from support.engine_pages import DIALECTS, document, fill
from support.engines import rows_about, statuses
from support.web import Reply

ROWS = rows_about("tide tables", 6)
OTHERS = rows_about("tide tables", 8, site="other.example")
ARTICLE = '<article><h3><a href="{url}">{title}</a></h3><p>{snippet}</p></article>'


def recovered(body, query="tide tables"):
    return [(hit.url, hit.title, hit.snippet) for hit in recover(parse_html(body), "https://www.example.net", query)]


@pytest.mark.parametrize(
    "name", ["duckduckgo", "duckduckgo_lite", "yahoo", "bing", "brave", "mojeek", "baidu", "so360"]
)
def test_renamed_classes_cost_nothing_and_the_report_says_so(search, engines, name):
    body = DIALECTS[name].write(ROWS, "tide tables", None)
    engines[name].answer = Reply(re.sub(r'(class|id)="[^"]*"', r'\1="new"', body))
    response = search(engines=name)
    assert [(result.url, result.snippet) for result in response.results] == [(row.url, row.snippet) for row in ROWS]
    assert "recovered" in response.engines[0].detail


def test_yahoos_column_with_new_rows_is_not_taken_for_empty(search, engines):
    engines["yahoo"].answer = Reply(document(f'<div id="web">{fill(ARTICLE, ROWS[:1])}</div>'))
    assert statuses(search(engines="yahoo")) == {"yahoo": "unrecognized"}


@pytest.mark.parametrize(
    "row",
    [
        ARTICLE,
        '<div><a href="{url}"><cite>site › page</cite><h2>{title}</h2></a><div><span>{snippet}</span></div></div>',
        '<h4><a href="{url}">{title}</a></h4><p>{snippet}</p>',
        '<dt><a href="{url}">{title}</a></dt><dd>{snippet}</dd>',
        '<li><a href="{url}">{title}</a><p>{snippet}</p><ul><li><a href="{url}/more">More</a></li></ul></li>',
    ],
)
def test_new_layouts(row):
    assert recovered(document(f"<main>{fill(row, ROWS)}</main>")) == [(r.url, r.title, r.snippet) for r in ROWS]


@pytest.mark.parametrize(
    "intruder",
    [
        fill(ARTICLE.replace("<p>", "<span>Sponsored</span><p>"), OTHERS),
        fill(ARTICLE.replace("<p>", "<i>Anzeige ·</i><p>"), OTHERS[:2]),
        fill(ARTICLE.replace("<article>", '<article aria-label="Ad">'), OTHERS[:2]),
        fill(ARTICLE, OTHERS, lambda url: f"https://www.bing.com/aclick?u={url}"),
        fill(ARTICLE, OTHERS, lambda url: f"/search?q={url}"),
        fill('<div><a href="{url}">Cached</a><p><b>tide</b> {snippet}</p></div>', OTHERS),
        *(f"<{tag}>{fill(ARTICLE, OTHERS)}</{tag}>" for tag in ("nav", "aside", "footer")),
    ],
    ids=lambda markup: str(len(markup)),
)
def test_adverts_and_navigation_stay_out(intruder):
    assert [url for url, _, _ in recovered(document(intruder + fill(ARTICLE, ROWS)))] == [row.url for row in ROWS]


def test_a_card_among_the_results_stays_out_though_it_is_longer():
    card = fill('<div><h3><a href="{url}">{title}</a></h3><p>{snippet}</p></div>', OTHERS)
    body = f"{fill(ARTICLE, ROWS[:2])}<div><section>{card}</section></div>{fill(ARTICLE, ROWS[2:4])}"
    assert [url for url, _, _ in recovered(document(f"<main>{body}</main>"))] == [row.url for row in ROWS[:4]]


@pytest.mark.parametrize(
    "body",
    [
        fill(ARTICLE, ROWS[:2]),
        fill('<li><a href="{url}">{title}</a></li>', ROWS),
        fill(ARTICLE, rows_about("Celebrity news of the day")),
        fill(ARTICLE, rows_about("tide tables", site="example.net")),
        f"<div>{fill(ARTICLE, ROWS)}</div><section>{fill(ARTICLE, OTHERS[:6])}</section>",
        "<div>" * 5000 + fill(ARTICLE, ROWS),
    ],
    ids=["too few", "a menu", "a portal", "its own help", "two rival lists", "absurdly deep"],
)
def test_when_unsure_it_gives_nothing(body):
    assert recovered(document(body)) == []
