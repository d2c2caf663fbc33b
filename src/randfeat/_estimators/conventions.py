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
    """Convert the `gamma` of scikit-learn's kernel exp(−gamma·‖x − x′‖²) to γ = 2·gamma.

    γ is the bandwidth as the replicated paper defines it, in the kernel exp(−γ‖x − x′‖²/2).
    """
    return 2 * gamma


def feature_scale(n_features: int) -> float:
    return _GAIN / math.sqrt(n_features)


def from_paper_rate(rate: Array) -> Array:
    """Halve a learning rate of the replicated paper, so that the estimators take the same steps.

    The estimators' features are √2 times the paper's, so an SGD step moves the outputs twice as
    far.
    """
    return rate / _GAIN**2


def from_paper_weight(weight: float) -> float:
    """Divide a linear model's weight, or a bound on it, from the replicated paper by √2.

    The estimators' features are √2 times the paper's, so the result gives the same predictions.
    """
    return weight / _GAIN


def with_bandwidth(
    family: FeatureFamily, weights: Array, biases: Array, gamma: float
) -> tuple[Array, Array]:
    """Return the random features' `weights` and `biases`, rescaled to the bandwidth `gamma`.

    They must be as `family.draw` returns them, without any bandwidth applied. `gamma` follows
    scikit-learn's convention, as in the kernel exp(−gamma·‖x − x′‖²).
    """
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
