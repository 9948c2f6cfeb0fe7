"""CSV and its relatives, as a table."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted
from agentwebsearch.extracting.formats.grid import OPENING_ROWS, grid_blocks, header_index
from agentwebsearch.extracting.formats.plain import cleaned, verbatim

_DELIMITERS = "\t;,|"
_SAMPLE_CHARS = 16_384
_MAX_ROW_CHARS = 2**20
_SPREADSHEET_HINT = re.compile(r'"?sep=([^"\n])"?[;,\t]*\n', re.IGNORECASE)
_COMMENTS = re.compile(r"(?:#(?!N/A).*\n){1,150}+(?!#)")
_COLUMN_OF_DECIMALS = re.compile(r"[^,\n]+(?:\n-?\d+(?:,\d+)?)+")
_TEXT_CONSTANT = re.compile(r'\A="([^"]*)"\Z')
"""How exports keep a spreadsheet from dropping the zeros of `00123`."""
_NAME = re.compile(r"[^\s(){}=][^{}=]{0,80}")


def looks_like_table(sample: str) -> bool:
    """For a body that does not say what it is: several rows of one width, under a row of names."""
    if _SPREADSHEET_HINT.match(sample):
        return True
    for delimiter in _DELIMITERS.replace("|", ""):
        rows = _first_rows(sample, delimiter)
        if len(sample) > _SAMPLE_CHARS // 2 and len(rows) > 3:
            rows.pop()  # The sample may end within it.
        if len(rows) >= 3 and _is_regular(rows, delimiter):
            return True
    return False


def is_header_and_row(sample: str) -> bool:
    """Two lines of one width, the first of bare names: too little for a table, unless the other choice is HTML."""
    header = sample.partition("\n")[0]
    if "<" in header or ", " in header:
        return False
    tables = (_first_rows(sample, delimiter) for delimiter in "\t;,")
    return any(
        len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and all(map(_NAME.fullmatch, rows[0])) for rows in tables
    )


def _is_regular(rows: list[list[str]], delimiter: str) -> bool:
    """Lines may stand above and below the table, if it has more than they."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    start = next(at for at, row in enumerate(rows) if len(row) == width)
    table = rows[start : start + count]
    if width < 2 or count < 3 or count <= len(rows) - count or any(len(row) != width for row in table):
        return False
    table = table[header_index(table) :]
    names = table[0]
    # Code and style sheets end their lines with a separator, and indent them with one.
    is_named = 2 * sum(map(bool, names)) > width and (width > 2 or any(row[0] for row in table))
    return is_named and all(_NAME.fullmatch(name) for name in names if name)


class Csv(DocumentFormat):
    media_type = "text/csv"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        text, hidden_chars = cleaned(response.text)
        hint = _SPREADSHEET_HINT.match(text)
        text = text[hint.end() :] if hint else text
        comments = _COMMENTS.match(text)
        delimiter = hint[1] if hint else _delimiter(text[comments.end() :] if comments else text)
        try:
            blocks, shortfall = _table_blocks(text, delimiter, style, deadline)
        except csv.Error as error:
            return Extracted(
                verbatim(response.text), note=f"This is not well-formed CSV ({error}), so it is shown as it is."
            )
        return Extracted(Content(blocks=tuple(blocks), hidden_chars=hidden_chars), shortfall)


def _table_blocks(text: str, delimiter: str, style: Style, deadline: Deadline) -> tuple[list[Block], str | None]:
    """Quotes are read by the standard, then as databases escape them, then loosely. Raises `csv.Error`."""
    with contextlib.suppress(csv.Error):
        return grid_blocks(_rows(text, delimiter), style, deadline)
    if '\\"' in text:
        with contextlib.suppress(csv.Error):
            return grid_blocks(_rows(text.replace('\\"', '""'), delimiter), style, deadline)
    return grid_blocks(_rows(text, delimiter, is_strict=False), style, deadline)


def _rows(text: str, delimiter: str, *, is_strict: bool = True) -> Iterator[list[str]]:
    """The `#` lines with which instruments and agencies begin a file stay whole, but for one that names the columns."""
    if comments := _COMMENTS.match(text):
        lines, rest = comments[0].splitlines(keepends=True), text[comments.end() :]
        widths = [len(row) for row in _first_rows(lines[-1] + rest[:_SAMPLE_CHARS], delimiter)[:2]]
        if len(widths) == 2 and widths[0] == widths[1]:
            rest = lines.pop() + rest
        yield from ([line] for line in lines if line.strip("# \n"))
        text = rest
    lines_and_end = itertools.chain(_lines(text), ["\n"])
    reader = csv.reader(lines_and_end, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=is_strict)
    has_constants = '="' in text
    for number, row in enumerate(reader, 1):
        if not is_strict and reader.line_num > number:  # It may have swallowed any number of rows.
            raise csv.Error("a quotation mark is not closed")
        yield [_TEXT_CONSTANT.sub(r"\1", cell) for cell in row] if has_constants else row


def _lines(text: str) -> Iterator[str]:
    for line in re.finditer(r".+\n?|\n", text):
        if line.end() - line.start() > _MAX_ROW_CHARS:
            raise csv.Error("a row is too long")
        yield line[0]


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    lines = text[:_SAMPLE_CHARS].splitlines(keepends=True)
    return list(itertools.islice(filter(any, csv.reader(lines, delimiter=delimiter)), OPENING_ROWS))


def _delimiter(text: str) -> str:
    """The one that splits the most rows alike. `csv.Sniffer` gives up on captions and takes decimal commas for it."""

    if _COLUMN_OF_DECIMALS.fullmatch(text[:_SAMPLE_CHARS].rpartition("\n")[0]):
        return "\t"
    rows = {delimiter: _first_rows(text, delimiter) for delimiter in _DELIMITERS}
    shapes = {delimiter: _usual_shape(found) for delimiter, found in rows.items()}
    # In a tie, commas are more often part of the text than the others.
    best = max(_DELIMITERS, key=lambda delimiter: shapes[delimiter].rows)
    for rival in "\t;" if best == "," else "":
        # Commas in a title, in decimals and in a footnote may outnumber the rows, but they do not split the header.
        width, count = shapes[rival]
        header = next((rival.join(row) for row in rows[rival] if len(row) == width), "")
        if count > 1 and 2 * count >= len(rows[rival]) and "," not in header:
            return rival
    return best


class _Shape(NamedTuple):
    width: int
    rows: int


def _usual_shape(rows: list[list[str]]) -> _Shape:
    """The commonest width of two cells or more, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return _Shape(*widths.most_common(1)[0]) if widths else _Shape(0, 0)
