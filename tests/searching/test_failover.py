import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentwebsearch import Cancellation, Settings, SettingsError
from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.routing import BROAD, NARROW, VENDORS, failover_order
from support.engines import in_process, rows_about, statuses, titles
from support.web import Reply


def hang(access):
    access.deadline.sleep(600)
    return access.deadline.failure("hanging")


def test_one_request_when_the_best_engine_fills_the_batch(patient, search, engines):
    response = search(limit=7)
    assert (response.status, response.detail, len(response.results)) == ("ok", None, 7)
    assert engines.asked == ["yahoo"]


def test_the_next_engine_is_paged_when_the_first_is_challenged(patient, search, engines):
    engines["yahoo"].answer = "challenge"
    response = search(limit=15)
    assert statuses(response) == {"yahoo": "consent_required", "duckduckgo": "ok"}
    assert engines.asked == ["yahoo", "duckduckgo", "duckduckgo"]


def test_the_vendors_answer_when_the_scraped_engines_refuse(patient, search, engines):
    engines.answer_all(Reply(status=429))
    engines["exa"].answer = "results"
    assert [result.url for result in search().results] == [row.url for row in rows_about("tide tables", 10)]
    assert engines.asked == ["yahoo", "duckduckgo", "keenable", "parallel", "exa"]


def test_vendors_that_are_turned_off_are_asked_only_by_name(patient, make_search, engines):
    engines.answer_all("challenge")
    make_search(vendors=False)()
    assert engines.asked == ["yahoo", "duckduckgo", "bing", "brave", "mwmbl", "wikipedia"]
    assert list(statuses(make_search(vendors=False)(engines="exa"))) == ["exa"]
    assert list(statuses(make_search("exa", vendors=False)())) == ["exa"]


def test_a_vendors_nearest_pages_do_not_outweigh_an_honest_empty_page(patient, search, engines):
    engines.answer_all("empty")
    for name in VENDORS:
        engines[name].answer = "decoy"
    assert search("qzxvjkwpyt").status == "no_results"
    assert "may be unrelated" in search("qzxvjkwpyt", engines="exa").detail


def test_a_moments_wait_is_preferred_to_telling_another_engine(patient, plug, make_search):
    plug(one=in_process("a", interval=0.5), other=in_process("b"))
    search = make_search("one,other", speed=0)
    search.clock.wait = lambda event, seconds: search.clock.skip(seconds) if seconds < 1 else event.wait(seconds)
    assert [titles(search(words, limit=1)) for words in "pq"] == ["a", "a"]


def test_walls_everywhere_are_a_failure_with_each_reason(patient, search, engines):
    engines.answer_all("challenge")
    response = search(backend="auto")
    assert response.status == "failed"
    assert statuses(response) == {
        "duckduckgo": "captcha",
        "yahoo": "consent_required",
        **dict.fromkeys(VENDORS, "rate_limited"),
        "bing": "captcha",
        "brave": "rate_limited",
        "mwmbl": "rate_limited",
        "wikipedia": "rate_limited",
    }
    assert all(report.detail and report.retry_after for report in response.engines)
    assert all(f"{name} ({status})" in response.detail for name, status in statuses(response).items())


def test_a_captcha_a_limit_and_a_timeout_fail_but_three_empty_pages_do_not(make_search, engines):
    engines["duckduckgo"].answer = "challenge"
    engines["yahoo"].answer = Reply(status=429)
    engines["bing"].answer = "hang"
    failed = make_search("duckduckgo,yahoo,bing")(timeout=4)
    assert (failed.status, list(statuses(failed).values())) == ("failed", ["captcha", "rate_limited", "timeout"])
    engines.answer_all("empty")
    empty = make_search("duckduckgo,yahoo,bing")(backend="auto")
    assert (empty.status, set(statuses(empty).values())) == ("no_results", {"no_results"})


@pytest.mark.parametrize(("empty", "status"), [("yahoo", "no_results"), ("wikipedia", "failed"), ("bing", "failed")])
def test_beside_a_block_only_an_honest_broad_engine_can_say_that_nothing_matched(make_search, engines, empty, status):
    engines["duckduckgo"].answer = "challenge"
    engines[empty].answer = "empty"
    assert make_search(["duckduckgo", empty])().status == status


def test_throttled_engines_are_left_alone_until_their_time_is_up(patient, make_search, engines):
    engines["duckduckgo"].answer = Reply(status=202)
    engines["yahoo"].answer = Reply(status=429, headers={"Retry-After": "120"})
    search = make_search("duckduckgo,yahoo,bing", speed=1)
    first = search()
    assert [(report.status, report.retry_after) for report in first.engines] == [
        ("rate_limited", 1800),
        ("rate_limited", 120),
        ("ok", None),
    ]
    assert statuses(search("sea level")) == {"duckduckgo": "cooling_down", "yahoo": "cooling_down", "bing": "ok"}
    assert statuses(search("sea level", engines="duckduckgo_lite")) == {"duckduckgo_lite": "cooling_down"}
    assert engines.asked == ["duckduckgo", "yahoo", "bing", "bing"]
    engines["yahoo"].answer = "results"
    search.clock.skip(121)
    assert statuses(search("spring tides"))["yahoo"] == "ok"


def test_a_hanging_engine_is_overtaken_and_then_goes_last(search, engines):
    engines["yahoo"].answer = "hang"
    response = search(timeout=100)
    assert (len(response.results), statuses(response)["yahoo"]) == (10, "timeout")
    assert "went on without it" in response.engines[0].detail
    assert "yahoo" not in statuses(search("sea level"))


def test_two_hanging_engines_are_overtaken(search, engines):
    engines["yahoo"].answer = engines["duckduckgo"].answer = "hang"
    response = search(timeout=100)
    assert (len(response.results), [report.status for report in response.engines[:2]]) == (10, ["timeout"] * 2)


def test_the_deadline_returns_what_there_is_and_ends_the_request(plug, search):
    ended = threading.Event()
    plug(one=in_process("ab", lambda access: (hang(access), ended.set())[0]))
    response = search(engines="one", timeout=2)
    assert (response.status, titles(response), response.next_offset) == ("ok", "ab", 2)
    assert "Time ran out" in response.engines[0].detail
    assert ended.wait(30)


def test_a_call_cancelled_beforehand_asks_nobody(search, engines):
    cancel = Cancellation()
    cancel.cancel()
    response = search(cancel=cancel)
    assert (response.status, engines.asked) == ("failed", [])
    assert "cancelled" in response.detail


def test_decoys_send_the_search_to_the_next_engine(patient, make_search, engines):
    engines["bing"].answer = "decoy"
    response = make_search("bing,duckduckgo")()
    assert statuses(response) == {"bing": "off_topic", "duckduckgo": "ok"}
    assert not any("decoy" in result.url for result in response.results)


def test_withheld_results_are_owned_up_to(search, engines):
    engines["bing"].answer = "decoy"
    response = search(engines="bing")
    assert (response.status, response.results) == ("failed", [])
    assert "withheld" in response.detail
    assert "https://site1.decoy.example/" in response.engines[0].detail


UNRELATED = rows_about("Cheap garden furniture", site="decoy.example")


@pytest.mark.parametrize("together", [False, True])
def test_doubtful_results_give_way_to_better_ones(patient, make_search, engines, together):
    engines["bing"].rows = UNRELATED
    response = make_search("bing,duckduckgo")("kubernetes", engines=["bing", "duckduckgo"] if together else None)
    assert statuses(response) == {"bing": "off_topic", "duckduckgo": "ok"}
    assert {result.engine for result in response.results} == {"duckduckgo"}


@pytest.mark.parametrize("together", [False, True])
def test_doubtful_results_that_are_all_there_is_come_with_a_warning(patient, make_search, engines, together):
    engines["bing"].rows = UNRELATED
    engines["duckduckgo"].answer = "challenge"
    search = make_search("bing,duckduckgo,brave,wikipedia")
    response = search("kubernetes", engines=["bing", "duckduckgo"] if together else None)
    assert (len(response.results), statuses(response)) == (10, {"bing": "ok", "duckduckgo": "captcha"})
    assert "may be unrelated" in response.detail
    assert sorted(engines.asked) == ["bing", "duckduckgo"]


def test_doubt_costs_one_second_opinion_and_the_batches_go_on(patient, make_search, engines):
    search = make_search("duckduckgo,yahoo,bing")
    rows = engines["duckduckgo"].rows = engines["yahoo"].rows = rows_about("Thời tiết Hanoi hôm nay")
    batches = [search("hanoi weather today", offset=offset) for offset in (0, 10)]
    assert [result.url for batch in batches for result in batch.results] == [row.url for row in rows[:20]]
    assert engines.asked == ["duckduckgo", "yahoo", "duckduckgo"]


def test_a_hanging_second_opinion_is_not_waited_for(make_search, engines):
    engines["bing"].rows = UNRELATED
    engines["yahoo"].answer = "hang"
    assert statuses(make_search("bing,yahoo")("kubernetes", timeout=100)) == {"bing": "ok", "yahoo": "timeout"}


def test_doubtful_results_do_not_outweigh_an_honest_empty_page(patient, make_search, engines):
    engines["bing"].rows = UNRELATED
    engines["yahoo"].answer = "empty"
    assert make_search("bing,yahoo")("qzxvjkwpyt").status == "no_results"


def test_an_engine_that_kept_to_the_included_domains_has_read_the_query(search, engines):
    engines["bing"].rows = UNRELATED
    assert statuses(search(engines="bing", include_domains="decoy.example")) == {"bing": "ok"}


def test_a_narrow_answer_says_so_and_is_not_held_against_a_better_one(plug, make_search):
    broad = in_process(Failure("unavailable", "Down."))
    plug(broad=broad, narrow=in_process("xy", covers="tide books"))
    search = make_search("broad,narrow")
    assert "cover only tide books" in search(limit=2).detail
    broad.pages[0] = "ab"
    assert titles(search(limit=2)) == "ab"


def test_eight_searches_at_once_get_eight_answers_from_the_broad_engines(patient, search, engines):
    topics = [f"tide tables {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(search, topics))
    for topic, response in zip(topics, responses, strict=True):
        assert [result.title.partition(",")[0] for result in response.results] == [topic] * 10
    assert set(engines.asked) <= {"yahoo", "duckduckgo", *VENDORS, "bing"}


def test_calls_queue_for_a_broad_engine_and_keep_its_interval(patient, plug, make_search):
    narrow = in_process("x", covers="tide books")
    plug(broad=in_process("a", interval=1), scarce=in_process("s", scarce=True), narrow=narrow)
    search = make_search("broad,scarce,narrow")
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(lambda words: search(words, limit=1), "pqrs"))
    assert [titles(response) for response in responses] == ["a"] * 4
    assert search.clock() >= 3


def test_a_waiting_search_sleeps_until_something_happens(patient, plug, make_search, monkeypatch):
    plug(one=in_process(lambda access: access.deadline.sleep(1) and "a"))
    search, sleeps = make_search("one", speed=1), []
    wait = search.clock.wait
    monkeypatch.setattr(search.clock, "wait", lambda *arguments: (sleeps.append(arguments), wait(*arguments)))
    assert titles(search()) == "a"
    assert len(sleeps) <= 3


def test_a_queued_search_wakes_when_the_engine_starts_cooling_down(patient, plug, make_search):
    asked = threading.Event()

    def refuse(access):
        asked.set()
        access.deadline.sleep(0.5)
        return Failure("captcha", "No.")

    plug(broad=in_process(refuse, interval=50), narrow=in_process("x", covers="tide books"))
    search = make_search("broad,narrow", speed=1)
    with ThreadPoolExecutor() as pool:
        pool.submit(search, "first", timeout=100)
        assert asked.wait(30)
        assert statuses(search("second", timeout=100)) == {"broad": "cooling_down", "narrow": "ok"}
    assert search.clock() < 40


def test_a_turn_that_comes_too_late_is_reported_at_once(plug, search):
    plug(one=in_process("a", interval=500))
    search(engines="one")
    report = search("sea level", engines="one").engines[0]
    assert report.status == "cooling_down"
    assert 0 < report.retry_after <= 500


def test_an_engine_at_its_allowance_is_spared_but_not_shunned(plug, make_search):
    other = in_process("b")
    plug(one=in_process("a", allowance=2), other=other)
    search = make_search("one,other")
    assert [titles(search(words, limit=1)) for words in "pqr"] == ["a", "a", "b"]
    other.pages[0] = ResultPage()
    assert titles(search("s", limit=1)) == "a"


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"query": "tides"}, ("yahoo", "duckduckgo", "keenable", "parallel", "exa", "bing", "brave")),
        ({"query": "tides", "category": "news"}, ("bing_news", *BROAD)),
        ({"query": "tides", "category": "code"}, ("stackexchange", "github", *BROAD)),
        ({"query": "tides", "category": "papers"}, ("arxiv", *BROAD)),
        ({"query": "机器学习"}, ("bing", "baidu", "so360", "yahoo")),
        ({"query": "tides", "region": "CN"}, ("bing", "baidu", "so360", "yahoo")),
        ({"query": "機器學習"}, ("yahoo", "duckduckgo", *VENDORS, "bing", "baidu")),
        ({"query": "東京の天気"}, BROAD),
    ],
)
def test_orders(options, first):
    order = failover_order(SearchQuery.checked(**options), Settings())
    assert (tuple(order[: len(first)]), tuple(order[-2:])) == (first, NARROW)


def test_the_users_searxng_goes_first_and_the_users_order_is_all_there_is():
    query = SearchQuery.checked("机器学习", category="news")
    assert failover_order(query, Settings(urls={"searxng": "localhost:1"}))[0] == "searxng"
    assert failover_order(query, Settings(engines="Yahoo, agy_oauth")) == ["yahoo", "agy-oauth"]
    with pytest.raises(SettingsError, match=r"AGENTWEBSEARCH_ENGINES.*'gogle'"):
        failover_order(query, Settings(engines="gogle"))


def test_a_network_in_mainland_china_changes_the_order(patient, plug, search, engines):
    plug(local=in_process(ResultPage(network_region="cn")))
    search(engines="local")
    assert statuses(search()) == {"bing": "ok"}
