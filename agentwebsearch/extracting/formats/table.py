"""CSV and its relatives, as a table."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.markdown import table_head, table_row
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, only_the_beginning
from agentwebsearch.extracting.formats.plain import cleaned, verbatim

_DELIMITERS = "\t;,|"
_SAMPLE_CHARS = 16_384
_MAX_ROW_CHARS = 2**20
_SPREADSHEET_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def looks_like_table(sample: str) -> bool:
    """For a body that does not say what it is: several rows of one width, under a row of names."""
    if _SPREADSHEET_HINT.match(sample):
        return True
    for delimiter in _DELIMITERS.replace("|", ""):
        rows = _first_rows(sample, delimiter)
        if (
            len(rows) >= 3
            and len(rows[0]) > 1
            and all(len(row) == len(rows[0]) for row in rows[: max(3, len(rows) - 1)])
        ):
            return all(re.fullmatch(r"[^\s(){}=][^{}=]{0,60}", name) for name in rows[0])
    return False


class Csv(DocumentFormat):
    media_type = "text/csv"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        text, hidden_chars = cleaned(response.text)
        hint = _SPREADSHEET_HINT.match(text)
        delimiter = hint[1] if hint and hint[1] in _DELIMITERS else _delimiter(text)
        try:
            blocks, shortfall = _blocks(_rows(text[hint.end() if hint else 0 :], delimiter), style, deadline)
        except csv.Error as error:
            return Extracted(
                verbatim(response.text), note=f"This is not well-formed CSV ({error}), so it is shown as it is."
            )
        return Extracted(Content(blocks=blocks, hidden_chars=hidden_chars), shortfall)


def _blocks(rows: Iterator[list[str]], style: Style, deadline: Deadline) -> tuple[tuple[Block, ...], str | None]:
    opening = list(itertools.islice(rows, 50))
    width = max((len(_trimmed(row, 0)) for row in opening), default=0)
    titles = list(itertools.takewhile(lambda row: _is_title(row, width), opening[:-1]))
    blocks = [Block(" ".join(row[0].split())) for row in titles]
    if not opening:
        return (), None
    header, *first_rows = opening[len(titles) :]
    write_head, write_row = (table_head, table_row) if style.format == "markdown" else ("\t".join, "\t".join)
    body, shortfall = io.StringIO(), None
    for count, row in enumerate(itertools.chain(first_rows, rows)):
        if count % 1000 == 999 and deadline.expired:
            shortfall = only_the_beginning(deadline.failure("reading the table"))
            break
        if len(row) > width:
            width = len(_trimmed(row, width))
        body.write(f"\n{write_row(_cells(row[:width]))}")
    head = write_head(_cells(header[:width]) + [""] * (width - len(header)))
    return (*blocks, Block(head + body.getvalue(), "table")), shortfall


def _trimmed(row: list[str], width: int) -> list[str]:
    """The row without the empty cells past `width`, which spreadsheets leave behind."""
    return row[: next((end for end in range(len(row), width, -1) if row[end - 1]), width)]


def _is_title(row: list[str], width: int) -> bool:
    """A spreadsheet's caption above the header: text in the first cell alone."""
    return width > 1 and not any(row[1:]) and (len(row) == 1 or width > 2)


def _cells(row: list[str]) -> list[str]:
    return [" ".join(cell.split()) for cell in row]


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return filter(any, csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True))


def _lines(text: str) -> Iterator[str]:
    for line in re.finditer(r".+\n?|\n", text):
        if line.end() - line.start() > _MAX_ROW_CHARS:
            raise csv.Error("a row is too long")
        yield line[0]


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    lines = text[:_SAMPLE_CHARS].splitlines(keepends=True)
    return list(itertools.islice(filter(any, csv.reader(lines, delimiter=delimiter)), 50))


def _delimiter(text: str) -> str:
    """The one that splits the most rows alike. `csv.Sniffer` gives up on captions and takes decimal commas for it."""

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in _first_rows(text, delimiter) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(_DELIMITERS, key=regularity)
