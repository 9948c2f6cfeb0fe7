"""A tool's parameters: their schema, and the way from what a model really sends to what the library takes."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from agentwebsearch.core import arguments
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import UsageError

_MAX_ITEMS = 2000
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,15})(?:\.0*)?")
_BETWEEN_URLS = re.compile(r"\s(?=https?://)")
_SWITCHES = {"true": True, "false": False}


@dataclass(frozen=True)
class Parameter:
    """Plain types, enums and inclusive bounds only: some models refuse a schema that has anything else."""

    name: str
    type: Literal["string", "integer", "boolean", "array"]
    description: str = ""
    _: KW_ONLY
    required: bool = False
    choices: Sequence[str] = ()
    low: int = 0
    high: int | None = None
    clamped: bool = False
    """More than `high` is a wish for as much as there is, not a mistake."""
    alias: str | None = None

    @property
    def schema(self) -> dict[str, Any]:
        schema = {
            "type": self.type,
            "description": self.description or None,
            "items": {"type": "string"} if self.type == "array" else None,
            "enum": list(self.choices) or None,
            "minimum": self.low if self.type == "integer" else None,
            "maximum": self.high,
        }
        return {key: value for key, value in schema.items() if value is not None}

    def accept(self, value: object) -> Any:
        """The value for the library, or None for the default."""
        if self._is_blank(value):
            return None
        if self.choices:
            return arguments.choice(self.name, value, self.choices, None)
        if self.type == "integer":
            number = _as_number(value)
            if self.clamped and self.high and isinstance(number, int) and number > self.high:
                return self.high
            return arguments.whole_number(self.name, number, None, low=self.low, high=self.high)
        if self.type == "boolean":
            return arguments.flag(self.name, _SWITCHES.get(str(value).strip().lower(), value), False)
        if self.type == "array":
            return tuple(filter(None, arguments.strings(self.name, _as_list(value), max_items=_MAX_ITEMS))) or None
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise UsageError(f"{self.name} must be one string.")
        return str(value)

    def _is_blank(self, value: object) -> bool:
        """Models that must fill in every field send an empty string, or spell null out."""
        if not isinstance(value, str):
            return value is None
        return not value.strip() or (self.name != "query" and value.strip().lower() in ("null", "none"))


def accept_all(parameters: Sequence[Parameter], sent: object) -> dict[str, Any]:
    """The arguments that are not left to their defaults. Raises `UsageError`."""
    if not isinstance(sent, Mapping | None):
        raise UsageError("The arguments must be a JSON object.")
    by_name = {name: parameter for parameter in parameters for name in (parameter.name, parameter.alias) if name}
    accepted: dict[str, Any] = {}
    for name, value in (sent or {}).items():
        if name not in by_name:
            known = ", ".join(parameter.name for parameter in parameters)
            raise UsageError(f"There is no argument {one_line(str(name), 40)!r}; there are {known}.")
        parameter = by_name[name]
        if (taken := parameter.accept(value)) is not None and accepted.setdefault(parameter.name, taken) != taken:
            raise UsageError(f"Give {parameter.name} or {parameter.alias}, not both.")
    for parameter in parameters:
        if parameter.required and parameter.name not in accepted:
            raise UsageError(f"{parameter.name} is required.")
    return accepted


def _as_number(value: object) -> object:
    match = _WHOLE_NUMBER.fullmatch(str(value).strip()) if isinstance(value, str | float) else None
    return int(match[1]) if match else value


def _as_list(value: object) -> list[object]:
    """From a list, a list written as JSON, one item, several URLs in one string, or results in place of their URLs."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    items: list[object] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Mapping):
            items.append(_as_item(item))
        elif isinstance(item, str) and item.startswith(("http://", "https://")):
            *leading, last = _BETWEEN_URLS.split(item)
            items += [*(url.rstrip().removesuffix(",") for url in leading), last]
        elif item is not None:
            items.append(item)
    return items


def _as_item(fields: Mapping[str, object]) -> object:
    if fields.keys() == {"name", "description"}:  # A research angle.
        return f"{fields['name']}: {fields['description']}"
    return fields.get("url", fields)
