"""When an engine that shows no results is believed."""

import pytest

from support.engine_pages import XML, document
from support.engines import statuses
from support.web import Reply, json_reply

pytestmark = pytest.mark.usefixtures("patient")

TROUBLE = '<div class="zrp_yst"><h2 class="zrpmsg">Something went wrong for a moment.</h2></div>'
ARXIV_WITHOUT_ENTRIES = (
    '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
    "<opensearch:totalResults>70</opensearch:totalResults></feed>"
)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("yahoo", Reply(document(f'<div id="web">{TROUBLE}</div>'))),
        ("yahoo", Reply(document(f'<div id="algo-bd">{TROUBLE}</div>'))),
        ("arxiv", Reply(ARXIV_WITHOUT_ENTRIES, content_type=XML)),
        ("wikipedia", json_reply({"warnings": {"search": {"*": "Timed out."}}, "query": {"search": []}})),
        ("github", json_reply({"total_count": 0, "incomplete_results": True, "items": []})),
    ],
)
def test_an_engines_own_failure_is_a_failure_and_is_not_cached(make_search, engines, name, answer):
    search = make_search(name, speed=20)
    engines[name].answer = answer
    assert search(limit=1).status == "failed"
    engines[name].answer = "results"
    assert search(limit=1).status == "ok"


@pytest.mark.parametrize(
    ("name", "status"), [("yahoo", "ok"), ("bing", "ok"), ("bing_news", "ok"), ("duckduckgo", "no_results")]
)
def test_an_empty_page_is_cached_only_if_the_engine_never_fails_that_way(make_search, engines, name, status):
    search = make_search(name, speed=20)
    engines[name].answer = "empty"
    assert search(limit=1).status == "no_results"
    engines[name].answer = "results"
    assert search(limit=1).status == status


def test_after_yahoos_silence_the_next_engine_is_asked(make_search, engines):
    engines["yahoo"].answer = "empty"
    response = make_search("yahoo,duckduckgo")()
    assert (response.status, statuses(response)) == ("ok", {"yahoo": "no_results", "duckduckgo": "ok"})
    assert "also how it fails" in response.engines[0].detail


@pytest.mark.parametrize(
    ("empty", "cooling", "status"), [("yahoo", "duckduckgo", "failed"), ("duckduckgo", "yahoo", "no_results")]
)
def test_silence_settles_nothing_while_a_broad_engine_is_unasked(make_search, engines, empty, cooling, status):
    engines[empty].answer, engines[cooling].answer = "empty", "challenge"
    search = make_search("yahoo,duckduckgo")
    search("sea level", engines=cooling)
    response = search()
    assert (response.status, statuses(response)) == (status, {empty: "no_results", cooling: "cooling_down"})


@pytest.mark.parametrize(("other", "is_doubted"), [("challenge", True), ("empty", False)])
def test_silence_that_no_engine_confirms_is_called_uncertain(make_search, engines, other, is_doubted):
    engines["yahoo"].answer, engines["duckduckgo"].answer = "empty", other
    response = make_search("yahoo,duckduckgo")()
    assert (response.status, "not certain" in response.detail) == ("no_results", is_doubted)


def test_a_vendor_that_takes_no_domains_cannot_say_that_a_site_has_nothing(make_search, engines):
    engines["yahoo"].answer = "challenge"
    response = make_search("yahoo,parallel")("tide tables site:a.com")
    assert (response.status, statuses(response)["parallel"]) == ("failed", "no_results")
