"""Searching with Antigravity's login: the stream, the quota, the refusals, and renewing the tokens."""

import json
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from filelock import FileLock

from support.accounts import ANSWER, SOURCES
from support.accounts.google import ACCESS, REFRESH, RETIRED, error, generated, grounding, reason, stream
from support.web import Reply, json_reply

SEARCH = "streamGenerateContent"
LOG_IN = "agentwebsearch login agy-oauth"
EXPIRED, NEARLY_EXPIRED = 4000, 3400


@pytest.fixture
def google(accounts):
    return accounts["agy-oauth"]


def events(*replies, **options):
    return stream(*({"response": reply} for reply in replies), **options)


def in_a_list(reply):
    return json_reply([json.loads(reply.body)], reply.status)


def test_the_old_plugins_token_file_gives_a_streamed_answer_without_thoughts(google, environment, search):
    del environment["AGY_OAUTH_CLIENT_ID"], environment["AGY_OAUTH_CLIENT_SECRET"]
    before = google.file.read_bytes()
    response = search("agy-oauth")
    assert (response.answer, [hit.url for hit in response.results]) == (ANSWER, list(SOURCES))
    assert [ANSWER[c.start : c.end] for c in response.citations] == ["Café opens at 9.", "Tides turn twice a day."]
    assert google.methods == ["loadCodeAssist", "retrieveUserQuotaSummary", SEARCH]
    assert google.file.read_bytes() == before


def test_the_project_is_looked_up_once(google, new_client):
    client = new_client()
    assert [client.search(query, engines="agy-oauth").status for query in ("tides", "moon")] == ["ok", "ok"]
    assert google.methods.count("loadCodeAssist") == 1


def test_only_newlines_end_an_event(google, search):
    google.then(
        events(generated("One\u2028data: {two", metadata=grounding()), tail=": ping\n\ndata: [DONE]\n"), at=SEARCH
    )
    assert search("agy-oauth").answer == "One\u2028data: {two"


def bucket(name, hours):
    reset = (datetime.now(UTC) + timedelta(hours=hours)).isoformat()
    return {"bucketId": name, "displayName": "Weekly", "remainingFraction": 0, "resetTime": reset}


def test_an_empty_quota_saves_the_request_and_tells_the_wait(google, failure):
    google.buckets.append(bucket("gemini-weekly", 2))
    report = failure("agy-oauth")
    assert report.status == "rate_limited"
    assert 7000 < report.retry_after <= 7200
    assert SEARCH not in google.methods


@pytest.mark.parametrize(("name", "hours"), [("claude-5h", 2), ("gemini-pro", 2), ("gemini-5h", -1)])
def test_another_models_quota_or_a_stale_one_is_no_obstacle(google, search, name, hours):
    google.buckets.append(bucket(name, hours))
    assert search("agy-oauth").status == "ok"


def test_the_search_goes_ahead_without_the_quota_summary(google, search):
    google.then(error(404, "Gone."), at="Quota")
    assert search("agy-oauth").status == "ok"


BEGINNING = generated("Half", ending=None)
FAILURES = {
    "no project": ("loadCodeAssist", json_reply({}), "not_configured", "project"),
    "verification": (SEARCH, error(403, "Verify.", reason("VALIDATION_REQUIRED")), "login_required", "verified"),
    "quota": (SEARCH, error(429, "No more.", reason("QUOTA_EXHAUSTED")), "rate_limited", "quota is used up"),
    "rate limit": (SEARCH, in_a_list(error(429, "Slow", reason("RATE_LIMIT_EXCEEDED"))), "rate_limited", "Slow"),
    "retired model": (SEARCH, error(404, "Not found."), "not_configured", "AGENTWEBSEARCH_AGY_OAUTH_MODEL"),
    "ungrounded": (SEARCH, events(generated("From memory.")), "unrecognized", "without a search"),
    "half an event": (SEARCH, events(BEGINNING, tail='data: {"respo'), "unavailable", "broke off"),
    "no last event": (SEARCH, events(BEGINNING, BEGINNING), "unavailable", "broke off"),
    "late error": (SEARCH, stream({"response": BEGINNING}, {"error": {"code": 429}}), "rate_limited", "429"),
    "no events": (SEARCH, stream(), "unrecognized", "form"),
}


@pytest.mark.parametrize(("at", "reply", "status", "words"), FAILURES.values(), ids=FAILURES)
def test_failures(google, failure, at, reply, status, words):
    google.then(reply, at=at)
    report = failure("agy-oauth")
    assert report.status == status
    assert words in report.detail


BAN = error(403, "Disabled.", reason("TOS_VIOLATION", appeal_url="https://example.org/appeal"))


@pytest.mark.parametrize(
    ("at", "reply"), [("loadCodeAssist", BAN), ("Quota", BAN), (SEARCH, BAN), (SEARCH, in_a_list(BAN))]
)
def test_a_terms_refusal_stops_it_for_good_in_any_client(google, failure, at, reply):
    google.then(reply, at=at)
    report = failure("agy-oauth")
    assert report.status == "blocked"
    assert "https://example.org/appeal" in report.detail
    assert at in google.methods[-1]
    google.visits.clear()
    assert "will not ask again" in failure("agy-oauth").detail
    assert google.visits == []


@pytest.mark.parametrize("age", [EXPIRED, NEARLY_EXPIRED])
def test_renewing_keeps_the_refresh_token_and_makes_the_file_private(google, search, age):
    google.store(age, scope="openid")
    assert search("agy-oauth").status == search("agy-oauth").status == "ok"
    assert google.issued == 1
    kept = {"access_token": google.access_token, "refresh_token": REFRESH, "scope": "openid"}
    assert google.stored.items() >= kept.items()
    assert sys.platform == "win32" or stat.S_IMODE(google.file.stat().st_mode) == 0o600
    assert {path.name for path in google.file.parent.iterdir()} <= {"tokens.json", "tokens.lock"}


def test_a_new_refresh_token_replaces_the_old(google, search):
    google.store(EXPIRED)
    google.then(json_reply({"access_token": ACCESS, "refresh_token": "rotated", "expires_in": 3599}), at="token")
    assert search("agy-oauth").status == "ok"
    assert google.stored["refresh_token"] == "rotated"


def test_threads_and_processes_renew_once_between_them(google, search, run):
    google.store(EXPIRED)
    with ThreadPoolExecutor(8) as pool:
        with FileLock(google.file.with_suffix(".lock")):
            commands = [pool.submit(run, "search", "--engine", "agy-oauth", "tides") for _ in range(2)]
            calls = [pool.submit(search, "agy-oauth") for _ in range(5)]
            assert search("agy-oauth", timeout=1).engines[0].status == "timeout"
        assert [call.result().status for call in calls] == ["ok"] * 5
        assert [command.result().returncode for command in commands] == [0, 0]
    assert google.issued == 1


def test_a_rejected_token_is_renewed_once(google, search, failure):
    google.access_token = "another"
    assert search("agy-oauth").status == "ok"
    google.then(*[error(401, "No.")] * 2, at="loadCodeAssist")
    assert LOG_IN in failure("agy-oauth").detail
    assert google.issued == 2


def test_a_token_that_still_works_outlasts_a_failed_renewal(google, search):
    google.store(NEARLY_EXPIRED)
    google.then(Reply(status=429), at="token")
    assert search("agy-oauth").status == "ok"


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (json_reply({"error": "invalid_grant"}, 400), "login_required", LOG_IN),
        (json_reply({"error": "invalid_client"}, 401), "not_configured", "AGY_OAUTH_CLIENT_ID"),
        (Reply("<h1>Wi-Fi sign-in</h1>"), "unrecognized", "form"),
    ],
)
def test_a_failed_renewal_leaves_the_file_as_it_was(google, failure, reply, status, words):
    google.store(EXPIRED)
    before = google.file.read_bytes()
    google.then(reply, at="token")
    report = failure("agy-oauth")
    assert (report.status, google.file.read_bytes()) == (status, before)
    assert words in report.detail


@pytest.mark.parametrize(
    ("spoil", "status", "words"),
    [
        (lambda google, variables: google.file.unlink(), "not_configured", LOG_IN),
        (lambda google, variables: google.file.write_text('{"access_to'), "login_required", LOG_IN),
        (lambda google, variables: google.store(EXPIRED, refresh_token=None), "login_required", LOG_IN),
        (lambda google, variables: variables.pop("AGY_OAUTH_CLIENT_SECRET"), "not_configured", "CLIENT_SECRET"),
    ],
    ids=["no file", "damaged file", "refresh token lost by the old plugin", "no client"],
)
def test_an_unusable_login_is_found_offline(google, environment, failure, spoil, status, words):
    google.store(EXPIRED)
    spoil(google, environment)
    report = failure("agy-oauth")
    assert (report.status, google.visits) == (status, [])
    assert words in report.detail


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_token_file_saved_on_windows(google, search, encoding):
    google.file.write_text(json.dumps(google.stored, indent=2), encoding=encoding, newline="\r\n")
    assert search("agy-oauth").status == "ok"


def test_a_retired_model_is_named_as_such(environment, failure):
    environment["AGENTWEBSEARCH_AGY_OAUTH_MODEL"] = "gemini-3.5-flash-low"
    report = failure("agy-oauth")
    assert report.status == "not_configured"
    assert all(words in report.detail for words in ("retired", "3.7", "AGENTWEBSEARCH_AGY_OAUTH_MODEL"))


@pytest.mark.parametrize(
    ("answer", "is_notice"),
    [
        ("Please use Gemini 3.7: this one has been retired.", True),
        ("This model was shut down in September. Upgrade to 3.7.", True),
        ("The harbour pilot retired, so use the ferry.", False),
    ],
)
def test_a_notice_is_told_from_an_answer_made_without_a_search(google, failure, answer, is_notice):
    google.then(events(generated(answer)), at=SEARCH)
    assert ("model is retired" in failure("agy-oauth").detail) == is_notice


def test_a_searched_answer_about_a_retired_model_is_an_answer(google, search):
    google.then(events(generated(RETIRED, metadata=grounding())), at=SEARCH)
    assert search("agy-oauth").answer == RETIRED
