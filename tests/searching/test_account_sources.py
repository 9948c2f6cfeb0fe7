"""What the core promises to sources that use an account, shown with stand-ins."""

import subprocess
import sys
import threading

import pytest

from agentwebsearch import UsageError
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import Request
from agentwebsearch.models import Citation
from agentwebsearch.searching.engine import AccountEngine, Hit, ResultPage
from agentwebsearch.searching.query import SearchQuery
from support.engines import in_process, statuses, titles
from support.web import Reply


def account(*pages, **traits):
    return in_process(*pages, base=AccountEngine, **traits)


def after(seconds, page):
    return lambda access: page if access.deadline.sleep(seconds) else access.deadline.failure("waiting")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("agentwebsearch.searching.pager.SLOW_SECONDS", 0.01)


def test_it_is_never_asked_unless_named(plug, search, engines):
    paid = account("a")
    plug(paid=paid)
    engines.answer_all("challenge")
    assert search().status == "failed"
    assert search.searcher.probe("paid", Deadline(5)).report.status == "ok"
    assert paid.asked == []


def test_it_gets_a_longer_default_timeout(plug, make_search):
    plug(paid=account("a"))
    query = SearchQuery.checked("tides")
    assert make_search().searcher.default_timeout(query) == 15
    assert make_search("duckduckgo,paid").searcher.default_timeout(query) == 120


@pytest.mark.parametrize("pages", [["ab"], [""], ["ab", Failure("unavailable", "Down.")], [after(0.3, "ab")]])
def test_it_is_neither_topped_up_nor_hedged(impatient, plug, make_search, pages):
    free = in_process("xyz")
    plug(paid=account(*pages), free=free)
    search = make_search("paid,free")
    assert list(statuses(search())) == list(statuses(search())) == ["paid"]
    assert free.asked == []


@pytest.mark.parametrize("page", ["ab", after(0.3, "ab")])
def test_it_neither_tops_up_nor_races_a_keyless_engine(impatient, plug, make_search, page):
    paid = account("xyz")
    plug(free=in_process(page), paid=paid)
    assert titles(make_search("free,paid")()) == "ab"
    assert paid.asked == []


def test_it_follows_a_keyless_engine_that_has_had_its_whole_time(impatient, plug, make_search):
    plug(free=in_process(after(600, "ab"), timeout=0.2), paid=account("xyz"))
    assert statuses(make_search("free,paid")()) == {"free": "timeout", "paid": "ok"}


def test_keyless_engines_stand_behind_a_missing_login_until_it_is_mended(plug, make_search):
    logged_in = threading.Event()

    def check(self):
        if not logged_in.is_set():
            raise Failure("login_required", "Run `paid login`.")

    plug(paid=account("ab", check=check), free=in_process("xy"))
    search = make_search("paid,free")
    response = search(limit=2)
    assert (titles(response), statuses(response)) == ("xy", {"paid": "login_required", "free": "ok"})
    assert search.searcher.state("paid").detail == "Run `paid login`."
    logged_in.set()
    assert titles(search(limit=2)) == "ab"


def test_the_answer_its_citations_and_bare_domains_reach_the_caller(plug, search):
    page = ResultPage(
        hits=[Hit(url="https://example.org/", domain_only=True)],
        answer="High tide is at nine.",
        citations=[Citation(start=0, end=9, urls=["https://example.org/", "javascript:x"])],
        suggestions=["tide\ntimes"],
    )
    paid = account(page)
    plug(paid=paid)
    response = search("something else entirely", engines="paid")
    assert (response.answer, response.suggestions) == ("High tide is at nine.", ["tide times"])
    assert response.to_dict()["citations"] == [{"start": 0, "end": 9, "urls": ["https://example.org/"]}]
    (result,) = response.results
    assert (result.title, result.untitled, result.domain_only) == ("example.org", True, True)
    assert search("something else entirely", engines="paid") == response
    assert paid.asked == [1]


def test_an_answer_without_sources_is_still_an_answer(plug, search):
    plug(paid=account(ResultPage(answer="At nine.")))
    response = search(engines="paid")
    assert (response.status, response.answer, response.next_offset) == ("ok", "At nine.", None)


def test_never_cached(plug, search):
    paid = account("ab", cacheable=False)
    plug(paid=paid)
    assert titles(search(engines="paid", limit=1)) == titles(search(engines="paid", limit=1)) == "a"
    assert paid.asked == [1, 1]


def test_never_merged(plug, search, engines):
    plug(paid=account("ab", mergeable=False))
    with pytest.raises(UsageError, match="name it alone"):
        search(engines=["duckduckgo", "paid"])
    assert engines.asked == []


def test_stop_for_good(plug, search):
    paid = account(StopForGood("blocked", "The terms forbid this."))
    plug(paid=paid)
    search(engines="paid")
    search.clock.skip(10**7)
    (report,) = search("sea level", engines="paid").engines
    assert (report.status, report.detail, paid.asked) == ("blocked", "The terms forbid this.", [1])


def test_several_requests_reach_the_configured_origin_with_their_cookies(plug, make_search, site):
    site["/v1/token"] = Reply("t-1", headers={"Set-Cookie": "visit=1; Path=/"})
    site["/v1/find"] = lambda visit: f"{visit.headers['X-Token']} {visit.headers['Cookie']}"

    def two_steps(access):
        token = access.fetch(Request(url="https://login.example/token")).text
        return ResultPage(answer=access.fetch(Request(url="https://api.example/find", headers={"X-Token": token})).text)

    plug(paid=account(two_steps))
    assert make_search(urls={"paid": site.url("/v1")})(engines="paid").answer == "t-1 visit=1"


def test_a_program_is_ended_with_the_call(plug, search):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as program:

        def run(access):
            with access.deadline.on_end(program.kill):
                program.wait()
            return access.deadline.failure("waiting for the program")

        plug(paid=account(run))
        assert statuses(search(engines="paid", timeout=1)) == {"paid": "timeout"}
        assert program.wait(30) != 0
