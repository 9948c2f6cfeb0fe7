"""The sheets of an .ods, row by row. Each cell holds the text that it shows, so no library is needed."""

import itertools
import re
from collections.abc import Iterator

from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.opendocument import OFFICE_NAMESPACE, Styles
from agentwebsearch.extracting.formats.office.package import Element, Package, attribute, local_name, remove, text_of
from agentwebsearch.extracting.formats.office.sheets import MAX_COLUMNS, Omissions, Sheet, linked, raised

_MAX_ROWS = 2**20
_OFFICE = f"{{{OFFICE_NAMESPACE}}}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def opendocument_sheets(package: Package, omissions: Omissions) -> Iterator[Sheet]:
    styles = Styles()
    elements = package.stream("content.xml", "style", "table-column", "table-row")
    for table, lines in itertools.groupby(elements, lambda line: next(line.iterancestors(f"{_TABLE}table"), None)):
        remarks: list[str] = []
        if table is None:
            for style in lines:
                styles.add(style)
        elif styles.setting(table, "display") == "false":
            omissions.hidden["sheet"] += 1
            for line in lines:
                omissions.hidden_chars += len(text_of(line))
                remove(line)
        else:
            remarks += [text_of(text) for text in table.iterfind(f"{_TABLE}shapes//{_TEXT}p")]
            yield Sheet(table.get(f"{_TABLE}name", ""), _rows(lines, styles, omissions, remarks), remarks)


def _rows(lines: Iterator[Element], styles: Styles, omissions: Omissions, remarks: list[str]) -> Iterator[list[str]]:
    is_column_hidden: list[bool] = []
    hidden_columns_used: set[int] = set()
    for line in lines:
        if local_name(line) == "table-column":
            is_column_hidden += [_is_hidden(line)] * _repeats(line, "columns", MAX_COLUMNS - len(is_column_hidden))
            continue
        row: list[str] = []
        column, is_hidden = 0, _is_hidden(line)
        for cell in line:
            end = column + _repeats(cell, "columns", MAX_COLUMNS - column)
            text = _shown(cell, styles) if cell.tag == f"{_TABLE}table-cell" else ""
            for at in range(column, end) if text else ():
                if is_hidden or any(is_column_hidden[at : at + 1]):
                    omissions.hidden_chars += len(text)
                    hidden_columns_used.update(() if is_hidden else [at])
                else:
                    row += [*[""] * (at - len(row)), text]
            if len(cell) > bool(text) and not is_hidden and not any(is_column_hidden[column : column + 1]):
                remarks += _remarks(cell, text)
            column = end
        if is_hidden:
            omissions.hidden["row"] += _repeats(line, "rows", _MAX_ROWS) * bool(text_of(line))
        else:
            yield from itertools.repeat(row, _repeats(line, "rows", _MAX_ROWS) if row else 1)
        remove(line)
    omissions.hidden["column"] += len(hidden_columns_used)


def _shown(cell: Element, styles: Styles) -> str:
    """A date is given as ISO, because 03/04/24 is two different days."""
    if date := cell.get(f"{_OFFICE}date-value"):
        return re.sub(r" 00:00:00$|\.\d+$", "", date.replace("T", " "))
    if not len(cell):
        return (
            cell.get(f"{_OFFICE}value") or attribute(cell, "string-value") if cell.get(f"{_OFFICE}value-type") else ""
        )
    for gap in cell.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        gap.text = " "
    address = ""
    for span in cell.iter(f"{_TEXT}span", f"{_TEXT}a"):
        address = address or attribute(span, "href")
        if span.text and styles.position(span) == marks.SUPERSCRIPT:
            span.text = raised(span.text)
    text = " ".join(map(text_of, cell.iterchildren(f"{_TEXT}p")))
    return linked(text, address) if text and address else text


def _remarks(cell: Element, text: str) -> Iterator[str]:
    """Its note, and the text boxes that are anchored in it."""
    for child in cell:
        if child.tag != f"{_TEXT}p" and (words := " ".join(map(text_of, child.iter(f"{_TEXT}p")))):
            yield f"Note on “{text[:60]}”: {words}" if local_name(child) == "annotation" else words


def _is_hidden(line: Element) -> bool:
    """A row or column in a folded group is one click away, and counts as shown."""
    if line.get(f"{_TABLE}visibility", "visible") == "visible":
        return False
    groups = line.iterancestors(f"{_TABLE}table-row-group", f"{_TABLE}table-column-group")
    return not any(group.get(f"{_TABLE}display") == "false" for group in groups)


def _repeats(element: Element, what: str, most: int) -> int:
    count = element.get(f"{_TABLE}number-{what}-repeated", "1")
    return min(int(count[:9]) if count.isdecimal() else 1, most)
