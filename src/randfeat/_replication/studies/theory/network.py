"""What the constructions share: sums of ReLU nodes, and the sets they are measured on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.design import Rows, design
from randfeat._core.families import relu
from randfeat._core.features import FeatureMap, feature_map


class Network(NamedTuple):
    """x ↦ Σₖ cₖ max(0, ωₖ·(x, 1)).

    Read as a signed measure with mass cₖ at ωₖ, it is also a member of the paper's class Λ.
    """

    inner: Array  # (nodes, inputs + 1), the bias last
    outer: Array  # (nodes, outputs)

    def __call__(self, x: Array) -> Array:
        """The outputs (rows, outputs) at rows (rows, inputs)."""
        nodes = feature_map(relu(0.0), self.inner[:, :-1].T, self.inner[:, -1], scale=1)
        return combine(nodes, self.outer, x)

    def merged(self) -> "Network":
        """The same function with equal nodes added up, which is cheaper to evaluate."""
        sums = pd.DataFrame(self.outer).groupby(list(self.inner.T), sort=False).sum()
        return Network(sums.index.to_frame().to_numpy(), sums.to_numpy())


def evaluate(features: FeatureMap, x: Array) -> Array:
    """The features (rows, N), widened to float64 so that long sums of them lose nothing."""
    return np.asarray(features(x.astype(np.float32)), dtype=np.float64)


def combine(features: FeatureMap, outer: Array, x: Array) -> Array:
    """φ(x)·outer, without holding the features of all rows at once."""
    blocks = design(features, Rows.of(x)).blocks()
    return np.concatenate([np.asarray(phi, dtype=np.float64) @ outer for _, phi in blocks])


def uniform_in_ball(rng: np.random.Generator, n: int, dimension: int, radius: float) -> Array:
    """Points (n, dimension) uniform in the centred ball."""
    x = rng.standard_normal((n, dimension))
    lengths = radius * rng.random((n, 1)) ** (1 / dimension)
    return lengths * x / np.linalg.norm(x, axis=1, keepdims=True)


def l2_norm(values: Array) -> float:
    """The L²(P) norm of a function, from its values (rows, outputs) on a sample of P."""
    return float(np.linalg.norm(values) / np.sqrt(len(values)))
