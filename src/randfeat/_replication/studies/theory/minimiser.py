"""Theorem 11's estimator: the outer weights that minimise the empirical risk within a ball.

SGD cannot tell how far it is from the minimum. So this module uses a log-barrier method in float64,
and stops when the duality gap proves that no weights in the ball do better by more than a
tolerance.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import entr, expit

from randfeat._core.backend import Array, Tensor, tf, traced

Loss: TypeAlias = Literal["hinge", "logistic"]
LOSSES: tuple[Loss, ...] = ("hinge", "logistic")

#: A generous limit on Newton's steps: a ball far larger than the weights can take over a thousand.
_MAX_STEPS = 10_000
#: The fractions of Newton's step that the line search tries. They go very low, because with few
#: margins near the hinge's corner there is little curvature, and the full step is far too long.
_STEP_SIZES = 0.5 ** np.r_[0:8, 8:40:3]
#: The barrier's weight falls by this factor each time Newton's method has converged.
_SHRINK = 4
#: Newton's method needs curvature, so the hinge's corner is smoothed over a range of margins that
#: is this many times the barrier's weight.
_ROUNDING = 10


class RiskMinimum(NamedTuple):
    """Outer weights, and the duality gap, which bounds how far their risk is above the minimum."""

    weights: Array
    gap: float


def margin_loss(loss: Loss, margins: Array) -> Array:
    """Return the hinge or logistic loss at each margin y·f(x), where the label y is ±1."""
    return np.maximum(0, 1 - margins) if loss == "hinge" else np.logaddexp(0, -margins)


@traced()
def _newton_step(
    z: Tensor, c: Tensor, radius: Tensor, barrier: Tensor, corner: Tensor, softness: Tensor
) -> tuple[Tensor, Tensor]:
    """Take a damped Newton step on a smoothed margin loss with a log barrier on the weights `c`.

    With τ = `softness`, and each row of `z` a sample's features times its label, the objective is

        mean τ·softplus((corner − z·c)/τ) − barrier·ln(radius² − ‖c‖²).

    Returns the new weights, and the squared Newton decrement at the old weights.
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
    # `room` measures the distance to the ball's boundary. Close to the boundary, later steps would
    # have to be tiny, so no step may use up more than half of the room.
    values = tf.where(rooms > room / 2, values, np.inf)
    decrement = -tf.reduce_sum(gradient * direction)
    # Near the minimum the values differ by less than their rounding, and the full step is right.
    best = tf.where(decrement < 1e-6 * barrier, 0, tf.argmin(values, output_type=tf.int32))
    return candidates[best], decrement


def _dual_value(loss: Loss, z: Array, slopes: Array, radius: float) -> float:
    """Return the dual objective, a lower bound on the mean loss of any weights within `radius`.

    Each row of `z` is a sample's features times its label, and `slopes` has a dual variable α in
    [0, 1] for each sample. The bound holds because both losses are the maximum over α of h(α) −
    α·margin, where h(α) is α for the hinge and the binary entropy for the logistic loss.
    """
    h = slopes if loss == "hinge" else entr(slopes) + entr(1 - slopes)
    return float(h.mean() - radius * np.linalg.norm(slopes @ z) / len(z))


def minimise_risk(
    loss: Loss, features: Array, y: Array, radius: float, tolerance: float
) -> RiskMinimum:
    """Minimise the mean loss of the scores features·c over ‖c‖ ≤ `radius`, for labels y = ±1.

    The result's mean loss is proven to be within `tolerance` of the minimum.
    """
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
            return RiskMinimum(c, gap)
        if decrement < barrier / 2:
            # At convergence the duality gap is under 4 times `barrier`: 1 from the ball, and 2.8
            # from smoothing the hinge. So a barrier of a fifth of the tolerance is small enough.
            barrier = max(barrier / _SHRINK, tolerance / 5)
    raise ArithmeticError(
        f"The mean {loss} loss did not come within {tolerance} of its minimum in {_MAX_STEPS:,} "
        "Newton steps. Raise theory.learning_rate.tolerance in config.yaml."
    )
