"""Quantities, dates, times and versions as values, and whether two of them agree."""

import math
from dataclasses import dataclass
from typing import Literal

Relation = Literal["same", "conflict", "unrelated"]

DateParts = tuple[int | None, int | None, int | None]

_CONVERSION_TOLERANCE = 0.03
_ROUGH_TOLERANCE = 0.1
_YEARS = range(1000, 2200)


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """`ends` is one value, or the two of a range, in the base unit of its `kind`."""

    kind: str
    ends: tuple[float, ...]
    bound: str | None = None
    """`about`, `over` or `under`."""
    unit: float = 1.0
    """The size of what it was written in: 1,000 for kilometres, and for thousands."""
    step: float = 1.0
    """What its last digit is worth."""
    is_label: bool = False
    """It numbers a thing, as in "Line 5", and measures nothing."""

    @property
    def year(self) -> int | None:
        value = self.ends[0]
        is_plain = self.kind == "count" and len(self.ends) == 1 and not self.bound and float(value).is_integer()
        return int(value) if is_plain and int(value) in _YEARS else None

    @property
    def span(self) -> tuple[float, float]:
        """The values that it leaves possible."""
        low, high = min(self.ends), max(self.ends)
        if self.bound == "about":
            return low - abs(low) * _ROUGH_TOLERANCE, high + abs(high) * _ROUGH_TOLERANCE
        return -math.inf if self.bound == "under" else low, math.inf if self.bound == "over" else high


@dataclass(frozen=True)
class Date:
    """Year, month and day, as far as given. 01/02/2024 has two readings."""

    readings: tuple[DateParts, ...]


@dataclass(frozen=True)
class Version:
    parts: tuple[int, ...]


Figure = Quantity | Date | Version


def slot(figure: Figure) -> str:
    """Figures of one slot are compared with each other, wherever they stand in their sentences."""
    if isinstance(figure, Version) or (isinstance(figure, Quantity) and figure.is_label):
        return "name"
    return "date" if isinstance(figure, Date) or figure.year else figure.kind


def compare_figures(first: Figure, second: Figure) -> Relation:
    """`unrelated` when both could hold although they differ, or when they cannot be compared."""
    if isinstance(first, Quantity) and isinstance(second, Quantity):
        return _compare_quantities(first, second)
    if (first_dates := _as_dates(first)) and (second_dates := _as_dates(second)):
        return _compare_dates(first_dates, second_dates)
    if (first_parts := _as_version(first)) and (second_parts := _as_version(second)):
        if any(one != other for one, other in zip(first_parts, second_parts, strict=False)):
            return "conflict"
        common = min(len(first_parts), len(second_parts))
        return "unrelated" if any((*first_parts[common:], *second_parts[common:])) else "same"
    return "unrelated"


def _compare_quantities(first: Quantity, second: Quantity) -> Relation:
    if first.kind != second.kind:
        return "unrelated"
    converted = first.unit != second.unit
    same_shape = len(first.ends) == len(second.ends) and (
        first.bound == second.bound or {first.bound, second.bound} == {None, "about"}
    )
    if same_shape:
        tolerance = _CONVERSION_TOLERANCE if converted and first.kind != "count" else 1e-12
        pairs = list(zip(first.ends, second.ends, strict=True))
        if all(math.isclose(one, other, rel_tol=tolerance) for one, other in pairs):
            return "same"
        if converted and all(abs(one - other) < max(first.step, second.step) / 2 for one, other in pairs):
            return "unrelated"  # One may be the other, rounded.
        if "about" not in (first.bound, second.bound) or first.year or second.year:
            return "conflict"
    overlap = max(first.span[0], second.span[0]) <= min(first.span[1], second.span[1])
    opposed = {first.bound, second.bound} == {"over", "under"} and first.ends == second.ends
    return "unrelated" if overlap and not opposed else "conflict"


def _compare_dates(first: tuple[DateParts, ...], second: tuple[DateParts, ...]) -> Relation:
    if first == second:
        return "same"

    def fit(one: DateParts, other: DateParts) -> bool:
        return all(a is None or b is None or a == b for a, b in zip(one, other, strict=True))

    return "unrelated" if any(fit(one, other) for one in first for other in second) else "conflict"


def _as_dates(figure: Figure) -> tuple[DateParts, ...]:
    if isinstance(figure, Quantity) and figure.year:
        return ((figure.year, None, None),)
    return figure.readings if isinstance(figure, Date) else ()


def _as_version(figure: Figure) -> tuple[int, ...]:
    if isinstance(figure, Quantity) and figure.kind == "count" and len(figure.ends) == 1 and not figure.bound:
        return tuple(int(part) for part in f"{abs(figure.ends[0]):f}".rstrip("0").split(".") if part)
    return figure.parts if isinstance(figure, Version) else ()
