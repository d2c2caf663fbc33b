"""Finding the rows that are copies of another row, as in a bootstrap or after a careless join.

A copy that validates its original rewards a model for learning rows by heart. Rows of a few
discrete columns, though, are equal by chance, and new rows will equal them too. So equal rows are
copies unless their inputs also occur with another target, or chance explains the table's repeats.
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


def originals(take: Take, targets: Array) -> Array:
    """For each row, the position of the first row that it copies, or else its own position.

    The targets have shape (rows, outputs).
    """
    own = np.arange(len(targets))
    width = take(own[:1]).shape[1]
    blocks = np.array_split(own, 1 + len(own) // max(256, 2**18 // width))
    left, right = np.hstack([_hashes(take(rows)) for rows in blocks])
    _, first, same = np.unique(left + right, return_index=True, return_inverse=True)
    if width == 1 or len(first) <= 10:  # too few halves to compare; a bootstrap has 1.6 of each row
        by_chance = len(own) >= 3 * len(first)
    else:
        by_chance = _halves_agree_independently(left, right)
    if by_chance:
        return own
    outputs = row_hashes(targets)
    other_targets = np.bincount(same, outputs != outputs[first[same]])
    return np.where(other_targets[same], own, first[same])


def row_hashes(x: Any) -> Array:
    """A number for each row of a dense or CSR matrix, which equal rows share."""
    return _hashes(x).sum(axis=0)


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
