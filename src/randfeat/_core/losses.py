"""Losses, as the slopes that gradient descent needs.

Scores are (models, outputs, rows) and targets (outputs, rows), as `encode` lays them out once
transposed. Each function returns the derivative of every row's loss in its scores.
"""

from collections.abc import Callable

import numpy as np

from randfeat._core.backend import Array, Tensor, tf


def hinge(scores: Tensor, signs: Tensor) -> Tensor:
    """max(0, 1 − y·s), with y = ±1."""
    return -signs * tf.cast(signs * scores < 1, scores.dtype)


def softmax(scores: Tensor, one_hot: Tensor) -> Tensor:
    """Cross-entropy of the softmax over the outputs, with one-hot targets."""
    # Written out: tf.nn.softmax would transpose twice to bring the outputs last.
    odds = tf.exp(scores - tf.reduce_max(scores, axis=1, keepdims=True))
    return odds / tf.reduce_sum(odds, axis=1, keepdims=True) - one_hot


def squared(scores: Tensor, values: Tensor) -> Tensor:
    """½ (s − y)²."""
    return scores - values


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "hinge": hinge,
    "softmax": softmax,
    "squared": squared,
}


def encode(labels: Array, n_classes: int) -> tuple[str, Array]:
    """The paper's loss and its targets (rows, outputs) for class indices.

    Two classes have one output and the hinge loss; more have one output each and the softmax.
    """
    if n_classes == 2:
        return "hinge", np.array([[-1], [1]], dtype=np.float32)[labels]
    return "softmax", np.eye(n_classes, dtype=np.float32)[labels]


def decode(scores: Array) -> Array:
    """The class indices that scores (..., outputs) predict."""
    return (scores[..., 0] > 0).astype(np.intp) if scores.shape[-1] == 1 else scores.argmax(-1)
