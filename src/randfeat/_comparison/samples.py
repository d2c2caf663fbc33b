"""The rows of a comparison, and the training and test rows that each repeat makes of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._validation.extremes import (
    input_fences,
    on_wild_targets,
    standing_apart,
    wild_targets,
)
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns, scaler_of
from randfeat._validation.splits import LEAST_TESTED, Split


@dataclass(frozen=True)
class Sample:
    """Rows with their targets."""

    #: NaN stands for a gap.
    x: Array
    #: Class numbers from 0, or quantities.
    y: Array
    #: 0 for regression.
    n_classes: int
    #: Each row's group or the rank of its time, and whether these are times.
    groups: Array | None = None
    in_time: bool = False
    #: A number that a row shares with its copies, once those have been looked for.
    copies: Array | None = None
    #: The caller's names of the columns and of the classes, if there are any.
    names: tuple[str, ...] | None = None
    labels: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Array) -> "Sample":
        groups, copies = (None if own is None else own[rows] for own in (self.groups, self.copies))
        return replace(self, x=self.x[rows], y=self.y[rows], groups=groups, copies=copies)

    @cached_property
    def filled(self) -> Array:
        """x with each column's median in its gaps. It serves to scale, and no method sees it."""
        gaps = np.isnan(self.x)
        if not gaps.any():
            return self.x
        known = np.where(gaps.all(axis=0), 0, self.x)
        return np.where(gaps, np.nanquantile(known, 0.5, axis=0, method="lower"), self.x)

    @property
    def has_gaps(self) -> bool:
        return self.filled is not self.x

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.problem.rows, self.problem.weights)

    @cached_property
    def problem(self) -> Problem:
        """The rows as ridge regression fits them."""
        return Problem.plain(self.filled, self.y, self.n_classes, self.groups, self.in_time)

    @cached_property
    def distinct(self) -> Problem:
        """The rows on which settings are chosen: each counts once, with its copies' weight."""
        return self.problem if self.copies is None else self.problem.without_copies(self.copies)

    @property
    def units(self) -> Array:
        """A number that the rows share which no split may part."""
        own = self.copies if self.groups is None else self.groups
        return np.arange(len(self)) if own is None else own

    def with_copies_found(self) -> "Sample":
        return replace(self, copies=self.problem.originals())

    def tame_rows(self) -> tuple[Array, list[str]]:
        """Whether a fit would keep each row, and sentences that name the unexplained targets."""
        if self.n_classes:
            return np.ones(len(self), bool), []
        wild, left_out = wild_targets(self.problem, self.filled, self.problem.targets)
        return ~left_out[:, 0], on_wild_targets(self.problem.targets, wild, left_out)

    def parts(self, split: Split, scaling: str | None) -> tuple["Sample", "Sample"]:
        """A repeat's training and test rows, clipped and scaled as a fit to the first would do it.

        A test row is dropped if a cell of it stands apart and training has shown none like it.
        Every method could only guess there, and one guess might outweigh all other rows.
        """
        train, test = self[split.train], self[split.test]
        if scaling is None:
            return train, test
        fences = input_fences(train.problem)
        centre, spread = scaler_of(fences.clip(train.filled), scaling)
        fences = fences.widened(spread)
        rows, columns = fences.find(test.x)
        if len(rows):
            found, places = np.unique(columns, return_inverse=True)
            apart = standing_apart(
                Rows.of(np.vstack([part.filled[:, found] for part in (train, test)]))
            )
            is_apart = apart.is_beyond(test.x[rows, columns], places)
            unlike = np.unique(rows[is_apart & ~fences.is_smooth[columns]])
            if len(test) - len(unlike) >= LEAST_TESTED:
                test = test[np.delete(np.arange(len(test)), unlike)]

        def scaled(part: Sample) -> Sample:
            return replace(part, x=((fences.clip(part.x) - centre) / spread).astype(part.x.dtype))

        return scaled(train), scaled(test)
