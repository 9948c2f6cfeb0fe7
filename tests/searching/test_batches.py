import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentwebsearch.errors import Failure
from agentwebsearch.fetching.cooldowns import Cooldowns
from agentwebsearch.searching.engine import Hit, ResultPage
from support.engines import in_process, rows_about, statuses, titles

pytestmark = pytest.mark.usefixtures("patient")


def urls(response):
    return [result.url for result in response.results]


@pytest.mark.parametrize("name", ["duckduckgo", "yahoo"])
@pytest.mark.parametrize("excluding", [False, True])
def test_three_batches_are_the_first_thirty_results(search, engines, name, excluding):
    seen = []
    for offset in (0, 10, 20):
        response = search(engines=name, offset=offset, exclude_urls=seen if excluding else ())
        assert [result.position for result in response.results] == list(range(offset + 1, offset + 11))
        assert response.next_offset == offset + 10
        seen += urls(response)
    assert seen == [row.url for row in rows_about("tide tables")[:30]]
    assert len(set(engines[name].queries)) == len(engines[name].queries)


@pytest.mark.parametrize("excluding", [False, True])
def test_three_batches_in_three_processes(engines, excluding):
    program = (
        "import json, sys, agentwebsearch;"
        "print(json.dumps(agentwebsearch.search('tide tables', **json.load(sys.stdin)).to_dict()))"
    )
    seen = []
    for offset in (0, 10, 20):
        arguments = {"offset": offset, "exclude_urls": seen if excluding else [], "timeout": 60}
        run = subprocess.run(
            [sys.executable, "-c", program],
            input=json.dumps(arguments).encode(),
            env=os.environ | engines.environment,
            capture_output=True,
            check=True,
        )
        seen += [result["url"] for result in json.loads(run.stdout)["results"]]
    assert seen == [row.url for row in rows_about("tide tables")[:30]]


def test_with_exclusions_the_offset_only_numbers(plug, search):
    plug(one=in_process("abcdef"))
    response = search(engines="one", limit=2, offset=10, exclude_urls=["www.example.org/a/", "http://example.org/c#x"])
    assert [(result.title, result.position) for result in response.results] == [("b", 11), ("d", 12)]


def test_the_last_batch_says_so_and_the_one_after_is_empty(plug, search):
    plug(one=in_process("abc", "de"))
    assert search(engines="one", limit=3, offset=3).next_offset is None
    beyond = search(engines="one", offset=5)
    assert (beyond.status, beyond.next_offset) == ("no_results", None)
    assert "earlier batches" in beyond.detail


def test_a_block_on_the_next_page_is_not_the_end_of_the_results(plug, search):
    plug(one=in_process("ab", Failure("captcha", "A check.")))
    short = search(engines="one", limit=3)
    assert (titles(short), statuses(short), short.next_offset) == ("ab", {"one": "ok"}, 2)
    assert short.engines[0].detail == "Page 2: A check."
    assert "may be more" in short.detail
    assert search(engines="one", offset=2).status == "failed"


def test_an_engine_that_recovers_does_not_reshuffle_the_ranking(plug, make_search):
    first = in_process(Failure("unavailable", "Down."))
    plug(first=first, second=in_process("cd"))
    search = make_search("first,second")
    assert titles(search(limit=2)) == "cd"
    first.pages[0] = "abcd"
    assert titles(search(limit=2, offset=2)) == "ab"


def test_paging_stops_at_a_page_that_adds_nothing(plug, search):
    engine = in_process(*[ResultPage(hits=[Hit(url="https://example.org/a", title="a")], more=True)] * 9)
    plug(one=engine)
    assert titles(search(engines="one")) == "a"
    assert engine.asked == [1, 2]


PAGES = st.lists(st.lists(st.integers(0, 40), max_size=8), min_size=1, max_size=5)


class NoNetwork:
    """The engines here need no fetcher, and hundreds of real ones would be slow to make."""

    def __init__(self, settings, clock):
        self.settings = settings
        self.cooldowns = Cooldowns(None, clock)

    def close(self):
        pass


def reachable(pages):
    """An engine's results up to the first page that adds nothing."""
    found = set()
    for page in pages:
        if found.issuperset(page):
            break
        found.update(page)
    return found


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    listings=st.lists(PAGES, min_size=3, max_size=3),
    limits=st.lists(st.integers(1, 12), min_size=1, max_size=4),
    dies_before=st.integers(0, 4),
    way=st.sampled_from(["offset", "exclude", "exclude in new processes"]),
    merged=st.booleans(),
)
def test_batches_never_repeat_or_skip(plug, make_search, listings, limits, dies_before, way, merged):
    """Short and repeated pages, overlapping engines, and the first engine dying between batches."""
    classes = {name: in_process(*pages) for name, pages in zip(("one", "two", "three"), listings, strict=True)}
    plug(**classes)
    order = list(classes)
    search, seen = make_search(order, fetcher=NoNetwork), []
    for number in range(200):
        if number == dies_before:
            classes["one"].pages[:] = [Failure("captcha", "A check.")] * 6
        if way == "exclude in new processes":
            search = make_search(order, fetcher=NoNetwork)
        limit = limits[number % len(limits)]
        excluded = () if way == "offset" else seen
        response = search(limit=limit, offset=len(seen), exclude_urls=excluded, engines=order if merged else None)
        seen += urls(response)
        if len(response.results) < limit:
            break
    numbers = [int(url.rpartition("/")[2]) for url in seen]
    assert len(numbers) == len(set(numbers))
    survivors = reachable(listings[1]) | reachable(listings[2])
    assert survivors <= set(numbers) <= survivors | reachable(listings[0])
    if number < dies_before:
        assert set(numbers) == survivors | reachable(listings[0])
