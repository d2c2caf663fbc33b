"""A problem for Theorem 11 whose target is known exactly and is the best there is for both losses.

The target is f*(x) = w·x = ∫σ(θ·(x, 1)) g(θ) dη, with g(θ) = 2(d + 1) θ·(w, 0), so its norm is
2√(d + 1)‖w‖. Labels follow P(y = 1 | x) = 1/(1 + e^(−f*)), which makes f* minimise the logistic
risk. Inputs lie where f* = ±1, which makes it minimise the hinge risk too.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from randfeat._core.backend import Array
from randfeat._theory.minimiser import Loss, margin_loss
from randfeat._theory.network import uniform_in_ball


class KnownTarget(NamedTuple):
    """A linear target of the given norm, on two parallel slices of a ball."""

    dimension: int
    radius: float
    norm: float

    @property
    def offset(self) -> float:
        """The x₁ at which the target is 1."""
        return 2 * math.sqrt(self.dimension + 1) / self.norm

    def __call__(self, x: Array) -> Array:
        return x[:, 0] / self.offset

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        """Inputs (n, d), uniform on the two slices, and their labels ±1."""
        slice_radius = math.sqrt(self.radius**2 - self.offset**2)
        across = uniform_in_ball(rng, n, self.dimension - 1, slice_radius)
        x = np.column_stack([rng.choice([-self.offset, self.offset], n), across])
        return x, np.where(rng.random(n) < expit(self(x)), 1.0, -1.0)

    def excess_risk(self, loss: Loss, x: Array, scores: Array) -> float:
        """R(f) − R(f*) from f's scores at x. The mean over labels is exact, so it is never < 0."""
        best = self(x)
        excess = sum(
            expit(y * best) * (margin_loss(loss, y * scores) - margin_loss(loss, y * best))
            for y in (-1, 1)
        )
        return float(np.mean(excess))
