"""The rows of a comparison, and how each repeat parts them into training and test rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._errors import InputError
from randfeat._seeds import stream

#: With groups, the tuning leaves out one of so many folds at a time.
_FOLDS = 5


@dataclass(frozen=True)
class Sample:
    """Rows with their targets."""

    x: Array
    #: Class numbers from 0, or quantities.
    y: Array
    #: 0 for regression.
    n_classes: int
    #: Group numbers from 0, if some rows belong together.
    groups: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Array) -> "Sample":
        groups = None if self.groups is None else self.groups[rows]
        return Sample(self.x[rows], self.y[rows], self.n_classes, groups)

    @property
    def targets(self) -> Array:
        """What ridge regression fits, (rows, outputs): ±1 for each class, or the quantity."""
        if not self.n_classes:
            return self.y[:, None].astype(float)
        # With two classes, the first one's column would only mirror the second's.
        classes = [1] if self.n_classes == 2 else np.arange(self.n_classes)
        return np.where(self.y[:, None] == classes, 1.0, -1.0)

    def folds(self) -> Array | None:
        """Each row's fold, with the groups dealt out in turn. None if there are no groups."""
        if self.groups is None:
            return None
        return np.unique(self.groups, return_inverse=True)[1] % _FOLDS


class Split(NamedTuple):
    """The row numbers of one repeat, in random order."""

    train: Array
    test: Array


class Splits(NamedTuple):
    """The splits of all repeats, which every method gets."""

    repeats: list[Split]
    #: Nadeau and Bengio's term for repeats that share rows: test rows / other rows. Else 0.
    overlap: float


def draw_splits(
    data: Sample, repeats: int, seed: int, test_size: float = 0.2, max_rows: int | None = None
) -> Splits:
    """Random splits of at most `max_rows` rows each, which keep every group on one side.

    If there are enough rows and no groups, no two repeats share a row, and they are independent.
    """
    size = min(max_rows or len(data), len(data))
    if data.groups is None and repeats * size <= len(data):
        order = stream(seed, "disjoint rows").permutation(len(data))
        parts = order[: repeats * size].reshape(repeats, size)
        return Splits([_split_rows(rows, test_size) for rows in parts], overlap=0.0)

    rngs = [stream(seed, "split", repeat) for repeat in range(repeats)]
    if data.groups is None:
        splits = [_split_rows(rng.permutation(len(data))[:size], test_size) for rng in rngs]
        share = len(splits[0].test) / len(data)
    else:
        splits = [_split_groups(data.groups, rng, test_size, size) for rng in rngs]
        # It is groups that the repeats share, however few of their rows each one takes.
        tested = [np.isin(data.groups, data.groups[split.test]).mean() for split in splits]
        share = float(np.mean(tested))
    return Splits(splits, overlap=share / (1 - share))


def _split_rows(rows: Array, test_size: float) -> Split:
    n_test = round(test_size * len(rows))
    if n_test < 2 or len(rows) - n_test < 4:
        raise InputError(
            f"{len(rows)} rows are too few to compare on: a split needs 2 to test and 4 to train."
        )
    return Split(rows[n_test:], rows[:n_test])


def _split_groups(groups: Array, rng: np.random.Generator, test_size: float, size: int) -> Split:
    n_groups = groups.max() + 1
    tested = rng.permutation(n_groups)[: max(1, round(test_size * n_groups))]
    rows = rng.permutation(len(groups))[:size]
    is_test = np.isin(groups[rows], tested)
    train, test = rows[~is_test], rows[is_test]
    if len(test) < 2 or len(np.unique(groups[train])) < 2:
        raise InputError(
            f"{n_groups} groups in {size} rows are too few to compare on: "
            "a split needs 2 rows to test and 2 other groups to train."
        )
    return Split(train, test)


def standardised(train: Sample, test: Sample) -> tuple[Sample, Sample]:
    """Both parts, with each column scaled by the training rows' mean and deviation."""
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(train.x)
    return (
        Sample(scaler.transform(train.x), train.y, train.n_classes, train.groups),
        Sample(scaler.transform(test.x), test.y, test.n_classes, test.groups),
    )
