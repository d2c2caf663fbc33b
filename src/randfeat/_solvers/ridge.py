"""Ridge regression: the minimum of Σ w ‖y − φ·coef − intercept‖² + α ‖coef‖².

At one α it is solved by Cholesky's factor, and at every α by one eigendecomposition. TensorFlow
makes the large passes over the rows. LAPACK factorises, in float64.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from randfeat._core.backend import Array
from randfeat._core.design import Design
from randfeat._solvers.moments import moments

#: A matrix of up to this many entries, or 128 MB, is computed once however often it is read.
_KEPT_ENTRIES = 2**25


class Linear(NamedTuple):
    """A linear model on the features, whose coefficients the paper calls the outer weights."""

    coef: Array  # (N, outputs)
    intercept: Array  # (outputs,)

    def scores(self, features: Design) -> Array:
        return features.times(self.coef) + self.intercept


class NormalEquations:
    """The sums over the rows from which ridge regression is solved, at any α.

    With at least as many rows as features, they are the N × N Gram matrix of the centred features.
    With fewer they are the smaller Gram matrix of the rows, which gives the same solution.
    """

    def __init__(self, features: Design, targets: Array, weights: Array) -> None:
        self._level = np.average(targets, axis=0, weights=weights)
        #: The weighted, centred features, which are kept only if there are few rows.
        self._rows: Array | None = None
        if features.n_rows < features.width:
            self._rows, root = features.whole(np.float64), np.sqrt(weights)[:, None]
            self.mean = weights @ self._rows / weights.sum()
            self._rows -= self.mean
            self._rows *= root
            self._gram, self._right = self._rows @ self._rows.T, root * (targets - self._level)
        else:
            sums = moments(features, weights, targets - self._level)
            _, self.mean, self._gram, self._right = sums

    def solve(self, alpha: float) -> Linear:
        solution, _ = solve(self._gram, self._right, alpha)
        coef = solution if self._rows is None else self._rows.T @ solution
        return Linear(coef, self._level - self.mean @ coef)

    def components(self) -> tuple[Array, Array]:
        """The eigenvalues s of the centred features' Gram matrix, and its eigenvectors times √s."""
        spectrum, vectors = _eigh(self._gram.copy())
        if self._rows is None:
            return spectrum, vectors * np.sqrt(spectrum)
        return spectrum, self._rows.T @ vectors


def fit_ridge(features: Design, targets: Array, weights: Array, alpha: float) -> Linear:
    """Fit ridge regression with row `weights` and the penalty `alpha`, and return the linear model.

    The normal equations are summed over blocks of rows, so memory grows with the square of the
    number of features but not with the number of rows.
    """
    return NormalEquations(features, targets, weights).solve(alpha)


def kept_if_small(features: Design) -> Design:
    """Return the lazy matrix `features` computed and held in memory, if it takes at most 128 MiB.

    This saves time for a caller that reads it more than once. A larger one is returned unchanged.
    """
    small = features.n_rows * features.width <= _KEPT_ENTRIES
    return Design.of(features.whole()) if small else features


def fit_leaving_out(
    features: Design, targets: Array, weights: Array, penalty: float, validated: Array
) -> tuple[Linear, Array]:
    """Fit ridge regression, and also return leave-one-out predictions for the rows in `validated`.

    α is `penalty` times the summed variance of the features, so their scale does not matter.
    """
    features = kept_if_small(features)
    level = np.average(targets, axis=0, weights=weights)
    total, mean, gram, cross = moments(features, weights, targets - level)
    coef, factor = solve(gram, cross, max(penalty * np.trace(gram) / total, 1e-12))
    # With few rows for each feature, 1 − leverage needs all of float64.
    dtype = np.float64 if features.n_rows <= features.width else np.float32
    factor, predictions = factor.astype(dtype, copy=False), np.empty((len(validated), len(level)))
    for part, block in features.subset(validated).blocks():
        rows, centred = validated[part], np.asarray(block) - mean.astype(dtype)
        errors = targets[rows] - level - centred @ coef.astype(dtype)
        whitened = linalg.solve_triangular(factor, centred.T, lower=True, check_finite=False)
        leverage = weights[rows] * (1 / total + np.einsum("ij,ij->j", whitened, whitened))
        slack = np.maximum(1 - leverage, 10 * np.finfo(dtype).eps)
        predictions[part] = targets[rows] - errors / slack[:, None]
    return Linear(coef, level - mean @ coef), predictions


def least_alpha(trace: float) -> float:
    """Return the smallest ridge penalty that is not lost in float64 rounding of a Gram matrix.

    That is 1e-14 times `trace`, the trace of the matrix, and at least 1e-30.
    """
    return max(1e-14 * trace, 1e-30)


def solve(gram: Array, cross: Array, alpha: float) -> tuple[Array, Array]:
    """Return (gram + αI)⁻¹ · cross, and the Cholesky factor of gram + αI."""
    factor = cholesky(gram, alpha)
    return linalg.cho_solve((factor, True), cross, check_finite=False), factor


def cholesky(gram: Array, alpha: float) -> Array:
    """Return the lower Cholesky factor of gram + αI.

    Rounding can leave a singular Gram matrix with eigenvalues just below zero. If α is too small to
    outweigh them, it is raised until the factorisation succeeds.
    """
    for shift in max(alpha, least_alpha(np.trace(gram))) * 10.0 ** np.arange(16):
        shifted = gram.copy().T  # in LAPACK's order, so that it needs no second copy
        shifted[np.diag_indices_from(shifted)] += shift
        try:
            return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            continue
    raise FloatingPointError(
        "The features overflow float32, so their Gram matrix cannot be factorised. "
        "Scale the input columns, or change the bandwidth gamma."
    )


class RidgePath:
    """Ridge regression at any number of penalties α, from one eigendecomposition.

    It fits the rows whose numbers are in `rows`, by default all, and holds their features in
    memory. Features in float64 are worked on in that precision.
    """

    def __init__(
        self, features: Array, targets: Array, weights: Array, rows: Array | slice = slice(None)
    ) -> None:
        self._features, targets, weights = features[rows], targets[rows], weights[rows]
        n, width = self._features.shape
        self._root, self._share = np.sqrt(weights)[:, None], weights / weights.sum()
        self._level = self._share @ targets
        self._targets = self._root * (targets - self._level)
        # Where nearly every row can be fitted exactly, 1 − leverage needs all of float64.
        self._is_exact = n <= 2 * width or features.dtype == np.float64
        if self._is_exact:
            self._mean = self._share @ self._features
            centred = self._centred()
            gram = centred @ centred.T if n <= width else centred.T @ centred
        else:
            _, self._mean, gram, _ = moments(Design.of(self._features), weights, in_numpy=True)
        self._spectrum, self._vectors = _eigh(gram)

    @property
    def trace(self) -> float:
        """The trace of the weighted, centred features' Gram matrix, a scale for ridge penalties."""
        return float(self._spectrum.sum())

    def residuals(self, alphas: Array) -> Array:
        """Compute the leave-one-out errors at each α, with the shape (alphas, rows, outputs)."""
        components, dtype = self._components, self._components.dtype
        inverse = (1 / (self._spectrum[:, None] + alphas)).astype(dtype)
        loadings = components.T @ self._targets.astype(dtype)
        # The rows come last in memory, which makes all work on single entries fast.
        coef = (inverse.T[:, None, :] * loadings.T).reshape(-1, len(inverse))
        fitted = (coef @ components.T).reshape(len(alphas), -1, len(components))
        leverage = self._share + inverse.T @ np.square(components).T
        slack = np.maximum(1 - leverage, 10 * np.finfo(dtype).eps)
        residuals = np.ascontiguousarray(self._targets.T) - fitted
        residuals /= (slack * self._root.T)[:, None]
        return residuals.swapaxes(1, 2)

    def predictions(self, features: Array, alphas: Array) -> Iterator[Array]:
        """Yield the predictions for new rows with these `features`, at each α in turn."""
        if len(self._features) <= self._features.shape[1]:
            basis, loadings = self._centred().T @ self._vectors, self._vectors.T @ self._targets
        else:
            pulls = self._root * self._targets
            blocks = Design.of(self._features).blocks()
            basis = self._vectors
            loadings = basis.T @ sum((block - self._mean).T @ pulls[rows] for rows, block in blocks)
        components = (features - self._mean) @ basis
        for alpha in alphas:
            yield self._level + components @ (loadings / (self._spectrum[:, None] + alpha))

    @cached_property
    def _components(self) -> Array:
        """The weighted, centred training features, projected on their Gram matrix's eigenvectors.

        These are the principal component scores, with one row for each training row.
        """
        if len(self._features) <= self._features.shape[1]:
            return self._vectors * np.sqrt(self._spectrum)
        if self._is_exact:
            return self._centred() @ self._vectors
        components = np.empty(self._features.shape, np.float32)
        mean, basis, root = (a.astype(np.float32) for a in (self._mean, self._vectors, self._root))
        for rows, block in Design.of(self._features).blocks():
            np.matmul(block - mean, basis, out=components[rows])
        components *= root
        return components

    def _centred(self) -> Array:
        return self._root * (self._features - self._mean)


def _eigh(gram: Array) -> tuple[Array, Array]:
    spectrum, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True, check_finite=False)
    return np.maximum(spectrum, 0), vectors
