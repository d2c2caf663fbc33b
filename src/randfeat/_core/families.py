"""Families of random features. All that is particular to a family is in its class.

γ is the paper's bandwidth throughout. The kernels given are the limits of φ(x)·φ(x′) for N
features of scale 1/√N.
"""

import functools
import math
from typing import ClassVar, NamedTuple

import numpy as np

from randfeat._core.backend import Array, Tensor, tf, using_tensorflow


class SearchRange(NamedTuple):
    """How the estimators look for a bandwidth, as k in (the natural bandwidth) · 2^k."""

    #: The search starts from the best of these.
    first: tuple[int, ...]
    #: Then k moves by each of these strides for as long as that helps.
    strides: tuple[int, ...]
    limits: tuple[int, int]


class FeatureFamily:
    """A kind of random feature, x ↦ activation(√γ x·w + b), with a law for (w, b).

    Subclass it and write `draw` and `activation`. Override `bandwidth` if γ should enter in
    another way. An instance can be the `features` of any estimator of this package.

    Attributes
    ----------
    label : str
        The name in tables and figures. It defaults to the class's name.

    Examples
    --------
    >>> import tensorflow as tf
    >>> from randfeat import FeatureFamily, RandomFeatures
    >>> class Tanh(FeatureFamily):
    ...     label = "tanh"
    ...
    ...     def draw(self, rng, n_inputs, n_features):
    ...         return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)
    ...
    ...     def activation(self, z):
    ...         return tf.tanh(z)
    >>> RandomFeatures(Tanh(), 50).fit_transform([[0, 1], [2, 3]]).shape
    (2, 50)
    """

    label: str

    # Wide, to cross the plateau where the features are too smooth to see any pattern.
    _search: ClassVar = SearchRange(first=(-4, -2, 0, 2, 4, 6), strides=(2, 1), limits=(-10, 16))
    #: Whether the estimators take `leak` with this family.
    _accepts_leak: ClassVar = False

    def __init_subclass__(cls) -> None:
        cls.label = vars(cls).get("label", cls.__name__)
        if "activation" in vars(cls):  # a parent's other forms of it no longer apply
            for form in {"_compiled_activation", "_numpy_activation"} - set(vars(cls)):
                setattr(cls, form, getattr(FeatureFamily, form))

    def __repr__(self) -> str:
        state = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({state})"

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        """Return the inner weights W (n_inputs, n_features) and the biases b (n_features,)."""
        raise NotImplementedError("it has no method draw")

    def activation(self, z: Tensor) -> Tensor:
        """Apply the activation to each entry of z, with TensorFlow's operations."""
        raise NotImplementedError("it has no method activation")

    def bandwidth(self, gamma: float) -> tuple[float, float]:
        """Return the factors of x·W and of b at the bandwidth γ."""
        return gamma**0.5, 1.0

    def _compiled_activation(self, z: Tensor) -> Tensor:
        """The same function, in the form that XLA compiles best."""
        return self.activation(z)

    def _numpy_activation(self, z: Array) -> Array:
        """The same function of an array, which it may overwrite. Predictions use this form.

        The built-in families write it in NumPy, so that they predict without TensorFlow.
        """
        with using_tensorflow():
            return np.asarray(self.activation(tf.constant(z)), z.dtype)

    def _with_leak(self, leak: float) -> "FeatureFamily":
        """This family with that slope below zero, if it has such a slope."""
        return self


class PairFamily(FeatureFamily):
    """A family whose features can also be drawn so that each tells a pair of rows apart."""

    #: Whether γ still matters to such a feature.
    pairs_have_bandwidth: ClassVar[bool]

    def draw_between(
        self, rng: np.random.Generator, directions: Array, points: Array
    ) -> tuple[Array, Array]:
        """Return W (d, N) and b (N,), given each pair's unit direction and a point between them."""
        raise NotImplementedError


class ReLU(PairFamily):
    """Random ReLU features, the paper's method. Its equation 3 is

        x ↦ σ(θ₁…θ_d · x + θ_{d+1}/γ),    σ(z) = max(0, z),

    with θ = (w, b) uniform on the unit sphere in d + 1 dimensions. Since σ(cz) = cσ(z) for c > 0,
    dividing the bias is the same, up to a factor, as stretching x.

    We compute σ(w·x + b/√γ), as the authors' code does. Their results, their chosen bandwidths
    and Figure 1's axis all come from that form, and in it γ stretches x by √γ, just as for Fourier
    features. Equation 3's γ is the square root of ours, so both forms give the same features.

    The kernel is the arc-cosine kernel of degree 1, ‖u‖‖u′‖ (sin α + (π − α) cos α) / (2π(d + 1)),
    where u = (x, 1/√γ) and α is the angle between u and u′.

    `leak` is the slope below zero: 0.1 gives a leaky ReLU, −1 the absolute value and 1 a line.
    """

    label = "ReLU"
    pairs_have_bandwidth = False
    # Beyond these limits the features are all linear, or all bend at the centre.
    _search = SearchRange(first=(0,), strides=(3,), limits=(-6, 6))
    _accepts_leak = True

    def __init__(self, leak: float = 0.0) -> None:
        self.leak = leak

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        return _on_sphere(rng, n_inputs, n_features)

    def activation(self, z: Tensor) -> Tensor:
        return tf.nn.leaky_relu(z, self.leak) if self.leak else tf.nn.relu(z)

    def _numpy_activation(self, z: Array) -> Array:
        return np.maximum(z, self.leak * z if self.leak else 0, out=z)  # since leak ≤ 1

    def bandwidth(self, gamma: float) -> tuple[float, float]:
        return 1.0, 1 / gamma**0.5

    def draw_between(
        self, rng: np.random.Generator, directions: Array, points: Array
    ) -> tuple[Array, Array]:
        """Each feature bends at its point."""
        return directions.T, -np.sum(directions * points, axis=1)

    def _with_leak(self, leak: float) -> "ReLU":
        return relu(float(leak))


class _Cosine(FeatureFamily):
    """cos(√γ w·x + b), with b uniform on [0, π). The law of w decides the kernel."""

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        return self.frequencies(rng, n_inputs, n_features), rng.uniform(0, np.pi, n_features)

    def activation(self, z: Tensor) -> Tensor:
        return tf.cos(z)

    def _numpy_activation(self, z: Array) -> Array:
        return np.cos(z, out=z)

    def _compiled_activation(self, z: Tensor) -> Tensor:
        """cos z by a series, as exact as z itself is in float32.

        XLA computes `tf.cos` one number at a time, which takes longer than a whole step of SGD.
        This it turns into vector instructions, fused with whatever comes before and after.
        """
        turns = z / math.tau
        # The angle lies within ±π/2, and its sine is cos z.
        angle = math.tau * (0.25 - tf.abs(turns - tf.round(turns)))
        square, series = angle * angle, 0.0
        for power in range(11, 0, -2):
            series = 1 / math.factorial(power) - square * series
        return angle * series


class Fourier(_Cosine, PairFamily):
    """Random Fourier features (Rahimi and Recht, 2007), with which the paper compares ReLU's.

    x ↦ cos(√γ w·x + b), with w standard normal. The kernel is ½ exp(−γ‖x − x′‖²/2).
    """

    label = "Fourier"
    pairs_have_bandwidth = True
    _accepts_leak = True  # and ignores it, so that one grid of arguments serves it and ReLU

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        return rng.standard_normal((n_inputs, n_features))

    def draw_between(
        self, rng: np.random.Generator, directions: Array, points: Array
    ) -> tuple[Array, Array]:
        """Each cosine runs along its pair, at the frequency of a normal draw."""
        count, n_inputs = directions.shape
        lengths = np.sqrt(rng.chisquare(n_inputs, (count, 1)))
        return (directions * lengths).T, rng.uniform(0, np.pi, (count,))


class Orthogonal(_Cosine):
    """Orthogonal random features (Yu et al., 2016).

    These are Fourier features whose frequencies are at right angles within each block of d. Each
    alone is still standard normal, so the kernel is ½ exp(−γ‖x − x′‖²/2) too.
    """

    label = "orthogonal"

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        width = min(n_inputs, n_features)
        q, r = np.linalg.qr(rng.standard_normal((math.ceil(n_features / width), n_inputs, width)))
        frames = q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]  # or they are not uniform
        lengths = np.sqrt(rng.chisquare(n_inputs, n_features))
        return np.hstack(list(frames))[:, :n_features] * lengths


class Laplace(_Cosine):
    """Fourier features with Cauchy frequencies. The kernel is ½ exp(−√γ ‖x − x′‖₁)."""

    label = "Laplace"
    # Over many columns the 1-norm is much the larger, so useful bandwidths are smaller.
    _search = SearchRange(first=(-12, -9, -6, -3, 0, 3), strides=(2, 1), limits=(-20, 16))

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        return rng.standard_cauchy((n_inputs, n_features))


class Step(FeatureFamily):
    """x ↦ 1 if √γ w·x + b > 0 and else 0, with (w, b) uniform on the unit sphere.

    The kernel is the arc-cosine kernel of degree 0 (Cho and Saul, 2009), (π − α)/(2π), where α is
    the angle between (√γ x, 1) and (√γ x′, 1).
    """

    label = "step"
    _search = ReLU._search

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        return _on_sphere(rng, n_inputs, n_features)

    def activation(self, z: Tensor) -> Tensor:
        return tf.cast(z > 0, z.dtype)

    def _numpy_activation(self, z: Array) -> Array:
        return np.heaviside(z, 0, out=z)


def _on_sphere(rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
    nodes = rng.standard_normal((n_inputs + 1, n_features))
    nodes /= np.linalg.norm(nodes, axis=0)
    return nodes[:-1], nodes[-1]


@functools.cache
def relu(leak: float) -> ReLU:
    """One object for each leak, since TensorFlow traces a function anew for each object."""
    return ReLU(leak)


#: The built-in families, by the names that the config, the estimators and the command line take.
FAMILIES: dict[str, FeatureFamily] = {
    "fourier": Fourier(),
    "relu": relu(0.0),
    "orthogonal": Orthogonal(),
    "laplace": Laplace(),
    "step": Step(),
}


def built_in_name(family: FeatureFamily) -> str | None:
    """The family's name in `FAMILIES`, or None if it is a user's."""
    return next((name for name, known in FAMILIES.items() if type(known) is type(family)), None)
