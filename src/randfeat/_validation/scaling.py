"""Statistics of the input columns, and the ways to bring the columns to a common scale.

The scaling "columns" standardises each column, "global" centres the columns and divides all of them
by one number, and "none" leaves them as they are. Missing values are filled here too.
"""

from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._errors import InputError

SCALINGS = ("columns", "global", "none")
#: If a column's mean is over this many standard deviations from zero, float32 keeps fewer than
#: three digits of the column's variation.
_LARGE_OFFSET = 1e4


def is_scaled(scaling: str, gamma: float | str) -> bool:
    """Return whether an estimator with these `scaling` and `gamma` arguments scales its inputs.

    With scaling="auto" it does so only if the bandwidth `gamma` is "auto" too, because a number
    given for gamma refers to the unscaled columns.
    """
    return gamma == "auto" if scaling == "auto" else scaling != "none"


class Columns(NamedTuple):
    """The weighted mean and variance of each input column, and its minimum and maximum."""

    mean: Array
    variance: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, rows: Rows, weights: Array) -> "Columns":
        """Compute each column's statistics in one pass, with a weight for each row.

        The sums for a dense matrix are taken relative to its first row, so that a large offset
        costs no precision.
        """
        origin = rows[:1].dense(np.float64)[0]
        first, second, low, high = np.zeros((4, rows.width))
        shares = weights / weights.sum()
        with np.errstate(over="ignore", invalid="ignore"):
            if rows.mostly_zero:
                x, origin = rows.x[rows.index].astype(np.float64), np.zeros(rows.width)
                first, second = shares @ x, shares @ x.multiply(x)
                low, high = (np.ravel(end(axis=0).toarray()) for end in (x.min, x.max))
            else:
                for part in row_blocks(len(rows), rows.width):
                    x = rows[part].dense(np.float64) - origin
                    first, second = first + shares[part] @ x, second + shares[part] @ x**2
                    low, high = np.minimum(low, x.min(axis=0)), np.maximum(high, x.max(axis=0))
        if not np.isfinite(second).all():
            column = np.argmin(np.isfinite(second))
            raise InputError(
                f"Column {column} of X has values too large to be squared, so its variance cannot "
                "be computed. Correct those values, or divide the column by a large constant."
            )
        variance = np.where(high > low, np.maximum(second - first**2, 0), 0)
        return cls(origin + first, variance, origin + low, origin + high)

    @classmethod
    def of_known(cls, x: Array, weights: Array) -> "Columns":
        """Compute each column's weighted statistics, ignoring its missing values (NaN).

        A column with no known value gets 0 for every statistic.
        """
        statistics = np.zeros((len(cls._fields), x.shape[1]))
        for j, column in enumerate(x.T):
            if len(known := np.flatnonzero(~np.isnan(column) & (weights > 0))):
                statistics[:, j] = np.ravel(cls.of(Rows.of(column[known, None]), weights[known]))
        return cls(*statistics)

    def scaler(self, scaling: str) -> tuple[Array, Array]:
        """Return the centre and spread with which to scale each column: (x − centre) / spread.

        With `scaling` "columns", the spread is a column's standard deviation, or its range if it
        has only two values. With "global", all columns share the root of their mean variance. With
        "none" the spread is 1, and a column is centred only if its offset is so large that float32
        would lose its variation, as with a time stamp.
        """
        if scaling == "none":
            deviation = np.sqrt(np.where(self.variance, self.variance, 1))
            has_large_offset = np.abs(self.mean) > _LARGE_OFFSET * deviation
            return np.where(has_large_offset, self.mean, 0.0), np.ones_like(self.mean)
        if scaling == "global":
            spread = np.full_like(self.mean, np.sqrt(self.variance.mean()))
        else:
            # A column has only two values exactly if its variance meets the Bhatia–Davis bound.
            # Such an indicator is divided by its range: if a rare one were standardised, it would
            # outweigh every other column in the rows where it is set.
            bound = (self.high - self.mean) * (self.mean - self.low)
            indicator = self.variance >= (1 - 1e-6) * bound
            spread = np.where(indicator, self.high - self.low, np.sqrt(self.variance))
        return self.mean, np.where(spread > 0, spread, 1)

    def natural_gamma(self, scaling: str) -> float:
        """Return the γ at which exp(−γ‖x − x′‖²) is 1/e for two rows a typical distance apart.

        That is 1 / (2 · the sum of the columns' variances), after the given `scaling`. The search
        for a bandwidth starts from this value.
        """
        total = np.sum(self.variance / self.scaler(scaling)[1] ** 2)
        return float(1 / (2 * total)) if total > 0 else 1.0


def median_filled(x: Any, rows: Array | slice = slice(None)) -> tuple[Any, Array | None]:
    """Replace each NaN in the matrix `x` by its column's median, taken over `rows` only.

    Returns the filled copy and a boolean mask of the missing values. A sparse matrix, or one
    without NaN, is returned as it is, with None for the mask.
    """
    if not (isinstance(x, np.ndarray) and np.isnan(x.min())):
        return x, None
    filled, is_missing = x.copy(), np.isnan(x)
    for j in np.flatnonzero(is_missing.any(axis=0)):
        known = x[rows, j][~is_missing[rows, j]]
        filled[is_missing[:, j], j] = np.quantile(known, 0.5, method="lower") if len(known) else 0
    return filled, is_missing
