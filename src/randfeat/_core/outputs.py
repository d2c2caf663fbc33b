"""Features and scores of many rows, without ever holding all the features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.features import FeatureMap, row_blocks


def dense(x: Any) -> Array:
    """Rows of an array or a SciPy sparse matrix, as dense float32."""
    return np.asarray(x.toarray() if hasattr(x, "toarray") else x, dtype=np.float32)


@traced()
def transform(features: FeatureMap, x: Tensor) -> Tensor:
    """φ(x), (rows, N)."""
    return features(x)


@traced()
def activate(features: FeatureMap, projected: Tensor) -> Tensor:
    """φ(x), given x·W."""
    return features.activate(projected)


def combine(phi: Tensor, weights: Tensor) -> Tensor:
    """The scores (rows, outputs) of features (rows, N) under outer weights (outputs, N)."""
    return tf.matmul(phi, weights, transpose_b=True)


def feature_blocks(features: FeatureMap, x: Any) -> Iterator[tuple[slice, Tensor]]:
    """Each block of the rows of `x`, with its features."""
    features = features.loaded()
    for rows in row_blocks(x.shape[0], max(features.size, x.shape[1])):
        yield rows, transform(features, dense(x[rows]))


def scores(features: FeatureMap, x: Any, weights: Array) -> Array:
    """The scores (rows, outputs) of inputs (rows, d) under outer weights (outputs, N)."""
    result = np.empty((x.shape[0], len(weights)), dtype=np.float32)
    outer = tf.constant(weights, tf.float32)
    for rows, phi in feature_blocks(features, x):
        result[rows] = combine(phi, outer)
    return result
