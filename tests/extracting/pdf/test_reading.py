import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from agentwebsearch import extract
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats import worker
from agentwebsearch.extracting.pipeline import read_response
from support.pdfs import PASSWORD_PROTECTED, lines, pdf

PAPER = pdf(
    lines("High water is", "at noon in", "Århus.", "", "Low water follows."),
    lines("The lighthouse burned paraffin."),
    info="/Title (Tide tables) /Author (Harbour Desk) /CreationDate (D:20240305101500Z)",
    bookmark=("History", 2),
)
PICTURE = "0 0 100 100 re f"
FIRST_OF_THREE = [
    {"pages": 3, "metadata": {}, "bookmarks": []},
    {"number": 1, "blocks": [{"kind": "paragraph", "text": "First page."}]},
]


@pytest.fixture
def stand_in_worker(monkeypatch, tmp_path):
    """Replaces the worker by one that sends some messages and then runs a line of code."""

    def install(messages, then):
        sent = "".join(f"print({json.dumps({'part': message})!r}, flush=True)\n" for message in messages)
        (tmp_path / "worker.py").write_text(f"import os, sys, time, urllib.request\n{sent}{then}\n")
        monkeypatch.setattr(worker, "PROGRAM", tmp_path / "worker.py")

    return install


def test_pages_are_marked_and_metadata_is_read():
    page = extract(PAPER)
    assert page.content == (
        "[Page 1]\n\nHigh water is at noon in Århus.\n\nLow water follows.\n\n"
        "[Page 2: History]\n\nThe lighthouse burned paraffin."
    )
    assert (page.status, page.title, page.author, page.published) == ("ok", "Tide tables", "Harbour Desk", "2024-03-05")


def test_a_fragment_and_a_query_lead_to_a_page():
    second = "[Page 2: History]\n\nThe lighthouse burned paraffin."
    assert extract(PAPER, url="https://example.org/a.pdf#page=2&zoom=50").content == second
    assert extract(PAPER, query="paraffin").content == f"[…]\n\n{second}"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (pdf(PICTURE, PICTURE), "unsupported_type", "no text"),
        (pdf(lines("Secret"), trailer=PASSWORD_PROTECTED), "unsupported_type", "encrypted"),
        (b"%PDF-1.7\nnot really", "unavailable", "damaged"),
    ],
    ids=["scan", "encrypted", "damaged"],
)
def test_a_pdf_without_readable_text_says_why(body, status, words):
    page = extract(body)
    assert (page.status, page.content) == (status, "")
    assert words in page.detail


def test_a_scanned_page_among_others_is_marked():
    page = extract(pdf(lines("Cover"), PICTURE))
    assert page.content.endswith("[Page 2]\n\n[No text on this page]")
    assert "1 of 2 pages" in page.detail


def test_several_are_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        pages = pool.map(extract, [pdf(lines(f"Paper {n}")) for n in range(4)])
    assert [page.content for page in pages] == [f"[Page 1]\n\nPaper {n}" for n in range(4)]


def test_cancelling_kills_the_worker_and_keeps_the_pages_read(stand_in_worker, site):
    deadline = Deadline(100)
    site["/stuck"] = lambda visit: deadline.cancel() or "cancelled"
    stand_in_worker(FIRST_OF_THREE, f"urllib.request.urlopen({site.url('/stuck')!r}); time.sleep(600)")
    before = psutil.Process().children()
    document = read_response(Response(url="", body=PAPER), Style(), deadline)
    assert (document.verdict.status, document.content.text) == ("partial", "[Page 1]\n\nFirst page.")
    assert "first 1 of 3 pages" in document.verdict.detail
    assert set(psutil.Process().children()) <= set(before)


def test_a_worker_that_never_reads_its_input_ends_at_the_deadline(stand_in_worker):
    stand_in_worker([], "time.sleep(600)")
    assert extract(PAPER + b" " * 2**20, timeout=0.3).status == "timeout"


def test_a_crash_keeps_the_pages_read_and_makes_no_noise(stand_in_worker, capfd):
    stand_in_worker(FIRST_OF_THREE, "print('noise'); print('noise', file=sys.stderr); sys.exit(9)")
    assert extract(PAPER).status == "partial"
    assert capfd.readouterr() == ("", "")


def test_the_worker_inherits_no_secrets(stand_in_worker, monkeypatch):
    secrets = ["KAGI_API_KEY", "GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY"]
    for name in [*secrets, "HARBOUR"]:
        monkeypatch.setenv(name, "value")
    page = "{'number': 2, 'blocks': [{'kind': 'paragraph', 'text': ' '.join(os.environ)}]}"
    stand_in_worker(FIRST_OF_THREE, f"import json; print(json.dumps({{'part': {page}}}))")
    inherited = extract(PAPER).content.split()
    assert "HARBOUR" in inherited
    assert set(secrets).isdisjoint(inherited)


def test_the_worker_finds_libraries_that_were_only_appended_to_the_path():
    program = (
        f"import sys; sys.path += {sys.path!r}; import agentwebsearch; "
        "print(agentwebsearch.extract(sys.stdin.buffer.read()).status)"
    )
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", program], input=PAPER).strip() == b"ok"
