"""A ReLU network with one hidden layer, and other tools that the theory experiments share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.design import Rows, design
from randfeat._core.families import relu
from randfeat._core.features import FeatureMap, feature_map


class Network(NamedTuple):
    """A ReLU network with one hidden layer: x ↦ Σₖ cₖ max(0, ωₖ·(x, 1)).

    `inner` holds the ωₖ and `outer` the cₖ. The network also stands for the signed measure with
    mass cₖ at ωₖ, which is how the paper defines its function class Λ.
    """

    inner: Array  # (nodes, inputs + 1), the bias last
    outer: Array  # (nodes, outputs)

    def __call__(self, x: Array) -> Array:
        """Return the network's outputs (rows, outputs) for the inputs `x` (rows, inputs)."""
        nodes = feature_map(relu(0.0), self.inner[:, :-1].T, self.inner[:, -1], scale=1)
        return combine(nodes, self.outer, x)

    def merged(self) -> "Network":
        """Return an equivalent, faster network that merges nodes of equal inner weights."""
        sums = pd.DataFrame(self.outer).groupby(list(self.inner.T), sort=False).sum()
        return Network(sums.index.to_frame().to_numpy(), sums.to_numpy())


def evaluate(features: FeatureMap, x: Array) -> Array:
    """Return the features of `x` as a float64 matrix, so that long sums of them stay accurate."""
    return np.asarray(features(x.astype(np.float32)), dtype=np.float64)


def combine(features: FeatureMap, outer: Array, x: Array) -> Array:
    """Return features(x) @ outer, computed in blocks of rows to bound memory."""
    blocks = design(features, Rows.of(x)).blocks()
    return np.concatenate([np.asarray(phi, dtype=np.float64) @ outer for _, phi in blocks])


def uniform_in_ball(rng: np.random.Generator, n: int, dimension: int, radius: float) -> Array:
    """Draw `n` points, as rows, uniformly from a ball that is centred on the origin."""
    x = rng.standard_normal((n, dimension))
    lengths = radius * rng.random((n, 1)) ** (1 / dimension)
    return lengths * x / np.linalg.norm(x, axis=1, keepdims=True)


def l2_norm(values: Array) -> float:
    """Estimate a function's L² norm from its `values` (rows, outputs) at a sample of inputs."""
    return float(np.linalg.norm(values) / np.sqrt(len(values)))
