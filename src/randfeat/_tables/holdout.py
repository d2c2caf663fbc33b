"""Which rows to hold out, so that their score is the score on new rows."""

import numpy as np

from randfeat._errors import InputError
from randfeat._tables.kinds import Typed
from randfeat._tables.labelled import Labelled
from randfeat._tables.table import Array
from randfeat._validation import splits
from randfeat._validation.copies import originals

HELD_OUT = 0.2


def held_out(data: Labelled, rng: np.random.Generator) -> tuple[Array, Array | None, list[str]]:
    """Whether each row is held out, the groups that were kept whole, and notes on the choice."""
    groups, classes = data.groups, data.y if data.schema.classes else None
    if data.times is not None:
        held = splits.latest(data.times, HELD_OUT)
        notes = [f"Held out the latest {held.sum():,} rows."]
    elif data.groups is not None:
        held = splits.held_out(rng, data.groups, HELD_OUT, classes)
        sizes = len(np.unique(data.groups[held])), data.groups.max() + 1
        notes = ["Held out {:,} of {:,} groups whole.".format(*sizes)]
    else:
        groups = copies(data)
        held = splits.held_out(rng, groups, HELD_OUT, classes)
        few = held & ~splits.is_crowd(groups, HELD_OUT)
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
