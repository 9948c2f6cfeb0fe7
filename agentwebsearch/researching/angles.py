"""Angles as callers give them: in code, on a command line or in a file."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from agentwebsearch.core.home import with_home_expanded
from agentwebsearch.core.text import decode
from agentwebsearch.errors import UsageError
from agentwebsearch.researching.models import MAX_ANGLES, ResearchAngle, first_fault

FACTS = ResearchAngle(name="Current facts", description="Establish the present facts, from primary sources.")
QUALITY = ResearchAngle(name="Evidence quality", description="Weigh the evidence: its conflicts, gaps and caveats.")
PRACTICE = ResearchAngle(name="Practical implications", description="Work out what this means for decisions.")
DEFAULT_ANGLES = (FACTS, QUALITY, PRACTICE)

MAX_FILE_BYTES = 1_000_000

# The colon of `https://` or `std::vector` divides nothing.
_DIVIDER = re.compile(r"(?<!:):(?!//|:)|：")
_FILE_SHAPE = 'a JSON list of {"name": ..., "description": ...}, bare or under "angles"'


def checked_angles(value: object) -> list[ResearchAngle]:
    """From `ResearchAngle`s, mappings or texts like "name: description". A name alone describes itself.

    >>> checked_angles(["Cost: fares and tolls", {"name": "Safety"}])[1]
    ResearchAngle(name='Safety', description='Safety')
    """
    if value is None:
        return []
    is_one = isinstance(value, str | bytes | Mapping | ResearchAngle) or not isinstance(value, Iterable)
    items = list(value) if isinstance(value, Iterable) and not is_one else [value]
    if len(items) > MAX_ANGLES:
        raise UsageError(f"angles has {len(items):,} items; the limit is {MAX_ANGLES}.")
    return [_angle(item, number) for number, item in enumerate(items, 1)]


def read_angle_file(path: Path) -> list[ResearchAngle]:
    try:
        with with_home_expanded(path).open("rb") as file:
            body = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The angle file {path} cannot be read: {error.strerror}.") from None
    if len(body) > MAX_FILE_BYTES:
        raise UsageError(f"The angle file {path} is over the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        data = json.loads(decode(body), strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The angle file {path} is not JSON ({error}); it must hold {_FILE_SHAPE}.") from None
    items = _with_plain_keys(data).get("angles") if isinstance(data, dict) else data
    if not isinstance(items, list):
        raise UsageError(f"The angle file {path} must hold {_FILE_SHAPE}.")
    try:
        return checked_angles(items)
    except UsageError as error:
        raise UsageError(f"In {path}: {error}") from None


def _angle(item: object, number: int) -> ResearchAngle:
    if isinstance(item, ResearchAngle):
        return item
    if isinstance(item, str):
        item = dict(zip(("name", "description"), _DIVIDER.split(item, maxsplit=1), strict=False))
    if not isinstance(item, Mapping):
        raise UsageError(f'angle {number} must be "name: description", or have a name and a description.')
    fields = _with_plain_keys(item)
    if "description" not in fields and (unknown := sorted(fields.keys() - {"name"})):
        raise UsageError(f"angle {number} has {unknown[0]!r} but no 'description'; its keys are name and description.")
    if not str(fields.get("description") or "").strip():
        fields["description"] = fields.get("name")
    try:
        return ResearchAngle.model_validate(fields)
    except ValidationError as error:
        raise UsageError(f'angle {number} is wrong ({first_fault(error)}); write "name: description".') from None


def _with_plain_keys(fields: Mapping[object, object]) -> dict[str, object]:
    return {str(key).strip().lower(): value for key, value in fields.items()}
