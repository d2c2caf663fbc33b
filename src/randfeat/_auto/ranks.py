"""Columns moved halfway to their ranks, which spreads out a crowd and draws in a long tail."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows

KNOTS = 33


class Ranks(NamedTuple):
    """For each column, a piecewise linear map from its quantiles to their ranks."""

    knots: Array  # (columns, KNOTS)
    #: With the column's mean and range of a uniform law of its variance. All 0 if it is left alone.
    levels: Array

    @classmethod
    def of(cls, x: Array) -> "Ranks":
        """Found in the rows x. A column with two values is left alone."""
        ordered = np.sort(x.T, axis=1)
        knots = ordered[:, np.linspace(0, len(x) - 1, KNOTS).round().astype(np.intp)]
        levels = np.zeros_like(knots)
        for j in np.flatnonzero(np.count_nonzero(np.diff(ordered), axis=1) > 1):
            below, up_to = (np.searchsorted(ordered[j], knots[j], s) for s in ("left", "right"))
            levels[j] = ((below + up_to) / len(x) - 1) * np.sqrt(3) * ordered[j].std()
        return cls(knots, levels)

    def applied_to(self, rows: Rows) -> Rows:
        return _RankedRows(rows.x, rows.index, rows.centre, rows.spread, self)


@dataclass(frozen=True)
class _RankedRows(Rows):
    ranks: Ranks

    @property
    def mostly_zero(self) -> bool:
        return False

    def dense(self, dtype: Any = np.float32) -> Array:
        block, (knots, levels) = super().dense(dtype), self.ranks
        for j in np.flatnonzero(levels.any(axis=1)):
            block[:, j] = (block[:, j] + np.interp(block[:, j], knots[j], levels[j])) / 2
        return block
