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
    """The settings of a search for the kernel bandwidth, over the values base · 2^k for integer k.

    The base value comes from the variance of the inputs. The search starts at the best k in
    `first`, moves k by each step size in `strides` while the score improves, and keeps k within
    `limits`.
    """

    #: The search starts from the best of these.
    first: tuple[int, ...]
    #: Then k moves by each of these strides for as long as that helps.
    strides: tuple[int, ...]
    limits: tuple[int, int]


class FeatureFamily:
    """A kind of random feature, x ↦ activation(√γ x·w + b), with a law for (w, b).

    Subclass it and write `draw` and `activation`. Override `bandwidth` if γ should enter in
    another way, and write `kernel` if you know it. An instance can be the `features` of any
    estimator of this package, or a method of `compare_features`.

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
        """Draw random weights W and biases b for the features activation(x·W + b), using `rng`.

        A subclass must implement this. Return W, of shape (n_inputs, n_features), and b, of shape
        (n_features,), both for the bandwidth γ = 1.
        """
        raise NotImplementedError(
            "it has no method draw. A subclass of FeatureFamily must define "
            "draw(rng, n_inputs, n_features), which returns the random weights and biases."
        )

    def activation(self, z: Tensor) -> Tensor:
        """Apply the activation to each entry of z, with TensorFlow's operations."""
        raise NotImplementedError(
            "it has no method activation. A subclass of FeatureFamily must define activation(z), "
            "which applies its nonlinearity to each entry of a tensor."
        )

    def bandwidth(self, gamma: float) -> tuple[float, float]:
        """Return the factors (s, t) that give the features activation(s · x·W + t · b) a bandwidth.

        `gamma` is that bandwidth, γ. By default s = √γ and t = 1, so the inputs are multiplied by
        √γ.
        """
        return gamma**0.5, 1.0

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        """Return the exact kernel (n, m) of the rows x (n, d) and y (m, d) at the bandwidth γ.

        That is the mean of activation(z) · activation(z′) over all draws of (w, b), and so the
        limit of φ(x)·φ(y) for N features of scale 1/√N. Writing it is optional.
        """
        raise NotImplementedError(
            "it has no method kernel. Define kernel(x, y, gamma) in this subclass of "
            "FeatureFamily to give the exact kernel that its features approximate."
        )

    def _typical_gamma(self, deviations: Array) -> float:
        """Return a bandwidth γ that suits input columns with the standard deviations `deviations`.

        It is 1 / (the sum of their variances), at which √γ x·w varies by about 1 over the data if w
        is standard normal.
        """
        return float(1 / np.sum(deviations**2))

    def _compiled_activation(self, z: Tensor) -> Tensor:
        """Apply the activation function to `z`, in code that the XLA compiler will compile.

        By default this calls `activation`. A subclass may give an equivalent that compiles better.
        """
        return self.activation(z)

    def _numpy_activation(self, z: Array) -> Array:
        """Apply the activation function to the NumPy array `z`, which may be overwritten.

        Fitted models predict with this method. By default it calls `activation` through TensorFlow.
        The built-in families override it with NumPy code, so that they predict without TensorFlow.
        """
        with using_tensorflow():
            return np.asarray(self.activation(tf.constant(z)), z.dtype)

    def _with_leak(self, leak: float) -> "FeatureFamily":
        """Return this family of features with `leak` as its activation's slope for negative inputs.

        Only ReLU has such a slope, which makes it a leaky ReLU. Other families return themselves.
        """
        return self


class PairFamily(FeatureFamily):
    """A family of random features whose weights can also be built from pairs of training rows.

    Such a feature's weight vector points from one row of a pair to the other, so that the feature
    varies between the two. Subclasses implement this in `draw_between`.
    """

    #: Whether γ still matters to such a feature.
    pairs_have_bandwidth: ClassVar[bool]

    def draw_between(
        self, rng: np.random.Generator, directions: Array, points: Array
    ) -> tuple[Array, Array]:
        """Return weights W (inputs, features) and biases b, one feature for each pair of data rows.

        Row i of `directions` is the unit vector from one row of pair i towards the other, and row i
        of `points` is a point on the line segment between the two.
        """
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

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        lengths, angle = _lengths_and_angles(x, y, gamma)
        arc_cosine = (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi)
        # A leaky ReLU is (1 − leak) σ(z) + leak · z, and the line adds its own kernel.
        mixed = (1 - self.leak) ** 2 * arc_cosine + self.leak * np.cos(angle)
        return lengths * mixed / (np.shape(x)[1] + 1)

    def draw_between(
        self, rng: np.random.Generator, directions: Array, points: Array
    ) -> tuple[Array, Array]:
        """Return weights W and biases b of ReLU features, one for each pair of data rows.

        Feature i is max(0, directions[i] · (x − points[i])). Its weight is the unit vector from one
        row of the pair towards the other, and its kink passes through a point between the two.
        """
        return directions.T, -np.sum(directions * points, axis=1)

    def _with_leak(self, leak: float) -> "ReLU":
        return relu(float(leak))


class _Cosine(FeatureFamily):
    """The base class of random Fourier features, cos(√γ w·x + b) with b uniform on [0, π).

    γ is the bandwidth. A subclass chooses the distribution of the frequencies w, which decides the
    kernel that the features approximate.
    """

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        return self.frequencies(rng, n_inputs, n_features), rng.uniform(0, np.pi, n_features)

    def activation(self, z: Tensor) -> Tensor:
        return tf.cos(z)

    def _numpy_activation(self, z: Array) -> Array:
        return np.cos(z, out=z)

    def _compiled_activation(self, z: Tensor) -> Tensor:
        """Compute cos(z) by a Taylor polynomial, to about the precision of float32.

        The XLA compiler evaluates `tf.cos` one number at a time, which takes longer than a whole
        step of SGD. It compiles a polynomial to vector instructions, which are much faster.
        """
        turns = z / math.tau
        # The angle lies within ±π/2, and its sine is cos z.
        angle = math.tau * (0.25 - tf.abs(turns - tf.round(turns)))
        square, series = angle * angle, 0.0
        for power in range(11, 0, -2):
            series = 1 / math.factorial(power) - square * series
        return angle * series


class _Gaussian(_Cosine):
    """The base class of cosine features that approximate the Gaussian kernel ½ exp(−γ‖x − x′‖²/2).

    Subclasses differ in how they draw the frequency vectors: for example independently from the
    standard normal distribution, orthogonal to each other, or from a quasi-random sequence.
    """

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        return np.exp(-gamma / 2 * _squared_distances(x, y)) / 2


class Fourier(_Gaussian, PairFamily):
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
        """Return weights W and phases b of cosine features, one for each pair of data rows.

        Weight vector i points along `directions[i]`, the unit vector from one row of pair i towards
        the other, and has the length of a standard normal vector. The phases are uniform on [0, π),
        so `points` is not used.
        """
        count, n_inputs = directions.shape
        lengths = np.sqrt(rng.chisquare(n_inputs, (count, 1)))
        return (directions * lengths).T, rng.uniform(0, np.pi, (count,))


class CosineSine(_Gaussian):
    """Fourier features in pairs, a cosine and a sine of each of N/2 frequencies.

    They estimate the Gaussian kernel with less variance than N cosines do (Sutherland and
    Schneider, 2015). A pair's shared phase cancels in φ(x)·φ(x′), but keeps an odd N unbiased.
    """

    label = "cosine-sine"

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        return rng.standard_normal((n_inputs, n_features))

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        weights, phases = super().draw(rng, n_inputs, math.ceil(n_features / 2))
        pair, is_sine = np.divmod(np.arange(n_features), 2)
        return weights[:, pair], phases[pair] - is_sine * np.pi / 2


class Orthogonal(CosineSine):
    """Orthogonal random features (Yu et al., 2016), which approximate the Gaussian kernel.

    For inputs with d columns, the frequency vectors are drawn in blocks of d orthogonal ones. Each
    alone is still standard normal, so the kernel is ½ exp(−γ‖x − x′‖²/2), as with independent
    draws. Each frequency gives both a cosine and a sine feature, since the noise of random phases
    would otherwise hide the gain in accuracy.
    """

    label = "orthogonal"

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        width = min(n_inputs, n_features)
        frames = random_frames(rng, math.ceil(n_features / width), n_inputs, width)
        lengths = np.sqrt(rng.chisquare(n_inputs, n_features))
        return np.hstack(list(frames))[:, :n_features] * lengths


class StructuredOrthogonal(CosineSine):
    """Structured orthogonal random features, or SORF (Yu et al., 2016).

    The input is padded with zeros to p columns, a power of two. A block of p frequencies is

        √p H D₁ H D₂ H D₃,

    where H is the orthonormal Hadamard matrix, and each D is a diagonal matrix of random signs.
    Each frequency gives a cosine and a sine. All frequencies have the same length, so the features
    estimate the Gaussian kernel with a bias, which is large where there are few columns.
    """

    label = "SORF"

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        padded = 1 << (n_inputs - 1).bit_length()
        block, row = np.divmod(np.arange(n_features), padded)
        signs = rng.choice([-1.0, 1.0], (3, block[-1] + 1, padded))
        frequencies = np.zeros((n_features, padded))
        frequencies[np.arange(n_features), row] = math.sqrt(padded)
        for diagonals in signs:
            frequencies = _times_hadamard(frequencies) * diagonals[block]
        return frequencies[:, :n_inputs].T


class Sobol(_Gaussian):
    """Quasi-random Fourier features (Avron, Sindhwani, Yang and Mahoney, 2016).

    Each (w, b) is a point of a scrambled Sobol sequence, mapped to the law of Fourier features.
    The points cover that law most evenly when N is a power of 2.
    """

    label = "Sobol"

    def draw(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
        from scipy.stats import norm, qmc

        sequence = qmc.Sobol(n_inputs + 1, bits=30, seed=int(rng.integers(2**63)))
        points = sequence.random_base2(math.ceil(math.log2(n_features)))[:n_features].T
        points += 2.0**-31  # to the middle of their cells, since the quantile of 0 is infinite
        return norm.ppf(points[:-1]), np.pi * points[-1]


class Matern(_Cosine):
    """Fourier features whose frequencies follow Student's law with 2ν degrees of freedom.

    The kernel is half of Matérn's, with smoothness ν and length scale 1/√γ. Here ν is 3/2, so it
    is ½ (1 + r) exp(−r), where r = √(2νγ) ‖x − x′‖.
    """

    label = "Matérn 3/2"
    nu: ClassVar = 1.5
    #: The coefficients of the polynomial in r, highest power first.
    _polynomial: ClassVar[tuple[float, ...]] = (1, 1)

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        normal = rng.standard_normal((n_inputs, n_features))
        return normal * np.sqrt(2 * self.nu / rng.chisquare(2 * self.nu, n_features))

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        r = np.sqrt(2 * self.nu * gamma * _squared_distances(x, y))
        return np.polyval(self._polynomial, r) * np.exp(-r) / 2


class Matern12(Matern):
    """Random Fourier features for the Matérn kernel of smoothness ν = 1/2.

    The kernel is ½ exp(−r), where r = √γ ‖x − x′‖ and γ is the bandwidth.
    """

    label, nu, _polynomial = "Matérn 1/2", 0.5, (1,)


class Matern52(Matern):
    """Random Fourier features for the Matérn kernel of smoothness ν = 5/2.

    The kernel is ½ (1 + r + r²/3) exp(−r), where r = √(5γ) ‖x − x′‖ and γ is the bandwidth.
    """

    label, nu, _polynomial = "Matérn 5/2", 2.5, (1 / 3, 1, 1)


class Laplace(_Cosine):
    """Fourier features with Cauchy frequencies. The kernel is ½ exp(−√γ ‖x − x′‖₁)."""

    label = "Laplace"
    # Over many columns the 1-norm is much the larger, so useful bandwidths are smaller.
    _search = SearchRange(first=(-12, -9, -6, -3, 0, 3), strides=(2, 1), limits=(-20, 16))

    def frequencies(self, rng: np.random.Generator, n_inputs: int, n_features: int) -> Array:
        return rng.standard_cauchy((n_inputs, n_features))

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        from scipy.spatial.distance import cdist

        return np.exp(-(gamma**0.5) * cdist(x, y, "cityblock")) / 2

    def _typical_gamma(self, deviations: Array) -> float:
        return float(1 / np.sum(deviations) ** 2)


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

    def kernel(self, x: Array, y: Array, gamma: float) -> Array:
        _, angle = _lengths_and_angles(x, y, gamma)
        return (np.pi - angle) / (2 * np.pi)


def random_frames(rng: np.random.Generator, count: int, n_inputs: int, width: int) -> Array:
    """Draw `count` uniformly random matrices that each have `width` orthonormal columns.

    The result has the shape (count, n_inputs, width).
    """
    q, r = np.linalg.qr(rng.standard_normal((count, n_inputs, width)))
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]  # or they are not uniform


def _times_hadamard(rows: Array) -> Array:
    """rows · H for the orthonormal Hadamard matrix H, by the fast Walsh–Hadamard transform."""
    n_rows, width = rows.shape
    for level in range(width.bit_length() - 1):
        first, second = np.moveaxis(rows.reshape(n_rows, -1, 2, 2**level), 2, 0)
        rows = np.stack([first + second, first - second], axis=2)
    return rows.reshape(n_rows, width) / math.sqrt(width)


def _on_sphere(rng: np.random.Generator, n_inputs: int, n_features: int) -> tuple[Array, Array]:
    nodes = rng.standard_normal((n_inputs + 1, n_features))
    nodes /= np.linalg.norm(nodes, axis=0)
    return nodes[:-1], nodes[-1]


def _squared_distances(x: Array, y: Array) -> Array:
    """‖x − y‖² for each pair of rows, by one matrix product."""
    centre = np.mean(x, axis=0, dtype=float)  # or a large offset would cancel the digits
    x, y = x - centre, y - centre
    return np.maximum(np.sum(x**2, axis=1)[:, None] + np.sum(y**2, axis=1) - 2 * x @ y.T, 0)


def _lengths_and_angles(x: Array, y: Array, gamma: float) -> tuple[Array, Array]:
    """Return the matrices of ‖u‖‖v‖ and of the angle between u and v, for arc-cosine kernels.

    Entry (i, j) is for u = (x[i], 1/√gamma) and v = (y[j], 1/√gamma), which are a row of `x` and a
    row of `y` with one constant coordinate appended.
    """
    u, v = (np.column_stack([rows, np.full(len(rows), gamma**-0.5)]) for rows in (x, y))
    lengths = np.outer(np.linalg.norm(u, axis=1), np.linalg.norm(v, axis=1))
    return lengths, np.arccos(np.clip(u @ v.T / lengths, -1, 1))


@functools.cache
def relu(leak: float) -> ReLU:
    """Return the family of ReLU features whose slope for negative inputs is `leak`.

    The result is cached, because TensorFlow would build its graphs again for each new object.
    """
    return ReLU(leak)


#: The built-in families, by the names that the config, the estimators and the command line take.
FAMILIES: dict[str, FeatureFamily] = {
    "fourier": Fourier(),
    "relu": relu(0.0),
    "orthogonal": Orthogonal(),
    "cosine_sine": CosineSine(),
    "sobol": Sobol(),
    "matern12": Matern12(),
    "matern": Matern(),
    "matern52": Matern52(),
    "laplace": Laplace(),
    "step": Step(),
    "sorf": StructuredOrthogonal(),
}


def built_in_name(family: FeatureFamily) -> str | None:
    """Return the name of a built-in family of features, such as "relu", or None for any other."""
    return next((name for name, known in FAMILIES.items() if type(known) is type(family)), None)
