"""The command, run as a user runs it."""

import json
import os
import subprocess
import sys

import pytest

from support.engines import Engines
from support.pages import PRODUCT, SELF_CLEARING_CHALLENGE, article, paragraphs
from support.web import Reply, closed_port

FIRST = paragraphs()[0]


@pytest.fixture
def engines():
    with Engines() as engines:
        yield engines


@pytest.fixture
def run(site, engines, tmp_path):
    def run(*arguments, stdin=b"", **variables):
        environment = os.environ | engines.environment | {"AGENTWEBSEARCH_ALLOW_HOSTS": site.address} | variables
        command = [sys.executable, "-m", "agentwebsearch", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, cwd=tmp_path)
        done.stdout, done.stderr = (stream.decode().replace("\r\n", "\n") for stream in (done.stdout, done.stderr))
        assert "Traceback" not in done.stderr
        return done

    return run


def test_read_prints_plain_utf8_whatever_the_console(site, run):
    site["/"] = article("潮汐 \x1b[31m – Gezeiten")
    done = run("read", site.url(), PYTHONIOENCODING="cp1252", LC_ALL="C")
    assert done.returncode == 0
    assert done.stdout.startswith("# 潮汐")
    assert FIRST in done.stdout
    assert "\x1b" not in done.stdout


def test_a_wall_goes_to_stderr_and_fails(site, run):
    site["/"] = SELF_CLEARING_CHALLENGE
    done = run("read", site.url())
    assert (done.returncode, done.stdout) == (1, "")
    assert "captcha" in done.stderr


def test_json_is_printed_whatever_the_outcome(site, run):
    site["/"] = article()
    failed, mixed = run("read", site.url("/gone"), "--json"), run("read", site.url("/gone"), site.url(), "--json")
    assert (failed.returncode, json.loads(failed.stdout)["pages"][0]["status"]) == (1, "not_found")
    assert (mixed.returncode, [page["status"] for page in json.loads(mixed.stdout)["pages"]]) == (
        0,
        ["not_found", "ok"],
    )


def test_a_cut_page_says_how_to_go_on(site, run):
    site["/"] = article()
    assert "--start" in run("read", site.url(), "--max-chars", 500).stderr


def test_slow_work_shows_progress_on_stderr(site, run):
    site["/"] = Reply(article(), delay=3)
    done = run("read", site.url(), "--json")
    assert "Reading" in done.stderr
    assert json.loads(done.stdout)["pages"][0]["status"] == "ok"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_page_as_people_save_it(run, tmp_path, encoding):
    html = article("Grüße von der Küste", extra="\r\n").replace('<meta charset="utf-8">', "")
    (tmp_path / "page.html").write_bytes(html.encode(encoding))
    assert run("read", "--file", "page.html").stdout.startswith("# Grüße von der Küste\n")


def test_a_page_on_stdin_takes_its_address_from_the_url(run):
    html = article(texts=[f'{FIRST} See <a href="/moon">the moon</a>.', *paragraphs(4, seed=1)])
    assert "(https://tides.example/moon)" in run("read", "--file", "-", "tides.example/a", stdin=html.encode()).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["read"],
        ["read", "--file", "none.html"],
        ["read", "a", "--format", "pdf"],
        ["search", " "],
        ["search", "a", "--engine", "none"],
    ],
)
def test_wrong_usage_exits_with_2(run, arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Error" in done.stderr


@pytest.mark.parametrize(("answer", "exit_status"), [("results", 0), ("empty", 0), ("challenge", 1)])
def test_search_exit_statuses(run, engines, answer, exit_status):
    engines.answer_all(answer)
    done = run("search", "tide", "tables", "--limit", 2, "--engine", "duckduckgo")
    assert done.returncode == exit_status
    assert done.stdout.startswith("1. tide tables, part 1\n   https://site1.") == (answer == "results")


def test_three_batches_in_three_processes_neither_repeat_nor_skip(run):
    seen = []
    for offset in (0, 10, 20):
        excluded = [part for url in seen for part in ("--exclude-url", url)]
        results = json.loads(run("search", "tide tables", "--offset", offset, *excluded, "--json").stdout)["results"]
        assert [(result["position"], result["title"]) for result in results] == [
            (number, f"tide tables, part {number}") for number in range(offset + 1, offset + 11)
        ]
        seen += [result["url"] for result in results]


def test_help_and_import_load_nothing_heavy(run):
    done = run("--help", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "agentwebsearch.models" in loaded
    assert not loaded & {"trafilatura", "playwright", "mcp", "requests", "numpy", "pydantic"}


@pytest.mark.browser
def test_setup_uses_a_browser_that_is_there(run):
    done = run("setup")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("The browser is ready: Chromium")


class TestDoctor:
    @pytest.fixture
    def doctor(self, run, tmp_path):
        def doctor(*arguments, **variables):
            done = run("doctor", "--json", *arguments, AGENTWEBSEARCH_CHROMIUM=str(tmp_path / "none"), **variables)
            return done.returncode, {check["name"]: check for check in json.loads(done.stdout)["checks"]}

        return doctor

    def test_each_engine_has_a_state_and_its_response_is_saved(self, doctor, engines, site, tmp_path):
        engines["yahoo"].answer, engines["brave"].answer = Reply("<p>A new design</p>"), "challenge"
        exit_status, checks = doctor("--save", "report", KAGI_API_KEY="mine", AGENTWEBSEARCH_KAGI_URL=site.origin)
        assert exit_status == 0
        assert (checks["bing"]["status"], checks["brave"]["ok"]) == ("ok", False)
        assert checks["bing"]["seconds"] > 0
        assert "--save" in checks["yahoo"]["detail"]
        assert "agentwebsearch setup" in checks["browser"]["detail"]
        assert (tmp_path / "report" / "yahoo-1.html").read_text() == "<p>A new design</p>"
        assert (checks["kagi"]["status"], site.connections) == ("ready", 0)

    def test_offline_uses_no_network_and_hides_the_proxy_password(self, doctor, engines, site):
        exit_status, checks = doctor("--offline", AGENTWEBSEARCH_PROXY=f"socks://me:hush@{site.address}")
        assert (exit_status, engines.connections, site.connections) == (0, 0, 0)
        assert checks["proxy"]["detail"] == f"socks5://{site.address}"

    def test_offline_claims_nothing_of_an_engine(self, doctor):
        _, checks = doctor("--offline")
        states = {(check["status"], check["ok"]) for check in checks.values() if check["group"] == "engines"}
        assert states == {("not asked", None), ("not_configured", None)}

    def test_it_fails_when_no_engine_can_be_reached(self, doctor):
        with closed_port() as port:
            exit_status, checks = doctor(AGENTWEBSEARCH_PROXY=port.address)
        assert exit_status == 1
        assert "proxy" in checks["bing"]["detail"]


def test_read_gives_facts_and_the_next_page_and_says_what_was_left_out(site, run):
    site["/"] = PRODUCT
    done = run("read", site.url())
    assert f"Facts: price 24.50 EUR\nNext page: {site.url('/?page=2')}\n" in done.stdout
    assert "--extractor full" in done.stderr
