"""The Monte Carlo kernel φ(x)·φ(x′) against its limit."""

import itertools

import numpy as np
import pandas as pd

from randfeat._seeds import stream
from randfeat._settings.theory import KernelSettings
from randfeat._theory.network import evaluate
from randfeat._theory.universality import LAWS, draw_nodes, exact_kernel, square_grid


def run(settings: KernelSettings, seed: int) -> pd.DataFrame:
    """The largest error over pairs of grid points, as a share of the kernel's largest value."""
    x = square_grid(settings.grid)
    leaks = {"relu": 0.0, "leaky": settings.leak}
    rows = []
    for law, (activation, leak) in itertools.product(LAWS, leaks.items()):
        exact = exact_kernel(law, x, leak)
        for n, trial in itertools.product(settings.n_nodes, range(settings.trials)):
            rng = stream(seed, "kernel", law, activation, n, trial)
            features = evaluate(draw_nodes(law, rng, 2, n, leak), x)
            error = np.abs(features @ features.T - exact).max() / exact.max()
            rows.append((law, activation, n, trial, error))
    columns = ["weights", "activation", "n_nodes", "trial", "relative_error"]
    return pd.DataFrame(rows, columns=columns)
