"""The four synthetic sets. Each function returns n points (n, 2) and their labels, 0 or 1."""

import numpy as np
from numpy.typing import NDArray

Sample = tuple[NDArray, NDArray]


def sine(rng: np.random.Generator, n: int) -> Sample:
    """Return `n` uniform points in [−π, π]², and their labels, which are 1 if x₂ ≤ sin x₁."""
    x = rng.uniform(-np.pi, np.pi, (n, 2))
    return x, x[:, 1] <= np.sin(x[:, 0])


def strips(rng: np.random.Generator, n: int) -> Sample:
    """Draw `n` points in four vertical strips of alternating class, and return them with labels.

    The points are drawn uniformly in [−2, 2]², where each strip has width 1. The right two strips
    are then squeezed to a tenth of that width.
    """
    x = rng.uniform(-2, 2, (n, 2))
    y = np.floor(x[:, 0]) % 2
    x[x[:, 0] > 0, 0] /= 10
    return x, y


def square(rng: np.random.Generator, n: int) -> Sample:
    """Draw `n` uniform points in [−½, ½]², and return them with their binary labels.

    The label is 0 inside a centred square that covers half of the area, and 1 outside it.
    """
    x = rng.uniform(-0.5, 0.5, (n, 2))
    return x, np.abs(x).max(axis=1) > np.sqrt(0.5) / 2


def checkboard(rng: np.random.Generator, n: int, cells: int = 4) -> Sample:
    """Draw `n` uniform points on a checkerboard, and return them with their square's class, 0 or 1.

    The board is centred on the origin, and has `cells` × `cells` unit squares.
    """
    x = rng.uniform(0, cells, (n, 2))
    return x - cells / 2, np.floor(x).sum(axis=1) % 2
