"""The fields of the formats that are read in a worker. `templates` explains the signs."""

import json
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
    "one line": ("BT /F1 0.01 Tf 72 720 Td ⟦(the tide turns) Tj ⟧ET", _drawn),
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
