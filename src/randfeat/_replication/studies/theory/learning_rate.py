"""Theorem 11: how fast the excess risk falls with the numbers of samples and of features.

"Learning rate" here is learning theory's rate of convergence, not a step size. Measuring an excess
risk needs a problem whose best predictor is known, under both the hinge and the logistic loss.

The target is f*(x) = w·x = ∫σ(θ·(x, 1)) g(θ) dη, with g(θ) = 2(d + 1) θ·(w, 0), so its norm is 2√(d
+ 1)‖w‖. Labels follow P(y = 1 | x) = 1/(1 + e^(−f*)), which makes f* minimise the logistic risk.
Inputs lie where f* = ±1, which makes it minimise the hinge risk too.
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
    """A classification problem whose best predictor f* is a known linear function.

    f* has the given `norm` in the Hilbert space of the ReLU features. The inputs lie in a ball of
    the given `dimension` and `radius`, on the two parallel slices where f* is 1 or −1.
    """

    dimension: int
    radius: float
    norm: float

    @property
    def offset(self) -> float:
        """The value of the first input coordinate at which the linear target function equals 1."""
        return 2 * math.sqrt(self.dimension + 1) / self.norm

    def __call__(self, x: Array) -> Array:
        return x[:, 0] / self.offset

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        """Draw `n` inputs and their labels from this synthetic classification problem.

        The inputs are uniform over the points of a ball at which the linear target function f* is 1
        or −1. A label is +1 with probability sigmoid(f*(x)), and otherwise −1.
        """
        slice_radius = math.sqrt(self.radius**2 - self.offset**2)
        across = uniform_in_ball(rng, n, self.dimension - 1, slice_radius)
        x = np.column_stack([rng.choice([-self.offset, self.offset], n), across])
        return x, np.where(rng.random(n) < expit(self(x)), 1.0, -1.0)

    def excess_risk(self, loss: Loss, x: Array, scores: Array) -> float:
        """Return a model's expected loss minus the best predictor's, given its `scores` at `x`.

        The expectation over the labels is computed exactly, so the result is never negative.
        """
        best = self(x)
        excess = sum(
            expit(y * best) * (margin_loss(loss, y * scores) - margin_loss(loss, y * best))
            for y in (-1, 1)
        )
        return float(np.mean(excess))


def measure_learning_rate(settings: LearningRateSettings, seed: int) -> pd.DataFrame:
    """Measure the excess risk of models on random ReLU features against Theorem 11's bound.

    The table has a row for each loss, number of samples, number of features and trial. Within a
    trial, the hinge and the logistic loss use the same samples and features.
    """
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
