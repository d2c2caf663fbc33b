"""Decision boundaries of binary classifiers on two-dimensional data, for Figure 2.

A trial predicts the class at every point of a square lattice. The predictions are run-length
encoded, so that they fit in one cell of boundaries.csv.
"""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

#: The number of lattice points along each axis, which is the resolution of Figure 2's panels.
_SIDE = 120


def lattice_points(x: NDArray) -> NDArray:
    """Return a square lattice of points that spans the range of the two columns of `x`.

    The result has one point in each row, ordered left to right and then bottom to top.
    """
    across, up = np.linspace(x.min(axis=0), x.max(axis=0), _SIDE).T
    return np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)


def pack(predicted: NDArray) -> str:
    """Run-length encode a vector of binary predictions as a string.

    The string lists the lengths of the runs of class 0 and of class 1 alternately, always starting
    with class 0. For example, [1, 1, 0] becomes "0 2 1".
    """
    runs = [len(list(run)) for _, run in itertools.groupby(predicted.tolist())]
    if predicted[0] == 1:
        runs.insert(0, 0)
    return " ".join(map(str, runs))


def unpack(text: str) -> NDArray:
    """Decode the run-length encoded `text` from `pack` into a square array of 0/1 predictions."""
    runs = [int(run) for run in text.split()]
    return np.repeat(np.arange(len(runs)) % 2, runs).reshape(math.isqrt(sum(runs)), -1)
