"""Servers that misbehave, on both backends. Each ends in the right status, and the next call works."""

import contextlib
import functools
import gzip
import ssl
import struct
import subprocess
import sys
import threading
import time
import zlib

import psutil
import pytest
import trustme

from support.pages import article, paragraphs
from support.web import Reply, closed_port, redirect

ARTICLE = article(texts=paragraphs(30)).encode()
FIRST = paragraphs()[0]
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
SHORT_DEADLINE = 5
PATIENCE = 100  # On a loaded machine, rendering eleven pages outlasts the default timeout.


@pytest.fixture(autouse=True)
def the_next_call_works(site, read, backend):
    site["/next"] = article()
    yield
    assert read(site.url("/next"), backend=backend).status == "ok"


def raw(*pieces):
    def answer(visit):
        for piece in pieces:
            visit.handler.wfile.write(piece)

    return answer


def without_end(beginning, piece, pause, hung_up):
    def answer(visit):
        try:
            visit.handler.wfile.write(beginning)
            while not visit.handler.server.closing.wait(pause):
                visit.handler.wfile.write(piece)
        except OSError:
            hung_up.set()

    return answer


@functools.cache
def bomb(encoding, megabytes=300):
    """One compressed megabyte, repeated: a full flush makes it stand alone, and compressing them all takes seconds."""
    opening, megabyte = b"<!doctype html><p>", b"a" * 2**20
    packer = zlib.compressobj(wbits={"gzip": 31, "deflate": 15}[encoding])
    first, repeated = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (opening, megabyte))
    checksum = zlib.crc32 if encoding == "gzip" else zlib.adler32
    total = functools.reduce(lambda so_far, _: checksum(megabyte, so_far), range(megabytes), checksum(opening))
    size = len(opening) + megabytes * len(megabyte)
    trailer = struct.pack("<II", total, size) if encoding == "gzip" else struct.pack(">I", total)
    return first + repeated * megabytes + packer.flush()[: -len(trailer)] + trailer


@pytest.mark.parametrize("encoding", ["gzip", "deflate"])
def test_the_bombs_are_valid_streams(encoding):
    assert zlib.decompress(bomb(encoding, 3), wbits=47) == b"<!doctype html><p>" + b"a" * 3 * 2**20


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "gzip, gzip"])
def test_a_compression_bomb_is_too_large(site, read, backend, encoding):
    body = gzip.compress(bomb("gzip")) if "," in encoding else bomb(encoding)
    site["/"] = Reply(body, headers={"Content-Encoding": encoding})
    assert read(site.url(), backend=backend).status == "too_large"


def test_ten_bombs_at_once_stay_under_a_gigabyte(site, backend):
    site["*"] = Reply(bomb("gzip", 1200), headers={"Content-Encoding": "gzip"})
    program = f"""
import agentwebsearch
with agentwebsearch.Client({{"allow_hosts": "{site.address}"}}) as client:
    pages = client.read([f"{site.origin}/{{n}}" for n in range(10)], backend="{backend}", timeout=90).pages
print(*{{page.status for page in pages}})
"""
    # Sampled from outside: the peak that a child reports of itself includes its parent's.
    peak = 0
    with psutil.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as child:
        while child.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        assert child.stdout.read().split() == ["too_large"]
    assert 0 < peak < 10**9


def test_a_bomb_in_a_redirect_is_not_opened(site, read, backend):
    site["/"] = Reply(bomb("gzip"), 302, {"Content-Encoding": "gzip", "Location": "/next"})
    assert read(site.url(), backend=backend).status == "ok"


def test_an_encoding_that_was_not_asked_for_is_not_shown_as_text(site, read, backend):
    site["/"] = Reply(b"not really compressed " * 200, headers={"Content-Encoding": "br"})
    page = read(site.url(), backend=backend)
    assert (page.status, page.content) == ("unavailable", "")


def test_an_endless_body_is_too_large(site, read, backend):
    hung_up = threading.Event()
    site["/"] = without_end(HEAD + b"\r\n" + ARTICLE, b"<p>more</p>" * 10_000, 0, hung_up)
    assert read(site.url(), backend=backend).status == "too_large"
    assert hung_up.wait(30)


def test_a_dripping_body_is_partial_and_its_socket_is_closed(site, read, backend):
    hung_up = threading.Event()
    site["/"] = without_end(HEAD + b"\r\n" + ARTICLE[:-3000], b" ", 0.2, hung_up)
    read(site.url("/next"), backend=backend)  # So that starting up takes none of the time.
    page = read(site.url(), backend=backend, timeout=SHORT_DEADLINE)
    assert page.status == "partial"
    assert FIRST in page.content
    assert hung_up.wait(30)


@pytest.mark.parametrize(
    ("beginning", "piece"), [(HEAD + b"X-Slow: ", b"a"), (b"", b"HTTP/1.1 100 Continue\r\n\r\n")], ids=["header", "100"]
)
def test_dripping_headers_time_out(site, read, backend, beginning, piece):
    hung_up = threading.Event()
    site["/"] = without_end(beginning, piece, 0.2, hung_up)
    assert read(site.url(), backend=backend, timeout=3).status == "timeout"
    assert not site.visits or hung_up.wait(30)


def test_endless_headers_are_unavailable(site, read, backend):
    site["/"] = without_end(HEAD, b"X-More: a\r\n" * 1000, 0, threading.Event())
    assert read(site.url(), backend=backend).status == "unavailable"


ZIPPED = gzip.compress(ARTICLE)
CUT_OFF = {
    "short of its length": raw(HEAD, b"Content-Length: %d\r\n\r\n" % len(ARTICLE), ARTICLE[:-3000]),
    "a length too small": raw(HEAD + b"Content-Length: %d\r\n\r\n%s" % (len(ARTICLE) - 3000, ARTICLE)),
    "a range": Reply(ARTICLE[:6000], 206, {"Content-Range": f"bytes 0-5999/{len(ARTICLE)}"}),
    "no last chunk": raw(HEAD, b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (6000, ARTICLE[:6000])),
    "compressed and short": raw(
        HEAD, b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(ZIPPED), ZIPPED[:-400]
    ),
    "half a compressed stream": Reply(ZIPPED[:-400], headers={"Content-Encoding": "gzip"}),
}


@pytest.mark.parametrize("fault", CUT_OFF)
def test_a_cut_off_body_is_never_complete(site, read, backend, fault):
    site["/"] = CUT_OFF[fault]
    page = read(site.url(), backend=backend)
    assert page.status == "partial"
    assert FIRST in page.content


def test_broken_chunks_are_no_empty_page(site, read, backend):
    site["/"] = raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n" + ARTICLE)
    assert read(site.url(), backend=backend).status == "unavailable"


def test_bytes_beyond_the_declared_length_reach_no_page(site, read, backend):
    site["/"] = Reply(ARTICLE + HEAD + b"\r\n" + article("Forged").encode(), headers={"Content-Length": len(ARTICLE)})
    pages = [read(site.url(path), backend=backend) for path in ("/", "/next")]
    assert [(page.title, "Forged" in page.content) for page in pages] == [("Tides", False)] * 2


@pytest.mark.parametrize("content_type", [None, "text/plain", "application/octet-stream", "application/pdf"])
def test_html_under_a_wrong_type_is_read(site, read, backend, content_type):
    site["/"] = Reply(ARTICLE, content_type=content_type)
    page = read(site.url(), backend=backend)
    assert (page.status, page.title) == ("ok", "Tides")


def test_a_download_is_named_and_not_fetched_whole(site, read, backend):
    hung_up = threading.Event()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Length: 900000000\r\n\r\nPK\x03\x04"
    site["/"] = without_end(head, bytes(100_000), 0.01, hung_up)
    page = read(site.url(), backend=backend)
    assert (page.status, page.content_type) == ("unsupported_type", "application/zip")
    assert hung_up.wait(30)


def test_a_broken_pdf_says_so(site, read, backend):
    site["/"] = Reply(b"%PDF-1.7\n" + bytes(range(256)) * 20, content_type="application/pdf")
    page = read(site.url(), backend=backend)
    assert page.content == ""
    assert "PDF" in page.detail


def test_an_xml_entity_bomb_stays_small(site, read, backend):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    feed = '<rss version="2.0"><channel><title>&e10;</title><item><title>&e10;</title></item></channel></rss>'
    site["/"] = Reply(
        f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>{feed}', content_type="text/xml"
    )
    assert read(site.url(), backend=backend).total_chars < 5000


@pytest.mark.parametrize(
    "hop", [redirect, lambda to: f'<meta http-equiv="refresh" content="0; url={to}">'], ids=["http", "meta"]
)
def test_ten_redirects_are_followed_and_no_more(site, read, backend, hop):
    for number in range(1, 12):
        site[f"/{number}"] = hop(f"/{number - 1}")
    site["/0"] = article()
    assert read(site.url("/10"), backend=backend, timeout=PATIENCE).final_url == site.url("/0")
    page = read(site.url("/11"), backend=backend, timeout=PATIENCE)
    assert page.status == "unavailable"
    assert "redirected" in page.detail


def test_a_redirect_to_a_file_is_refused(site, read, backend, tmp_path):
    (tmp_path / "private.html").write_text(article())
    site["/"] = redirect((tmp_path / "private.html").as_uri())
    page = read(site.url(), backend=backend)
    assert (page.status, page.content) == ("refused", "")


def test_a_bad_certificate_is_named(make_site, read, backend):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    page = read(make_site(tls=tls).url(), backend=backend)
    assert page.status == "unavailable"
    assert "certificate" in page.detail


def test_a_closed_port_is_unavailable(read, backend):
    with closed_port() as port:
        page = read(port.address, backend=backend)
    assert page.status == "unavailable"
    assert "Could not connect" in page.detail


@pytest.mark.parametrize("answer", [b"", b"SSH-2.0-Server\r\n"])
def test_what_is_not_http_is_unavailable(site, read, backend, answer):
    site["/"] = raw(answer)
    assert read(site.url(), backend=backend).status == "unavailable"
