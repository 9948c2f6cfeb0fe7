"""Each engine against its synthetic stand-in: requests, paging, filters and walls."""

import time

import pytest

from agentwebsearch import Settings, registry
from agentwebsearch.core.dates import split_date
from agentwebsearch.exchange import Response
from agentwebsearch.searching.engine import Cursor, load_engine
from agentwebsearch.searching.query import SearchQuery
from support.engine_pages import DIALECTS, XML, document
from support.engines import rows_about
from support.web import Reply, json_reply, redirect

pytestmark = pytest.mark.usefixtures("patient")

ONE_PAGE = ("bing", "mwmbl", "keenable", "parallel", "exa")
WITHOUT_EMPTY_MARKER = ("brave", "mojeek", "so360")
SCRAPED = [name for name in registry.KEYLESS if load_engine(name, Settings()).scraped]


@pytest.fixture
def ask(make_search, engines):
    search = make_search(urls={"searxng": engines.url("/searxng")}, speed=20)
    return lambda name, words="tide tables", **options: search(words, engines=name, **options)


def parse(name, body, words="tide tables"):
    engine, response = load_engine(name, Settings()), Response(url="https://example.org/", body=body.encode())
    engine.refuse_wall(response)
    return engine.parse(response, SearchQuery(text=words), Cursor())


@pytest.mark.parametrize("name", DIALECTS)
def test_results_and_paging(ask, engines, name):
    size = DIALECTS[name].page_size
    wanted = min(size, 100) if name in ONE_PAGE else 2 * size + 1
    rows = engines[name].rows = rows_about("tide <tables> & more", 100)
    response = ask(name, limit=wanted)
    assert [result.title for result in response.results] == [row.title for row in rows[:wanted]] or name == "bing_news"
    assert [result.url for result in response.results] == [row.url for row in rows[:wanted]] or name == "wikipedia"
    assert [first for _, first in engines[name].queries] == ([0] if name in ONE_PAGE else [0, size, 2 * size])


@pytest.mark.parametrize("name", DIALECTS)
def test_an_empty_page_counts_only_with_the_engines_own_marker(ask, engines, name):
    engines[name].answer = "empty"
    assert ask(name).engines[0].status == ("unrecognized" if name in WITHOUT_EMPTY_MARKER else "no_results")


@pytest.mark.parametrize("name", DIALECTS)
def test_a_challenge_starts_a_cool_down(ask, engines, name):
    engines[name].answer = "challenge"
    (report,) = ask(name).engines
    assert report.status in ("captcha", "rate_limited", "consent_required")
    assert report.retry_after >= 60


@pytest.mark.parametrize("name", DIALECTS)
@pytest.mark.parametrize("answer", [Reply(document("<p>Welcome</p>")), json_reply({})], ids=["html", "json"])
def test_a_strange_page_is_not_no_results(ask, engines, name, answer):
    engines[name].answer = answer
    response = ask(name)
    assert (response.status, response.engines[0].status) == ("failed", "unrecognized")


@pytest.mark.parametrize(
    ("name", "fields", "cookie", "ignored"),
    [
        ("duckduckgo", {"df": "w", "kl": "ch-fr", "kp": "1"}, "", []),
        ("yahoo", {"btf": "w"}, "sB=v=1&vm=r&fl=1&vl=lang_fr", []),
        ("bing", {"filters": 'ex1:"ez2"', "setlang": "fr", "cc": "ch", "adlt": "strict"}, "", []),
        ("brave", {"tf": "pw"}, "safesearch=strict", ["language"]),
        ("mojeek", {"safe": "1"}, "arc=ch", []),
        ("so360", {"adv_t": "w"}, "", ["language", "region", "safe_search"]),
        ("searxng", {"time_range": "week", "language": "fr-CH", "safesearch": "2"}, "", []),
        ("bing_news", {"qft": 'interval="8"'}, "", []),
        ("wikipedia", {}, "", ["freshness", "region", "safe_search"]),
        ("mwmbl", {}, "", ["freshness", "language", "region", "safe_search"]),
    ],
)
def test_filters_are_sent_or_reported(ask, engines, name, fields, cookie, ignored):
    response = ask(name, freshness="week", language="fr", region="ch", safe_search="strict", limit=1)
    (visit,) = engines[name].visits
    assert fields.items() <= (visit.query | visit.form).items()
    assert cookie in visit.headers.get("Cookie", "")
    assert response.engines[0].ignored_filters == ignored


@pytest.mark.parametrize(
    ("name", "field", "mark"),
    [
        ("baidu", "gpc", "stftype=1"),
        ("mojeek", "since", "20"),
        ("bing", "filters", "ez5_"),
        ("hackernews", "numericFilters", "created_at_i>"),
        ("stackexchange", "fromdate", "1"),
        ("arxiv", "search_query", "(all:tide AND all:tables) AND submittedDate:["),
        ("github", "q", "tide tables pushed:>=20"),
    ],
)
def test_freshness_as_a_date(ask, engines, name, field, mark):
    assert ask(name, freshness="year", limit=1).engines[0].ignored_filters == []
    assert mark in engines[name].visits[0].query[field]


def test_a_filter_value_that_the_engine_lacks_is_reported(ask):
    assert ask("yahoo", freshness="year", region="jp", limit=1).engines[0].ignored_filters == ["freshness", "region"]
    assert ask("duckduckgo", language="sw", category="news").engines[0].ignored_filters == ["language", "category"]


def test_apis_are_told_who_asks_and_pages_get_the_browser_style_agent(ask, engines):
    ask("wikipedia"), ask("bing")
    assert engines["wikipedia"].visits[0].headers["User-Agent"].startswith("agentwebsearch/")
    assert engines["bing"].visits[0].headers["User-Agent"].startswith("Mozilla/")


def test_duckduckgo_is_sent_no_bang_and_no_overlong_query(ask, engines):
    ask("duckduckgo", "!w tide tables", limit=1)
    assert engines["duckduckgo"].queries == [('"!w" tide tables', 0)]
    assert "499 characters" in ask("duckduckgo", "tide " * 200).engines[0].detail
    assert len(engines.visits) == 1


def test_yahoo_keeps_its_visitor_cookie_but_not_a_querys_preferences(ask, engines):
    def gate(visit):
        return "results" if "YBV=1" in visit.headers.get("Cookie", "") else redirect("/yahoo/_bv/v.gif", 307)

    engines["yahoo"].answer = gate
    engines["/yahoo/_bv/v.gif"] = redirect("/yahoo/search?p=tide+tables", **{"Set-Cookie": "YBV=1; Path=/"})
    assert ask("yahoo", safe_search="off", limit=1).status == ask("yahoo", limit=1).status == "ok"
    assert engines.paths.count("/yahoo/_bv/v.gif") == 1
    assert sorted(engines["yahoo"].visits[-1].headers["Cookie"].split("; ")) == ["YBV=1", "sB=v=1&vm=i"]


ARXIV_ERROR = (
    '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Error</title><summary>bad</summary>'
    '<link rel="alternate" href="http://arxiv.org/api/errors#bad"/></entry></feed>'
)


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        ("yahoo", Reply(status=500), "blocked"),
        ("yahoo", redirect("/yahoo/search"), "blocked"),
        ("yahoo", redirect("https://consent.yahoo.com/v2/collectConsent"), "consent_required"),
        ("baidu", redirect("https://wappass.baidu.com/static/captcha/tuxing.html"), "captcha"),
        ("so360", redirect("https://qcaptcha.so.com/?ret=x"), "captcha"),
        ("mojeek", Reply("Forbidden", 403), "rate_limited"),
        ("so360", Reply(), "blocked"),
        ("searxng", Reply("Forbidden", 403), "not_configured"),
        ("searxng", json_reply({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]}), "blocked"),
        ("wikipedia", json_reply({"error": {"code": "busy", "info": "Busy."}}), "unavailable"),
        ("github", json_reply({}, 403, {"x-ratelimit-reset": str(int(time.time()) + 900)}), "rate_limited"),
        ("arxiv", Reply(ARXIV_ERROR, content_type=XML), "unavailable"),
        ("bing", Reply("<ol id='b_results'>", headers={"Content-Length": 99, "Connection": "close"}), "unavailable"),
    ],
)
def test_refusals_in_disguise(ask, engines, name, answer, status):
    engines[name].answer = answer
    assert ask(name).engines[0].status == status


def test_searxng_running_out_is_no_block_though_one_of_its_engines_is_blocked(ask, engines):
    end = json_reply({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]})
    engines["searxng"].answer = lambda visit: "results" if visit.query["pageno"] == "1" else end
    response = ask("searxng", limit=20)
    assert (len(response.results), response.next_offset, response.engines[0].retry_after) == (10, None, None)


def test_json_is_utf_8_whatever_markup_it_quotes(ask, engines):
    body = '{"items": [{"link": "https://example.org/q", "title": "Größe <meta charset=gbk>"}]}'
    engines["stackexchange"].answer = Reply(body, content_type="application/json")
    assert ask("stackexchange").results[0].title == "Größe <meta charset=gbk>"


def test_stack_exchanges_backoff_is_obeyed(ask, engines):
    question = {"link": "https://example.org/q", "title": "a &amp; b"}
    engines["stackexchange"].answer = json_reply({"items": [question], "backoff": 3000})
    assert ask("stackexchange").results[0].title == "a & b"
    assert ask("stackexchange", "sea level").engines[0].status == "cooling_down"


@pytest.mark.parametrize(
    ("words", "edition"), [("tides", "en"), ("潮汐", "zh"), ("潮の満ち引き", "ja"), ("прилив", "ru")]
)
def test_wikipedia_links_to_the_edition_that_it_asked(ask, engines, words, edition):
    engines["wikipedia"].answer = json_reply({"query": {"search": [{"title": "A/B? (x)"}]}})
    assert ask("wikipedia", words).results[0].url == f"https://{edition}.wikipedia.org/wiki/A/B%3F_(x)"


@pytest.mark.parametrize(
    ("name", "advert"),
    [
        ("bing", '<ol id="b_results"><li class="b_ad"><ul><li class="b_algo"><h2><a href="{0}">Buy</a></h2></ul></ol>'),
        ("bing", '<ol id="b_results"><li class="b_algo"><h2><a href="/aclick?ld=1">Buy</a></h2></ol>'),
        ("brave", '<div class="snippet" data-type="ad"><a href="{0}"><div class="title">Buy</div></a></div>'),
        (
            "baidu",
            '<div id="content_left"><div class="result"><h3><a href="{0}">Buy</a></h3><span>广告</span></div></div>',
        ),
        (
            "yahoo",
            '<div class="algo-sr"><h3><a href="https://r.search.yahoo.com/x/RU=https%3a%2f%2fwww.bing.com%2faclick'
            '%3fld%3d1/RK=2/RS=x">Buy</a></h3></div>',
        ),
    ],
)
def test_adverts_are_dropped(name, advert):
    rows = rows_about("tide tables", 3)
    body = DIALECTS[name].write(rows, "tide tables", None).replace("<body>", "<body>" + advert.format("https://a.org/"))
    assert [hit.title for hit in parse(name, body).hits] == [row.title for row in rows]


def test_the_words_of_a_challenge_in_a_result_are_no_challenge():
    rows = rows_about('Captcha: verify you are human, page:"/captcha" 百度安全验证', 5)
    for name in SCRAPED:
        assert len(parse(name, DIALECTS[name].write(rows, "captcha", None)).hits) == 5


@pytest.mark.parametrize(
    ("snippet", "day", "rest"),
    [
        ("September 3, 2024 - Tide", "2024-09-03", "Tide"),
        ("3 Sept 2024 · Tide", "2024-09-03", "Tide"),
        ("03.09.2024 · Flut", "2024-09-03", "Flut"),
        ("3 septembre 2024 — Marée - haute", "2024-09-03", "Marée - haute"),
        ("2024-09-03 - Tide", "2024-09-03", "Tide"),
        ("Storm of 3 May 2024 - Tide", None, "Storm of 3 May 2024 - Tide"),
        ("May 1, 1820 was a Monday", None, "May 1, 1820 was a Monday"),
        ("Feb 31, 2024 · Tide", None, "Feb 31, 2024 · Tide"),
    ],
)
def test_leading_dates(snippet, day, rest):
    assert split_date(snippet) == (day, rest)
