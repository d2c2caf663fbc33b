"""The ReLUs and cosines that `auto` draws. None looks at the targets, but for column weights.

A draw takes a generator, a sample x of the rows, a weight for each column and a number of
features. It returns the inner weights and the biases.
"""

import numpy as np

from randfeat._core.backend import Array

Inner = tuple[Array, Array]


def few_columns(
    rng: np.random.Generator,
    x: Array,
    weights: Array,
    count: int,
    sizes: tuple[int, ...] = (1, 2, 3, 5, 8),
) -> Inner:
    """Each feature sees one of `sizes` columns, drawn by their weight, and is 0 at a row."""
    columns = rng.choice(len(weights), (max(sizes), count), p=weights / weights.sum())
    used = np.arange(max(sizes))[:, None] < rng.choice(sizes, count)
    spread = spreads(x)
    lengths = (np.sqrt(weights) / spread)[columns] * used
    inner = np.zeros((len(weights), count), np.float32)
    np.add.at(inner, (columns, np.arange(count)), lengths * rng.standard_normal(used.shape))
    inner /= np.sqrt(spread**2 @ inner**2)
    return inner, through_rows(rng, x, inner)


def plain_columns(rng: np.random.Generator, x: Array, weights: Array, count: int) -> Inner:
    """The columns of most weight themselves, for a linear model."""
    columns = np.argsort(-weights, kind="stable")[:count]
    inner = np.zeros((len(weights), count), np.float32)
    inner[columns, np.arange(count)] = (np.sqrt(weights) / spreads(x))[columns]
    return inner, np.zeros(count)


def cosines(
    rng: np.random.Generator, x: Array, weights: Array, count: int, *, frequency: float
) -> Inner:
    """Cosines that turn by about `frequency` radians in a standard deviation.

    Fast ones see one column each, since the rows are too few to follow them in more.
    """
    inner, _ = few_columns(rng, x, weights, count, (1,) if frequency > 4 else (1, 2, 3, 5, 8))
    return inner * frequency * np.abs(rng.standard_normal(count)), rng.uniform(0, np.pi, count)


def all_columns(rng: np.random.Generator, x: Array, metric: Array, count: int) -> Inner:
    """Normal directions, with the columns multiplied by `metric`. Each is 0 at a row."""
    inner = metric[:, None] * rng.standard_normal((len(metric), count))
    return inner, through_rows(rng, x, inner)


def between_rows(rng: np.random.Generator, x: Array, metric: Array, count: int) -> Inner:
    """Directions from one row to another, which keep to where the rows vary, as images do."""
    first, second = x[rng.integers(len(x), size=(2, count))]
    inner = ((first - second) * metric**2).T
    return inner, through_rows(rng, x, inner)


def through_rows(rng: np.random.Generator, x: Array, inner: Array) -> Array:
    """Biases with which each x·w + b is 0 at one of the rows x, so that a ReLU bends there."""
    return -np.einsum("ij,ji->i", x[rng.integers(len(x), size=inner.shape[1])], inner)


def spreads(x: Array) -> Array:
    """Each column's standard deviation, raised where a rare value would get a huge slope."""
    deviation = np.minimum(x.std(axis=0), np.ptp(x, axis=0))  # rounding leaves a constant's above 0
    raised = np.maximum(deviation, np.minimum(0.3 * np.ptp(x, axis=0), 0.3 * deviation.max()))
    return np.where(raised > 0, raised, 1)
