"""Dividing work among jobs."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def parts(count: int) -> list[str]:
    """The names of so many parts, such as "2of3"."""
    return [f"{number}of{count}" for number in range(1, count + 1)]


def share(units: Sequence[_T], part: str) -> Sequence[_T]:
    """The units of one part. The parts are consecutive and nearly equal."""
    number, count = map(int, part.split("of"))
    return units[len(units) * (number - 1) // count : len(units) * number // count]
