"""Finding a model's JSON in whatever a program printed round it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agentwebsearch.core.loose_json import text_at, value_at
from agentwebsearch.errors import Failure
from agentwebsearch.researching.models import Usage, first_fault, without_escapes

Schema = TypeVar("Schema", bound=BaseModel)

MAX_ANSWER_CHARS = 1_000_000

_TEXT_KEYS = ("text", "output", "stdout", "response")
_USAGE_KEYS = ("usage", "usage_metadata", "usageMetadata", "telemetry", "stats")
_FAILED = ("error", "failed", "failure")
_MOST_STARTS = 500
_MOST_WRAPPERS = 4


class InvalidOutput(Failure):
    def __init__(self, reason: str) -> None:
        super().__init__("unrecognized", f"The model's answer is not the JSON that was asked for ({reason}).")


@dataclass(frozen=True, kw_only=True)
class Answer:
    text: str
    usage: Usage | None = None
    searched: bool | None = None
    """None when the program does not tell."""
    error: str | None = None
    """What the program, or a wrapper, gave as the reason for failing."""


def unwrap(printed: str) -> Answer:
    """The model's text from inside any wrappers, with the usage and the error that they report.

    >>> unwrap('Loading...\\n{"response": "Two a day.", "usage": {"total_tokens": 60}}').text
    'Two a day.'
    """
    text, usage = without_escapes(printed), None
    for _ in range(_MOST_WRAPPERS):
        objects = list(objects_in(text))
        if any("answer" in fields or "summary" in fields for fields in objects):
            break
        wrapper = next((fields for fields in reversed(objects) if _inner(fields) or _error(fields)), None)
        if wrapper is None:
            break
        usage = usage or next(filter(None, (usage_in(wrapper.get(key)) for key in _USAGE_KEYS)), None)
        if error := _error(wrapper):
            return Answer(text=text, usage=usage, error=error)
        text = without_escapes(_inner(wrapper))
    return Answer(text=text, usage=usage)


def parse(text: str, schema: type[Schema]) -> Schema:
    """The last object that fits the schema, as a model may think aloud first. Raises `InvalidOutput`."""
    if len(text) > MAX_ANSWER_CHARS:
        raise InvalidOutput(f"it is over the limit of {MAX_ANSWER_CHARS:,} characters")
    faults: dict[int, str] = {}
    for fields in reversed(list(objects_in(text))):
        try:
            return schema.model_validate(fields)
        except ValidationError as error:
            faults.setdefault(len(fields.keys() & schema.model_fields.keys()), first_fault(error))
    raise InvalidOutput(faults[max(faults)] if faults else "it holds no JSON object" if text.strip() else "it is empty")


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects among prose, fences and log lines."""
    decoder = json.JSONDecoder(strict=False)
    text, at = text[:MAX_ANSWER_CHARS], 0
    for _ in range(_MOST_STARTS):
        if (at := text.find("{", at)) < 0:
            return
        try:
            fields, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            at += 1
        else:
            yield fields


def usage_in(figures: object) -> Usage | None:
    """From plain counts, or from the Gemini CLI's `stats`, which has them by model."""
    if not isinstance(figures, dict):
        return None
    models = figures["models"] if isinstance(figures.get("models"), dict) else {}
    usage = _validated({"model": ", ".join(models), **figures})
    if usage.total_tokens is None:
        for model in models.values():
            usage = usage.plus(_validated(value_at(model, "tokens")))
            usage = usage.plus(_validated({"latency_ms": value_at(model, "api", "totalLatencyMs")}))
    return usage if usage != Usage() else None


def _validated(figures: object) -> Usage:
    try:
        return Usage.model_validate(figures)
    except ValidationError:
        return Usage()


def _inner(wrapper: dict[str, Any]) -> str:
    inner = next((wrapper[key] for key in _TEXT_KEYS if wrapper.get(key) and isinstance(wrapper[key], str | dict)), "")
    return inner if isinstance(inner, str) else json.dumps(inner)


def _error(wrapper: dict[str, Any]) -> str | None:
    error = wrapper.get("error") or wrapper.get("errors")
    if error and isinstance(error, list):
        error = error[0]
    if error:
        return " ".join(filter(None, (str(value_at(error, "code") or ""), text_at(error, "message")))) or str(error)
    has_failed = text_at(wrapper, "status").lower() in _FAILED
    return (text_at(wrapper, "message") or "it reported failure") if has_failed else None
