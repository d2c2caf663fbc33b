"""The four synthetic sets. Each function returns n points (n, 2) and their labels, 0 or 1."""

import numpy as np
from numpy.typing import NDArray

Sample = tuple[NDArray, NDArray]


def sine(rng: np.random.Generator, n: int) -> Sample:
    """Uniform on [−π, π]²; 1 on or below the sine curve."""
    x = rng.uniform(-np.pi, np.pi, (n, 2))
    return x, x[:, 1] <= np.sin(x[:, 0])


def strips(rng: np.random.Generator, n: int) -> Sample:
    """Four vertical strips on [−2, 2]², of which the right two are then made a tenth as wide."""
    x = rng.uniform(-2, 2, (n, 2))
    y = np.floor(x[:, 0]) % 2
    x[x[:, 0] > 0, 0] /= 10
    return x, y


def square(rng: np.random.Generator, n: int) -> Sample:
    """Uniform on [−½, ½]²; 1 outside the centred square of half the area."""
    x = rng.uniform(-0.5, 0.5, (n, 2))
    return x, np.abs(x).max(axis=1) > np.sqrt(0.5) / 2


def checkboard(rng: np.random.Generator, n: int, cells: int = 4) -> Sample:
    """Uniform on a centred board of `cells` × `cells` unit squares of alternating class."""
    x = rng.uniform(0, cells, (n, 2))
    return x - cells / 2, np.floor(x).sum(axis=1) % 2
