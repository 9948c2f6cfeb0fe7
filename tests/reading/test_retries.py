"""When a page is asked for a second time, and when it never is."""

import pytest

from support.odd_answers import head, length, sized
from support.pages import SCRIPT_ONLY, SELF_CLEARING_CHALLENGE, article, is_signed, paragraphs, signed
from support.web import Raw, Reply, redirect

PAGE = signed("a")
LOGIN = '<title>Sign in</title><h1>Sign in to continue</h1><form><input name="user"><input type="password"></form>'
PASSING = {
    "502": Reply("<h1>502 Bad Gateway</h1>", 502),
    "503": Reply("<h1>503 Service Unavailable</h1>", 503),
    "503 for a second": Reply("", 503, {"Retry-After": 1}),
    "504": Reply("", 504),
    "522": Reply("Connection timed out", 522),
    "408": Reply("", 408),
    "closed": None,
    "reset": Raw([], "reset"),
    "reset in the body": Raw([sized(PAGE.encode())[:-500], 0.05], "reset"),
}
WALLS = {
    "challenge": (Reply(SELF_CLEARING_CHALLENGE, 403, {"cf-mitigated": "challenge"}), "captcha"),
    **{f"challenge as {code}": (Reply(SELF_CLEARING_CHALLENGE, code), "captcha") for code in (200, 406, 500, 502, 503)},
    "challenge, cut off": (Raw([head(length(9000)) + SELF_CLEARING_CHALLENGE.encode()], "close"), "captcha"),
    "429": (Reply("Slow down", 429), "rate_limited"),
    "429 for a second": (Reply("Slow down", 429, {"Retry-After": 1}), "rate_limited"),
    "rate limit as 503": (Reply("<h1>Too many requests</h1><p>Rate limit exceeded.</p>", 503), "rate_limited"),
    "403": (Reply("<h1>403 Forbidden</h1>", 403), "blocked"),
    "401": (Reply(LOGIN, 401), "login_required"),
    "login": (Reply(LOGIN), "login_required"),
    "402": (Reply("", 402), "paywall"),
    "451": (Reply("", 451), "blocked"),
}


def markdown(text, **headers):
    return Reply(text, headers=headers, content_type="text/markdown")


def in_turn(*answers):
    remaining = iter(answers)
    return lambda visit: next(remaining)


def negotiating(for_markdown, for_html=PAGE):
    return lambda visit: for_markdown if "markdown" in visit.headers["Accept"] else for_html


@pytest.fixture
def read(site, client):
    def read(answer, path="/", **options):
        site[path] = answer
        return client.read(site.url(path), **{"backend": "direct"} | options).pages[0]

    return read


@pytest.fixture
def asked(site):
    return lambda: ["markdown" if "markdown" in visit.headers["Accept"] else "html" for visit in site.visits]


@pytest.mark.parametrize("failure", PASSING)
def test_a_failure_that_usually_passes_is_tried_again(read, asked, failure):
    assert is_signed(read(in_turn(PASSING[failure], PAGE)), "a")
    assert asked() == ["markdown"] * 2


@pytest.mark.parametrize("failure", PASSING)
def test_but_only_once(site, read, failure):
    assert read(PASSING[failure] or (lambda visit: None)).status in ("unavailable", "partial")
    assert len(site.visits) == 2


@pytest.mark.browser
def test_the_browser_tries_again_too(site, read):
    assert is_signed(read(in_turn(PASSING["502"], PAGE), backend="headless_browser", timeout=90), "a")


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_is_asked_once(read, asked, wall):
    answer, status = WALLS[wall]
    assert (read(answer).status, asked()) == (status, ["markdown"])


@pytest.mark.parametrize(
    "answer",
    [Reply(status=410), Reply(status=501), *(Reply("", code, {"Retry-After": 120}) for code in (500, 503))],
    ids=lambda answer: answer.status,
)
def test_a_failure_that_lasts_is_asked_once(site, read, answer):
    assert read(answer).status != "ok"
    assert len(site.visits) == 1


def test_there_is_no_retry_without_the_time_for_it(site, read):
    page = read(Reply("", 503, {"Retry-After": 3}), timeout=6)
    assert (page.status, page.retry_after, len(site.visits)) == ("unavailable", 3, 1)


def test_a_retry_that_gets_no_answer_leaves_the_first_failure(site, read):
    page = read(lambda visit: PASSING["502"] if len(site.visits) == 1 else None)
    assert (page.status, page.http_status) == ("unavailable", 502)


def test_a_worse_retry_does_not_cost_the_part_that_had_arrived(read):
    page = read(in_turn(PASSING["reset in the body"], PASSING["502"]))
    assert (page.status, paragraphs()[0] in page.content) == ("partial", True)


@pytest.mark.parametrize(
    "answer",
    [
        Reply("Not found", 404),
        Reply("", 406),
        Reply("<h1>406 Not Acceptable</h1>", 406),
        Reply('{"error": "Not Acceptable"}', 406, content_type="application/json"),
        Reply("<h1>Internal Server Error</h1>", 500),
        markdown(""),
        markdown("\n\n"),
        markdown("Not found"),
        markdown("# Page a\n"),
        markdown("---\ntitle: Page a\n---\n"),
        markdown("# Page Not Found\n\n" + "".join(f"- [Chapter {n}](/chapters/{n})\n" for n in range(20))),
        Reply("# Page a", headers={"Vary": "Accept"}, content_type="text/plain"),
        Reply("", content_type="text/plain"),
        Reply("", 204),
    ],
    ids=lambda answer: f"{answer.status} {answer.body[:20]!r}",
)
def test_a_broken_markdown_route_gives_way_to_html(read, asked, answer):
    assert is_signed(read(negotiating(answer)), "a")
    assert asked() == ["markdown", "html"]


def test_so_does_a_redirect_to_markdown_that_is_missing(site, read):
    assert is_signed(read(negotiating(redirect("/index.md"))), "a")
    assert site.paths == ["/", "/index.md", "/"]


@pytest.mark.parametrize(("code", "status"), [(404, "not_found"), (406, "blocked"), (500, "unavailable")])
def test_html_is_asked_for_once(read, asked, code, status):
    assert (read(Reply("", code)).status, asked()) == (status, ["markdown", "html"])


def test_a_page_is_asked_for_three_times_at_most(read, asked):
    assert read(in_turn(PASSING["502"], Reply(status=404), PASSING["502"])).status == "unavailable"
    assert asked() == ["markdown", "markdown", "html"]


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/", markdown("\n\n".join(paragraphs()))),
        ("/", markdown("# What 404 means\n\n" + "\n\n".join(paragraphs(12)))),
        ("/NOTES.md", markdown("High tide is at six.")),
        ("/", Reply("High tide is at six.", content_type="text/plain")),
        ("/", article(texts=["High tide is at six."])),
    ],
    ids=["Markdown", "about 404", "a short file", "short text", "short HTML"],
)
def test_a_good_answer_is_asked_for_once(read, asked, path, answer):
    assert (read(answer, path).status, asked()) == ("ok", ["markdown"])


@pytest.mark.parametrize("for_html", [markdown("High tide is at six."), Reply(status=406), None])
def test_short_markdown_stands_when_there_is_no_html(read, for_html):
    page = read(negotiating(markdown("High tide is at six."), for_html))
    assert (page.status, page.content) == ("ok", "High tide is at six.")


def test_a_notice_in_markdown_is_no_page_when_the_html_is_missing(read):
    assert read(negotiating(markdown("Tätä ei ole."), Reply(status=404))).status == "not_found"


def test_short_markdown_is_not_the_whole_of_a_page_that_needs_scripts(read):
    page = read(negotiating(markdown("High tide is at six."), SCRIPT_ONLY))
    assert (page.status, page.content) == ("partial", "High tide is at six.")
