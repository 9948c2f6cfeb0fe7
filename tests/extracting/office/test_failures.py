import sys

import pytest

from agentwebsearch import extract
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office.conversion import convert
from support.office import changed, docx, epub, sample, zipped


def locked_doc():
    body = bytearray(sample("report.doc"))
    body[body.index(b"\xec\xa5") + 0x0B] |= 1  # The flag `fEncrypted` of the file's header.
    return bytes(body)


@pytest.mark.parametrize(
    "make",
    [
        locked_doc,
        lambda: changed("report.odt", {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}),
        lambda: epub({"a": "x"}, "a", {"META-INF/encryption.xml": '<e><CipherReference URI="a.xhtml"/></e>'}),
    ],
    ids=["doc", "odt", "epub"],
)
def test_a_locked_file_says_so(make):
    page = extract(make())
    assert (page.status, page.content) == ("unsupported_type", "")
    assert "encrypted" in page.detail


@pytest.mark.parametrize("name", ["report.docx", "report.doc", "quays.ods"])
def test_half_a_file_is_damaged(name):
    body = sample(name)
    page = extract(body[: len(body) // 2])
    assert page.status == "unavailable"
    assert "damaged" in page.detail


@pytest.mark.parametrize(
    "body", [rb"{\rtf1 High water\par and lo", epub({"a": "High water"}, "ab")], ids=["rtf", "epub"]
)
def test_a_part_does_not_pass_for_the_whole(body):
    page = extract(body)
    assert page.status == "partial"
    assert page.content.startswith("High water")


def test_an_archive_bomb_is_refused_unopened():
    page = extract(changed("report.docx", {"word/document.xml": bytes(40 * 2**20)}))
    assert page.status == "too_large"
    assert "would unpack" in page.detail


def test_an_archive_that_is_no_document_is_unsupported():
    assert extract(zipped({"notes.txt": "Tides"})).status == "unsupported_type"


def test_an_external_entity_is_not_followed(tmp_path):
    (private := tmp_path / "private.txt").write_text("private words")
    doctype = f'<!DOCTYPE d [<!ENTITY file SYSTEM "{private.as_uri()}">]>'
    content = extract(docx("<w:p><w:r><w:t>Tides &file;</w:t></w:r></w:p>", doctype)).content
    assert "Tides" in content
    assert "private words" not in content


def test_a_platform_without_the_library_says_what_it_cannot_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(Failure, match="DOCX files takes the package firecrawl-anydoc") as raised:
        convert(sample("report.docx"), "docx")
    assert raised.value.status == "unsupported_type"
