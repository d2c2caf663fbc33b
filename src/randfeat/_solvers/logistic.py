"""Logistic regression: the minimum of Σ w · cross-entropy + ½ α ‖coef‖², so α is 1/C.

Two classes have one output, the log-odds of the second. More have one each and the softmax.

L-BFGS is preconditioned by a Hessian that is estimated on a few rows, drawn in proportion to their
curvature. As in Falkon, the N × N matrix is never summed over all rows, and a step costs one pass.
"""

import functools
from typing import Any

import numpy as np
from scipy import linalg, special

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.design import Design
from randfeat._progress import listening
from randfeat._solvers.lbfgs import Point, Solve, minimise
from randfeat._solvers.moments import Moments, moments
from randfeat._solvers.ridge import Linear, cholesky

#: The Hessian is estimated on this many rows for each feature.
_ROWS_PER_FEATURE = 3
#: A ridge on that estimate, as a share of what one sampled row adds to its trace.
_DAMPING = 1e-2
#: Given the covariance, this share of it is added in place of that ridge.
_SHRINKAGE = 0.1
#: The smallest tolerance. Products in float32 cannot resolve a smaller share of the loss.
_FINEST = 1e-7
#: A floor on p(1 − p), which keeps a lone Newton step from overshooting.
_LEAST_CURVATURE = 0.01


def hessian_blocks(n_rows: int, n_features: int, n_outputs: int) -> int:
    """Return how many Hessian matrices to estimate for preconditioning logistic regression.

    Each output (class) gets its own if there are at most 12 outputs and at least 16 rows per
    coefficient. Otherwise all share one. Separate estimates save about a third of the solver's
    steps, which repays their cost only with many rows.
    """
    return n_outputs if n_outputs <= 12 and n_rows >= 16 * n_outputs * n_features else 1


def probabilities(scores: Array) -> Array:
    """Turn scores into probabilities, by the sigmoid for one output and the softmax for more."""
    return special.expit(scores) if scores.shape[1] == 1 else special.softmax(scores, axis=1)


def fit_logistic(
    features: Design,
    targets: Array,
    weights: Array,
    alpha: float,
    *,
    start: Linear | None = None,
    tol: float = 1e-4,
    max_iter: int = 200,
    covariance: Array | None = None,
) -> tuple[Linear, int, bool]:
    """Fit logistic regression, and return the model, the number of steps, and whether it converged.

    `targets` has a column of zeros and ones for each output, `weights` are the rows' weights, and
    `alpha` is the penalty. The solver begins at `start` if that is given. It stops when a further
    step promises to lower the loss by less than the share `tol`.

    Under a very small penalty, give the features' `covariance` too. The preconditioner then takes
    longer to build, but follows the directions in which the loss hardly curves, where the solver
    would otherwise stop too early.
    """

    def evaluate(x: Array) -> Point:
        loss, gradient = 0.5 * alpha * np.sum(x[:-1] ** 2), alpha * x
        gradient[-1] = 0
        curvature = np.empty(targets.shape, np.float32)
        coef, intercept = tf.constant(x[:-1].T, tf.float32), tf.constant(x[-1])
        for rows, block in features.blocks():
            terms = _terms(block, coef, intercept, targets[rows], shares[rows])
            loss += unit * terms[0].numpy()
            gradient[:-1] += unit * terms[1].numpy().T
            gradient[-1] += unit * terms[2].numpy()
            curvature[rows] = terms[3].numpy()
        newton = functools.partial(_newton, features, x, curvature, weights, alpha, covariance)
        return Point(float(loss), gradient, newton)

    unit = weights.mean()  # keeps weights of any size within float32
    shares = weights / unit
    start = start or prior(features.width, targets, weights)
    x, n_iter, converged = minimise(evaluate, np.vstack(start), max(tol, _FINEST), max_iter)
    return Linear(x[:-1], x[-1]), n_iter, converged


def fit_logistic_to_matrix(
    matrix: Array, targets: Array, weights: Array, alpha: float, **limits: Any
) -> tuple[Linear, int, bool]:
    """Fit L2-penalised logistic regression to a feature `matrix` that is held in memory.

    Returns the model, the number of steps, and whether it converged. `weights` are the rows'
    weights, `alpha` is the penalty, and `limits` may give the solver's `tol` and `max_iter`. With
    more features than rows, the problem is solved in the span of the rows, which is smaller.
    """
    compact, basis = in_span(matrix)
    model, n_iter, converged = fit_logistic(
        Design.of(compact).held(), targets, weights, alpha, **limits
    )
    return model if basis is None else model._replace(coef=basis @ model.coef), n_iter, converged


def in_span(matrix: Array) -> tuple[Array, Array | None]:
    """Return the rows of `matrix` in an orthonormal basis of their span, and that basis.

    The weights of an L2-penalised linear model lie in that span, so fitting on the coordinates
    gives the same model with fewer columns. A matrix with at least as many rows as columns is
    returned as it is, with None for the basis.
    """
    if len(matrix) >= matrix.shape[1]:
        return matrix, None
    basis, upper = linalg.qr(matrix.T.astype(np.float64), mode="economic", check_finite=False)
    return np.ascontiguousarray(upper.T, np.float32), basis


def newton_step(scores: Array, targets: Array) -> tuple[Array, Array]:
    """Return the targets and row weights for one step of iteratively reweighted least squares.

    `scores` are the current log-odds, and `targets` the 0/1 labels of two classes. Ridge regression
    on the returned targets and weights takes one Newton step on the logistic loss.
    """
    chances = special.expit(scores)
    curvature = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
    return scores + (targets - chances) / curvature, curvature[:, 0]


def prior(width: int, targets: Array, weights: Array) -> Linear:
    """A model of `width` zero weights, whose intercept predicts the frequency of each class."""
    shares = np.clip(np.einsum("i,ij->j", weights, targets) / weights.sum(), 1e-9, 1 - 1e-9)
    logits = special.logit(shares) if len(shares) == 1 else np.log(shares) - np.log(shares).mean()
    return Linear(np.zeros((width, len(shares))), logits)


def sampled_moments(
    features: Design, weights: Array, size: int, *, in_numpy: bool = False
) -> Moments:
    """Estimate the features' weighted mean and Gram matrix from a sample of at most `size` rows.

    Rows are taken in proportion to their weights. For a Hessian, the weights are the loss's
    curvatures, which are almost zero for the many rows far from the decision boundary.
    """
    weights = weights.astype(np.float64) + 1e-12 * weights.mean() + 1e-30
    index = np.arange(len(weights))
    if len(weights) > size:
        # A row heavier than the bar is always taken, and keeps its own weight.
        bar = weights.sum() / size
        for _ in range(8):
            bar = np.minimum(weights, bar).sum() / size
        passed = np.floor(np.cumsum(np.minimum(weights / bar, 1)) + 0.5)
        index = np.flatnonzero(np.diff(passed, prepend=0))
        weights = np.maximum(weights[index], bar)
    with listening(None):
        return moments(features.subset(index), weights, in_numpy=in_numpy)


@traced()
def _terms(
    block: Tensor, coef: Tensor, intercept: Tensor, targets: Tensor, weights: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Compute the weighted logistic loss of a linear model on `block`, a matrix of features.

    Returns the summed loss, its gradients in `coef` and in `intercept`, and the second derivatives
    weight · p(1 − p) for each row and output, where p is the predicted probability.
    """
    scores = tf.cast(tf.matmul(block, coef, transpose_b=True), tf.float64) + intercept
    targets, weights = tf.cast(targets, tf.float64), weights[:, None]
    # One output stands against a class whose score is 0. A tensor, so that one trace serves both.
    other = tf.where(tf.shape(scores)[1] == 1, np.float64(0), np.float64(-np.inf))
    top = tf.maximum(tf.reduce_max(scores, axis=1, keepdims=True), other)
    odds = tf.exp(scores - top)
    total = tf.reduce_sum(odds, axis=1, keepdims=True) + tf.exp(other - top)
    losses = tf.math.log(total) + top - tf.reduce_sum(targets * scores, axis=1, keepdims=True)
    chances = odds / total
    slopes = weights * (chances - targets)
    return (
        tf.reduce_sum(weights * losses),
        tf.matmul(tf.cast(slopes, tf.float32), block, transpose_a=True),
        tf.reduce_sum(slopes, axis=0),
        weights * chances * (1 - chances),
    )


def _newton(
    features: Design,
    x: Array,
    curvature: Array,
    weights: Array,
    alpha: float,
    covariance: Array | None,
) -> Solve:
    """Return a function that multiplies by an approximate inverse Hessian of the logistic loss.

    It serves as L-BFGS's preconditioner. The Hessian at the parameters `x` is estimated on a sample
    of the rows, without its blocks between different outputs. `curvature` holds w · p(1 − p) for
    each row and output, where p is the predicted probability and w is the row's entry of `weights`
    divided by their mean. `alpha` is the L2 penalty. If the features' `covariance` is given, a
    multiple of it regularises the estimate.
    """
    n_outputs, unit = curvature.shape[1], weights.mean()
    size = max(2000, _ROWS_PER_FEATURE * features.width)
    own = hessian_blocks(features.n_rows, features.width, n_outputs) == n_outputs
    contrasts = np.empty((n_outputs, 0))
    if covariance is not None:
        size = max(size, features.n_rows // 30)  # a hard problem repays a better estimate
        if own and n_outputs > 2:
            chances = probabilities(Linear(x[:-1], x[-1]).scores(features))
            contrasts, along = _class_contrasts(chances, weights / unit)
            curvature = np.hstack([curvature, along])
    blocks = []
    for column in curvature.T if own else [curvature.mean(axis=1)]:
        total, mean, gram, _ = sampled_moments(
            features, column, size, in_numpy=covariance is not None
        )
        # A sample misses directions that few rows span; undamped, steps along them are huge.
        damping = _DAMPING * np.trace(gram) / size if features.n_rows > size else 0
        if covariance is not None:
            gram, damping = gram + _SHRINKAGE * total * covariance, 0
        factor = cholesky(gram, alpha / unit + damping).astype(np.float32)
        blocks.append((total, mean, factor))

    def level(vector: Array) -> Array:
        """Subtract from each row of `vector` its mean over the classes, if there are several.

        Adding the same number to every class's score leaves the softmax probabilities unchanged.
        """
        return vector - vector.mean(axis=1, keepdims=True) if n_outputs > 1 else vector

    def solve(vector: Array) -> Array:
        vector = np.hstack([level(vector), vector @ contrasts]) / unit
        step = np.empty_like(vector)
        for output in range(vector.shape[1]):
            total, mean, factor = blocks[output if own else 0]
            pull = (vector[:-1, output] - mean * vector[-1, output]).astype(np.float32)
            step[:-1, output] = linalg.blas.strsv(
                factor, linalg.blas.strsv(factor, pull, lower=1), lower=1, trans=1
            )
            step[-1, output] = vector[-1, output] / total - mean @ step[:-1, output]
        by_class, by_contrast = level(step[:, :n_outputs]), step[:, n_outputs:] @ contrasts.T
        return (by_class + by_contrast) / 2 if contrasts.size else by_class

    return solve


def _class_contrasts(chances: Array, weights: Array) -> tuple[Array, Array]:
    """Return combinations of the classes' scores, as columns, and each row's curvature along them.

    If two classes are often confused with each other and rarely with the rest, the loss hardly
    curves when both scores rise together, and a block for each class cannot see that. The
    eigenvectors of the summed Hessian in the scores, diag(p) − ppᵀ, include such combinations. The
    preconditioner averages its steps in the two bases, as an additive Schwarz method does.
    `chances` holds each row's probabilities p, and `weights` the rows' weights.
    """
    weighted = weights[:, None] * chances
    hessian = np.diag(weighted.sum(axis=0)) - weighted.T @ chances
    basis = linalg.null_space(np.ones((1, len(hessian))))  # raising all scores changes nothing
    contrasts = basis @ linalg.eigh(basis.T @ hessian @ basis)[1]
    variance = chances @ contrasts**2 - (chances @ contrasts) ** 2
    return contrasts, weights[:, None] * np.maximum(variance, 0)
