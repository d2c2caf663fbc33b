"""Theorem 7: sampling N nodes from a signed measure approximates its function within O(1/√N).

A signed measure ρ on inner weights ω defines the function f(x) = ∫ max(0, ω·(x, 1)) dρ(ω). Here ρ
has finitely many atoms, so it is stored as a `Network`. The proof is Maurey's sampling argument.

The theorem's bound is tight only if the nodes are as large as they can be on every input. So here
the inputs and the nodes crowd around one direction. Spread evenly, they would give a function so
small that even the network that always outputs zero would meet the bound.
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
#: One atom in this many has a negative mass: the measure is signed, but little of it cancels.
_NEGATIVE = 8


def variation(measure: Network) -> Array:
    """Return the variation C̃ = Σₖ ‖ωₖ‖ |cₖ| of each output of a one-hidden-layer ReLU network.

    The ωₖ are its inner weights and the cₖ its outer weights. With the network read as a signed
    measure ρ, this is the paper's ∫‖ω‖ d|ρ|.
    """
    return np.linalg.norm(measure.inner, axis=1) @ np.abs(measure.outer)


def around(rng: np.random.Generator, direction: Array, n: int) -> Array:
    """Draw `n` random unit vectors, as rows, that lie near the unit vector `direction`."""
    points = direction + _SCATTER * rng.standard_normal((n, len(direction))) / len(direction) ** 0.5
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def random_measure(rng: np.random.Generator, centre: Array, n_atoms: int) -> Network:
    """Draw a one-hidden-layer ReLU network whose `n_atoms` units are all very active at `centre`.

    `centre` is an input point. The network serves as a target function to approximate. Its units'
    input weights ωₖ differ in length, and their output weights cₖ are scaled so that Σₖ ‖ωₖ‖ |cₖ|
    is 1.
    """
    direction = np.append(centre, 1) / math.hypot(*centre, 1)
    inner = rng.uniform(0.5, 2, (n_atoms, 1)) * around(rng, direction, n_atoms)
    signs = np.where(np.arange(n_atoms) % _NEGATIVE == 1, -1.0, 1.0)
    measure = Network(inner, signs[:, None])
    return measure._replace(outer=measure.outer / variation(measure))


def sample_network(measure: Network, n_nodes: int, rng: np.random.Generator) -> Network:
    """Approximate the ReLU network `measure` by sampling `n_nodes` of its nodes for each output.

    This is the construction in the proof of Theorem 7. Node k, with inner weights ωₖ and outer
    weight cₖ, is drawn with probability ‖ωₖ‖ |cₖ| / C̃, where C̃ = Σₖ ‖ωₖ‖ |cₖ|. It is scaled to
    unit length and gets the outer weight ±C̃ / n_nodes, so that the sampled network is unbiased.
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
    """Return C√(r² + 1)/√N, Theorem 7's bound on the L² error of a sampled ReLU network.

    The network approximates a target network by N = `n_nodes` hidden units sampled from it. C is
    `constant`, the sum over the target's units of ‖input weights‖ · |output weight|, and r is the
    `radius` of a ball that holds the inputs. The paper's bound also has the activation's slope a,
    which is 1 for the ReLU.
    """
    return constant * math.hypot(radius, 1) / math.sqrt(n_nodes)


def measure_maurey(settings: MaureySettings, seed: int) -> pd.DataFrame:
    """Measure the L² error of sampled ReLU networks against the O(1/√N) bound of Theorem 7.

    Each input dimension has one target function. The table has a row for each dimension, number of
    nodes N and trial. Its column `target_norm` is the error of always predicting zero, for
    comparison.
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
