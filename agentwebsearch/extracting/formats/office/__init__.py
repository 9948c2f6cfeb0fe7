"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB. This file tells them apart; the others run in the worker."""

import re
from typing import NamedTuple

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, Sample

ZIP_SIGNATURE = b"PK\x03\x04"
COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
RTF_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,20}(?=\{\\rtf)")


class _Type(NamedTuple):
    media_type: str
    noun: str
    sign: bytes
    """The name of a part that only this type has. Neither kind of container compresses its names."""


_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"
_ZIP_TYPES = (
    _Type("application/epub+zip", "book", b"META-INF/container.xml"),
    _Type(f"{_ODF}.spreadsheet", "workbook", b"opendocument.spreadsheet"),
    _Type(f"{_ODF}.presentation", "presentation", b"opendocument.presentation"),
    _Type(f"{_ODF}.text", "document", b"META-INF/manifest.xml"),
    _Type(f"{_OOXML}.wordprocessingml.document", "document", b"word/document"),
    _Type(f"{_OOXML}.spreadsheetml.sheet", "workbook", b"xl/workbook"),
    _Type(f"{_OOXML}.presentationml.presentation", "presentation", b"ppt/presentation"),
)
_COMPOUND_TYPES = (
    _Type("application/vnd.ms-powerpoint", "presentation", "PowerPoint Document\0".encode("utf-16-le")),
    _Type("application/msword", "document", "WordDocument\0".encode("utf-16-le")),
    _Type("application/vnd.ms-excel", "workbook", "Workbook\0".encode("utf-16-le")),
)
_ZIP = _Type("application/zip", "document", b"")
_COMPOUND = _Type("application/x-ole-storage", "document", b"")
# The list of a ZIP's parts is at its end, so while it downloads there is only the name of the first.
_FIRST_PART = re.compile(
    rb"\[Content_Types\]|\[trash\]|_rels/|docProps/|customXml/|word/|xl/|ppt/|mimetype|META-INF/(?:container|manifest)"
    rb"|OEBPS/|OPS/|EPUB/|(?:content|styles|meta|settings)\.xml|Thumbnails/|Configurations2/"
)


class Office(DocumentFormat):
    media_type = "application/zip"

    def matches(self, sample: Sample) -> bool:
        if not sample.head.startswith(ZIP_SIGNATURE):
            return sample.head.startswith(COMPOUND_FILE_SIGNATURE) or bool(RTF_SIGNATURE.match(sample.head))
        is_declared = sample.media_type.startswith((_OOXML, _ODF, "application/epub"))
        return is_declared or bool(_FIRST_PART.match(sample.head, 30) or _type_of(sample.body).sign)

    def media_type_of(self, sample: Sample) -> str:
        return _type_of(sample.body).media_type

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        from agentwebsearch.extracting.formats.worker_content import content_from_worker

        noun = _type_of(response.body).noun
        return content_from_worker(f"{__name__}.reading:parts", response.body, style, deadline, noun=noun)


def _type_of(body: bytes) -> _Type:
    """For the page's `content_type` and for messages. The worker opens the container and decides for itself."""
    if body.startswith(ZIP_SIGNATURE):
        ends = body[:200] + body[-(2**20) :]
        found = [known for known in _ZIP_TYPES if known.sign in ends]
        is_ooxml = b"[Content_Types].xml" in ends and found
        # The names of an embedded file come before the list of the container's own.
        return max(found, key=lambda known: ends.rfind(known.sign)) if is_ooxml else (*found, _ZIP)[0]
    if body.startswith(COMPOUND_FILE_SIGNATURE):
        found = [known for known in _COMPOUND_TYPES if known.sign in body]
        return min(found, key=lambda known: body.find(known.sign), default=_COMPOUND)
    return _Type("application/rtf", "document", b"")
