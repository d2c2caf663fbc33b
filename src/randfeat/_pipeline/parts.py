"""Dividing units of work among jobs."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def share(units: Sequence[_T], index: int, count: int) -> Sequence[_T]:
    """One of `count` consecutive, nearly equal runs of `units`."""
    return units[len(units) * index // count : len(units) * (index + 1) // count]
