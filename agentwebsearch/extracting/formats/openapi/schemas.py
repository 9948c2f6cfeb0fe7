"""A JSON Schema as a nested Markdown list: a line for each field, with its type, constraints and description."""

import json
import re
from collections.abc import Iterator

from agentwebsearch.core.markdown import code_span, destination
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.formats.openapi.specification import (
    Node,
    Specification,
    mapping,
    name_of,
    reference_of,
    scalar,
    sequence,
)

MAX_REFERENCE_DEPTH = 4
_MAX_NESTING = 24
_MAX_LINES = 5000
_MAX_REPEATED_ENTRIES = 500
_MAX_EXAMPLE_CHARS = 100
_MAX_RESPONSE_CHARS = 4500
_FLAGS = {"nullable": "nullable", "readOnly": "read-only", "writeOnly": "write-only", "deprecated": "deprecated"}
_FLAGS |= {"x-nullable": "nullable", "uniqueItems": "unique items"}
_CONSTRAINTS = (
    *("const", "default", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength"),
    *("maxLength", "pattern", "minItems", "maxItems", "minProperties", "maxProperties", "contentMediaType"),
    *("style", "explode", "collectionFormat"),
)
_CHOICES = {"oneOf": "one of", "anyOf": "any of"}
_CONDITIONS = ("not", "if", "then", "else", "contains", "propertyNames")
_HAS_BLOCKS = re.compile(r"^[^\S\n]*+(?:```|~~~|[-*+] |\d+\. |\|)", re.MULTILINE)
_HEADING_MARK = re.compile(r"^ {0,3}#{1,6} +(?=[A-Z])", re.MULTILINE)


def code(value: object) -> str:
    return code_span(one_line(scalar(value)) or '""')


def as_json(value: object, max_chars: int, indent: int | None = None) -> str | None:
    """None if it is longer. It is written piece by piece, because YAML's aliases can make a small value endless."""
    text = ""
    try:
        for piece in json.JSONEncoder(ensure_ascii=False, indent=indent, default=str).iterencode(value):
            text += piece
            if len(text) > max_chars:
                return None
    except (ValueError, TypeError):
        return None
    return text


def item(label: str, description: object, level: int = 0) -> str:
    """A list item. Its description stays on the line, unless that has a list, a table or code of its own."""
    margin, text = "  " * level, scalar(description)
    if "\n" in text and _HAS_BLOCKS.search(text):
        lines = (text if "```" in text else _HEADING_MARK.sub("", text)).splitlines()
        return f"{margin}- {label}:" + "".join(f"\n{margin}  {line}" for line in lines if line.strip())
    return f"{margin}- {label}: {' '.join(text.split())}" if text else f"{margin}- {label}"


def elsewhere(reference: str, specification: Specification) -> str:
    url = None if reference.startswith("#") else absolute(reference, specification.url)
    return f"see <{destination(url)}>" if url else f"see {code(reference)}"


class SchemaWriter:
    """Writes the schemas of one section. A named schema is spelled out once; after that its name stands for it."""

    def __init__(self, specification: Specification) -> None:
        self._specification = specification
        self._written: set[str] = set()
        self._lines_left = 0
        self._is_cut = False

    def write(self, label: str, schema: object, room: int, *, outer: Node | None = None, level: int = 0) -> str:
        """With as many levels of references as fit in `room` characters, and one at least.

        `outer` is the parameter, body or response that has the schema.
        """
        before, best = self._written, ""
        for depth in range(1, MAX_REFERENCE_DEPTH + 1):
            kept, self._written, self._is_cut, self._lines_left = self._written, set(before), False, _MAX_LINES
            lines, size = [], 0
            for line in self._lines(label, schema, outer or {}, level, depth):
                lines.append(line)
                size += len(line)
                if best and size > room:
                    self._written = kept
                    return best
            best = "\n".join(lines)
            if not self._is_cut or size > room:
                break
        return best

    def write_response(self, label: str, schema: object, room: int) -> str:
        """As `write`, but a named schema that is far too long gives only its fields' names: it has its own section."""
        before = self._written
        written = self.write(label, schema, room)
        _, names, _, inner = self._unwrap(schema)
        if len(written) <= max(room, _MAX_RESPONSE_CHARS) or not names or not (fields := inner.get("properties")):
            return written
        self._written = before
        listed = f"Fields, described under its name: {', '.join(map(code, mapping(fields)))}"
        return f"{next(self._lines(label, schema, {}, 0, 0))}\n{item(listed, None, 1)}"

    def write_definition(self, schema: object) -> str:
        """A named schema itself. Those that it refers to have sections of their own."""
        self._lines_left = _MAX_LINES
        return "\n".join(self._lines("", schema, {}, 0, 0))

    def _lines(self, label: str, value: object, outer: Node, level: int, depth: int) -> Iterator[str]:
        self._lines_left -= 1
        kind, names, schema, inner = self._unwrap(value)
        facts = ["required"] if outer.get("required") is True else []
        own = schema | {key: found for key, found in outer.items() if key != "required"}
        facts += [*self._facts(own), *(self._facts(inner) if inner is not schema else ())]
        children = list(self._children(inner))
        description = outer.get("description") or schema.get("description") or inner.get("description")
        if names and children and (not depth or self._written.issuperset(names)):
            self._is_cut |= not self._written.issuperset(names)
            children = []
        elif children and (level > _MAX_NESTING or self._lines_left < 0):
            facts.append("its fields are left out")
            children = []
        about = ", ".join(dict.fromkeys(filter(None, [kind, *facts])))
        yield item(f"{label} ({about})" if label and about else label or about or "any", description, level)
        if children:
            self._written.update(names)
        for child_label, child, is_required in children:
            yield from self._lines(
                child_label, child, {"required": is_required}, level + 1, max(depth - bool(names), 0)
            )

    def _unwrap(self, value: object) -> tuple[str, list[str], Node, Node]:
        """The type in words, the references on the way, the schema, and that of the innermost items of an array."""
        words, names = [], []
        schemas: list[Node] = []
        for _ in range(_MAX_NESTING):
            reference = _sole_reference(mapping(value))
            if self._is_too_long_to_repeat(reference):
                names.append(reference)
                schemas.append({})
                words.append(f"{code(name_of(reference))}, described under its name")
                break
            schema = _with_plain_choices_as_types(self._merged(value, set()))
            schemas.append(schema)
            if unresolved := reference_of(schema):
                words.append(elsewhere(unresolved, self._specification))
                break
            names += [reference] if reference else []
            kind = " or ".join(map(scalar, sequence(schema.get("type")))) or scalar(schema.get("type"))
            if isinstance(value := schema.get("items"), dict) and names.count(reference) < 2:
                words.append("array of" if kind in ("", "array") else f"{kind}, of")
                continue
            kind = kind or ("object" if "properties" in schema else "")
            name = code(name_of(reference)) if reference else ""
            words += [name, kind, one_line(scalar(schema.get("format")))]
            break
        return " ".join(filter(None, words)).removesuffix(" of"), names, schemas[0], schemas[-1]

    def _is_too_long_to_repeat(self, reference: str) -> bool:
        """Whether it has a section of its own, and so many fields or values that no use should list them again."""
        if reference.rpartition("/")[0] not in ("#/components/schemas", "#/definitions"):
            return False
        schema = self._specification.resolve({"$ref": reference})
        return any(len(found) > _MAX_REPEATED_ENTRIES for found in schema.values() if isinstance(found, dict | list))

    def _merged(self, value: object, seen: set[int]) -> Node:
        """The schema with the parts of its `allOf` folded in."""
        schema = self._specification.resolve(value)
        parts = sequence(schema.get("allOf"))
        if not parts:
            return schema
        own = {key: found for key, found in schema.items() if key != "allOf"}
        if id(parts) in seen or len(seen) > 100:
            return own
        seen.add(id(parts))
        merged: Node = {}
        fields: Node = {}
        lists: dict[str, list[object]] = {key: [] for key in ("required", *_CHOICES)}
        for part in [*(self._merged(part, seen) for part in parts), own]:
            for name, field in mapping(part.get("properties")).items():
                fields[name] = {"allOf": [fields[name], field]} if name in fields else field
            for key, values in lists.items():
                values += sequence(part.get(key))
            merged |= part
        return merged | {key: found for key, found in {"properties": fields, **lists}.items() if found}

    def _children(self, schema: Node) -> Iterator[tuple[str, object, bool]]:
        required = set(map(scalar, sequence(schema.get("required"))))
        for name, field in mapping(schema.get("properties")).items():
            yield code(name), field, scalar(name) in required
        for pattern, field in mapping(schema.get("patternProperties")).items():
            yield f"keys like {code(pattern)}", field, False
        if other := mapping(schema.get("additionalProperties")):
            yield "any other key", other, False
        for number, field in enumerate(sequence(schema.get("prefixItems") or schema.get("items")), 1):
            yield f"item {number}", field, False
        for key in _CHOICES:
            for number, choice in enumerate(sequence(schema.get(key)), 1):
                title = one_line(scalar(mapping(choice).get("title")), 80)
                yield f"option {number}{title and f', {code(title)}'}", choice, False
        for key in _CONDITIONS:
            if condition := mapping(schema.get(key)):
                yield key, condition, False

    def _facts(self, schema: Node) -> Iterator[str]:
        yield from (words for key, words in _FLAGS.items() if schema.get(key) is True)
        for key, words in _CHOICES.items():
            if choices := sequence(schema.get(key)):
                yield f"{words} {len(choices)} options" if len(choices) > 1 else ""
        if discriminator := schema.get("discriminator"):
            yield f"told apart by {code(mapping(discriminator).get('propertyName', discriminator))}"
            for value, target in mapping(mapping(discriminator).get("mapping")).items():
                yield f"{code(value)} for {code(name_of(scalar(target)))}"
        if values := sequence(schema.get("enum")):
            yield f"values {' | '.join(map(_literal, values))}"
        yield from (f"{key} {_literal(schema[key])}" for key in _CONSTRAINTS if key in schema)
        fields = set(map(scalar, mapping(schema.get("properties"))))
        if unlisted := [name for name in sequence(schema.get("required")) if scalar(name) not in fields]:
            yield f"requires {' and '.join(map(code, unlisted))}"
        examples = [schema["example"]] if "example" in schema else sequence(schema.get("examples"))[:1]
        if examples and examples[0] is not None and as_json(examples[0], _MAX_EXAMPLE_CHARS):
            yield f"example {_literal(examples[0])}"


def _with_plain_choices_as_types(schema: Node) -> Node:
    """Options that are bare types need no line each. Of a value or null, the value's schema says the rest."""
    for key in _CHOICES:
        choices = [mapping(choice) for choice in sequence(schema.get(key))]
        rest = {name: value for name, value in schema.items() if name != key} if choices else schema
        if choices and all(choice.keys() == {"type"} for choice in choices):
            return rest | {"type": [choice["type"] for choice in choices]}
        if len(choices) == 2 and choices[1] == {"type": "null"} and not choices[0].keys() & {"$ref", "allOf"}:
            return choices[0] | rest | {"nullable": True}
    return schema


def _sole_reference(node: Node) -> str:
    """Before OpenAPI 3.1, a reference needed an `allOf` around it to have a description."""
    parts = sequence(node.get("allOf"))
    return reference_of(parts[0] if len(parts) == 1 and "properties" not in node else node)


def _literal(value: object) -> str:
    return code(value if isinstance(value, str | float) else as_json(value, 2000) or "…")
