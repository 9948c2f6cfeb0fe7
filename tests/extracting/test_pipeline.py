import gzip
import random

import pytest

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, MAX_HTML_BYTES, SNIFF_BYTES, Response
from agentwebsearch.extracting import formats, pipeline
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.pipeline import read_relayed_markdown, read_response
from support.pages import article, paragraphs
from support.pdfs import lines, pdf

URL = "https://example.org/a/page"
NOISE = random.Random(0).randbytes(4000)
PNG = b"\x89PNG\r\n\x1a\n" + NOISE
PDF = pdf(lines("High water"))
FEED = '<rss version="2.0"><channel><title>News</title><item><title>One</title></item></channel></rss>'


def read(body, content_type=None, *, headers=None, deadline=None, url=URL, **fields):
    headers = {**({"content-type": content_type} if content_type else {}), **(headers or {})}
    body = body.encode() if isinstance(body, str) else body
    return read_response(Response(url=url, headers=headers, body=body, **fields), Style(), deadline)


@pytest.mark.parametrize(
    ("body", "declared", "found"),
    [
        (article(), None, "text/html"),
        (article(), "application/octet-stream", "text/html"),
        (article(), "application/pdf", "text/html"),
        (article(), "text/plain", "text/html"),
        (article(), "text/markdown", "text/html"),
        (article(), "image/png", "text/html"),
        (article().encode("utf-16"), None, "text/html"),
        (article().encode("utf-8-sig"), "application/json", "text/html"),
        ('<?xml version="1.0"?>\n<!-- saved -->' + article(), "application/xml", "text/html"),
        ("Warning: deprecated call in line 3\n" + article(), None, "text/html"),
        ("<p>A fragment</p>", None, "text/html"),
        ("<my-card><p>A fragment</p></my-card>", None, "text/html"),
        ("Words, then <b>markup</b>", None, "text/html"),
        (PDF, "text/html", "application/pdf"),
        (b"\n\n" + PDF, None, "application/pdf"),
        ("A PDF begins with %PDF-1.4 and so on.", None, "text/plain"),
        ('{"html": "<p>a</p>"}', "text/html", "application/json"),
        ("[1, 2]", None, "application/json"),
        ("[1] A footnote", None, "text/plain"),
        ('<?xml version="1.0"?><table><a/></table>', None, "application/xml"),
        ("<tides><tide/></tides>", "text/plain", "application/xml"),
        (FEED, "text/html", "application/xml"),
        (FEED, "application/rss+xml", "application/rss+xml"),
        ("# Tides\n\nSee [this](https://example.org).", "text/plain", "text/markdown"),
        ('<p align="center">Logo</p>\n\n# Tides\n\n## Use\n\nWords', None, "text/markdown"),
        ("# A comment\n\nimport os\n\n# Another\n\nos.getcwd()", "text/plain", "text/plain"),
        ("port,height\nBrest,7\nOslo,1\n", None, "text/csv"),
        ("Well, yes\nThen, no\nSo, maybe\n", None, "text/plain"),
        ("int a;\nint b;\nint c;\n", None, "text/plain"),
        ("\x1b[31mred\x1b[0m\n" * 50, None, "text/plain"),
        ("let a = '<p>b</p>';", "text/javascript", "text/javascript"),
        ("Only words\n  in lines", "text/html", "text/plain"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_content_tells_the_type(body, declared, found):
    document = read(body, declared)
    assert (document.content_type, document.verdict.status) == (found, "ok")
    assert document.content.text


def test_a_body_may_stop_at_any_byte():
    body = article().encode()
    assert all(formats.size_limit(body[:length], {}) for length in range(200))


def test_html_served_as_source_stays_source():
    assert read(article(), "text/plain", headers={"x-content-type-options": "nosniff"}).content.text == article()


@pytest.mark.parametrize(
    ("body", "declared", "named"),
    [
        (PNG, "text/html", "image/png"),
        (gzip.compress(NOISE, mtime=0), None, "application/gzip"),
        (NOISE, "video/mp4", "video/mp4"),
        (NOISE, None, "application/octet-stream"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0"/></svg>', None, "image/svg+xml"),
        (b"%!PS-Adobe-3.0", "text/plain", "application/postscript"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_cannot_be_read_is_named_and_not_downloaded(body, declared, named):
    verdict = read(body, declared).verdict
    assert (verdict.status, verdict.browser_may_help) == ("unsupported_type", False)
    assert f"{named} ({len(body):,} bytes)" in verdict.detail
    assert formats.size_limit(body[:SNIFF_BYTES], {"content-type": declared or ""}) == 0


def test_size_limits_follow_the_content():
    assert formats.size_limit(article().encode(), {"content-type": "application/pdf"}) == MAX_HTML_BYTES
    assert formats.size_limit(PDF, {"content-type": "text/html"}) == MAX_DOCUMENT_BYTES


def test_an_abandoned_download_reports_its_type_and_size():
    picture = read(PNG, headers={"content-length": "9000000"}, ending="over_limit").verdict
    assert picture.status == "unsupported_type"
    assert "9,000,000 bytes" in picture.detail
    paper = read(PDF, ending="over_limit").verdict
    assert paper.status == "too_large"
    assert "32 MiB" in paper.detail


def test_bytes_already_held_obey_the_limit():
    verdict = read(b"<html>" + b" " * MAX_HTML_BYTES).verdict
    assert verdict.status == "too_large"
    assert "10 MiB" in verdict.detail


@pytest.mark.parametrize("ending", ["cut_off", "out_of_time"])
@pytest.mark.parametrize("body", [article()[:1500], paragraphs()[0] + " and", FEED[:-10]], ids=["html", "text", "feed"])
def test_a_body_that_stopped_early_is_partial(body, ending):
    document = read(body, ending=ending, deadline=Deadline(60))
    assert (document.verdict.status, document.verdict.browser_may_help) == ("partial", False)
    assert document.content.text


def test_what_arrived_is_read_although_the_download_used_up_the_time(monkeypatch):
    monkeypatch.setattr(pipeline, "GRACE_SECONDS", 60)
    assert read(article()[:1500], ending="out_of_time", deadline=Deadline(0)).verdict.status == "partial"


@pytest.mark.parametrize(("ending", "status"), [("cut_off", "unavailable"), ("out_of_time", "timeout")])
@pytest.mark.parametrize(
    "body", ["", "<html><head><script src=app.js></script>", PDF[:200]], ids=["none", "html", "pdf"]
)
def test_a_body_that_stopped_before_any_text_is_a_failure(body, ending, status):
    verdict = read(body, ending=ending).verdict
    assert (verdict.status, verdict.browser_may_help) == (status, False)


@pytest.mark.parametrize("body", [article(), PNG, '{"error": "gone"}'], ids=["html", "png", "json"])
def test_an_error_has_no_content_whatever_its_body(body):
    document = read(body, status=404)
    assert (document.verdict.status, document.content.blocks) == ("not_found", ())


def test_a_refusal_may_go_to_the_browser_but_a_download_never_does():
    assert read("Forbidden", "text/plain", status=403).verdict.browser_may_help
    assert not read(PNG, status=403).verdict.browser_may_help
    assert not read("Forbidden", status=403, headers={"content-disposition": "attachment"}).verdict.browser_may_help


@pytest.mark.parametrize("declared", [None, "text/plain", "text/html"])
def test_a_challenge_in_bare_words_is_not_content(declared):
    assert read("Please verify you are a human to continue.", declared).verdict.status == "captcha"


def test_a_fault_in_a_parser_costs_only_that_page(monkeypatch):
    monkeypatch.setattr("agentwebsearch.extracting.formats.plain.JsonText.read", lambda *_: 1 / 0)
    verdict = read("[1, 2]").verdict
    assert verdict.status == "unavailable"
    assert "ZeroDivisionError" in verdict.detail


def meta(instruction):
    return f'<meta http-equiv="Refresh" content="{instruction}">'


@pytest.mark.parametrize(
    ("body", "target"),
    [
        (meta("0; url=next"), "https://example.org/a/next"),
        (meta("0;URL='/next?a=1&amp;b=2'") + "<p>Moved.</p>", "https://example.org/next?a=1&b=2"),
        (meta("3, https://example.net/"), "https://example.net/"),
        ('<base href="/b/">' + meta("0; next"), "https://example.org/b/next"),
        (f"<noscript>{meta('0; url=https://example.net/')}</noscript><script>go()</script>", "https://example.net/"),
        (meta("5") + "<p>Scores</p>", None),
        (meta("0; url=page#again") + "<p>Scores</p>", None),
        (meta("600; url=/signed-out") + "<p>Hello</p>", None),
        (meta("0; url=javascript:go()") + "<p>Hello</p>", None),
        (article(head=meta("0; url=/next")), None),
        (article(texts=["Short."], head=f"<noscript>{meta('0; url=/no-script')}</noscript>"), None),
    ],
    ids=lambda value: repr(value)[:70],
)
def test_only_a_signpost_forwards(body, target):
    assert read(body, "text/html").refresh_url == target


def test_a_refresh_header_forwards_unless_it_comes_with_a_wall():
    headers = {"refresh": "0; url=/next"}
    assert read("", headers=headers).refresh_url == "https://example.org/next"
    assert read("<p>Wait</p>", headers=headers, status=429).refresh_url is None
    assert read("<p>Wait</p>", headers={**headers, "cf-mitigated": "challenge"}).refresh_url is None


def test_markdown_from_a_service_is_cleaned_and_attributed():
    document = read_relayed_markdown("# Tides\n\n<!-- note -->[More](b)\u200b", URL, Style(), backend="kagi")
    assert document.content.text == "# Tides\n\n[More](https://example.org/a/b)"
    assert (document.backend, document.http_status, document.content.title) == ("kagi", None, "Tides")


def test_a_wall_that_a_service_retold_is_still_a_wall():
    wall = "# Just a moment...\n\nVerify you are human by completing the action below."
    document = read_relayed_markdown(wall, URL, Style(), backend="kagi")
    assert (document.verdict.status, document.content.text) == ("captcha", "")
