"""Reading JSON in which every field is optional: what is missing or of another type counts as empty."""

import json
from typing import Any

Json = dict[str, Any]


def parse(source: str | bytes) -> object:
    """None unless it is JSON."""
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None


def parse_object(source: str | bytes) -> dict[str, Any] | None:
    """None unless it is a JSON object."""
    value = parse(source)
    return value if isinstance(value, dict) else None


def value_at(value: object, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *path: str) -> str:
    """
    >>> text_at({"error": {"message": "No."}}, "error", "message"), text_at({"error": 7}, "error", "message")
    ('No.', '')
    """
    found = value_at(value, *path)
    return found if isinstance(found, str) else ""


def number_at(value: object, *path: str) -> float | None:
    found = value_at(value, *path)
    is_number = isinstance(found, int | float) and not isinstance(found, bool)
    return found if is_number and abs(found) < 1e18 else None


def list_at(value: object, *path: str) -> list[Any]:
    found = value_at(value, *path)
    return found if isinstance(found, list) else []


def objects_at(value: object, *path: str) -> list[dict[str, Any]]:
    return [item for item in list_at(value, *path) if isinstance(item, dict)]


def without_empty(fields: Json) -> Json:
    """For a request: only the fields that are in use."""
    return {name: value for name, value in fields.items() if value}
