"""Codex's search and reading. The stand-in fails any test that sends the refresh token or writes Codex's folder."""

import json
import time

import pytest

from support.accounts import PAGE_TEXT, PAGE_TITLE, SOURCES
from support.accounts.codex import ACCOUNT, REFERENCE, failed_page, jwt, output
from support.pages import SELF_CLEARING_CHALLENGE
from support.web import Reply, json_reply

URL = "https://example.org/tides"


@pytest.fixture
def codex(accounts):
    return accounts["codex"]


def numbered(count):
    return [f"- Line {number} of the tide table." for number in range(count)]


def test_results_are_trimmed_here_and_freed_of_markers(codex, search):
    marked = {"url": SOURCES[0], "title": f"Tides{REFERENCE}", "snippet": "See 【3†the tables†example.net】."}
    codex.results = [{"type": "image_result"}, {"url": "turn0search0"}, marked, {"url": SOURCES[1], "title": None}]
    response = search("codex", limit=1)
    assert [(hit.url, hit.title, hit.snippet) for hit in response.results] == [(SOURCES[0], "Tides", "See the tables.")]
    assert response.next_offset == 1
    assert codex.visits[0].headers["ChatGPT-Account-ID"] == ACCOUNT


def test_filters_and_the_model(codex, environment, search):
    environment["AGENTWEBSEARCH_CODEX_MODEL"] = "gpt-9"
    filters = {"freshness": "week", "region": "no", "safe_search": "strict"}
    response = search("codex", include_domains="example.org", exclude_domains="x.example.org", **filters)
    body = codex.visits[0].json
    assert body["commands"]["search_query"] == [{"q": "tides", "recency": 7, "domains": ["example.org"]}]
    assert body["settings"]["filters"] == {"blocked_domains": ["x.example.org"]}
    assert (body["model"], body["settings"]["user_location"]["country"]) == ("gpt-9", "NO")
    assert response.engines[0].ignored_filters == ["safe_search"]


def test_without_results_as_data_they_are_taken_from_the_text(codex, search):
    codex.then(output(f"Tides (2026) ({URL})\n{REFERENCE} [wordlim: 200] Crawled: today; Two a day."))
    (hit,) = search("codex").results
    assert (hit.url, hit.title, hit.snippet) == (URL, "Tides (2026)", "Two a day.")


def test_nothing_matched(codex, search):
    codex.results = []
    assert search("codex").status == "no_results"


FAILURES = {
    "bad parameter": (json_reply({"error": {"message": "Unknown parameter"}}, 400), "unavailable", "Unknown param"),
    "bad model": (json_reply({"detail": "Unsupported model"}, 400), "not_configured", "AGENTWEBSEARCH_CODEX_MODEL"),
    "complaint": (output("Error parsing the call"), "unrecognized", "Error parsing"),
    "only encrypted": (json_reply({"encrypted_output": "opaque"}), "unrecognized", "may have changed"),
    "failure under 200": (failed_page("Backend down"), "unavailable", "Backend down"),
    "revoked": (json_reply({"error": {"code": "token_revoked"}}, 401), "login_required", "codex login"),
    "challenge": (Reply(SELF_CLEARING_CHALLENGE, 403), "captcha", "signing in again will not help"),
    "firewall": (Reply("<h1>Forbidden</h1>", 403), "blocked", "signing in again will not help"),
    "forbidden": (json_reply({"detail": "Workspace is off"}, 403), "blocked", "Workspace is off"),
    "plan limit": (json_reply({"error": {"resets_in_seconds": 900}}, 429), "rate_limited", "wait 900 s"),
    "rate limit": (Reply("Slow down", 429, {"Retry-After": "30"}), "rate_limited", "wait 30 s"),
}


@pytest.mark.parametrize(("reply", "status", "words"), FAILURES.values(), ids=FAILURES)
def test_failures_are_not_retried(codex, failure, reply, status, words):
    codex.then(reply)
    report = failure("codex")
    assert (report.status, len(codex.visits)) == (status, 1)
    assert words in report.detail


def test_a_limit_that_ends_at_a_moment(codex, failure):
    codex.then(json_reply({"error": {"type": "usage_limit_reached", "resets_at": time.time() + 3600}}, 429))
    assert 3400 < failure("codex").retry_after <= 3600


def test_the_login_is_read_for_every_call(codex, new_client):
    client = new_client()
    assert client.search("tides", engines="codex").status == "ok"
    codex.sign_in(jwt(7200))
    assert client.search("moon", engines="codex").status == "ok"
    assert len(codex.visits) == 2


def test_a_login_that_codex_renews_during_the_call_is_tried_once(codex, search):
    codex.then(lambda visit: codex.sign_in(jwt(7200)) or codex.answer(visit))
    assert (search("codex").status, len(codex.visits)) == ("ok", 2)


def test_the_variables_come_before_the_file_and_need_no_jwt(codex, environment, search):
    codex.token = "opaque-fake"
    environment["CODEX_ACCESS_TOKEN"] = codex.token
    assert search("codex").status == "ok"
    environment["CODEX_ACCOUNT_ID"] = ACCOUNT
    assert search("codex").status == "ok"
    assert [visit.headers["ChatGPT-Account-ID"] for visit in codex.visits] == [None, ACCOUNT]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_in_the_home_folder_by_default(codex, environment, search, encoding):
    del environment["CODEX_HOME"]
    codex.store(codex.file.read_text().encode(encoding))
    assert search("codex").status == "ok"


@pytest.mark.parametrize(
    ("stored", "status", "words"),
    [
        (None, "not_configured", "keyring"),
        ({"auth_mode": "apikey", "OPENAI_API_KEY": "fake"}, "not_configured", "API key"),
        ({"tokens": {"access_token": jwt(-60)}}, "login_required", "expired"),
        (b'{"tokens": {"acc', "login_required", "holds no login"),
    ],
    ids=["no file", "API key", "expired", "damaged"],
)
def test_an_unusable_login_is_found_offline(codex, failure, read, stored, status, words):
    codex.store(stored)
    report = failure("codex")
    assert (report.status, read("codex").status, codex.visits) == (status, status, [])
    assert words in report.detail
    assert "codex login" in report.detail


@pytest.mark.parametrize("label", ["L{}:", "L{}@P3:"])
def test_overlapping_windows_are_joined(codex, read, label):
    codex.pages[URL], codex.label = numbered(420), label
    page = read("codex")
    assert (page.status, page.title, page.content) == ("ok", PAGE_TITLE, "\n".join(numbered(420)))
    assert [visit.json["commands"]["open"][0].get("lineno") for visit in codex.visits] == [None, 200, 385]
    assert "crawled: today" in page.detail


def test_markers_and_line_numbers_go_and_the_pages_own_text_stays(codex, read):
    code = ["```python", "def tide():", "    if high:", "", "        return 'L2: 【注意】'", "```"]
    codex.pages[URL] = [
        "See 【3†the tables†example.net】",
        "and \ue200cite\ue2024†the charts\ue201",
        f"of the L9: cache.{REFERENCE}",
        "",
        *code,
    ]
    assert read("codex").content == "\n".join(["See the tables", "and the charts", "of the L9: cache.", "", *code])


def test_a_redirect_is_reported(codex, read):
    codex.header = f"Redirected to URL: {SOURCES[1]}; "
    page = read("codex")
    assert (page.final_url, page.content_type) == (SOURCES[1], "text/html")
    assert PAGE_TEXT in page.content


@pytest.mark.parametrize(
    ("reason", "status"),
    [
        (f"Failed to fetch {URL}: (404) Not Found", "not_found"),
        ("Denied by robots.txt", "blocked"),
        ("URL is not safe to open", "unavailable"),
    ],
)
def test_a_failure_under_200_is_no_page(codex, read, reason, status):
    codex.then(failed_page(reason))
    page = read("codex")
    assert (page.status, page.content) == (status, "")
    assert reason in page.detail


def test_a_complaint_is_no_page(codex, read):
    codex.then(output("Error parsing the call"))
    assert read("codex").status == "unavailable"


def test_a_wall_that_only_the_title_gives_away(codex, read):
    codex.then(output(f"Just a moment... ({URL})\nTotal lines: 1\nL0: Enable JavaScript and cookies to continue"))
    page = read("codex")
    assert (page.status, page.content) == ("captcha", "")


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (Reply(status=429), "limit"),
        (output("Total lines: 420\nL0: - Line 0"), "no more"),
        (output("Total lines: 500\nL200: - Another page"), "changed"),
    ],
)
def test_a_page_that_stops_short_is_partial(codex, read, second, words):
    codex.pages[URL] = numbered(420)
    codex.then(codex.answer, second)
    page = read("codex")
    assert (page.status, page.content) == ("partial", "\n".join(numbered(200)))
    assert "200 of its 420 lines" in page.detail
    assert words in page.detail


def test_what_has_come_by_the_deadline_is_delivered(codex, read):
    codex.pages[URL] = numbered(420)
    read("codex")  # So that imports take none of the time.
    codex.then(codex.answer, Reply(delay=600))
    page = read("codex", timeout=5)
    assert (page.status, page.content) == ("partial", "\n".join(numbered(200)))


def test_a_skipped_line_does_not_cost_the_rest(codex, read):
    def without_line_5(visit):
        text = json.loads(codex.answer(visit).body)["output"]
        return output("\n".join(line for line in text.split("\n") if not line.startswith("L5:")))

    codex.pages[URL] = numbered(420)
    codex.then(*[without_line_5] * 10)
    page = read("codex")
    assert (page.status, page.content.count("\n") + 1) == ("partial", 419)


def test_an_endless_page_ends(codex, read):
    codex.pages[URL], codex.window, codex.overlap = numbered(420), 2, 0
    page = read("codex")
    assert (page.status, len(codex.visits)) == ("partial", 100)
    assert "too long" in page.detail
