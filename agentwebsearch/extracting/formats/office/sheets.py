"""A workbook as a section for each sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agentwebsearch.core.text import counted
from agentwebsearch.errors import OR_LONGER_TIMEOUT, Failure
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.formats.base import only_the_beginning
from agentwebsearch.extracting.formats.grid import grid_blocks, line_block
from agentwebsearch.extracting.formats.office import failures
from agentwebsearch.extracting.formats.office.conversion import convert, plain_text
from agentwebsearch.extracting.formats.worker_content import Part, part_of

if TYPE_CHECKING:
    import anydoc

MAX_CHARS = 16_000_000
MAX_COLUMNS = 16_384
_BEFORE_THE_KILL = 0.85
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")


@dataclass
class Sheet:
    name: str
    rows: Iterable[list[str]]
    remarks: list[str] = field(default_factory=list)
    """Its text boxes and the notes on its cells. Complete once the rows have been read."""


@dataclass
class Omissions:
    hidden: Counter[str] = field(default_factory=Counter)
    """By `sheet`, `row` and `column`."""
    hidden_chars: int = 0
    uncalculated: int = 0


def sheet_parts(sheets: Iterable[Sheet], omissions: Omissions, composer: Composer) -> Iterator[Part]:
    """A sheet is one table and one message, so reading stops early enough to send the rows that it has."""
    reader = _RowReader(composer)
    has_text = False
    for sheet in sheets:
        blocks, _ = grid_blocks(reader.rows(sheet), composer.style)
        blocks += [line_block(remark, composer.style) for remark in sheet.remarks if remark.strip()]
        composer.hidden_chars = omissions.hidden_chars
        has_text |= bool(blocks)
        yield part_of([composer.heading(sheet.name, 2), *blocks] if blocks and sheet.name else blocks, composer)
        if reader.stop:
            break
    if not has_text and (reader.stop or reader.damaged):
        raise reader.stop or failures.damaged()
    yield {"hidden_chars": omissions.hidden_chars}
    if reader.stop:
        yield {"shortfall": only_the_beginning(reader.stop)}
    if reader.damaged:
        yield {"shortfall": f"{counted(reader.damaged, 'sheet')} could not be read to the end; look for another copy."}
    if hidden := [counted(count, f"hidden {noun}") for noun, count in omissions.hidden.items() if count]:
        yield {"note": f"Left out: {', '.join(hidden)}."}
    if omissions.uncalculated:
        yield {"note": f"Saved without a result, and shown as written: {counted(omissions.uncalculated, 'formula')}."}


class _RowReader:
    def __init__(self, composer: Composer) -> None:
        self._deadline = composer.deadline.child(composer.deadline.remaining * _BEFORE_THE_KILL)
        self._chars = 0
        self.damaged = 0
        self.stop: Failure | None = None

    def rows(self, sheet: Sheet) -> Iterator[list[str]]:
        try:
            for row in sheet.rows:
                yield row
                self._chars += sum(map(len, row)) + 3 * len(row)
                if self._chars > MAX_CHARS:
                    raise Failure("too_large", f"The workbook has over {MAX_CHARS:,} characters.")
                if self._deadline.expired:
                    raise Failure("timeout", f"Time ran out while reading the workbook; try again{OR_LONGER_TIMEOUT}.")
        except Failure as failure:
            if failure.status == "unavailable":
                self.damaged += 1
            else:
                self.stop = failure


def raised(text: str) -> str:
    """Superscript in a cell. An exponent or a footnote's mark must not run into the figure before it.

    >>> raised("-6"), raised("1,2"), raised("th")
    ('⁻⁶', '^1,2', 'th')
    """
    if not (words := text.strip()) or words in ("st", "nd", "rd", "th") or not any(map(str.isalnum, words)):
        return text
    return text.translate(_RAISED) if set(map(ord, words)) <= _RAISED.keys() else text.replace(words, f"^{words}")


def linked(text: str, address: str) -> str:
    """A cell's text, with the web address that it leads to."""
    is_useful = address.lower().startswith(("http://", "https://")) and address.rstrip("/") not in text
    return f"{text} ( {address} )" if is_useful else text


def binary_sheets(body: bytes, name: str = "") -> Iterator[Sheet]:
    """Those of an .xls or .xlsb. anydoc names no sheet that is the only one, so that one gets `name`."""
    for block in convert(body, "xlsx").blocks:
        if (table := block.table) is not None:
            yield Sheet(name, rows_of(table))
        else:
            name = plain_text([block])


def rows_of(table: "anydoc.Table") -> Iterator[list[str]]:
    for row in table.grid:
        yield [plain_text(cell.blocks) if (cell := slot.cell) is not None else "" for slot in row]
