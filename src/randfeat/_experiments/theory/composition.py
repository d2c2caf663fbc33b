"""Theorem 9: each claim about the multi-layer approximator, measured after every layer."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._seeds import stream
from randfeat._settings.theory import CompositionSettings
from randfeat._theory.approximation import variation
from randfeat._theory.composition import (
    Plan,
    compare_layers,
    fold,
    frobenius_norm,
    plan_for,
    sample_layers,
)
from randfeat._theory.network import Network, uniform_in_ball


def _measure(
    functions: list[Network], layers: list[Network], plan: Plan, x: Array
) -> Iterator[dict[str, float]]:
    for i, comparison in enumerate(compare_layers(functions, layers, plan.slack, x)):
        inner, outer = layers[i]
        yield {
            "layer": i + 1,
            "n_nodes": len(inner),
            **comparison._asdict(),
            "bound": plan.error_bound(i),
            "mass_bound": plan.mass_bound(i),
            "max_inner_norm": np.linalg.norm(inner, axis=1).max(),
            "max_bias": np.abs(inner[:, -1]).max(),
            "max_outer": np.abs(outer).max(),
            "outer_bound": variation(functions[i]).max() / plan.width(i),
            # The bound covers matrices between hidden layers, so not the one into the first.
            "frobenius": frobenius_norm(layers[i - 1], layers[i]) if i else np.nan,
            "frobenius_bound": plan.frobenius_bound(i, outer.shape[1]) if i else np.nan,
        }


def run(settings: CompositionSettings, seed: int) -> pd.DataFrame:
    """One row for each composition, ε, trial and layer."""
    rows = []
    for dimensions in settings.dimensions:
        depth = len(dimensions) - 1
        rng = stream(seed, "composition", depth)
        functions = [fold(rng, a, b, settings.radius) for a, b in itertools.pairwise(dimensions)]
        x = uniform_in_ball(rng, settings.n_points, dimensions[0], settings.radius)
        for epsilon, trial in itertools.product(settings.epsilons, range(settings.trials)):
            plan = plan_for(functions, settings.radius, epsilon, settings.mass_bound)
            rng = stream(seed, "composition", depth, str(epsilon), trial)
            layers = sample_layers(functions, plan, rng)
            case = {"n_layers": depth, "epsilon": epsilon, "slack": plan.slack, "trial": trial}
            rows += [case | row for row in _measure(functions, layers, plan, x)]
    return pd.DataFrame(rows)
