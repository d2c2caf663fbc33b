"""One draw of N features from a family: φ(x) = scale · activation(stretch · x·W + shift · b)."""

from typing import NamedTuple, Self

import numpy as np

from randfeat._core.backend import Array, Tensor, scalar, tf
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._errors import InputError, blamed_on


class _Fields(NamedTuple):
    family: FeatureFamily
    weights: Tensor  # W, (d, N)
    biases: Tensor  # b, (N,)
    #: The factors that the family derives from the bandwidth.
    stretch: Tensor
    shift: Tensor
    scale: Tensor


class FeatureMap(_Fields):
    """N drawn features. It is a tuple of arrays, so it can be passed to a traced function."""

    __slots__ = ()

    def __new__(cls, *fields: Tensor, **named: Tensor) -> Self:
        if len(fields) == 7:  # pickled estimators may hold a family's name first and a leak last
            name, *arrays, leak = fields
            fields = (FAMILIES[name]._with_leak(leak), *arrays)
        return super().__new__(cls, *fields, **named)

    def __call__(self, x: Tensor, *, xla: bool = False) -> Tensor:
        """Compute the features of `x`, with a row of N features for each row of inputs."""
        # Stretching first leaves product, bias and ReLU adjacent, and TensorFlow fuses them.
        return self._finish(self.project(tf.multiply(self.stretch, x)), xla)

    def project(self, x: Tensor) -> Tensor:
        """Compute x·W, the costly part of the features, which is the same at every bandwidth."""
        return tf.matmul(x, self.weights)

    def activate(self, projected: Tensor, *, xla: bool = False) -> Tensor:
        """Compute the features of some rows from their projections x·W."""
        return self._finish(tf.multiply(self.stretch, projected), xla)

    def _finish(self, stretched: Tensor, xla: bool) -> Tensor:
        activation = self.family._compiled_activation if xla else self.family.activation
        z = tf.nn.bias_add(stretched, self.shift * self.biases)
        return tf.multiply(self.scale, tf.cast(activation(z), z.dtype))

    @property
    def size(self) -> int:
        return int(self.weights.shape[1])

    def at(self, gamma: float) -> "FeatureMap":
        """The same random features at the bandwidth `gamma`, which is the paper's γ."""
        stretch, shift = bandwidth_factors(self.family, gamma)
        return self._replace(stretch=scalar(stretch), shift=scalar(shift))

    def loaded(self, dtype: type = np.float32) -> "FeatureMap":
        """Copy this map's arrays to TensorFlow once, so that later calls need not convert them."""
        return FeatureMap(self.family, *(tf.constant(np.asarray(a, dtype)) for a in self[1:]))


def feature_map(
    family: FeatureFamily, weights: Array, biases: Array, *, scale: float | None = None
) -> FeatureMap:
    """The map scale · activation(x·W + b). The scale defaults to the paper's 1/√N."""
    return FeatureMap(
        family,
        np.ascontiguousarray(weights, dtype=np.float32),
        np.ascontiguousarray(biases, dtype=np.float32),
        stretch=scalar(1),
        shift=scalar(1),
        scale=scalar(len(biases) ** -0.5 if scale is None else scale),
    )


def draw_features(
    family: FeatureFamily, rng: np.random.Generator, n_inputs: int, n_features: int
) -> FeatureMap:
    """Draw a feature map of the family as the paper does, at the bandwidth γ = 1."""
    return feature_map(family, *draw_inner(family, rng, n_inputs, n_features)).at(1.0)


def draw_inner(
    family: FeatureFamily, rng: np.random.Generator, n_inputs: int, n_features: int
) -> tuple[Array, Array]:
    """Draw the inner weights W and biases b from a family, and check their shapes and values."""
    with blamed_on(f"The family {type(family).__name__} cannot draw its features"):
        drawn = family.draw(rng, n_inputs, n_features)
        if any(map(np.iscomplexobj, drawn)):
            raise InputError("W and b must be real, not complex")
        weights, biases = (np.asarray(a, float) for a in drawn)
        if (weights.shape, biases.shape) != ((n_inputs, n_features), (n_features,)):
            raise InputError(
                f"W and b must have the shapes {(n_inputs, n_features)} and {(n_features,)}, "
                f"not {weights.shape} and {biases.shape}"
            )
        if not all(max(-a.min(), a.max()) < np.finfo(np.float32).max for a in (weights, biases)):
            raise InputError("W and b must be finite")
    return weights, biases


def bandwidth_factors(family: FeatureFamily, gamma: float) -> tuple[float, float]:
    """The two numbers by which the family multiplies x·W and b at the bandwidth `gamma`."""
    with blamed_on(f"The family {type(family).__name__} cannot apply the bandwidth {gamma:g}"):
        stretch, shift = family.bandwidth(gamma)
        return float(stretch), float(shift)
