"""`read`, and `search(read=N)`, through the client."""

import threading

import pytest

import agentwebsearch
from agentwebsearch import UsageError
from support.engines import Engines, Row
from support.pages import SELF_CLEARING_CHALLENGE, article, paragraphs
from support.web import Reply, redirect

LONG = article(texts=paragraphs(60))


def test_pages_are_fetched_together_and_come_in_the_order_asked(make_site, make_client):
    all_arrived, sites = threading.Barrier(10, timeout=25), [make_site() for _ in range(3)]
    for site in sites:
        site["*"] = lambda visit: all_arrived.wait() * "" + article(f"Page {visit.path[1:]}")
    urls = [sites[number % 3].url(f"/{number}") for number in range(10)]
    pages = make_client(allow_hosts="127.0.0.1").read(urls).pages
    assert [page.title for page in pages] == [f"Page {number}" for number in range(10)]


def test_one_bad_url_never_costs_the_others(site, client):
    site["/"], site["/slow"] = article(), Reply(delay=100)
    client.read(site.url())
    urls = [
        "",
        "not a url",
        "file:///notes.txt",
        "http://[",
        "x" * 9000,
        site.url("/gone"),
        site.url("/slow"),
        site.url(),
    ]
    statuses = [page.status for page in client.read(urls, timeout=3).pages]
    assert statuses == [
        "invalid_url",
        "invalid_url",
        "refused",
        "invalid_url",
        "invalid_url",
        "not_found",
        "timeout",
        "ok",
    ]


@pytest.mark.parametrize("typed", ["{}/a", " HTTP://{}/a\n", "<http://{}/a>", "//{}/a", "http:\\\\{}\\a"])
def test_urls_as_people_type_them(site, client, typed):
    site["/a"] = article()
    assert client.read(typed.format(site.address)).pages[0].final_url == site.url("/a")


def test_a_password_in_a_url_is_never_returned(site, client):
    site["/"] = article(extra='<a href="/more">More</a>')
    response = client.read([f"http://me:hush@{site.address}/", "http://me:hush@["], extractor="full")
    assert response.pages[0].status == "ok"
    assert "hush" not in str(response.to_dict())


def test_reading_on_rebuilds_the_page_from_one_download(site, client):
    site["/old"], site["/"] = redirect("/"), LONG
    page = client.read(site.url("/old"), max_chars=2000).pages[0]
    pieces = [page.content]
    while page.next_start is not None:
        page = client.read(page.final_url, start=page.next_start, max_chars=2000).pages[0]
        pieces.append(page.content)
    assert site.paths == ["/old", "/"]
    assert "".join(pieces) == agentwebsearch.extract(LONG, url=site.url()).content


def test_the_module_functions_share_one_client_and_follow_the_environment(site, monkeypatch):
    site["/"] = LONG
    assert agentwebsearch.read(site.url()).pages[0].status == "refused"
    monkeypatch.setenv("AGENTWEBSEARCH_ALLOW_HOSTS", site.address)
    first = agentwebsearch.read(site.url(), max_chars=500).pages[0]
    assert agentwebsearch.read(site.url(), start=first.next_start).pages[0].fingerprint == first.fingerprint
    assert len(site.visits) == 1


def test_a_plain_read_is_always_fresh(site, client):
    site["/"] = lambda visit: article(f"Edition {len(site.visits)}")
    assert [client.read(site.url()).pages[0].title for _ in range(2)] == ["Edition 1", "Edition 2"]
    assert client.read(site.url(), query="tide").pages[0].title == "Edition 2"


def test_one_page_asked_twice_is_downloaded_once(site, client):
    site["/"] = LONG
    assert len(client.read([site.url(), site.url("/#top")]).pages) == 2
    assert len(site.visits) == 1


def test_none_means_the_default(site, client):
    site["/"] = LONG
    nothing = dict.fromkeys(
        ("query", "start", "max_chars", "format", "extractor", "links", "backend", "via", "timeout")
    )
    assert client.read(site.url(), **nothing) == client.read(site.url())


@pytest.mark.parametrize(
    ("urls", "options", "named"),
    [
        ([], {}, "urls"),
        (None, {}, "urls"),
        ([1], {}, "urls"),
        (["a.example"] * 11, {}, "limit is 10"),
        (["a.example", "b.example"], {"start": 5}, "exactly one URL"),
        ("a.example", {"backend": "chrome"}, "headless_browser"),
        ("a.example", {"timeout": 0}, "timeout"),
        ("a.example", {"max_chars": -1}, "max_chars"),
        ("127.0.0.1", {"via": "nobody"}, "via"),
    ],
)
def test_wrong_arguments_raise(client, urls, options, named):
    with pytest.raises(UsageError, match=named):
        client.read(urls, **options)


class TestRobots:
    @pytest.fixture
    def client(self, make_client, site):
        site["/page"] = article()
        return make_client(allow_hosts=site.address, respect_robots=True)

    @pytest.mark.parametrize(
        ("robots", "status"),
        [
            (Reply(status=404), "ok"),
            (Reply("User-agent: other\nDisallow: /"), "ok"),
            (Reply("\ufeffUser-agent: *\r\nDisallow: /pa"), "refused"),
            (Reply("User-agent: AgentWebSearch\nDisallow: /"), "refused"),
            (Reply(status=503), "unavailable"),
            (Reply(delay=100), "timeout"),
        ],
    )
    def test_the_file_decides(self, site, client, robots, status):
        site["/robots.txt"] = robots
        page = client.read(site.url("/page")).pages[0]
        assert page.status == status
        assert ("/page" in site.paths) == (status == "ok")
        assert status == "ok" or "robots.txt" in page.detail

    def test_every_hop_is_checked(self, site, client, backend):
        site["/robots.txt"], site["/short"] = "User-agent: *\nDisallow: /page", redirect("/page")
        assert client.read(site.url("/short"), backend=backend).pages[0].status == "refused"
        assert site.paths == ["/robots.txt", "/short"]


def test_pages_that_the_caller_names_ignore_robots_by_default(site, client):
    site["/robots.txt"], site["/page"] = "User-agent: *\nDisallow: /", article()
    assert client.read(site.url("/page")).pages[0].status == "ok"


def test_search_reads_the_top_pages_and_moves_past_walls(site, make_client):
    answer = "The spring tide at Westhaven reaches nine metres."
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/wall"] = Reply(SELF_CLEARING_CHALLENGE, 403, {"cf-mitigated": "challenge"})
    site["*"] = article(texts=[*paragraphs(30), answer, *paragraphs(30, seed=1)])
    paths = ["/wall", "/first", "/private", "/second", "/third"]
    with Engines() as engines:
        engines["duckduckgo"].rows = [Row(site.url(path), "Westhaven spring tide", path) for path in paths]
        client = make_client(urls=engines.urls, allow_hosts=site.address)
        response = client.search("Westhaven spring tide", engines=["duckduckgo"], read=2, max_chars=1000)
    assert [page.url for page in response.pages] == [site.url("/first"), site.url("/second")]
    assert all(answer in page.content for page in response.pages)
    assert sum(len(page.content) for page in response.pages) <= 1000
    assert [(page.status, page.content) for page in response.skipped_pages] == [("captcha", ""), ("refused", "")]
    assert not {"/private", "/third"} & set(site.paths)


@pytest.mark.parametrize(
    ("count", "read", "skipped"), [(1, ["/article"], ["/notice"]), (2, ["/article", "/notice"], [])]
)
def test_a_mere_notice_fills_only_a_place_that_would_stay_empty(site, make_client, count, read, skipped):
    site["/notice"] = "<!doctype html><title>Westhaven</title><p>The harbour master has gone fishing.</p>"
    site["/article"] = article()
    with Engines() as engines:
        engines["duckduckgo"].rows = [Row(site.url(path), "Westhaven tide", path) for path in ("/notice", "/article")]
        client = make_client(urls=engines.urls, allow_hosts=site.address)
        response = client.search("Westhaven tide", engines=["duckduckgo"], read=count)
    assert [page.url for page in response.pages] == list(map(site.url, read))
    assert [page.url for page in response.skipped_pages] == list(map(site.url, skipped))
    assert "a sentence or two" in [*response.pages, *response.skipped_pages][-1].detail
