"""The rows of a comparison, and the training and test rows that each repeat makes of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._validation.extremes import (
    input_fences,
    on_wild_targets,
    standing_apart,
    wild_targets,
)
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import scaler_of
from randfeat._validation.splits import (
    LEAST_TESTED,
    Repeats,
    Split,
    is_crowd,
    random_repeats,
    successive_repeats,
)


@dataclass(frozen=True)
class Sample:
    """Rows with their targets."""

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

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Array) -> "Sample":
        groups, copies = (None if own is None else own[rows] for own in (self.groups, self.copies))
        return replace(self, x=self.x[rows], y=self.y[rows], groups=groups, copies=copies)

    @cached_property
    def problem(self) -> Problem:
        """The rows as ridge regression fits them."""
        return Problem.plain(self.x, self.y, self.n_classes, self.groups, self.in_time)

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

    def without_wild_targets(self) -> tuple["Sample", list[str]]:
        """The rows that a fit would keep, and sentences that name the unexplained targets."""
        if self.n_classes:
            return self, []
        wild, left_out = wild_targets(self.problem, self.x, self.problem.targets)
        return self[~left_out[:, 0]], on_wild_targets(self.problem.targets, wild, left_out)

    def parts(self, split: Split, scaling: str | None) -> tuple["Sample", "Sample"]:
        """A repeat's training and test rows, clipped and scaled as a fit to the first would do it.

        A test row is dropped if a cell of it stands apart and training has shown none like it.
        Every method could only guess there, and one guess might outweigh all other rows.
        """
        train, test = self[split.train], self[split.test]
        if scaling is None:
            return train, test
        fences = input_fences(train.problem)
        centre, spread = scaler_of(fences.clip(train.x), scaling)
        fences = fences.widened(spread)
        rows, columns = fences.find(test.x)
        if len(rows):
            apart = standing_apart(self[np.concatenate(split)].problem.rows)
            values = test.x[rows, columns]
            is_apart = (values < apart.lower[columns]) | (values > apart.upper[columns])
            unlike = np.unique(rows[is_apart & ~fences.is_smooth[columns]])
            if len(test) - len(unlike) >= LEAST_TESTED:
                test = test[np.delete(np.arange(len(test)), unlike)]

        def scaled(part: Sample) -> Sample:
            return replace(part, x=((fences.clip(part.x) - centre) / spread).astype(part.x.dtype))

        return scaled(train), scaled(test)


class Resampling(NamedTuple):
    """How the repeats are made. Every method gets the same ones."""

    repeats: int
    seed: int
    test_size: float = 0.2
    max_rows: int | None = None
    #: As the estimators' argument, or None for the columns as they are.
    scaling: str | None = "columns"

    def splits(self, data: Sample) -> Repeats:
        draw = successive_repeats if data.in_time else random_repeats
        splits, overlap = draw(data.units, self.repeats, self.seed, self.test_size, self.max_rows)
        if data.groups is None:
            crowds = is_crowd(data.units, self.test_size)
            for number, (train, test) in enumerate(splits):
                if len(others := test[~crowds[test]]) >= LEAST_TESTED:
                    splits[number] = Split(train, others)
        return Repeats(splits, overlap)
