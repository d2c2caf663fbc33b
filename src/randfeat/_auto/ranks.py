"""The rank transform that some models in `features="auto"` apply to their inputs.

Each value is replaced by the mean of itself and its rank, scaled to its column's spread. This
spreads out crowded values and draws in a long tail. Unlike a pure quantile transform, it does not
go flat beyond the training range.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows

#: The number of quantiles stored for each column, which make 32 segments. Saved models depend on
#: it.
KNOTS = 33


class Ranks(NamedTuple):
    """For each input column, a piecewise linear map from its values to their scaled ranks."""

    knots: Array  # (columns, KNOTS)
    #: The rank at each knot, scaled so that the ranks have mean 0 and the column's variance. All
    #: are 0 for a column that is not transformed.
    levels: Array

    @classmethod
    def of(cls, x: Array) -> "Ranks":
        """Fit a piecewise linear map from each column's values in `x` to their ranks in the column.

        The ranks are scaled to have mean 0 and the column's variance. A column with fewer than
        three distinct values is left untransformed.
        """
        ordered = np.sort(x.T, axis=1)
        knots = ordered[:, np.linspace(0, len(x) - 1, KNOTS).round().astype(np.intp)]
        levels = np.zeros_like(knots)
        for j in np.flatnonzero(np.count_nonzero(np.diff(ordered), axis=1) > 1):
            below, up_to = (np.searchsorted(ordered[j], knots[j], s) for s in ("left", "right"))
            levels[j] = ((below + up_to) / len(x) - 1) * np.sqrt(3) * ordered[j].std()
        return cls(knots, levels)

    def applied_to(self, rows: Rows) -> Rows:
        """Return a lazy view of `rows` in which each value is averaged with its rank in its column.

        The ranks are those of the training data, scaled to the column's variance. This shortens
        long tails and spreads out crowded values.
        """
        return _RankedRows(rows.x, rows.index, rows.centre, rows.spread, self)


@dataclass(frozen=True)
class _RankedRows(Rows):
    """Input rows whose values are averaged with their scaled ranks whenever they are read."""

    ranks: Ranks

    @property
    def mostly_zero(self) -> bool:
        return False

    def dense(self, dtype: Any = np.float32) -> Array:
        block, (knots, levels) = super().dense(dtype), self.ranks
        for j in np.flatnonzero(levels.any(axis=1)):
            block[:, j] = (block[:, j] + np.interp(block[:, j], knots[j], levels[j])) / 2
        return block
