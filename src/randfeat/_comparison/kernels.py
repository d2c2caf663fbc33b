"""How far the inner products of a method's features are from the kernel that it declares."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.utils import check_scalar

from randfeat._comparison.bench import as_tried, require_no_missing
from randfeat._comparison.inputs import as_matrix, as_methods, as_seed, as_sizes
from randfeat._comparison.methods import Method, Setting, checked_features
from randfeat._comparison.resampling import Repeated, Resampling, as_scaler
from randfeat._comparison.samples import ComparedRows
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.families import built_in_name
from randfeat._errors import InputError, blamed_on
from randfeat._seeds import random_state

COLUMNS = ["method", "n_components", "repeat", "gamma", "frobenius", "spectral"]
#: A method is fitted to at most so many rows.
_FITTED_ROWS = 1500
#: A declared kernel is checked on so many rows, with about so many features in all its draws.
_CHECKED_ROWS, _CHECKED_FEATURES = 40, 2**14


def kernel_error(
    methods: Mapping[str, Any] | Sequence[str],
    X: Any,
    *,
    n_components: int | Sequence[int] = (8, 32, 128, 512),
    repeats: int = 10,
    rows: int = 500,
    standardize: Any = True,
    random_state: Any = None,
) -> pd.DataFrame:
    """Measure ‖ΦΦᵀ − K‖ / ‖K‖ for feature maps Φ that declare their kernel K.

    A kernel that the features do not approach is refused.

    Parameters
    ----------
    methods : dict, or list of built-in names
        As for `compare_features`. Each is taken at the middle point of its grid. A family declares
        its kernel as `kernel(x, y, gamma)`. A transformer has a method `kernel(x, y)`, which gives
        the limit of its features' inner products at its own parameters.
    X : array-like of shape (n_samples, n_features)
    n_components : int or list of int, default=(8, 32, 128, 512)
    repeats : int, default=10
        Each has its own rows and draws.
    rows : int, default=500
        The size of K, but at most half of X. A map is fitted to other rows.
    standardize : bool or transformer, default=True
        As for `compare_features`.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    DataFrame
        For each `method`, `n_components` and `repeat`: `gamma`, and the relative error in the
        `frobenius` and `spectral` norms.

    Examples
    --------
    >>> from randfeat import kernel_error, load_dataset
    >>> X, _ = load_dataset("sine")
    >>> errors = kernel_error(["fourier"], X, n_components=[10, 1000], rows=50, random_state=0)
    >>> few, many = errors.groupby("n_components")["frobenius"].mean()
    >>> many < few / 5
    True
    """
    sizes, (x, names) = as_sizes(n_components), as_matrix(X)
    check_scalar(repeats, "repeats", Integral, min_val=1)
    n_test = min(check_scalar(rows, "rows", Integral, min_val=2), len(x) // 2)
    size = min(len(x), _FITTED_ROWS + n_test)
    scaler = as_scaler(standardize)
    resampling = Resampling(repeats, as_seed(random_state), n_test / size, size, scaler)
    repeated = resampling.of(ComparedRows(x, np.zeros(len(x)), 0, names=names))
    repeated = repeated._replace(parts=list(repeated.parts))
    found: list[tuple[Any, ...]] = []
    for method in as_methods(methods):
        if not method.has_kernel:
            raise InputError(
                f"The method {method.name!r} has no method kernel: write one, or give a built-in "
                "family by its name."
            )
        found += kernel_errors(method, repeated, sizes, n_test)
    return pd.DataFrame(found, columns=COLUMNS)


def kernel_errors(
    method: Method, repeated: Repeated, sizes: Sequence[int], n_rows: int
) -> Iterator[tuple[Any, ...]]:
    """The rows of `COLUMNS`. K is that of test rows, since Nystroem is exact on those it picks."""
    for repeat, (train, test) in enumerate(repeated.parts):
        require_no_missing(method, train, test)
        if repeat == 0:
            method = as_tried(method, repeated, train, test, min(sizes))
            require_its_kernel(method, train, max(sizes))
        with using_tensorflow(), blamed_on(f"The method {method.name!r} failed"):
            setting, x = _middle_setting(method, train), test.x[:n_rows]
            gamma, exact = setting.get("gamma"), method.kernel(x, x, setting)
            gamma, whole = float(gamma) if isinstance(gamma, Real) else np.nan, _norms(exact)
            for size in sizes:
                seed = random_state(repeated.seed, "kernel", method.name, size, repeat)
                error = _products(method, setting, train, x, size, seed) - exact
                yield method.name, size, repeat, gamma, *(_norms(error) / whole)


def require_its_kernel(method: Method, train: ComparedRows, size: int) -> None:
    """Refuse a user's kernel from which the mean of many draws differs, however many features.

    It must differ by five standard errors at that size, and by no less than 0.7 times what it does
    at an eighth of that size. So a map may have a bias that falls with N, as Nystroem's does.
    """
    if method.family is not None and built_in_name(method.family):
        return
    x, n_draws = train.x[:_CHECKED_ROWS], int(np.clip(_CHECKED_FEATURES // size, 16, 128))
    with using_tensorflow(), blamed_on(f"The method {method.name!r} failed"):
        setting, train = _middle_setting(method, train), train[: max(_CHECKED_ROWS, 2 * size)]
        exact = method.kernel(x, x, setting)

        def bias_and_noise(size: int) -> tuple[float, float]:
            seeds = (random_state(0, "kernel check", size, draw) for draw in range(n_draws))
            errors = np.array(
                [_products(method, setting, train, x, size, s) - exact for s in seeds]
            )
            noise = errors.var(axis=0, ddof=1).sum() / n_draws
            return max(0, np.sum(errors.mean(axis=0) ** 2) - noise) ** 0.5, noise**0.5

        bias, noise = bias_and_noise(size)
        is_biased = bias > max(5 * noise, 1e-3 * np.linalg.norm(exact))
        if is_biased and bias > 0.7 * bias_and_noise(max(1, size // 8))[0]:
            raise InputError(
                f"its features do not approach its kernel: with {size} of them, the mean of "
                f"{n_draws} draws is {bias / np.linalg.norm(exact):.0%} away from it. "
                "kernel(x, y, gamma) is the mean of activation(z) · activation(z′) at the paper's γ"
                ", and a transformer's kernel(x, y) the limit of its features' inner products"
            )


def _middle_setting(method: Method, train: ComparedRows) -> Setting:
    settings = method.candidates(train)
    return settings[len(settings) // 2]


def _products(
    method: Method, setting: Setting, train: ComparedRows, x: Array, size: int, seed: int
) -> Array:
    """ΦΦᵀ of the rows x, for one draw."""
    _, transform = method.draw(train, size, seed)(setting)
    features = checked_features(transform(x), len(x), size).astype(float)
    return features @ features.T


def _norms(symmetric: Array) -> Array:
    return np.array([np.linalg.norm(symmetric), np.abs(linalg.eigvalsh(symmetric)).max()])
