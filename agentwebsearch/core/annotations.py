"""Markers for `Annotated` that tell agent frameworks what to show a model. They speak pydantic's protocol, which
those frameworks use to make schemas of signatures, without importing pydantic."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class _Unchecked:
    """Leaves the value to our own checks, whose messages name the remedy."""

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> dict[str, Any]:
        return {"type": "any"}


class ShownAs(_Unchecked):
    """The parameter has this JSON schema."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = dict(schema)

    def __get_pydantic_json_schema__(self, core_schema: object, handler: object) -> dict[str, Any]:
        return copy.deepcopy(self.schema)

    def __repr__(self) -> str:
        return f"ShownAs({self.schema})"


@dataclass(frozen=True)
class NotForModels(_Unchecked):
    """The parameter takes a Python object, so it is left out of schemas."""

    def __get_pydantic_json_schema__(self, core_schema: object, handler: object) -> dict[str, Any]:
        from pydantic_core import PydanticOmit

        raise PydanticOmit
