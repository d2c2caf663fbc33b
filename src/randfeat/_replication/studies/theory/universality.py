"""Propositions 3 and 4: sums of random ReLU nodes can approximate any continuous function.

One experiment fits two functions on a square with more and more nodes, and records the largest
error. A linear activation is the control, which must fail. A second experiment measures how fast
the random features' kernel approaches its exact limit.
"""

import itertools
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.families import relu
from randfeat._core.features import FeatureMap, draw_features, feature_map
from randfeat._replication.studies.theory.network import combine, evaluate
from randfeat._replication.studies.theory.settings import KernelSettings, UniversalitySettings
from randfeat._seeds import stream
from randfeat._solvers.ridge import solve

#: The distribution of a node's (w, b): standard normal (Proposition 3) or uniform on the sphere
#: (Proposition 4). The two differ only by a factor on each node, which the fitted outer weights
#: absorb, so their errors differ only by chance.
Law: TypeAlias = Literal["gaussian", "spherical"]
LAWS: tuple[Law, ...] = ("gaussian", "spherical")

#: The Gram matrix is summed over blocks of this many rows, a round number that bounds memory.
_GRAM_ROWS = 4096

#: Functions on [−1, 1]². No affine function comes within 1 of the first or ½ of the second.
TARGETS: dict[str, Callable[[Array], Array]] = {
    "smooth": lambda x: np.sin(np.pi * x[:, 0]) * np.cos(np.pi * x[:, 1]),
    "kinked": lambda x: np.maximum(0, 1 - np.abs(x).sum(axis=1)),
}


def square_grid(side: int) -> Array:
    """The side² points of a regular grid on [−1, 1]², edges included."""
    axis = np.linspace(-1, 1, side)
    return np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)


def draw_nodes(
    law: Law, rng: np.random.Generator, dimension: int, n_nodes: int, leak: float
) -> FeatureMap:
    """Draw `n_nodes` random leaky ReLU features, scaled by 1/√n_nodes.

    `law` is the distribution of a node's weights and bias, and `leak` the activation's slope below
    zero: 0 gives the ReLU, and 1 a linear function.
    """
    if law == "spherical":
        return draw_features(relu(leak), rng, dimension, n_nodes)
    nodes = rng.standard_normal((dimension + 1, n_nodes))
    return feature_map(relu(leak), nodes[:-1], nodes[-1])


def fit_outer(nodes: FeatureMap, x: Array, y: Array, ridge: float) -> Array:
    """Return the outer weights c (nodes, outputs) that minimise mean squared error + ridge·‖c‖².

    Nodes that are linear on the whole domain are collinear, so some ridge penalty is needed. The
    model has no intercept. The Gram matrix is summed in float64, because the rounding errors of
    float32 would exceed so small a penalty.
    """
    gram, cross = np.zeros((nodes.size, nodes.size)), np.zeros((nodes.size, y.shape[1]))
    for start in range(0, len(x), _GRAM_ROWS):
        rows = slice(start, start + _GRAM_ROWS)
        features = evaluate(nodes, x[rows])
        gram += features.T @ features
        cross += features.T @ y[rows]
    return solve(gram, cross, ridge * len(x))[0]


def exact_kernel(law: Law, x: Array, leak: float) -> Array:
    """Return the kernel matrix of the rows `x` for infinitely many random leaky ReLU features.

    `law` is the distribution of a node's weights and bias, and `leak` the activation's slope below
    zero. For the ReLU this is a multiple of the arc-cosine kernel of degree 1.
    """
    u = np.column_stack([x, np.ones(len(x))])
    dots = u @ u.T
    lengths = np.sqrt(np.outer(dots.diagonal(), dots.diagonal()))
    angle = np.arccos(np.clip(dots / lengths, -1, 1))
    arc_cosine = (lengths * np.sin(angle) + (np.pi - angle) * dots) / (2 * np.pi)
    # σ(z) = leak·z + (1 − leak)·max(0, z), and E[z·max(0, z′)] = E[z·z′]/2 by symmetry.
    gaussian = leak * dots + (1 - leak) ** 2 * arc_cosine
    return gaussian if law == "gaussian" else gaussian / u.shape[1]


def measure_universality(settings: UniversalitySettings, seed: int) -> pd.DataFrame:
    """Fit two functions on a square with N random nodes, and tabulate the largest error.

    The table has a row for each function, distribution of the weights, activation, N and trial.
    """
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


def measure_kernel(settings: KernelSettings, seed: int) -> pd.DataFrame:
    """Tabulate how far the kernel of N random features is from the exact kernel.

    The error is the largest over all pairs of points on a grid, divided by the exact kernel's
    largest value. The table has a row for each distribution of the weights, activation, N and
    trial.
    """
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
