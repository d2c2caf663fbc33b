"""Propositions 3 and 4: the largest error of a fit on N random nodes."""

import itertools

import numpy as np
import pandas as pd

from randfeat._seeds import stream
from randfeat._settings.theory import UniversalitySettings
from randfeat._theory.network import combine
from randfeat._theory.universality import LAWS, TARGETS, draw_nodes, fit_outer, square_grid


def run(settings: UniversalitySettings, seed: int) -> pd.DataFrame:
    """One row for each target, law of the weights, activation, N and trial."""
    x_fit, x_test = square_grid(settings.fit_grid), square_grid(settings.test_grid)
    y_fit, y_test = (np.column_stack([f(x) for f in TARGETS.values()]) for x in (x_fit, x_test))
    leaks = {"relu": 0.0, "leaky": settings.leak, "linear": 1.0}
    rows = []
    for law, activation, n, trial in itertools.product(
        LAWS, leaks, settings.n_nodes, range(settings.trials)
    ):
        rng = stream(seed, "universality", law, activation, n, trial)
        nodes = draw_nodes(law, rng, 2, n, leaks[activation])
        fitted = combine(nodes, fit_outer(nodes, x_fit, y_fit, settings.ridge), x_test)
        errors = zip(TARGETS, np.abs(fitted - y_test).max(axis=0), strict=True)
        rows += [(target, law, activation, n, trial, error) for target, error in errors]
    columns = ["target", "weights", "activation", "n_nodes", "trial", "max_error"]
    return pd.DataFrame(rows, columns=columns)
