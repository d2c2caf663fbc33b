"""Which rows to hold out, so that their score is the score on new rows."""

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
    y = np.concatenate([part.y for part in parts])
    names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
    rng = np.random.default_rng(0)
    hashes, chance = np.zeros(len(y), dtype=np.uint64), np.full(len(y), float(len(y)))
    target = y if parts[0].schema.classes else _numbered(y)
    for name in ("", *names):
        codes = _codes([part.columns[name] for part in parts]) if name else target
        shares = np.bincount(codes) / len(y)
        hashes += rng.integers(2**64, size=len(shares), dtype=np.uint64)[codes]
        chance *= shares[codes]  # how many such rows to expect, were the columns independent
    originals, unusual = np.arange(len(y)), np.flatnonzero(chance < 0.1)
    _, first, inverse = np.unique(hashes[unusual], return_index=True, return_inverse=True)
    if len(first) >= FEWEST_ROWS and len(unusual) - len(first) > 2 * chance[unusual].sum():
        originals[unusual] = unusual[first][inverse]
    return originals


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
