import threading

from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import Hit, ResultPage
from support.engines import in_process, statuses, titles


def test_agreement_wins_and_every_finder_is_listed(plug, search):
    plug(one=in_process("abc"), two=in_process("dec"))
    response = search(engines=["one", "two"])
    assert titles(response) == "cadbe"
    assert [result.engines for result in response.results[:3]] == [["one", "two"], ["one"], ["two"]]


def test_engines_that_share_an_index_cast_one_vote(plug, search):
    plug(one=in_process("abc"), twin=in_process("abc", index="one"), other=in_process("xyc"))
    assert titles(search(engines=["one", "twin", "other"])) == "caxby"


def test_spellings_of_one_address_merge_and_pool_their_details(plug, search):
    bare = ResultPage(hits=[Hit(url="https://example.org/a")])
    full = ResultPage(hits=[Hit(url="http://www.example.org/a/?utm_source=x", title="A", published="2026-01-02")])
    plug(one=in_process(bare), two=in_process(full))
    (result,) = search(engines=["one", "two"]).results
    assert (result.url, result.title, result.published) == ("https://example.org/a", "A", "2026-01-02")
    assert not result.untitled


def test_a_dripping_engine_is_named_and_hung_up_on(search, engines):
    hung_up = threading.Event()

    def drip(visit):
        try:
            visit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
            while not engines.closing.wait(0.1):
                visit.handler.wfile.write(b" ")
        except OSError:
            hung_up.set()

    engines["yahoo"].answer = drip
    response = search(engines=["yahoo", "duckduckgo"], timeout=4)
    assert (len(response.results), statuses(response)) == (10, {"yahoo": "timeout", "duckduckgo": "ok"})
    assert hung_up.wait(30)


def test_a_merge_that_lacked_an_engine_is_made_again(plug, search):
    flaky = in_process(Failure("unavailable", "Down."))
    plug(one=in_process("ab"), flaky=flaky, empty=in_process(""))
    named = ["one", "flaky", "empty"]
    assert statuses(search(engines=named, limit=2)) == {"one": "ok", "flaky": "unavailable", "empty": "no_results"}
    flaky.pages[0] = "b"
    whole = search(engines=named, limit=2)
    assert titles(whole) == "ba"
    assert search(engines=named, limit=2) == whole
