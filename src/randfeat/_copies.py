"""Finding the rows that are copies of another row, as in a bootstrap or after a careless join.

A copy that validates its original rewards a model for learning rows by heart. Rows that are equal
by chance, though, are separate observations, and new rows will equal them too.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Gives some rows of the inputs, as a dense or CSR matrix, so that none need hold them all.
Take: TypeAlias = Callable[[Array], Any]

#: A column or a target with up to this many values is discrete.
_FEW_VALUES = 50
#: Discrete inputs fill at least this share of the combinations of their columns' values.
_CROWDED = 0.05
#: Where columns are related, chance repeats are up to this many times as common as estimated.
_LEEWAY = 4
#: No more cells than this are looked at together.
_MOST_CELLS = 2**22


def originals(take: Take, targets: Array) -> Array:
    """For each row, the position of the first row that it copies, or else its own position.

    The targets have shape (rows, outputs).
    """
    own = np.arange(len(targets))
    width = take(own[:1]).shape[1]
    blocks = np.array_split(own, 1 + len(own) // max(64, 2**17 // width))
    inputs, outputs = np.concatenate([_hashes(take(rows)) for rows in blocks]), _hashes(targets)
    _, first, same = np.unique(3 * inputs + outputs, return_index=True, return_inverse=True)
    if len(first) == len(own):
        return own
    _, shown, place, n_targets = np.unique(
        inputs[first], return_index=True, return_inverse=True, return_counts=True
    )
    # Inputs that occur with several targets evidently recur by chance. Then so do whole rows if
    # the target is discrete, or as far as it is rounded.
    contested = n_targets[place] > 1
    discrete_target = len(np.unique(outputs)) <= _FEW_VALUES
    expected: float = len(first) - len(shown)
    if not discrete_target:
        expected = _next_targets(inputs[first], targets[first, 0])
    if discrete_target or not contested.any():
        step = 1 + len(shown) * width // _MOST_CELLS
        some = take(first[shown][::step])
        some = (some.toarray() if hasattr(some, "toarray") else some).astype(np.float64)
        if _fill_a_grid(some, len(shown), len(own) / len(first)):
            return own
        expected = max(expected, step**2 * _chance_repeats(some))
    if len(own) - len(first) <= _LEEWAY * (expected + np.sqrt(expected)):
        return own
    return np.where(contested[same] & discrete_target, own, first[same])


def _next_targets(inputs: Array, y: Array) -> int:
    """How many rows have another's inputs and a target just one step of its rounding higher."""
    order, step = np.lexsort((y, inputs)), np.diff(np.unique(y)).min(initial=np.inf)
    return int(np.sum((np.diff(inputs[order]) == 0) & (np.diff(y[order]) < 1.5 * step)))


def _chance_repeats(distinct: Array) -> float:
    """How many repeats to expect beside these rows, judging by those that differ in one column.

    Where rows are equal by chance, more are nearly equal. Copying makes no such neighbours.
    """
    cells = _scrambled(distinct, _keys(distinct.shape[1]))
    hashes, most = cells.sum(axis=1), 0.0
    for column in cells.T[:: 1 + cells.shape[1] // 200]:
        neighbours, agreeing = _others_equal(hashes - column), _others_equal(column)
        odds = agreeing / np.maximum(len(column) - 1 - agreeing, 1)
        most = max(most, np.minimum(neighbours * odds, 1).sum() / 2)
    return most


def _others_equal(values: Array) -> Array:
    """For each value, how many of the others equal it."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which] - 1


def _fill_a_grid(some: Array, n_distinct: int, repeats: float) -> bool:
    """Whether a new row is likely to be one of the distinct rows, of which these are some.

    They occur `repeats` times on average.
    """
    if n_distinct <= 10:
        return repeats > 5
    if repeats < 3:  # a bootstrap has 1.6
        return False
    filled = float(n_distinct)
    for column in some.T:
        values, counts = np.unique(column, return_counts=True)
        filled *= float(counts @ counts / len(column) ** 2)  # the chance that two rows agree here
        few = len(values) <= max(_FEW_VALUES, len(column) / 2)
        if filled < _CROWDED or not (few or _evenly_spaced(values)):
            return False
    return True


def _evenly_spaced(values: Array) -> bool:
    """Whether sorted values lie like whole numbers, of which few are absent."""
    return bool(np.ptp(values) < 2 * len(values) * np.diff(values).min())


def _hashes(x: Any) -> Array:
    """64 bits for each row of a dense or CSR matrix, the same for equal rows."""
    keys = _keys(x.shape[1])
    if isinstance(x, np.ndarray):
        return _scrambled(x, keys).sum(axis=1)
    totals = np.cumsum(_scrambled(np.append(0.0, x.data), np.append(keys[0], keys[x.indices])))
    return np.diff(totals[x.indptr])


@lru_cache(maxsize=2)
def _keys(width: int) -> Array:
    """An odd number for each column."""
    return 2 * np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) + 1


def _scrambled(values: Array, keys: Array) -> Array:
    """Each number's bits, mixed with its column's key. Zero stays zero."""
    bits = (values.astype(np.float64) + 0.0).view(np.uint64)  # −0 becomes 0
    for _ in range(2):
        bits ^= bits >> 32
        bits *= keys
    return bits
