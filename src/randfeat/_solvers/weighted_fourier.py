"""Two ways to draw Fourier features that have unequal weights: quadrature and leverage scores.

Both give features aⱼ cos(wⱼ·x + bⱼ), whose inner products estimate the Gaussian kernel
exp(−gamma·‖x − x′‖²). `RandomFourierFeatures` offers them through its argument `sampling`.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.families import FAMILIES, random_frames

#: Leverage scores choose N features from a pool of this many times N.
_POOL = 4
#: The scores are computed on at most this many rows, since the work grows with its square.
_SCORED_ROWS = 1000
#: nλ in the scores, for n rows. So λ = 1/n, a usual penalty for a kernel whose diagonal is 1.
_PENALTY = 1.0


class WeightedCosines(NamedTuple):
    """The parameters of Fourier features in which each feature has its own amplitude.

    The features of an input row x are amplitudes · cos(x·weights + biases).
    """

    weights: Array  # (d, N)
    biases: Array  # (N,)
    amplitudes: Array  # (N,)


def by_quadrature(
    rng: np.random.Generator, n_inputs: int, n_features: int, gamma: float
) -> WeightedCosines:
    """Draw Fourier features for the kernel exp(−gamma·‖x − x′‖²) by a randomised quadrature rule.

    The result has at most `n_features` features: one constant, and a cosine and a sine for each
    frequency. The frequencies point to the vertices of randomly rotated regular simplices and have
    random lengths. The features' amplitudes are the square roots of the quadrature weights.
    """
    n_pairs = (n_features - 1) // 2
    if not n_pairs:
        return WeightedCosines(np.zeros((n_inputs, 1)), np.zeros(1), np.ones(1))
    directions = _simplex_directions(rng, n_inputs, n_pairs)
    # The mean of d / ρ² is 1 in expectation, so about every second draw is accepted.
    while True:
        squared_radii = rng.chisquare(n_inputs + 2, n_pairs)
        if (shares := n_inputs / squared_radii / n_pairs).sum() <= 1:
            break
    frequencies = directions * np.sqrt(2 * gamma * squared_radii)
    return WeightedCosines(
        np.hstack([frequencies, frequencies, np.zeros((n_inputs, 1))]),
        np.r_[np.zeros(n_pairs), np.full(n_pairs, -np.pi / 2), 0],
        np.sqrt(np.r_[shares, shares, 1 - shares.sum()]),
    )


def by_leverage_scores(
    rng: np.random.Generator, rows: Rows, n_features: int, gamma: float
) -> WeightedCosines:
    """Sample Fourier features for the kernel exp(−gamma·‖x − x′‖²) by their ridge leverage scores.

    The scores of 4 · `n_features` ordinary random Fourier features are computed on a sample of
    `rows`. Then `n_features` are drawn with replacement in proportion to their scores, and given
    importance weights as amplitudes. Repeats are merged, so the result may have fewer features.
    """
    n_pool = _POOL * n_features
    weights, biases = FAMILIES["fourier"].draw(rng, rows.width, n_pool)
    weights *= math.sqrt(2 * gamma)
    x = rows[rng.choice(len(rows), min(len(rows), _SCORED_ROWS), replace=False)].dense(np.float64)
    centre = x.mean(axis=0)  # taken off first, so that a large offset costs float32 no digits
    phases = ((biases + centre @ weights) % math.tau).astype(np.float32)
    z = (x - centre).astype(np.float32) @ weights.astype(np.float32) + phases
    pool = math.sqrt(2 / n_pool) * np.cos(z)
    # With G = ΦᵀΦ, the diagonal of G (G + nλI)⁻¹ is that of Φᵀ (ΦΦᵀ + nλI)⁻¹ Φ.
    factor = linalg.cholesky(
        pool @ pool.T + _PENALTY * np.eye(len(x), dtype=np.float32), lower=True
    )
    whitened = linalg.solve_triangular(factor, pool, lower=True, check_finite=False)
    scores = np.einsum("ij,ij->j", whitened, whitened, dtype=np.float64)
    chances = scores / scores.sum()
    drawn, counts = np.unique(rng.choice(n_pool, n_features, p=chances), return_counts=True)
    amplitudes = np.sqrt(2 * counts / (n_features * n_pool * chances[drawn]))
    return WeightedCosines(weights[:, drawn], biases[drawn], amplitudes)


def _simplex_directions(rng: np.random.Generator, n_inputs: int, count: int) -> Array:
    """Return `count` evenly spread unit vectors, as the columns of an (n_inputs, count) matrix.

    Each group of n_inputs + 1 of them is the vertices of a randomly rotated regular simplex.
    """
    n_vertices = min(n_inputs + 1, count)
    # The columns of Helmert's matrix are a regular simplex. Its last k columns are zero outside its
    # last k rows, so a part of a simplex needs only that many columns of a rotation.
    vertices = linalg.helmert(n_inputs + 1)[-n_vertices:, -n_vertices:]
    frames = random_frames(rng, math.ceil(count / n_vertices), n_inputs, len(vertices))
    return np.hstack(list(frames @ vertices))[:, :count] * math.sqrt(1 + 1 / n_inputs)
