"""Finding the rows that are copies of another row, as in a bootstrap or after a careless join.

A copy that validates its original rewards a model for learning rows by heart. In discrete data,
though, equal rows are separate observations, and new rows will equal them too.
"""

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

#: A column or a target with up to this many values is discrete.
_FEW_VALUES = 50
#: Discrete inputs fill at least this share of the combinations of their columns' values.
_CROWDED = 0.05


def originals(rows: Rows, targets: Array) -> Array:
    """For each row, the position of the first row that it copies, or else its own position."""
    inputs, outputs = _hashes(rows), _hashes(Rows.of(targets))
    _, first, same = np.unique(3 * inputs + outputs, return_index=True, return_inverse=True)
    own = np.arange(len(rows))
    if len(first) == len(rows):
        return own
    _, shown, place, n_targets = np.unique(
        inputs[first], return_index=True, return_inverse=True, return_counts=True
    )
    # Inputs that occur with several targets evidently recur by chance. Then so do whole rows if
    # the target is discrete, and never if it is continuous.
    contested = n_targets[place] > 1
    discrete_target = len(np.unique(outputs)) <= _FEW_VALUES
    repeats = len(rows) / len(first)
    if (discrete_target or not contested.any()) and _are_discrete(rows[first[shown]], repeats):
        return own
    return np.where(contested[same] & discrete_target, own, first[same])


def _are_discrete(distinct: Rows, repeats: float) -> bool:
    """Whether a new row is likely to be one of these, which occur `repeats` times on average."""
    if len(distinct) <= 10:
        return repeats > 5
    if repeats < 3:  # a bootstrap has 1.6
        return False
    some = distinct[:: 1 + len(distinct) * distinct.width // 2**22]
    filled = float(len(distinct))
    for column in some.dense(np.float64).T:
        values, counts = np.unique(column, return_counts=True)
        filled *= float(counts @ counts / len(column) ** 2)  # the chance that two rows agree here
        few = len(values) <= max(_FEW_VALUES, len(column) / 2)
        if filled < _CROWDED or not (few or _evenly_spaced(values)):
            return False
    return True


def _evenly_spaced(values: Array) -> bool:
    """Whether sorted values lie like whole numbers, of which few are absent."""
    return bool(np.ptp(values) < 2 * len(values) * np.diff(values).min())


def _hashes(rows: Rows) -> Array:
    """64 bits for each row, the same for equal rows."""
    keys = 2 * np.random.default_rng(0).integers(2**63, size=rows.width, dtype=np.uint64) + 1
    if rows.mostly_zero:
        x = rows.x[rows.index]
        totals = np.cumsum(_scrambled(np.append(0.0, x.data), np.append(keys[0], keys[x.indices])))
        return np.diff(totals[x.indptr])
    parts = row_blocks(len(rows), 16 * rows.width)
    return np.concatenate([_scrambled(rows[p].dense(np.float64), keys).sum(axis=1) for p in parts])


def _scrambled(values: Array, keys: Array) -> Array:
    """Each number's bits, mixed with its column's odd key. Zero stays zero."""
    bits = (values + 0.0).view(np.uint64)  # −0 becomes 0
    for _ in range(2):
        bits ^= bits >> 32
        bits *= keys
    return bits
