"""The fields of the formats that are read in a worker. `templates` explains the signs."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from pkgutil import resolve_name

from agentwebsearch.core.deadline import Deadline
from support import pdfs

WORKER_CALLERS = ("agentwebsearch.extracting.formats.worker_content", "agentwebsearch.extracting.formats.pdf.format")


def read_without_worker(function: str, body: bytes, deadline: Deadline, *, noun: str, **options: object) -> Iterator:
    """Stands in for `read_in_worker`, so that the cost can be seen."""
    return (json.loads(json.dumps(part)) for part in resolve_name(function)(body, **options))


def _specification(operation: str = '"summary": "a"', paths: str = "", schemas: str = "") -> str:
    return (
        f'{{"openapi": "3.0.0", "info": {{"title": "Tides"}}, "paths": {{{paths}"/a": {{"get": {{{operation}}}}}}}, '
        f'"components": {{"schemas": {{{schemas}"A": {{"type": "string"}}}}}}}}'
    )


def _answering(schema: str) -> str:
    return '"responses": {"200": {"content": {"application/json": {"schema": ' + schema + "}}}}"


_TO_B = '{"$ref": "#/components/schemas/B"}'
_PROPERTIES = '{"properties": {⟦"p¤": {"type": "string"},⟧"q": {}}}'
_YAML = "openapi: 3.0.0\ninfo:\n  title: Tides\npaths:\n"

OPENAPI = {
    "summary": _specification('"summary": "a§b"'),
    "description": _specification('"description": "a§b"'),
    "path": _specification(paths='"/a§b": {"get": {}},'),
    "operations": _specification(paths='⟦"/a¤": {"get": {"tags": ["t¤"]}},⟧'),
    "parameters": _specification('"parameters": [⟦{"name": "p¤", "in": "query"},⟧{}]'),
    "properties": _specification(_answering(_PROPERTIES)),
    "required": _specification(_answering('{"required": [⟦"p¤",⟧"q"], ' + _PROPERTIES[1:])),
    "values": _specification(_answering('{"enum": [⟦"v¤",⟧"w"]}')),
    "alternatives": _specification(_answering('{"oneOf": [⟦{"properties": {"p¤": {}}},⟧{}]}')),
    "parts": _specification(_answering('{"allOf": [⟦{"required": ["p¤"], "properties": {"p¤": {}}},⟧{}]}')),
    "references": _specification(schemas='⟦"S¤": {"$ref": "#/components/schemas/S¤0"},⟧'),
    "schema of many": _specification(
        paths='⟦"/a¤": {"get": {' + _answering(_TO_B) + "}},⟧", schemas=f'"B": {_PROPERTIES},'
    ),
    "yaml operations": _YAML + "⟦  /a¤:\n    get: {summary: a}\n⟧",
    "yaml aliases": _YAML + "  /a: &a\n    get: {summary: a}\n⟦  /a¤: *a\n⟧",
}


def _drawn(commands: str) -> bytes:
    return pdfs.pdf(commands.encode("cp1252", "replace").decode("cp1252"))


def _scattered(command: str) -> Callable[[str], bytes]:
    """A page with this command at a new place for each line of the text."""

    def build(text: str) -> bytes:
        places = ((40 + at * 37 % 523, 40 + at * 53 % 701) for at in range(text.count("\n")))
        return _drawn(pdfs.lines("Tides") + "".join(command.format(x=x, y=y) for x, y in places))

    return build


_WORD = " BT /F1 4 Tf {x} {y} Td (tide) Tj ET"
_PLACES = f"⟦{' ' * 60}\n⟧"
PDF: dict[str, tuple[str, Callable[[str], bytes]]] = {
    "one line": ("BT /F1 8 Tf 72 720 Td ⟦(the tide turns) Tj ⟧ET", _drawn),
    "pages": (
        "⟦"
        + pdfs.put(72, 760, "Tides")
        + pdfs.put(72, 600, "The tide of day ¤ turns at noon. " * 2)
        + " " * 99
        + "\f⟧",
        lambda text: pdfs.pdf(*text.split("\f")),
    ),
    "words": (_PLACES, _scattered(_WORD)),
    "rules": (_PLACES, _scattered(" {x} {y} 30 12 re S" + _WORD)),
    "fills": (_PLACES, _scattered(" 0.9 g {x} {y} 30 12 re f 0 g" + _WORD)),
}


def _zipped(name: str, around: str, **others: str) -> Callable[[str], bytes]:
    """A package with the text in the part `name`, in place of the `{}` of `around`."""

    def build(text: str) -> bytes:
        body = io.BytesIO()
        with zipfile.ZipFile(body, "w") as package:
            for part, content in {**others, name: around.replace("{}", text)}.items():
                package.writestr(part, content)
        return body.getvalue()

    return build


_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"


def _relation(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{_OOXML}/package/2006/relationships">'
        f'<Relationship Id="r" Type="{_RELATION}/{kind}" Target="{target}"/></Relationships>'
    )


def _opendocument(kind: str, around: str) -> Callable[[str], bytes]:
    names = " ".join(f'xmlns:{name}="{_ODF}:{name}:1.0"' for name in ("office", "text", "table"))
    body = f"<office:body><office:{kind}>{around}</office:{kind}></office:body>"
    content = f"<office:document-content {names}>{body}</office:document-content>"
    return _zipped("content.xml", content, mimetype=f"application/vnd.oasis.opendocument.{kind}")


_DOCX = _zipped(
    "word/document.xml",
    f'<document xmlns="{_OOXML}/wordprocessingml/2006/main"><body><p><r><t>Tides</t></r></p>{{}}</body></document>',
    **{"_rels/.rels": _relation("officeDocument", "word/document.xml")},
)
_XLSX = _zipped(
    "xl/sheet.xml",
    f'<worksheet xmlns="{_OOXML}/spreadsheetml/2006/main"><sheetData><row><c><v>1</v></c></row>{{}}</sheetData>'
    "</worksheet>",
    **{
        "xl/workbook.xml": f'<workbook xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATION}">'
        '<sheets><sheet name="Tides" sheetId="1" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relation("worksheet", "sheet.xml"),
    },
)
_ODT = _opendocument("text", "<text:p>Tides</text:p>{}")
_ODS_CELL = "<table:table-cell><text:p>a¤</text:p></table:table-cell>"
_ODS = _opendocument("spreadsheet", '<table:table table:name="Tides">{}</table:table>')
OFFICE: dict[str, tuple[str, Callable[[str], bytes]]] = {
    "docx/text": ("<p><r><t>a§b</t></r></p>", _DOCX),
    "docx/paragraphs": ("⟦<p><r><t>Tide ¤</t></r></p>⟧", _DOCX),
    "docx/runs": ("<p>⟦<r><rPr><b/></rPr><t>a</t></r><r><rPr><vanish/></rPr><t>b</t></r><r><t> c</t></r>⟧</p>", _DOCX),
    "docx/rows": ("<tbl>⟦<tr><tc><p><r><t>a¤</t></r></p></tc><tc><p/></tc></tr>⟧</tbl>", _DOCX),
    "xlsx/rows": ("⟦<row><c><v>¤</v></c><c><v>1</v></c></row>⟧", _XLSX),
    "xlsx/ragged": ("<row>⟦<c><v>¤</v></c>⟧</row>⟦<row><c><v>1</v></c></row>⟧", _XLSX),
    "odt/paragraphs": ("⟦<text:p>Tide ¤</text:p>⟧", _ODT),
    "odt/spans": ("<text:p>⟦<text:span>a¤</text:span><text:s/>⟧</text:p>", _ODT),
    "ods/rows": (f"<table:table-row/>⟦<table:table-row>{_ODS_CELL}</table:table-row>⟧", _ODS),
    "rtf/paragraphs": (r"{\rtf1 Tides ⟦Tide ¤\par ⟧}", str.encode),
    "rtf/groups": (r"{\rtf1 Tides ⟦{\b a}{\v b} c⟧}", str.encode),
}
