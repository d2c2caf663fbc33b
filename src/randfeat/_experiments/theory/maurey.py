"""Theorem 7: the error of the network that Maurey's lemma samples."""

import itertools

import pandas as pd

from randfeat._seeds import stream
from randfeat._settings.theory import MaureySettings
from randfeat._theory.approximation import error_bound, random_measure, sample_network, variation
from randfeat._theory.network import l2_norm, uniform_in_ball


def run(settings: MaureySettings, seed: int) -> pd.DataFrame:
    """One function a dimension, and a new network for each N and trial."""
    rows = []
    for dimension in settings.dimensions:
        rng = stream(seed, "maurey", dimension)
        measure = random_measure(rng, dimension, settings.n_atoms)
        x = uniform_in_ball(rng, settings.n_points, dimension, settings.radius)
        exact, constant = measure(x), variation(measure).item()
        for n, trial in itertools.product(settings.n_nodes, range(settings.trials)):
            network = sample_network(measure, n, stream(seed, "maurey", dimension, n, trial))
            bound = error_bound(constant, settings.radius, n)
            rows.append((dimension, n, trial, l2_norm(network(x) - exact), bound))
    return pd.DataFrame(rows, columns=["dimension", "n_nodes", "trial", "l2_error", "bound"])
