"""Finding the rows that duplicate another row, as in a bootstrap sample or after a careless join.

A duplicate that validates its original rewards a model for learning rows by heart, so the two stay
on one side of every split. But some rows are equal because such rows are common, and new rows will
equal them too. Those are split like any others. They are recognised in three ways: the row fills
over 1% of the table and over 20 rows, its inputs also occur with another target, or the table has
so few distinct values that chance explains its equal rows.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Gives some rows of the inputs, as a dense or CSR matrix, so that none need hold them all.
Take: TypeAlias = Callable[[Array], Any]

#: Related columns make rows equal up to this many times as often as independent ones would.
_ODDS_RATIO = 5
#: A row that fills more than this share of a table, and more than this number of rows, is a common
#: case such as an inactive customer. Resampling or a join rarely repeats one row that often.
_COMMON_SHARE, _COMMON_ROWS = 0.01, 20
#: If fewer of the held-out rows equal a training row, they can move an accuracy by under a point.
_REPORTED_SHARE = 0.01


def originals(take: Take, targets: Array) -> Array:
    """For each row, the position of the first row that it copies, or else its own position.

    The targets have shape (rows, outputs).
    """
    own = np.arange(len(targets))
    width = take(own[:1]).shape[1]
    left, right = _hashes_in_blocks(take, len(own))
    _, first, same, counts = np.unique(
        left + right, return_index=True, return_inverse=True, return_counts=True
    )
    is_common = counts > max(_COMMON_ROWS, _COMMON_SHARE * len(own))
    # Common rows are left out of the test of chance, since they would decide it for all others.
    others = ~is_common[same]
    n_distinct = np.count_nonzero(~is_common)
    if width == 1 or n_distinct <= 10:
        # There are too few halves to compare. A bootstrap sample has each of its rows 1.6 times.
        by_chance = bool(others.sum() >= 3 * n_distinct)
    else:
        by_chance = _halves_agree_independently(left[others], right[others])
    if by_chance:
        return own
    outputs = _hashes(targets).sum(axis=0)
    has_other_targets = np.bincount(same, outputs != outputs[first[same]]) > 0
    return np.where((is_common | has_other_targets)[same], own, first[same])


def row_hashes(x: Array, y: Array) -> Array:
    """A number for each row, which rows share if their inputs and their target are equal."""
    return _hashes_in_blocks(lambda rows: np.column_stack([x[rows], y[rows]]), len(y)).sum(axis=0)


def share_seen(training_hashes: Array, test_hashes: Array) -> float:
    """The share of the test rows that equal a training row, from their `row_hashes`."""
    return float(np.isin(test_hashes, training_hashes).mean())


def equal_rows_message(share: float) -> str | None:
    """What a user is told if that share of the held-out rows equal a training row, if anything."""
    if share < _REPORTED_SHARE:
        return None
    return (
        f"{share:.0%} of the held-out rows equal a training row. The score is fair if new rows "
        "will repeat known ones as often. If they come from oversampling or a join it is too "
        "good, so remove the duplicates."
    )


def _hashes_in_blocks(take: Take, n_rows: int) -> Array:
    """`_hashes` of all rows, of which only a block at a time is held in memory."""
    rows = np.arange(n_rows)
    block_rows = max(256, 2**18 // take(rows[:1]).shape[1])
    return np.hstack([_hashes(take(b)) for b in np.array_split(rows, 1 + n_rows // block_rows)])


def _halves_agree_independently(left: Array, right: Array) -> bool:
    """The odds ratio of pairs of rows, by whether they agree in each half of the columns.

    Chance makes many pairs that agree in one half only. Copying makes none.
    """

    def equal_pairs(hashes: Array) -> int:
        counts = np.unique(hashes, return_counts=True)[1]
        return int(counts @ (counts - 1))

    both = equal_pairs(left + right)
    only_left, only_right = equal_pairs(left) - both, equal_pairs(right) - both
    neither = len(left) * (len(left) - 1) - both - only_left - only_right
    return both * neither <= _ODDS_RATIO * only_left * only_right and neither > 0


def _hashes(x: Any) -> Array:
    """(2, rows): 64 bits for the left and the right half of each row of a dense or CSR matrix."""
    keys = 2 * np.random.default_rng(0).integers(2**63, size=x.shape[1], dtype=np.uint64) + 1
    dense, middle = isinstance(x, np.ndarray), x.shape[1] // 2
    bits = ((x if dense else x.data).astype(np.float64) + 0.0).view(np.uint64)  # −0 becomes 0
    for _ in range(2):  # each number is mixed with its column's key, and zero stays zero
        bits ^= bits >> 32
        bits *= keys if dense else keys[x.indices]
    cells = bits if dense else type(x)((bits, x.indices, x.indptr), x.shape)
    return np.array([np.ravel(half.sum(axis=1)) for half in (cells[:, :middle], cells[:, middle:])])
