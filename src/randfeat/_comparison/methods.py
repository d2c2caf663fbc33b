"""What can be compared: a family of features, a scikit-learn transformer, or an exact kernel.

`gamma` is scikit-learn's here, half the paper's γ, and a family's features have the scale √(2/N).
So the settings that a comparison chooses carry over to `RandomFeatures` and `Ridge`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import linalg, sparse
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import ParameterGrid

from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array, scalar
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._core.features import draw_features
from randfeat._core.plugins import check_family
from randfeat._errors import InputError, blamed_on
from randfeat._validation.scaling import scaler_of

#: One point of a grid.
Setting: TypeAlias = dict[str, Any]
#: Rows → their features.
Transform: TypeAlias = Callable[[Array], Any]
#: A setting → the training rows' features, and the map for other rows.
Fit: TypeAlias = Callable[[Setting], tuple[Any, Transform]]

#: The default bandwidths, as multiples of the one that is typical of the training rows.
_BANDWIDTHS = 4.0 ** np.arange(-4, 5)


@dataclass(frozen=True)
class Method:
    """A feature map under a name, with the settings among which its tuning chooses."""

    name: str
    #: The family of a method that draws from one, or that approximates its kernel.
    family: FeatureFamily | None = None
    #: None stands for bandwidths that suit the training rows.
    grid: tuple[Setting, ...] | None = None

    def draw(self, train: Sample, size: int, seed: int) -> Fit:
        """One draw of `size` features, which all settings share."""
        raise NotImplementedError

    def candidates(self, x: Array) -> list[Setting]:
        if self.grid is not None:
            return list(self.grid)
        return [{"gamma": float(gamma)} for gamma in self.typical_gamma(x) * _BANDWIDTHS]

    def typical_gamma(self, x: Array) -> float:
        assert self.family is not None
        deviations = x.std(axis=0, dtype=float)
        return self.family._typical_gamma(deviations) / 2 if deviations.any() else 1.0

    @property
    def has_kernel(self) -> bool:
        kernel = getattr(type(self.family), "kernel", None)
        return callable(kernel) and kernel is not FeatureFamily.kernel

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        """The limit of the features' inner products."""
        assert self.family is not None
        kernel = 2 * np.asarray(self.family.kernel(x, y, 2 * gamma), dtype=float)
        if kernel.shape != (len(x), len(y)) or not np.isfinite(kernel).all():
            raise InputError("its kernel must give one finite number for each pair of rows")
        return kernel


class Drawn(Method):
    """Random features of a family."""

    def draw(self, train: Sample, size: int, seed: int) -> Fit:
        assert self.family is not None
        drawn = draw_features(self.family, np.random.default_rng(seed), train.x.shape[1], size)
        drawn = drawn._replace(scale=scalar(np.sqrt(2 / size)))
        offsets, _ = scaler_of(train.x, "none")

        def rounded(x: Array) -> Array:
            return (x - offsets).astype(np.float32)

        projected = drawn.project(rounded(train.x))

        def fit(setting: Setting) -> tuple[Any, Transform]:
            features = drawn.at(2 * setting["gamma"])
            return features.activate(projected), lambda x: features(rounded(x))

        return fit


@dataclass(frozen=True)
class Transformed(Method):
    """The output of a scikit-learn transformer, or of a pipeline of them."""

    transformer: Any = None

    def draw(self, train: Sample, size: int, seed: int) -> Fit:
        def fit(setting: Setting) -> tuple[Any, Transform]:
            # The setting first, since it may replace a step of a pipeline.
            transformer = clone(self.transformer).set_params(**clone(setting, safe=False))
            transformer.set_params(**_size_and_seeds(transformer, size, seed))
            # On copies, since a transformer may work in place, and in float64 as most expect.
            x, y = train.x.astype(float), train.y.copy()
            if hasattr(transformer, "fit_transform"):
                features = transformer.fit_transform(x, y)
            else:
                features = transformer.fit(x, y).transform(train.x.astype(float))
            return features, lambda rows: transformer.transform(rows.astype(float))

        return fit


class Landmarks(Transformed):
    """scikit-learn's `Nystroem`. Once every training row is a landmark, further features are 0."""

    def draw(self, train: Sample, size: int, seed: int) -> Fit:
        fit_landmarks = super().draw(train, min(size, len(train)), seed)

        def padded(features: Array) -> Array:
            return np.pad(features, [(0, 0), (0, size - features.shape[1])])

        def fit(setting: Setting) -> tuple[Any, Transform]:
            features, transform = fit_landmarks(setting)
            return padded(features), lambda x: padded(transform(x))

        return fit


class ExactKernel(Method):
    """The kernel machine that a family's features approach. It has no size and no randomness.

    Its features are the pivoted Cholesky factor of the training rows' kernel matrix, so ridge
    regression on them is kernel ridge regression.
    """

    def draw(self, train: Sample, size: int, seed: int) -> Fit:
        def fit(setting: Setting) -> tuple[Any, Transform]:
            gamma = setting["gamma"]
            packed, pivots, rank, _ = linalg.lapack.dpstrf(
                self.kernel(train.x, train.x, gamma), lower=True
            )
            factor, order = np.tril(packed[:, :rank]), pivots - 1

            def transform(x: Array) -> Array:
                products = self.kernel(train.x[order[:rank]], x, gamma)
                return linalg.solve_triangular(factor[:rank], products, lower=True).T

            return factor[np.argsort(order)], transform

        return fit


def _size_and_seeds(transformer: Any, size: int, seed: int) -> dict[str, int]:
    """Every `random_state` gets a seed of its own. In a pipeline, the last size is the output's."""
    names = list(transformer.get_params())
    seeded = [name for name in names if name.rpartition("__")[2] == "random_state"]
    values = {name: (seed + number) % 2**32 for number, name in enumerate(seeded)}
    sized = [name for name in names if name.endswith("__n_components")]
    return values | dict.fromkeys(["n_components"] if "n_components" in names else sized[-1:], size)


def checked_features(features: Any, n_rows: int, width: int | None) -> Array:
    """A method's output as an array, if it has that shape and is finite."""
    matrix = np.asarray(features.toarray() if sparse.issparse(features) else features)
    if matrix.dtype != np.float32:
        matrix = matrix.astype(float, copy=False)
    if width is not None and matrix.shape != (n_rows, width):
        raise InputError(
            f"it gave an array of shape {matrix.shape} for {n_rows} rows and n_components={width}"
        )
    if not np.isfinite(matrix).all():
        raise InputError("it gave features that are not finite")
    return matrix


def as_method(name: str, given: Any) -> Method:
    """A built-in name, a family or a transformer, alone or in a pair with its grid."""
    with blamed_on(f"The method {name!r} cannot be used"):
        is_pair = isinstance(given, tuple | list) and len(given) == 2
        source, grid = (given[0], _points(given[1])) if is_pair else (given, None)
        if isinstance(source, str):
            if source == "nystroem":
                gaussian = FAMILIES["fourier"] if _sets_only_gamma(grid) else None
                return Landmarks(name, gaussian, grid, Nystroem())
            if source not in FAMILIES:
                raise InputError(f"{source!r} is not one of {', '.join(FAMILIES)}, nystroem")
            source = FAMILIES[source]
        if isinstance(source, type):
            raise InputError(f"give an instance, {source.__name__}(), and not the class")
        if isinstance(source, FeatureFamily):
            if not _sets_only_gamma(grid) or any(point["gamma"] <= 0 for point in grid or ()):
                raise InputError("a family's grid has only gamma, with positive values")
            check_family(source)
            return Drawn(name, source, grid)
        if not all(hasattr(source, needed) for needed in ("fit", "transform", "get_params")):
            raise InputError(
                "give a built-in name, a FeatureFamily, or a scikit-learn transformer, "
                f"not {type(source).__name__}"
            )
        for taken in _size_and_seeds(source, 0, 0):
            if any(taken in point for point in grid or ()):
                raise InputError(f"its grid cannot hold {taken}, which the comparison sets")
        return Transformed(name, None, grid or ({},), source)


def _points(grid: Mapping[str, Any] | list[Mapping[str, Any]]) -> tuple[Setting, ...] | None:
    """The points of a grid in `GridSearchCV`'s form. An empty one is as good as none."""
    points = tuple(ParameterGrid(grid))
    return points if any(points) else None


def _sets_only_gamma(grid: tuple[Setting, ...] | None) -> bool:
    return all(set(point) == {"gamma"} for point in grid or ())


def settings_text(settings: Mapping[str, Any]) -> str:
    """Settings for a cell of a CSV table, as in "gamma=0.25 ridge_alpha=0.001"."""
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in settings.items()
    )
