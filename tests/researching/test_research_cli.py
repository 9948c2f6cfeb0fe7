"""`agentwebsearch research` as a real process."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from support.accounts.agy import Agy, searched
from support.pages import article, paragraphs
from support.research_web import Web

COMMAND = [sys.executable, "-m", "agentwebsearch", "research"]
LEGACY = [sys.executable, "-c", "from agentwebsearch.interfaces.cli.research import main; main()"]
QUESTION = "How often does the tide at Brest peak?"
FACT = "The tide at Brest peaks twice a day, about fifty minutes later each time."


@pytest.fixture
def web():
    with Web() as web:
        web.publish("port", article("The tide at Brest", [FACT, *paragraphs()]))
        yield web


def run(*words, environment=(), command=COMMAND):
    variables = {**os.environ, **dict(environment)}
    return subprocess.run([*command, *map(str, words)], env=variables, capture_output=True, encoding="utf-8")


def test_the_report_is_printed_and_progress_is_kept_apart(web):
    done = run(QUESTION, environment=web.environment)
    assert done.returncode == 0
    assert FACT in done.stdout
    assert f"{QUESTION}: searching" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_angle_files_are_read_as_people_save_them(web, tmp_path, encoding):
    text = '{"Angles": [\r\n{"Name": "Marée à Brest", "description": "fréquence de la marée, Brest tide"}]}\r\n'
    (tmp_path / "angles.json").write_bytes(text.encode(encoding))
    output = tmp_path / "new" / "report.json"
    options = ["--angle-file", tmp_path / "angles.json", "--angle", "Peak: tide peak", "--format", "JSON"]
    done = run(QUESTION, *options, "--output-file", output, environment=web.environment)
    assert (done.returncode, done.stdout) == (0, "")
    results = json.loads(output.read_text(encoding="utf-8"))["worker_results"]
    assert [result["angle"]["name"] for result in results] == ["Marée à Brest", "Peak"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--angle", "A: b", "--angle", "a: c"], "unique"),
        (["--angle-file", "missing.json"], "missing.json"),
        (["--max-concurrency", "13"], "12"),
        (["--worker", "oracle"], "gemini"),
        (["--output-file", "."], "folder"),
    ],
)
def test_wrong_input_is_named_and_exits_with_2(options, cause):
    done = run(QUESTION, *options)
    assert done.returncode == 2
    assert cause in done.stderr


def test_the_old_name_asks_gemini_and_exits_with_1_when_no_angle_succeeds():
    done = run(QUESTION, "--gemini-command", "no-such-gemini", "--format", "json", command=LEGACY)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["worker"]) == (1, "failed", "gemini")
    assert "npm install" in report["worker_results"][0]["error"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_an_interrupt_keeps_what_is_done(web):
    released = threading.Event()
    web.find = lambda words: released.wait(60) and [] if "stuck" in words.lower() else web.urls
    words = [*COMMAND, QUESTION, "--angle", "Peak: tide peak", "--angle", "Stuck: stuck", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*words, "--max-concurrency", "1"], env=os.environ | web.environment, **pipes) as process:
        next(line for line in process.stderr if "Stuck" in line and "search" in line)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    released.set()
    assert (process.returncode, report["status"]) == (0, "partial")
    assert FACT in [finding["finding"] for finding in report["findings"]]


def test_the_agy_worker_gives_a_report_with_its_usage(tmp_path):
    with Agy(tmp_path) as agy:
        agy.play(searched(json.dumps({"angle_name": "Peak", "answer": FACT, "key_findings": [FACT]})))
        done = run(QUESTION, "--worker", "agy", "--angle", "Peak", "--json", environment=agy.environment)
    report = json.loads(done.stdout)
    assert [finding["finding"] for finding in report["findings"]] == [FACT]
    assert report["worker_results"][0]["usage"]["total_tokens"] == 13
