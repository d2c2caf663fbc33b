"""An estimator's extreme inputs, which are clipped, and its wild targets, which are left out."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array
from randfeat._core.design import Rows, design, row_blocks
from randfeat._core.families import FAMILIES
from randfeat._estimators.recipe import Recipe
from randfeat._estimators.scaling import Columns
from randfeat._extremes import Range, most_outliers
from randfeat._seeds import stream
from randfeat._solvers.problem import Problem
from randfeat._solvers.ridge import RidgePath
from randfeat._solvers.validation import alpha_grid

#: The size of the model that asks whether the inputs explain extreme targets.
_ROWS, _FEATURES = 2000, 300


class ExtremeValueWarning(UserWarning):
    """Some cells lie far from the rest of their column."""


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

    def clip(self, x: Any, names: Sequence[str | int]) -> Any:
        """The matrix within the fences: a copy, with a warning, if it has extreme cells."""
        rows, columns = self.find(x)
        if not len(rows):
            return x
        _warn("X", x, rows, columns, names, "Each is clipped at its column's fence.")
        clipped = x.astype(np.float32 if x.dtype == np.float32 else np.float64)
        values = np.clip(np.ravel(x[rows, columns]), self.lower[columns], self.upper[columns])
        with warnings.catch_warnings(action="ignore", category=sparse.SparseEfficiencyWarning):
            clipped[rows, columns] = values
        return clipped


def wild_targets(problem: Problem, x: Any, targets: Array) -> Array:
    """Which of the user's rows have extreme and unexplained targets, with a warning of them.

    They get the weight 0, as in reweighted least squares. More than a few are all kept, and a row
    of k times the median weight counts as k of them.
    """
    fences, wild = Fences.of(Rows.of(problem.targets)), np.zeros(targets.shape, bool)
    sides = 1 * (problem.targets > fences.upper) - (problem.targets < fences.lower)
    counts = problem.weights / np.median(problem.weights)
    for j, side in enumerate(sides.T):
        if 0 < counts[side != 0].sum() <= most_outliers(len(problem)):
            for row in _unexplained(problem, side):
                # The problem's rows are sorted and merged, so the user's are found by their values.
                alike = np.flatnonzero(targets[:, j] == problem.targets[row, j])
                inputs = problem.rows[np.array([row])].dense(np.float64)
                wild[alike, j] |= (Rows.of(x)[alike].dense(np.float64) == inputs).all(axis=1)
    rows, columns = np.nonzero(wild)
    if len(rows):
        done = "The inputs do not explain them, so their rows are left out."
        _warn("y", targets, rows, columns, range(targets.shape[1]), done)
    return np.isin(np.arange(len(targets)), rows)


def _unexplained(problem: Problem, side: Array) -> Array:
    """The rows whose side, 1 above the fences and −1 below, a ridge fit to the others misses.

    It must predict a fifth of that. So large targets stay if their rows resemble each other.
    """
    rng, extreme = stream(0, "wild targets"), np.flatnonzero(side)
    index = np.r_[extreme, rng.permutation(np.flatnonzero(side == 0))[:_ROWS]]
    some, wanted = problem.rows[index], 1.0 * side[index, None]
    mean, variance, _, _ = Columns.of(some, np.ones(len(index)))
    some = replace(some, centre=mean, spread=np.where(variance, np.sqrt(variance), 1))
    features = Recipe(FAMILIES["relu"], 0.5 / some.width).draw_uniform(rng, some.width, _FEATURES)
    path = RidgePath(design(features, some).whole(), wanted, np.ones(len(index)))
    residuals = path.residuals(alpha_grid(path.trace))
    predicted = wanted - residuals[np.sum(residuals**2, axis=(1, 2)).argmin()]
    return extreme[(predicted * wanted)[: len(extreme), 0] < 0.2]


def _warn(
    name: str, x: Any, rows: Array, columns: Array, names: Sequence[str | int], done: str
) -> None:
    """Name the first few of those cells, and say what was done about them."""
    cells = [
        f"{x[i, j]:g} in row {i} of column {names[j]!r}"
        for i, j in zip(rows[:5], columns[:5], strict=True)
    ]
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    message = f"{name} has extreme values: {', '.join(cells)}{more}. {done}"
    warnings.warn(message, ExtremeValueWarning, stacklevel=2)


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
