"""The paper's solver: projected stochastic gradient descent on the outer weights.

Several models that differ only in learning rate train side by side. Their weights are stacked
as (models, outputs, N), so a step is two wide matrix products. A model is a group of rows of
those products and touches no other, even once its weights are no longer finite.
"""

import math
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.design import Rows, design
from randfeat._core.features import FeatureMap
from randfeat._core.losses import GRADIENTS
from randfeat._progress import track

#: If the features are too large to keep, TensorFlow gets the batches in groups, called slabs. One
#: is limited to this many bytes and steps, which keeps the memory small and the calls few.
_SLAB_BYTES, SLAB_STEPS = 2**25, 512


class Descent(NamedTuple):
    """The settings of an SGD step: the loss, and the constraint on the weights."""

    loss: str
    #: The bound on the weights after every step.
    radius: float = math.inf
    #: "norm" is the paper's bound on the 2-norm. "max" bounds each output's largest weight.
    constraint: str = "norm"
    #: Compile with XLA, which fuses all of a step but its products. That costs half a second
    #: for every new shape, and repays it where shapes recur.
    xla: bool = False


def sgd_step(
    weights: Tensor,
    phi: Tensor,
    targets: Tensor,
    learning_rates: Tensor,
    descent: Descent,
    row_weights: Tensor | None = None,
    preconditioner: Tensor | None = None,
) -> Tensor:
    """Take one step of projected SGD on a mini-batch for several linear models at once.

    Returns the new `weights`, of shape (models, outputs, features). `phi` holds the batch's
    features (rows, features), and `targets` is (rows, outputs). Each model's weights c become Π(c −
    η P g), where η is its entry in `learning_rates`, g is the batch's mean gradient with the rows
    weighted by `row_weights`, and P is the optional symmetric `preconditioner`. `descent` names the
    loss, and the ball on which Π projects.
    """
    n_models, n_outputs, n_features = tf.unstack(tf.shape(weights))
    batch_size = tf.shape(phi)[0]
    # With the weights on the left, the narrow products run twice as fast.
    scores = tf.matmul(tf.reshape(weights, (-1, n_features)), phi, transpose_b=True)
    scores = tf.reshape(scores, (n_models, n_outputs, batch_size))
    gradient = GRADIENTS[descent.loss](scores, tf.transpose(targets))
    if row_weights is not None:
        gradient *= row_weights
    step_sizes = learning_rates[:, None, None] / tf.cast(batch_size, tf.float32)
    change = tf.matmul(tf.reshape(step_sizes * gradient, (-1, batch_size)), phi)
    if preconditioner is not None:
        change = tf.matmul(change, preconditioner, transpose_b=True)
    return project(weights - tf.reshape(change, tf.shape(weights)), descent)


def project(weights: Tensor, descent: Descent) -> Tensor:
    """Shrink each model's weights c to c · R / max(‖c‖, R), where R is `descent.radius`.

    `weights` has the shape (models, outputs, features). The norm is the 2-norm of all of a model's
    weights or, if `descent.constraint` is "max", each output's largest absolute weight.
    """
    if math.isinf(descent.radius):
        return weights
    if descent.constraint == "max":
        norm = tf.reduce_max(tf.abs(weights), axis=2, keepdims=True)
    else:
        norm = tf.sqrt(tf.reduce_sum(tf.square(weights), axis=(1, 2), keepdims=True))
    shrink = descent.radius / tf.maximum(norm, descent.radius)
    # A norm that overflowed would shrink the weights to zero and pass for a healthy model.
    return weights * tf.where(tf.math.is_finite(norm), shrink, math.nan)


def shuffled_batches(rng: np.random.Generator, n_rows: int, batch_size: int, epochs: int) -> Array:
    """Draw the row numbers of every SGD step, as an array of shape (steps, batch_size).

    The rows are shuffled anew in each epoch. As in the paper's code, an epoch's last batch is
    dropped if it is not full.
    """
    used = n_rows // batch_size * batch_size
    order = np.empty((epochs, used), dtype=np.int32)
    for epoch in order:
        epoch[:] = rng.permutation(n_rows)[:used]
    return order.reshape(-1, batch_size)


def can_keep(n_rows: int, n_features: int, cache_bytes: int) -> bool:
    """Whether the float32 features of `n_rows` rows fit in `cache_bytes`."""
    return 4 * n_rows * n_features <= cache_bytes


def train(
    features: FeatureMap,
    rows: Rows,
    targets: Array,
    start: Array,
    learning_rates: Array,
    batches: Array,
    descent: Descent,
    *,
    cache_bytes: int,
    row_weights: Array | None = None,
    preconditioner: Tensor | None = None,
) -> Array:
    """Train one linear model on random features for each learning rate, by mini-batch SGD.

    Returns weights of shape (rates, outputs, features). All models begin at `start`, of shape
    (outputs, features), and take one step for each row of `batches`, which holds the row numbers of
    a mini-batch. `descent` gives the loss and the bound on the weights. The features are computed
    once if they fit in `cache_bytes`, and otherwise anew for each batch.
    """
    matrix = design(features, rows)
    if can_keep(len(rows), features.size, cache_bytes):
        shared = targets, start, learning_rates, batches, descent, row_weights
        return descend(matrix.tensor(), *shared, preconditioner=preconditioner)

    # A slab holds inputs, and each step computes its features. Sparse inputs would be too wide.
    in_step = None if rows.mostly_zero else features.loaded()
    batch_bytes = 4 * batches.shape[1] * (rows.width if in_step else features.size)
    size = max(1, min(_SLAB_BYTES // batch_bytes, SLAB_STEPS, len(batches)))
    weights = start
    for first in track("Fitting the outer weights", range(0, len(batches), size)):
        slab = batches[first : first + size]
        n_steps = len(slab)
        if descent.xla:  # a short last slab would be a new shape
            slab = np.resize(slab, (size, slab.shape[1]))
        index = slab.ravel()
        weights = descend(
            rows[index].dense() if in_step else matrix.take(index),
            targets[index],
            weights,
            learning_rates,
            np.arange(slab.size).reshape(slab.shape),
            descent,
            None if row_weights is None else row_weights[index],
            features=in_step,
            n_steps=n_steps,
            preconditioner=preconditioner,
        )
    return weights


def descend(
    source: Tensor,
    targets: Array,
    start: Array,
    learning_rates: Array,
    batches: Array,
    descent: Descent,
    row_weights: Array | None = None,
    *,
    features: FeatureMap | None = None,
    projected: bool = False,
    n_steps: int | None = None,
    preconditioner: Tensor | None = None,
) -> Array:
    """Run SGD in one TensorFlow loop, and return weights of shape (rates, outputs, features).

    One model for each learning rate begins at `start`. Each row of `batches` holds the row numbers
    of one step, and only the first `n_steps` are used if that is given. `source` normally holds the
    features of all rows. If the map `features` is given, each step computes its own features, and
    `source` holds the inputs x instead or, if `projected`, their products x·W with the map's
    weights.
    """
    weights = np.broadcast_to(start, (len(learning_rates), *start.shape[-2:]))
    data = _Data(
        source,
        np.asarray(targets, dtype=np.float32),
        None if row_weights is None else np.asarray(row_weights, dtype=np.float32),
        np.asarray(batches, dtype=np.int32),
        np.asarray(len(batches) if n_steps is None else n_steps, dtype=np.int32),
        features,
        projected,
        preconditioner,
    )
    loop = _compiled_loop if descent.xla else _plain_loop
    return loop(
        weights.astype(np.float32), learning_rates.astype(np.float32), data, descent
    ).numpy()


class _Data(NamedTuple):
    """The training data, mini-batches and options that the TensorFlow loop of SGD steps reads.

    The fields are the arguments of the same names of the function `descend`.
    """

    source: Tensor
    targets: Tensor
    row_weights: Tensor | None
    batches: Tensor
    n_steps: Tensor
    features: FeatureMap | None
    projected: bool
    preconditioner: Tensor | None


def _loop(start: Tensor, learning_rates: Tensor, data: _Data, descent: Descent) -> Tensor:
    def step(i: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        rows = data.batches[i]
        phi, targets = tf.gather(data.source, rows), tf.gather(data.targets, rows)
        if data.features is not None:
            compute = data.features.activate if data.projected else data.features
            phi = compute(phi, xla=descent.xla)
        row_weights = None if data.row_weights is None else tf.gather(data.row_weights, rows)
        weights = sgd_step(
            weights, phi, targets, learning_rates, descent, row_weights, data.preconditioner
        )
        return i + 1, tf.ensure_shape(weights, start.shape)

    return tf.while_loop(lambda i, _: i < data.n_steps, step, (0, start), parallel_iterations=1)[1]


_plain_loop = traced()(_loop)
_compiled_loop = traced(xla=True)(_loop)
