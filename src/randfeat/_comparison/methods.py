"""What a comparison needs from a feature map, and the maps that a family of features gives.

`gamma` is scikit-learn's bandwidth here, which is half the paper's γ, and a family's features have
the scale √(2/N). So the settings that a comparison chooses carry over to `RandomFeatures` and
`Ridge`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from randfeat._comparison.rows import ComparedRows
from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily, SearchRange
from randfeat._core.features import bandwidth_factors, draw_inner
from randfeat._errors import InputError
from randfeat._validation.scaling import median_filled

#: A value for each hyperparameter of a map: one point of its grid.
Setting: TypeAlias = dict[str, Any]
#: A function from rows to their features.
Transform: TypeAlias = Callable[[Array], Any]
#: A function from a setting to the training rows' features, and to the map for other rows.
Fit: TypeAlias = Callable[[Setting], tuple[Any, Transform]]
#: A function from two matrices of rows to the kernel value of each pair.
Kernel: TypeAlias = Callable[[Array, Array], Any]
#: A repeat's training and test rows.
TrainAndTest: TypeAlias = tuple[ComparedRows, ComparedRows]

#: The default bandwidths are the typical one times 4^k, for each k within these limits. They are
#: climbed from the middle, so a wide range costs nothing where it is not needed.
DEFAULT_GRID = SearchRange(first=(0, 1, -1), strides=(1,), limits=(-6, 6))
_GRID_FACTOR = 4.0


class FittedMap(NamedTuple):
    """A map after its fit, and the kernel that its inner products estimate, if that is known."""

    transform: Transform
    kernel: Kernel | None


@dataclass(frozen=True)
class Method:
    """A named feature map to be compared, with the grid of hyperparameters to tune it over."""

    name: str
    #: The family whose typical bandwidth is the middle of the default grid.
    family: FeatureFamily | None = None
    #: The settings to try. None stands for the default grid of bandwidths.
    grid: tuple[Setting, ...] | None = None
    #: The name of the bandwidth in a setting, or None if the map has no bandwidth.
    bandwidth_name: str | None = "gamma"
    #: Whether its features depend on the targets, so that tuning must fit it without some rows.
    learns_from_y: bool = False
    #: Whether another seed gives other features.
    is_renewed: bool = True
    is_built_in: bool = False

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        """Draw at most `size` random features, and return a function that applies them.

        That function takes a dict of hyperparameters. It returns the feature matrix of `train`, and
        a function that maps other rows to their features. Every call uses the same `seed`, so that
        tuning compares hyperparameters and not random draws.
        """
        raise NotImplementedError

    def fitted(self, train: ComparedRows, size: int, seed: int, setting: Setting) -> FittedMap:
        """Fit a map of `size` features to `train`, with the hyperparameters in `setting`.

        The result holds a function from rows to features, and the exact kernel if that is known.
        Unlike `draw`, this does not compute the features of the training rows.
        """
        raise NotImplementedError

    def probed(self, scaled: TrainAndTest, unscaled: TrainAndTest, size: int) -> "Method":
        """Return this method with a record of whether its features depend on y and on the seed.

        A subclass may find that out by trial fits with `size` features. `scaled` and `unscaled` are
        one (train, test) split after and before scaling. This base class returns itself unchanged.
        """
        return self

    @property
    def takes_missing(self) -> bool:
        return False

    @property
    def has_kernel(self) -> bool:
        """Whether the kernel that the features estimate is known."""
        return False

    def default_setting(self, train: ComparedRows, place: int = 0) -> Setting:
        """Return the hyperparameters at position `place` of the default grid of kernel bandwidths.

        The bandwidth is 4^`place` times a typical value derived from the column variances of
        `train`.
        """
        assert self.family is not None and self.bandwidth_name is not None
        deviations = np.sqrt(train.columns.variance)
        typical = self.family._typical_gamma(deviations) / 2 if deviations.any() else 1.0
        return {self.bandwidth_name: float(typical * _GRID_FACTOR**place)}

    def all_settings(self, train: ComparedRows) -> list[Setting]:
        """List the hyperparameter settings that tuning may choose from, each as a dict.

        They are the method's own grid if it has one, and otherwise 13 kernel bandwidths, a factor
        of 4 apart, around a value that suits the column variances of `train`.
        """
        if self.grid is not None:
            return list(self.grid)
        low, high = DEFAULT_GRID.limits
        return [self.default_setting(train, place) for place in range(low, high + 1)]


class FamilyMethod(Method):
    """A compared feature map of the form activation(x·w + b), with random w and b.

    Its `FeatureFamily`, such as ReLU or Fourier, gives the activation and the distribution of w and
    b.
    """

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        project, activate = self._parts(train, size, seed)
        projected = project(train.x)  # the costly product is the same at every bandwidth
        return lambda setting: (
            activate(projected, setting),
            lambda x: activate(project(x), setting),
        )

    def fitted(self, train: ComparedRows, size: int, seed: int, setting: Setting) -> FittedMap:
        project, activate = self._parts(train, size, seed)
        kernel = self.kernel(train, setting) if self.has_kernel else None
        return FittedMap(lambda x: activate(project(x), setting), kernel)

    @property
    def has_kernel(self) -> bool:
        return declares_kernel(self.family)

    def kernel(self, train: ComparedRows, setting: Setting) -> Kernel:
        """Return the exact kernel that the random features approximate, at `setting["gamma"]`.

        Like the features, the kernel first centres any column whose mean in `train` is over 10,000
        standard deviations from zero, as a time stamp's can be.
        """
        assert self.family is not None
        offsets, _ = train.columns.scaler("none")
        kernel = family_kernel(self.family.kernel, setting["gamma"])
        return lambda x, y: kernel(x - offsets, y - offsets)

    def _parts(
        self, train: ComparedRows, size: int, seed: int
    ) -> tuple[Callable[[Array], Array], Callable[[Array, Setting], Array]]:
        """Draw the weights of `size` random features, and return the map as two functions.

        `project(x)` multiplies rows by the random weights. `activate(projected, setting)` then
        applies the bandwidth `setting["gamma"]`, the biases and the activation. So tuning can reuse
        one matrix product for every bandwidth.
        """
        family = self.family
        assert family is not None
        inner = draw_inner(family, np.random.default_rng(seed), train.x.shape[1], size)
        weights, biases = (part.astype(np.float32) for part in inner)
        offsets, _ = train.columns.scaler("none")

        def project(x: Array) -> Array:
            return (x - offsets if offsets.any() else x).astype(np.float32, copy=False) @ weights

        def activate(projected: Array, setting: Setting) -> Array:
            stretch, shift = bandwidth_factors(family, 2 * setting["gamma"])
            z = stretch * projected
            z += shift * biases
            return (2 / size) ** 0.5 * family._numpy_activation(z)

        return project, activate


class Columnwise(Method):
    """The columns themselves as features, which makes ridge regression a linear model.

    A missing value takes its column's median in the training rows.
    """

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        def transform(x: Array) -> Array:
            if not np.isnan(x).any():
                return x
            return median_filled(np.vstack([train.x, x]), slice(len(train)))[0][len(train) :]

        return lambda setting: (train.filled, transform)


def declares_kernel(family: FeatureFamily | None) -> bool:
    kernel = getattr(type(family), "kernel", None)
    return callable(kernel) and kernel is not FeatureFamily.kernel


def family_kernel(kernel: Callable[..., Array], gamma: float) -> Kernel:
    """Wrap a `FeatureFamily`'s `kernel(x, y, γ)` as a function k(x, y) at a fixed bandwidth.

    `gamma` is in scikit-learn's convention, so γ = 2 · `gamma`. The kernel is also doubled, since a
    comparison scales its N features by √(2/N), whereas the family's kernel assumes 1/√N.
    """
    return lambda x, y: 2 * np.asarray(kernel(x, y, 2 * gamma))


def kernel_matrix(kernel: Kernel, x: Array, y: Array) -> Array:
    """The kernel's value for each row of x and each row of y, which must be real and finite."""
    matrix = np.asarray(kernel(x, y))
    if np.iscomplexobj(matrix):
        raise InputError("its kernel gave complex numbers: return their real parts")
    if matrix.shape != (len(x), len(y)) or not np.isfinite(matrix).all():
        raise InputError(
            "its kernel must give one finite number for each pair of rows: kernel(x, y) must "
            "return an array of shape (len(x), len(y)) without NaN or infinity"
        )
    return matrix.astype(float, copy=False)


def checked_features(features: Any, n_rows: int, most: int) -> Array:
    """Check the output of a feature map, and return it as a dense array of floats.

    An `InputError` is raised unless it is real and finite, with `n_rows` rows and between 1 and
    `most` columns.
    """
    matrix = np.asarray(features.toarray() if sparse.issparse(features) else features)
    if np.iscomplexobj(matrix):
        raise InputError(
            "it gave complex features: return their real and imaginary parts as separate columns"
        )
    if matrix.dtype != np.float32:
        matrix = matrix.astype(float, copy=False)
    if matrix.ndim != 2 or len(matrix) != n_rows or not 0 < matrix.shape[1] <= most:
        raise InputError(
            f"it gave an array of shape {matrix.shape} for {n_rows} rows and n_components={most}: "
            "it must keep the rows, and give at most n_components features"
        )
    if not np.isfinite(matrix).all():
        raise InputError(
            "the feature map gave features that are not finite (NaN or infinity). Check it for "
            "overflow or division by zero, and check X for missing values"
        )
    return matrix


def settings_text(settings: Mapping[str, Any]) -> str:
    """Hyperparameters as text for a CSV table, as in "gamma=0.25 ridge_alpha=0.001"."""
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in settings.items()
    )
