"""The estimators' solver "sgd": the paper's projected SGD at a constant learning rate.

All learning rates here are in the paper's units, which are for features of scale 1/√N.
"""

import math
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import design
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._core.preconditioner import DAMPING, MOMENT_ROWS, preconditioner, second_moments
from randfeat._core.sgd import Descent, shuffled_batches, train
from randfeat._errors import InputError
from randfeat._estimators.conventions import from_paper_rate, from_paper_weight
from randfeat._progress import listening
from randfeat._validation.problem import Problem

#: The paper's settings for its real data sets.
_BATCH, _EPOCHS, _RADIUS = 200, 5, 10_000
#: The paper's epochs are a handful of steps on a small set, so by default it gets at least these.
_LEAST_STEPS = 200
#: Features that take up to 256 MB are kept from one epoch to the next.
_CACHE_BYTES = 2**28
#: With fewer rows than this for each feature, the second moments are nearly singular. The
#: preconditioner would then magnify the steps on any other rows without bound.
PRECONDITIONER_ROWS_PER_FEATURE = 3


class Stepping(NamedTuple):
    """What all SGD steps of an estimator share."""

    features: FeatureMap
    #: "hinge", "softmax" or "squared".
    loss: str
    #: The matrix by which gradients are multiplied, or None for the paper's plain SGD.
    preconditioner: Array | None


def default_epochs(n_rows: int) -> int:
    return max(_EPOCHS, math.ceil(_LEAST_STEPS / max(1, n_rows // _BATCH)))


def first_weights(rng: np.random.Generator, loss: str, n_outputs: int, n_features: int) -> Array:
    """The initial weights, of shape (outputs, N): the paper's ±1 for classes, and else zeros."""
    signs = rng.choice([-1.0, 1.0], (n_outputs, n_features))
    return signs * (0 if loss == "squared" else from_paper_weight(1))


def estimate_preconditioner(
    features: FeatureMap, problem: Problem, rng: np.random.Generator
) -> Array:
    """The workflow's preconditioner for these features, from a weighted sample of the rows.

    If the rows are too few to estimate the second moments, these are damped by as much as one row
    adds to them. SGD would otherwise interpolate the rows, and predict wildly between them.
    """
    enough = PRECONDITIONER_ROWS_PER_FEATURE * features.size
    sample = rng.permutation(len(problem))[: max(MOMENT_ROWS, enough)]
    matrix = design(features, problem.rows)
    roots = np.sqrt(problem.weights / problem.weights[sample].mean()).astype(np.float32)
    moments = second_moments(lambda rows: matrix.take(rows) * roots[rows, None], sample)
    return preconditioner(moments, DAMPING if len(sample) >= enough else 1 / len(sample))


def epochs_of(rng: np.random.Generator, n_rows: int, epochs: int) -> Array:
    """The row numbers of each step in that many epochs, with the paper's batch size."""
    return shuffled_batches(rng, n_rows, min(_BATCH, n_rows), epochs)


def one_pass(rng: np.random.Generator, n_rows: int) -> list[Array]:
    """Batches that use every row exactly once, in at most two groups of equally long ones.

    The paper drops an epoch's last rows, but the rows given to `partial_fit` do not come again.
    """
    count = math.ceil(n_rows / _BATCH)
    size, longer = divmod(n_rows, count)
    first, second = np.split(rng.permutation(n_rows), [longer * (size + 1)])
    return [
        group for group in (first.reshape(-1, size + 1), second.reshape(-1, size)) if len(group)
    ]


def run(stepping: Stepping, problem: Problem, start: Array, rates: Array, batches: Array) -> Array:
    """Run SGD from the weights `start` at each rate, and return weights (rates, outputs, N).

    Each row of `batches` holds the row numbers of one step. Regression targets must be centred.
    """
    features, loss, matrix = stepping
    # The paper's ball would hold back the long steps that the preconditioner is there to allow.
    is_bounded = loss != "squared" and matrix is None
    descent = Descent(loss, from_paper_weight(_RADIUS) if is_bounded else math.inf)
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
        preconditioner=matrix,
    )


def rate_scores(
    stepping: Stepping, problem: Problem, start: Array, folds: Array, batches: Array
) -> tuple[Array, Array]:
    """Return a grid of learning rates, smallest first, and the accuracy or R² of each on fold 0.

    `folds` gives each row's fold. `batches` holds positions among the rows of the other folds.
    """
    fit, test = np.flatnonzero(folds), np.flatnonzero(folds == 0)
    matrix, loss = design(stepping.features, problem.rows), stepping.loss
    power = np.mean(np.sum(np.square(matrix.take(fit[:256]), dtype=np.float64), axis=1))
    # Beyond the inverse of the features' mean squared norm, steps on the squared loss can diverge.
    grid = np.logspace(-3, 0.5, 8) if loss == "squared" else np.logspace(-1, 3.5, 10)
    if stepping.preconditioner is not None:  # no one direction limits the rate any more
        grid = np.logspace(-1.5, 2.5, 9) if loss == "squared" else np.logspace(0, 4.5, 10)
    rates = grid / ((power or 1) * problem.weights.mean())
    with listening(None):
        models = run(stepping, problem, start, rates, fit[batches])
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
