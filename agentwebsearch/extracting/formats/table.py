"""CSV and its relatives, as a table."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted
from agentwebsearch.extracting.formats.grid import OPENING_ROWS, grid_blocks, header_index
from agentwebsearch.extracting.formats.plain import cleaned, verbatim

_DELIMITERS = "\t;,|"
_SAMPLE_CHARS = 16_384
_MAX_ROW_CHARS = 2**20
_SPREADSHEET_HINT = re.compile(r'"?sep=([^"\n])"?[;,\t]*\n', re.IGNORECASE)
_COMMENTS = re.compile(r"(?:#(?!N/A).*\n){1,150}+(?!#)")
_COLUMN_OF_DECIMALS = re.compile(r"[^,\n]+(?:\n-?\d+(?:,\d+)?)+")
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
            blocks, shortfall = grid_blocks(_rows(text, delimiter), style, deadline)
        except csv.Error as error:
            return Extracted(
                verbatim(response.text), note=f"This is not well-formed CSV ({error}), so it is shown as it is."
            )
        return Extracted(Content(blocks=tuple(blocks), hidden_chars=hidden_chars), shortfall)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """The `#` lines with which instruments and agencies begin a file stay whole, but for one that names the columns."""
    if comments := _COMMENTS.match(text):
        lines, rest = comments[0].splitlines(keepends=True), text[comments.end() :]
        widths = [len(row) for row in _first_rows(lines[-1] + rest[:_SAMPLE_CHARS], delimiter)[:2]]
        if len(widths) == 2 and widths[0] == widths[1]:
            rest = lines.pop() + rest
        yield from ([line] for line in lines if line.strip("# \n"))
        text = rest
    yield from csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)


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

    def regularity(delimiter: str) -> int:
        return max(Counter(len(row) for row in _first_rows(text, delimiter) if len(row) > 1).values(), default=0)

    if _COLUMN_OF_DECIMALS.fullmatch(text[:_SAMPLE_CHARS].rpartition("\n")[0]):
        return "\t"
    return max(_DELIMITERS, key=regularity)  # In a tie, commas are more often part of the text than the others.
