"""Held pages and shared requests."""

import threading

import pytest

from agentwebsearch import Cancellation
from agentwebsearch.core.deadline import spawn
from agentwebsearch.searching.engine_runner import MAX_CACHED_QUERIES, EngineRunner
from support.engines import in_process, statuses, titles

pytestmark = pytest.mark.usefixtures("patient")


def test_a_repeated_query_costs_nothing_for_five_minutes(make_search, engines):
    search = make_search("duckduckgo,bing", speed=1)
    first = search()
    assert search() == first
    assert search(limit=3, engines="duckduckgo").results == first.results[:3]
    assert len(engines.visits) == 1
    search.clock.skip(301)
    search()
    assert len(engines.visits) == 2


def test_another_filter_is_another_query(plug, search):
    engine = in_process("a")
    plug(one=engine)
    search(engines="one")
    search(engines="one", freshness="day")
    assert engine.asked == [1, 1]


def test_what_is_held_is_bounded(plug, make_search):
    engine = in_process("a")
    plug(one=engine)
    search = make_search("one", speed=0)
    for number in [*range(MAX_CACHED_QUERIES + 1), 0]:
        search(str(number))
    assert len(engine.asked) == MAX_CACHED_QUERIES + 2


@pytest.fixture
def gate(plug, monkeypatch):
    """An engine that answers when `opened` is set; `joined` counts the calls that wait for it."""

    class Gate:
        opened = threading.Event()
        joined = threading.Semaphore(0)

    def answer(access):
        Gate.opened.wait(60)
        access.deadline.check("answering")
        return "ab"

    def join(self, *args, real=EngineRunner.join):
        request = real(self, *args)
        Gate.joined.release()
        return request

    monkeypatch.setattr(EngineRunner, "join", join)
    Gate.engine = in_process(answer)
    plug(one=Gate.engine)
    yield Gate
    Gate.opened.set()


def test_identical_concurrent_queries_share_one_request(gate, search):
    calls = [spawn(search, engines="one") for _ in range(6)]
    assert all(gate.joined.acquire(timeout=30) for _ in calls)
    gate.opened.set()
    assert [titles(call.result(30)) for call in calls] == ["ab"] * 6
    assert gate.engine.asked == [1]


@pytest.mark.parametrize("ending", ["cancelled", "out of time"])
def test_the_caller_who_began_a_request_can_leave_without_failing_another(gate, search, ending):
    cancel = Cancellation()
    leaving = spawn(search, engines="one", cancel=cancel, timeout=60 if ending == "cancelled" else 3)
    assert gate.joined.acquire(timeout=30)
    staying = spawn(search, engines="one", timeout=60)
    assert gate.joined.acquire(timeout=30)
    if ending == "cancelled":
        cancel.cancel()
    assert statuses(leaving.result(30)) == {"one": "timeout"}
    gate.opened.set()
    assert titles(staying.result(30)) == "ab"
    assert gate.engine.asked == [1]


def test_cancelled_calls_are_not_held_against_the_engine(gate, search):
    for _ in range(4):
        cancel = Cancellation()
        call = spawn(search, engines="one", cancel=cancel)
        assert gate.joined.acquire(timeout=30)
        cancel.cancel()
        call.result(30)
    gate.opened.set()
    assert titles(search(engines="one")) == "ab"
