"""Whether a target holds classes or a quantity."""

import numpy as np

from randfeat._core.backend import Array

#: A target of whole numbers with more distinct values than this is a quantity.
MOST_NUMBERED_CLASSES = 20


def holds_classes(values: Array, n_rows: int, most: int = MOST_NUMBERED_CLASSES) -> bool:
    """Whether a target with these distinct numbers, in so many rows, holds classes.

    It does if there are two, or at most `most` whole ones with three rows each on average.
    """
    are_whole = bool((values == np.round(values)).all())
    return len(values) <= 2 or (are_whole and len(values) <= min(most, n_rows / 3))
