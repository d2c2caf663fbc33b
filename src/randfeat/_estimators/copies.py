"""Copies among an estimator's training rows."""

from randfeat import _copies
from randfeat._core.backend import Array
from randfeat._core.design import Rows


def originals(rows: Rows, targets: Array) -> Array:
    """For each row, the position of the first row that it copies, or else its own position."""
    return _copies.originals(lambda some: rows.x[rows.index[some]], targets)
