"""The usual range of each input column, and the clipping of values that lie far outside it.

A column's *fences* are a lower and an upper limit beyond which a value counts as an outlier, as in
Tukey's box plot. Ours lie much further out than his.

The functions here rely on robust statistics: a column's median m, and its *robust spread* s, which
is 1.48 times the median distance from m of the values that differ from m. For normal data, s is the
standard deviation. A training value is an outlier if z = (x − m) / s is beyond ±10.

A column is either left as it is, or clipped smoothly by z ↦ z / √(1 + (z/3)²), after Holzmüller,
Grinsztajn and Steinwart (*Better by Default*, 2024). In both cases, new values are clipped at the
fences. All of this is continuous and monotone, so a larger value is never read as a smaller one.
The module `outliers` decides which columns are clipped smoothly.
"""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

#: A value is an outlier beyond `_OUTLIER_SPREADS` robust spreads from the median. The smooth clip
#: levels off at `_SMOOTH_LIMIT` robust spreads, as in Holzmüller et al.
_OUTLIER_SPREADS, _SMOOTH_LIMIT = 10, 3
#: An outlier is isolated if it is over `_JUMP` times as far from the median as the next nearer
#: value. At least `_NEARER_VALUES` values must lie nearer, since a few values often differ that
#: much.
_JUMP, _NEARER_VALUES = 10, 10
#: A fence lies this many widths of the training range beyond that range, so that a model can still
#: extrapolate a trend. The larger margin is for a column with a heavy tail.
_MARGIN, _TAIL_MARGIN = 2, 20
_LARGEST = sys.float_info.max


class Range(NamedTuple):
    """The range of one column's ordinary values, and the limits at which the column is clipped.

    The ordinary training values run from `low` to `high`. `lower` and `upper` are the fences: a
    value beyond them is an outlier. Saved models store these fields by position, so their order
    must not change.
    """

    lower: float
    low: float
    high: float
    upper: float
    #: The column's median and robust spread if it is clipped smoothly. Otherwise the spread is 0.
    median: float = 0.0
    spread: float = 0.0

    @classmethod
    def around(cls, values: Array, widths: float = _MARGIN) -> "Range":
        """Return a `Range` from the minimum to the maximum of `values`, with limits for clipping.

        Each limit lies `widths` times (maximum − minimum) beyond its end of the range.
        """
        low, high = float(values.min()), float(values.max())
        margin = widths * (high - low)
        return cls(max(low - margin, -_LARGEST), low, high, min(high + margin, _LARGEST))

    @classmethod
    def plain(cls, values: Array, *, has_outliers: bool) -> "Range":
        """Return clipping limits for a column that leave all its training `values` unclipped.

        They lie 2 times (maximum − minimum) beyond the training values, so only new data can reach
        them. If the column `has_outliers` the factor is 20, since a heavy tail will bring larger
        values.
        """
        return cls.around(values, _TAIL_MARGIN if has_outliers else _MARGIN)

    @classmethod
    def of(cls, values: Array) -> "Range":
        """Return the range of a column's `values` without the isolated outliers among them.

        An outlier is isolated if the sorted distances from the median jump more than tenfold before
        it, as they do at a typing error or at a code such as 9999. A long tail has no such jump,
        and so stays inside the range.
        """
        median, spread = _median_and_spread(values)
        distances = np.abs(values - median)
        if distances.max() <= _OUTLIER_SPREADS * spread:
            return cls.around(values)
        ordered = np.sort(distances[distances > 0])
        # Entry i says whether ordered[i + 1] is an outlier that lies far beyond ordered[i].
        is_jump = (ordered[1:] / _JUMP > ordered[:-1]) & (ordered[1:] > _OUTLIER_SPREADS * spread)
        limit = ordered[_NEARER_VALUES:][is_jump[_NEARER_VALUES - 1 :]].min(initial=np.inf)
        return cls.around(values[distances < limit])

    @classmethod
    def smooth(cls, values: Array) -> "Range | None":
        """Return the parameters for softly clipping a column's outliers, or None if it has none.

        An outlier is one of the `values` that lies over 10 robust standard deviations from their
        median. The result holds that median and deviation, with which `clip` shrinks large values.
        """
        median, spread = _median_and_spread(values)
        lower, upper = median - _OUTLIER_SPREADS * spread, median + _OUTLIER_SPREADS * spread
        if lower <= values.min() and values.max() <= upper:
            return None
        ordinary = values[(lower <= values) & (values <= upper)]
        return cls(lower, float(ordinary.min()), float(ordinary.max()), upper, median, spread)

    def is_outlier(self, values: Array) -> Array:
        return (values < self.lower) | (values > self.upper)

    def is_far(self, values: Array) -> Array:
        """Return whether each value lies far outside the column's ordinary training range.

        That range is [`low`, `high`], and far means beyond either end by over half its width.
        """
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)

    def clip(self, values: Array) -> Array:
        """Clip a column's `values` to [lower, upper], and then squash them if `spread` is not 0.

        The squashing is z ↦ z / √(1 + (z/3)²), where z = (value − median) / spread, and `spread` is
        a robust standard deviation. Its result is in the column's units, and is shifted so that 0
        stays 0, which keeps a sparse column sparse.
        """
        if not self.spread:
            return np.clip(values, self.lower, self.upper)
        z = (np.clip(np.append(values, 0.0), self.lower, self.upper) - self.median) / self.spread
        smooth = self.spread * z / np.sqrt(1 + (z / _SMOOTH_LIMIT) ** 2)
        return smooth[:-1] - smooth[-1]


class Fences(NamedTuple):
    """The limits at which outliers are clipped in each column of a dense or CSR matrix.

    Each field is an array with one entry for each column. A column's ordinary values run from `low`
    to `high`. A value below `lower` or above `upper` is an outlier, and is clipped. `Range` holds
    the same fields for a single column.
    """

    lower: Array
    low: Array
    high: Array
    upper: Array
    #: `median` and `spread` are None in models saved by older versions, which have no smooth clip.
    median: Array | None = None
    spread: Array | None = None

    @classmethod
    def of(cls, ranges: Iterable[Range]) -> "Fences":
        return cls(*np.array(list(ranges)).T)

    @classmethod
    def of_some(cls, ranges: Mapping[int, Range], width: int) -> "Fences":
        """Build clipping limits for a matrix of `width` columns, of which only some are clipped.

        `ranges` maps the number of each clipped column to its limits. The others get infinite
        limits.
        """
        unlimited = Range(-np.inf, -np.inf, np.inf, np.inf)
        return cls.of(ranges.get(column, unlimited) for column in range(width))

    @property
    def is_smooth(self) -> Array:
        return np.zeros(len(self.low), bool) if self.spread is None else self.spread > 0

    def column(self, j: int) -> Range:
        return Range(*(float(field[j]) for field in self if field is not None))

    def widened(self, units: Array) -> "Fences":
        """Return clipping limits at least 6 · `units` outside each column's training range.

        `units` has the number by which the model divides each column, such as its standard
        deviation. This avoids clipping new values in a column that barely varied in training, such
        as a pixel at an image's border. Columns whose outliers are squashed smoothly keep their
        limits.
        """
        margin = 6 * units * ~self.is_smooth
        lower, upper = self.low - margin, self.high + margin
        return self._replace(
            lower=np.minimum(self.lower, lower), upper=np.maximum(self.upper, upper)
        )

    def is_beyond(self, values: Array, columns: Array | int | slice = slice(None)) -> Array:
        """Return whether each value lies outside the clipping limits of its column.

        `columns` says which column each value belongs to. By default `values` holds whole rows.
        """
        return (values < self.lower[columns]) | (values > self.upper[columns])

    def find(self, x: Any) -> tuple[Array, Array]:
        """Return the row and column numbers of the values in `x` beyond the clipping limits."""
        if sparse.issparse(x) and not ((self.lower > 0) | (self.upper < 0)).any():
            x = x.tocoo()
            beyond = self.is_beyond(x.data, x.col)
            return x.row[beyond], x.col[beyond]
        positions = []
        for part in row_blocks(*x.shape):
            block = x[part].toarray() if sparse.issparse(x) else x[part]
            beyond = np.flatnonzero(self.is_beyond(block))
            positions.append(part.start * x.shape[1] + beyond)
        return np.divmod(np.concatenate(positions), x.shape[1])

    def clip(self, x: Any, found: tuple[Array, Array] | None = None) -> Any:
        """Return a copy of the matrix `x` with its columns clipped, or `x` if nothing changes.

        `found` may hold the result of `self.find(x)`, to save searching for the outliers again.
        """
        rows, columns = self.find(x) if found is None else found
        smooth = np.flatnonzero(self.is_smooth).tolist()
        if not (len(rows) or len(smooth)):
            return x
        clipped = x.astype(np.float32 if x.dtype == np.float32 else np.float64)
        plain = ~np.isin(columns, smooth)
        rows, columns = rows[plain], columns[plain]
        if len(rows):
            values = np.clip(np.ravel(x[rows, columns]), self.lower[columns], self.upper[columns])
            with warnings.catch_warnings(action="ignore", category=sparse.SparseEfficiencyWarning):
                clipped[rows, columns] = values
        if sparse.issparse(x):
            clipped = clipped.tocsc()
            for j in smooth:
                stored = clipped.data[clipped.indptr[j] : clipped.indptr[j + 1]]
                stored[:] = self.column(j).clip(stored)
            return clipped.tocsr()
        for j in smooth:
            clipped[:, j] = self.column(j).clip(clipped[:, j])
        return clipped


def columns_of(rows: Rows) -> Iterator[Array]:
    """Yield the values of each column of `rows`, unscaled and in no particular order.

    For a very sparse matrix, only enough zeros are included to give the right median.
    """
    if rows.mostly_zero:
        x = rows.x[rows.index].tocsc()
        for stored in np.split(x.data, x.indptr[1:-1]):
            # Once the median is zero, further zeros change nothing.
            zeros = np.zeros(min(len(rows) - len(stored), len(stored) + 1))
            yield np.concatenate([stored, zeros])
    else:
        width = max(1, 2**24 // len(rows))
        for start in range(0, rows.width, width):
            block = rows.x[:, start : start + width][rows.index]
            for column in (block.toarray() if sparse.issparse(block) else block).T:
                yield column.astype(np.float64)


def _median_and_spread(values: Array) -> tuple[float, float]:
    """Return the median of `values` and a robust estimate of their standard deviation.

    The estimate is 1.48 times the median absolute deviation. Values equal to the median are left
    out of it, or a mostly zero column would get a spread of 0.
    """
    median = _upper_median(values)
    distances = np.abs(values[values != median] - median)
    return median, 1.48 * _upper_median(distances) if len(distances) else 0.0


def _upper_median(values: Array) -> float:
    """Return the median, taking the upper of the two middle values if their number is even."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
