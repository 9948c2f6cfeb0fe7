import pytest

from agentwebsearch import UsageError
from agentwebsearch.searching.query import SearchQuery
from support.engines import Row, in_process, rows_about


def test_input_as_people_type_it():
    query = SearchQuery.checked(
        "\ufeff tide\ntables ",
        engines="Bing-News, YAHOO,yahoo",
        include_domains=["https://WWW.Example.org/a", "*.bücher.de", ".edu", "site:a.co.uk"],
        language="en_UK",
        freshness="Week",
    )
    assert query == SearchQuery(
        text="tide tables",
        engines=("bing_news", "yahoo"),
        include_domains=("example.org", "xn--bcher-kva.de", "edu", "a.co.uk"),
        language="en",
        region="gb",
        freshness="week",
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("query", value) for value in ("", " \u200b", None, 7, "a" * 2001)),
        *(("limit", value) for value in (0, 101, True)),
        ("offset", -1),
        ("engines", "gogle"),
        ("exclude_urls", [1]),
        ("include_domains", "wikipedia"),
        ("exclude_domains", 'a"b.org'),
        ("language", "english"),
        ("language", "en.example.org/"),
        ("region", "USA"),
        ("category", "images"),
    ],
)
def test_a_wrong_argument_is_named(name, value):
    with pytest.raises(UsageError, match=f"^{name} "):
        SearchQuery.checked(**{"query": "tides", name: value})


@pytest.mark.parametrize(
    ("url", "admitted"),
    [
        ("https://example.org/", True),
        ("https://docs.Example.org./a", True),
        ("https://sea.edu/", True),
        ("https://badexample.org/", False),
        ("https://example.org.evil.com/example.org", False),
        ("https://a.shop.example.org/", False),
    ],
)
def test_domain_filters(url, admitted):
    query = SearchQuery.checked("tides", include_domains=["example.org", "edu"], exclude_domains="shop.example.org")
    assert query.admits(url) is admitted


def test_domains_are_told_to_the_engine_and_enforced_all_the_same(search, engines):
    engines["duckduckgo"].rows = [*rows_about("tide tables", 12), Row("https://sea.edu/a", "Tide tables")]
    response = search(engines="duckduckgo", include_domains="sea.edu")
    assert [result.url for result in response.results] == ["https://sea.edu/a"]
    assert engines["duckduckgo"].queries[0] == ("tide tables site:sea.edu", 0)


def test_an_engine_whose_results_are_all_filtered_out_is_not_paged_for_ever(plug, search):
    engine = in_process(*"abcdefgh")
    plug(one=engine)
    response = search(engines="one", exclude_domains="example.org")
    assert (response.status, engine.asked) == ("no_results", [1, 2, 3])
    assert "domain filters" in response.engines[0].detail
