"""Ways to draw the inner weights and biases of the features that `features="auto"` uses.

Each way takes a generator, a sample x of the input rows, a weight for each column and the number of
features. It returns the inner weights (columns, features) and the biases (features,). None of them
sees the targets, though the columns' weights may have been learnt from the targets.
"""

import numpy as np

from randfeat._core.backend import Array

#: The inner weights (columns, features) and the biases (features,).
Inner = tuple[Array, Array]


def few_columns(
    rng: np.random.Generator,
    x: Array,
    weights: Array,
    count: int,
    sizes: tuple[int, ...] = (1, 2, 3, 5, 8),
) -> Inner:
    """Draw inner weights and biases for `count` features that each depend on a few columns.

    A feature's number of columns is drawn from `sizes`, and the columns are drawn in proportion to
    `weights`. Its pre-activation w·x + b has a spread of about 1 over the sample `x`, and is 0 at a
    random row of it.
    """
    columns = rng.choice(len(weights), (max(sizes), count), p=weights / weights.sum())
    used = np.arange(max(sizes))[:, None] < rng.choice(sizes, count)
    spread = spreads(x)
    lengths = (np.sqrt(weights) / spread)[columns] * used
    inner = np.zeros((len(weights), count), np.float32)
    np.add.at(inner, (columns, np.arange(count)), lengths * rng.standard_normal(used.shape))
    inner /= np.sqrt(spread**2 @ inner**2)
    return inner, through_rows(rng, x, inner)


def plain_columns(rng: np.random.Generator, x: Array, weights: Array, count: int) -> Inner:
    """Return inner weights and biases that select the `count` columns of largest `weights`.

    These are the features of a linear model. Each column is divided by its spread in the sample `x`
    and multiplied by the root of its weight. Nothing is random, so `rng` is not used.
    """
    columns = np.argsort(-weights, kind="stable")[:count]
    inner = np.zeros((len(weights), count), np.float32)
    inner[columns, np.arange(count)] = (np.sqrt(weights) / spreads(x))[columns]
    return inner, np.zeros(count)


def cosines(
    rng: np.random.Generator, x: Array, weights: Array, count: int, *, frequency: float
) -> Inner:
    """Draw inner weights and phases for `count` random Fourier features of a few columns each.

    The columns are drawn in proportion to `weights`. A feature's phase advances by about
    `frequency` radians per standard deviation of the sample `x`. Above a frequency of 4 each
    feature has one column, since the rows are too few to resolve a fast oscillation in more.
    """
    inner, _ = few_columns(rng, x, weights, count, (1,) if frequency > 4 else (1, 2, 3, 5, 8))
    return inner * frequency * np.abs(rng.standard_normal(count)), rng.uniform(0, np.pi, count)


def all_columns(rng: np.random.Generator, x: Array, metric: Array, count: int) -> Inner:
    """Draw Gaussian inner weights on all columns, and biases, for `count` features.

    Column j's weights have the standard deviation metric[j]. Each feature's pre-activation w·x + b
    is 0 at a random row of the sample `x`.
    """
    inner = metric[:, None] * rng.standard_normal((len(metric), count))
    return inner, through_rows(rng, x, inner)


def between_rows(rng: np.random.Generator, x: Array, metric: Array, count: int) -> Inner:
    """Draw `count` inner weights along differences of two random rows of `x`, and their biases.

    Such directions stay in the subspace in which the data vary, which suits images. `metric` has a
    scale factor for each column. Each pre-activation w·x + b is 0 at a random row.
    """
    first, second = x[rng.integers(len(x), size=(2, count))]
    inner = ((first - second) * metric**2).T
    return inner, through_rows(rng, x, inner)


def through_rows(rng: np.random.Generator, x: Array, inner: Array) -> Array:
    """Return a bias b for each column w of `inner`, such that w·x + b is 0 at a random row of `x`.

    A ReLU with that bias bends where there is data.
    """
    return -np.einsum("ij,ji->i", x[rng.integers(len(x), size=inner.shape[1])], inner)


def spreads(x: Array) -> Array:
    """Return the standard deviation of each column of `x`, raised if the column is rarely set.

    Dividing by the tiny deviation of, say, a rare indicator would give a feature a huge slope. So a
    spread is at least 0.3 times the smaller of the column's range and the largest deviation of any
    column. A constant column gets 1.
    """
    # Rounding can give a constant column a deviation above 0, but its range is exactly 0.
    deviation = np.minimum(x.std(axis=0), np.ptp(x, axis=0))
    raised = np.maximum(deviation, np.minimum(0.3 * np.ptp(x, axis=0), 0.3 * deviation.max()))
    return np.where(raised > 0, raised, 1)
