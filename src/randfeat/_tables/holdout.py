"""Which rows to hold out, so that their score is the score on new rows."""

import numpy as np

from randfeat._copies import originals
from randfeat._errors import InputError
from randfeat._tables.kinds import Typed
from randfeat._tables.labelled import Labelled
from randfeat._tables.table import Array

HELD_OUT = 0.2


def held_out(data: Labelled, rng: np.random.Generator) -> tuple[Array, Array | None, list[str]]:
    """Whether each row is held out, the groups that were kept whole, and notes on the choice."""
    groups = data.groups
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
        groups = copies(data)
        held = _fifth(data, groups, rng)
        # A row with very many copies would be the whole score.
        few = held & (np.bincount(groups)[groups] <= HELD_OUT * len(held) / 2)
        held = few if few.any() else held
        count = np.count_nonzero(groups != np.arange(len(groups)))
        notes = [f"Rows that equal another ({count:,}) are held out only with it."] if count else []
    if np.ptp(data.y[~held]) == 0:
        raise InputError("the rows that are not held out all have the same target; pass --test")
    return held, groups, notes


def copies(*parts: Labelled) -> Array:
    """For each row of the parts in turn, the first row that it is a copy of, or else itself."""
    shared = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
    columns = [_joined([part.columns[name] for part in parts]) for name in shared]
    y = np.concatenate([part.y for part in parts])[:, None]
    return originals(lambda rows: np.column_stack([v[codes[rows]] for v, codes in columns]), y)


def _joined(pieces: list[Typed]) -> tuple[Array, Array]:
    """The values, as finite numbers, and the codes of a column's pieces one after another."""
    values, codes = pieces[0].values, pieces[0].codes
    for piece in pieces[1:]:
        codes = np.append(codes, piece.codes.astype(np.uint32) + len(values))
        values = np.append(values, piece.values)
    if pieces[0].kind == "category":
        values = np.unique(values, return_inverse=True)[1]
    return np.nan_to_num(values, nan=1e200), codes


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
