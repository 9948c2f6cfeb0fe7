"""A default order begins with the broad engine that last answered."""

import json
import time

import pytest

from agentwebsearch.searching.last_answered import MEMORY_SECONDS
from support.engines import statuses
from support.web import Reply

pytestmark = pytest.mark.usefixtures("patient")

AFTER_EVERY_COOL_DOWN = 4000


def fail(engines, *names):
    """With an outage, which starts no cool-down."""
    engines.answer_all("results")
    for name in names:
        engines[name].answer = Reply("Down", 503)


def first_asked(search, engines, words, **options):
    before = len(engines.asked)
    search(words, limit=1, **options)
    return engines.asked[before]


@pytest.fixture
def taught(make_search, engines):
    """Makes a search that has found only Keenable to answer. Since then, all engines have recovered."""

    def make(*arguments, **settings):
        search = make_search(*arguments, **settings)
        fail(engines, "searxng", "yahoo", "duckduckgo")
        assert statuses(search())["keenable"] == "ok"
        fail(engines)
        search.clock.skip(AFTER_EVERY_COOL_DOWN)
        return search

    return make


def test_it_leads_until_it_fails(taught, engines):
    search = taught()
    assert [first_asked(search, engines, words) for words in ("moon", "sea")] == ["keenable"] * 2
    fail(engines, "keenable", "yahoo")
    search("sand")
    fail(engines)
    search.clock.skip(AFTER_EVERY_COOL_DOWN)
    assert first_asked(search, engines, "wind") == "duckduckgo"


def test_after_a_day_the_default_order_gets_another_chance(taught, engines):
    search = taught()
    search("moon")
    search.clock.skip(MEMORY_SECONDS - AFTER_EVERY_COOL_DOWN)
    assert first_asked(search, engines, "sea") == "yahoo"


def test_its_turn_is_waited_for(make_search, engines):
    search = make_search(speed=1)
    fail(engines, "yahoo")
    search(limit=1)
    assert first_asked(search, engines, "moon") == "duckduckgo"


def test_the_users_order_their_searxng_and_a_specialist_still_come_first(taught, engines):
    assert first_asked(taught("yahoo,keenable"), engines, "moon") == "yahoo"
    assert first_asked(taught(urls={"searxng": engines.url("/searxng")}), engines, "moon") == "searxng"
    assert first_asked(taught(), engines, "moon", category="news") == "bing_news"


def test_each_default_order_has_its_own_memory(taught, engines):
    search = taught()
    assert first_asked(search, engines, "机器学习") == "bing"
    assert first_asked(search, engines, "moon") == "keenable"


def test_neither_a_named_engine_a_narrow_one_nor_a_top_up_is_learnt(search, engines):
    search(engines="exa")
    assert statuses(search("moon", limit=40))["duckduckgo"] == "ok"
    fail(engines, *engines.stand_ins.keys() - {"wikipedia"})
    assert statuses(search("sea"))["wikipedia"] == "ok"
    fail(engines)
    search.clock.skip(AFTER_EVERY_COOL_DOWN)
    assert first_asked(search, engines, "wind") == "yahoo"


def test_nor_is_one_that_stood_in_for_a_busy_engine(make_search, engines):
    search = make_search(speed=0)
    assert [first_asked(search, engines, words) for words in ("moon", "sea")] == ["yahoo", "duckduckgo"]
    search.clock.skip(60)
    assert first_asked(search, engines, "wind") == "yahoo"


def test_a_new_process_knows_it_only_through_the_file(taught, make_search, engines, tmp_path):
    path = tmp_path / "cooldowns.json"
    path.write_text(json.dumps({"mojeek": (until := time.time() + 900)}))
    taught(cooldown_file=path)
    assert json.loads(path.read_text()) == {
        "mojeek": until,
        "answered:general:keenable": pytest.approx(time.time() + MEMORY_SECONDS, abs=100),
    }
    assert first_asked(make_search(cooldown_file=path), engines, "moon") == "keenable"
    assert first_asked(make_search(cooldown_file=path, vendors=False), engines, "moon") == "yahoo"
    assert first_asked(make_search(), engines, "moon") == "yahoo"
    fail(engines, "keenable")
    make_search(cooldown_file=path)()
    assert first_asked(make_search(cooldown_file=path), engines, "moon") == "yahoo"


def test_a_file_cannot_bring_in_an_engine_from_outside_the_order(make_search, engines, tmp_path):
    path = tmp_path / "cooldowns.json"
    path.write_text(json.dumps({"answered:general:kagi": time.time() + 900}))
    assert list(statuses(make_search(cooldown_file=path)())) == ["yahoo"]
