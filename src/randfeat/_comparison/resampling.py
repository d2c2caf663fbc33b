"""How a data set is split into the repeats of a comparison. Every method gets the same repeats."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv

from randfeat._comparison.rows import ComparedRows
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.scaler import ColumnScaler
from randfeat._seeds import random_state
from randfeat._validation.duplicates import row_hashes, share_seen
from randfeat._validation.splits import (
    Repeats,
    Split,
    given_repeats,
    random_repeats,
    successive_repeats,
)


class RepeatedSet(NamedTuple):
    """A data set together with the train/test splits on which all methods are compared."""

    name: str
    data: ComparedRows
    splits: list[Split]
    #: Nadeau and Bengio's ratio of test rows to other rows, or 0 if the repeats share no row.
    overlap: float
    #: Each split's training and test rows, scaled. They are made as they are read, and only once.
    parts: Iterable[tuple[ComparedRows, ComparedRows]]
    #: The seed from which the seeds of all draws of features derive.
    seed: int

    def held_in_memory(self) -> "RepeatedSet":
        """Return a copy that stores the scaled train/test splits, `parts`, in a list.

        Otherwise they come from a generator, which can be read only once.
        """
        return self._replace(parts=list(self.parts))

    def share_of_equal_rows(self, repeat: int) -> float:
        """Return the fraction of test rows that equal a training row, in split number `repeat`."""
        x, y = self.data.filled, self.data.y
        return share_seen(*(row_hashes(x[rows], y[rows]) for rows in self.splits[repeat]))


class Resampling(NamedTuple):
    """The arguments of `compare_features` that decide how the rows are split and scaled."""

    repeats: int
    seed: int
    test_size: float = 0.2
    max_rows: int | None = None
    #: The transformer that is fitted to each repeat's training rows, or None for no scaling.
    scaler: Any = ColumnScaler()
    #: Whether a set too small to give each repeat `max_rows` of its own tests on at most a fifth.
    spares_small_sets: bool = False
    #: A scikit-learn splitter, which then decides the splits.
    cv: Any = None

    def of(self, data: ComparedRows, name: str = "", identity: str | int = 0) -> RepeatedSet:
        """Make the repeated train/test splits of `data`, and return them as a set called `name`.

        `identity` is a stable label for the data set, which is combined with the seed so that each
        data set gets different splits.
        """
        seed, data = random_state(self.seed, identity, "comparison"), data.with_duplicates_found()
        splits, overlap = self._drawn(data, seed) if self.cv is None else self._given(data)
        parts = (data.parts(split, self.scaler) for split in splits)
        return RepeatedSet(name, data, splits, overlap, parts, seed)

    def _drawn(self, data: ComparedRows, seed: int) -> Repeats:
        """Draw random train/test splits of `data`, and return them with a measure of their overlap.

        If the rows have times, each split instead tests on a block of time and trains on earlier
        rows.
        """
        share, size = self.test_size, self.max_rows
        if self.spares_small_sets and size and self.repeats * size > len(data):
            n_test = min(round(share * size), len(data) // 5)
            size = min(size - round(share * size) + n_test, len(data))
            share = n_test / size
        draw = successive_repeats if data.in_time else random_repeats
        return draw(data.units, self.repeats, seed, share, size)

    def _given(self, data: ComparedRows) -> Repeats:
        """Split `data` with the user's `cv`, and return the splits with a measure of their overlap.

        Training rows that duplicate a test row are dropped. If the rows have groups or times, a
        split that divides a group, or that does not test strictly after its training rows, is an
        error.
        """
        with blamed_on("cv cannot split the rows"):
            splitter = check_cv(self.cv, data.y, classifier=bool(data.n_classes))
            groups, rows = None if data.in_time else data.groups, np.arange(len(data))
            given = [(rows[a], rows[b]) for a, b in splitter.split(data.filled, data.y, groups)]
        units, splits = data.units, []
        for train, test in given:
            is_tested = np.isin(units[train], units[test]) & ~np.isin(train, test)
            if data.groups is None:
                train = train[~is_tested]  # the duplicates of test rows
            elif data.in_time and units[train].max(initial=0) >= units[test].min(initial=len(data)):
                raise InputError(
                    "With times, cv must test only on rows later than it trains on, but one of its "
                    "splits does not. Leave out cv, and the rows will be split in order of time."
                )
            elif is_tested.any():
                raise InputError(
                    "cv has a split that trains and tests on rows of one group: use a splitter "
                    "such as GroupKFold."
                )
            splits.append(Split(train, test))
        return given_repeats(splits)
