"""The paper's solver: projected stochastic gradient descent on the outer weights.

Several models that differ only in learning rate train side by side. Their weights are stacked
as (models, outputs, N), so a step is two wide matrix products. A model is a group of rows of
those products and touches no other, even once its weights are no longer finite.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.features import FeatureMap
from randfeat._core.losses import LOSSES
from randfeat._core.outputs import dense, feature_blocks, stored

#: Input rows handed to TensorFlow at a time when features are not kept.
_SLAB_BYTES, _SLAB_STEPS = 2**25, 512


class Descent(NamedTuple):
    """How a step is taken."""

    loss: str
    #: The bound on the weights after every step.
    radius: float = math.inf
    #: "norm": a model's 2-norm (Frobenius). "max": each output's largest weight, by rescaling.
    constraint: str = "norm"
    #: Compile with XLA, which fuses all of a step but its products. That costs half a second
    #: for every new shape, and repays it where shapes recur.
    xla: bool = False


def shuffled_batches(rng: np.random.Generator, n_rows: int, batch_size: int, epochs: int) -> Array:
    """Row numbers (steps, batch_size): reshuffled each epoch, its last partial batch dropped."""
    used = n_rows // batch_size * batch_size
    order = np.empty((epochs, used), dtype=np.int32)
    for epoch in order:
        epoch[:] = rng.permutation(n_rows)[:used]
    return order.reshape(-1, batch_size)


def fits(n_rows: int, n_features: int, cache_bytes: int) -> bool:
    """Whether that many rows' features may be kept."""
    return 4 * n_rows * n_features <= cache_bytes


def train(
    features: FeatureMap,
    x: Any,
    targets: Array,
    start: Array,
    rates: Array,
    batches: Array,
    descent: Descent,
    *,
    cache_bytes: int,
    row_weights: Array | None = None,
) -> Array:
    """The weights (rates, outputs, N) that each rate reaches from `start` (outputs, N).

    `x` is (rows, d), dense or sparse, and `targets` is (rows, outputs). The features are
    computed once if they fit in `cache_bytes`, and otherwise anew for each batch.
    """
    n_rows, n_inputs = x.shape
    if fits(n_rows, features.size, cache_bytes):
        phi = stored(feature_blocks(features, x), n_rows, features.size)
        return descend(phi, targets, start, rates, batches, descent, row_weights=row_weights)

    features, weights = features.loaded(), start
    steps = int(np.clip(_SLAB_BYTES // (4 * n_inputs * batches.shape[1]), 1, _SLAB_STEPS))
    for first in range(0, len(batches), steps):
        slab = batches[first : first + steps]
        n_steps = len(slab)
        if descent.xla:  # a short last slab would be a new shape
            slab = np.resize(slab, (steps, slab.shape[1]))
        rows = slab.ravel()
        weights = descend(
            dense(x[rows]),
            targets[rows],
            weights,
            rates,
            np.arange(slab.size).reshape(slab.shape),
            descent,
            features=features,
            n_steps=n_steps,
            row_weights=None if row_weights is None else row_weights[rows],
        )
    return weights


def descend(
    source: Tensor,
    targets: Array,
    start: Array,
    rates: Array,
    batches: Array,
    descent: Descent,
    *,
    features: FeatureMap | None = None,
    projected: bool = False,
    n_steps: int | None = None,
    row_weights: Array | None = None,
) -> Array:
    """`train`, for the first `n_steps` batches, in one traced loop.

    `source` holds the rows' features. With `features` it holds their inputs, or x·W if
    `projected`, and each step computes its batch's features from that.
    """
    weights = np.broadcast_to(start, (len(rates), *start.shape[-2:]))
    loop = _compiled_loop if descent.xla else _plain_loop
    return loop(
        source,
        np.asarray(targets, dtype=np.float32),
        None if row_weights is None else np.asarray(row_weights, dtype=np.float32),
        np.asarray(weights, dtype=np.float32),
        np.asarray(rates, dtype=np.float32),
        np.asarray(batches, dtype=np.int32),
        np.asarray(len(batches) if n_steps is None else n_steps, dtype=np.int32),
        features,
        projected,
        descent,
    ).numpy()


def _loop(
    source: Tensor,
    targets: Tensor,
    row_weights: Tensor | None,
    start: Tensor,
    rates: Tensor,
    batches: Tensor,
    n_steps: Tensor,
    features: FeatureMap | None,
    projected: bool,
    descent: Descent,
) -> Tensor:
    batch_size = tf.shape(batches)[1]
    n_models, n_outputs, n_features = tf.unstack(tf.shape(start))
    step_sizes = rates[:, None, None] / tf.cast(batch_size, tf.float32)

    def step(i: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        rows = batches[i]
        phi = tf.gather(source, rows)
        if features is not None:
            phi = (features.activate if projected else features)(phi, xla=descent.xla)
        # With the weights on the left, the narrow products run twice as fast.
        scores = tf.matmul(tf.reshape(weights, (-1, n_features)), phi, transpose_b=True)
        scores = tf.reshape(scores, (n_models, n_outputs, batch_size))
        slopes = LOSSES[descent.loss](scores, tf.transpose(tf.gather(targets, rows)))
        if row_weights is not None:
            slopes *= tf.gather(row_weights, rows)
        change = tf.matmul(tf.reshape(step_sizes * slopes, (-1, batch_size)), phi)
        weights = _project(weights - tf.reshape(change, tf.shape(start)), descent)
        return i + 1, tf.ensure_shape(weights, start.shape)

    return tf.while_loop(lambda i, _: i < n_steps, step, (0, start), parallel_iterations=1)[1]


_plain_loop = traced()(_loop)
_compiled_loop = traced(xla=True)(_loop)


def _project(weights: Tensor, descent: Descent) -> Tensor:
    if math.isinf(descent.radius):
        return weights
    if descent.constraint == "max":
        size = tf.reduce_max(tf.abs(weights), axis=2, keepdims=True)
    else:
        size = tf.sqrt(tf.reduce_sum(tf.square(weights), axis=(1, 2), keepdims=True))
    shrink = descent.radius / tf.maximum(size, descent.radius)
    # A norm that overflowed would shrink the weights to zero and pass for a healthy model.
    return weights * tf.where(tf.math.is_finite(size), shrink, math.nan)
