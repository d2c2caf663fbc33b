"""Between scikit-learn's conventions, which the estimators follow, and the paper's.

| | estimators | paper |
|---|---|---|
| bandwidth | `gamma`, of exp(−gamma·‖x − x′‖²) | γ = 2·gamma |
| scale of N features | √(2/N) | 1/√N |
| outer weights | c | √2·c, which gives the same scores |
| learning rate | r | 2·r, which takes the same steps |
"""

import math

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily
from randfeat._core.features import FeatureMap, bandwidth_factors, feature_map
from randfeat._errors import InputError

#: The estimators' features over the paper's.
_GAIN = math.sqrt(2)
#: Inputs and biases beyond this overflow float32 when their features are squared and summed.
LARGEST = 1e15


def paper_gamma(gamma: float) -> float:
    return 2 * gamma


def feature_scale(n_features: int) -> float:
    return _GAIN / math.sqrt(n_features)


def from_paper_rate(rate: Array) -> Array:
    return rate / _GAIN**2


def from_paper_weight(weight: float) -> float:
    """An outer weight, or a bound on the outer weights."""
    return weight / _GAIN


def with_bandwidth(
    family: FeatureFamily, weights: Array, biases: Array, gamma: float
) -> tuple[Array, Array]:
    """Inner weights and biases, drawn for γ = 1, with `gamma` folded in."""
    stretch, shift = bandwidth_factors(family, paper_gamma(gamma))
    if not max(stretch, shift) <= LARGEST:
        raise InputError(f"gamma={gamma:g} makes the features overflow: use one nearer to 1.")
    return np.multiply(stretch, weights), np.multiply(shift, biases)


def scaled_map(
    family: FeatureFamily, weights: Array, biases: Array, n_features: int | None = None
) -> FeatureMap:
    """√(2/N) · activation(x·weights + biases). N defaults to the number of biases."""
    scale = feature_scale(n_features or len(biases))
    return feature_map(family, weights, biases, scale=scale)
