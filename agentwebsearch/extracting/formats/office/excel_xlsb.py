"""Prepares an .xlsb for anydoc, which drops what is hidden or folded without a word. See [MS-XLSB]."""

import contextlib
import struct
from collections import Counter
from collections.abc import Iterator

from agentwebsearch.extracting.formats.office.package import Package
from agentwebsearch.extracting.formats.office.sheets import MAX_COLUMNS

_ROW, _COLUMNS, _SHEET = 0, 60, 156
_CELLS = range(2, 12)
_HIDDEN_ROW, _HIDDEN_COLUMNS = 0x10, 0x01


def prepared_xlsb(package: Package, main: str) -> tuple[bytes, Counter[str], str]:
    """The file with its folded groups opened, what stays hidden, and the name of the first shown sheet."""
    names = (main, *package.related(main, "worksheet", "sharedStrings", "styles"))
    parts = {name: package.read(name) for name in names if name in package}
    targets = {link.id: link.part for link in package.relationships(main)}
    hidden, shown = Counter[str](), {}
    # What cannot be parsed here is damaged, and anydoc says so.
    with contextlib.suppress(struct.error, IndexError):
        for kind, at in _records(parts[main]):
            if kind == _SHEET and parts[main][at]:
                hidden["sheet"] += 1
            elif kind == _SHEET:
                link, at = _string(parts[main], at + 8)
                shown[targets.get(link, "")] = _string(parts[main], at)[0]
        for name in filter(parts.__contains__, shown):
            parts[name] = _prepared_sheet(parts[name], hidden)
    return package.rewritten(parts), hidden, next(iter(shown.values()), "")


def _prepared_sheet(sheet: bytes, hidden: Counter[str]) -> bytes:
    output, is_row_hidden = bytearray(sheet), False
    columns = bytearray(MAX_COLUMNS)
    for kind, at in _records(sheet):
        if kind == _ROW:
            if sheet[at + 11] & 7:  # Its level in a group.
                output[at + 11] &= ~_HIDDEN_ROW
            is_row_hidden = bool(output[at + 11] & _HIDDEN_ROW)
        elif kind == _COLUMNS:
            first, last, flags, level = struct.unpack_from("<II8xBB", sheet, at)
            if level & 7:
                output[at + 16] &= ~_HIDDEN_COLUMNS
            elif flags & _HIDDEN_COLUMNS:
                columns[first : last + 1] = b"\1" * len(columns[first : last + 1])
        elif kind in _CELLS:  # Empty rows and columns are not worth a mention.
            (column,) = struct.unpack_from("<I", sheet, at)
            hidden["row"] += is_row_hidden
            hidden["column"] += columns[column]
            is_row_hidden, columns[column] = False, 0
    return bytes(output)


def _records(part: bytes) -> Iterator[tuple[int, int]]:
    """Each one's type, and where its data begins."""
    at = 0
    while at < len(part):
        kind, at = _varint(part, at)
        size, at = _varint(part, at)
        yield kind, at
        at += size


def _varint(part: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(4):
        value |= (part[at + place] & 0x7F) << 7 * place
        if part[at + place] < 0x80:
            break
    return value, at + place + 1


def _string(part: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * struct.unpack_from("<I", part, at)[0]
    return part[at + 4 : end].decode("utf-16-le", "replace"), end
