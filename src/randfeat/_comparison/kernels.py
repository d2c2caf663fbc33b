"""`kernel_error`: how far the inner products of a map's features are from the exact kernel."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.utils import check_scalar

from randfeat._comparison.fits import probed, require_no_missing
from randfeat._comparison.inputs import as_matrix, as_methods, as_scaler, as_seed, as_sizes
from randfeat._comparison.methods import (
    FamilyMethod,
    Kernel,
    Method,
    Setting,
    checked_features,
    declares_kernel,
    kernel_matrix,
)
from randfeat._comparison.resampling import RepeatedSet, Resampling
from randfeat._comparison.rows import ComparedRows
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._errors import InputError, blamed_on
from randfeat._seeds import random_state

COLUMNS = ["method", "n_components", "repeat", "gamma", "frobenius", "spectral", "bias"]
#: A map is fitted to at most this many rows, which bounds the time of those that look at the data.
_FITTED_ROWS = 1500


def kernel_error(
    methods: Mapping[str, Any] | Sequence[str],
    X: Any,
    *,
    n_components: int | Sequence[int] = (8, 32, 128, 512),
    repeats: int = 10,
    rows: int = 500,
    gamma: float | None = None,
    kernel: str | FeatureFamily | Callable[[Array, Array], Array] | None = None,
    standardize: Any = True,
    random_state: Any = None,
) -> pd.DataFrame:
    """Measure the relative error ‖ΦΦᵀ − K‖ / ‖K‖ of feature maps Φ, where K is the exact kernel.

    Parameters
    ----------
    methods : dict, or list of built-in names
        As for `compare_features`. The kernels of the built-in maps, of this package's transformers
        and of scikit-learn's samplers are known. A family of your own declares its kernel as
        `kernel(x, y, gamma)`. A transformer of your own has a method `kernel(x, y)`, which is
        called after `fit` and gives the limit of its features' inner products.
    X : array-like of shape (n_samples, n_features)
    n_components : int or list of int, default=(8, 32, 128, 512)
    repeats : int, default=10
        Each has its own rows and draws.
    rows : int, default=500
        The size of K, but at most half of X. A map is fitted to other rows.
    gamma : float, default=None
        The bandwidth of every map that has one, in scikit-learn's convention. By default all maps
        of one kernel share the bandwidth that suits the columns' variances, except that a map with
        a grid of yours is taken at the middle of that grid.
    kernel : str, FeatureFamily or callable, default=None
        The kernel against which all maps are measured, in place of each one's own. It is a function
        of two matrices of scaled rows, or a family such as "fourier" for its kernel at each map's
        bandwidth.
    standardize : bool or transformer, default=True
        As for `compare_features`.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    DataFrame
        For each `method`, `n_components` and `repeat`: `gamma`, and the relative error of one draw
        in the `frobenius` and `spectral` norms. `bias` is the Frobenius error that averaging many
        draws would leave. It is estimated from all repeats together, net of the draws' variance.
        That estimate is noisy, so a bias below about half of `frobenius` may well be zero.

    Examples
    --------
    >>> from randfeat import kernel_error, load_dataset
    >>> X, _ = load_dataset("sine")
    >>> errors = kernel_error(["fourier"], X, n_components=[10, 1000], rows=50, random_state=0)
    >>> few, many = errors.groupby("n_components")["frobenius"].mean()
    >>> many < few / 5
    True
    """
    sizes, (x, names), compared = as_sizes(n_components), as_matrix(X), as_methods(methods)
    check_scalar(repeats, "repeats", Integral, min_val=1)
    if gamma is not None and not (isinstance(gamma, Real) and 0 < float(gamma) < np.inf):
        raise InputError(f"gamma must be a positive number, not {gamma!r}.")
    reference = FAMILIES.get(kernel) if isinstance(kernel, str) else kernel
    is_family = isinstance(reference, FeatureFamily) and declares_kernel(reference)
    if kernel is not None and not (is_family or callable(reference)):
        raise InputError(
            f"kernel must be a function k(x, y), or a family such as 'fourier', not {kernel!r}."
        )
    for method in compared:
        if kernel is None and not method.has_kernel:
            raise InputError(
                f"The kernel of the method {method.name!r} is not known. Give its class a method "
                "named kernel, or pass the kernel to measure it against, as in kernel='fourier'."
            )
    n_test = min(check_scalar(rows, "rows", Integral, min_val=2), len(x) // 2)
    size = min(len(x), _FITTED_ROWS + n_test)
    resampling = Resampling(
        repeats, as_seed(random_state), n_test / size, size, as_scaler(standardize)
    )
    repeated = resampling.of(ComparedRows(x, np.zeros(len(x)), 0, names=names)).held_in_memory()
    tables = [kernel_errors(each, repeated, sizes, n_test, gamma, reference) for each in compared]
    return pd.concat(tables, ignore_index=True)


def kernel_errors(
    method: Method,
    repeated: RepeatedSet,
    sizes: Sequence[int],
    n_rows: int,
    gamma: float | None = None,
    reference: FeatureFamily | Kernel | None = None,
) -> pd.DataFrame:
    """Measure how far one feature map's inner products ΦΦᵀ are from the exact kernel matrix.

    The result has the columns of `kernel_error`, and a row for each number of features in `sizes`
    and each train/test split in `repeated`. The map is fitted to the training rows and measured on
    the first `n_rows` test rows, since Nyström features are exact on the rows that they pick.
    `gamma` overrides the map's bandwidth, and `reference` overrides the kernel to compare with.

    The features are drawn twice. The two error matrices E₁ and E₂ are independent and have the same
    mean B, so ⟨E₁, E₂⟩ is an unbiased estimate of the squared bias ‖B‖².
    """
    found = []
    for repeat, (train, test) in enumerate(repeated.parts):
        require_no_missing(method, train, test)
        if repeat == 0:
            method = probed(method, repeated, train, test, min(sizes))
        with using_tensorflow(), blamed_on(f"The method {method.name!r} failed"):
            setting, x = _setting(method, train, gamma), test.x[:n_rows].astype(float)
            bandwidth = _bandwidth(method, setting)
            kernel = _reference_kernel(reference, train, bandwidth)
            for size in sizes:
                key = (repeated.seed, "kernel", method.name, size, repeat)
                seeds = random_state(*key), random_state(*key, "second draw")
                errors = []
                for seed in seeds:
                    fitted = method.fitted(train, size, seed, setting)
                    features = checked_features(fitted.transform(x), len(x), size).astype(float)
                    exact_kernel = kernel or fitted.kernel
                    assert exact_kernel is not None
                    exact = kernel_matrix(exact_kernel, x, x)
                    errors.append((features @ features.T - exact, exact))
                (first, exact), (second, _) = errors
                squared_bias = np.vdot(first, second) / np.vdot(exact, exact)
                norms = _norms(first) / _norms(exact)
                found.append((method.name, size, repeat, bandwidth, *norms, squared_bias))
    table = pd.DataFrame(found, columns=COLUMNS)
    squared = table.groupby("n_components")["bias"].transform("mean")
    return table.assign(bias=np.sqrt(squared.clip(lower=0)))


def _setting(method: Method, train: ComparedRows, gamma: float | None) -> Setting:
    """The hyperparameters at the middle of the method's grid, with `gamma` replaced if given."""
    settings = method.all_settings(train)
    middle = settings[len(settings) // 2]
    if gamma is None or method.bandwidth_name is None:
        return middle
    return middle | {method.bandwidth_name: gamma}


def _bandwidth(method: Method, setting: Setting) -> float:
    """Return the kernel bandwidth `gamma` that `method` uses with the hyperparameters `setting`.

    The result is NaN if the method has no `gamma`, or if its value is not a number.
    """
    transformer = getattr(method, "transformer", None)
    parameters = setting if transformer is None else transformer.get_params() | setting
    gamma = parameters.get(method.bandwidth_name or "")
    return float(gamma) if isinstance(gamma, Real) else np.nan


def _reference_kernel(
    reference: FeatureFamily | Kernel | None, train: ComparedRows, gamma: float
) -> Kernel | None:
    """Convert `reference`, the `kernel` argument of `kernel_error`, to a function k(x, y).

    A function or None is returned unchanged. A `FeatureFamily` gives its exact kernel at the
    bandwidth `gamma`. If `gamma` is NaN, a bandwidth is derived from the variances in `train`.
    """
    if not isinstance(reference, FeatureFamily):
        return reference
    family = FamilyMethod("", reference)
    return family.kernel(
        train, family.default_setting(train) if np.isnan(gamma) else {"gamma": gamma}
    )


def _norms(symmetric: Array) -> Array:
    """Return the Frobenius norm and the spectral norm of a symmetric matrix, in that order."""
    return np.array([np.linalg.norm(symmetric), np.abs(linalg.eigvalsh(symmetric)).max()])
