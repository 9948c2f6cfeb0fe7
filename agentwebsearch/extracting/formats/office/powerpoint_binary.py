"""Prepares a PowerPoint 97-2003 .ppt for anydoc, by overwriting the text of its hidden slides. See [MS-PPT]."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from agentwebsearch.extracting.formats.office.slides import Deck

_DOCUMENT, _SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_ENTRY, _SHOW_INFO = 0x3E8, 0x3EE, 0x3F0, 0x3F1, 0x3F3, 0x3F9
_SLIDE_LIST, _DIRECTORY = 0xFF0, 0x1772
_ENCODINGS = {0xFA0: "utf-16-le", 0xFA8: "latin-1"}
_MAX_DEPTH = 20


class _Record(NamedTuple):
    type: int
    header: int
    """Its version and instance."""
    start: int
    end: int


class _Slide(NamedTuple):
    is_hidden: bool
    records: list[_Record]
    """All that hold its text and its notes."""


def prepared_presentation(stream: bytes) -> tuple[bytes, Deck]:
    """The stream at its old length, and its deck without a body. May raise `struct.error`."""
    output, deck = bytearray(stream), Deck()
    for number, slide in enumerate(_slides(stream), 1):
        texts = [text for record in slide.records for text in _texts(stream, record, 0)]
        words = [stream[text.start : text.end].decode(_ENCODINGS[text.type], "replace") for text in texts]
        if slide.is_hidden:
            deck.hidden_slides += 1
            deck.hidden_chars += sum(map(len, words))
            for text in texts:
                output[text.start : text.end] = bytes(text.end - text.start)
        else:
            deck.shown.append(number)
            deck.paragraphs[number] = "\r".join(words).split("\r")
    return bytes(output), deck


def _slides(stream: bytes) -> list[_Slide]:
    records = list(_records(stream, 0, len(stream)))
    offsets = dict(entry for record in records if record.type == _DIRECTORY for entry in _directory(stream, record))
    drawn = {record.start - 8: record for record in records if record.type == _SLIDE}
    notes: dict[int | None, list[_Record]] = {}
    for record in records:
        if record.type == _NOTES:
            notes.setdefault(_slide_of(stream, record), []).append(record)
    slides: list[_Slide] = []
    for document in [record for record in records if record.type == _DOCUMENT][-1:]:
        for listed in _children(stream, document):
            # A slide's entry is followed by the text of its placeholders.
            for record in _children(stream, listed) if (listed.type, listed.header >> 4) == (_SLIDE_LIST, 0) else ():
                if record.type == _SLIDE_ENTRY:
                    reference, _, _, slide_id = struct.unpack_from("<4I", stream, record.start)
                    slide = drawn.pop(offsets.get(reference, -1), None)
                    held = [*filter(None, [slide]), *notes.pop(slide_id, [])]
                    slides.append(_Slide(bool(slide and _is_hidden(stream, slide)), held))
                elif slides:
                    slides[-1].records.append(record)
    return slides


def _records(stream: bytes, at: int, end: int) -> Iterator[_Record]:
    while at + 8 <= end:
        header, kind, size = struct.unpack_from("<HHI", stream, at)
        yield _Record(kind, header, at + 8, min(end, at + 8 + size))
        at += 8 + size


def _children(stream: bytes, record: _Record) -> Iterator[_Record]:
    return _records(stream, record.start, record.end if record.header & 0xF == 0xF else 0)


def _directory(stream: bytes, record: _Record) -> Iterator[tuple[int, int]]:
    at = record.start
    while at < record.end:
        count, first = divmod(struct.unpack_from("<I", stream, at)[0], 2**20)
        yield from enumerate(struct.unpack_from(f"<{count}I", stream, at + 4), first)
        at += 4 + 4 * count


def _is_hidden(stream: bytes, slide: _Record) -> bool:
    settings = (child for child in _children(stream, slide) if child.type == _SHOW_INFO)
    return any(struct.unpack_from("<H", stream, child.start + 10)[0] & 4 for child in settings)


def _slide_of(stream: bytes, notes: _Record) -> int | None:
    atoms = (child for child in _children(stream, notes) if child.type == _NOTES_ATOM)
    return next((int(struct.unpack_from("<I", stream, atom.start)[0]) for atom in atoms), None)


def _texts(stream: bytes, record: _Record, depth: int) -> Iterator[_Record]:
    if record.type in _ENCODINGS:
        yield record
    for child in _children(stream, record) if depth < _MAX_DEPTH else ():
        yield from _texts(stream, child, depth + 1)
