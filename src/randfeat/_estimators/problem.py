"""Training data as the solvers see it, and the samples of it on which settings are chosen."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows

FOLDS = 4
#: Inputs of up to this many rows and entries are put in a canonical order.
_SORTED_ROWS, _SORTED_ENTRIES = 5000, 2**22
#: If a row occurs more often than this, the data are discrete and new rows will be repeats too.
_FEW_COPIES = 5


@dataclass(frozen=True)
class Problem:
    """Rows, their targets (rows, outputs) and their positive weights."""

    rows: Rows
    targets: Array
    weights: Array
    #: Each row's class; zero throughout in regression.
    strata: Array

    @classmethod
    def of(cls, x: Any, targets: Array, weights: Array, strata: Array) -> "Problem":
        problem = cls(Rows.of(x), targets, weights, strata)
        if not weights.all():
            problem = problem[np.flatnonzero(weights)]
        small = len(problem) <= _SORTED_ROWS and len(problem) * x.shape[1] <= _SORTED_ENTRIES
        return problem._canonical() if small else problem

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Array) -> "Problem":
        return Problem(
            self.rows[index], self.targets[index], self.weights[index], self.strata[index]
        )

    def scaled(self, centre: Array, spread: Array) -> Self:
        return replace(self, rows=replace(self.rows, centre=centre, spread=spread))

    def sample(self, rng: np.random.Generator, size: int) -> "Problem":
        """About `size` rows. Rare classes get more than their share, at a lower weight."""
        if len(self) <= size:
            return self
        counts = np.maximum(np.bincount(self.strata), 1)
        chances = np.clip(size / (10 * len(counts) * counts), size / len(self), 1)[self.strata]
        index = np.flatnonzero(rng.random(len(self)) < chances)
        weights = self.weights[index] * size / len(self) / chances[index]
        return replace(self[index], weights=weights)

    def folds(self, rng: np.random.Generator) -> Array:
        """Each row's fold. Every class is dealt out evenly."""
        folds = np.empty(len(self), np.intp)
        folds[np.lexsort((rng.random(len(self)), self.strata))] = np.arange(len(self)) % FOLDS
        return folds

    def explained(self, residuals: Array, where: Array) -> Array:
        """R² of the targets, given the residuals (..., rows, outputs) of the rows `where`."""
        shares = self.weights / self.weights.sum()
        variance = shares @ np.sum((self.targets - shares @ self.targets) ** 2, axis=1)
        error = np.sum(np.square(residuals), axis=-1) @ shares[where] / shares[where].sum()
        return 1 - error / (variance or 1)

    def _canonical(self) -> "Problem":
        """The rows sorted, and stray copies merged into one heavier row.

        The model then depends neither on the rows' order nor on whether a row is repeated or
        weighted, and a copy cannot vouch for its original in validation.
        """
        x = self.rows.dense(np.float64)
        table = np.ascontiguousarray(np.hstack([x, self.targets]) + 0.0)  # −0 becomes 0
        # Compared as bytes, since np.unique(axis=0) is very slow on wide rows.
        keys = table.view(np.dtype((np.void, table.strides[0]))).ravel()
        _, first, group, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        if counts.max() > _FEW_COPIES:
            index = np.lexsort((self.weights, group))
            weights = self.weights[index]
        else:
            index, weights = first, np.bincount(group, self.weights)
        return Problem(Rows.of(x[index]), self.targets[index], weights, self.strata[index])
