import shutil
import sys

import pytest

from agentwebsearch import extract
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.pipeline import read_response
from support.data import REQUIRED
from support.pdfs import SCAN, column, put, with_scan

LINES = [
    "The keeper climbed the tower at dusk and lit the lamp, as he had",
    "done on every evening since the station was opened, and then he",
    "wrote the state of the wind and the sea into the book that lay on",
    "the table beside the window, where the inspector would find it.",
]
LETTER = column(60, 700, LINES, step=18, size=14)
TYPED = put(60, 500, "A typed page.")

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract") and not REQUIRED, reason="needs tesseract")


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def stand_in(no_tesseract, tmp_path):
    """Puts a `tesseract` on the PATH that runs a line of code and then reports one word."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a script")

    def install(first="pass", confidence=95):
        program = tmp_path / "tesseract"
        program.write_text(
            f"#!{sys.executable}\nimport os, sys, time, urllib.request\n"
            "if '--list-langs' in sys.argv: print('Languages:\\ndeu\\neng\\nosd'); sys.exit()\n"
            f"assert sys.stdin.buffer.read().startswith(b'P5')\n{first}\n"
            f"print(5, 1, 1, 1, 1, 1, 200, 900, 110, 23, {confidence}, 'Lantern', sep='\\t')\n"
        )
        program.chmod(0o755)

    return install


def test_without_tesseract_the_status_names_it(no_tesseract):
    page = extract(with_scan(LETTER, SCAN))
    assert (page.status, page.content) == ("unsupported_type", "")
    assert "install `tesseract`" in page.detail


@pytest.mark.parametrize("scan", [SCAN, SCAN + put(60, 20, "Downloaded from the archive")], ids=["bare", "stamped"])
def test_a_document_that_is_largely_unread_scans_is_partial(no_tesseract, scan):
    page = extract(with_scan(LETTER, TYPED, scan, scan))
    assert page.status == "partial"
    assert "pages 2-3" in page.detail
    assert "install `tesseract`" in page.detail


def test_a_pictured_cover_is_only_noted(no_tesseract):
    page = extract(with_scan(LETTER, SCAN, *[TYPED] * 4))
    assert (page.status, "page 1 of 5" in page.detail) == ("ok", True)


def test_scans_are_read_in_their_place_and_named_as_ocr(stand_in):
    stand_in()
    page = extract(with_scan(LETTER, SCAN, TYPED))
    assert (page.status, page.content) == ("ok", "[Page 1]\n\nLantern\n\n[Page 2]\n\nA typed page.")
    assert "page 1 comes from OCR (deu, eng)" in page.detail


@pytest.mark.parametrize(("how", "words"), [({"confidence": 20}, "no words"), ({"first": "sys.exit(1)"}, "failed")])
def test_guesses_and_failures_are_not_passed_off_as_text(stand_in, how, words):
    stand_in(**how)
    page = extract(with_scan(LETTER, SCAN))
    assert (page.status, words in page.detail) == ("unsupported_type", True)


def test_the_deadline_ends_ocr_and_costs_no_typed_page(stand_in, site, tmp_path):
    deadline, done = Deadline(100), str(tmp_path / "done")
    site["/stuck"] = lambda visit: deadline.cancel() or "cancelled"
    stall = f"urllib.request.urlopen({site.url('/stuck')!r}), time.sleep(600)"
    stand_in(f"({stall}) if os.path.exists({done!r}) else os.mkdir({done!r})")
    document = read_response(Response(url="", body=with_scan(LETTER, SCAN, SCAN, TYPED)), Style(), deadline)
    assert document.verdict.status == "partial"
    assert "OCR did not reach page 2" in document.verdict.detail
    assert "Lantern" in document.content.text
    assert document.content.text.endswith("A typed page.")


@pytest.mark.parametrize(("y", "note"), [(100, "The pictures on page 1 are not read."), (500, None)])
def test_a_picture_beside_text_is_noted_and_one_behind_it_is_not(y, note):
    page = extract(with_scan("", "q 400 0 0 300 50 400 cm /Scan Do Q " + put(60, y, "The lamp room.")))
    assert (page.status, page.detail) == ("ok", note)


@needs_tesseract
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_real_tesseract_reads_a_scan_any_way_up(rotation):
    drawn = "q 612 0 0 473 0 0 cm /Scan Do Q" if rotation % 180 else SCAN
    assert " ".join(LINES) in extract(with_scan(LETTER, drawn, rotation=rotation), timeout=120).content


@needs_tesseract
@pytest.mark.parametrize("sine", [0.06, -0.06])
def test_a_tilted_scan_keeps_its_heading_and_paragraph(sine):
    shown = f"1 {sine} {-sine} 1 {sine * 400 + 30} -60 cm " + put(60, 745, "The Lighthouse", 24) + LETTER
    content = extract(with_scan(shown, SCAN), timeout=120).content
    assert content == f"[Page 1]\n\n# The Lighthouse\n\n{' '.join(LINES)}"
