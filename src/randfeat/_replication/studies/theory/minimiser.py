"""Theorem 11's estimator: the minimiser of the empirical risk over a ball, with a certificate.

SGD cannot tell how far it is from the minimum. This is a barrier method in float64, which stops
when a point of the dual problem proves that no weights in the ball do better by the tolerance.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import entr, expit

from randfeat._core.backend import Array, Tensor, tf, traced

Loss: TypeAlias = Literal["hinge", "logistic"]
LOSSES: tuple[Loss, ...] = ("hinge", "logistic")

#: A ball far larger than the weights can take over a thousand steps.
_MAX_STEPS = 10_000
#: With few margins near the hinge there is little curvature, and Newton's step is far too long.
_STEP_SIZES = 0.5 ** np.r_[0:8, 8:40:3]
#: The barrier's weight falls by this factor each time Newton's method has settled.
_SHRINK = 4
#: The hinge is rounded over margins this many times the barrier's weight.
_ROUNDING = 10


class Minimum(NamedTuple):
    """Outer weights, and a proven bound on how far their empirical risk is above the least."""

    weights: Array
    gap: float


def margin_loss(loss: Loss, margins: Array) -> Array:
    """The loss at each margin y·f(x), where y = ±1."""
    return np.maximum(0, 1 - margins) if loss == "hinge" else np.logaddexp(0, -margins)


@traced()
def _newton_step(
    z: Tensor, c: Tensor, radius: Tensor, barrier: Tensor, corner: Tensor, softness: Tensor
) -> tuple[Tensor, Tensor]:
    """A damped step on mean τ·softplus((corner − z·c)/τ) − barrier·ln(radius² − ‖c‖²).

    τ is the softness. Returns the new weights and the squared Newton decrement at the old.
    """
    m = tf.cast(tf.shape(z)[0], tf.float64)
    shortfall = (corner - tf.linalg.matvec(z, c)) / softness
    slope = tf.sigmoid(shortfall)
    room = radius**2 - tf.reduce_sum(c * c)
    gradient = 2 * barrier * c / room - tf.linalg.matvec(z, slope, transpose_a=True) / m
    curvature = slope * (1 - slope) / (softness * m)
    hessian = tf.matmul(z * curvature[:, None], z, transpose_a=True) + 2 * barrier / room * (
        tf.eye(tf.size(c), dtype=tf.float64) + 2 * c * c[:, None] / room
    )
    direction = -tf.linalg.solve(hessian, gradient[:, None])[:, 0]

    candidates = c + _STEP_SIZES[:, None] * direction
    shortfalls = shortfall - _STEP_SIZES[:, None] * tf.linalg.matvec(z, direction) / softness
    rooms = tf.nn.relu(radius**2 - tf.reduce_sum(candidates**2, axis=1))
    values = softness * tf.reduce_mean(tf.nn.softplus(shortfalls), 1) - barrier * tf.math.log(rooms)
    # Along the sphere a step can only be as long as the room allows, so never use most of it up.
    values = tf.where(rooms > room / 2, values, np.inf)
    decrement = -tf.reduce_sum(gradient * direction)
    # Near the minimum the values differ by less than their rounding, and the full step is right.
    best = tf.where(decrement < 1e-6 * barrier, 0, tf.argmin(values, output_type=tf.int32))
    return candidates[best], decrement


def _dual_value(loss: Loss, z: Array, slopes: Array, radius: float) -> float:
    """A lower bound on the risk in the ball, for any slopes α in [0, 1].

    Both losses are max over α of h(α) − α·margin, with h(α) = α or the binary entropy.
    """
    h = slopes if loss == "hinge" else entr(slopes) + entr(1 - slopes)
    return float(h.mean() - radius * np.linalg.norm(slopes @ z) / len(z))


def minimise_risk(
    loss: Loss, features: Array, y: Array, radius: float, tolerance: float
) -> Minimum:
    """Minimise the mean loss of features·c over ‖c‖ ≤ radius, for labels y = ±1."""
    z = features * y[:, None].astype(np.float64)
    resident = tf.constant(z)
    c, barrier = np.zeros(z.shape[1]), 0.1
    for _ in range(_MAX_STEPS):
        corner, softness = (1.0, _ROUNDING * barrier) if loss == "hinge" else (0.0, 1.0)
        numbers = (np.asarray(v, np.float64) for v in (radius, barrier, corner, softness))
        c, decrement = map(np.asarray, _newton_step(resident, c, *numbers))
        margins = z @ c
        lower = _dual_value(loss, z, expit((corner - margins) / softness), radius)
        gap = float(margin_loss(loss, margins).mean()) - lower
        if gap <= tolerance:
            return Minimum(c, gap)
        if decrement < barrier / 2:
            # Once settled, the gap is under 4 barriers: 1 for the ball, and 2.8 for the rounding.
            barrier = max(barrier / _SHRINK, tolerance / 5)
    raise ArithmeticError(f"the {loss} risk did not come within {tolerance} of its minimum")
