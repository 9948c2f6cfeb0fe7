"""Invented result pages in the engines' markup, with an advert, wrapped links and a snippet that says "captcha"."""

import re

import pytest

from support.data import sample
from support.engines import Engines
from support.web import Reply

ENGINES = ["duckduckgo", "bing", "yahoo"]
RESULTS = [
    ("Sandmere's tide mill turns again", "https://estuary-post.example/news/tide-mill"),
    ("Tide mills: ponds, gates & wheels", "https://mills.example/guide?kind=tide&page=2"),
    ("Mooring below a tide mill?", "https://boats.example/t/4410"),
]


@pytest.fixture
def search(make_client):
    def search(engine, page, query="tide mill"):
        with Engines() as engines:
            engines[engine].answer = Reply(page)
            return make_client(urls=engines.urls).search(query, engines=engine, limit=3, backend="direct")

    return search


@pytest.mark.parametrize("engine", ENGINES)
def test_results_come_unwrapped_and_without_adverts(search, engine):
    found = search(engine, sample(f"results/{engine}.html"))
    assert [(result.title, result.url) for result in found.results] == RESULTS
    assert found.results[0].snippet == "The wheel of the tide mill turned on Saturday for the first time since 1964."


@pytest.mark.parametrize("engine", ["bing", "yahoo"])
def test_a_date_before_the_snippet_becomes_a_field(search, engine):
    found = search(engine, sample(f"results/{engine}.html"))
    assert [result.published for result in found.results] == ["2025-04-14", None, None]


def redesigned(page):
    """With every class and id renamed."""
    return re.sub(
        rb'(?<= class=")[^"]+|(?<= id=")[^"]+', lambda names: b"new-" + names[0].replace(b" ", b" new-"), page
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_results_are_recovered_after_a_redesign(search, engine):
    page = redesigned(sample(f"results/{engine}.html")).replace(b"solve a captcha", b"register")
    assert [result.url for result in search(engine, page).results] == [url for _, url in RESULTS]


def test_a_snippet_about_a_captcha_is_no_challenge_after_a_redesign(search):
    assert search("duckduckgo", redesigned(sample("results/duckduckgo.html"))).status == "ok"


def test_results_for_another_query_are_a_decoy(search):
    found = search("bing", sample("results/bing.html"), "postgres vacuum settings")
    assert (found.status, found.results, found.engines[0].status) == ("failed", [], "off_topic")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_challenge_is_not_an_empty_result(search, engine):
    found = search(engine, sample("pages/challenge.html"))
    assert (found.status, found.engines[0].status) == ("failed", "captcha")
