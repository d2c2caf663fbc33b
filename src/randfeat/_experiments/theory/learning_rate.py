"""Theorem 11: the excess risk of the constrained minimiser against m and N."""

import itertools

import numpy as np
import pandas as pd

from randfeat._core.families import relu
from randfeat._core.features import draw_features
from randfeat._seeds import stream
from randfeat._settings.theory import LearningRateSettings
from randfeat._theory.known_target import KnownTarget
from randfeat._theory.learning_rate import guaranteed_excess_risk
from randfeat._theory.minimiser import LOSSES, minimise_risk
from randfeat._theory.network import combine, evaluate


def run(settings: LearningRateSettings, seed: int) -> pd.DataFrame:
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
