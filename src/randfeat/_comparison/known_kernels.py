"""The kernel that a fitted scikit-learn transformer estimates, for `kernel_error`.

A transformer can declare it with a method `kernel`. The kernels of scikit-learn's samplers and of
this package's transformers are known without that.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import kernel_approximation as samplers
from sklearn.metrics.pairwise import pairwise_kernels, polynomial_kernel

from randfeat._comparison.methods import Kernel, declares_kernel, family_kernel
from randfeat._core.backend import Array
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._estimators.inputs import resolve_family
from randfeat._estimators.transformers import FeatureTransformer
from randfeat._solvers.nystroem import gaussian_kernel


def family_of(transformer: Any) -> FeatureFamily:
    """Return the kind of random feature, such as ReLU or Fourier, that `transformer` draws.

    For a transformer that has no such kind, such as one of scikit-learn's, the result is the
    Fourier family, whose kernel is Gaussian.
    """
    if isinstance(transformer, FeatureTransformer) and hasattr(transformer, "features"):
        return resolve_family(transformer.features, getattr(transformer, "leak", 0.0))
    return FAMILIES["fourier"]


def has_known_kernel(transformer: Any) -> bool:
    if _declares_kernel(transformer) or isinstance(transformer, tuple(_OF_SAMPLERS)):
        return True
    is_ours = isinstance(transformer, FeatureTransformer)
    # Features that are drawn from pairs of rows have no kernel in closed form.
    is_from_pairs = getattr(transformer, "sampling", None) == "pairs"
    return is_ours and not is_from_pairs and declares_kernel(family_of(transformer))


def known_kernel(fitted: Any, x_train: Array) -> Kernel:
    """Return the exact kernel k(x, y) that the features of the transformer `fitted` approximate.

    `x_train` is the data to which it was fitted, which gamma="scale" depends on. Call this only if
    `has_known_kernel(fitted)` is true.
    """
    if _declares_kernel(fitted):
        if len(inspect.signature(fitted.kernel).parameters) == 2:
            return fitted.kernel
        return family_kernel(fitted.kernel, fitted.gamma)
    if isinstance(fitted, FeatureTransformer):
        return family_kernel(family_of(fitted).kernel, fitted.gamma_)
    make = next(make for kind, make in _OF_SAMPLERS.items() if isinstance(fitted, kind))
    return make(fitted, x_train)


def _declares_kernel(transformer: Any) -> bool:
    # On the class, since `Nystroem` and others have a parameter of that name.
    return callable(getattr(type(transformer), "kernel", None))


def _of_rbf_sampler(sampler: Any, x_train: Array) -> Kernel:
    gamma = sampler.gamma
    if gamma == "scale":
        gamma = 1 / ((x_train.shape[1] * x_train.var(dtype=float)) or 1)
    return partial(gaussian_kernel, gamma=gamma)


def _of_nystroem(sampler: Any, x_train: Array) -> Kernel:
    named = {name: getattr(sampler, name) for name in ("gamma", "coef0", "degree")}
    given = {name: value for name, value in named.items() if value is not None}
    parameters = (sampler.kernel_params or {}) | given
    return partial(pairwise_kernels, metric=sampler.kernel, filter_params=True, **parameters)


def _of_count_sketch(sampler: Any, x_train: Array) -> Kernel:
    parameters = {name: getattr(sampler, name) for name in ("gamma", "coef0", "degree")}
    return partial(polynomial_kernel, **parameters)


def _of_skewed_chi2(sampler: Any, x_train: Array) -> Kernel:
    """Return the exact kernel that scikit-learn's `SkewedChi2Sampler` approximates.

    It is the product over the columns of 2 √(x + c) √(y + c) / (x + y + 2c), where c is the
    sampler's `skewedness`. `x_train` is not used.
    """

    def kernel(x: Array, y: Array) -> Array:
        product = np.ones((len(x), len(y)))
        for a, b in zip(x.T + sampler.skewedness, y.T + sampler.skewedness, strict=True):
            product *= 2 * np.sqrt(np.outer(a, b)) / np.add.outer(a, b)
        return product

    return kernel


_OF_SAMPLERS: dict[type, Callable[[Any, Array], Kernel]] = {
    samplers.RBFSampler: _of_rbf_sampler,
    samplers.Nystroem: _of_nystroem,
    samplers.PolynomialCountSketch: _of_count_sketch,
    samplers.SkewedChi2Sampler: _of_skewed_chi2,
}
