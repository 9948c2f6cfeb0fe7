"""The sections of a specification: an overview, the operations by tag, the webhooks and the named schemas."""

import dataclasses
from collections.abc import Iterable, Iterator

from agentwebsearch.core.markdown import escape
from agentwebsearch.core.text import counted, one_line
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block
from agentwebsearch.extracting.formats.markdown_document import from_markdown
from agentwebsearch.extracting.formats.openapi.operations import (
    Operation,
    OperationWriter,
    documentation_link,
    labelled,
    operations_of,
    server_items,
)
from agentwebsearch.extracting.formats.openapi.schemas import SchemaWriter, code, item
from agentwebsearch.extracting.formats.openapi.specification import Specification, entries, mapping, scalar, sequence
from agentwebsearch.extracting.formats.worker_content import Part, part_of


def parts(body: bytes, composer: Composer, url: str | None) -> Iterator[Part]:
    """Runs in the worker. Yields nothing for a document that only mentions a specification."""
    specification = Specification(body.decode(), url)
    root = specification.root
    if not scalar(root.get("openapi") or root.get("swagger")) or not root.keys() & {"paths", "webhooks", "components"}:
        return
    yield {"metadata": {"title": scalar(mapping(root.get("info")).get("title"))}}
    for section in _SectionWriter(specification, composer).sections():
        yield part_of(section, composer)
    yield {
        "note": "This is an API specification, set out by operation, without vendor extensions and long examples. "
        'Query a method and path, or the name of a schema, for all of it; extractor="full" gives the source.'
    }
    if count := len(specification.unresolved):
        yield {"note": f"Not followed: {counted(count, 'reference')} to other files or to nothing."}


class _SectionWriter:
    def __init__(self, specification: Specification, composer: Composer) -> None:
        self._specification = specification
        self._root = specification.root
        self._composer = composer

    def sections(self) -> Iterator[list[Block]]:
        root, heading = self._root, self._composer.heading
        tags = {scalar(tag.get("name")): tag for tag in map(mapping, sequence(root.get("tags")))}
        by_tag: dict[str, list[Operation]] = {name: [] for name in tags}
        operations = list(operations_of(root.get("paths"), self._specification))
        for operation in operations:
            by_tag.setdefault(next(map(scalar, sequence(operation.node.get("tags"))), ""), []).append(operation)
        yield self._blocks(self._overview(len(operations)), under=1)
        for name, tagged in by_tag.items():
            tag = tags.get(name, {})
            about = self._blocks([scalar(tag.get("description")), documentation_link(tag, self._specification)], 2)
            if tagged or about:
                yield [heading(name or "Operations", 2, f"tag/{name.replace(' ', '-')}", f"/{name}"), *about]
            yield from (self._operation(operation, name) for operation in tagged)
        if webhooks := list(operations_of(root.get("webhooks") or root.get("x-webhooks"), self._specification)):
            yield [heading("Webhooks", 2)]
            yield from (self._operation(operation, "") for operation in webhooks)
        if schemas := mapping(mapping(root.get("components")).get("schemas") or root.get("definitions")):
            yield [heading("Schemas", 2)]
            for name, schema in schemas.items():
                fields = SchemaWriter(self._specification).write_definition(schema)
                yield self._entry(f"Schema {name}", [str(name), f"schema/{name}"], [fields])

    def _overview(self, operation_count: int) -> Iterator[str]:
        root, info = self._root, mapping(self._root.get("info"))
        licence, contact = mapping(info.get("license")), mapping(info.get("contact"))
        facts = {
            "OpenAPI" if "openapi" in root else "Swagger": root.get("openapi") or root.get("swagger"),
            "API version": info.get("version"),
            "Operations:": operation_count,
            "Licence:": licence.get("name"),
            "Terms:": info.get("termsOfService"),
            "Contact:": contact.get("url") or contact.get("email"),
        }
        known = [escape(one_line(f"{name} {scalar(value)}")) for name, value in facts.items() if scalar(value)]
        yield " · ".join(filter(None, [*known, documentation_link(root, self._specification)]))
        yield labelled("Servers", server_items(root.get("servers") or self._swagger_servers(), self._specification))
        yield labelled("Authentication", self._security_schemes())
        yield scalar(info.get("summary"))
        yield scalar(info.get("description"))

    def _swagger_servers(self) -> list[dict[str, str]]:
        host, base = scalar(self._root.get("host")), scalar(self._root.get("basePath"))
        if not host:
            return [{"url": base}] if base else []
        return [{"url": f"{scalar(name)}://{host}{base}"} for name in sequence(self._root.get("schemes")) or ["https"]]

    def _security_schemes(self) -> Iterator[str]:
        schemes = mapping(self._root.get("components")).get("securitySchemes") or self._root.get("securityDefinitions")
        for name, value in mapping(schemes).items():
            scheme = self._specification.resolve(value)
            yield item(f"{code(name)} ({_settings(scheme)})", scheme.get("description"))
            yield from _scopes(scheme, 1)
            for flow_name, flow in entries(scheme.get("flows")):
                yield item(f"flow {code(flow_name)} ({_settings(flow)})", None, 1)
                yield from _scopes(flow, 2)

    def _operation(self, operation: Operation, tag: str) -> list[Block]:
        summary = one_line(scalar(operation.node.get("summary") or operation.path_item.get("summary")))
        anchors = [operation.name, operation.path]
        if name := scalar(operation.node.get("operationId")):
            # With the fragments of Redoc and Swagger UI.
            in_redoc = f"tag/{tag.replace(' ', '-')}/operation/{name}"
            anchors += [name, f"operation/{name}", in_redoc, f"/{tag or 'default'}/{name}"]
        pieces = list(OperationWriter(operation, self._specification).pieces())
        if len(summary) > 120:
            return self._entry(operation.name, anchors, [summary, *pieces])
        return self._entry(f"{operation.name}: {summary}" if summary else operation.name, [*anchors, summary], pieces)

    def _entry(self, title: str, anchors: list[str], pieces: Iterable[str]) -> list[Block]:
        heading = self._composer.heading(title, 3, *filter(None, anchors))
        return [dataclasses.replace(heading, is_indivisible=True), *self._blocks(pieces, under=3)]

    def _blocks(self, pieces: Iterable[str], under: int) -> list[Block]:
        composer, url = self._composer, self._specification.url
        contents = (from_markdown(piece, url, composer.style, composer.deadline).content for piece in pieces if piece)
        return [block for content in contents for block in composer.part(content, under)]


def _settings(node: object) -> str:
    found = [(key, value) for key, value in entries(node) if key != "description" and scalar(value)]
    return ", ".join(f"{escape(one_line(key))} {code(value)}" for key, value in found)


def _scopes(node: object, level: int) -> Iterator[str]:
    for scope, description in mapping(mapping(node).get("scopes")).items():
        yield item(f"scope {code(scope)}", description, level)
