"""Files that a release wrote or read still open, with nothing lost."""

import json
import os
import shutil
import time

import pytest

import agentwebsearch
from support.accounts import ANSWER, Antigravity
from support.engines import Engines
from support.release import RELEASES, library, programs
from support.release.compatibility import breaking_changes


@pytest.fixture(params=sorted(path.parent.name for path in RELEASES.glob("*/surface.json")))
def samples(request):
    return RELEASES / request.param


@pytest.fixture
def clock_of_the_release(samples, monkeypatch):
    """Cool-downs and tokens expire, so the clock goes back to when they were written."""
    now = time.time
    age = now() - load(samples / "expected.json")["written_at"]
    monkeypatch.setattr(time, "time", lambda: now() - age)


@pytest.fixture
def google(samples, tmp_path):
    with Antigravity(tmp_path) as google:
        shutil.copy(samples / "tokens.json", google.file)
        yield google


def load(path):
    return json.loads(path.read_text("utf-8"))


def by_index(value):
    """Lists as mappings, so that their order counts and their items may gain fields."""
    if isinstance(value, list):
        value = {"length": len(value), **{str(index): item for index, item in enumerate(value)}}
    return {key: by_index(item) for key, item in value.items()} if isinstance(value, dict) else value


def test_every_setting_keeps_its_value(samples):
    settings = agentwebsearch.Settings(environment={"AGENTWEBSEARCH_CONFIG": str(samples / "config.toml")})
    assert breaking_changes(load(samples / "expected.json")["settings"], library.setting_values(settings)) == []


@pytest.mark.usefixtures("clock_of_the_release")
def test_cool_downs_are_obeyed_and_survive_a_new_one(samples, tmp_path, make_client):
    path = shutil.copy(samples / "cooldowns.json", tmp_path)
    stored = load(samples / "cooldowns.json")
    with Engines() as engines:
        engines.answer_all("challenge")
        make_client(urls=engines.urls, cooldown_file=path).search("tide", engines="brave")
        response = make_client(urls=engines.urls, cooldown_file=path).search("tide", engines=["brave", *stored])
        assert engines.asked == ["brave"]
    assert {report.name: report.status for report in response.engines} == dict.fromkeys(
        ["brave", *stored], "cooling_down"
    )
    ends = {report.name: time.time() + report.retry_after for report in response.engines if report.name in stored}
    assert ends == pytest.approx(stored, abs=60)


@pytest.mark.usefixtures("clock_of_the_release")
def test_a_fresh_access_token_is_used_as_it_is(google, make_client):
    google.access_token = google.stored["access_token"]
    client = make_client(environment=os.environ | google.environment)
    assert client.search("tides", engines="agy-oauth").answer == ANSWER
    assert google.issued == 0


def test_a_rejected_access_token_is_refreshed_and_no_field_is_lost(google, make_client):
    before = google.stored
    google.access_token, google.issued = "not issued yet", 1
    client = make_client(environment=os.environ | google.environment)
    assert client.search("tides", engines="agy-oauth").answer == ANSWER
    assert google.stored.keys() >= before.keys()
    assert (google.stored["refresh_token"], google.stored["access_token"]) == (before["refresh_token"], "access-fake-2")


def test_a_report_opens_whole(samples):
    stored = load(samples / "report.json")
    report = agentwebsearch.Report.model_validate(stored)
    assert breaking_changes(by_index(stored), by_index(report.to_dict())) == []
    assert stored["findings"][0]["finding"] in report.to_markdown()
    assert "answered" not in report.to_markdown()  # That version did not judge this.


def test_an_angle_file_gives_the_same_angles(samples, tmp_path):
    with programs.web_about_tides() as web:
        words = ("research", programs.QUESTION, "--angle-file", samples / "angles.json", "--json")
        report = json.loads(programs.output_of(*words, home=tmp_path, variables=web.environment))
    then, now = ([one["angle"] for one in run["worker_results"]] for run in (load(samples / "report.json"), report))
    assert breaking_changes(by_index(then), by_index(now)) == []
