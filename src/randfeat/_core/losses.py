"""The losses, through the gradients that SGD needs.

Scores s are (models, outputs, rows) and targets y are (outputs, rows). Each function returns the
gradient of every row's loss with respect to its scores.
"""

from collections.abc import Callable

import numpy as np

from randfeat._core.backend import Array, Tensor, tf


def hinge_gradient(scores: Tensor, signs: Tensor) -> Tensor:
    """The paper's loss for two classes, y = ±1.

    ℓ(s, y) = max(0, 1 − ys)        ∂ℓ/∂s = −y if ys < 1, and else 0
    """
    return -signs * tf.cast(signs * scores < 1, scores.dtype)


def cross_entropy_gradient(scores: Tensor, one_hot: Tensor) -> Tensor:
    """The paper's logistic loss for more classes, y one-hot.

    ℓ(s, y) = −Σₖ yₖ log pₖ, with pₖ = exp(sₖ) / Σⱼ exp(sⱼ)        ∂ℓ/∂s = p − y
    """
    # Written out: tf.nn.softmax would transpose twice to bring the outputs last.
    odds = tf.exp(scores - tf.reduce_max(scores, axis=1, keepdims=True))
    return odds / tf.reduce_sum(odds, axis=1, keepdims=True) - one_hot


def squared_gradient(scores: Tensor, values: Tensor) -> Tensor:
    """The loss for regression.

    ℓ(s, y) = ½ (s − y)²        ∂ℓ/∂s = s − y
    """
    return scores - values


GRADIENTS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "hinge": hinge_gradient,
    "softmax": cross_entropy_gradient,
    "squared": squared_gradient,
}


def encode(labels: Array, n_classes: int) -> tuple[str, Array]:
    """Turn class numbers into the name of the paper's loss and its targets, of shape (rows,
    outputs).

    Two classes have one output of ±1 and the hinge loss. More have one-hot targets and the softmax.
    """
    if n_classes == 2:
        return "hinge", np.array([[-1], [1]], dtype=np.float32)[labels]
    return "softmax", np.eye(n_classes, dtype=np.float32)[labels]


def decode(scores: Array) -> Array:
    """Predict class numbers from scores, whose last axis runs over the model's outputs."""
    return (scores[..., 0] > 0).astype(np.intp) if scores.shape[-1] == 1 else scores.argmax(-1)
