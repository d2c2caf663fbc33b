"""Finding the rows that duplicate another row, as in a bootstrap sample or after a careless join.

If a row is in the training set and its duplicate is held out, validation rewards a model for
memorising rows. So a row and its duplicates stay on one side of every split.

But some rows are equal simply because such rows are common, and new rows will equal them too. These
do not count as duplicates, and are split like any other rows. They are recognised in three ways:
the row fills over 1% of the table and over 20 rows, its inputs also occur with another target, or
the table has so few distinct values that chance explains its equal rows.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: A function from row numbers to the inputs of those rows, as a dense or CSR matrix. It lets the
#: inputs be read a block at a time, without a copy of the whole matrix.
Take: TypeAlias = Callable[[Array], Any]

#: Equal rows are put down to chance up to this odds ratio (see `_halves_agree_independently`).
#: Independent columns would give 1, and the allowance above that is for correlated columns.
_ODDS_RATIO = 5
#: A row that fills more than this share of a table, and more than this number of rows, is a common
#: case such as an inactive customer. Resampling or a join rarely repeats one row that often.
_COMMON_SHARE, _COMMON_ROWS = 0.01, 20
#: The user is warned once this share of the held-out rows equal a training row. A smaller share can
#: move an accuracy by less than one percentage point.
_REPORTED_SHARE = 0.01


def originals(take: Take, targets: Array) -> Array:
    """Return, for each row, the position of the first row of which it is a duplicate.

    A row that duplicates no earlier row gets its own position, and so does a row that equals others
    only because it is common or by chance. The result can serve as group numbers that keep
    duplicate rows on one side of a split.

    `take` maps row numbers to the inputs of those rows, and `targets` has the shape (rows,
    outputs).
    """
    positions = np.arange(len(targets))
    width = take(positions[:1]).shape[1]
    left, right = _hashes_in_blocks(take, len(positions))
    # `distinct_row` numbers the rows so that rows with equal inputs get the same number.
    _, first, distinct_row, counts = np.unique(
        left + right, return_index=True, return_inverse=True, return_counts=True
    )
    is_common = counts > max(_COMMON_ROWS, _COMMON_SHARE * len(positions))
    # Common rows are left out of the test for chance, since they would dominate it.
    uncommon = ~is_common[distinct_row]
    n_distinct = np.count_nonzero(~is_common)
    if width == 1 or n_distinct <= 10:
        # There is too little to compare the rows' halves, so the repetitions are counted instead.
        # A bootstrap sample has each of its distinct rows only 1.6 times on average.
        by_chance = bool(uncommon.sum() >= 3 * n_distinct)
    else:
        by_chance = _halves_agree_independently(left[uncommon], right[uncommon])
    if by_chance:
        return positions
    first_equal, target_hashes = first[distinct_row], _hashes(targets).sum(axis=0)
    has_other_targets = np.bincount(distinct_row, target_hashes != target_hashes[first_equal]) > 0
    return np.where((is_common | has_other_targets)[distinct_row], positions, first_equal)


def row_hashes(x: Array, y: Array) -> Array:
    """Return a 64-bit hash of each row's inputs `x` and target `y`. Equal rows get equal hashes."""
    return _hashes_in_blocks(lambda rows: np.column_stack([x[rows], y[rows]]), len(y)).sum(axis=0)


def share_seen(training_hashes: Array, test_hashes: Array) -> float:
    """Return the fraction of test rows that equal a training row, given both sets' `row_hashes`."""
    return float(np.isin(test_hashes, training_hashes).mean())


def equal_rows_message(share: float) -> str | None:
    """Return a warning that the fraction `share` of the held-out rows equal a training row.

    The result is None if the fraction is below 1%, which is too small to matter.
    """
    if share < _REPORTED_SHARE:
        return None
    return (
        f"{share:.0%} of the held-out rows equal a training row. The score is fair if new rows "
        "will repeat known ones as often. If the equal rows come from oversampling or a join, the "
        "score is too good, so remove the duplicate rows."
    )


def _hashes_in_blocks(take: Take, n_rows: int) -> Array:
    """Hash the first and the second half of the columns of each row, giving an array (2, n_rows).

    `take` maps row numbers to those rows of a matrix. It is called for one block of rows at a time,
    to bound memory.
    """
    rows = np.arange(n_rows)
    block_rows = max(256, 2**18 // take(rows[:1]).shape[1])
    return np.hstack([_hashes(take(b)) for b in np.array_split(rows, 1 + n_rows // block_rows)])


def _halves_agree_independently(left: Array, right: Array) -> bool:
    """Test whether chance explains a table's equal rows, given hashes of each row's two halves.

    `left` hashes the first half of the columns and `right` the second half. Every pair of rows is
    counted in a 2 × 2 table, by whether it agrees in the left half and in the right half. If rows
    are equal by chance, many pairs agree in one half only and the table's odds ratio is small.
    Duplication adds only pairs that agree in both halves, which makes the odds ratio large.
    """

    def equal_pairs(hashes: Array) -> int:
        counts = np.unique(hashes, return_counts=True)[1]
        return int(counts @ (counts - 1))

    both = equal_pairs(left + right)
    only_left, only_right = equal_pairs(left) - both, equal_pairs(right) - both
    neither = len(left) * (len(left) - 1) - both - only_left - only_right
    return both * neither <= _ODDS_RATIO * only_left * only_right and neither > 0


def _hashes(x: Any) -> Array:
    """Hash the left and the right half of the columns in each row of a dense or CSR matrix.

    The result is a uint64 array (2, rows), and the sum of a row's two hashes is a hash of the whole
    row. Zeros contribute nothing, so the dense and the sparse form of a matrix hash alike.
    """
    keys = 2 * np.random.default_rng(0).integers(2**63, size=x.shape[1], dtype=np.uint64) + 1
    dense, middle = isinstance(x, np.ndarray), x.shape[1] // 2
    bits = ((x if dense else x.data).astype(np.float64) + 0.0).view(np.uint64)  # −0 becomes 0
    for _ in range(2):  # each number is mixed with its column's key, and zero stays zero
        bits ^= bits >> 32
        bits *= keys if dense else keys[x.indices]
    mixed = bits if dense else type(x)((bits, x.indices, x.indptr), x.shape)
    return np.array([np.ravel(half.sum(axis=1)) for half in (mixed[:, :middle], mixed[:, middle:])])
