import gzip
import io
import random
import tarfile

import pytest

from agentwebsearch import extract
from support.office import sample
from support.pdfs import pdf


@pytest.mark.parametrize("body", [b"port,height\nBrest,7\nOslo,1\n", b"<p>Tides</p>", sample("quays.xlsx")], ids=len)
def test_a_gzipped_file_is_read_as_what_it_holds(body):
    packed, plain = extract(gzip.compress(body), headers={"content-type": "application/gzip"}), extract(body)
    assert (packed.status, packed.content_type, packed.content) == ("ok", plain.content_type, plain.content)


def test_joined_files_and_padding_are_whole():
    page = extract(gzip.compress(b"Ebb\n") + gzip.compress(b"Flood\n") + bytes(20))
    assert (page.status, page.content) == ("ok", "Ebb\nFlood")


def test_a_cut_file_is_partial():
    page = extract(gzip.compress("".join(f"Gauge {number}\n" for number in range(5000)).encode())[:4000])
    assert page.status == "partial"
    assert page.content.startswith("Gauge 0\nGauge 1\n")


def test_a_bomb_is_refused():
    assert extract(gzip.compress(b"tide " * 2**20) * 200).status == "too_large"


def test_an_archive_of_files_does_not_pass_for_one_of_them():
    output, paper = io.BytesIO(), pdf("")
    with tarfile.open(fileobj=output, mode="w:gz") as archive:
        entry = tarfile.TarInfo("paper.pdf")
        entry.size = len(paper)
        archive.addfile(entry, io.BytesIO(paper))
    page = extract(output.getvalue())
    assert (page.status, page.content_type) == ("unsupported_type", "application/gzip")


def test_what_is_unreadable_inside_is_unsupported():
    assert extract(gzip.compress(random.Random(1).randbytes(5000))).status == "unsupported_type"
