"""The features of new rows, in NumPy: a fitted model of a built-in family needs no TensorFlow."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._core.features import FeatureMap
from randfeat._errors import InputError


def precision(x: Any) -> type[np.floating[Any]]:
    """Return the dtype in which to compute features: float32 if `x` is float32, else float64."""
    return np.float32 if x.dtype == np.float32 else np.float64


def feature_blocks(features: FeatureMap, rows: Rows) -> Iterator[tuple[slice, Array]]:
    """Compute the features of `rows` in NumPy, and yield (slice of rows, their features) in blocks.

    The features are scale · activation(x·W + b). The bandwidth factors `stretch` and `shift` of
    `features` are ignored, so its W and b must already include them, as a fitted estimator's do.
    """
    dtype, sparse = precision(rows.x), rows.mostly_zero
    if sparse:  # centring would fill the zeros in, so the scaling moves into W and b
        weights = features.weights / rows.spread[:, None]
        biases = features.biases - rows.centre @ weights
    else:
        weights, biases = features.weights.astype(dtype, copy=False), features.biases
    for part in row_blocks(len(rows), max(features.size, 0 if sparse else rows.width)):
        z = (rows.x[rows.index[part]] if sparse else rows[part].dense(dtype)) @ weights
        z += biases
        yield part, features.scale * features.family._numpy_activation(z.astype(dtype, copy=False))


def feature_matrix(features: FeatureMap, rows: Rows) -> Array:
    """The features of `rows` as one array. Raises `InputError` if those of some row overflow."""
    matrix = np.empty((len(rows), features.size), precision(rows.x))
    with np.errstate(over="ignore", invalid="ignore"):
        for part, block in feature_blocks(features, rows):
            matrix[part] = require_finite(block, part.start)
    return matrix


def require_finite(outputs: Array, first_row: int = 0) -> Array:
    """Return `outputs` unchanged, or raise an error that names the first row that is not finite.

    `outputs` may be for only a block of the user's input X. `first_row` is the row of X at which
    that block starts, so that the error gives the right row number.
    """
    if not np.isfinite(outputs).all():
        row = first_row + np.argmin(np.isfinite(outputs).all(axis=1))
        raise InputError(
            f"Row {row} of X has values so large that its features overflow. "
            "Check that row for errors, or rescale the columns."
        )
    return outputs
