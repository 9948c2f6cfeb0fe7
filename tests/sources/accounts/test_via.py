"""What holds for `read(via=...)`, whichever the service."""

import json

import pytest

from agentwebsearch import UsageError
from support.accounts import PAGE_TEXT, PAGE_TITLE, resolve_names
from support.accounts.agy import retold
from support.pages import paragraphs
from support.web import Reply

URL = "https://example.org/tides"

each_service = pytest.mark.parametrize("via", ["agy", "kagi", "codex"])


@pytest.fixture
def serve(accounts):
    def serve(markdown):
        accounts["agy"].play(retold(markdown))
        accounts["kagi"].pages[URL] = markdown
        accounts["codex"].pages[URL] = markdown.split("\n")

    return serve


@pytest.fixture
def sent(accounts):
    """All that the services have been told."""
    return lambda: [
        *(run["prompt"] for run in accounts["agy"].runs),
        *(visit.body.decode() for name in ("kagi", "codex") for visit in accounts[name].visits),
    ]


@each_service
def test_the_command_reads_through_it_and_says_so(run, via):
    done = run("read", "--json", "--via", via.upper(), "example.org/tides")
    (page,) = json.loads(done.stdout)["pages"]
    assert (page["status"], page["backend"], page["title"], page["http_status"]) == ("ok", via, PAGE_TITLE, None)
    assert PAGE_TEXT in page["content"]


@each_service
@pytest.mark.parametrize(
    ("markdown", "status"),
    [
        ("# Just a moment...\n\nVerify you are human by completing the action below.", "captcha"),
        ("# Access Denied\n\nYou don't have permission to access this page on this server.", "blocked"),
        ("# 404 Page not found\n\nThe page you are looking for does not exist.", "not_found"),
    ],
    ids=["challenge", "refusal", "missing"],
)
def test_walls_are_still_judged(serve, read, via, markdown, status):
    serve(markdown)
    page = read(via)
    assert (page.status, page.content) == (status, "")


@each_service
def test_reading_on_asks_nothing_again(serve, sent, new_client, via):
    text = "\n\n".join(paragraphs())
    serve(text)
    client, pieces, start = new_client(), [], 0
    while start is not None:
        (page,) = client.read(URL, via=via, start=start, max_chars=700).pages
        pieces.append(page.content)
        start = page.next_start
    assert len(pieces) > 2
    assert ("".join(pieces), len(sent())) == (text, 1)


@pytest.mark.parametrize("via", ["kagi", "codex"])
@pytest.mark.parametrize("first", ["search", "read"])
def test_a_rate_limit_holds_for_both_searching_and_reading(accounts, new_client, via, first):
    accounts[via].then(Reply(status=429, headers={"Retry-After": "120"}))
    client = new_client()
    client.search("tides", engines=via) if first == "search" else client.read(URL, via=via)
    (page,) = client.read(URL, via=via).pages
    (report,) = client.search("moon", engines=via).engines
    assert (page.status, report.status, len(accounts[via].visits)) == ("rate_limited", "cooling_down", 1)
    assert 0 < page.retry_after <= 120


def test_a_sites_rate_limit_is_not_held_against_the_service(accounts, new_client):
    accounts["agy"].play(retold("UNREADABLE: 429 Too Many Requests"))
    client = new_client()
    assert [client.read(URL, via="agy").pages[0].status for _ in range(2)] == ["rate_limited"] * 2
    assert len(accounts["agy"].runs) == 2


def test_plain_text_and_invisible_characters(serve, read):
    serve(f"{PAGE_TEXT} See **the** [tab\u200bles](/tables).\U000e0041")
    assert read("kagi", format="text").content == f"{PAGE_TEXT} See the tables."


@each_service
def test_a_private_url_is_never_sent_even_if_we_may_read_it(monkeypatch, site, sent, new_client, via):
    resolve_names(monkeypatch, {"inside.example.org": "127.0.0.1"})
    private = [
        site.url(),
        f"http://localhost:{site.server_port}/",
        "https://inside.example.org/",
        "https://wiki.internal/",
        "https://wiki/",
        "https://me:word@example.org/",
        "https://example.org/file?X-Amz-Signature=abc",
        "https://example.org/#/back?access_token=abc",
        "file:///notes.txt",
    ]
    pages = new_client(allow_hosts="*").read(private, via=via).pages
    assert [(page.status, page.backend) for page in pages] == [("refused", None)] * len(private)
    assert (sent(), site.visits) == ([], [])


def test_the_public_pages_of_a_batch_are_still_read_and_each_once(monkeypatch, site, accounts, new_client):
    resolve_names(monkeypatch, {"censored.example.org": None})
    urls = [f"{URL}#high", site.url(), URL, "not a url", "https://censored.example.org/", "https://example.org/#/route"]
    pages = new_client().read(urls, via="kagi").pages
    assert [page.status for page in pages] == ["ok", "refused", "ok", "invalid_url", "ok", "ok"]
    assert accounts["kagi"].visits[0].json["pages"] == [{"url": url} for url in (URL, *urls[4:])]


def test_the_host_programs_policy_covers_the_address_and_the_services_redirect(accounts, new_client):
    accounts["codex"].header = "Redirected to URL: https://example.net/; "
    client = new_client(url_policy=lambda url: "Not that site." if "example.net" in url else None)
    pages = client.read([URL, "https://example.net/"], via="codex").pages
    assert [(page.detail, page.content) for page in pages] == [("Not that site.", "")] * 2
    assert len(accounts["codex"].visits) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"via": "gemini"}, "can search but not read"),
        ({"via": "agy-oauth"}, "can search but not read"),
        ({"via": "bing"}, "agy, kagi, codex"),
        ({"via": "kagi", "backend": "headless_browser"}, "backend"),
    ],
)
def test_wrong_usage(new_client, options, words):
    with pytest.raises(UsageError, match=words):
        new_client().read(URL, **options)
