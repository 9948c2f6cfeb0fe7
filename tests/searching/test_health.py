import json
import subprocess
import sys
import time

import pytest

from agentwebsearch import Settings
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.cooldowns import Cooldown, CooldownFile
from agentwebsearch.searching.engine import Engine
from agentwebsearch.searching.health import Health
from support.engines import statuses


class Service:
    def __init__(self):
        self.now = 0
        self.engine = Engine(Settings())
        self.health = Health(Cooldown("one", lambda: self.now))

    def fail(self, status):
        """Fail, and wait out the cool-down. Returns its length."""
        seconds = self.health.record_failure(self.engine, Failure(status, "No."))
        self.now += seconds or 0
        return seconds


def test_cool_downs_double_up_to_an_hour_and_an_answer_resets_them():
    service = Service()
    assert [service.fail("captcha") for _ in range(8)] == [60, 120, 240, 480, 960, 1920, 3600, 3600]
    service.health.record_success(in_browser=False)
    assert service.fail("captcha") == 60


def test_it_takes_three_outages_to_start_a_cool_down():
    service = Service()
    assert [service.fail("unavailable") for _ in range(4)] == [None, None, 30, 60]


def test_a_late_answer_does_not_lift_a_cool_down():
    service = Service()
    service.health.record_failure(service.engine, Failure("captcha", "No."))
    service.health.record_success(in_browser=False)
    with pytest.raises(Failure, match="another 60 s"):
        service.health.cooldown.check()


def test_a_refusal_teaches_how_much_the_engine_bears():
    service = Service()

    def ask(times):
        for _ in range(times):
            service.now += 1
            assert service.health.take_turn(service.engine, first_page=True) == 0

    ask(5)
    service.fail("rate_limited")
    service.now += 600
    ask(3)
    assert not service.health.is_at_allowance(service.engine)
    ask(1)
    assert service.health.is_at_allowance(service.engine)


def test_the_file_carries_names_and_times_to_the_next_process(patient, make_search, engines, tmp_path):
    path = tmp_path / "state" / "cooldowns.json"
    engines["duckduckgo"].answer = "challenge"
    make_search("duckduckgo,bing", cooldown_file=path)()
    assert json.loads(path.read_text()) == {"duckduckgo": pytest.approx(time.time() + 1800, abs=100)}
    assert statuses(make_search("duckduckgo,bing", cooldown_file=path)())["duckduckgo"] == "cooling_down"
    assert len(engines["duckduckgo"].visits) == 1


def test_processes_that_write_together_lose_nothing(tmp_path):
    program = (
        "import pathlib, sys; from agentwebsearch.fetching import cooldowns as module; module.LOCK_SECONDS = 60;"
        "[module.CooldownFile(pathlib.Path(sys.argv[1])).note(sys.argv[2] + str(n), 900) for n in range(20)]"
    )
    path = tmp_path / "cooldowns.json"
    writers = [subprocess.Popen([sys.executable, "-c", program, path, name]) for name in "abc"]
    assert [writer.wait(100) for writer in writers] == [0, 0, 0]
    assert len(json.loads(path.read_text())) == 60


@pytest.mark.parametrize("content", [b"my notes", b"[1]", b'{"one": "soon"}', b"\xff\xfe\x00"])
def test_a_file_that_is_something_else_is_left_alone(tmp_path, content):
    path = tmp_path / "notes"
    path.write_bytes(content)
    CooldownFile(path).note("one", 60)
    assert (CooldownFile(path).seconds_left("one"), path.read_bytes()) == (0, content)


def test_a_probe_gives_the_report_the_time_and_the_raw_response(search, engines):
    engines["bing"].answer = "challenge"
    good, bad = (search.searcher.probe(name, Deadline(30)) for name in ("yahoo", "bing"))
    assert (good.report.status, good.results, bad.report.status) == ("ok", 7, "captcha")
    assert good.seconds > 0
    assert b"turnstile" in bad.responses[0].body
    resting = search.searcher.probe("bing", Deadline(30))
    assert (resting.report.status, resting.seconds, len(engines["bing"].visits)) == ("cooling_down", None, 1)


def test_the_state_is_found_offline(search, engines):
    assert search.searcher.state("yahoo").status == "ok"
    assert "AGENTWEBSEARCH_SEARXNG_URL" in search.searcher.state("searxng").detail
    assert engines.asked == []
