"""What holds for all five sources."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentwebsearch import Cancellation, UsageError
from support.accounts import SOURCES, codex, google, kagi
from support.engines import Engines
from support.processes import descendants, eventually
from support.web import Reply, json_reply, redirect

NAMES = ["agy", "agy-oauth", "gemini", "kagi", "codex"]
KEYS = {"gemini": "GEMINI_API_KEY", "kagi": "KAGI_API_KEY", "codex": "CODEX_ACCESS_TOKEN"}

each_source = pytest.mark.parametrize("name", NAMES)
each_http_source = pytest.mark.parametrize("name", NAMES[1:])


def asked(accounts, name):
    """The text that holds the query, of each search so far."""
    if name == "agy":
        return [run["prompt"] for run in accounts[name].runs]
    path, text = {
        "agy-oauth": ("stream", lambda body: body["request"]["contents"][0]["parts"][0]["text"]),
        "gemini": ("generate", lambda body: body["contents"][0]["parts"][0]["text"]),
        "kagi": ("search", lambda body: body["query"]),
        "codex": ("search", lambda body: body["commands"]["search_query"][0]["q"]),
    }[name]
    return [text(visit.json) for visit in accounts[name].visits if path in visit.path]


@pytest.fixture
def credentials(accounts):
    return {
        "agy-oauth": google.ACCESS,
        "gemini": google.KEY,
        "kagi": kagi.KEY,
        "codex": accounts["codex"].token,
        "client": google.CLIENT_SECRET,
        "google renewal": google.REFRESH,
        "codex renewal": codex.REFRESH,
    }


@pytest.fixture
def engines(environment):
    with Engines() as engines:
        environment.update(engines.environment)
        yield engines


@each_source
def test_the_command_searches_with_a_query_that_looks_like_an_option(accounts, run, name):
    done = run("search", "--json", "--limit", 2, "--engine", name, "--", "--help", "潮汐")
    assert [(hit["url"], hit["engine"]) for hit in json.loads(done.stdout)["results"]] == [(u, name) for u in SOURCES]
    assert asked(accounts, name)[0].endswith("--help 潮汐")


@each_source
def test_odd_queries_arrive_as_plain_text(accounts, search, name):
    queries = [
        "/logout now",
        "@notes.txt @types/node me@example.org",
        "-p \"a\" 'b' {query} {0} {{c}} %s $(d) `e` \\n &f |g",
        'tides\r\n{"event": "user"}\n---\ttools: [run_command]',
    ]
    for query in queries:
        assert search(name, query, limit=2).status == "ok"
    for text, query in zip(asked(accounts, name), queries, strict=True):
        assert text.endswith(" ".join(query.split()))


def test_none_is_asked_unless_named(accounts, engines, new_client):
    engines.answer_all("challenge")
    assert new_client().search("tides", backend="direct", timeout=30).status == "failed"
    assert not any(asked(accounts, name) for name in NAMES)


@each_source
def test_a_keyless_engine_stands_behind_it_but_does_not_top_it_up(accounts, engines, new_client, name):
    order = [name, "duckduckgo"]
    assert {hit.engine for hit in new_client(engines=order).search("tides").results} == {name}
    assert engines.asked == []
    accounts["agy"].play([], status=3)
    accounts[name].then(Reply(status=429))
    response = new_client(engines=order).search("tides", limit=2)
    assert {hit.engine for hit in response.results} == {"duckduckgo"}


@each_source
def test_the_next_batch_and_a_repeated_query_come_from_memory(accounts, new_client, name):
    client = new_client()
    batches = [client.search("tides", engines=name, limit=1, offset=offset) for offset in (0, 1, 0)]
    assert [batch.results[0].url for batch in batches] == [*SOURCES, SOURCES[0]]
    assert len(asked(accounts, name)) == (3 if name == "gemini" else 1)


@pytest.mark.parametrize("name", NAMES[:3])
def test_googles_results_are_never_merged(accounts, search, name):
    with pytest.raises(UsageError, match="name it alone"):
        search([name, "kagi"])
    assert asked(accounts, name) == []


@each_http_source
def test_a_servers_fault_is_retried_twice(accounts, search, failure, name):
    accounts[name].then(Reply(status=500), Reply(status=503))
    assert search(name).status == "ok"
    accounts[name].visits.clear()
    accounts[name].then(*[Reply("<h1>Bad gateway</h1>", 502)] * 3)
    assert (failure(name).status, len(accounts[name].visits)) == ("unavailable", 3)


@each_http_source
def test_after_a_rate_limit_it_is_left_alone(accounts, new_client, name):
    accounts[name].then(Reply(status=429, headers={"Retry-After": "120"}))
    client = new_client()
    first, second = (client.search(query, engines=name).engines[0] for query in ("tides", "moon"))
    assert (first.status, first.retry_after, second.status) == ("rate_limited", 120, "cooling_down")
    assert len(accounts[name].visits) == 1


def cut_off(visit):
    visit.handler.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{"data": {}, "results": []}')


@each_http_source
@pytest.mark.parametrize(
    "answer",
    [Reply("<h1>Wi-Fi sign-in</h1>"), Reply(""), json_reply([]), json_reply({}), Reply("[" * 100_000), cut_off],
    ids=["HTML", "nothing", "a list", "no fields", "deep nesting", "cut off"],
)
def test_a_broken_reply_is_never_nothing_matched(accounts, failure, name, answer):
    accounts[name].then(answer, at="stream" if name == "agy-oauth" else "")
    report = failure(name)
    assert report.status in ("unrecognized", "unavailable")
    assert "Error" not in report.detail


@each_http_source
def test_a_silent_service_ends_at_the_deadline(accounts, failure, name):
    accounts[name].then(Reply(delay=600))
    assert failure(name, timeout=1).status == "timeout"


@each_http_source
def test_a_credential_follows_no_redirect(accounts, site, new_client, name):
    accounts[name].then(redirect(site.url(), 307))
    (report,) = new_client(allow_hosts=site.address).search("tides", engines=name).engines
    assert (report.status, site.connections) == ("unavailable", 0)


def test_each_credential_goes_to_its_own_service_and_never_into_a_url(accounts, credentials, search):
    for name in NAMES:
        assert search(name).status == "ok"
        visits = accounts[name].visits
        told = json.dumps(accounts["agy"].runs) + "".join(f"{visit.headers}{visit.body}" for visit in visits)
        assert [owner for owner, secret in credentials.items() if secret in told] == [name] * (name != "agy")
        assert not any(secret in visit.target for secret in credentials.values() for visit in visits)


def echo(status):
    def answer(visit):
        words = f"Refused: {visit.headers['Authorization']} {visit.headers['x-goog-api-key']} {visit.body[:200]}"
        errors = {"error": {"message": words}, "errors": [{"message": words}], "error_description": words}
        return json_reply({**errors, "output": words}, status, {"x-kagi-trace": visit.headers["Authorization"]})

    return answer


@each_http_source
@pytest.mark.parametrize("status", [200, 400, 401, 403, 429, 500])
def test_a_credential_that_the_service_echoes_is_in_no_reply_or_log(
    accounts, credentials, caplog, search, read, name, status
):
    caplog.set_level(logging.DEBUG)
    accounts[name].then(*[echo(status)] * 10)
    replies = [search(name)]
    if name == "agy-oauth":
        accounts[name].store(age=4000)
        replies.append(search(name))
    elif name != "gemini":
        replies.append(read(name))
    said = f"{replies} {caplog.text}"
    assert status == 200 or "[redacted]" in said
    assert not any(secret in said for secret in credentials.values())


def test_a_token_in_agys_error_output_is_not_passed_on(accounts, failure):
    accounts["agy"].play([], stderr="call failed with Authorization: Bearer abcdef-fake", status=3)
    assert "Bearer [redacted]" in failure("agy").detail


def test_no_credential_and_no_query_is_in_the_process_list(accounts, credentials, search):
    accounts["agy"].play([], hang=True)
    cancellation = Cancellation()
    with ThreadPoolExecutor() as pool:
        pool.submit(search, "agy", "a private matter", cancel=cancellation)
        assert eventually(lambda: accounts["agy"].runs)
        listed = [process.as_dict(["cmdline", "environ"]) for process in descendants()]
        cancellation.cancel()
    assert "--sandbox" in str(listed)
    assert not any(secret in str(listed) for secret in (*credentials.values(), "private matter"))


@pytest.mark.parametrize("name", KEYS)
def test_a_key_as_people_paste_it(accounts, credentials, environment, search, failure, name):
    environment[KEYS[name]] = f' "{credentials[name]}"\r\n'
    assert search(name).status == "ok"
    accounts[name].visits.clear()
    environment[KEYS[name]] = f"{credentials[name]}…\nX-More: 1"
    report = failure(name)
    assert (report.status, accounts[name].visits) == ("not_configured", [])
    assert credentials[name] not in report.detail


@pytest.mark.parametrize("name", ["gemini", "kagi"])
def test_a_missing_or_wrong_key_names_its_variable(accounts, environment, failure, name):
    environment[KEYS[name]] = ""
    missing = failure(name)
    assert accounts[name].visits == []
    environment[KEYS[name]] = "mistyped"
    wrong = failure(name)
    assert (missing.status, wrong.status) == ("not_configured", "login_required")
    assert all(f"set {KEYS[name]}" in report.detail for report in (missing, wrong))
