"""A two-dimensional model's predictions on a square grid, as text short enough for a CSV."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

_SIDE = 120


def grid_points(x: NDArray) -> NDArray:
    """Points that cover the range of `x`, row by row from the bottom left."""
    across, up = np.linspace(x.min(axis=0), x.max(axis=0), _SIDE).T
    return np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)


def pack(predicted: NDArray) -> str:
    """The lengths of the runs of class 0 and class 1 in turn: [1, 1, 0] is "0 2 1"."""
    runs = [len(list(run)) for _, run in itertools.groupby(predicted.tolist())]
    return " ".join(map(str, [0] * int(predicted[0]) + runs))


def unpack(text: str) -> NDArray:
    """The square of predictions that `pack` was given."""
    runs = [int(run) for run in text.split()]
    return np.repeat(np.arange(len(runs)) % 2, runs).reshape(math.isqrt(sum(runs)), -1)
