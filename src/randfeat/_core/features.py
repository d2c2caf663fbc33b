"""Random feature maps, φ(x) = scale · activation(stretch · x·W + shift · b).

γ is the paper's bandwidth throughout. To add a map, write a `Method` and list it in `METHODS`.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array, Tensor, scalar, tf

#: Features held at a time by whatever works in blocks: 8 MB, which stays in the CPU's cache.
_BLOCK_ENTRIES = 2**21


class Method(NamedTuple):
    """A family of random features."""

    label: str
    #: (generator, d, N) → inner weights (d, N) and biases (N,).
    draw: Callable[[np.random.Generator, int, int], tuple[Array, Array]]
    #: γ → the factors (stretch, shift) of x·W and of b.
    bandwidth: Callable[[float], tuple[float, float]]
    #: (pre-activations, leak) → features.
    activation: Callable[[Tensor, float], Tensor]
    #: The same function in another form, if XLA compiles `activation` badly.
    for_xla: Callable[[Tensor, float], Tensor] | None = None


def _draw_on_sphere(rng: np.random.Generator, d: int, n: int) -> tuple[Array, Array]:
    nodes = rng.standard_normal((d + 1, n))
    nodes /= np.linalg.norm(nodes, axis=0)
    return nodes[:-1], nodes[-1]


def _draw_waves(rng: np.random.Generator, d: int, n: int) -> tuple[Array, Array]:
    return rng.standard_normal((d, n)), rng.uniform(0, np.pi, n)


def _rectify(z: Tensor, leak: float) -> Tensor:
    return tf.nn.leaky_relu(z, leak) if leak else tf.nn.relu(z)


def _cosine_series(z: Tensor, _: float) -> Tensor:
    """cos z, as exact as z itself is in float32.

    XLA computes `tf.cos` one number at a time, which takes longer than a whole step of SGD.
    This it turns into vector instructions, fused with whatever comes before and after.
    """
    turns = z / math.tau
    angle = math.tau * (
        0.25 - tf.abs(turns - tf.round(turns))
    )  # within ±π/2, and its sine is cos z
    square, series = angle * angle, 0.0
    for power in range(11, 0, -2):
        series = 1 / math.factorial(power) - square * series
    return angle * series


METHODS = {
    # cos(√γ w·x + b), w standard normal and b uniform on [0, π). With a scale of 1/√N the
    # kernel is ½ exp(−γ‖x − x′‖²/2).
    "fourier": Method(
        "Fourier", _draw_waves, lambda g: (math.sqrt(g), 1), lambda z, _: tf.cos(z), _cosine_series
    ),
    # max(0, w·x + b/√γ), (w, b) uniform on the unit sphere: the arc-cosine kernel of degree 1.
    "relu": Method("ReLU", _draw_on_sphere, lambda g: (1, 1 / math.sqrt(g)), _rectify),
}


class FeatureMap(NamedTuple):
    """N drawn features. A tuple of arrays, so it can be passed to a traced function."""

    method: str
    weights: Tensor  # (d, N)
    biases: Tensor  # (N,)
    stretch: Tensor
    shift: Tensor
    scale: Tensor
    #: ReLU's slope below zero: 0.1 is a leaky ReLU, −1 the absolute value, 1 no bend at all.
    leak: float

    @property
    def size(self) -> int:
        return int(self.weights.shape[1])

    def at(self, gamma: float) -> "FeatureMap":
        """The same draw at another bandwidth."""
        stretch, shift = METHODS[self.method].bandwidth(gamma)
        return self._replace(stretch=scalar(stretch), shift=scalar(shift))

    def project(self, x: Tensor) -> Tensor:
        """x·W, the costly part, which is the same at every bandwidth."""
        return tf.matmul(x, self.weights)

    def activate(self, projected: Tensor, *, xla: bool = False) -> Tensor:
        """The features of rows already projected."""
        return self._finish(tf.multiply(self.stretch, projected), xla)

    def __call__(self, x: Tensor, *, xla: bool = False) -> Tensor:
        """The features (rows, N) of float32 rows (rows, d)."""
        # Stretching first leaves product, bias and ReLU adjacent, and TensorFlow fuses them.
        return self._finish(self.project(tf.multiply(self.stretch, x)), xla)

    def _finish(self, stretched: Tensor, xla: bool) -> Tensor:
        method = METHODS[self.method]
        activation = method.for_xla if xla and method.for_xla else method.activation
        z = tf.nn.bias_add(stretched, self.shift * self.biases)
        return tf.multiply(self.scale, activation(z, self.leak))

    def loaded(self) -> "FeatureMap":
        """This map with its weights in TensorFlow's memory, so that no call copies them again."""
        return self._replace(weights=tf.convert_to_tensor(self.weights))


def feature_map(
    method: str,
    weights: Array,
    biases: Array,
    *,
    gamma: float = 1.0,
    scale: float | None = None,
    leak: float = 0.0,
) -> FeatureMap:
    """The map with given inner weights. The scale defaults to the paper's 1/√N."""
    return FeatureMap(
        method,
        np.ascontiguousarray(weights, dtype=np.float32),
        np.ascontiguousarray(biases, dtype=np.float32),
        stretch=scalar(1),
        shift=scalar(1),
        scale=scalar(len(biases) ** -0.5 if scale is None else scale),
        leak=float(leak),
    ).at(gamma)


def draw_features(
    method: str,
    rng: np.random.Generator,
    n_inputs: int,
    n_features: int,
    *,
    gamma: float = 1.0,
    scale: float | None = None,
    leak: float = 0.0,
) -> FeatureMap:
    """A map drawn as in the paper."""
    weights, biases = METHODS[method].draw(rng, n_inputs, n_features)
    return feature_map(method, weights, biases, gamma=gamma, scale=scale, leak=leak)


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices of rows whose `width` features are few enough to compute at once."""
    step = max(256, _BLOCK_ENTRIES // width)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
