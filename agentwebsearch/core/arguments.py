"""Checks of callers' arguments. `None` means the default; anything wrong is a `UsageError` that names the remedy."""

import math
from collections.abc import Iterable
from typing import TypeVar

from agentwebsearch.errors import UsageError

Choice = TypeVar("Choice", bound=str)
Default = TypeVar("Default")

MAX_TIMEOUT = 86_400


def choice(name: str, value: object, choices: Iterable[Choice], default: Default) -> Choice | Default:
    """One of `choices`, in any letter case and with `-` for `_`."""
    if value is None:
        return default
    by_spelling = {option.replace("-", "_"): option for option in choices}
    found = by_spelling.get(str(value).strip().lower().replace("-", "_"))
    if found is None:
        raise UsageError(f"{name} must be one of {', '.join(by_spelling.values())}; got {_shown(value)}.")
    return found


def whole_number(name: str, value: object, default: Default, *, low: int = 0, high: int | None = None) -> int | Default:
    if value is None:
        return default
    if isinstance(value, bool) or not isinstance(value, int) or value < low or (high is not None and value > high):
        allowed = f"{low} or more" if high is None else f"from {low} to {high}"
        raise UsageError(f"{name} must be a whole number, {allowed}; got {_shown(value)}.")
    return value


def seconds(name: str, value: object, default: Default) -> float | Default:
    if value is None:
        return default
    if isinstance(value, bool) or not isinstance(value, int | float) or math.isnan(value) or value <= 0:
        raise UsageError(f"{name} must be a number of seconds above 0; got {_shown(value)}.")
    return float(min(value, MAX_TIMEOUT))


def flag(name: str, value: object, default: bool) -> bool:
    if value is None:
        return default
    if not isinstance(value, bool):
        raise UsageError(f"{name} must be true or false; got {_shown(value)}.")
    return value


def line(name: str, value: object, *, max_length: int) -> str | None:
    """Text on one line, or None when there is none."""
    if value is None:
        return None
    if not isinstance(value, str):
        raise UsageError(f"{name} must be text; got {_shown(value)}.")
    if len(value) > max_length:
        raise UsageError(f"{name} has {len(value):,} characters; the limit is {max_length:,}.")
    return " ".join(value.split()) or None


def strings(name: str, value: object, *, max_items: int) -> tuple[str, ...]:
    """A list of strings; one string stands for a list of one."""
    if value is None:
        return ()
    items = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)
    if len(items) > max_items:
        raise UsageError(f"{name} has {len(items):,} items; the limit is {max_items:,}.")
    texts = tuple(item.strip() for item in items if isinstance(item, str))
    if len(texts) != len(items):
        raise UsageError(f"{name} must be a string or a list of strings.")
    return texts


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
