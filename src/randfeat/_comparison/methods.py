"""What a comparison asks of a method, and the methods that a family of features gives.

`gamma` is scikit-learn's here, half the paper's γ, and a family's features have the scale √(2/N).
So the settings that a comparison chooses carry over to `RandomFeatures` and `Ridge`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import linalg, sparse

from randfeat._comparison.samples import ComparedRows
from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily
from randfeat._core.features import bandwidth_factors, draw_inner
from randfeat._errors import InputError

#: One point of a grid.
Setting: TypeAlias = dict[str, Any]
#: Rows → their features.
Transform: TypeAlias = Callable[[Array], Any]
#: A setting → the training rows' features, and the map for other rows.
Fit: TypeAlias = Callable[[Setting], tuple[Any, Transform]]

#: A repeat's training and test rows.
Parts: TypeAlias = tuple[ComparedRows, ComparedRows]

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
    #: Whether its features depend on the targets, so that tuning must fit it without some rows.
    learns_from_y: bool = False
    #: Whether another seed gives other features.
    is_renewed: bool = True

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        """One draw of `size` features, which all settings share."""
        raise NotImplementedError

    def tried_on(self, scaled: Parts, unscaled: Parts, size: int) -> "Method":
        """This method, with the habits that a few fits show on one repeat's rows."""
        return self

    @property
    def takes_missing(self) -> bool:
        return False

    def candidates(self, train: ComparedRows) -> list[Setting]:
        if self.grid is not None:
            return list(self.grid)
        assert self.family is not None
        deviations = np.sqrt(train.columns.variance)
        typical = self.family._typical_gamma(deviations) / 2 if deviations.any() else 1.0
        return [{"gamma": float(gamma)} for gamma in typical * _BANDWIDTHS]

    @property
    def has_kernel(self) -> bool:
        kernel = getattr(type(self.family), "kernel", None)
        return callable(kernel) and kernel is not FeatureFamily.kernel

    def kernel(self, x: Array, y: Array, setting: Setting) -> Array:
        """The limit of the features' inner products."""
        declared = self._declared_kernel(x, y, setting)
        if np.iscomplexobj(declared):
            raise InputError("its kernel gave complex numbers: return their real parts")
        kernel = np.asarray(declared, dtype=float)
        if kernel.shape != (len(x), len(y)) or not np.isfinite(kernel).all():
            raise InputError("its kernel must give one finite number for each pair of rows")
        return kernel

    def _declared_kernel(self, x: Array, y: Array, setting: Setting) -> Array:
        assert self.family is not None
        return in_our_units(self.family.kernel, x, y, setting["gamma"])


def in_our_units(kernel: Callable[..., Array], x: Array, y: Array, gamma: float) -> Array:
    """A kernel that is written as a family's, at scikit-learn's gamma and the scale √(2/N)."""
    return 2 * np.asarray(kernel(x, y, 2 * gamma))


class Drawn(Method):
    """Random features of a family."""

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        family = self.family
        assert family is not None
        inner = draw_inner(family, np.random.default_rng(seed), train.x.shape[1], size)
        weights, biases = (part.astype(np.float32) for part in inner)
        offsets, _ = train.columns.scaler("none")

        def project(x: Array) -> Array:
            return (x - offsets if offsets.any() else x).astype(np.float32, copy=False) @ weights

        projected = project(train.x)

        def fit(setting: Setting) -> tuple[Any, Transform]:
            stretch, shift = bandwidth_factors(family, 2 * setting["gamma"])

            def activate(products: Array) -> Array:
                z = stretch * products
                z += shift * biases
                return (2 / size) ** 0.5 * family._numpy_activation(z)

            return activate(projected), lambda x: activate(project(x))

        return fit


class ExactKernel(Method):
    """The kernel machine that a family's features approach. It has no size and no randomness.

    Its features are the pivoted Cholesky factor of the training rows' kernel matrix, so ridge
    regression on them is kernel ridge regression.
    """

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        def fit(setting: Setting) -> tuple[Any, Transform]:
            packed, pivots, rank, _ = linalg.lapack.dpstrf(
                self.kernel(train.x, train.x, setting), lower=True
            )
            factor, order = np.tril(packed[:, :rank]), pivots - 1

            def transform(x: Array) -> Array:
                products = self.kernel(train.x[order[:rank]], x, setting)
                return linalg.solve_triangular(factor[:rank], products, lower=True).T

            return factor[np.argsort(order)], transform

        return fit


def checked_features(features: Any, n_rows: int, width: int | None) -> Array:
    """A method's output as an array, if it has that shape and is finite."""
    matrix = np.asarray(features.toarray() if sparse.issparse(features) else features)
    if np.iscomplexobj(matrix):
        raise InputError(
            "it gave complex features: return their real and imaginary parts as separate columns"
        )
    if matrix.dtype != np.float32:
        matrix = matrix.astype(float, copy=False)
    if width is not None and matrix.shape != (n_rows, width):
        raise InputError(
            f"it gave an array of shape {matrix.shape} for {n_rows} rows and n_components={width}"
        )
    if not np.isfinite(matrix).all():
        raise InputError("it gave features that are not finite")
    return matrix


def settings_text(settings: Mapping[str, Any]) -> str:
    """Settings for a cell of a CSV table, as in "gamma=0.25 ridge_alpha=0.001"."""
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in settings.items()
    )
