"""The features of new rows, in NumPy: a fitted model of a built-in family needs no TensorFlow."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._core.features import FeatureMap
from randfeat._errors import InputError


def precision(x: Any) -> type[np.floating[Any]]:
    """Outputs for float32 input are float32, and float64 for any other."""
    return np.float32 if x.dtype == np.float32 else np.float64


def feature_blocks(features: FeatureMap, rows: Rows) -> Iterator[tuple[slice, Array]]:
    """Each block's row numbers, and its scale · activation(x·W + b) in the precision of x.

    The map is an estimator's, whose W and b have the bandwidth folded in.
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


def require_finite(outputs: Array, first_row: int = 0) -> Array:
    """The outputs (rows, any), unless a row's have overflowed."""
    if not np.isfinite(outputs).all():
        row = first_row + np.argmin(np.isfinite(outputs).all(axis=1))
        raise InputError(f"Row {row} of X has values so large that its features overflow.")
    return outputs
