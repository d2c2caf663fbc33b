"""The paper's solver under the estimators: projected SGD at a constant rate.

Learning rates are the paper's, for features of scale 1/√N, throughout this file's interface.
"""

import math

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import design
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._core.sgd import Descent, shuffled_batches, train
from randfeat._errors import InputError
from randfeat._estimators.conventions import from_paper_rate, from_paper_weight
from randfeat._progress import listening
from randfeat._validation.problem import Problem

_BATCH, _EPOCHS, _RADIUS = 200, 5, 10_000
#: The paper's epochs are a handful of steps on a small set, so by default it gets more.
_LEAST_STEPS = 200
_CACHE_BYTES = 2**28


def default_epochs(n_rows: int) -> int:
    return max(_EPOCHS, math.ceil(_LEAST_STEPS / max(1, n_rows // _BATCH)))


def first_weights(rng: np.random.Generator, loss: str, n_outputs: int, n_features: int) -> Array:
    """(outputs, N): the paper's ±1 for classes, and zero for targets of unknown size."""
    signs = rng.choice([-1.0, 1.0], (n_outputs, n_features))
    return signs * (0 if loss == "squared" else from_paper_weight(1))


def epochs_of(rng: np.random.Generator, n_rows: int, epochs: int) -> Array:
    """The paper's batches."""
    return shuffled_batches(rng, n_rows, min(_BATCH, n_rows), epochs)


def one_pass(rng: np.random.Generator, n_rows: int) -> list[Array]:
    """Groups of equal batches that use every row once: a stream's rows do not come again."""
    count = math.ceil(n_rows / _BATCH)
    size, longer = divmod(n_rows, count)
    first, second = np.split(rng.permutation(n_rows), [longer * (size + 1)])
    return [
        group for group in (first.reshape(-1, size + 1), second.reshape(-1, size)) if len(group)
    ]


def run(
    features: FeatureMap, problem: Problem, loss: str, start: Array, rates: Array, batches: Array
) -> Array:
    """The weights (rates, outputs, N) after those batches. Regression targets come centred."""
    descent = Descent(loss, math.inf if loss == "squared" else from_paper_weight(_RADIUS))
    return train(
        features,
        problem.rows,
        2 * problem.targets - 1 if loss == "hinge" else problem.targets,
        start,
        from_paper_rate(rates),
        batches,
        descent,
        cache_bytes=_CACHE_BYTES if batches.size > len(problem) else 0,
        row_weights=problem.weights,
    )


def rate_scores(
    features: FeatureMap, problem: Problem, loss: str, start: Array, folds: Array, batches: Array
) -> tuple[Array, Array]:
    """Rates, smallest first, and their accuracy (or R²) on fold 0, after batches of the rest."""
    fit, test = np.flatnonzero(folds), np.flatnonzero(folds == 0)
    matrix = design(features, problem.rows)
    power = np.mean(np.sum(np.square(matrix.take(fit[:256]), dtype=np.float64), axis=1))
    # Beyond the inverse of the features' power, steps on the squared loss can diverge.
    grid = np.logspace(-3, 0.5, 8) if loss == "squared" else np.logspace(-1, 3.5, 10)
    rates = grid / ((power or 1) * problem.weights.mean())
    with listening(None):
        models = run(features, problem, loss, start, rates, fit[batches])
    outputs = matrix.subset(test).times(models.reshape(-1, matrix.width).T)
    outputs = outputs.reshape(len(test), len(rates), -1).swapaxes(0, 1)
    if loss == "squared":
        return rates, problem.explained(problem.targets[test] - outputs, test)
    right = decode(outputs) == problem.strata[test]
    return rates, np.average(right, axis=1, weights=problem.weights[test])


def check_finite(weights: Array, rate: float) -> Array:
    if not np.isfinite(weights).all():
        raise InputError(f"SGD diverged at learning_rate={rate:g}: lower it, or scale the columns.")
    return weights.astype(np.float64)
