"""`Problem`, the training data in the form that the solvers and hyperparameter searches take.

An estimator's `fit` turns X, y, the sample weights and any groups or times into one `Problem`. Its
methods then give the subsamples, folds and scores with which hyperparameters are chosen.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.losses import encode
from randfeat._validation.duplicates import originals
from randfeat._validation.scores import unexplained
from randfeat._validation.splits import FOLDS, LEAST_TRAINED, Split, dealt_to_folds, latest

#: Data with up to this many rows and values is sorted into a canonical order. Sorting needs a dense
#: copy, so these round numbers bound its time and memory.
_SORTED_ROWS, _SORTED_ENTRIES = 5000, 2**22
#: Duplicate rows are merged for training only if no row occurs more often than this. A merged row
#: has their summed weight, and heavier rows would make SGD unstable.
_MOST_MERGED_ROWS = 5


@dataclass(frozen=True)
class Problem:
    """A supervised data set: input rows, targets of shape (rows, outputs) and positive weights.

    Class labels are held as 0/1 targets, so that classification can be validated like regression.
    """

    rows: Rows
    targets: Array
    weights: Array
    #: Each row's class number, by which samples and folds are stratified. All zero in regression.
    strata: Array
    #: Each row's group number or the rank of its time. Rows with equal values are held out
    #: together.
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
        """Build the training data for a fit, dropping rows of weight zero.

        `strata` has each row's class number, or zeros in regression. `groups` numbers the rows that
        must be held out together, and `in_time` says that these numbers are ranks in time. A small
        data set is sorted and its duplicate rows are merged, so that the fit does not depend on the
        order of the rows.
        """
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
        """Build training data with equal weights, keeping the rows in their given order.

        `y` holds class numbers if `n_classes` is positive, and numeric targets if it is 0. `groups`
        numbers the rows that must be held out together, and `in_time` says that these numbers are
        ranks in time.
        """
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
        """Whether there are enough rows, and groups if any, to hold some out for validation."""
        return len(self) >= LEAST_TRAINED and (self.groups is None or np.ptp(self.groups) > 0)

    @property
    def has_few_rows_per_column(self) -> bool:
        """Whether there are under ten rows per input column, so a column may match y by chance."""
        return len(self) < 10 * self.rows.width

    def originals(self) -> Array:
        """Return, for each row, the position of the first row that it duplicates.

        A row that duplicates no earlier row gets its own position.
        """
        return originals(lambda some: self.rows.x[self.rows.index[some]], self.targets)

    def without_duplicates(self, found: Array | None = None) -> "Problem":
        """Merge each set of duplicate rows into one row with their summed weight.

        This keeps a model from being validated on a duplicate of a training row. `found` may hold
        the result of `originals`, to save computing it again. With groups or times nothing is
        merged: they alone decide what is held out, as they do in the final test.
        """
        if self.groups is not None:
            return self
        found = self.originals() if found is None else found
        _, first, original = np.unique(found, return_index=True, return_inverse=True)
        if len(first) == len(self):
            return self
        return replace(self[first], weights=np.bincount(original, self.weights))

    def target_units(self) -> Array:
        """Return the weighted standard deviation of each target column, or 1 for a constant one.

        Dividing the targets by these numbers makes all outputs count equally in validation.
        """
        centred = self.targets - np.average(self.targets, axis=0, weights=self.weights)
        deviation = np.sqrt(np.average(centred**2, axis=0, weights=self.weights))
        return np.where((np.ptp(self.targets, axis=0) > 0) & (deviation > 0), deviation, 1)

    def scaled(self, centre: Array, spread: Array) -> Self:
        """Return this data set with each input x read as (x − centre) / spread, without a copy."""
        return replace(self, rows=replace(self.rows, centre=centre, spread=spread))

    def sample(self, rng: np.random.Generator, size: int) -> "Problem":
        """Return a random sample of about `size` rows, or all rows if there are no more.

        Rare classes are oversampled, and their rows get lower weights to make up for that.
        """
        if len(self) <= size:
            return self
        counts = np.maximum(np.bincount(self.strata), 1)
        chances = np.clip(size / (10 * len(counts) * counts), size / len(self), 1)[self.strata]
        index = np.flatnonzero(rng.random(len(self)) < chances)
        weights = self.weights[index] * size / len(self) / chances[index]
        return replace(self[index], weights=weights)

    def folds(self, rng: np.random.Generator) -> Array:
        """Return each row's fold number for stratified cross-validation, keeping groups whole.

        If the rows are ordered in time, fold 0 is the latest quarter and fold 1 is all the rest.
        """
        groups = np.arange(len(self)) if self.groups is None else self.groups
        if self.in_time and np.ptp(groups):
            return 1 - latest(groups, 1 / FOLDS)
        return dealt_to_folds(rng, groups, self.strata)

    def splits(self, folds: Array, n_folds: int = FOLDS) -> list[Split]:
        """Return train/test splits that hold out each of the first `n_folds` folds in turn.

        `folds` has each row's fold number. If the rows are ordered in time there is only one split,
        which holds out the latest rows.
        """
        held = range(1 if self.in_time else min(n_folds, folds.max() + 1))
        return [Split(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in held]

    def excluding(self, held: "Problem") -> "Problem":
        """Return the rows on which a model may be trained if it is to be validated on `held`.

        `held` is a subset of this data set. Its rows are left out, together with all rows of its
        groups or, if the rows are ordered in time, all rows from its earliest time on.
        """
        if self.groups is None or held.groups is None:
            hidden = np.isin(self.rows.index, held.rows.index)
        elif self.in_time:
            hidden = self.groups >= held.groups.min()
        else:
            hidden = np.isin(self.groups, held.groups)
        return self[np.flatnonzero(~hidden)]

    def score(self, predictions: Array) -> float:
        """Return the weighted R² of `predictions`, which has one row for each row of the data."""
        return float(self.explained(self.targets - predictions, np.arange(len(self))))

    def explained(self, residuals: Array, where: Array) -> Array:
        """Return the weighted R², given the residuals of the rows at the positions `where`.

        `residuals` has the shape (..., rows, outputs), and the result has its leading axes. The
        variance in R² is that of all the targets, not only of those at `where`.
        """
        return 1 - np.average(self.errors(residuals), axis=-1, weights=self.weights[where])

    def errors(self, residuals: Array) -> Array:
        """Return each row's squared error, summed over outputs and divided by the variance of y.

        `residuals` has the shape (..., rows, outputs). The weighted mean over all rows is 1 − R².
        """
        return unexplained(residuals, self.targets, self.weights)

    def _canonical(self) -> "Problem":
        """Sort the rows and, unless some row is very frequent, merge duplicates into weighted rows.

        A fitted model then depends neither on the rows' order nor on whether a row was repeated or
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
        if counts.max() > _MOST_MERGED_ROWS:
            index = np.lexsort((self.weights, same))
            weights = self.weights[index]
        else:
            index, weights = first, np.bincount(same, self.weights)
        return replace(self[index], rows=Rows.of(table[index, : self.rows.width]), weights=weights)
