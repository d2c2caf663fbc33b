"""Guessing from a target's numbers whether the task is classification or regression."""

import numpy as np

from randfeat._core.backend import Array

#: A target of whole numbers with more distinct values than this is treated as regression. This is a
#: rule of thumb: labels are usually few, while counts and ages take many values.
MOST_NUMBERED_CLASSES = 20


def holds_classes(values: Array, n_rows: int, most: int = MOST_NUMBERED_CLASSES) -> bool:
    """Guess whether a target's numbers are class labels, and not values to regress on.

    `values` are the distinct numbers among the target's `n_rows` rows. They are taken for labels if
    there are at most two, or if they are at most `most` whole numbers with at least three rows each
    on average.
    """
    are_whole = bool((values == np.round(values)).all())
    return len(values) <= 2 or (are_whole and len(values) <= min(most, n_rows / 3))
