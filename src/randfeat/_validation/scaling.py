"""Ways to bring the input columns to a common scale."""

from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._errors import InputError

SCALINGS = ("columns", "global", "none")
#: With an offset of more standard deviations than this, float32 keeps under three of their digits.
_LARGE_OFFSET = 1e4


def is_scaled(scaling: str, gamma: float | str) -> bool:
    """Whether those arguments scale the columns. A given gamma refers to them as they are."""
    return gamma == "auto" if scaling == "auto" else scaling != "none"


class Columns(NamedTuple):
    """Weighted statistics of each column."""

    mean: Array
    variance: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, rows: Rows, weights: Array) -> "Columns":
        """One pass, in blocks. Sums are about the first row, so that an offset costs no digits."""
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
            raise InputError(f"Column {column} of X has values too large to be squared.")
        variance = np.where(high > low, np.maximum(second - first**2, 0), 0)
        return cls(origin + first, variance, origin + low, origin + high)

    @classmethod
    def of_known(cls, x: Array, weights: Array) -> "Columns":
        """The same for a matrix with NaN, from each column's other values. An empty one has 0."""
        statistics = np.zeros((len(cls._fields), x.shape[1]))
        for j, column in enumerate(x.T):
            if len(known := np.flatnonzero(~np.isnan(column) & (weights > 0))):
                statistics[:, j] = np.ravel(cls.of(Rows.of(column[known, None]), weights[known]))
        return cls(*statistics)

    def scaler(self, scaling: str) -> tuple[Array, Array]:
        """The centre and the spread of (x − centre) / spread.

        Even "none" centres a column whose offset would take its digits, such as a time stamp.
        """
        if scaling == "none":
            is_lost = np.abs(self.mean) > _LARGE_OFFSET * np.sqrt(
                np.where(self.variance, self.variance, 1)
            )
            return np.where(is_lost, self.mean, 0.0), np.ones_like(self.mean)
        if scaling == "global":
            spread = np.full_like(self.mean, np.sqrt(self.variance.mean()))
        else:
            # A column has two values just when its variance meets the Bhatia–Davis bound.
            # Standardised, a rare indicator would outweigh every other column where it is set.
            bound = (self.high - self.mean) * (self.mean - self.low)
            indicator = self.variance >= (1 - 1e-6) * bound
            spread = np.where(indicator, self.high - self.low, np.sqrt(self.variance))
        return self.mean, np.where(spread > 0, spread, 1)

    def natural_gamma(self, scaling: str) -> float:
        """The bandwidth at which the Gaussian kernel of two typical rows is 1/e."""
        total = np.sum(self.variance / self.scaler(scaling)[1] ** 2)
        return float(1 / (2 * total)) if total > 0 else 1.0


def median_filled(x: Any, rows: Array | slice = slice(None)) -> tuple[Any, Array | None]:
    """The matrix with each NaN replaced by its column's median in those `rows`, and a mask of NaN.

    A matrix without NaN is returned as it is, with None for the mask.
    """
    if not (isinstance(x, np.ndarray) and np.isnan(x.min())):
        return x, None
    filled, is_missing = x.copy(), np.isnan(x)
    for j in np.flatnonzero(is_missing.any(axis=0)):
        known = x[rows, j][~is_missing[rows, j]]
        filled[is_missing[:, j], j] = np.quantile(known, 0.5, method="lower") if len(known) else 0
    return filled, is_missing
