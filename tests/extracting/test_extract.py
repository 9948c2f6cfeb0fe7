import email.message
import subprocess
import sys

import pytest

from agentwebsearch import UsageError, extract
from support.pages import article, paragraphs


def test_reads_an_article():
    page = extract(article().encode(), url="example.org/tides")
    assert (page.status, page.title, page.content_type) == ("ok", "Tides", "text/html")
    assert (page.url, page.final_url, page.backend) == ("example.org/tides", "https://example.org/tides", None)
    assert all(text in page.content for text in paragraphs())
    assert (page.next_start, page.outline, page.total_chars) == (None, [], len(page.content))


def test_none_means_the_default():
    names = ["url", "http_status", "headers", "query", "start", "max_chars", "format", "extractor", "links", "timeout"]
    assert extract(article(), **dict.fromkeys(names)) == extract(article())


def test_text_is_not_decoded_again_by_what_it_declares():
    body = article(texts=["Grüße aus Köln. " * 30]).replace("utf-8", "iso-8859-1")
    assert "Grüße aus Köln" in extract(body, headers={"Content-Type": "text/html; charset=koi8-r"}).content


def test_headers_come_in_any_letter_case_and_class():
    message = email.message.Message()
    message["Retry-After"] = "7"
    for headers in (message, {"RETRY-AFTER": 7}, {b"retry-after": b"7"}):
        page = extract("Slow down", http_status=429, headers=headers)
        assert (page.status, page.retry_after, page.content) == ("rate_limited", 7, "")


def test_credentials_in_the_url_are_not_returned():
    page = extract("[a](b)", url="https://user:hunter2@example.org/a.md")
    assert "hunter2" not in str(page)


def test_an_address_that_is_not_on_the_web_still_picks_a_section():
    page = extract("# One\n\nFirst.\n\n## Two\n\nSecond.", url="file:///notes.md#two")
    assert (page.content, page.final_url) == ("## Two\n\nSecond.", None)


@pytest.mark.parametrize(
    "wrong",
    [
        {"max_chars": 0},
        {"max_chars": "5"},
        {"start": -1},
        {"format": "pdf"},
        {"extractor": "best"},
        {"links": "no"},
        {"query": 5},
        {"query": "x" * 2001},
        {"http_status": 7},
        {"headers": "Accept: */*"},
        {"timeout": 0},
        {"url": 5},
    ],
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        extract("text", **wrong)


def test_a_body_must_be_bytes_or_text():
    with pytest.raises(UsageError, match="body"):
        extract(None)


def test_plain_text_loads_no_heavy_library():
    heavy = {"numpy", "feedparser", "pypdfium2", "trafilatura", "markdown_it", "requests"}
    program = f"import sys, agentwebsearch; agentwebsearch.extract('Words'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
