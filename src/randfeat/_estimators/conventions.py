"""Conversions between scikit-learn's conventions, which the estimators follow, and the paper's.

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

#: The estimators' features are the paper's times this factor.
_GAIN = math.sqrt(2)
#: Inputs and biases beyond this overflow float32 when their features are squared and summed.
LARGEST = 1e15


def paper_gamma(gamma: float) -> float:
    """Convert scikit-learn's `gamma` to the paper's γ."""
    return 2 * gamma


def feature_scale(n_features: int) -> float:
    return _GAIN / math.sqrt(n_features)


def from_paper_rate(rate: Array) -> Array:
    """Convert a learning rate from the paper's units to those of the estimators' features."""
    return rate / _GAIN**2


def from_paper_weight(weight: float) -> float:
    """Convert an outer weight, or a bound on such weights, from the paper's units to ours."""
    return weight / _GAIN


def with_bandwidth(
    family: FeatureFamily, weights: Array, biases: Array, gamma: float
) -> tuple[Array, Array]:
    """Rescale inner weights and biases that were drawn for γ = 1 to the bandwidth `gamma`."""
    stretch, shift = bandwidth_factors(family, paper_gamma(gamma))
    if not max(stretch, shift) <= LARGEST:
        raise InputError(f"gamma={gamma:g} makes the features overflow: use one nearer to 1.")
    return np.multiply(stretch, weights), np.multiply(shift, biases)


def scaled_map(
    family: FeatureFamily, weights: Array, biases: Array, n_features: int | None = None
) -> FeatureMap:
    """Build the feature map √(2/N) · activation(x·weights + biases).

    N is `n_features` if that is given, and otherwise the number of biases.
    """
    scale = feature_scale(n_features or len(biases))
    return feature_map(family, weights, biases, scale=scale)
