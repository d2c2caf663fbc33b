"""Keeping the best features of a larger pool: greedy forward selection, in rounds.

Each round fits the features kept so far, draws candidates where the errors are, and keeps those
that lower a quadratic model of the loss the most. Inner weights are chosen, never trained.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import linalg

from randfeat._core.backend import Array, tf
from randfeat._core.design import Design, Rows, design
from randfeat._core.features import FeatureMap
from randfeat._progress import listening, track
from randfeat._solvers.logistic import fit_logistic, prior, probabilities, sampled_moments
from randfeat._solvers.ridge import Linear, cholesky, fit_ridge

#: The least number of rounds. Each lets the candidates follow the errors anew, and costs a fit.
_ROUNDS = 8
#: The candidates' Gram matrix is estimated on this many rows for each of them.
_ROWS_PER_FEATURE = 4


def batch_size(n_features: int) -> int:
    """Return how many candidate features to aim for in one iteration of greedy feature selection.

    `n_features` is the number of features to be selected over all iterations.
    """
    return max(1500, n_features // 2)


def select(
    draw: Callable[[Array, int], FeatureMap],
    rows: Rows,
    targets: Array,
    weights: Array,
    *,
    n_features: int,
    pool: int,
    alpha: float,
    logistic: bool,
) -> tuple[FeatureMap, Linear]:
    """Greedily select `n_features` random features from about `pool` times as many candidates.

    Each iteration draws candidates, keeps those that lower the loss most, and refits a linear
    model. Returns the selected features and the last such model, which may not have converged.
    `draw(sampling_weight, count)` makes `count` candidates, preferring the rows with a large
    sampling weight. `weights` are the rows' weights in the loss, which is logistic if `logistic`
    and otherwise squared. `alpha` is the L2 penalty.
    """
    batch = batch_size(n_features)
    rounds = min(n_features, max(_ROUNDS, math.ceil(n_features * pool / batch)))
    kept: FeatureMap | None = None
    level = np.average(targets, axis=0, weights=weights)
    model = prior(0, targets, weights) if logistic else Linear(np.zeros((0, len(level))), level)
    scores = np.broadcast_to(model.intercept, targets.shape)
    for share in track("Selecting features", np.array_split(np.arange(n_features), rounds)):
        fitted = probabilities(scores) if logistic else scores
        errors = weights[:, None] * (targets - fitted)
        curvature = weights * (np.mean(fitted * (1 - fitted), axis=1) if logistic else 1)
        sampling_weight = np.abs(errors).sum(axis=1) + 1e-12 * weights
        both = _join(kept, draw(sampling_weight, min(len(share) * pool, 2 * batch)))
        n_kept = len(model.coef)
        best = _best(design(both, rows), errors, curvature, model.coef, alpha, len(share))
        kept = _columns(both, np.concatenate([np.arange(n_kept), n_kept + best]))
        features = design(kept, rows).held()
        with listening(None):
            if logistic:
                start = model._replace(coef=np.pad(model.coef, ((0, len(share)), (0, 0))))
                model = fit_logistic(
                    features, targets, weights, alpha, start=start, tol=3e-3, max_iter=10
                )[0]
            else:
                model = fit_ridge(features, targets, weights, alpha)
        scores = model.scores(features)
        del features  # or two rounds' features would be held at once
    assert kept is not None
    return kept, model


def _best(
    features: Design, errors: Array, curvature: Array, coef: Array, alpha: float, count: int
) -> Array:
    """Return the positions of the `count` candidates that would lower the loss the most.

    The first columns of `features` are already selected and have the weights `coef`. The rest are
    the candidates. `errors` and `curvature` are the loss's negative gradient and second derivative
    at each row.
    """
    old, new = slice(len(coef)), slice(len(coef), None)
    size = max(8000, _ROWS_PER_FEATURE * features.width)
    _, mean, gram, _ = sampled_moments(features, curvature, size)
    unit = np.abs(errors).max() or 1.0
    pull = -np.outer(mean, errors.sum(axis=0))
    for rows, block in features.blocks():
        scaled = (errors[rows] / unit).astype(np.float32)
        pull += unit * tf.matmul(scaled, block, transpose_a=True).numpy().T
    pull[old] -= alpha * coef
    # What is left of a candidate below this is rounding, and would win by division by zero.
    alpha = max(alpha, 1e-6 * np.trace(gram) / len(gram), 1e-30)
    left, wanted = gram[new, new], pull[new]
    if len(coef):
        factor = cholesky(gram[old, old], alpha)
        overlap = linalg.solve_triangular(factor, gram[old, new], lower=True, check_finite=False)
        left = left - overlap.T @ overlap
        wanted = wanted - overlap.T @ linalg.solve_triangular(factor, pull[old], lower=True)
    return forward(left, wanted, alpha, count)


def forward(gram: Array, cross: Array, alpha: float, count: int) -> Array:
    """Select `count` features by greedy forward selection, and return their indices in order.

    Each step adds the feature that lowers the ridge loss with penalty `alpha` the most (orthogonal
    least squares). `gram` is the candidate features' Gram matrix, and `cross` holds their inner
    products with the residuals.
    """
    cross, lengths = cross.copy(), np.diag(gram) + alpha
    factor = np.zeros((count, len(gram)))
    chosen = np.empty(count, np.intp)
    for step in range(count):
        lengths = np.maximum(lengths, alpha)
        gains = np.sum(cross**2, axis=1) / lengths
        gains[chosen[:step]] = -1
        chosen[step] = best = np.argmax(gains)
        root = math.sqrt(lengths[best])
        factor[step] = (gram[best] - factor[:step, best] @ factor[:step]) / root
        cross -= np.outer(factor[step], cross[best] / root)
        lengths -= factor[step] ** 2
    return chosen


def _join(first: FeatureMap | None, second: FeatureMap) -> FeatureMap:
    if first is None:
        return second
    return first._replace(
        weights=np.hstack([first.weights, second.weights]),
        biases=np.hstack([first.biases, second.biases]),
    )


def _columns(features: FeatureMap, index: Array) -> FeatureMap:
    return features._replace(weights=features.weights[:, index], biases=features.biases[index])
