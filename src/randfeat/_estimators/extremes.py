"""Finding, naming and mending the extreme cells of an estimator's inputs and targets."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._extremes import Range, follow_trend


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
    """The `Range` of every column, as an array for each of its four parts."""

    lower: Array
    low: Array
    high: Array
    upper: Array

    @classmethod
    def of(cls, rows: Rows) -> "Fences":
        """Found in those rows."""
        return cls(*np.array([Range.of(column) for column in _columns(rows)]).T)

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
            widened[:, j] = Range.spanning(values)
    if (kept := (widened != found).any(axis=0)).any():
        row, column = found.find(x)
        done = "They are kept, since the inputs and the target are both unusual in those rows."
        naming.warn(x, row[kept[column]], column[kept[column]], done)
    return Fences(*widened)


def _columns(rows: Rows) -> Iterator[Array]:
    """The values of each column, in no particular order."""
    if rows.mostly_zero:
        x = rows.x[rows.index].tocsc()
        for stored in np.split(x.data, x.indptr[1:-1]):
            # Once both quartiles are zero, further zeros change nothing.
            zeros = np.zeros(min(len(rows) - len(stored), 4 * len(stored) + 1))
            yield np.concatenate([stored, zeros])
    else:
        width = max(1, 2**24 // len(rows))
        for start in range(0, rows.width, width):
            block = rows.x[:, start : start + width][rows.index]
            for column in (block.toarray() if sparse.issparse(block) else block).T:
                yield column.astype(np.float64)


def _stand_apart(rows: Rows, odd: Array, extreme: Array) -> bool:
    """Whether the odd rows, which have those extreme cells elsewhere, stand apart here too."""
    low, high = np.array([(column.min(), column.max()) for column in _columns(rows[~odd])]).T
    return follow_trend(extreme, rows[odd].dense(np.float64), low, high)
