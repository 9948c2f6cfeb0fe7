"""One operation as Markdown, with all that it takes to call it. Swagger 2 and OpenAPI 3 come out alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentwebsearch.core.markdown import destination, fenced
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.formats.openapi.schemas import SchemaWriter, as_json, code, elsewhere, item
from agentwebsearch.extracting.formats.openapi.specification import (
    Node,
    Specification,
    entries,
    mapping,
    reference_of,
    scalar,
    sequence,
)

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# Characters for following references. Together they keep most operations within one reply of an agent tool.
_BODY_ROOM = 4000
_SUCCESS_ROOM = 3000
_OTHER_ROOM = 600
_MAX_EXAMPLE_CHARS = 1200


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    node: Node
    path_item: Node
    """What the operations of one path share."""

    @property
    def name(self) -> str:
        return f"{self.method.upper()} {self.path}".strip()


def operations_of(paths: object, specification: Specification) -> Iterator[Operation]:
    """A path that is defined in another file gives one operation without a method."""
    for path, value in entries(paths):
        path_item = specification.resolve(value)
        if reference_of(path_item):
            yield Operation("", path, path_item, {})
        standard = [(key, node) for key, node in entries(path_item) if key.lower() in _METHODS]
        for method, node in [*standard, *entries(path_item.get("additionalOperations"))]:
            yield Operation(method, path, specification.resolve(node), path_item)


def server_items(servers: object, specification: Specification) -> Iterator[str]:
    for server in map(mapping, sequence(servers)):
        url = scalar(server.get("url")) or "/"
        if "{" not in url and "://" not in url:
            url = absolute(url, specification.url) or url
        yield item(code(url), server.get("description"))
        for name, variable in entries(server.get("variables")):
            yield SchemaWriter(specification).write(code(name), variable, 0, level=1)


def security_line(requirements: object) -> str:
    def scheme(name: str, scopes: object) -> str:
        listed = ", ".join(map(code, sequence(scopes)))
        return f"{code(name)} (scopes {listed})" if listed else code(name)

    ways = [" and ".join(scheme(*entry) for entry in mapping(way).items()) or "none" for way in sequence(requirements)]
    return f"Authentication: {' or '.join(ways) or 'none'}"


def documentation_link(node: Node, specification: Specification) -> str:
    url = scalar(mapping(node.get("externalDocs")).get("url"))
    target = url and absolute(url, specification.url)
    return f"Documentation: <{destination(target)}>" if target else ""


class OperationWriter:
    def __init__(self, operation: Operation, specification: Specification) -> None:
        self._operation = operation
        self._node = operation.node
        self._specification = specification
        self._schemas = SchemaWriter(specification)
        self._headers: set[str] = set()

    def pieces(self, *, is_callback: bool = False) -> Iterator[str]:
        """Markdown to be read piece by piece, so that an open fence in one description cannot take in the rest."""
        node, path_item, specification = self._node, self._operation.path_item, self._specification
        if reference := reference_of(node):
            yield f"Defined elsewhere: {elsewhere(reference, specification)}"
        security = None if is_callback else node.get("security", specification.root.get("security"))
        facts = (
            "Deprecated" if node.get("deprecated") is True else "",
            f"Operation ID: {code(node['operationId'])}" if node.get("operationId") else "",
            "" if security is None else security_line(security),
            documentation_link(node, specification),
        )
        yield " · ".join(filter(None, facts))
        yield scalar(path_item.get("description"))
        yield scalar(node.get("description")) if node.get("description") != node.get("summary") else ""
        yield labelled("Servers", server_items(node.get("servers") or path_item.get("servers"), specification))
        parameters = self._parameters()
        yield labelled("Parameters", (self._parameter(found) for found in parameters if found.get("in") != "body"))
        yield from self._request_body(parameters)
        yield from self._responses()
        for name, callback in () if is_callback else entries(node.get("callbacks")):
            for operation in operations_of(specification.resolve(callback), specification):
                yield f"Callback {code(name)}, which the server sends: {code(operation.name)}"
                yield from OperationWriter(operation, specification).pieces(is_callback=True)

    def _parameters(self) -> list[Node]:
        """An operation's own parameter replaces its path's of the same name and place."""
        listed = [*sequence(self._operation.path_item.get("parameters")), *sequence(self._node.get("parameters"))]
        resolved = map(self._specification.resolve, listed)
        return list({(scalar(p.get("name")), scalar(p.get("in")), reference_of(p)): p for p in resolved}.values())

    def _parameter(self, parameter: Node, level: int = 0) -> str:
        if reference := reference_of(parameter):
            return item(elsewhere(reference, self._specification), None, level)
        place = one_line(scalar(parameter.get("in"))).replace("formData", "form")
        media = next(iter(mapping(parameter.get("content")).values()), None)
        # Swagger 2 has the type in the parameter itself.
        schema = parameter.get("schema") or mapping(media).get("schema") or parameter
        label = f"{code(parameter.get('name'))} in {place}"
        return self._schemas.write(label, schema, _OTHER_ROOM * 2, outer=parameter, level=level)

    def _request_body(self, parameters: list[Node]) -> Iterator[str]:
        body = next((found for found in parameters if found.get("in") == "body"), None)
        body = body or self._specification.resolve(self._node.get("requestBody"))
        if any(found.get("in") == "formData" for found in parameters) and (types := self._declared_types("consumes")):
            yield f"The form is sent as {' or '.join(map(code, types))}."
        if body:
            label = "Request body (required)" if body.get("required") is True else "Request body"
            yield from self._message(label, body, "consumes", _BODY_ROOM)

    def _responses(self) -> Iterator[str]:
        for status, value in entries(self._node.get("responses")):
            room = _SUCCESS_ROOM if status.startswith("2") else _OTHER_ROOM
            yield from self._message(
                f"Response {one_line(status)}", self._specification.resolve(value), "produces", room
            )

    def _message(self, label: str, message: Node, types_key: str, room: int) -> Iterator[str]:
        """A request's body or a response: its schemas, its headers, and an example if one is short."""
        reference = reference_of(message)
        description = elsewhere(reference, self._specification) if reference else scalar(message.get("description"))
        content = [(name, mapping(media)) for name, media in entries(message.get("content"))]
        if "schema" in message:
            examples = mapping(message.get("examples"))
            types = self._declared_types(types_key) or [""]
            content = [(name, {"schema": message["schema"], "example": examples.get(name)}) for name in types]
        by_schema: dict[object, tuple[object, list[str]]] = {}
        for name, media in content:
            schema = media.get("schema") or media.get("itemSchema")
            by_schema.setdefault(as_json(schema, 20_000) or id(schema), (schema, []))[1].append(name)
        write = self._schemas.write if types_key == "consumes" else self._schemas.write_response
        items = [
            write(" or ".join(map(code, filter(None, names))), schema, room) for schema, names in by_schema.values()
        ]
        for name, header in mapping(message.get("headers")).items():
            written = self._parameter(self._specification.resolve(header) | {"name": name, "in": "header"})
            items.append(f"- {code(name)} in header, as above" if written in self._headers else written)
            self._headers.add(written)
        for name, link in entries(message.get("links")):
            target = self._specification.resolve(link)
            leads_to = code(target.get("operationId") or target.get("operationRef"))
            items.append(item(f"Link {code(name)} to {leads_to}", target.get("description")))
        yield f"{label}: {description}".strip() if description or items else label
        yield "\n".join(items)
        if room > _OTHER_ROOM:
            yield next(filter(None, (self._example(media) for _, media in content)), "")

    def _example(self, media: Node) -> str:
        named = (self._specification.resolve(example).get("value") for _, example in entries(media.get("examples")))
        for example in (media.get("example"), *named):
            if isinstance(example, str) and 0 < len(example) <= _MAX_EXAMPLE_CHARS:
                return f"Example:\n\n{fenced(example.strip(), '')}"
            if example and (text := as_json(example, _MAX_EXAMPLE_CHARS)):
                return f"Example:\n\n{fenced(text, 'json')}"
        return ""

    def _declared_types(self, key: str) -> list[str]:
        return [scalar(name) for name in sequence(self._node.get(key, self._specification.root.get(key)))]


def labelled(label: str, items: Iterator[str]) -> str:
    lines = "\n".join(items)
    return f"{label}:\n\n{lines}" if lines else ""
