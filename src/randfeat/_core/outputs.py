"""Features and scores of many rows, without ever holding all the features."""

from collections.abc import Iterable, Iterator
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


def stored(blocks: Iterable[tuple[slice, Tensor]], n_rows: int, width: int) -> Tensor:
    """Blocks of rows as one matrix. Filled in place, it needs half the memory of a concat."""
    # TensorFlow adopts a NumPy buffer without a copy if it starts on a 64-byte boundary.
    buffer = np.empty(n_rows * width + 16, dtype=np.float32)
    offset = -buffer.ctypes.data % 64 // 4
    matrix = buffer[offset : offset + n_rows * width].reshape(n_rows, width)
    for rows, block in blocks:
        matrix[rows] = np.asarray(block)
    return tf.experimental.dlpack.from_dlpack(matrix.__dlpack__())


def scores(features: FeatureMap, x: Any, weights: Array) -> Array:
    """The scores (rows, outputs) of inputs (rows, d) under outer weights (outputs, N)."""
    result = np.empty((x.shape[0], len(weights)), dtype=np.float32)
    outer = tf.constant(weights, tf.float32)
    for rows, phi in feature_blocks(features, x):
        result[rows] = combine(phi, outer)
    return result
