"""Proposition 10, on depth separation: some functions need far fewer nodes with two hidden layers.

The experiment learns two such functions, Daniely's and a radial one, with random features and with
fully trained networks of one and of two hidden layers, at about equal numbers of parameters.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import jv

from randfeat._core.backend import Array, Tensor, scalar, tf, traced
from randfeat._core.design import row_blocks
from randfeat._core.families import relu
from randfeat._core.features import FeatureMap, feature_map
from randfeat._core.sgd import shuffled_batches
from randfeat._replication.studies.theory.approximation import variation
from randfeat._replication.studies.theory.network import Network
from randfeat._replication.studies.theory.settings import DepthSettings
from randfeat._replication.studies.theory.universality import fit_outer
from randfeat._seeds import stream

#: The input dimension of the paper's experiment: Daniely's function takes two points on a circle.
N_INPUTS = 4
#: Adam's customary β₁, β₂ and ε.
_DECAY, _SQUARE_DECAY, _FLOOR = 0.9, 0.999, 1e-8


def daniely_sample(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """Draw `n` inputs x = (u, v) and targets y = sin(8π u·v) of Daniely's function.

    The points u and v are independent and uniform on the unit circle.
    """
    a, b = rng.uniform(0, 2 * np.pi, (2, n))
    x = np.column_stack([np.cos(a), np.sin(a), np.cos(b), np.sin(b)])
    return x.astype(np.float32), np.sin(8 * np.pi * np.cos(a - b)).astype(np.float32)


def radial_sample(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """Draw `n` inputs x and targets y = sin(8π‖x‖), after Eldan and Shamir (2016).

    y is a smoothed form of eight shells of alternating sign. Their inputs z lie on the annulus √d ≤
    ‖z‖ ≤ 2√d, and x = z/√d. The density of z is the squared Fourier transform of the ball of volume
    1, whose radius is R. So the density of t = ‖z‖ is proportional to J²(2πRt)/t, where J is the
    Bessel function of order d/2.
    """
    radii, unit_ball = np.linspace(1, 2, 1000), (2 / np.pi**2) ** 0.25
    density = jv(N_INPUTS / 2, 2 * np.pi * unit_ball * N_INPUTS**0.5 * radii) ** 2 / radii
    lengths = np.interp(rng.random(n), np.cumsum(density) / density.sum(), radii)
    x = rng.standard_normal((n, N_INPUTS))
    x *= (lengths / np.linalg.norm(x, axis=1))[:, None]
    return x.astype(np.float32), np.sin(8 * np.pi * lengths).astype(np.float32)


def count_parameters(widths: Sequence[int]) -> int:
    """Count the weights and biases of a network with hidden layers of `widths` and one output."""
    return sum((fan_in + 1) * n for fan_in, n in itertools.pairwise([N_INPUTS, *widths, 1]))


def matching_width(width: int) -> int:
    """Return the width of a two-hidden-layer network that is as large as a one-hidden-layer one.

    `width` is the number of hidden units of the network with one hidden layer. Both layers of the
    other have the returned width, which makes the parameter counts as close as possible.
    """
    budget = count_parameters([width])
    candidates = range(1, math.isqrt(budget) + 1)
    return min(candidates, key=lambda h: abs(count_parameters([h, h]) - budget))


def initial_parameters(rng: np.random.Generator, widths: Sequence[int]) -> list[Array]:
    """Return the initial [W₁, b₁, W₂, b₂, …] of a network with hidden layers of `widths`.

    Each hidden node's weights and bias are uniform on the unit sphere. The output layer is zero.
    """
    hidden = [relu(0.0).draw(rng, *shape) for shape in itertools.pairwise([N_INPUTS, *widths])]
    layers = [*hidden, (np.zeros(widths[-1]), np.zeros(()))]
    return [part.astype(np.float32) for layer in layers for part in layer]


def _forward(parameters: Sequence[Tensor], x: Tensor) -> Tensor:
    *hidden, outer, intercept = parameters
    for weights, biases in zip(hidden[::2], hidden[1::2], strict=True):
        x = FeatureMap(relu(0.0), weights, biases, stretch=1.0, shift=1.0, scale=1.0)(x)
    return tf.linalg.matvec(x, outer) + intercept


def mean_squared_error(parameters: Sequence[Array], x: Array, y: Array) -> float:
    """Return the mean squared error on (x, y) of the ReLU network with `parameters` [W₁, b₁, …]."""
    blocks = row_blocks(len(x), len(parameters[1]))
    predicted = np.concatenate([_forward(parameters, x[rows]) for rows in blocks])
    return float(np.mean((predicted - y) ** 2, dtype=np.float64))


@traced(xla=True)
def _adam(
    frozen: list[Tensor], start: list[Tensor], x: Tensor, y: Tensor, batches: Tensor, rate: Tensor
) -> list[Tensor]:
    """Train a ReLU network's last layers by Adam in one compiled loop, and return their parameters.

    `frozen` has the parameters of the first layers, which stay fixed, and `start` the initial
    values of the others. Each row of `batches` has the row numbers of one step's minibatch. The
    learning rate falls linearly from `rate` to zero.
    """
    n_steps = tf.shape(batches)[0]

    def step(i: Tensor, state: list[tuple[Tensor, ...]]) -> tuple[Tensor, list[tuple[Tensor, ...]]]:
        free = [parameter for parameter, _, _ in state]
        with tf.GradientTape() as tape:
            tape.watch(free)
            predicted = _forward([*frozen, *free], tf.gather(x, batches[i]))
            loss = tf.reduce_mean(tf.square(predicted - tf.gather(y, batches[i])))
        t = tf.cast(i + 1, tf.float32)
        remaining = tf.cast(1 - i / n_steps, tf.float32)
        size = rate * remaining * tf.sqrt(1 - _SQUARE_DECAY**t) / (1 - _DECAY**t)
        updated: list[tuple[Tensor, ...]] = []
        for (value, mean, square), gradient in zip(state, tape.gradient(loss, free), strict=True):
            mean += (1 - _DECAY) * (gradient - mean)
            square += (1 - _SQUARE_DECAY) * (gradient * gradient - square)
            updated.append((value - size * mean / (tf.sqrt(square) + _FLOOR), mean, square))
        return i + 1, updated

    state = [(value, tf.zeros_like(value), tf.zeros_like(value)) for value in start]
    _, state = tf.while_loop(lambda i, _: i < n_steps, step, (0, state))
    return [value for value, _, _ in state]


def train(
    parameters: list[Array], x: Array, y: Array, batches: Array, rate: float, *, outer_only: bool
) -> list[Array]:
    """Train a ReLU network by Adam on the squared error, and return its new `parameters`.

    Each row of `batches` has the row numbers of one step's minibatch, and the learning rate falls
    linearly from `rate` to zero. With `outer_only` the hidden nodes stay as they were drawn, which
    makes them random features.
    """
    n_frozen = len(parameters) - 2 if outer_only else 0
    frozen, free = parameters[:n_frozen], parameters[n_frozen:]
    trained = _adam(frozen, free, x, y, batches, scalar(rate))
    return [*frozen, *(np.asarray(value) for value in trained)]


def solve_outer(parameters: list[Array], x: Array, y: Array, ridge: float) -> list[Array]:
    """Refit the outer weights of a network with one hidden layer by least squares on (x, y).

    `parameters` is [inner weights, biases, outer weights, intercept], and so is the result. `ridge`
    is a tiny penalty that only keeps the equations solvable, so the weights may be huge.
    """
    weights, biases, _, intercept = parameters
    nodes = feature_map(relu(0.0), weights, biases)
    outer = nodes.scale * fit_outer(nodes, x, y[:, None], ridge)[:, 0]
    return [weights, biases, outer.astype(np.float32), intercept]


def shallow_variation(parameters: list[Array]) -> float:
    """Return the weight norm Σₖ ‖ωₖ‖ |cₖ| + |intercept| of a network with one hidden layer.

    `parameters` is [input weights, biases, output weights, intercept]. ωₖ holds the input weights
    and bias of hidden unit k, and cₖ is its output weight. The paper writes this norm as C̃.
    """
    weights, biases, outer, intercept = parameters
    network = Network(np.column_stack([weights.T, biases]), outer[:, None])
    return float(variation(network).item() + abs(intercept))


def _trial(
    settings: DepthSettings, seed: int, target: str, trial: int
) -> Iterator[tuple[object, ...]]:
    rng = stream(seed, "depth", target, trial)
    sample = {"daniely": daniely_sample, "radial": radial_sample}[target]
    (x, y), test = sample(rng, settings.n_train), sample(rng, settings.n_test)
    batches = shuffled_batches(rng, len(x), settings.batch_size, settings.epochs)
    few = x[: settings.n_least_squares], y[: settings.n_least_squares]
    yield "constant", 0, 1, trial, np.var(y), np.mean((test[1] - y.mean()) ** 2), abs(y.mean())
    for width in settings.widths:
        one, two = [width], [matching_width(width)] * 2
        shallow, deep = (
            initial_parameters(stream(seed, "depth", target, trial, *w), w) for w in (one, two)
        )
        models = {
            "random_features": train(shallow, x, y, batches, settings.rate, outer_only=True),
            "least_squares": solve_outer(shallow, *few, settings.ridge),
            "one_layer": train(shallow, x, y, batches, settings.rate, outer_only=False),
            "two_layers": train(deep, x, y, batches, settings.rate, outer_only=False),
        }
        for model, fitted in models.items():
            widths = two if model == "two_layers" else one
            seen = few if model == "least_squares" else (x, y)
            errors = mean_squared_error(fitted, *seen), mean_squared_error(fitted, *test)
            size = shallow_variation(fitted) if widths is one else np.nan
            yield model, widths[0], count_parameters(widths), trial, *errors, size


def measure_depth(settings: DepthSettings, seed: int, target: str, trial: int) -> pd.DataFrame:
    """Run one trial of the experiment that compares one and two hidden layers of equal size.

    `target` names the function to learn, "daniely" or "radial". The table has a row for each model
    and width. At each width, all models with one hidden layer start from the same random nodes.
    """
    columns = ["model", "width", "n_parameters", "trial", "train_mse", "test_mse", "variation"]
    rows = list(_trial(settings, seed, target, trial))
    return pd.DataFrame(rows, columns=columns).assign(target=target)
