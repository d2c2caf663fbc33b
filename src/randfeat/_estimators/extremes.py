"""Extreme cells, such as a 99999 among values up to 10, which would wreck a column's scale.

A cell is extreme if a gap parts it from the rest of its column that the column's own tail does not
explain. It is replaced by the nearest ordinary value. Every other cell is left as it is, so a
heavy tail is kept, and a trend goes on well past the training range.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

#: An extreme cell is at least this many times as far from the bulk as the last ordinary one.
_LEAST_RATIO = 4
#: A Pareto tail makes a gap as wide as an extreme cell's with probability e^−7, or 1 in 1,000.
_SURPRISE = 7
#: The tail's weight is estimated from this many cells, and a few imagined from a very heavy one.
_TAIL, _IMAGINED = 30, 3


class ExtremeValueWarning(UserWarning):
    """Some cells lie far from the rest of their column."""


class Naming(NamedTuple):
    """What the user calls a matrix and its columns."""

    matrix: str
    columns: Sequence[str | int]

    def warn(self, x: Any, rows: Array, columns: Array, done: str) -> None:
        """Name the first few of those cells, and say what was done about them."""
        cells = [
            f"{x[i, j]:g} in row {i} of column {self.columns[j]!r}"
            for i, j in zip(rows[:5], columns[:5], strict=True)
        ]
        more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
        message = f"{self.matrix} has extreme values: {', '.join(cells)}{more}. {done}"
        warnings.warn(message, ExtremeValueWarning, stacklevel=2)


class Fences(NamedTuple):
    """For each column, the bounds beyond which a cell is extreme, and its ordinary range."""

    lower: Array
    low: Array
    high: Array
    upper: Array

    @classmethod
    def of(cls, rows: Rows) -> "Fences":
        """Found in those rows."""
        with np.errstate(over="ignore", invalid="ignore"):
            ends = np.array([(*_end(-v[::-1]), *_end(v)) for v in _sorted_columns(rows)])
            low, below, high, above = -ends[:, 0], ends[:, 1], ends[:, 2], ends[:, 3]
            # An end at which the cells pile up, as at 0, tells nothing of what may lie beyond it.
            unknown = np.maximum(below, above) + np.exp(_SURPRISE) * (high == low)
            below, above = (np.where(r, np.maximum(r, high - low), unknown) for r in (below, above))
            return cls(*np.nan_to_num([low - below, low, high, high + above]))

    def find(self, x: Any) -> tuple[Array, Array]:
        """The row and the column of each extreme cell of a dense or CSR matrix."""
        if sparse.issparse(x) and not ((self.lower > 0) | (self.upper < 0)).any():
            x = x.tocoo()
            beyond = (x.data < self.lower[x.col]) | (x.data > self.upper[x.col])
            return x.row[beyond], x.col[beyond]
        cells = []
        for part in row_blocks(*x.shape):
            block = x[part].toarray() if sparse.issparse(x) else x[part]
            beyond = np.flatnonzero((block < self.lower) | (block > self.upper))
            cells.append(part.start * x.shape[1] + beyond)
        return np.divmod(np.concatenate(cells), x.shape[1])

    def mend(self, x: Any, naming: Naming) -> Any:
        """The matrix with its extreme cells in the ordinary range: a copy, if it has any."""
        rows, columns = self.find(x)
        if not len(rows):
            return x
        naming.warn(x, rows, columns, "Each is read as the nearest ordinary value of its column.")
        mended = x.astype(np.float32 if x.dtype == np.float32 else np.float64)
        values = np.clip(np.ravel(x[rows, columns]), self.low[columns], self.high[columns])
        with warnings.catch_warnings(action="ignore", category=sparse.SparseEfficiencyWarning):
            mended[rows, columns] = values
        return mended


def trend_fences(rows: Rows, others: Rows, x: Any, naming: Naming) -> Fences:
    """Fences for a regression's inputs, with its targets as `others`, or the other way round.

    Extreme cells whose rows stand apart in the other variables too follow a trend, and are let in.
    The rows are those of the user's matrix x, in which such cells are named.
    """
    found = Fences.of(rows)
    widened, (row, column) = np.array(found), found.find(rows.x)
    for j in np.unique(column):
        odd = np.isin(rows.index, row[column == j])
        values = Rows.of(rows.x[:, [j]])[rows.index].dense(np.float64)
        if odd.any() and _stand_apart(others, odd, values[odd]):
            low, high = values.min(), values.max()
            margin = (_LEAST_RATIO - 1) * (high - low)
            widened[:, j] = low - margin, low, high, high + margin
    if (kept := (widened != found).any(axis=0)).any():
        row, column = found.find(x)
        done = "They are kept, since the inputs and the target are both unusual in those rows."
        naming.warn(x, row[kept[column]], column[kept[column]], done)
    return Fences(*widened)


def _end(values: Array) -> tuple[float, float]:
    """The last ordinary one of sorted values, and how far beyond it a cell becomes extreme."""
    origin = values[len(values) // 4]
    distances = values[np.searchsorted(values, origin, side="right") :] - origin
    if not (n := len(distances)):
        return origin, 0.0
    # More cells than this are a cluster of their own, and no mistake.
    first = n - min(max(5, n // 25), n // 8)
    gaps = first + np.flatnonzero(distances[first:] > _LEAST_RATIO * distances[first - 1 : -1])
    kept = next((k for k in gaps if distances[k] > _reach(distances[:k])), n)
    return values[kept - n - 1], _reach(distances[:kept]) - distances[kept - 1]


def _reach(distances: Array) -> float:
    """How far the next of these ascending distances may lie, by Hill's estimate of their tail."""
    tail = np.log(distances[-1 - min(_TAIL, len(distances) // 2) :])
    weight = (np.sum(tail - tail[0]) + _IMAGINED) / (len(tail) - 1 + _IMAGINED)
    return distances[-1] * max(_LEAST_RATIO, np.exp(_SURPRISE * weight))


def _sorted_columns(rows: Rows) -> Iterator[Array]:
    if rows.mostly_zero:
        x = rows.x[rows.index].tocsc()
        for stored in np.split(x.data, x.indptr[1:-1]):
            # Once both quartiles are zero, further zeros change nothing.
            zeros = np.zeros(min(len(rows) - len(stored), 4 * len(stored) + 1))
            yield np.sort(np.concatenate([stored, zeros]))
    else:
        width = max(1, 2**24 // len(rows))
        for start in range(0, rows.width, width):
            block = rows.x[:, start : start + width][rows.index]
            for column in (block.toarray() if sparse.issparse(block) else block).T:
                yield np.sort(column.astype(np.float64))


def _stand_apart(rows: Rows, odd: Array, extreme: Array) -> bool:
    """Whether, in some column, all the odd rows lie well outside the range of the others.

    The `extreme` value itself does not count, since a code such as 99999 may fill a whole row.
    """
    low, high = np.array([column[[0, -1]] for column in _sorted_columns(rows[~odd])]).T
    values = rows[odd].dense(np.float64)
    apart = np.abs(values - (low + high) / 2) > high - low
    return bool((apart & (values != extreme)).all(axis=0).any())
