"""Which rows train and which are held out.

Every function takes a group number for each row, and never parts a group. A row on its own is a
group of one, and a row with its copies is a group too (see `copies.originals`). With times, equal
times are a group, and only later rows are held out.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._errors import InputError
from randfeat._seeds import stream

FOLDS = 4
#: The least splits of a user's own from which a variance is estimated.
_LEAST_SPLITS = 5
#: The least rows with which a model can be tested, and tuned.
LEAST_TESTED, LEAST_TRAINED = 2, 4
#: Repeats share no row if each can have so many groups of its own.
_GROUPS_A_BLOCK = 6


class Split(NamedTuple):
    """The numbers of the rows that a model is fitted to, and of those that judge it."""

    train: Array
    test: Array


class Repeats(NamedTuple):
    splits: list[Split]
    #: Nadeau and Bengio's term for repeats that share rows: test rows / other rows. Else 0.
    overlap: float


def row_groups(groups: Any, times: Any, weights: Array) -> tuple[Array | None, bool]:
    """The rank of each row's group or time, if either is given, and whether these are times."""
    if groups is None and times is None:
        return None, False
    if groups is not None and times is not None:
        raise InputError("Give groups or times, not both: validation holds rows out in one way.")
    import pandas as pd

    name, values = ("groups", groups) if times is None else ("times", times)
    if np.shape(values) != weights.shape:
        raise InputError(f"{name} has shape {np.shape(values)}, but X has {len(weights)} rows.")
    ranks, distinct = pd.factorize(pd.Series(values), sort=True)
    if ranks.min() < 0:
        raise InputError(f"{name} has no value in row {ranks.argmin()}.")
    if times is not None and any(isinstance(time, str | bytes) for time in distinct):
        raise InputError("times must be numbers or dates, since text may sort in another order.")
    if not np.ptp(ranks[weights > 0]):
        raise InputError(f"{name} has only one value, so no rows can be held out.")
    return ranks, times is not None


def held_out(
    rng: np.random.Generator, groups: Array, share: float, classes: Array | None = None
) -> Array:
    """Whether each row is held out: a random `share` of the groups, and of each class's.

    Unlike scikit-learn's splitters this allows a class of one group, which it keeps for training.
    """
    member, order, counts = _shuffled(rng, groups, classes)
    # Rounding the running total spreads the remainders, so that small classes take turns.
    quotas = np.diff(np.round(np.cumsum(counts * (counts > 1)) * share), prepend=0).astype(int)
    quotas[counts.argmax()] += not quotas.any()
    held = np.zeros(len(order), dtype=bool)
    for start, quota in zip(np.cumsum(counts) - counts, quotas, strict=True):
        held[order[start : start + quota]] = True
    return held[member]


def dealt_to_folds(rng: np.random.Generator, groups: Array, classes: Array | None = None) -> Array:
    """Each row's fold. The groups of every class are dealt out evenly."""
    member, order, _ = _shuffled(rng, groups, classes)
    return (np.argsort(order) % FOLDS)[member]


def latest(times: Array, share: float) -> Array:
    """Whether each row is among the latest `share`, or as nearly so as equal times allow."""
    moments, counts = np.unique(times, return_counts=True)
    earlier = np.cumsum(counts)[:-1]
    return times > moments[np.abs(earlier - (1 - share) * len(times)).argmin()]


def random_repeats(
    groups: Array, repeats: int, seed: int, share: float = 0.2, max_rows: int | None = None
) -> Repeats:
    """Random splits of about `max_rows` rows each, in random order, of which `share` test.

    If there are rows and groups enough, no two repeats share a row, and they are independent.
    """
    size, rngs = min(max_rows or len(groups), len(groups)), _streams(seed, repeats)
    member, order, _ = _shuffled(stream(seed, "disjoint rows"), groups)
    sizes = np.bincount(member)[order]
    block_of = ((np.cumsum(sizes) - sizes) // size)[np.argsort(order)]
    has_enough = np.bincount(block_of, minlength=repeats)[:repeats] >= _GROUPS_A_BLOCK
    if repeats * size <= len(groups) and has_enough.all():
        blocks = (np.flatnonzero(block_of[member] == number) for number in range(repeats))
        pairs = zip(rngs, blocks, strict=True)
        return Repeats([_random_split(rng, rows, groups, share, size) for rng, rows in pairs], 0.0)

    splits = [_random_split(rng, np.arange(len(groups)), groups, share, size) for rng in rngs]
    # It is groups that the repeats share, however few of their rows each one takes.
    tested = float(np.mean([np.isin(groups, groups[split.test]).mean() for split in splits]))
    return Repeats(splits, tested / (1 - tested))


def successive_repeats(
    times: Array, repeats: int, seed: int, share: float = 0.2, max_rows: int | None = None
) -> Repeats:
    """Splits that test on successive blocks of the later rows, and train on the rows before.

    A block has `share` of `max_rows`, or fewer if the blocks would fill more than half of the rows.
    It never parts a time, so coarse times leave fewer repeats.
    """
    size = min(max_rows or len(times), len(times))
    _, rank = np.unique(times, return_inverse=True)
    edges = _block_edges(np.bincount(rank), min(share * size, len(times) / 2 / repeats), repeats)
    splits = []
    for rng, (start, end) in zip(_streams(seed, repeats), pairwise(edges), strict=False):
        train = rng.permutation(np.flatnonzero(rank < start))
        test = rng.permutation(np.flatnonzero((start <= rank) & (rank < end)))
        if size < len(times):  # the latest rows, but from times enough to tune on
            n_train = max(1, round((1 - share) * size))
            first = min(np.sort(rank[train])[-n_train:][0], start - FOLDS)
            train, test = train[rank[train] >= first][:n_train], test[: round(share * size)]
        if len(test) >= LEAST_TESTED and len(train) >= LEAST_TRAINED and np.ptp(rank[train]):
            splits.append(Split(train, test))
    if len(splits) < 2:
        raise InputError(
            f"{rank.max() + 1} times in {size} rows are too few to compare on: the first two "
            f"times are for tuning, and then two blocks need {LEAST_TESTED} rows each to test."
        )
    return Repeats(splits, float(np.mean([len(test) / len(train) for train, test in splits])))


def given_repeats(splits: list[Split]) -> Repeats:
    """A user's own splits, with an overlap that is computed from their row numbers.

    It is ρ / (1 − ρ), where ρ is the share of all the rows that a split tests, or if that is more,
    the share of its test rows that another split tests too. Splits that share no row have none.
    """
    if len(splits) < _LEAST_SPLITS:
        raise InputError(f"cv has {len(splits)} splits, and an interval needs {_LEAST_SPLITS}.")
    for train, test in splits:
        if np.isin(train, test).any():
            raise InputError("cv has a split that tests on rows on which it trains.")
        if len(test) < LEAST_TESTED or len(train) < LEAST_TRAINED:
            raise InputError(
                f"cv has a split of {len(train)} training and {len(test)} test rows: a split needs "
                f"{LEAST_TRAINED} to train and {LEAST_TESTED} to test."
            )
    uses = np.bincount(np.concatenate([np.union1d(*split) for split in splits]))
    if uses.max() == 1:
        return Repeats(splits, 0.0)
    tests = np.bincount(np.concatenate([np.unique(test) for _, test in splits]))
    tested = tests.sum() / len(splits) / np.count_nonzero(uses)
    shared = tests @ (tests - 1) / (len(splits) - 1) / tests.sum()
    if shared == 1:
        raise InputError("cv tests on the same rows in every split, so it cannot show their noise.")
    share = max(tested, shared)
    return Repeats(splits, float(share / (1 - share)))


def _block_edges(counts: Array, size: float, most: int) -> list[int]:
    """The times at which blocks of about `size` rows begin, given each time's number of rows.

    They are laid from the end backwards, and past the middle only until there are two.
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
    """A split of at most `size` of those rows, whatever the sizes of their groups."""
    rows = rng.permutation(rows)
    held, n_groups = held_out(rng, groups[rows], share), len(np.unique(groups[rows]))
    if held.sum() < LEAST_TESTED and not held.all():  # a lone row is joined by one more group
        held |= groups[rows] == rng.choice(np.unique(groups[rows[~held]]))
    train, test = rows[~held], rows[held]
    if len(rows) > size:
        n_test = round(np.clip(held.mean(), share / 2, 0.5) * size)
        # A row of each of a few groups comes first, or one large group might be all that is left.
        first = np.sort(np.unique(groups[train], return_index=True)[1])[:FOLDS]
        train = np.r_[train[first], np.delete(train, first)]
        test = test[: round(share * size) if n_groups == len(rows) else n_test]
        train = train[: size - len(test)]
    if len(test) < LEAST_TESTED or len(train) < LEAST_TRAINED or np.ptp(groups[train]) == 0:
        what = f"{n_groups} groups in " * (n_groups < len(rows)) + f"{min(size, len(rows))} rows"
        raise InputError(
            f"{what} are too few to compare on: a split needs {LEAST_TESTED} rows to test, and "
            f"{LEAST_TRAINED} of two other groups to train."
        )
    return Split(train, test)


def _shuffled(
    rng: np.random.Generator, groups: Array, classes: Array | None = None
) -> tuple[Array, Array, Array]:
    """Each row's group from 0, the groups in random order within each class, and their counts."""
    _, first, member = np.unique(groups, return_index=True, return_inverse=True)
    of_group = np.zeros(len(first), np.intp) if classes is None else classes[first]
    order = rng.permutation(len(first))
    return member, order[np.argsort(of_group[order], kind="stable")], np.bincount(of_group)


def _streams(seed: int, repeats: int) -> list[np.random.Generator]:
    return [stream(seed, "split", repeat) for repeat in range(repeats)]
