import pytest

from agentwebsearch.models import SearchResult
from agentwebsearch.reading.reading_order import reading_order

TWO_PARTS = "Who built the lighthouse, and what does a ferry ticket cost?"


def order(query, count, titles):
    results = [
        SearchResult(title=title, url=f"https://example.org/{at}", snippet="", engine="e", engines=["e"], position=at)
        for at, title in enumerate(titles)
    ]
    return [result.position for result in reading_order(query, results, count)]


def test_a_neglected_part_gets_a_page_and_the_rest_keep_their_order():
    assert order(TWO_PARTS, 3, [*["Lighthouse"] * 4, "Ferry tickets", "Weather"]) == [0, 1, 4, 2, 3, 5]


@pytest.mark.parametrize(
    ("query", "count", "titles"),
    [
        ("ferry ticket", 2, ["Lighthouse", "Weather", "Ferry tickets"]),
        (TWO_PARTS, 1, ["Lighthouse", "Weather", "Ferry tickets"]),
        (TWO_PARTS, 2, ["Lighthouse", "Ferry tickets", "Ferry tickets"]),
        (TWO_PARTS, 2, ["Weather", "Tides", "Moon"]),
    ],
)
def test_otherwise_the_ranking_stands(query, count, titles):
    assert order(query, count, titles) == [0, 1, 2]
