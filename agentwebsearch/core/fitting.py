"""Finding the budget at which something fits a measure that is not the budget's own, such as bytes or tokens."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_PRECISION = 0.02


def largest_fitting(make: Callable[[int], T], fits: Callable[[T], bool], too_large: int) -> tuple[int, T]:
    """By bisection, about the largest budget below `too_large` whose product fits, and that product; else 1 and its.

    >>> largest_fitting(lambda chars: "潮" * chars, lambda text: len(text.encode()) <= 10, 8)
    (3, '潮潮潮')
    """
    found: tuple[int, T] | None = None
    low, high = 0, too_large
    while high - low > max(1, high * _PRECISION):
        middle = (low + high) // 2
        if fits(made := make(middle)):
            low, found = middle, (middle, made)
        else:
            high = middle
    return found or (1, make(1))
