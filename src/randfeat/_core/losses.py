"""The losses, through the gradients that SGD needs.

Scores s are (models, outputs, rows) and targets y are (outputs, rows). Each function returns the
gradient of every row's loss with respect to its scores.
"""

from collections.abc import Callable

import numpy as np

from randfeat._core.backend import Array, Tensor, tf


def hinge_gradient(scores: Tensor, signs: Tensor) -> Tensor:
    """Return the gradient of the hinge loss with respect to the `scores` s, for two classes.

    `signs` holds the labels y = ±1. The loss is max(0, 1 − ys), so the gradient is −y where ys < 1,
    and 0 elsewhere.
    """
    return -signs * tf.cast(signs * scores < 1, scores.dtype)


def cross_entropy_gradient(scores: Tensor, one_hot: Tensor) -> Tensor:
    """Return the gradient of the softmax cross-entropy loss with respect to the `scores` s.

    `one_hot` holds the labels y. The loss is −Σₖ yₖ log pₖ with p = softmax(s), so the gradient is
    p − y. The classes run along axis 1 of `scores`.
    """
    # Written out: tf.nn.softmax would transpose twice to bring the outputs last.
    odds = tf.exp(scores - tf.reduce_max(scores, axis=1, keepdims=True))
    return odds / tf.reduce_sum(odds, axis=1, keepdims=True) - one_hot


def squared_gradient(scores: Tensor, values: Tensor) -> Tensor:
    """Return s − y, the gradient of the squared loss ½ (s − y)² with respect to the `scores` s.

    `values` holds the regression targets y.
    """
    return scores - values


GRADIENTS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "hinge": hinge_gradient,
    "softmax": cross_entropy_gradient,
    "squared": squared_gradient,
}


def encode(labels: Array, n_classes: int) -> tuple[str, Array]:
    """Return the name of the loss to train with, and `labels` as targets of shape (rows, outputs).

    `labels` holds class numbers from 0. Two classes give "hinge" and one column of ±1. More classes
    give "softmax" and one-hot targets.
    """
    if n_classes == 2:
        return "hinge", np.array([[-1], [1]], dtype=np.float32)[labels]
    return "softmax", np.eye(n_classes, dtype=np.float32)[labels]


def decode(scores: Array) -> Array:
    """Predict class numbers from scores, whose last axis runs over the model's outputs."""
    return (scores[..., 0] > 0).astype(np.intp) if scores.shape[-1] == 1 else scores.argmax(-1)
