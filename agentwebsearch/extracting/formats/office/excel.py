"""The sheets of an .xlsx, row by row.

anydoc shows a number as its format says (a date, a percentage, a price), but takes 2 kB for each cell of a workbook.
So it is given only the numbers, some thousands at a time, each batch as a workbook of its own.
"""

import contextlib
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from xml.sax.saxutils import escape

from lxml import etree

from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office.conversion import convert
from agentwebsearch.extracting.formats.office.fonts import as_shown
from agentwebsearch.extracting.formats.office.package import Element, Package, packed, relationship_id, remove, text_of
from agentwebsearch.extracting.formats.office.sheets import MAX_COLUMNS, Omissions, Sheet, linked, raised, rows_of

_BATCH_CELLS = 30_000
_TRUE = ("1", "true")
_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINKS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="s" Type="{_RELATIONSHIPS}/worksheet" Target="sheet.xml"/></Relationships>'
)


class Workbook:
    def __init__(self, package: Package, main: str, omissions: Omissions) -> None:
        self._package, self._main, self._omissions = package, main, omissions
        self._root = package.xml(main)

    def sheets(self) -> Iterator[Sheet]:
        parts = {link.id: link.part for link in self._package.relationships(self._main)}
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            part, remarks = parts.get(relationship_id(entry), ""), list[str]()
            if entry.get("state") in ("hidden", "veryHidden"):
                self._omissions.hidden["sheet"] += 1
                self._count_hidden_sheet(part)
            else:
                yield Sheet(entry.get("name", ""), self._rows(part, remarks), remarks)

    def _count_hidden_sheet(self, part: str) -> None:
        try:
            for row in self._package.stream(part, "row"):
                self._omissions.hidden_chars += sum(len(self._value(cell)[0]) for cell in row)
                remove(row)
        except Failure:
            return

    def _rows(self, part: str, remarks: list[str]) -> Iterator[list[str]]:
        hidden_columns: set[int] = set()
        hidden_rows: set[str] = set()
        batch = _Batch()
        links = self._links(part)
        last_number = 0
        for element in self._package.stream(part, "col", "row"):
            if str(element.tag).endswith("col"):
                if _is_hidden(element):
                    hidden_columns.update(
                        range(_number(element.get("min")) - 1, _number(element.get("max"), MAX_COLUMNS))
                    )
                continue
            number = _number(element.get("r")) or last_number + 1
            if number > last_number + 1:
                batch.rows.append([])
            last_number = number
            if _is_hidden(element):
                hidden_rows.add(str(number))
                chars = sum(len(self._value(cell)[0]) for cell in element)
                self._omissions.hidden_chars += chars
                self._omissions.hidden["row"] += bool(chars)
            else:
                self._add_row(element, batch, hidden_columns, links)
            remove(element)
            if batch.size > _BATCH_CELLS:
                yield from self._finished(batch)
                batch = _Batch(batch.hidden_columns_used)
        yield from self._finished(batch)
        self._omissions.hidden["column"] += len(batch.hidden_columns_used)
        remarks += self._remarks(part, hidden_rows, hidden_columns)

    def _links(self, part: str) -> dict[str, str]:
        """Addresses by cell. They stand after the rows, so a sheet that has any is read twice."""
        links = {}
        targets = self._package.external_targets(part)
        with contextlib.suppress(Failure):  # The reading of the rows reports it.
            for element in self._package.stream(part, "row", "hyperlink") if targets else ():
                if address := targets.get(relationship_id(element)):
                    links[element.get("ref", "").partition(":")[0]] = address
                remove(element)
        return links

    def _add_row(self, element: Element, batch: "_Batch", hidden_columns: set[int], links: dict[str, str]) -> None:
        row: list[str] = []
        column = -1
        for cell in element:
            column = _column(place.rstrip("0123456789")) if (place := cell.get("r")) else column + 1
            text, is_number = self._value(cell) if len(cell) else ("", False)
            if text and column in hidden_columns:
                batch.hidden_columns_used.add(column)
                self._omissions.hidden_chars += len(text)
            elif text and len(row) <= column < MAX_COLUMNS:
                if place in links and not is_number:
                    text = linked(text, links[place])
                row += [*[""] * (column - len(row)), text]
                if is_number and ((style := _number(cell.get("s"))) in self._styles or not text.isdecimal()):
                    batch.numbers.setdefault((style, text), []).append((row, column))
        batch.rows.append(row)
        batch.size += len(row) + 1

    def _value(self, cell: Element) -> tuple[str, bool]:
        """The stored text, and whether it is a number to be formatted."""
        kind, value, formula = cell.get("t"), "", ""
        for child in cell:
            if (name := str(child.tag)).endswith("v"):
                value = child.text or ""
            elif name.endswith("is"):
                return _string(child), False
            elif name.endswith("f"):
                formula = child.text or ""
        if not value and formula and kind != "str":
            self._omissions.uncalculated += 1
            return f"={formula}", False
        if kind == "s" and value:
            index = _number(value)
            return self._strings[index] if index < len(self._strings) else "", False
        if kind == "b" and value:
            return "TRUE" if value in _TRUE else "FALSE", False
        return value.removesuffix("T00:00:00"), kind in (None, "n")

    def _finished(self, batch: "_Batch") -> list[list[str]]:
        """Its rows, with the numbers formatted."""
        if batch.numbers:
            # A constant begins every row, so that none is dropped as empty.
            cells = "".join(
                f'<row><c t="b"><v>1</v></c><c s="{self._styles.get(style, (0,))[0]}"><v>{escape(text)}</v></c></row>'
                for style, text in batch.numbers
            )
            sheet = f"<worksheet {_NAMESPACE}><sheetData>{cells}</sheetData></worksheet>".encode()
            table = convert(packed(self._empty_workbook | {"xl/sheet.xml": sheet}), "xlsx").blocks[0].table
            for shown, places in zip(rows_of(table) if table else (), batch.numbers.values(), strict=False):
                for row, column in places:
                    row[column] = "".join(shown[1:])
        return batch.rows

    @cached_property
    def _strings(self) -> list[str]:
        strings = []
        for part in self._package.related(self._main, "sharedStrings")[:1]:
            for element in self._package.stream(part, "si"):
                strings.append(_string(element))
                remove(element)
        return strings

    @cached_property
    def _styles_root(self) -> Element:
        return self._package.optional_xml(next(iter(self._package.related(self._main, "styles")), None))

    @cached_property
    def _styles(self) -> dict[int, tuple[int, int]]:
        """For each style with a number format: its place in `_empty_workbook`, and the format's id."""
        ids = [_number(style.get("numFmtId")) for style in self._styles_root.iterfind("{*}cellXfs/{*}xf")]
        formatted = [(style, format_id) for style, format_id in enumerate(ids) if format_id]
        return {style: (place, format_id) for place, (style, format_id) in enumerate(formatted, 1)}

    @cached_property
    def _empty_workbook(self) -> dict[str, bytes]:
        """All its parts but the sheet, with this workbook's calendar and number formats."""
        settings = self._root.find("{*}workbookPr")
        counts_from_1904 = int(settings is not None and settings.get("date1904") in _TRUE)
        workbook = (
            f'<workbook {_NAMESPACE} xmlns:r="{_RELATIONSHIPS}"><workbookPr date1904="{counts_from_1904}"/>'
            '<sheets><sheet name="s" sheetId="1" r:id="s"/></sheets></workbook>'
        )
        formats = self._styles_root.find("{*}numFmts")
        styles = "".join(f'<xf numFmtId="{format_id}"/>' for _, format_id in self._styles.values())
        style_sheet = (
            f"<styleSheet {_NAMESPACE}>{'' if formats is None else etree.tostring(formats, encoding='unicode')}"
            f'<cellXfs><xf numFmtId="0"/>{styles}</cellXfs></styleSheet>'
        )
        parts = {"xl/workbook.xml": workbook, "xl/_rels/workbook.xml.rels": _LINKS, "xl/styles.xml": style_sheet}
        return {name: source.encode() for name, source in parts.items()}

    def _remarks(self, part: str, hidden_rows: set[str], hidden_columns: set[int]) -> Iterator[str]:
        for drawing in map(self._package.optional_xml, self._package.related(part, "drawing")):
            for shape in drawing.iter("{*}sp"):
                if not any(found.get("hidden") in _TRUE for found in shape.iter("{*}cNvPr")):
                    yield from (text_of(paragraph, "t") for paragraph in shape.iter("{*}p"))
        for comments in map(self._package.optional_xml, self._package.related(part, "comments")):
            for comment in comments.iter("{*}comment"):
                letters = (place := comment.get("ref", "")).rstrip("0123456789")
                if place[len(letters) :] not in hidden_rows and _column(letters) not in hidden_columns:
                    yield f"Note on {place}: {text_of(comment, 't')}"


class _Batch:
    def __init__(self, hidden_columns_used: set[int] | None = None) -> None:
        self.rows: list[list[str]] = []
        self.size = 0
        self.numbers: dict[tuple[int, str], list[tuple[list[str], int]]] = {}
        """Where each pair of a style and a stored number stands."""
        self.hidden_columns_used = hidden_columns_used or set()


def _is_hidden(line: Element) -> bool:
    """A row or column in a folded group is one click away, and counts as shown."""
    return line.get("hidden") in _TRUE and not _number(line.get("outlineLevel"))


def _string(element: Element) -> str:
    """Without the phonetic guides of Japanese workbooks."""
    if len(element) == 1 and not len(element[0]):
        text = element[0].text or ""
    else:
        text = "".join(_run_text(child) for child in element if not str(child.tag).endswith("rPh"))
    return _ESCAPED_CHARACTER.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _run_text(run: Element) -> str:
    text, font = text_of(run, "t"), run.find("{*}rPr/{*}rFont")
    text = text if font is None else as_shown(text, font.get("val", ""))
    return text if run.find("{*}rPr/{*}vertAlign[@val='superscript']") is None else raised(text)


def _number(text: str | None, most: int = 2**31) -> int:
    return min(int(text), most) if text and text.isdecimal() and len(text) < 12 else 0


@lru_cache(MAX_COLUMNS)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()[:4]))) - 1
