"""`search(site=...)`: what it finds, what it asks of the site, and what it says of both."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentwebsearch import UsageError
from agentwebsearch.searching.query import SearchQuery
from support.manuals import FILLER, manual_page, paths, plain, publish_chapters
from support.web import Reply, redirect

CONES = manual_page(
    "Firing",
    f'<h2 id="loading">Loading</h2>{FILLER}<h2 id="cones">Cones</h2><p>Set cone_limit to stop the kiln early.</p>',
)


@pytest.fixture
def search(client, site):
    def search(query, at="/docs/", **options):
        return client.search(query, site=site.url(at), **{"backend": "direct", **options})

    return search


@pytest.fixture
def indexed(site):
    """Only the manual's own index names the setting."""
    publish_chapters(site)
    site["/docs/"] = site.routes["/docs/"].replace("</ul>", '<li><a href="k.html">Index</a></li></ul>')
    site["/docs/k.html"] = manual_page("Index", '<ul><li>cone_limit, <a href="f.html#cones">Firing</a></li></ul>')
    site["/docs/f.html"] = CONES


def test_a_result_has_the_passage_and_its_fragment(search, site, indexed):
    response = search("cone_limit")
    first = response.results[0]
    assert (first.title, first.url, first.engine) == ("Firing", site.url("/docs/f.html#cones"), "site")
    assert "stop the kiln early" in first.snippet
    assert len(site.visits) < 20


def test_the_next_query_and_read_use_what_was_learnt(search, site, indexed):
    search("cone_limit")
    asked = len(site.visits)
    response = search("cone_limit kiln", limit=1, read=1)
    assert "stop the kiln early" in response.pages[0].content
    assert len(site.visits) == asked


def test_searches_at_once_ask_for_no_page_twice(search, site, indexed):
    with ThreadPoolExecutor(3) as pool:
        assert all(response.results for response in pool.map(search, ["cone_limit"] * 3))
    assert len(site.paths) == len(set(site.paths))


def test_not_found_says_how_much_was_seen_and_a_repeat_goes_on(search, site):
    publish_chapters(site)
    response = search("raku_mode")
    read = 1 + sum(path.endswith(".html") for path in site.paths)
    assert response.status == "no_results"
    assert f"Read {read} of the 61 pages" in response.engines[0].detail
    assert "may still have it" in response.detail
    assert "raku_mode" in response.detail
    assert len(site.visits) <= 30
    search("raku_mode")
    assert 50 < len(set(site.paths)) == len(site.paths) <= 60


def test_redirects_and_retries_count_as_requests(search, site):
    publish_chapters(site)
    for number in range(60):
        site[f"/docs/c{number}.html"] = redirect(f"/docs/moved{number}") if number % 5 else Reply("Busy", 502)
    search("raku")
    assert 20 < len(site.visits) <= 30


def test_nothing_outside_the_path_or_against_robots_txt_is_asked_for(search, site, make_site):
    other = make_site()
    targets = ["/docs/private/a", "/docs-old/a", "/blog", other.url("/docs/a"), "away", "a.zip", "a?action=delete", "b"]
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /docs/private/")
    site["/docs/"] = manual_page("Pottery", links=[(target, "Raku") for target in targets])
    site["/docs/away"], site["/docs/b"] = redirect("/blog"), manual_page("Raku")
    response = search("raku")
    assert paths(response, site) == ["/docs/b"]
    assert {path for path in site.paths if not path.endswith((".txt", ".xml"))} == {"/docs/", "/docs/away", "/docs/b"}
    assert not other.visits
    assert "2 refused" in response.engines[0].detail


def test_a_crawl_delay_that_leaves_no_time_is_said(search, site):
    publish_chapters(site)
    site["/robots.txt"] = plain("User-agent: *\nCrawl-delay: 600")
    response = search("raku")
    assert site.paths == ["/robots.txt", "/docs/"]
    assert (response.status, response.engines[0].status) == ("failed", "timeout")
    assert "600 s between requests" in response.engines[0].detail


@pytest.mark.parametrize(
    ("path", "reply", "status"),
    [
        ("/robots.txt", plain("User-agent: *\nDisallow: /"), "refused"),
        ("/docs/", Reply("<h1>Forbidden</h1>", 403), "blocked"),
        ("/docs/", Reply("<h1>Not found</h1>", 404), "not_found"),
    ],
)
def test_a_site_that_cannot_be_read_is_a_failure(search, site, path, reply, status):
    site[path] = reply
    response = search("raku")
    assert (response.status, response.engines[0].status) == ("failed", status)


def test_a_rate_limit_ends_the_search(search, site):
    publish_chapters(site)
    for number in range(60):
        site[f"/docs/c{number}.html"] = Reply("Too many requests", 429)
    response = search("raku")
    assert (response.status, response.engines[0].status) == ("failed", "rate_limited")
    assert sum(path.endswith(".html") for path in site.paths) <= 4


def test_what_was_found_in_time_is_returned(search, site):
    site["/docs/"] = manual_page("Pottery", links=[("a", "Raku"), ("b", "Raku kilns")])
    site["/docs/a"], site["/docs/b"] = manual_page("Raku"), Reply(manual_page("Raku kilns"), delay=60)
    response = search("raku", timeout=4)
    assert paths(response, site) == ["/docs/a"]
    assert "timeout" in response.engines[0].detail


@pytest.mark.parametrize("excluding", [True, False])
def test_batches_neither_repeat_nor_skip(search, site, excluding):
    site["/docs/"] = manual_page("Pottery", links=[(f"r{number}", f"Raku bowl {number}") for number in range(12)])
    for number in range(12):
        site[f"/docs/r{number}"] = manual_page(f"Raku bowl {number}", "<p>It is raku ware.</p>" * number)
    results, offset = [], 0
    while offset is not None:
        seen = [result.url for result in results] if excluding else []
        response = search("raku", limit=5, offset=offset, exclude_urls=seen)
        results, offset = results + response.results, response.next_offset
    assert [result.position for result in results] == list(range(1, 13))
    assert len({result.title for result in results}) == 12


@pytest.mark.parametrize("start", ["/docs", "/docs/f.html#cones", "/old", "/docs/*"])
def test_the_start_may_be_any_spelling_or_page_of_the_folder(search, site, start):
    site["/docs"] = site["/old"] = redirect("/docs/")
    site["/docs/"] = site["/docs/f.html"] = manual_page("Pottery", links=[("r.html", "Raku")])
    site["/docs/r.html"] = manual_page("Raku")
    assert paths(search("raku", start), site) == ["/docs/r.html"]


def test_a_folder_without_a_page_is_entered_from_above(search, site):
    site["/"] = manual_page("Raku shop", links=[("/docs/r", "Guide")])
    site["/docs/r"] = manual_page("Raku")
    assert paths(search("raku"), site) == ["/docs/r"]


def test_release_notes_and_other_languages_come_after_the_manual(search, site):
    targets = ["changelog", "fr/kiln", "kiln"]
    site["/docs/"] = manual_page("Pottery", links=[(target, "Kiln") for target in targets])
    for target in targets:
        site[f"/docs/{target}"] = manual_page("Kiln", f"<p>Set cone_limit first, says {target}.</p>")
    assert paths(search("cone_limit"), site)[0] == "/docs/kiln"


@pytest.mark.parametrize(("query", "label"), [("釉药配方", "釉药的配方"), ("обжиг глины", "Глина и обжиг")])
def test_other_scripts(search, site, query, label):
    publish_chapters(site)
    site["/docs/"] = site.routes["/docs/"].replace("Chapter 50", label)
    site["/docs/c50.html"] = manual_page(label)
    assert paths(search(query), site) == ["/docs/c50.html"]


def test_a_script_only_start_page_is_rendered(search, site):
    markup = manual_page("Pottery", links=[("r.html", "Raku")]).partition("</head>")[2]
    site["/docs/"] = '<title>App</title><div id="root"></div><script src="app.js"></script>'
    site["/docs/app.js"] = Reply(f"root.innerHTML = `{markup}`", content_type="text/javascript")
    site["/docs/r.html"] = manual_page("Raku")
    assert search("raku").engines[0].status == "needs_javascript"
    response = search("raku", backend="auto", timeout=60)
    assert (paths(response, site), response.engines[0].backend) == (["/docs/r.html"], "headless_browser")


def test_filters_that_only_engines_know_are_reported(search, indexed):
    assert search("cone_limit", freshness="day").engines[0].ignored_filters == ["freshness"]


@pytest.mark.parametrize(
    "options",
    [{"site": "not a site"}, {"site": "file:///srv"}, {"site": 3}, {"site": "a.example", "engines": ["bing"]}],
)
def test_wrong_usage(client, options):
    with pytest.raises(UsageError, match="site"):
        client.search("raku", **options)


def test_a_private_address_must_be_allowed(make_client, site):
    assert make_client().search("raku", site=site.origin).engines[0].status == "refused"
    assert not site.visits


@pytest.mark.parametrize(
    ("query", "domains", "named"),
    [
        ("raku site:kiln.org/Docs -site:b.org", [], "kiln.org/Docs"),
        ("raku", ["kiln.org"], "kiln.org"),
        ("raku https://kiln.dev/docs", [], "kiln.dev/docs"),
        ("raku kiln.org", [], "kiln.org"),
        ("raku site:kiln.org OR site:b.org", [], None),
        ("raku site:ac.uk", [], None),
        ("raku kiln.py", [], None),
    ],
)
def test_the_one_site_that_a_query_names(query, domains, named):
    assert SearchQuery.checked(query, include_domains=domains).named_site == named


def test_failed_engines_suggest_the_named_site(make_client, site):
    site["*"] = Reply("Down", 500)
    client = make_client(engines=["searxng"], urls={"searxng": site.origin})
    assert "site=kiln.org/docs " in client.search("raku site:kiln.org/docs").detail
    assert "site=" not in client.search("raku").detail


def test_links_are_read_from_the_html_of_a_site_that_offers_markdown(client, site):
    page = manual_page("Pottery", links=[("/raku", "Raku")])
    site["/"] = lambda visit: plain("# Pottery") if "markdown" in visit.headers["Accept"] else page
    assert site.url("/raku") in client.read(site.origin, format="links").pages[0].content


def test_the_page_that_defines_a_name_comes_first_and_shows_the_definition(search, site):
    entry = "<dt id='limit'>cone_limit</dt><dd><p>New in 2.</p><p>The cone at which the kiln is switched off.</p></dd>"
    site["/docs/"] = manual_page("Pottery", links=[("a", "Advice"), ("b", "Full list of settings")])
    site["/docs/a"] = manual_page("Advice", "<p>Lower cone_limit for raku, and raise cone_limit for porcelain.</p>")
    site["/docs/b"] = manual_page("Settings", f"<dl><dt>vent</dt><dd>{FILLER}</dd>{entry}</dl>")
    response = search("cone_limit")
    assert paths(response, site) == ["/docs/b#limit", "/docs/a"]
    assert response.results[0].snippet.startswith("cone_limit: The cone at which")


def test_read_also_searches_above_the_fragment(search, site):
    early = "<p>Wax keeps the foot of a bowl free, and so does a glaze that is wiped off.</p>"
    late = '<h2 id="wax">Wax and glaze</h2><p>Wax resists glaze, so glaze runs off wherever wax was brushed.</p>'
    site["/docs/"] = manual_page("Pottery", early + FILLER + late)
    response = search("wax glaze", read=1)
    assert paths(response, site) == ["/docs/#wax"]
    assert "foot of a bowl" in response.pages[0].content


def test_a_page_that_broke_off_is_counted_as_such(search, site):
    site["/docs/"] = manual_page("Pottery", links=[("r", "Raku")])
    site["/docs/r"] = Reply(manual_page("Raku"), headers={"Content-Length": "9000", "Connection": "close"})
    assert "Read only in part: 1" in search("raku").engines[0].detail


def test_the_routes_of_an_application_are_rendered_within_the_requests(search, site):
    links = [(f"#/{name}?id=top", name) for name in [*(f"part{number}" for number in range(20)), "raku"]]
    markup = manual_page("${location.hash.slice(2) || 'Pottery'}", links=links).partition("</head>")[2]
    site["/docs/"] = '<title>App</title><div id="root"></div><script src="app.js"></script>'
    site["/docs/app.js"] = Reply(f"root.innerHTML = `{markup}`", content_type="text/javascript")
    assert paths(search("raku", backend="auto", limit=1, timeout=120), site) == ["/docs/#/raku"]
    asked = len(site.visits)
    response = search("celadon", backend="auto", timeout=120)
    assert "limit of requests" in response.engines[0].detail
    assert max(asked, len(site.visits) - asked) <= 30


@pytest.mark.parametrize("query", ["?!", "site:kiln.org", "the", '"', "\\", "raku " * 300])
def test_odd_queries_get_an_answer(search, site, query):
    site["/docs/"] = manual_page("Pottery")
    assert search(query).status in ("ok", "no_results")


def test_the_command(site, indexed):
    variables = os.environ | {"AGENTWEBSEARCH_ALLOW_HOSTS": site.origin.removeprefix("http://")}
    command = [sys.executable, "-m", "agentwebsearch", "search", "cone_limit", "--site", site.url("/docs/")]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    assert site.url("/docs/f.html#cones") in done.stdout
    assert "pages known below" in done.stderr


def test_a_mere_notice_is_searched_but_not_counted_as_read(search, site):
    site["/docs/"] = manual_page("Kilns", f'{FILLER * 3}<a href="note.html">Glazes</a>')
    site["/docs/note.html"] = "<!doctype html><title>Glazes</title><p>The glazes chapter is with the printer.</p>"
    response = search("glazes printer")
    assert response.results[0].url == site.url("/docs/note.html")
    assert "Read 1 of the 2 pages" in response.engines[0].detail
    assert "Further pages that hold only a sentence or two: 1." in response.engines[0].detail
