import json

import pytest

from agentwebsearch.exchange import Response
from agentwebsearch.fetching.failures import NoBrowser
from agentwebsearch.fetching.fetcher import Fetcher
from support.engine_pages import DIALECTS, document
from support.engines import rows_about, statuses
from support.web import Reply

pytestmark = pytest.mark.usefixtures("patient")

FORBIDDEN = Reply("Forbidden", 403)
UNKNOWN = Reply(document("<div id='app'></div>"))
VENDOR_CHECK = Reply(document("", "Just a moment..."), 403, {"cf-mitigated": "challenge"})
ROWS = rows_about("tide tables", 10, site="browser.example")


@pytest.fixture
def browser():
    """A fetcher whose browser shows `shows`, a page of DuckDuckGo's."""

    class Rendering(Fetcher):
        shows = DIALECTS["duckduckgo"].write(ROWS, "tide tables", None)
        loaded = []  # noqa: RUF012

        def render(self, request, deadline, is_wall):
            self.loaded.append(request.url)
            if isinstance(self.shows, Exception):
                raise self.shows
            return Response(url=request.url, body=self.shows.encode(), backend="headless_browser", rendered=True)

    return Rendering


@pytest.mark.parametrize("answer", [FORBIDDEN, UNKNOWN, None], ids=["refused", "unrecognised", "dropped"])
def test_the_browser_follows_once_and_after_the_other_engines(make_search, engines, browser, answer):
    engines.answer_all(answer)
    response = make_search("duckduckgo,yahoo", fetcher=browser)(backend="auto")
    assert list(dict.fromkeys(engines.asked)) == ["duckduckgo", "yahoo"]
    assert len(browser.loaded) == 1
    assert [result.url for result in response.results] == [row.url for row in ROWS]
    assert (response.engines[0].status, response.engines[0].backend) == ("ok", "headless_browser")


def test_it_follows_a_search_with_nothing_new(make_search, engines, browser):
    engines["duckduckgo"].rows = rows_about("tide tables", 3)
    seen = [row.url for row in engines["duckduckgo"].rows]
    response = make_search("duckduckgo", fetcher=browser)(backend="auto", exclude_urls=seen)
    assert len(response.results) == 10
    assert "nothing new" in response.engines[0].detail


@pytest.mark.parametrize(
    "answer",
    ["challenge", "empty", "decoy", VENDOR_CHECK, *(Reply(status=code) for code in (202, 401, 404, 429, 451, 503))],
)
def test_it_never_follows_a_wall_or_an_answer(make_search, engines, browser, answer):
    engines["duckduckgo"].answer = answer
    assert not make_search("duckduckgo", fetcher=browser)(backend="auto").results
    assert browser.loaded == []


def test_nor_an_api_nor_a_direct_call_nor_when_another_engine_answered(make_search, engines, browser):
    engines["duckduckgo"].answer = engines["wikipedia"].answer = FORBIDDEN
    assert make_search("wikipedia", fetcher=browser)(backend="auto").status == "failed"
    assert make_search("duckduckgo", fetcher=browser)(backend="direct").status == "failed"
    assert make_search("duckduckgo,bing", fetcher=browser)(backend="auto").status == "ok"
    assert browser.loaded == []


def test_a_challenged_engine_is_not_reopened_even_on_request(make_search, engines, browser):
    engines["duckduckgo"].answer = "challenge"
    search = make_search("duckduckgo", fetcher=browser)
    search()
    assert statuses(search(backend="headless_browser")) == {"duckduckgo": "cooling_down"}
    assert browser.loaded == []


def test_a_challenge_in_the_browser_is_reported(make_search, engines, browser):
    engines["duckduckgo"].answer = FORBIDDEN
    browser.shows = DIALECTS["duckduckgo"].challenge.body
    (report,) = make_search("duckduckgo", fetcher=browser)(backend="auto").engines
    assert (report.status, report.backend) == ("captcha", "headless_browser")


def test_without_a_browser_the_first_reason_stands_with_the_remedy(make_search, engines, browser):
    engines["duckduckgo"].answer = FORBIDDEN
    browser.shows = NoBrowser("Run `agentwebsearch setup`.")
    (report,) = make_search("duckduckgo", fetcher=browser)(backend="auto").engines
    assert (report.status, report.backend) == ("blocked", "direct")
    assert "agentwebsearch setup" in report.detail


@pytest.mark.browser
def test_real_chromium_posts_the_form_and_turns_the_page(search, engines):
    response = search(engines="duckduckgo", backend="headless_browser", limit=15, timeout=90)
    assert [result.url for result in response.results] == [row.url for row in rows_about("tide tables")[:15]]
    assert response.engines[0].backend == "headless_browser"


@pytest.mark.browser
def test_real_chromium_shows_results_that_a_script_writes(search, engines):
    markup = json.dumps(DIALECTS["bing"].write(ROWS, "tide tables", None))
    engines["bing"].answer = Reply(document(f"<div id='app'></div><script>app.innerHTML = {markup}</script>"))
    response = search(engines="bing", backend="auto", timeout=90)
    assert [result.url for result in response.results] == [row.url for row in ROWS]
