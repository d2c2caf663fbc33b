"""Ridge regression: the minimum of Σ w ‖y − φ·coef − intercept‖² + α ‖coef‖².

TensorFlow makes the passes over the rows. LAPACK factorises, in float64.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg

from randfeat._core.backend import Array, tf
from randfeat._core.design import Design
from randfeat._solvers.moments import moments

#: A matrix of up to this many features is computed once, however often it is read.
_KEPT_ENTRIES = 2**25


class Linear(NamedTuple):
    """The outer weights."""

    coef: Array  # (N, outputs)
    intercept: Array  # (outputs,)

    def scores(self, features: Design) -> Array:
        return features.times(self.coef) + self.intercept


def fit_ridge(features: Design, targets: Array, weights: Array, alpha: float) -> Linear:
    """Solve the normal equations. Memory is N², however many rows there are."""
    level = np.average(targets, axis=0, weights=weights)
    if features.n_rows < features.width:
        return _fit_dual(features.whole(np.float64), targets - level, weights, alpha, level)
    _, mean, gram, cross = moments(features, weights, targets - level)
    coef = linalg.cho_solve((cholesky(gram, alpha), True), cross, check_finite=False)
    return Linear(coef, level - mean @ coef)


def kept_if_small(features: Design) -> Design:
    """The same matrix, for a caller that reads it more than once."""
    small = features.n_rows * features.width <= _KEPT_ENTRIES
    return Design.of(features.whole()) if small else features


def fit_leaving_out(
    features: Design, targets: Array, weights: Array, penalty: float, validated: Array
) -> tuple[Linear, Array]:
    """A fit to all rows, and for each row in `validated` what a fit without it would predict.

    α is `penalty` times the summed variance of the features, so their scale does not matter.
    """
    features = kept_if_small(features)
    level = np.average(targets, axis=0, weights=weights)
    total, mean, gram, cross = moments(features, weights, targets - level)
    factor = cholesky(gram, max(penalty * np.trace(gram) / total, 1e-12))
    coef = linalg.cho_solve((factor, True), cross, check_finite=False)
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


def _fit_dual(matrix: Array, targets: Array, weights: Array, alpha: float, level: Array) -> Linear:
    """The same solution from the rows' Gram matrix, where that is the smaller."""
    mean, root = weights @ matrix / weights.sum(), np.sqrt(weights)[:, None]
    matrix -= mean
    matrix *= root
    dual = linalg.cho_solve((cholesky(matrix @ matrix.T, alpha), True), root * targets)
    coef = matrix.T @ dual
    return Linear(coef, level - mean @ coef)


def cholesky(gram: Array, alpha: float) -> Array:
    """The lower factor of gram + αI.

    Rounding can leave a singular Gram matrix with eigenvalues just below zero. An α too small
    to cover them is raised until it does.
    """
    floor = max(1e-14 * np.trace(gram), 1e-30)
    for shift in max(alpha, floor) * 10.0 ** np.arange(16):
        shifted = gram.copy().T  # in LAPACK's order, so that it needs no second copy
        shifted[np.diag_indices_from(shifted)] += shift
        try:
            return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            continue
    raise FloatingPointError("The features overflow float32: scale the columns or change gamma.")


class RidgePath:
    """Leave-one-out residuals for any α, from one eigendecomposition. Holds the whole matrix."""

    def __init__(self, features: Array, targets: Array, weights: Array) -> None:
        n, width = features.shape
        self._root = np.sqrt(weights)[:, None]
        self._share = weights / weights.sum()
        self._targets = self._root * (targets - self._share @ targets)
        if n <= 2 * width:
            # Nearly every row can be fitted exactly, and 1 − leverage needs all of float64.
            centred = self._root * (features - self._share @ features)
            if n <= width:
                spectrum, vectors = _eigh(centred @ centred.T)
                components = vectors * np.sqrt(spectrum)
            else:
                spectrum, vectors = _eigh(centred.T @ centred)
                components = centred @ vectors
        else:
            _, mean, gram, _ = moments(Design.of(features), weights)
            spectrum, vectors = _eigh(gram)
            components = np.empty((n, len(spectrum)), np.float32)
            basis = tf.constant(vectors, tf.float32)
            for rows, block in Design.of(features).blocks():
                rotated = tf.matmul(block - mean.astype(np.float32), basis)
                components[rows] = self._root[rows] * rotated.numpy()
        self._spectrum, self._components = spectrum, components

    @property
    def trace(self) -> float:
        """Σ w ‖φ − μ‖², the scale against which α is large or small."""
        return float(self._spectrum.sum())

    def residuals(self, alphas: Array) -> Array:
        """(alphas, rows, outputs): each row's error in the model fitted to all the others."""
        components, dtype = self._components, self._components.dtype
        inverse = (1 / (self._spectrum[:, None] + alphas)).astype(dtype)
        loadings = components.T @ self._targets.astype(dtype)
        coef = (inverse[:, :, None] * loadings[:, None, :]).reshape(len(inverse), -1)
        fitted = (components @ coef).reshape(len(components), len(alphas), -1).swapaxes(0, 1)
        leverage = self._share + (np.square(components) @ inverse).T
        slack = np.maximum(1 - leverage, 10 * np.finfo(dtype).eps)
        return (self._targets - fitted) / (slack[:, :, None] * self._root)


def held_out_predictions(
    features: Array, targets: Array, weights: Array, fit: Array, test: Array, alphas: Array
) -> Iterator[Array]:
    """For each α, what a fit to the rows `fit` predicts for the rows `test`."""
    targets, weights = targets[fit], weights[fit]
    level = np.average(targets, axis=0, weights=weights)
    if len(fit) < features.shape[1]:
        mean, root = weights @ features[fit] / weights.sum(), np.sqrt(weights)[:, None]
        centred = root * (features[fit] - mean)
        spectrum, vectors = _eigh(centred @ centred.T)
        basis, loadings = centred.T @ vectors, vectors.T @ (root * (targets - level))
    else:
        _, mean, gram, cross = moments(Design.of(features).subset(fit), weights, targets - level)
        spectrum, basis = _eigh(gram)
        loadings = basis.T @ cross
    components = (features[test] - mean) @ basis
    return (level + components @ (loadings / (spectrum[:, None] + alpha)) for alpha in alphas)


def _eigh(gram: Array) -> tuple[Array, Array]:
    spectrum, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True, check_finite=False)
    return np.maximum(spectrum, 0), vectors
