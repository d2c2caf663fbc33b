"""Which rows to hold out, so that their score is the score on new rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from randfeat._errors import InputError
from randfeat._tables.kinds import Typed
from randfeat._tables.labelled import FEWEST_ROWS, Labelled
from randfeat._tables.table import Array

HELD_OUT = 0.2


def held_out(data: Labelled, rng: np.random.Generator) -> tuple[Array, list[str]]:
    """Whether each row is held out, and notes on how they were chosen."""
    if data.times is not None:
        moments, counts = np.unique(data.times, return_counts=True)
        earlier = np.cumsum(counts)[:-1]
        held = data.times > moments[np.abs(earlier - (1 - HELD_OUT) * len(data.y)).argmin()]
        notes = [f"Held out the latest {held.sum():,} rows."]
    elif data.groups is not None:
        held = _fifth(data, data.groups, rng)
        sizes = len(np.unique(data.groups[held])), data.groups.max() + 1
        notes = ["Held out {:,} of {:,} groups whole.".format(*sizes)]
    else:
        originals = copies(data)
        held = _fifth(data, originals, rng)
        # A row with very many copies would be the whole score.
        few = held & (np.bincount(originals)[originals] <= HELD_OUT * len(held) / 2)
        held = few if few.any() else held
        count = np.count_nonzero(originals != np.arange(len(originals)))
        notes = [f"Rows that copy another ({count:,}) are held out only with it."] if count else []
    if np.ptp(data.y[~held]) == 0:
        raise InputError("the rows that are not held out all have the same target; pass --test")
    return held, notes


def copies(*parts: Labelled) -> Array:
    """For each row of the parts in turn, the first row that it is a copy of, or else itself.

    Rows with common values in a few columns are equal by chance, and new rows will equal them
    too. Those do not count as copies.
    """
    rows, rng = np.arange(sum(len(part.y) for part in parts)), np.random.default_rng(0)
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for codes in _columns(parts):
        hashes += rng.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes]
    first, inverse = np.unique(hashes, return_index=True, return_inverse=True)[1:]
    if not FEWEST_ROWS <= len(first) < len(rows):
        return rows
    # How often to expect each distinct row, were the columns independent.
    expected = np.full(len(first), float(len(rows)))
    for codes in _columns(parts):
        expected *= np.bincount(codes[first])[codes[first]] / len(first)
    unusual = expected < 0.1
    if (np.bincount(inverse)[unusual] - 1).sum() <= 5 * expected[unusual].sum():
        return rows
    return np.where(unusual[inverse], first[inverse], rows)


def _columns(parts: Sequence[Labelled]) -> Iterator[Array]:
    """The target and each input that all the parts have, with equal values numbered alike."""
    yield _numbered(np.concatenate([part.y for part in parts]))
    for name in parts[0].columns:
        if all(name in part.columns for part in parts):
            yield _codes([part.columns[name] for part in parts])


def _numbered(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


def _codes(columns: list[Typed]) -> Array:
    """The rows of the columns in turn, numbered so that equal values have equal numbers."""
    numbers = _numbered(np.concatenate([column.values for column in columns]))
    ends = np.cumsum([len(column.values) for column in columns])
    pairs = zip(np.split(numbers, ends[:-1]), columns, strict=True)
    return np.concatenate([own[column.codes] for own, column in pairs])


def _fifth(data: Labelled, groups: Array, rng: np.random.Generator) -> Array:
    """A fifth of each class's groups. Unlike scikit-learn's splitter, this allows a lone one."""
    of_group = np.full(groups.max() + 1, -1, dtype=np.int16)
    of_group[groups] = data.y if data.schema.classes else 0  # of one of its rows
    order = rng.permutation(np.flatnonzero(of_group >= 0))
    classes = of_group[order]
    order = order[np.argsort(classes, kind="stable")]
    counts = np.bincount(classes)
    # Rounding the running total spreads the remainders, so that small classes take turns.
    quotas = np.diff(np.round(np.cumsum(counts * (counts > 1)) * HELD_OUT), prepend=0).astype(int)
    quotas[counts.argmax()] += not quotas.any()
    held = np.zeros(len(of_group), dtype=bool)
    for start, quota in zip(np.cumsum(counts) - counts, quotas, strict=True):
        held[order[start : start + quota]] = True
    return held[groups]
