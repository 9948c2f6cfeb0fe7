"""A parsed specification and its references. Real ones break the rules, so a value of the wrong type counts as none."""

import json
import re
from typing import Any
from urllib.parse import unquote

import yaml

from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure

Node = dict[Any, Any]

_MAX_HOPS = 20


def mapping(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def scalar(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def entries(value: object) -> list[tuple[str, Any]]:
    """Those of a mapping that the standard lets vendors extend, without their extensions."""
    return [(str(key), item) for key, item in mapping(value).items() if not str(key).startswith("x-")]


def reference_of(node: object) -> str:
    return scalar(mapping(node).get("$ref"))


def name_of(reference: str) -> str:
    return _unescaped(reference.rpartition("/")[2])


class Specification:
    def __init__(self, text: str, url: str | None) -> None:
        self.root = mapping(_parse(text))
        self.url = url
        self.unresolved: set[str] = set()
        """The references met so far that lead to another file or to nothing."""

    def resolve(self, value: object) -> Node:
        """The node that `value` refers to, with what stands beside the reference. One that fails keeps its `$ref`."""
        node = mapping(value)
        for _ in range(_MAX_HOPS):
            if not (reference := reference_of(node)):
                break
            if (target := self._find(reference)) is None:
                self.unresolved.add(reference)
                break
            beside = {key: item for key, item in node.items() if key != "$ref"}
            node = target | beside if beside else target
        return node

    def _find(self, reference: str) -> Node | None:
        if not reference.startswith("#/"):
            return None
        node: object = self.root
        for step in map(_unescaped, reference[2:].split("/")):
            number = int(step) if step.isdecimal() and len(step) < 10 else None
            if isinstance(node, list):
                node = node[number] if number is not None and number < len(node) else None
            else:
                node = mapping(node).get(step, mapping(node).get(number))
        return None if node is None else mapping(node)


def _unescaped(step: str) -> str:
    return unquote(step).replace("~1", "/").replace("~0", "~")


class _Decimal(float):
    """A number that prints as it was written, so that version 1.10 does not become 1.1."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """With JSON's types, as OpenAPI asks. YAML 1.1 would make `NO` false, `1:30` a number and a date an object."""


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern, _initials in (
    ("null", "null|~|", ["n", "~", ""]),
    ("bool", "true|True|false|False", "tTfF"),
    ("int", "-?(?:0|[1-9][0-9]{0,30})", "-0123456789"),
    ("float", r"-?[0-9]+\.[0-9]+(?:[eE][-+]?[0-9]+)?", "-0123456789"),
    ("merge", "<<", "<"),
):
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), list(_initials))
_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: _Decimal(node.value))


def _parse(text: str) -> object:
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text, parse_float=_Decimal, strict=False)
        return yaml.load(text, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise Failure("unavailable", f"It is not well-formed ({one_line(str(error), 160)}).") from None
