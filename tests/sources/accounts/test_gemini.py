"""The Gemini API with search grounding."""

from datetime import datetime, timedelta

import pytest

from support.accounts import ANSWER, SOURCES
from support.accounts.google import LINK, error, generated, grounding, reason
from support.web import Reply, json_reply, redirect


@pytest.fixture
def gemini(accounts):
    return accounts["gemini"]


def cited(response):
    return [(response.answer[citation.start : citation.end], citation.urls) for citation in response.citations]


def test_the_answer_its_citations_and_the_suggestions(gemini, search):
    response = search("gemini")
    assert (response.answer, response.suggestions) == (ANSWER, ["café & tides"])
    assert [(hit.url, hit.untitled) for hit in response.results] == [(url, True) for url in SOURCES]
    assert cited(response) == [("Café opens at 9.", [SOURCES[0]]), ("Tides turn twice a day.", list(SOURCES))]
    assert gemini.calls[0].path == "/v1beta/models/gemini-flash-latest:generateContent"


def test_offsets_count_bytes_within_a_part_and_thoughts_are_left_out(gemini, search):
    supports = [
        {"segment": {"partIndex": 2, "startIndex": 7, "endIndex": 19}, "groundingChunkIndices": [1, 9]},
        {"segment": {"startIndex": 900, "endIndex": 950, "text": "潮汐。"}, "groundingChunkIndices": [0]},
        {"segment": {"endIndex": 5, "text": "Not in it"}, "groundingChunkIndices": [0]},
        {"segment": None, "groundingChunkIndices": "0"},
    ]
    parts = [{"text": "Hmm.", "thought": True}, "\n潮汐。\u200b", "🌊。每天两次。"]
    gemini.then(json_reply(generated(*parts, metadata=grounding(groundingSupports=supports))))
    response = search("gemini")
    assert response.answer == "潮汐。🌊。每天两次。"
    assert cited(response) == [("每天两次", [SOURCES[1]]), ("潮汐。", [SOURCES[0]])]


def test_freshness_is_a_time_range_and_the_model_is_settable(gemini, environment, search):
    environment["AGENTWEBSEARCH_GEMINI_MODEL"] = "models/gemini-9"
    assert search("gemini", freshness="week").engines[0].ignored_filters == []
    (call,) = gemini.calls
    span = call.json["tools"][0]["googleSearch"]["timeRangeFilter"]
    length = datetime.fromisoformat(span["endTime"]) - datetime.fromisoformat(span["startTime"])
    assert round(length / timedelta(days=1)) == 7
    assert call.path == "/v1beta/models/gemini-9:generateContent"


def test_domain_filters_cover_the_citations_too(gemini, search):
    response = search("gemini", exclude_domains="example.org")
    assert [hit.url for hit in response.results] == [SOURCES[1]]
    assert cited(response) == [("Tides turn twice a day.", [SOURCES[1]])]


@pytest.mark.parametrize("answer", [Reply(status=404), Reply(), redirect("javascript:x"), redirect(f"{LINK}1")])
def test_a_link_that_cannot_be_resolved_is_kept_and_explained(gemini, search, answer):
    gemini.then(answer, at="redirect/0")
    response = search("gemini")
    assert [hit.url for hit in response.results] == [f"{LINK}0", SOURCES[1]]
    assert "they expire" in response.engines[0].detail


def test_only_googles_own_host_is_asked_where_a_link_leads(gemini, search):
    lookalike = LINK.replace(".com/", ".com.example.org/")
    gemini.then(json_reply(generated(ANSWER, metadata=grounding(groundingChunks=[{"web": {"uri": lookalike}}]))))
    assert [hit.url for hit in search("gemini").results] == [lookalike]
    assert len(gemini.visits) == 1


def test_resolving_can_be_turned_off(gemini, environment, search):
    environment["AGENTWEBSEARCH_RESOLVE_GOOGLE_LINKS"] = "0"
    assert [hit.url for hit in search("gemini").results] == [f"{LINK}0", f"{LINK}1"]
    filtered = search("gemini", include_domains="example.net").results
    assert [(hit.url, hit.domain_only) for hit in filtered] == [("https://example.net/", True)]
    assert gemini.visits == gemini.calls


def test_it_is_never_cached(gemini, new_client):
    client = new_client()
    assert client.search("tides", engines="gemini") == client.search("tides", engines="gemini")
    assert len(gemini.calls) == 2


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (generated(ANSWER, metadata=grounding(), ending="MAX_TOKENS"), "cut short"),
        (generated(ANSWER, metadata={"webSearchQueries": ["tides"]}), "names no source"),
    ],
)
def test_an_answer_with_a_flaw_says_so(gemini, search, reply, words):
    gemini.then(json_reply(reply))
    response = search("gemini")
    assert response.answer == ANSWER
    assert words in response.engines[0].detail


DELAY = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "12s"}
DAILY = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDayPerModel"}]}
FAILURES = {
    "ungrounded": (json_reply(generated("From memory.")), "unrecognized", "without a search"),
    "empty metadata": (json_reply(generated("Hm.", metadata={"searchEntryPoint": {}})), "unrecognized", "without a"),
    "refused prompt": (json_reply({"promptFeedback": {"blockReason": "SAFETY"}}), "unavailable", "SAFETY"),
    "no text": (json_reply({"candidates": [{"finishReason": "RECITATION"}]}), "unavailable", "RECITATION"),
    "bad key": (error(400, "API key not valid.", reason("API_KEY_INVALID")), "login_required", "set GEMINI_API_KEY"),
    "leaked key": (error(403, "Your API key was reported as leaked."), "login_required", "set GEMINI_API_KEY"),
    "bad request": (error(400, "User location is not supported."), "unavailable", "location"),
    "retired model": (error(404, "No such model."), "not_configured", "AGENTWEBSEARCH_GEMINI_MODEL"),
    "rate limit": (error(429, "Slow down.", DELAY), "rate_limited", "wait 12 s"),
    "daily quota": (error(429, "No more.", DAILY, DELAY), "rate_limited", "daily quota"),
}


@pytest.mark.parametrize(("reply", "status", "words"), FAILURES.values(), ids=FAILURES)
def test_failures_are_not_retried(gemini, failure, reply, status, words):
    gemini.then(reply)
    report = failure("gemini")
    assert (report.status, len(gemini.calls)) == (status, 1)
    assert words in report.detail


def test_a_days_range_is_wider_than_the_24_hours_that_google_refuses(gemini, search):
    assert search("gemini", freshness="day").status == "ok"
    span = gemini.calls[0].json["tools"][0]["googleSearch"]["timeRangeFilter"]
    assert datetime.fromisoformat(span["endTime"]) - datetime.fromisoformat(span["startTime"]) == timedelta(hours=25)


def quota(name, **fields):
    return {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": name, **fields}]}


@pytest.mark.parametrize(
    ("reply", "status", "names_billing"),
    [
        (error(429, "Quota exceeded, limit: 0", DELAY), "not_configured", True),
        (error(429, "No.", quota("RequestsPerDay-FreeTier", quotaValue="0")), "not_configured", True),
        (error(429, "No.", quota("RequestsPerMinute-FreeTier"), DELAY), "rate_limited", True),
        (error(429, "You exceeded your current quota."), "rate_limited", True),
        (error(429, "No.", quota("RequestsPerMinute", quotaValue="1000"), DELAY), "rate_limited", False),
    ],
)
def test_a_free_key_is_told_to_enable_billing(gemini, failure, reply, status, names_billing):
    gemini.then(reply)
    report = failure("gemini")
    assert (report.status, "enable billing" in report.detail) == (status, names_billing)
