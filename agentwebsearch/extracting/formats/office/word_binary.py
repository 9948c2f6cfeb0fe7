"""Prepares a Word 97-2003 .doc for anydoc, by overwriting its hidden and deleted text. Names are those of [MS-DOC]."""

import bisect
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

_VANISH, _DELETED, _POSITION, _HALF_POINTS = 0x083C, 0x0800, 0x2A48, 0x4A43
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_PAGE_BYTES = 512
_FIB_FLAGS, _FIB_CHARACTER_RUNS, _FIB_PIECES = 0x0A, 0xFA, 0x1A2
# Not the ends of paragraphs and cells, nor the bounds of fields.
_CHARACTER = re.compile(r"[^\x00-\x1f]")
_POSITIONS = {1: str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"), 2: str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")}


class _Piece(NamedTuple):
    start: int
    end: int
    encoding: str


def table_stream_name(document: bytes) -> str:
    return "1Table" if struct.unpack_from("<H", document, _FIB_FLAGS)[0] & 0x200 else "0Table"


def prepared_stream(document: bytes, table: bytes) -> tuple[bytes, int]:
    """The `WordDocument` stream at its old length, and the number of hidden characters. May raise `struct.error`."""
    output, hidden_chars = bytearray(document), 0
    pieces = sorted(_pieces(document, table))
    for start, end, settings in _runs(document, table):
        is_hidden, is_deleted = (settings.get(key) in (1, 0x81) for key in (_VANISH, _DELETED))
        is_hidden |= settings.get(_HALF_POINTS) in (1, 2)
        position = _POSITIONS.get(settings.get(_POSITION, 0))
        at = max(0, bisect.bisect_right(pieces, start, key=lambda piece: piece.start) - 1)
        while (is_hidden or is_deleted or position) and at < len(pieces) and pieces[at].start < end:
            span = slice(max(start, pieces[at].start), min(end, pieces[at].end))
            encoding, at = pieces[at].encoding, at + 1
            text = document[span].decode(encoding, "replace")
            if position and not (is_hidden or is_deleted):
                text = text.translate(position)
            else:
                text, count = _CHARACTER.subn(lambda found: "\x1f" * (1 + (found[0] > "\uffff")), text)
                hidden_chars += count * is_hidden
            # A piece of one byte a character has no room for most raised digits, and then stays as it is.
            if len(written := text.encode(encoding, "ignore")) == len(document[span]):
                output[span] = written
    return bytes(output), hidden_chars


def _pieces(document: bytes, table: bytes) -> Iterator[_Piece]:
    """Where the text is stored, from the `Clx`."""
    (at,) = struct.unpack_from("<I", document, _FIB_PIECES)
    while table[at : at + 1] == b"\x01":
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = struct.unpack_from("<I", table, at + 1)[0] // 12
    places = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    for number in range(count):
        (offset,) = struct.unpack_from("<I", table, at + 5 + 4 * len(places) + 8 * number + 2)
        length = places[number + 1] - places[number]
        if offset & 2**30:
            yield _Piece(start := (offset - 2**30) // 2, start + length, "latin-1")
        else:
            yield _Piece(offset, offset + 2 * length, "utf-16-le")


def _runs(document: bytes, table: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Each formatted run's bounds and settings, from the `ChpxFkp` pages."""
    at, size = struct.unpack_from("<II", document, _FIB_CHARACTER_RUNS)
    count = size // 8
    for number in set(struct.unpack_from(f"<{count}I", table, at + 4 * (count + 1))):
        page = document[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
        (runs,) = struct.unpack_from("B", page, _PAGE_BYTES - 1)
        bounds = struct.unpack_from(f"<{runs + 1}I", page)
        for run, half in enumerate(struct.unpack_from(f"{runs}B", page, 4 * len(bounds))):
            if half:
                yield bounds[run], bounds[run + 1], _settings(page[2 * half + 1 : 2 * half + 1 + page[2 * half]])


def _settings(modifiers: bytes) -> dict[int, int]:
    """The operand of each `Sprm`, or the length of one that has no fixed size."""
    settings, at = {}, 0
    while at + 3 <= len(modifiers):
        (key,) = struct.unpack_from("<H", modifiers, at)
        size = _OPERAND_SIZES[key >> 13]
        settings[key] = int.from_bytes(modifiers[at + 2 : at + 2 + (size or 1)], "little")
        at += 2 + (size or 1 + settings[key])
    return settings
