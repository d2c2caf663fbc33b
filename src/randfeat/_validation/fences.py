"""Where a column's values lie, and what is done with those that lie far outside.

A column's *bulk* is its median m, and the spread s of the values that differ from m: 1.48 times
their median distance from it, which for a normal law is the standard deviation. A value is
*extreme* if z = (x − m) / s is beyond ±10.

A column is either left as it is, or clipped smoothly by z ↦ z / √(1 + (z/3)²), after Holzmüller,
Grinsztajn and Steinwart (*Better by Default*, 2024). In both cases new values stop at two fences.
All of this is continuous and monotone, so a larger value is never read as a smaller one.
"""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

_EXTREME, _SMOOTH_LIMIT = 10, 3
#: Extreme values stand apart if a gap of this ratio parts them from at least so many others.
_GAP = _OTHERS = 10
#: A fence lies so many times a range's width beyond it, and further if the column has a tail.
_MARGIN, _TAIL_MARGIN = 2, 20
_LARGEST = sys.float_info.max


class Range(NamedTuple):
    """A column's ordinary values run from `low` to `high`, and its fences are the other two.

    Models store these fields by position.
    """

    lower: float
    low: float
    high: float
    upper: float
    #: The column's bulk, if it is clipped smoothly. Otherwise the spread is 0.
    median: float = 0.0
    spread: float = 0.0

    @classmethod
    def around(cls, values: Array, widths: float = _MARGIN) -> "Range":
        """All of those values, with a wide fence at each end."""
        low, high = float(values.min()), float(values.max())
        margin = widths * (high - low)
        return cls(max(low - margin, -_LARGEST), low, high, min(high + margin, _LARGEST))

    @classmethod
    def plain(cls, values: Array, *, has_outliers: bool) -> "Range":
        """For a column that is left as it is. A heavy tail will bring larger values yet."""
        return cls.around(values, _TAIL_MARGIN if has_outliers else _MARGIN)

    @classmethod
    def of(cls, values: Array) -> "Range":
        """Around all values but the extreme ones that stand apart, as a slip or a code does."""
        median, spread = _bulk(values)
        distances = np.abs(values - median)
        if distances.max() <= _EXTREME * spread:
            return cls.around(values)
        ordered = np.sort(distances[distances > 0])
        after_gap = (ordered[1:] / _GAP > ordered[:-1]) & (ordered[1:] > _EXTREME * spread)
        limit = ordered[_OTHERS:][after_gap[_OTHERS - 1 :]].min(initial=np.inf)
        return cls.around(values[distances < limit])

    @classmethod
    def smooth(cls, values: Array) -> "Range | None":
        """The smooth clip of those values, or None if none of them is extreme."""
        median, spread = _bulk(values)
        lower, upper = median - _EXTREME * spread, median + _EXTREME * spread
        if lower <= values.min() and values.max() <= upper:
            return None
        ordinary = values[(lower <= values) & (values <= upper)]
        return cls(lower, float(ordinary.min()), float(ordinary.max()), upper, median, spread)

    def is_outlier(self, values: Array) -> Array:
        return (values < self.lower) | (values > self.upper)

    def is_far(self, values: Array) -> Array:
        """Whether they lie outside the ordinary range by more than half its width."""
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)

    def clip(self, values: Array) -> Array:
        """A smooth clip is shifted so that 0 stays 0, which keeps a sparse column sparse."""
        if not self.spread:
            return np.clip(values, self.lower, self.upper)
        z = (np.clip(np.append(values, 0.0), self.lower, self.upper) - self.median) / self.spread
        smooth = self.spread * z / np.sqrt(1 + (z / _SMOOTH_LIMIT) ** 2)
        return smooth[:-1] - smooth[-1]


class Fences(NamedTuple):
    """The `Range` of every column of a dense or CSR matrix, as an array for each of its fields."""

    lower: Array
    low: Array
    high: Array
    upper: Array
    #: None in older models, which clip no column smoothly.
    median: Array | None = None
    spread: Array | None = None

    @classmethod
    def of(cls, ranges: Iterable[Range]) -> "Fences":
        return cls(*np.array(list(ranges)).T)

    @classmethod
    def of_some(cls, ranges: Mapping[int, Range], width: int) -> "Fences":
        """Fences for those columns, and none for the others."""
        unlimited = Range(-np.inf, -np.inf, np.inf, np.inf)
        return cls.of(ranges.get(column, unlimited) for column in range(width))

    @property
    def is_smooth(self) -> Array:
        return np.zeros(len(self.low), bool) if self.spread is None else self.spread > 0

    def column(self, j: int) -> Range:
        return Range(*(float(field[j]) for field in self if field is not None))

    def widened(self, units: Array) -> "Fences":
        """With each plain fence at least six of the model's units away, as a standard column's is.

        A border pixel has shown little of its range in training, and a constant column none.
        """
        margin = 6 * units * ~self.is_smooth
        lower, upper = self.low - margin, self.high + margin
        return self._replace(
            lower=np.minimum(self.lower, lower), upper=np.maximum(self.upper, upper)
        )

    def is_beyond(self, values: Array, columns: Array | int | slice = slice(None)) -> Array:
        """Whether those values of those columns lie beyond their fences."""
        return (values < self.lower[columns]) | (values > self.upper[columns])

    def find(self, x: Any) -> tuple[Array, Array]:
        """The row and the column of each cell beyond its fences."""
        if sparse.issparse(x) and not ((self.lower > 0) | (self.upper < 0)).any():
            x = x.tocoo()
            beyond = self.is_beyond(x.data, x.col)
            return x.row[beyond], x.col[beyond]
        cells = []
        for part in row_blocks(*x.shape):
            block = x[part].toarray() if sparse.issparse(x) else x[part]
            beyond = np.flatnonzero(self.is_beyond(block))
            cells.append(part.start * x.shape[1] + beyond)
        return np.divmod(np.concatenate(cells), x.shape[1])

    def clip(self, x: Any, found: tuple[Array, Array] | None = None) -> Any:
        """The matrix with its columns clipped: a copy, unless nothing changes.

        `found` is what `find` gave, if that is known.
        """
        rows, columns = self.find(x) if found is None else found
        smooth = np.flatnonzero(self.is_smooth).tolist()
        if not (len(rows) or len(smooth)):
            return x
        clipped = x.astype(np.float32 if x.dtype == np.float32 else np.float64)
        plain = ~np.isin(columns, smooth)
        if len(rows := rows[plain]):
            columns = columns[plain]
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
    """The values of each column, in no particular order."""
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


def _bulk(values: Array) -> tuple[float, float]:
    median = _middle(values)
    distances = np.abs(values[values != median] - median)
    return median, 1.48 * _middle(distances) if len(distances) else 0.0


def _middle(values: Array) -> float:
    """A median that is one of the values."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
