"""Splitting rows into a training set and a held-out set, once or repeatedly.

The functions take a group number for each row, and never put one group on both sides of a split. An
independent row is a group of one, and a row with its duplicates is a group too (see
`duplicates.originals`). With times, rows of equal time are a group, and only later rows are held
out. Single splits and folds serve the estimators' tuning and the tool for tables. Repeated splits,
or *repeats*, serve the comparison of feature maps.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._errors import InputError
from randfeat._seeds import stream

#: The number of cross-validation folds. Each costs a fit, so the number is kept small.
FOLDS = 4
#: A user's `cv` must have this many splits, since a variance from fewer is too uncertain.
_LEAST_SPLITS = 5
#: The fewest rows in a test set and in a training set. R² needs two test rows, and tuning needs a
#: training row for each fold.
LEAST_TESTED, LEAST_TRAINED = 2, 4
#: Repeats are given disjoint blocks of rows only if each block has at least this many groups, which
#: leaves a block enough groups to test on and to tune on.
_GROUPS_PER_BLOCK = 6


class Split(NamedTuple):
    """The row numbers of a training set and of its test set."""

    train: Array
    test: Array


class Repeats(NamedTuple):
    """Repeated train/test splits of one data set, and a measure of how much they overlap."""

    splits: list[Split]
    #: Nadeau and Bengio's (2003) correction to the variance of a mean over splits that share rows:
    #: the ratio of test rows to other rows. It is 0 if the splits share no row.
    overlap: float


def row_groups(groups: Any, times: Any, weights: Array) -> tuple[Array | None, bool]:
    """Check the `groups` or `times` argument of `fit`, and turn its values into ranks from 0.

    Returns each row's rank, or None if neither argument is given, and whether the ranks are times.
    `weights` has the sample weights: the rows of positive weight must span at least two ranks.
    """
    if groups is None and times is None:
        return None, False
    if groups is not None and times is not None:
        raise InputError(
            "Give groups or times, not both: validation can hold out either whole groups or the "
            "latest rows."
        )
    import pandas as pd

    name, values = ("groups", groups) if times is None else ("times", times)
    if np.shape(values) != weights.shape:
        raise InputError(
            f"{name} has shape {np.shape(values)}, but X has {len(weights)} rows. Give a "
            "one-dimensional array with one value for each row."
        )
    ranks, distinct = pd.factorize(pd.Series(values), sort=True)
    if ranks.min() < 0:
        raise InputError(
            f"{name} has no value in row {ranks.argmin()}. Fill in the missing value, or remove "
            "that row."
        )
    if times is not None and any(isinstance(time, str | bytes) for time in distinct):
        raise InputError(
            "times holds text, which may not sort in order of time. Convert it to numbers or "
            "dates, for example with pandas.to_datetime."
        )
    if not np.ptp(ranks[weights > 0]):
        raise InputError(
            f"{name} has only one value, so no rows can be held out for validation. Give at least "
            f"two different {name}, or leave the argument out."
        )
    return ranks, times is not None


def held_out(
    rng: np.random.Generator, groups: Array, share: float, classes: Array | None = None
) -> Array:
    """Choose a random fraction `share` of the groups to hold out, and return a mask of their rows.

    `groups` has each row's group number. If `classes` gives each row's class, the choice is
    stratified. Unlike scikit-learn's splitters this allows a class with only one group, which is
    kept for training.
    """
    group_of_row, order, counts = _shuffled(rng, groups, classes)
    # The number of groups to hold out from each class. Rounding the running total, and not each
    # class's number, keeps the overall fraction right when there are many small classes.
    quotas = np.diff(np.round(np.cumsum(counts * (counts > 1)) * share), prepend=0).astype(int)
    if not quotas.any():
        quotas[counts.argmax()] = 1
    held = np.zeros(len(order), dtype=bool)
    for start, quota in zip(np.cumsum(counts) - counts, quotas, strict=True):
        held[order[start : start + quota]] = True
    return held[group_of_row]


def dealt_to_folds(rng: np.random.Generator, groups: Array, classes: Array | None = None) -> Array:
    """Assign the groups to cross-validation folds at random, and return each row's fold number.

    `groups` has each row's group number. If `classes` gives each row's class, the groups of every
    class are spread evenly over the folds.
    """
    group_of_row, order, _ = _shuffled(rng, groups, classes)
    return (np.argsort(order) % FOLDS)[group_of_row]


def latest(times: Array, share: float) -> Array:
    """Return a mask of the latest fraction `share` of the rows, never separating equal times."""
    moments, counts = np.unique(times, return_counts=True)
    earlier = np.cumsum(counts)[:-1]
    return times > moments[np.abs(earlier - (1 - share) * len(times)).argmin()]


def random_repeats(
    groups: Array, repeats: int, seed: int, share: float = 0.2, max_rows: int | None = None
) -> Repeats:
    """Draw `repeats` random train/test splits that keep each group of rows on one side.

    `groups` has each row's group number. A split uses at most `max_rows` rows, in random order, and
    tests on about the fraction `share` of them. If there are enough rows and groups, no two splits
    share a row, which makes their scores independent.
    """
    size, rngs = min(max_rows or len(groups), len(groups)), _streams(seed, repeats)
    group_of_row, order, _ = _shuffled(stream(seed, "disjoint rows"), groups)
    sizes = np.bincount(group_of_row)[order]
    block_of = ((np.cumsum(sizes) - sizes) // size)[np.argsort(order)]
    has_enough = np.bincount(block_of, minlength=repeats)[:repeats] >= _GROUPS_PER_BLOCK
    if repeats * size <= len(groups) and has_enough.all():
        blocks = (np.flatnonzero(block_of[group_of_row] == number) for number in range(repeats))
        pairs = zip(rngs, blocks, strict=True)
        return Repeats([_random_split(rng, rows, groups, share, size) for rng, rows in pairs], 0.0)

    splits = [_random_split(rng, np.arange(len(groups)), groups, share, size) for rng in rngs]
    # The overlap counts every row of a tested group, even if a split uses only a few of them.
    tested = float(np.mean([np.isin(groups, groups[split.test]).mean() for split in splits]))
    return Repeats(splits, tested / (1 - tested))


def successive_repeats(
    times: Array, repeats: int, seed: int, share: float = 0.2, max_rows: int | None = None
) -> Repeats:
    """Make up to `repeats` splits that test on successive blocks of time and train on the past.

    `times` has each row's time. A split uses at most `max_rows` rows. Its test block has the
    fraction `share` of them, or fewer if the blocks together would fill more than half of the data.
    Rows of equal time stay in one block, so coarse times can leave fewer splits than were asked
    for.
    """
    size = min(max_rows or len(times), len(times))
    _, rank = np.unique(times, return_inverse=True)
    edges = _block_edges(np.bincount(rank), min(share * size, len(times) / 2 / repeats), repeats)
    splits = []
    for rng, (start, end) in zip(_streams(seed, repeats), pairwise(edges), strict=False):
        train = rng.permutation(np.flatnonzero(rank < start))
        test = rng.permutation(np.flatnonzero((start <= rank) & (rank < end)))
        if size < len(times):
            # Train on the latest rows, but from enough distinct times to tune on.
            n_train = max(1, round((1 - share) * size))
            first = min(np.sort(rank[train])[-n_train:][0], start - FOLDS)
            train, test = train[rank[train] >= first][:n_train], test[: round(share * size)]
        if len(test) >= LEAST_TESTED and len(train) >= LEAST_TRAINED and np.ptp(rank[train]):
            splits.append(Split(train, test))
    if len(splits) < 2:
        raise InputError(
            f"The {size} rows have only {rank.max() + 1} distinct times, too few to compare on. "
            "The two earliest times are needed for training, and then two later periods with at "
            f"least {LEAST_TESTED} rows each for testing. Give more rows, or finer times."
        )
    return Repeats(splits, float(np.mean([len(test) / len(train) for train, test in splits])))


def given_repeats(splits: list[Split]) -> Repeats:
    """Check the splits that a user gave as `cv`, and measure how much they overlap.

    The overlap inflates the variance of a mean score, as in Nadeau and Bengio (2003). It is ρ / (1
    − ρ), where ρ is the larger of two averages: the fraction of all rows that a split tests on, and
    the fraction of a split's test rows that a second split tests on too. It is 0 if the splits
    share no row.
    """
    if len(splits) < _LEAST_SPLITS:
        raise InputError(
            f"cv has {len(splits)} splits, and an interval needs {_LEAST_SPLITS} to estimate how "
            f"much the scores vary. Give more splits, for example with KFold({_LEAST_SPLITS})."
        )
    for train, test in splits:
        if np.isin(train, test).any():
            raise InputError(
                "cv has a split that tests on rows on which it trains, which would make the scores "
                "too good. Keep each split's training rows and test rows apart."
            )
        if len(test) < LEAST_TESTED or len(train) < LEAST_TRAINED:
            raise InputError(
                f"cv has a split of {len(train)} training and {len(test)} test rows. Give splits "
                f"with at least {LEAST_TRAINED} training rows and {LEAST_TESTED} test rows each."
            )
    uses = np.bincount(np.concatenate([np.union1d(*split) for split in splits]))
    if uses.max() == 1:
        return Repeats(splits, 0.0)
    tests = np.bincount(np.concatenate([np.unique(test) for _, test in splits]))
    tested = tests.sum() / len(splits) / np.count_nonzero(uses)
    shared = tests @ (tests - 1) / (len(splits) - 1) / tests.sum()
    if shared == 1:
        raise InputError(
            "cv tests on the same rows in every split, so it cannot show how much the scores "
            "depend on the test rows. Give splits with different test rows, as KFold does."
        )
    share = max(tested, shared)
    return Repeats(splits, float(share / (1 - share)))


def _block_edges(counts: Array, size: float, most: int) -> list[int]:
    """Divide the later times into at most `most` consecutive test blocks of about `size` rows.

    `counts` has the number of rows at each distinct time, in order. The result has the position in
    `counts` at which each block begins, followed by the end of the last block. Blocks are laid from
    the end backwards, and enter the earlier half of the rows only if needed to make two.
    """
    before = np.r_[0, np.cumsum(counts)]
    edges = [len(counts)]
    while edges[0] > 2 and len(edges) <= most:
        if len(edges) > 2 and before[edges[0]] <= before[-1] / 2:
            break
        nearest = np.abs(before - (before[edges[0]] - max(size, LEAST_TESTED))).argmin()
        edges.insert(0, int(np.clip(nearest, 2, edges[0] - 1)))
    return edges


def _random_split(
    rng: np.random.Generator, rows: Array, groups: Array, share: float, size: int
) -> Split:
    """Split the row numbers `rows` at random, testing on the fraction `share` of their groups.

    `groups` has the group number of every row of the data set. Rows are then dropped until the
    training and the test set together have at most `size`, however large the groups are.
    """
    rows = rng.permutation(rows)
    held, n_groups = held_out(rng, groups[rows], share), len(np.unique(groups[rows]))
    if held.sum() < LEAST_TESTED and not held.all():  # too few test rows, so add a group
        held |= groups[rows] == rng.choice(np.unique(groups[rows[~held]]))
    train, test = rows[~held], rows[held]
    if len(rows) > size:
        n_test = round(np.clip(held.mean(), share / 2, 0.5) * size)
        # One row from each of a few groups goes to the front. Otherwise, cutting the training set
        # short might leave only one large group, on which nothing can be tuned.
        first = np.sort(np.unique(groups[train], return_index=True)[1])[:FOLDS]
        train = np.r_[train[first], np.delete(train, first)]
        test = test[: round(share * size) if n_groups == len(rows) else n_test]
        train = train[: size - len(test)]
    if len(test) < LEAST_TESTED or len(train) < LEAST_TRAINED or np.ptp(groups[train]) == 0:
        found = f"{min(size, len(rows))} rows"
        if n_groups < len(rows):
            found = f"{n_groups} groups in {found}"
        raise InputError(
            f"{found} are too few to compare methods on. A split needs {LEAST_TESTED} test rows, "
            f"and {LEAST_TRAINED} training rows that are not all duplicates or of one group. Give "
            "more data, or raise max_rows if you set it."
        )
    return Split(train, test)


def _shuffled(
    rng: np.random.Generator, groups: Array, classes: Array | None = None
) -> tuple[Array, Array, Array]:
    """Shuffle the groups of rows within each class, given each row's group and class.

    Returns three arrays: each row's group renumbered from 0; those group numbers sorted by class,
    in random order within a class; and the number of groups in each class.
    """
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    of_group = np.zeros(len(first), np.intp) if classes is None else classes[first]
    order = rng.permutation(len(first))
    return group_of_row, order[np.argsort(of_group[order], kind="stable")], np.bincount(of_group)


def _streams(seed: int, repeats: int) -> list[np.random.Generator]:
    return [stream(seed, "split", repeat) for repeat in range(repeats)]
