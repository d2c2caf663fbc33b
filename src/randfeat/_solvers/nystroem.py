"""The Nyström method for the Gaussian kernel exp(−gamma·‖x − x′‖²): landmarks, and their features.

With landmarks Z and the Cholesky factor L of their kernel matrix, the features of a row x are
L⁻¹ k(Z, x). Their inner products are k(x, Z) k(Z, Z)⁻¹ k(Z, x′), the best approximation of the
kernel within the span of the landmarks. `NystroemFeatures` is the public form of these functions.
"""

import warnings

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from randfeat._core.backend import Array
from randfeat._core.families import FAMILIES

#: Zhang, Tsang and Kwok run only a few rounds, since the landmarks need not be good clusters.
_KMEANS_ROUNDS = 5
#: Randomly pivoted Cholesky proposes this many landmarks at a time. A block of this size turns its
#: work into matrix products, and most proposals are still accepted.
_PROPOSALS = 128
#: A row whose kernel value with itself, 1, is approximated to within this adds only rounding error.
_NEGLIGIBLE = 1e-12


def gaussian_kernel(x: Array, y: Array, gamma: float) -> Array:
    """exp(−gamma·‖x − y‖²) for each pair of rows, in float64."""
    return 2 * FAMILIES["fourier"].kernel(x, y, 2 * gamma)


def uniform_landmarks(rng: np.random.Generator, x: Array, count: int) -> Array:
    return x[rng.choice(len(x), min(count, len(x)), replace=False)]


def kmeans_landmarks(rng: np.random.Generator, x: Array, count: int) -> Array:
    """Return up to `count` k-means centres of `x`, as landmarks for the Nyström approximation.

    k-means starts from randomly chosen rows, and runs for at most five iterations.
    """
    start = uniform_landmarks(rng, x, count)
    # With duplicate rows some centres coincide, and `independent_landmarks` will drop those.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        kmeans = KMeans(len(start), init=start, n_init=1, max_iter=_KMEANS_ROUNDS).fit(x)
    return np.asarray(kmeans.cluster_centers_)


def pivoted_landmarks(rng: np.random.Generator, x: Array, count: int, gamma: float) -> Array:
    """Choose up to `count` rows of `x` as Nyström landmarks, by randomly pivoted Cholesky.

    Each row is drawn with a probability proportional to its diagonal entry in the residual: the
    Gaussian kernel matrix of bandwidth `gamma`, minus its approximation by the landmarks so far.
    Fewer rows are returned if the residual vanishes. For speed, rows are proposed in blocks and
    thinned by rejection sampling, which gives the same distribution as drawing one at a time.
    """
    count, chosen = min(count, len(x)), list[int]()
    features, diagonal = np.empty((count, len(x))), np.ones(len(x))
    while len(chosen) < count and diagonal.any():
        proposed = rng.choice(len(x), _PROPOSALS, p=diagonal / diagonal.sum())
        known = features[: len(chosen)]
        block = gaussian_kernel(x[proposed], x[proposed], gamma)
        block -= known[:, proposed].T @ known[:, proposed]
        # Where rounding has left no residual, a row must not be proposed for ever.
        diagonal[proposed[np.diagonal(block) <= _NEGLIGIBLE]] = 0
        thresholds = np.maximum(rng.random(_PROPOSALS) * np.diagonal(block), _NEGLIGIBLE)
        accepted, factor = _accepted(block, thresholds, count - len(chosen))
        if len(rows := proposed[accepted]):
            residual = gaussian_kernel(x[rows], x, gamma) - known[:, rows].T @ known
            new = linalg.solve_triangular(factor, residual, lower=True, check_finite=False)
            features[len(chosen) : len(chosen) + len(rows)] = new
            chosen += rows.tolist()
            diagonal -= np.einsum("ij,ij->j", new, new)
            diagonal[diagonal <= _NEGLIGIBLE] = 0
    return x[chosen]


def independent_landmarks(landmarks: Array, gamma: float) -> tuple[Array, Array]:
    """Drop the Nyström landmarks that make their Gaussian kernel matrix numerically singular.

    Returns the remaining landmarks, and the lower Cholesky factor of their kernel matrix.
    """
    matrix = gaussian_kernel(landmarks, landmarks, gamma)
    factor, pivots, rank, _ = linalg.lapack.dpstrf(matrix, tol=_NEGLIGIBLE, lower=True)
    return landmarks[pivots[:rank] - 1], np.tril(factor[:rank, :rank])


def nystroem_features(x: Array, landmarks: Array, factor: Array, gamma: float) -> Array:
    """Return the Nyström features L⁻¹ k(landmarks, row) of each row of `x`.

    k is the Gaussian kernel of bandwidth `gamma`, and L is `factor`, the lower Cholesky factor of
    the landmarks' kernel matrix. The result has the shape (rows, landmarks).
    """
    products = gaussian_kernel(landmarks, x, gamma)
    return linalg.solve_triangular(
        factor, products, lower=True, overwrite_b=True, check_finite=False
    ).T


def _accepted(block: Array, thresholds: Array, most: int) -> tuple[list[int], Array]:
    """Accept or reject proposed Nyström landmarks in turn, for randomly pivoted Cholesky.

    `block` is the proposals' kernel matrix, minus the part that earlier landmarks explain. Proposal
    j is accepted if its diagonal entry still exceeds `thresholds[j]` after those accepted before it
    are eliminated. Returns the positions of at most `most` accepted proposals, and the Cholesky
    factor of their submatrix of `block`.
    """
    accepted: list[int] = []
    factor = np.zeros_like(block)
    for j, threshold in enumerate(thresholds):
        column = block[j:, j] - factor[j:, :j] @ factor[j, :j]
        if len(accepted) < most and column[0] > threshold:
            accepted.append(j)
            factor[j:, j] = column / np.sqrt(column[0])
    return accepted, factor[np.ix_(accepted, accepted)]
