"""Kagi's search and extraction. The stand-in validates every request against Kagi's OpenAPI file."""

from datetime import UTC, date, datetime

import pytest

from support.accounts import PAGE_TEXT, PAGE_TITLE, SOURCES
from support.accounts.kagi import error, item, needs_specification, results, validate
from support.web import json_reply

A, B, C = (f"https://example.org/{name}" for name in "abc")


@pytest.fixture
def kagi(accounts):
    return accounts["kagi"]


@needs_specification
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/search", {}),
        ("/search", {"query": "x", "page": 11}),
        ("/search", {"query": "x", "lens": {"site_included": []}}),
        ("/search", {"query": "x", "filters": {"after": "last week"}}),
        ("/extract", {"pages": [{"url": A}] * 11}),
    ],
)
def test_the_validation_itself_refuses_wrong_requests(path, body):
    from jsonschema import ValidationError

    with pytest.raises(ValidationError):
        validate(path, body)


def test_results_come_as_plain_text_for_one_request(kagi, search):
    kagi.extras["related_search"] = [item("/search?q=moon", "moon &amp; tides")]
    response = search("kagi", limit=2)
    first = response.results[0]
    assert (first.url, first.title, first.snippet) == (SOURCES[0], "Sailor's tides", "Two a day & more.")
    assert (first.published, response.suggestions) == ("2026-03-01", ["moon & tides"])
    assert [visit.json for visit in kagi.visits] == [
        {"query": "tides", "workflow": "search", "page": 1, "safe_search": True}
    ]


def test_batches_pay_for_each_page_once(kagi, new_client):
    kagi.web = [item(f"https://example.org/{number}") for number in range(45)]
    client, seen = new_client(), []
    for pages_so_far in (1, 1, 2, 2, 4):
        batch = client.search("tides", engines="kagi", offset=len(seen), exclude_urls=seen)
        seen += [hit.url for hit in batch.results]
        assert [visit.json["page"] for visit in kagi.visits] == list(range(1, pages_so_far + 1))
    assert (seen, batch.next_offset) == ([entry["url"] for entry in kagi.web], None)


def test_paging_ends_at_kagis_last_page(kagi, search):
    kagi.web, kagi.page_size = [item(f"https://example.org/{number}") for number in range(45)], 2
    response = search("kagi", limit=100)
    assert (len(response.results), response.next_offset, len(kagi.visits)) == (20, None, 10)


def test_filters(kagi, search):
    filters = {"freshness": "year", "region": "de", "safe_search": "off", "language": "de"}
    response = search("kagi", include_domains="example.org", exclude_domains="x.example.org", **filters)
    body = kagi.visits[0].json
    assert body["lens"] == {"sites_included": ["example.org"], "sites_excluded": ["x.example.org"]}
    assert (body["filters"]["region"], body["safe_search"]) == ("DE", False)
    assert (datetime.now(UTC).date() - date.fromisoformat(body["filters"]["after"])).days in (365, 366)
    assert ([hit.url for hit in response.results], response.engines[0].ignored_filters) == ([SOURCES[0]], ["language"])


@pytest.mark.parametrize(
    ("options", "sent", "ignored"),
    [
        ({"category": "news"}, {"workflow": "news"}, []),
        ({"category": "papers"}, {"lens_id": "2"}, []),
        ({"category": "code"}, {"lens_id": "15"}, []),
        ({"category": "code", "exclude_domains": "a.org"}, {"lens": {"sites_excluded": ["a.org"]}}, ["category"]),
    ],
)
def test_categories(kagi, search, options, sent, ignored):
    response = search("kagi", **options)
    assert (len(response.results), response.engines[0].ignored_filters) == (2, ignored)
    assert all(visit.json[name] == value for visit in kagi.visits for name, value in sent.items())


ORDER = ["news", "video", "podcast", "interesting_finds", "code"]


@pytest.mark.parametrize("first", range(len(ORDER)))
def test_without_web_results_the_next_category_stands_in(kagi, search, first):
    kagi.then(results(search=[], **{name: [item(f"https://example.org/{name}")] for name in reversed(ORDER[first:])}))
    response = search("kagi")
    assert [hit.url for hit in response.results] == [f"https://example.org/{ORDER[first]}"]
    assert f"category {ORDER[first]}" in response.engines[0].detail
    assert len(kagi.visits) == 1


def test_nothing_matched(kagi, search):
    kagi.then(results(), results(related_search=[item("/search?q=tide", "tide")], novelty=[{}]))
    assert search("kagi").status == "no_results"
    response = search("kagi")
    assert (response.status, response.suggestions) == ("no_results", ["tide"])


FAILURES = {
    "bad request": (error(400, "search.bad", "query is odd"), "unavailable", "query is odd"),
    "bad key": (error(400, "general.invalid_token", "bad key"), "login_required", "set KAGI_API_KEY"),
    "as the file spells it": (error(400, "general.invalid_token", spelling="error"), "login_required", "KAGI_API_KEY"),
    "no key": (error(401, "general.no_authorization_provided"), "login_required", "set KAGI_API_KEY"),
    "address not allowed": (error(403, "general.forbidden"), "blocked", "IP addresses"),
    "limit": (error(429, "general.rate_limited"), "rate_limited", "spending limit"),
    "limit with a wait": (error(429, "x", headers={"Retry-After": "120"}), "rate_limited", "wait 120 s"),
    "error under 200": (error(200, "search.failed", "upstream down"), "unavailable", "upstream down"),
}


@pytest.mark.parametrize(("reply", "status", "words"), FAILURES.values(), ids=FAILURES)
def test_failures_carry_the_trace_and_are_not_retried(kagi, failure, read, reply, status, words):
    kagi.then(reply)
    report = failure("kagi")
    assert (report.status, len(kagi.visits)) == (status, 1)
    assert words in report.detail
    assert "trace-7" in report.detail
    if reply.status != 200:
        kagi.then(reply)
        page = read("kagi")
        assert (page.status, page.detail) == (status, report.detail)


def test_a_failure_on_a_later_page_keeps_the_earlier_results(kagi, search):
    kagi.then(kagi.answer, error(429, "general.rate_limited"))
    response = search("kagi")
    assert (response.status, len(response.results)) == ("ok", 2)
    assert "Page 2" in response.engines[0].detail


def test_ten_pages_are_one_request_and_are_matched_by_url(kagi, new_client):
    urls = [f"https://example.org/{number}" for number in range(10)]
    kagi.pages = {url: f"# {PAGE_TITLE}\n\n{PAGE_TEXT} It is at {url} today." for url in urls}
    pages = new_client().read(urls, via="kagi").pages
    assert all(f"{url} " in page.content and page.title == PAGE_TITLE for url, page in zip(urls, pages, strict=True))
    assert len(kagi.visits) == 1


@pytest.mark.parametrize(
    ("entry", "status", "words"),
    [
        ({"markdown": None, "error": "timed out"}, "timeout", "timed out"),
        ({"error": "HTTP 404"}, "not_found", "404"),
        ({"markdown": " "}, "unavailable", "no text"),
        (None, "unavailable", "leaves the page out"),
    ],
)
def test_one_page_fails_alone(kagi, new_client, entry, status, words):
    kagi.pages[B] = entry
    pages = new_client().read([A, B, C], via="kagi").pages
    assert [page.status for page in pages] == ["ok", status, "ok"]
    assert words in pages[1].detail


def test_listed_errors_go_to_their_own_pages(kagi, new_client):
    errors = [{"message": "HTTP 403", "location": "pages[2].url"}, {"message": f"{B}: not found"}]
    kagi.then(json_reply({"data": [{"url": f"{A}/", "markdown": PAGE_TEXT}], "errors": errors}))
    assert [page.status for page in new_client().read([A, B, C], via="kagi").pages] == ["ok", "not_found", "blocked"]


def test_only_https_is_sent(kagi, new_client):
    plain, with_port = new_client().read(["http://example.org/a", "http://example.org:8080/"], via="kagi").pages
    assert (plain.status, plain.final_url, with_port.status) == ("ok", A, "invalid_url")
    assert "https" in plain.detail
    assert kagi.visits[0].json["pages"] == [{"url": A}]
