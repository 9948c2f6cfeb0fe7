"""A response belongs to its request, and is `ok` only if all of it arrived."""

import gzip
import json
import random
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentwebsearch import Client, Settings, extract
from agentwebsearch.fetching import http
from agentwebsearch.reading import retries
from support import pdfs
from support.engines import Engines
from support.odd_answers import (
    BROKEN,
    CLEAN,
    INTERIM,
    UNCLEAN,
    WHOLE,
    WHOLE_OR_DOUBTFUL,
    chunks,
    head,
    sized,
    with_interim,
)
from support.pages import article, is_signed, signed
from support.web import Raw, Reply, Site, redirect

ANSWERS = WHOLE | WHOLE_OR_DOUBTFUL | BROKEN


@pytest.fixture(autouse=True)
def no_pause_before_a_retry(monkeypatch):
    monkeypatch.setattr(retries, "_PAUSE_SECONDS", 0)


@pytest.fixture(autouse=True)
def patience_for_a_busy_machine(monkeypatch):
    monkeypatch.setattr(http, "_SECONDS_FOR_SURPLUS", 3)


@pytest.fixture
def read(site, client):
    site["*"] = lambda visit: signed(visit.path)
    return lambda path: client.read(site.url(path), backend="direct").pages[0]


def play(name, path, seed=0, *, interim=False):
    chance = random.Random(seed)
    raw = ANSWERS[name](signed(path).encode(), chance)
    return with_interim(raw, chance) if interim else raw


steps = st.tuples(st.sampled_from(list(ANSWERS)), st.integers(0, 2**16), st.booleans(), st.booleans())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=settings().max_examples // 2)
@given(st.lists(st.lists(steps, min_size=1, max_size=3), min_size=2, max_size=5), st.booleans())
def test_in_any_sequence_of_odd_answers_each_page_is_its_own_and_whole_or_not_ok(certificate, calls, secure):
    with (
        Site(tls=certificate.server_context if secure else None) as site,
        Client(Settings(allow_hosts=site.address, environment=certificate.trusting)) as client,
    ):
        for number, call in enumerate(calls):
            names, urls = {}, []
            for place, (name, seed, interim, redirected) in enumerate(call):
                names[path := f"/{number}/{place}"] = name
                site[path], site[f"/to{path}"] = play(name, path, seed, interim=interim), redirect(path)
                urls.append(site.url(f"/to{path}" if redirected else path))
            for page, (path, name) in zip(client.read(urls, backend="direct").pages, names.items(), strict=True):
                if name in WHOLE:
                    assert is_signed(page, path), (name, page)
                elif name in WHOLE_OR_DOUBTFUL:
                    assert page.content.endswith(f"at the end of {path}."), (name, page)
                else:
                    assert page.status in ("partial", "unavailable"), (name, page)
                    assert set(re.findall(r"/\d/\d", f"{page.title} {page.content}")) <= {path}


@pytest.mark.parametrize("name", CLEAN)
def test_a_connection_that_ended_cleanly_is_used_again(site, read, name):
    site["/odd"] = play(name, "/odd", interim=True)
    assert all(is_signed(read(path), path) for path in ("/first", "/odd", "/next"))
    assert (site.connections, len(site.visits)) == (1, 3)


@pytest.mark.parametrize("name", UNCLEAN)
def test_a_connection_that_did_not_is_replaced(site, read, name):
    site["/odd"] = play(name, "/odd")
    assert all(is_signed(read(path), path) for path in ("/odd", "/next"))
    assert site.visits[0].handler is not site.visits[-1].handler


def test_stray_bytes_that_come_with_the_next_answer_are_not_taken_for_it(site, read):
    site["/next"] = lambda visit: Raw([b"<!-- cached -->\r\n" * (site.connections == 1) + sized(signed("b").encode())])
    assert is_signed(read("/first"), "/first")
    assert is_signed(read("/next"), "b")


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_answer_is_not_ok_and_costs_no_other_page(site, read, name):
    site["/odd"] = play(name, "/odd")
    first, odd, following = map(read, ("/first", "/odd", "/next"))
    assert odd.status in ("partial", "unavailable")
    assert odd.detail
    assert is_signed(first, "/first")
    assert is_signed(following, "/next")


@pytest.mark.parametrize("name", INTERIM)
def test_an_interim_answer_is_not_the_page(site, read, name):
    site["*"] = lambda visit: Raw([INTERIM[name], 0.1, sized(signed(visit.path).encode())])
    assert all(is_signed(read(path), path) for path in ("/a", "/b"))
    assert site.connections == 1


def test_an_interim_answer_sets_no_cookie_and_no_redirect(site, read):
    hints = b"HTTP/1.1 103 Early Hints\r\nSet-Cookie: a=1\r\nLocation: /wrong\r\n\r\n"
    site["/a"] = Raw([hints + sized(b"", b"Location: /b", status=b"HTTP/1.1 302 Found")])
    assert is_signed(read("/a"), "/b")
    assert site.visits[1].headers["Cookie"] is None


def test_interim_answers_without_end_are_given_up(site, read):
    site["/a"] = Raw([INTERIM["102"] * 20_000 + sized(signed("/a").encode())])
    assert read("/a").status == "unavailable"


def test_an_answer_that_comes_after_the_deadline_is_not_the_next_page(site, client, read):
    assert is_signed(read("/first"), "/first")
    site["/late"] = Raw([INTERIM["103"], 1.5, sized(signed("/late").encode())])
    assert client.read(site.url("/late"), backend="direct", timeout=1).pages[0].status == "timeout"
    assert is_signed(read("/next"), "/next")


def test_the_unread_body_of_a_redirect_is_not_the_next_page(site, read):
    forged = sized(signed("/forged").encode())
    moved = head(b"Location: /b", b"Transfer-Encoding: chunked", status=b"HTTP/1.1 302 Found")
    site["/a"] = Raw([moved + b"%x\r\n" % len(forged), 0.1, forged + b"\r\n0\r\n\r\n"])
    assert is_signed(read("/a"), "/b")


SHORT = article(texts=["High water is at six, and low water at noon, says the harbour master."]).encode()
FRAMINGS = {
    "sized": sized(SHORT),
    "chunked": head(b"Transfer-Encoding: chunked") + chunks(SHORT, random.Random(0), trailer=b"X-Sum: 1\r\n"),
    "gzip": head(b"Content-Encoding: gzip") + gzip.compress(SHORT),
    "unframed": head() + SHORT.removesuffix(b"y></html>"),
}


@pytest.mark.parametrize("first", range(4))
@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_cut_after_any_byte_is_not_ok(site, read, framing, first):
    site["*"] = lambda visit: Raw([FRAMINGS[framing][: int(visit.path[1:])]], "close")
    assert [size for size in range(first, len(FRAMINGS[framing]), 4) if read(f"/{size}").status == "ok"] == []


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html", signed("a")),
        ("text/html", article(head="<script>frame.write('<body></body></html>')</script>")),
        ("text/html", article(head="<!-- <html><body></body></html> -->")),
        ("text/html; charset=utf-16", signed("a").encode("utf-16")),
        ("application/json", json.dumps([{"day": day, "tides": [6, 18]} for day in range(50)])),
        ("application/rss+xml", f"<rss><channel>{'<item><title>Spring tide</title></item>' * 30}</channel></rss>"),
        ("application/pdf", pdfs.pdf(pdfs.lines("The tide table."))),
    ],
    ids=["HTML", "end tags in a script", "end tags in a comment", "UTF-16", "JSON", "a feed", "a PDF"],
)
def test_without_a_length_the_documents_own_end_tells(site, read, content_type, body):
    body = body.encode() if isinstance(body, str) else body
    for path, sent in (("/whole", body), ("/cut", body[: len(body) * 4 // 5])):
        site[path] = Reply(sent, headers={"Content-Length": None, "Connection": "close"}, content_type=content_type)
    assert read("/whole").status == "ok"
    assert read("/cut").status in ("partial", "unavailable")


def test_a_page_without_end_tags_is_whole_if_its_length_says_so(site, read, monkeypatch):
    monkeypatch.setattr(http, "_SECONDS_FOR_SURPLUS", 0.1)
    site["/a"] = signed("/a").removesuffix("</body></html>")
    assert is_signed(read("/a"), "/a")


def test_a_sloppy_header_costs_no_other(site, read):
    site["/a"] = Raw([sized(b"", b"Expires : 0", b"oops", b"Location: /b", b"Set-Cookie: a=1", status=b"HTTP/1.1 302")])
    assert is_signed(read("/a"), "/b")
    assert site.visits[1].headers["Cookie"] == "a=1"


def test_a_range_of_bytes_already_held_is_partial():
    body = signed("a").encode()
    page = extract(body[:900], http_status=206, headers={"Content-Range": f"bytes 0-899/{len(body)}"})
    assert (page.status, "range" in page.detail) == ("partial", True)


def test_a_range_of_items_is_no_range_of_bytes(site, read):
    site["/a"] = Reply("[1, 2]", headers={"Content-Range": "items 0-1/90"}, content_type="application/json")
    assert read("/a").status == "ok"


@pytest.mark.parametrize("answer", [Reply(SHORT, 206), Reply(SHORT, headers={"Content-Length": 99})], ids=["206", "99"])
def test_part_of_an_engines_answer_is_not_parsed(make_client, answer):
    with Engines() as engines:
        engines["duckduckgo"].answer = answer
        response = make_client(urls=engines.urls).search("tide tables", engines=["duckduckgo"], backend="direct")
    assert (response.engines[0].status, "cut off" in response.engines[0].detail) == ("unavailable", True)
