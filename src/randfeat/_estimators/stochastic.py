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
    """The feature map, loss and optional preconditioner that every SGD step of a fit uses."""

    features: FeatureMap
    #: "hinge", "softmax" or "squared".
    loss: str
    #: The matrix by which gradients are multiplied, or None for the paper's plain SGD.
    preconditioner: Array | None


def default_epochs(n_rows: int) -> int:
    return max(_EPOCHS, math.ceil(_LEAST_STEPS / max(1, n_rows // _BATCH)))


def first_weights(rng: np.random.Generator, loss: str, n_outputs: int, n_features: int) -> Array:
    """Return the weights from which SGD starts, with the shape (n_outputs, n_features).

    They are zeros for the squared loss. For classification they are ±1/√2 with random signs, which
    is the replicated paper's ±1 adjusted to the scale of the estimators' features.
    """
    signs = rng.choice([-1.0, 1.0], (n_outputs, n_features))
    return signs * (0 if loss == "squared" else from_paper_weight(1))


def estimate_preconditioner(
    features: FeatureMap, problem: Problem, rng: np.random.Generator
) -> Array:
    """Return the matrix by which SGD multiplies its gradients, to speed up its convergence.

    It is a regularised inverse of the second-moment matrix of `features`, estimated on a sample of
    the training data `problem`. With fewer than three rows per feature the regularisation is
    stronger, since SGD would otherwise interpolate the rows and predict wildly between them.
    """
    enough = PRECONDITIONER_ROWS_PER_FEATURE * features.size
    sample = rng.permutation(len(problem))[: max(MOMENT_ROWS, enough)]
    matrix = design(features, problem.rows)
    roots = np.sqrt(problem.weights / problem.weights[sample].mean()).astype(np.float32)
    moments = second_moments(lambda rows: matrix.take(rows) * roots[rows, None], sample)
    return preconditioner(moments, DAMPING if len(sample) >= enough else 1 / len(sample))


def epochs_of(rng: np.random.Generator, n_rows: int, epochs: int) -> Array:
    """Return the row numbers (steps, batch size) of the mini-batches for `epochs` epochs of SGD.

    A batch has 200 rows, or all `n_rows` if there are fewer. The rows are shuffled in each epoch.
    """
    return shuffled_batches(rng, n_rows, min(_BATCH, n_rows), epochs)


def one_pass(rng: np.random.Generator, n_rows: int) -> list[Array]:
    """Shuffle `n_rows` rows into mini-batches of at most 200 that use every row exactly once.

    Batch sizes may differ by one, so the result is a list of one or two arrays of row numbers, each
    of shape (steps, batch size). No row is dropped, since `partial_fit` sees each row only once.
    """
    count = math.ceil(n_rows / _BATCH)
    size, longer = divmod(n_rows, count)
    first, second = np.split(rng.permutation(n_rows), [longer * (size + 1)])
    return [
        group for group in (first.reshape(-1, size + 1), second.reshape(-1, size)) if len(group)
    ]


def run(stepping: Stepping, problem: Problem, start: Array, rates: Array, batches: Array) -> Array:
    """Train one linear model by SGD for each learning rate in `rates`, from the weights `start`.

    Returns weights of shape (rates, outputs, features). `stepping` holds the feature map, loss and
    preconditioner. `problem` is the training data, whose regression targets must be centred. Each
    row of `batches` holds the row numbers of one step.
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
    """Try a grid of SGD learning rates, and return them, smallest first, with validation scores.

    `folds` gives the fold of each row of the data `problem`. Models start from the weights `start`,
    train on all folds but fold 0, and are scored on fold 0 by accuracy or R². `batches` holds each
    step's positions among the training rows, and `stepping` the feature map, loss and
    preconditioner.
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
