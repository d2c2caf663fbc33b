"""Training data as the solvers see it, and the samples of it on which settings are chosen."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from randfeat._copies import originals
from randfeat._core.backend import Array
from randfeat._core.design import Rows

FOLDS = 4
#: Inputs of up to this many rows and entries are put in a canonical order.
_SORTED_ROWS, _SORTED_ENTRIES = 5000, 2**22
#: Rows are merged for training up to this many copies. Heavier rows would unsettle SGD.
_FEW_COPIES = 5
#: With fewer rows than this, nothing can be validated.
_LEAST_ROWS = 4
#: In a validation score, no row weighs more than the last of so many heaviest rows.
_HEAVIEST = 10

#: The rows that a model is fitted to, and the rows that validate it.
Split = tuple[Array, Array]


@dataclass(frozen=True)
class Problem:
    """Rows, their targets (rows, outputs) and their positive weights."""

    rows: Rows
    targets: Array
    weights: Array
    #: Each row's class; zero throughout in regression.
    strata: Array
    #: Each row's group or the rank of its time, if validation must keep those together.
    groups: Array | None = None
    #: Whether the groups are times, so that only the latest may be held out.
    in_time: bool = False

    @classmethod
    def of(
        cls,
        x: Any,
        targets: Array,
        weights: Array,
        strata: Array,
        groups: Array | None = None,
        in_time: bool = False,
    ) -> "Problem":
        problem = cls(Rows.of(x), targets, weights, strata, groups, in_time)
        if not weights.all():
            problem = problem[np.flatnonzero(weights)]
        small = len(problem) <= _SORTED_ROWS and len(problem) * x.shape[1] <= _SORTED_ENTRIES
        return problem._canonical() if small else problem

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Array) -> "Problem":
        parts = self.rows[index], self.targets[index], self.weights[index], self.strata[index]
        return Problem(*parts, None if self.groups is None else self.groups[index], self.in_time)

    @property
    def can_validate(self) -> bool:
        return len(self) >= _LEAST_ROWS and (self.groups is None or np.ptp(self.groups) > 0)

    @property
    def is_short(self) -> bool:
        """Whether the rows are so few that some columns may match the targets by chance."""
        return len(self) < 10 * self.rows.width

    @cached_property
    def validation_weights(self) -> Array:
        """The weights, winsorised so that no single row decides a setting."""
        return np.minimum(self.weights, np.sort(self.weights)[-1 - min(_HEAVIEST, len(self) // 20)])

    def without_copies(self) -> "Problem":
        """Each row and its copies as one row of their summed weight, so none validates another."""
        found = originals(lambda some: self.rows.x[self.rows.index[some]], self.targets)
        first, copy_of = np.unique(found, return_inverse=True)
        if len(first) == len(self):
            return self
        merged = replace(self[first], weights=np.bincount(copy_of, self.weights))
        if merged.groups is not None and self.groups is not None:  # its earliest time
            np.minimum.at(merged.groups, copy_of, self.groups)
        return merged

    def target_units(self) -> Array:
        """Each target's standard deviation. In these units, all count alike in every choice."""
        centred = self.targets - np.average(self.targets, axis=0, weights=self.weights)
        deviation = np.sqrt(np.average(centred**2, axis=0, weights=self.weights))
        return np.where((np.ptp(self.targets, axis=0) > 0) & (deviation > 0), deviation, 1)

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
        """Each row's fold. The rows, or whole groups, of every class are dealt out evenly.

        In time, fold 0 is the latest quarter and fold 1 is all the rest.
        """
        groups = np.arange(len(self)) if self.groups is None else self.groups
        if self.in_time:
            start = max(np.quantile(groups, 1 - 1 / FOLDS, method="higher"), groups.min() + 1)
            return (groups < start).astype(np.intp)
        _, first, member = np.unique(groups, return_index=True, return_inverse=True)
        folds = np.empty(len(first), np.intp)
        order = np.lexsort((rng.random(len(first)), self.strata[first]))
        folds[order] = np.arange(len(first)) % FOLDS
        return folds[member]

    def splits(self, folds: Array, n_folds: int) -> list[Split]:
        """Hold out each of the first `n_folds` folds in turn; in time, only the latest rows."""
        held = range(1 if self.in_time else min(n_folds, folds.max() + 1))
        return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in held]

    def apart_from(self, held: "Problem") -> "Problem":
        """The rows that may shape a model which some of these rows, `held`, are to validate."""
        if self.groups is None or held.groups is None:
            hidden = np.isin(self.rows.index, held.rows.index)
        elif self.in_time:
            hidden = self.groups >= held.groups.min()
        else:
            hidden = np.isin(self.groups, held.groups)
        return self[np.flatnonzero(~hidden)]

    def within_range(self, predictions: Array) -> Array:
        """A quantity's held-out predictions within its range, or one far row would decide."""
        y = self.targets
        return predictions if self.strata.any() else predictions.clip(y.min(axis=0), y.max(axis=0))

    def score(self, predictions: Array) -> float:
        """The R² of predictions for all the rows."""
        return float(self.explained(self.targets - predictions, np.arange(len(self))))

    def explained(self, residuals: Array, where: Array) -> Array:
        """R² of the targets, given the residuals (..., rows, outputs) of the rows `where`."""
        if not self.strata.any():
            residuals = self.targets[where] - self.within_range(self.targets[where] - residuals)
        shares = self.validation_weights / self.validation_weights.sum()
        variance = shares @ np.sum((self.targets - shares @ self.targets) ** 2, axis=1)
        error = np.sum(np.square(residuals), axis=-1) @ shares[where] / shares[where].sum()
        return 1 - error / (variance or 1)

    def _canonical(self) -> "Problem":
        """The rows sorted, and stray copies merged into one heavier row.

        The model then depends neither on the rows' order nor on whether a row is repeated or
        weighted.
        """
        table = np.hstack([self.rows.dense(np.float64), self.targets]) + 0.0  # −0 becomes 0
        if self.groups is not None:
            table = np.column_stack([table, self.groups])
        table = np.ascontiguousarray(table)
        # Compared as bytes, since np.unique(axis=0) is very slow on wide rows.
        keys = table.view(np.dtype((np.void, table.strides[0]))).ravel()
        _, first, same, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        if counts.max() > _FEW_COPIES:
            index = np.lexsort((self.weights, same))
            weights = self.weights[index]
        else:
            index, weights = first, np.bincount(same, self.weights)
        return replace(self[index], rows=Rows.of(table[index, : self.rows.width]), weights=weights)
