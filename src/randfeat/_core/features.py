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
    """One random draw of features: the function x ↦ scale · activation(stretch · x·W + shift · b).

    `family` gives the activation, W and b are the random `weights` and `biases`, and the factors
    `stretch` and `shift` set the bandwidth. It is a tuple so that a `tf.function` can take it.
    """

    __slots__ = ()

    def __new__(cls, *fields: Tensor, **named: Tensor) -> Self:
        if len(fields) == 7:  # pickled estimators may hold a family's name first and a leak last
            name, *arrays, leak = fields
            fields = (FAMILIES[name]._with_leak(leak), *arrays)
        return super().__new__(cls, *fields, **named)

    def __call__(self, x: Tensor, *, xla: bool = False) -> Tensor:
        """Compute the matrix (rows, features) of random features for the input rows `x`.

        Pass `xla=True` inside code that XLA compiles, to use an activation that is faster there.
        """
        # Stretching first leaves product, bias and ReLU adjacent, and TensorFlow fuses them.
        return self._finish(self.project(tf.multiply(self.stretch, x)), xla)

    def project(self, x: Tensor) -> Tensor:
        """Multiply the input rows `x` by the random weight matrix W, and return x·W.

        This is the costly step in computing features, and its result can be reused at every
        bandwidth.
        """
        return tf.matmul(x, self.weights)

    def activate(self, projected: Tensor, *, xla: bool = False) -> Tensor:
        """Compute the features from `projected`, the product x·W of inputs and random weights.

        This applies the bandwidth, the biases, the activation function and the output scale. Pass
        `xla=True` inside code that XLA compiles, to use an activation that is faster there.
        """
        return self._finish(tf.multiply(self.stretch, projected), xla)

    def _finish(self, stretched: Tensor, xla: bool) -> Tensor:
        activation = self.family._compiled_activation if xla else self.family.activation
        z = tf.nn.bias_add(stretched, self.shift * self.biases)
        return tf.multiply(self.scale, tf.cast(activation(z), z.dtype))

    @property
    def size(self) -> int:
        return int(self.weights.shape[1])

    def at(self, gamma: float) -> "FeatureMap":
        """Return a feature map with the same random weights and biases, at the bandwidth `gamma`.

        `gamma` is the γ in cos(√γ x·w + b), which is twice scikit-learn's `gamma`.
        """
        stretch, shift = bandwidth_factors(self.family, gamma)
        return self._replace(stretch=scalar(stretch), shift=scalar(shift))

    def loaded(self, dtype: type = np.float32) -> "FeatureMap":
        """Copy this map's arrays to TensorFlow once, so that later calls need not convert them."""
        return FeatureMap(self.family, *(tf.constant(np.asarray(a, dtype)) for a in self[1:]))


def feature_map(
    family: FeatureFamily, weights: Array, biases: Array, *, scale: float | None = None
) -> FeatureMap:
    """Build the feature map x ↦ scale · activation(x·weights + biases), in float32.

    `family` gives the activation. `scale` defaults to 1/√N, where N is the number of features.
    """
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
    """Draw `n_features` random features of `family`, and return them as a feature map.

    The draw does not depend on any data. The map has the bandwidth γ = 1, and its outputs are
    scaled by 1/√n_features.
    """
    return feature_map(family, *draw_inner(family, rng, n_inputs, n_features)).at(1.0)


def draw_inner(
    family: FeatureFamily, rng: np.random.Generator, n_inputs: int, n_features: int
) -> tuple[Array, Array]:
    """Draw the inner weights W and biases b from a family, and check their shapes and values."""
    with blamed_on(f"The family {type(family).__name__} cannot draw its features"):
        drawn = family.draw(rng, n_inputs, n_features)
        if any(map(np.iscomplexobj, drawn)):
            raise InputError(
                "the weights W and biases b that its method draw returns must be real, not complex"
            )
        weights, biases = (np.asarray(a, float) for a in drawn)
        if (weights.shape, biases.shape) != ((n_inputs, n_features), (n_features,)):
            raise InputError(
                "the weights W and biases b that its method draw returns must have the shapes "
                f"{(n_inputs, n_features)} and {(n_features,)}, "
                f"not {weights.shape} and {biases.shape}"
            )
        if not all(max(-a.min(), a.max()) < np.finfo(np.float32).max for a in (weights, biases)):
            raise InputError(
                "the weights W and biases b that its method draw returns must be finite, but "
                "some are NaN, infinite or too large for float32"
            )
    return weights, biases


def bandwidth_factors(family: FeatureFamily, gamma: float) -> tuple[float, float]:
    """Return the factors (s, t) in activation(s · x·W + t · b) at the bandwidth `gamma`.

    They come from `family.bandwidth`. If that fails, an `InputError` names the family.
    """
    with blamed_on(f"The family {type(family).__name__} cannot apply the bandwidth {gamma:g}"):
        stretch, shift = family.bandwidth(gamma)
        return float(stretch), float(shift)
