"""The paper's loss, minimised over balls of several radii side by side.

The scores Φc of all weights with ‖c‖ ≤ R fill an ellipsoid. ADMM (Boyd and others, 2011) takes
turns between the nearest point of that ellipsoid, which the singular vectors of Φ give, and a
proximal step on each row's loss. So Φ's condition number, which is what holds SGD back, does not
slow it. A hinge loss on few features is nearly a linear programme, on which ADMM crawls. That goes
to the theory's barrier method, which proves its result but costs N³ a step.

Scores are (radii, outputs, rows), and targets (outputs, rows).
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.losses import cross_entropy_gradient
from randfeat._studies.theory.minimiser import minimise_risk

#: Steps between two looks at the residuals, and the most such rounds.
_STEPS, _ROUNDS = 20, 50
_TOLERANCE = 1e-3
_OVER_RELAXATION = 1.6
#: Up to so many features, the hinge loss goes to the barrier method.
_FEW_FEATURES = 100


class _Ellipsoid(NamedTuple):
    """Φ = U diag(s) Vᵀ, without V."""

    directions: Tensor  # U, (rows, rank)
    squares: Tensor  # s², (rank,)
    radii: Tensor


def minimise_within(loss: str, features: Array, targets: Array, radii: Array) -> Array:
    """The weights (radii, outputs, N) of least mean loss, for targets (rows, outputs)."""
    left, singular, right = _singular_vectors(features.astype(float))
    if loss == "hinge" and features.shape[1] <= _FEW_FEATURES:
        minima = [
            minimise_risk("hinge", left * singular, targets[:, 0], r, _TOLERANCE) for r in radii
        ]
        return np.array([[minimum.weights] for minimum in minima]) @ right.T

    ellipsoid = _Ellipsoid(*(tf.constant(a, tf.float32) for a in (left, singular**2, radii)))
    labels = tf.constant(targets.T, tf.float32)
    scores = gradient = tf.zeros((len(radii), *labels.shape))
    step = tf.ones((len(radii), 1, 1))
    for done in range(_ROUNDS):
        coordinates, scores, gradient, secant, residual = _round(
            loss, ellipsoid, labels, scores, gradient, step
        )
        if residual < _TOLERANCE:
            break
        # The step moves towards the secant's estimate, and ever less so, or it would never settle.
        step *= (secant / step) ** (1.5 / (3 + done))
    return (coordinates.numpy() / singular) @ right.T


def _singular_vectors(features: Array) -> tuple[Array, Array, Array]:
    """U, s and V, from the smaller Gram matrix. Directions that are only rounding get U = V = 0."""
    is_tall = len(features) >= features.shape[1]
    tall = features if is_tall else features.T
    squares, short = linalg.eigh(tall.T @ tall, driver="evd")
    floor = max(1e-13 * squares[-1], 1e-30)
    singular, short = np.sqrt(np.maximum(squares, floor)), short * (squares > floor)
    long = tall @ short / singular
    return (long, singular, short) if is_tall else (short, singular, long)


@traced(xla=True)
def _round(
    loss: str, ellipsoid: _Ellipsoid, labels: Tensor, start: Tensor, first: Tensor, step: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Some steps from the scores `start`, at which the loss has the gradient `first`."""
    proximal = _hinge_step if loss == "hinge" else _softmax_step

    def advance(i: Tensor, scores: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        _, feasible = _project(ellipsoid, scores - step * gradient)
        point = scores + _OVER_RELAXATION * (feasible - scores) + step * gradient
        scores = proximal(point, labels, step, scores)
        return i + 1, scores, (point - scores) / step

    _, scores, gradient = tf.while_loop(lambda i, *_: i < _STEPS, advance, (0, start, first))
    coordinates, feasible = _project(ellipsoid, scores - step * gradient)
    residual = tf.reduce_max(_norm(feasible - scores) / (_norm(scores) + 1e-30))
    # An estimate of the inverse curvature.
    secant = (_norm(scores - start) + 1e-6) / (_norm(gradient - first) + 1e-6)
    return coordinates, scores, gradient, secant, residual


def _project(ellipsoid: _Ellipsoid, scores: Tensor) -> tuple[Tensor, Tensor]:
    """The nearest point of each ellipsoid: its coordinates along U, and the point itself.

    That is ridge regression with the α at which the weights have the norm R, or with α = 0 if they
    stay within it. Newton's method on 1/‖c‖ finds that α from below (Moré and Sorensen, 1983).
    """
    directions, squares, radii = ellipsoid
    coordinates = tf.tensordot(scores, directions, 1)
    energy, s2 = (tf.cast(a, tf.float64) for a in (tf.reduce_sum(coordinates**2, 1), squares))

    def newton(i: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
        terms = energy * s2 / (s2 + alpha) ** 2
        squared_norm = tf.reduce_sum(terms, 1, keepdims=True)
        excess = tf.nn.relu(tf.sqrt(squared_norm) / tf.cast(radii[:, None], tf.float64) - 1)
        slope = tf.reduce_sum(terms / (s2 + alpha), 1, keepdims=True)
        return i + 1, alpha + tf.math.divide_no_nan(excess * squared_norm, slope)

    _, alpha = tf.while_loop(lambda i, _: i < 20, newton, (0, tf.zeros_like(energy[:, :1])))
    coordinates *= tf.cast(s2 / (s2 + alpha), tf.float32)[:, None, :]
    return coordinates, tf.tensordot(coordinates, directions, [[2], [1]])


def _hinge_step(point: Tensor, signs: Tensor, step: Tensor, _: Tensor) -> Tensor:
    """The minimum over s of step · max(0, 1 − ys) + ½ (s − point)²."""
    return point + signs * tf.minimum(tf.nn.relu(1 - signs * point), step)


def _softmax_step(point: Tensor, one_hot: Tensor, step: Tensor, guess: Tensor) -> Tensor:
    """The same for the cross-entropy, by one bounded Newton step from the last such minimum."""
    slope = cross_entropy_gradient(guess, one_hot)
    pull, chances = step * slope + guess - point, slope + one_hot
    # The Hessian is I + step · (diag p − ppᵀ), which Sherman and Morrison's formula inverts.
    diagonal = 1 + step * chances
    shares = chances / diagonal
    mean = tf.reduce_sum(shares * pull, 1, keepdims=True) / tf.reduce_sum(shares, 1, keepdims=True)
    move = (pull + step * chances * mean) / diagonal
    return guess - move / tf.maximum(1.0, tf.reduce_max(tf.abs(move), 1, keepdims=True) / 2)


def _norm(values: Tensor) -> Tensor:
    return tf.sqrt(tf.reduce_sum(values**2, axis=(1, 2), keepdims=True))
