"""A problem for Theorem 11 whose target is known exactly and is the best there is for both losses.

The target is f*(x) = w·x = ∫σ(θ·(x, 1)) g(θ) dη, with g(θ) = 2(d + 1) θ·(w, 0), so its norm is
2√(d + 1)‖w‖. Labels follow P(y = 1 | x) = 1/(1 + e^(−f*)), which makes f* minimise the logistic
risk. Inputs lie where f* = ±1, which makes it minimise the hinge risk too.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from randfeat._core.backend import Array
from randfeat._core.families import relu
from randfeat._core.features import draw_features
from randfeat._replication.studies.theory.bound import guaranteed_excess_risk
from randfeat._replication.studies.theory.minimiser import LOSSES, Loss, margin_loss, minimise_risk
from randfeat._replication.studies.theory.network import combine, evaluate, uniform_in_ball
from randfeat._replication.studies.theory.settings import LearningRateSettings
from randfeat._seeds import stream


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


def measure_learning_rate(settings: LearningRateSettings, seed: int) -> pd.DataFrame:
    """One row for each loss, pair of sizes and trial. The losses share samples and features."""
    target = KnownTarget(settings.dimension, settings.radius, settings.norm)
    x_test, _ = target.sample(stream(seed, "learning_rate", "test"), settings.n_test)
    sizes = {(m, settings.n_features[-1]) for m in settings.n_samples}
    sizes |= {(settings.n_samples[-1], n) for n in settings.n_features}
    rows = []
    for (m, n), trial in itertools.product(sorted(sizes), range(settings.trials)):
        rng = stream(seed, "learning_rate", m, n, trial)
        nodes = draw_features(relu(0.0), rng, settings.dimension, n)
        x, y = target.sample(rng, m)
        features = evaluate(nodes, x)
        bound = guaranteed_excess_risk(
            samples=m, features=n, delta=settings.delta, norm=target.norm, radius=target.radius
        )
        for loss in LOSSES:
            weights, gap = minimise_risk(loss, features, y, 2 * target.norm, settings.tolerance)
            excess = target.excess_risk(loss, x_test, combine(nodes, weights, x_test))
            rows.append((loss, m, n, trial, excess, bound, np.linalg.norm(weights), gap))
    columns = ["loss", "n_samples", "n_features", "trial", "excess_risk", "bound"]
    return pd.DataFrame(rows, columns=[*columns, "weight_norm", "duality_gap"])
