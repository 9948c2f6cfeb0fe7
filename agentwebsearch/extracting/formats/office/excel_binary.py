"""Prepares an Excel 97-2003 .xls for anydoc, which drops what is hidden or folded without a word. See [MS-XLS]."""

import struct
from collections import Counter
from collections.abc import Iterator

_BEGIN, _PASSWORD, _SHEET, _ROW, _COLUMNS = 0x809, 0x2F, 0x85, 0x208, 0x7D
_CELLS = (0x06, 0xBD, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_HIDDEN_ROW, _HIDDEN_COLUMNS = 0x20, 0x01
_BIFF8 = 0x600
_MAX_COLUMNS = 256


def prepared_workbook(stream: bytes) -> tuple[bytes, Counter[str], str]:
    """The stream with its folded groups opened, what stays hidden, and the name of the first shown sheet.

    May raise `struct.error`.
    """
    output, hidden, names = bytearray(stream), Counter[str](), []
    rows: set[int] = set()
    columns: set[int] = set()
    for kind, at in _records(stream):
        if kind == _PASSWORD:
            return stream, Counter(), ""
        if kind == _BEGIN:
            rows, columns = set(), set()
        elif kind == _SHEET:
            state, length, is_wide = struct.unpack_from("<4xBxBB", stream, at)
            hidden["sheet"] += bool(state & 3)
            if not state & 3 and struct.unpack_from("<H", stream, 4)[0] == _BIFF8:
                name = stream[at + 8 : at + 8 + length * (1 + (is_wide & 1))]
                names.append(name.decode("utf-16-le" if is_wide & 1 else "latin-1", "replace"))
        elif kind == _ROW:
            number, flags = struct.unpack_from("<H10xB", stream, at)
            if flags & 7:  # Its level in a group.
                output[at + 12] &= ~_HIDDEN_ROW
            elif flags & _HIDDEN_ROW:
                rows.add(number)
        elif kind == _COLUMNS:
            first, last, flags, level = struct.unpack_from("<HH4xBB", stream, at)
            if level & 7:
                output[at + 8] &= ~_HIDDEN_COLUMNS
            elif flags & _HIDDEN_COLUMNS:
                columns.update(range(first, min(last + 1, _MAX_COLUMNS)))
        elif kind in _CELLS:  # Empty rows and columns are not worth a mention.
            row, column = struct.unpack_from("<HH", stream, at)
            hidden.update(row=row in rows, column=column in columns)
            rows.discard(row)
            columns.discard(column)
    return bytes(output), hidden, next(iter(names), "")


def _records(stream: bytes) -> Iterator[tuple[int, int]]:
    """Each one's type, and where its data begins."""
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, at + 4
        at += 4 + size
