"""Training data as the solvers see it, and the samples of it on which settings are chosen."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.losses import encode
from randfeat._validation.duplicates import originals
from randfeat._validation.scores import unexplained
from randfeat._validation.splits import FOLDS, LEAST_TRAINED, Split, dealt_to_folds, latest

#: Inputs of up to this many rows and entries are put in a canonical order.
_SORTED_ROWS, _SORTED_ENTRIES = 5000, 2**22
#: Rows are merged for training up to this many copies. Heavier rows would unsettle SGD.
_FEW_COPIES = 5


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

    @classmethod
    def plain(
        cls,
        x: Any,
        y: Array,
        n_classes: int = 0,
        groups: Array | None = None,
        in_time: bool = False,
    ) -> "Problem":
        """Rows of equal weight, in their order. `y` holds class numbers, or else quantities."""
        if n_classes:
            targets, strata = np.maximum(encode(y, n_classes)[1], 0), y
        else:
            targets, strata = y.reshape(len(y), -1), np.zeros(len(y), np.intp)
        return cls(Rows.of(x), targets, np.ones(len(y)), strata, groups, in_time)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Array) -> "Problem":
        parts = self.rows[index], self.targets[index], self.weights[index], self.strata[index]
        return Problem(*parts, None if self.groups is None else self.groups[index], self.in_time)

    @property
    def can_validate(self) -> bool:
        return len(self) >= LEAST_TRAINED and (self.groups is None or np.ptp(self.groups) > 0)

    @property
    def is_short(self) -> bool:
        """Whether the rows are so few that some columns may match the targets by chance."""
        return len(self) < 10 * self.rows.width

    def originals(self) -> Array:
        """For each row, the position of the first row that it copies, or else its own."""
        return originals(lambda some: self.rows.x[self.rows.index[some]], self.targets)

    def without_duplicates(self, found: Array | None = None) -> "Problem":
        """Each row and its copies as one row of their summed weight, so none validates another.

        `found` gives a row and its copies one number, if they are known already. With groups or
        times nothing is merged: they alone decide what is held out, as they do in the final test.
        """
        if self.groups is not None:
            return self
        found = self.originals() if found is None else found
        _, first, copy_of = np.unique(found, return_index=True, return_inverse=True)
        if len(first) == len(self):
            return self
        return replace(self[first], weights=np.bincount(copy_of, self.weights))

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
        if self.in_time and np.ptp(groups):
            return 1 - latest(groups, 1 / FOLDS)
        return dealt_to_folds(rng, groups, self.strata)

    def splits(self, folds: Array, n_folds: int = FOLDS) -> list[Split]:
        """Hold out each of the first `n_folds` folds in turn; in time, only the latest rows."""
        held = range(1 if self.in_time else min(n_folds, folds.max() + 1))
        return [Split(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in held]

    def excluding(self, held: "Problem") -> "Problem":
        """The rows that may shape a model which some of these rows, `held`, are to validate."""
        if self.groups is None or held.groups is None:
            hidden = np.isin(self.rows.index, held.rows.index)
        elif self.in_time:
            hidden = self.groups >= held.groups.min()
        else:
            hidden = np.isin(self.groups, held.groups)
        return self[np.flatnonzero(~hidden)]

    def score(self, predictions: Array) -> float:
        """The R² of predictions for all the rows."""
        return float(self.explained(self.targets - predictions, np.arange(len(self))))

    def explained(self, residuals: Array, where: Array) -> Array:
        """R² of the targets, given the residuals (..., rows, outputs) of the rows `where`."""
        return 1 - np.average(self.errors(residuals), axis=-1, weights=self.weights[where])

    def errors(self, residuals: Array) -> Array:
        """Each residual's square, summed over the outputs, as a share of the targets' variance."""
        return unexplained(residuals, self.targets, self.weights)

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
