"""The Antigravity CLI, played by a real program that insists on the recipe of least privilege."""

from pathlib import Path

import pytest

from support.accounts import ANSWER, PAGE_TEXT, SOURCES
from support.accounts.agy import result, retold, searched, step
from support.accounts.google import LINK


@pytest.fixture
def agy(accounts):
    return accounts["agy"]


def test_the_answer_comes_with_its_sources_and_no_invented_title(agy, search):
    agy.play(searched(f"ANSWER: {ANSWER}\nSOURCES:\n- [The best tide page]({SOURCES[0]})\n- {SOURCES[1]} example.net"))
    response = search("agy")
    assert (response.status, response.answer) == ("ok", ANSWER)
    assert [(hit.url, hit.title, hit.untitled) for hit in response.results] == [
        (SOURCES[0], "example.org", True),
        (SOURCES[1], "example.net", True),
    ]
    assert "unchecked" in response.engines[0].detail


def test_it_runs_with_search_alone_in_a_folder_that_is_then_removed(agy, search):
    search("agy", "Gezeiten heute")
    (run,) = agy.runs
    assert run["tool"] == "search_web"
    assert "language of the query" in run["instructions"]
    assert not any("dangerously" in word or "Gezeiten" in word for word in run["arguments"])
    assert not Path(run["folder"]).exists()


def test_filters_and_the_model_reach_it(agy, environment, search):
    environment["AGENTWEBSEARCH_AGY_MODEL"] = "flash-9"
    response = search("agy", language="de", include_domains="example.org", freshness="week")
    (run,) = agy.runs
    assert run["arguments"][-2:] == ["--model", "flash-9"]
    assert all(wish in run["instructions"] for wish in ("ISO code de", "only these sites: example.org", "since"))
    assert [hit.url for hit in response.results] == [SOURCES[0]]
    assert response.engines[0].ignored_filters == ["freshness"]
    assert "also draws on" in response.engines[0].detail


@pytest.mark.parametrize(
    ("written", "answer", "sources"),
    [
        ("ANSWER: Yes.\nSOURCES: a.org, www.b.net", "Yes.", ["site https://a.org/", "site https://www.b.net/"]),
        ("ANSWER: Yes. SOURCES: a.org", "Yes.", ["site https://a.org/"]),
        ("On it.\r\n**ANSWER:** Yes.\r\n\r\n**Sources**\r\n1. <https://a.org/x>.", "Yes.", ["https://a.org/x"]),
        ("ANSWER：是。\nSOURCES：https://a.cn/x，https://b.cn/y。", "是。", ["https://a.cn/x", "https://b.cn/y"]),
        ("Yes, [it is](https://a.org/T_(x)).", "Yes, [it is](https://a.org/T_(x)).", ["https://a.org/T_(x)"]),
        ("ANSWER: Yes.\nSOURCES:\na.org\na.org/x\nNode.js\nnone", "Yes.", ["https://a.org/x"]),
        ("ANSWER: Use\n  source: a.org\nthere.", "Use\n  source: a.org\nthere.", []),
        ("ANSWER: Y\x1b\u200bes.\nSOURCES: javascript:alert(1)", "Yes.", []),
        (f"ANSWER: [Yes]({LINK}0).\nSOURCES:\n{LINK}0", f"[Yes]({SOURCES[0]}).", [SOURCES[0]]),
        (f"ANSWER: [Yes]({LINK}old).\nSOURCES:\n[a.org]({LINK}old)\n{LINK}older", "Yes.", ["site https://a.org/"]),
    ],
)
def test_what_the_model_writes_is_taken_apart(agy, search, written, answer, sources):
    agy.play(searched(written))
    response = search("agy")
    assert response.answer == answer
    assert [f"site {hit.url}" if hit.domain_only else hit.url for hit in response.results] == sources


def test_chatter_and_a_failed_first_search_do_no_harm(agy, search):
    failed = step("search_web", error={"type": "x", "message": "hiccup"})
    agy.play(["Update available!", "[1]", {"event": "news"}, failed, *searched("Yes.")], stderr="not logged in yet")
    assert search("agy").answer == "Yes."


def test_a_long_answer_is_cut_and_says_so(agy, search):
    agy.play(searched(f"ANSWER: {'word ' * 10_000}\nSOURCES: {SOURCES[0]}"))
    response = search("agy")
    assert (len(response.answer), len(response.results)) == (20_000, 1)
    assert "cut short" in response.engines[0].detail


def ended(status, **fields):
    return [step("search_web"), result("Half an answer", status=status, **fields)]


DENIED = result(denied_actions=[{"action": "read_url", "display_name": "Read"}])
FAILURES = {
    "no search": ({"events": [result("From memory.")]}, "unrecognized", "without a search"),
    "unfinished search": ({"events": [step("search_web", "ACTIVE"), result("Yes.")]}, "unrecognized", "without a"),
    "failed search": (
        {"events": [step("search_web", error={"message": "backend down"}), result("Yes.")]},
        "unavailable",
        "backend down",
    ),
    "empty answer": ({"events": searched("")}, "unavailable", "without an answer"),
    "labels only": ({"events": searched("ANSWER:\nSOURCES:")}, "unrecognized", "neither"),
    "denied tool": ({"events": [DENIED]}, "not_configured", "denied the action read_url"),
    "timeout with exit 0": ({"events": ended("SUCCESS", finished_reason="print_timeout")}, "timeout", "out of time"),
    "interrupted": ({"events": ended("SUCCESS", finished_reason="interrupted")}, "unavailable", "interrupted"),
    **{
        status: ({"events": ended(status)}, "unavailable", status)
        for status in ("ERROR", "CANCELED", "INTERRUPTED", "INVALID", "WAITING", "RUNNING")
    },
    "silence": ({"events": [], "init": None}, "unavailable", "no result"),
    "crash after the answer": ({"status": 139}, "unavailable", "exit status 139"),
    "signed out": (
        {"events": [], "init": None, "stderr": "Error: authentication required", "status": 1},
        "login_required",
        "run `agy`",
    ),
    "bad model": ({"events": [], "stderr": "unknown model x", "status": 1}, "not_configured", "AGY_MODEL"),
    "unsupported message": ({"events": [], "status": 2}, "not_configured", "update agy"),
    "API failure": (
        {"events": [], "stderr": 'logged in\nAGY_ERROR: {"message": "Backend error"}', "status": 3},
        "unavailable",
        "Backend error",
    ),
    "quota": (
        {"events": [], "stderr": 'AGY_ERROR: {"status": "RESOURCE_EXHAUSTED", "message": "Later"}', "status": 3},
        "rate_limited",
        "Later",
    ),
    "ban": ({"events": ended("ERROR", error="403 TOS_VIOLATION"), "status": 3}, "blocked", "barred"),
    "flood": ({"events": ["x" * 2**20] * 17}, "unrecognized", "16 MiB"),
}


@pytest.mark.parametrize(("script", "status", "words"), FAILURES.values(), ids=FAILURES)
def test_failures(agy, failure, script, status, words):
    agy.play(**script)
    report = failure("agy")
    assert report.status == status
    assert words in report.detail


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"init": {"permission_mode": "always-proceed"}}, "always-proceed"),
        ({"init": {"agent": "default"}}, "restricted agent"),
        ({"version": "agy version 1.1.28"}, "1.2.1 or later"),
    ],
)
def test_an_agy_that_cannot_be_kept_to_search_never_gets_the_query(agy, failure, script, words):
    agy.play(**script)
    report = failure("agy")
    assert report.status == "not_configured"
    assert words in report.detail
    assert not any(run["prompt"] for run in agy.runs)


def test_it_is_found_in_the_home_folder_too(agy, environment, tmp_path, search, failure):
    environment["PATH"] = str(tmp_path)
    assert search("agy").status == "ok"
    environment["HOME"] = environment["USERPROFILE"] = str(tmp_path)
    report = failure("agy")
    assert report.status == "not_configured"
    assert "install it" in report.detail


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        ("Busca: {query}\nResponde breve.", "Busca: {a} tides\nResponde breve."),
        ('{query} as {{"a": 1}} or {other}', '{a} tides as {"a": 1} or {other}'),
        ("Be brief.", "Be brief.\n\n{a} tides"),
        ("  ", "Search the web for: {a} tides"),
    ],
)
def test_the_users_search_prompt(agy, environment, search, template, prompt):
    environment["AGY_SEARCH_PROMPT"] = template
    search("agy", "{a} tides")
    assert agy.runs[0]["prompt"] == prompt


@pytest.mark.parametrize(
    "mention", ["@/srv/notes", "@~/notes", "@../notes", "@a/../../notes", r"@a\ b/../../c", r"@C:\notes", '@"/a b"']
)
def test_a_mention_of_a_file_outside_the_folder_is_escaped(agy, search, mention):
    search("agy", f"see {mention} and x\\\\{mention}")
    assert agy.runs[0]["prompt"].endswith(f"see \\{mention} and x\\{mention}")


def test_reading_is_labelled_as_a_retelling(agy, environment, read):
    environment["AGY_EXTRACT_PROMPT"] = "Lee {url} entera"
    page = read("agy", "https://example.org/@name/post", query="harbour desk")
    assert (page.status, page.backend) == ("ok", "agy")
    assert PAGE_TEXT in page.content
    assert "retelling" in page.detail
    (run,) = agy.runs
    assert (run["tool"], run["prompt"]) == ("read_url_content", "Lee https://example.org/@name/post entera")


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([result("The page is probably about tides.")], "unavailable"),
        ([DENIED], "not_configured"),
        ([step("read_url_content", error={"message": "HTTP 404"}), result("Sorry.")], "not_found"),
        (retold("**UNREADABLE:** a CAPTCHA"), "captcha"),
        ([step("search_web"), result("Tides.")], "unavailable"),
    ],
)
def test_a_page_that_was_not_read_is_not_retold(agy, read, events, status):
    agy.play(events)
    page = read("agy")
    assert (page.status, page.content) == (status, "")
