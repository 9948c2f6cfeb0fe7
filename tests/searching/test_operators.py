"""Queries as people write them: `site:`, the other operators, and languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.searching.query import SearchQuery
from support.engine_pages import DIALECTS
from support.engines import Row

pytestmark = pytest.mark.usefixtures("patient")

PAGES = {
    "bare": "https://a.com/",
    "www": "https://www.a.com/docs/tides",
    "sub": "https://sea.a.com/docs.html",
    "longer": "https://a.com/docs-old/tides",
    "version": "https://a.com/docs.2/tides",
    "other": "https://b.org/Docs",
    "lookalike": "https://nota.com/docs",
    "college": "https://mit.edu/",
    "idn": "https://xn--mnchen-3ya.de/",
}
OF_A = "bare www sub longer version"


@pytest.fixture
def ask(make_search, engines):
    search = make_search(urls={"searxng": engines.url("/searxng")}, speed=20)
    return lambda name, words="tide tables", **options: search(words, engines=name, **{"limit": 1} | options)


@pytest.mark.parametrize(
    ("query", "admitted"),
    [
        ("tides site:a.com", OF_A),
        ("SITE:A.Com tides", OF_A),
        ("tides site:https://a.com/", OF_A),
        ('tides site:"a.com"', OF_A),
        ("tides site:*.a.com", OF_A),
        ("when are tides, site:a.com?", OF_A),
        ("潮汐site：a.com", OF_A),
        ("潮汐 site:a.com，时间", OF_A),
        ("潮汐（site:a.com）", OF_A),
        ("site:a.comの潮汐", OF_A),
        ("tides site:a.com;moon", OF_A),
        ("tides +site:a.com", OF_A),
        ('5" pipe site:a.com 3" nut', OF_A),
        ("tides –site:a.com －site:b.org", "lookalike college idn"),
        ("tides site:www.a.com", "www"),
        ("tides site:a.com -site:www.a.com", "bare sub longer version"),
        ("tides site:a.com/docs", "www sub"),
        ("tides site:a.com/docs/", "www sub"),
        ("tides site:a.com/docs*", "www sub longer version"),
        ("tides site:a.com/*/tides", "www longer version"),
        ("tides site:a.com -Site:a.com/docs", "bare longer version"),
        ("tides site:b.org/docs OR site:edu", "other college"),
        ("(site:b.org or site:.edu) tides", "other college"),
        ("tides site:b.org | site:mit.edu", "other college"),
        ("tides site:b.org,mit.edu", "other college"),
        ("tides site:b.org,site:mit.edu", "other college"),
        ("tides site:(b.org OR mit.edu)", "other college"),
        ("tides site:(b.org|mit.edu)", "other college"),
        ("tides -site:(a.com or b.org)", "lookalike college idn"),
        ("tides -site:a.com,-site:b.org", "lookalike college idn"),
        ("tides site:(north or south)", " ".join(PAGES)),
        ("tides site:münchen.de", "idn"),
        ("tides -site:a.com NOT site:b.org", "lookalike college idn"),
        ("tides -(site:a.com OR site:b.org)", "lookalike college idn"),
        ('what does "site:a.com" do', " ".join(PAGES)),
        ("website:a.com on-site:a.com site: site:tides", " ".join(PAGES)),
    ],
)
def test_which_addresses_a_query_admits(query, admitted):
    assert [name for name, url in PAGES.items() if SearchQuery.checked(query).admits(url)] == admitted.split()


@pytest.mark.parametrize(
    ("typed", "sent", "words"),
    [
        ("潮汐site：a.com时间表", "潮汐 site:a.com 时间表", "潮汐 时间表"),
        ("site:a.com，潮汐", "site:a.com 潮汐", "潮汐"),
        ("潮汐 site:www.abc中文.com", "潮汐 site:www.abc中文.com", "潮汐"),
        ("tides +site:a.com –site:www.a.com", "tides site:a.com -site:www.a.com", "tides"),
    ],
)
def test_engines_get_the_usual_spelling(typed, sent, words):
    query = SearchQuery.checked(typed)
    assert (query.text_with_sites, query.words) == (sent, words)


def test_the_operators_and_the_domain_filters_both_hold():
    query = SearchQuery.checked("tides site:a.com OR site:b.org", include_domains="com", exclude_domains="sea.a.com")
    assert [name for name, url in PAGES.items() if query.admits(url)] == ["bare", "www", "longer", "version"]


@given(
    st.lists(st.sampled_from([*'()" -|*/,[:', "site:", "a.com", "OR", "or ", "NOT ", "潮", "%", "ext:"]), max_size=14)
)
def test_any_mixture_of_operators_leaves_words_to_search_for(pieces):
    query = SearchQuery.checked("tides " + "".join(pieces))
    assert query.words.startswith("tides")
    assert "\0" not in query.words + query.text_with_sites
    assert query.admits("https://a.com/") or query.restricts_sites


@pytest.mark.parametrize("name", sorted(DIALECTS.keys() - {"wikipedia"}))
def test_site_is_held_to_though_the_engine_fills_up_with_others(ask, engines, name):
    urls = ["https://www.a.com/x", "https://b.org/x", "https://a.com/x", "https://sea.a.com/y"]
    engines[name].rows = [Row(url, f"Spring tide {at}", "Why a spring tide is high.") for at, url in enumerate(urls)]
    response = ask(name, "spring tide Site:a.com -SITE:www.a.com", limit=2)
    assert [result.url for result in response.results] == urls[2:]


def test_results_that_all_lie_elsewhere_are_owned_up_to(ask):
    (report,) = ask("bing", "tide tables site:a.com").engines
    assert (report.status, "passes the domain filters or `site:`" in report.detail) == ("no_results", True)


@pytest.mark.parametrize(
    ("name", "sent", "ignored"),
    [
        ("yahoo", '"spring tide" -moon filetype:pdf site:a.com', []),
        ("duckduckgo", '"spring tide" -moon filetype:pdf site:a.com', []),
        ("wikipedia", '"spring tide" -moon filetype:pdf', ["filetype"]),
        ("mwmbl", '"spring tide" -moon filetype:pdf', ["quotes", "excluded_words", "filetype"]),
        ("arxiv", 'all:"spring tide"', ["excluded_words", "filetype"]),
    ],
)
def test_other_operators_are_passed_on_or_reported(ask, engines, name, sent, ignored):
    response = ask(name, '"spring tide" -moon filetype:pdf SITE:a.com')
    assert (engines[name].queries[0][0], response.engines[0].ignored_filters) == (sent, ignored)


@pytest.mark.parametrize("name", DIALECTS)
def test_the_language_reaches_the_header_of_every_request(ask, engines, name):
    ask(name, language="de", limit=12)
    assert {visit.headers["Accept-Language"] for visit in engines.visits} == {"de"}


@pytest.mark.parametrize(
    ("words", "options", "header"),
    [
        ("tides", {}, "en-US,en;q=0.9"),
        ("tides", {"language": "pt_br"}, "pt-BR,pt;q=0.9"),
        ("tides", {"language": "fr", "region": "CH"}, "fr-CH,fr;q=0.9"),
        ("tides", {"language": "zh-Hant"}, "zh-TW,zh;q=0.9"),
        ("tides", {"language": "zh", "region": "US"}, "zh-CN,zh;q=0.9"),
        ("机器学习", {}, "zh-CN,zh;q=0.9"),
        ("機器學習", {}, "zh-TW,zh;q=0.9"),
        ("機器學習", {"region": "HK"}, "zh-HK,zh;q=0.9"),
        ("東京の天気", {}, "ja"),
        ("机器学习", {"language": "en"}, "en"),
    ],
)
def test_the_header_follows_the_tag_or_the_script(ask, engines, words, options, header):
    ask("bing", words, **options)
    assert engines.visits[0].headers["Accept-Language"] == header


@pytest.mark.browser
def test_the_browser_sends_the_language_too(ask, engines):
    ask("bing", language="de", backend="headless_browser", timeout=90)
    assert engines["bing"].visits[0].headers["Accept-Language"] == "de"


@pytest.mark.parametrize(
    ("name", "language", "code"),
    [
        ("yahoo", "zh", "vl=lang_zh_chs"),
        ("yahoo", "zh-TW", "vl=lang_zh_cht"),
        ("yahoo", "zh-Hant", "vl=lang_zh_cht"),
        ("yahoo", "nb", "vl=lang_no"),
        ("bing", "zh", "setlang=zh-hans"),
        ("bing_news", "zh-HK", "setlang=zh-hant"),
        ("bing", "pt", "setlang=pt-br"),
        ("duckduckgo", "zh", "kl=cn-zh"),
        ("duckduckgo", "zh-Hant", "kl=tw-tzh"),
        ("duckduckgo", "zh-HK", "kl=hk-tzh"),
        ("duckduckgo", "ja", "kl=jp-jp"),
        ("duckduckgo", "nb", "kl=no-no"),
        ("searxng", "zh-Hant", "language=zh-TW"),
    ],
)
def test_each_engine_gets_its_own_code(ask, engines, name, language, code):
    assert "language" not in ask(name, language=language).engines[0].ignored_filters
    (visit,) = engines.visits
    assert code in f"{visit.target}&{visit.body.decode()}&{visit.headers['Cookie']}".split("&")


@pytest.mark.parametrize(("name", "language"), [("mojeek", "zh"), ("yahoo", "sw")])
def test_a_language_that_the_engine_lacks_is_not_sent(ask, engines, name, language):
    assert ask(name, language=language).engines[0].ignored_filters == ["language"]
    assert language not in engines.visits[0].headers.get("Cookie", "")
