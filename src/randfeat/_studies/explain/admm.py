"""The paper's loss, minimised over a ball.

The scores Φc of all weights with ‖c‖ ≤ R fill an ellipsoid. ADMM (Boyd and others, 2011) takes
turns between the nearest point of that ellipsoid, which the singular vectors of Φ give, and a
proximal step on each row's loss. So Φ's condition number, which is what holds SGD back, does not
slow it. A hinge loss on few features is nearly a linear programme, on which ADMM crawls. That goes
to the theory's barrier method, which proves its result but costs N³ a step.

Scores and targets are (outputs, rows).
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.losses import cross_entropy_gradient
from randfeat._studies.theory.minimiser import margin_loss, minimise_risk

#: Steps between two looks at the residual, and the most such rounds at one radius.
_STEPS, _ROUNDS = 20, 50
_TOLERANCE = 1e-3
_OVER_RELAXATION = 1.6
#: Up to so many features, the hinge loss goes to the barrier method.
_FEW_FEATURES = 100
#: The factor by which the ball grows, and the mean loss at which it need grow no more.
_GROWTH, _FITTED = 4, 0.01


class _Ellipsoid(NamedTuple):
    """Φ = U diag(s) Vᵀ, without V."""

    directions: Tensor  # U, (rows, rank)
    squares: Tensor  # s², (rank,)
    radius: Tensor


def minimise_within(loss: str, features: Array, targets: Array, radii: Array) -> Array:
    """The weights (radii, outputs, N) of least mean loss, for targets (rows, outputs)."""
    left, singular, right = _singular_vectors(features.astype(float))
    if loss == "hinge" and features.shape[1] <= _FEW_FEATURES:
        try:
            return np.array(list(_by_barrier(left * singular, targets[:, 0], radii))) @ right.T
        except (ArithmeticError, tf.errors.InvalidArgumentError):
            # Rounding can do that in a huge ball.
            message = "The barrier method found no proof. ADMM took over, and may stop short."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return np.array(list(_growing_ball(loss, left, singular, targets.T, radii))) @ right.T


def _by_barrier(features: Array, signs: Array, radii: Array) -> Iterator[Array]:
    """The weights at each of the ascending radii. No larger ball can improve on a loss of 0."""
    loss = np.inf
    for radius in radii:
        if loss > _TOLERANCE:
            weights = minimise_risk("hinge", features, signs, radius, _TOLERANCE).weights
            loss = margin_loss("hinge", signs * (features @ weights)).mean()
        yield weights[None]


def _growing_ball(
    loss: str, left: Array, singular: Array, targets: Array, radii: Array
) -> Iterator[Array]:
    """The weights along V at each of the ascending radii.

    A large ball holds many weights that fit a separable sample, and most predict badly. The minimum
    of the cross-entropy is near those of the widest margin, but too flat to find. So the ball
    starts small, and stops growing once the sample is fitted.
    """
    directions, squares, labels = (tf.constant(a, tf.float32) for a in (left, singular**2, targets))
    scores = gradient = tf.zeros_like(labels)
    step, is_fitted = tf.constant(1.0), False
    radius = np.sqrt(len(left) / np.sum(singular**2))  # within which a typical score is under 1
    for wanted in radii:
        while not is_fitted:
            radius = min(_GROWTH * radius, wanted)
            ellipsoid = _Ellipsoid(directions, squares, tf.constant(radius, tf.float64))
            for done in range(_ROUNDS):
                coordinates, scores, gradient, secant, residual = _round(
                    loss, ellipsoid, labels, scores, gradient, step
                )
                # Towards the secant's estimate, and ever less so, or the step would never settle.
                step *= (secant / step) ** (1.5 / (3 + done))
                if residual < _TOLERANCE:
                    break
            is_fitted = _mean_loss(loss, coordinates.numpy() @ left.T, targets) < _FITTED
            if radius == wanted:
                break
        yield coordinates.numpy() / singular


def _mean_loss(loss: str, scores: Array, targets: Array) -> float:
    if loss == "hinge":
        return float(margin_loss("hinge", scores * targets).mean())
    return float(-np.sum(targets * special.log_softmax(scores, axis=0), axis=0).mean())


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
    residual = tf.norm(feasible - scores) / (tf.norm(scores) + 1e-30)
    # An estimate of the inverse curvature.
    secant = (tf.norm(scores - start) + 1e-6) / (tf.norm(gradient - first) + 1e-6)
    return coordinates, scores, gradient, secant, residual


def _project(ellipsoid: _Ellipsoid, scores: Tensor) -> tuple[Tensor, Tensor]:
    """The nearest point of the ellipsoid: its coordinates along U, and the point itself.

    That is ridge regression with the α at which the weights have the norm R, or with α = 0 if they
    stay within it. Newton's method on 1/‖c‖ finds that α from below (Moré and Sorensen, 1983).
    """
    directions, squares, radius = ellipsoid
    coordinates = tf.matmul(scores, directions)
    energy, s2 = (tf.cast(a, tf.float64) for a in (tf.reduce_sum(coordinates**2, 0), squares))

    def newton(i: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
        terms = energy * s2 / (s2 + alpha) ** 2
        squared_norm, slope = tf.reduce_sum(terms), tf.reduce_sum(terms / (s2 + alpha))
        excess = tf.nn.relu(tf.sqrt(squared_norm) / radius - 1)
        return i + 1, alpha + tf.math.divide_no_nan(excess * squared_norm, slope)

    _, alpha = tf.while_loop(lambda i, _: i < 20, newton, (0, tf.zeros_like(radius)))
    coordinates *= tf.cast(s2 / (s2 + alpha), tf.float32)
    return coordinates, tf.matmul(coordinates, directions, transpose_b=True)


def _hinge_step(point: Tensor, signs: Tensor, step: Tensor, _: Tensor) -> Tensor:
    """The minimum over s of step · max(0, 1 − ys) + ½ (s − point)²."""
    return point + signs * tf.minimum(tf.nn.relu(1 - signs * point), step)


def _softmax_step(point: Tensor, one_hot: Tensor, step: Tensor, guess: Tensor) -> Tensor:
    """The same for the cross-entropy, by one bounded Newton step from the last such minimum."""
    slope = cross_entropy_gradient(guess[None], one_hot)[0]
    pull, chances = step * slope + guess - point, slope + one_hot
    # The Hessian is I + step · (diag p − ppᵀ), which Sherman and Morrison's formula inverts.
    diagonal = 1 + step * chances
    shares = chances / diagonal
    mean = tf.reduce_sum(shares * pull, 0, keepdims=True) / tf.reduce_sum(shares, 0, keepdims=True)
    move = (pull + step * chances * mean) / diagonal
    return guess - move / tf.maximum(1.0, tf.reduce_max(tf.abs(move), 0, keepdims=True) / 2)
