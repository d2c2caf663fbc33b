"""Theorem 7: sampling N nodes from a signed measure approximates its function within O(1/√N).

The bound is that of nodes as large as they can be on every input. So here the inputs and the nodes
crowd around one direction. Spread evenly, they would give a function so small that even the zero
network met the bound.
"""

import itertools
import math

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from randfeat._core.backend import Array
from randfeat._replication.studies.theory.network import Network, l2_norm
from randfeat._replication.studies.theory.settings import MaureySettings
from randfeat._seeds import stream

#: The tangent of the angle by which inputs and nodes typically stray from their direction.
_SCATTER = 0.35
#: One atom in so many has a negative mass.
_NEGATIVE = 8


def variation(measure: Network) -> Array:
    """C̃ = ∫‖ω‖ d|ρ|, one for each output."""
    return np.linalg.norm(measure.inner, axis=1) @ np.abs(measure.outer)


def around(rng: np.random.Generator, direction: Array, n: int) -> Array:
    """Unit vectors (n, d) that scatter about a unit vector."""
    points = direction + _SCATTER * rng.standard_normal((n, len(direction))) / len(direction) ** 0.5
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def random_measure(rng: np.random.Generator, centre: Array, n_atoms: int) -> Network:
    """A signed measure with C̃ = 1, whose atoms differ in length and are large at `centre`."""
    direction = np.append(centre, 1) / math.hypot(*centre, 1)
    inner = rng.uniform(0.5, 2, (n_atoms, 1)) * around(rng, direction, n_atoms)
    signs = np.where(np.arange(n_atoms) % _NEGATIVE == 1, -1.0, 1.0)
    measure = Network(inner, signs[:, None])
    return measure._replace(outer=measure.outer / variation(measure))


def sample_network(measure: Network, n_nodes: int, rng: np.random.Generator) -> Network:
    """The network of the proof: for each output, N nodes of unit length with weights ±C̃/N.

    A node is drawn with probability ‖ω‖ d|ρ| / C̃, so the network's mean is the measure's function.
    """
    lengths = np.linalg.norm(measure.inner, axis=1)
    inner, outer = [], []
    for masses, total in zip(measure.outer.T, variation(measure), strict=True):
        if total == 0:  # the zero function, for which any nodes do
            inner.append(np.eye(measure.inner.shape[1])[np.zeros(n_nodes, dtype=int)])
            outer.append(np.zeros((n_nodes, 1)))
            continue
        atoms = rng.choice(len(masses), n_nodes, p=lengths * np.abs(masses) / total)
        inner.append(measure.inner[atoms] / lengths[atoms, None])
        outer.append(np.sign(masses[atoms, None]) * total / n_nodes)
    return Network(np.concatenate(inner), block_diag(*outer))


def error_bound(constant: float, radius: float, n_nodes: int) -> float:
    """C√(r² + 1)/√N, the bound on the L² error. The paper's slope a is 1 for the ReLU."""
    return constant * math.hypot(radius, 1) / math.sqrt(n_nodes)


def measure_maurey(settings: MaureySettings, seed: int) -> pd.DataFrame:
    """One function a dimension, and a new network for each N and trial.

    The control is the zero network, whose error is `target_norm`.
    """
    rows = []
    for dimension in settings.dimensions:
        rng = stream(seed, "maurey", dimension)
        axis = np.eye(dimension)[0]
        measure = random_measure(rng, settings.radius * axis, settings.n_atoms)
        x = settings.radius * around(rng, axis, settings.n_points)
        exact, constant = measure(x), variation(measure).item()
        for n, trial in itertools.product(settings.n_nodes, range(settings.trials)):
            network = sample_network(measure, n, stream(seed, "maurey", dimension, n, trial))
            bound = error_bound(constant, settings.radius, n)
            rows.append((dimension, n, trial, l2_norm(network(x) - exact), bound, l2_norm(exact)))
    columns = ["dimension", "n_nodes", "trial", "l2_error", "bound", "target_norm"]
    return pd.DataFrame(rows, columns=columns)
