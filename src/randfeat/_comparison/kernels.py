"""How far the inner products of a method's features are from its exact kernel."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg

from randfeat._comparison.methods import Method, checked_features
from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array, using_tensorflow
from randfeat._errors import blamed_on
from randfeat._seeds import random_state


def kernel_errors(
    method: Method, sizes: Sequence[int], repeat: int, train: Sample, rows: Array, seed: int
) -> Iterator[tuple[int, float, float, float]]:
    """For each size: that size, gamma, and ‖ΦΦᵀ − K‖ / ‖K‖ in the Frobenius and spectral norms.

    The bandwidth is the one typical of `train`, to which the method is fitted. K is that of other
    `rows`, since Nystroem is exact on those that it picks.
    """
    with using_tensorflow(), blamed_on(f"The method {method.name!r} failed"):
        gamma = method.typical_gamma(train.x)
        exact = method.kernel(rows, rows, gamma)
        whole = _norms(exact)
        for size in sizes:
            fit = method.draw(train, size, random_state(seed, "kernel", method.name, size, repeat))
            _, transform = fit({"gamma": gamma})
            features = checked_features(transform(rows), len(rows), size).astype(float)
            frobenius, spectral = _norms(features @ features.T - exact) / whole
            yield size, gamma, frobenius, spectral


def _norms(symmetric: Array) -> Array:
    return np.array([np.linalg.norm(symmetric), np.abs(linalg.eigvalsh(symmetric)).max()])
