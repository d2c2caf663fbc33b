"""Checks of what users pass in."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval

from randfeat._core.backend import Array
from randfeat._errors import InputError

POSITIVE = Interval(Real, 0, None, closed="neither")
COUNT = Interval(Integral, 1, None, closed="left")
LEAK = Interval(Real, -1, 1, closed="both")

#: For `validate_data`. Numbers keep their type, so that a large input is never copied.
MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": "numeric"}


def master_seed(random_state: Any) -> int:
    """One integer from scikit-learn's `random_state`, from which all streams branch."""
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))


def precision(x: Any) -> type[np.floating[Any]]:
    """Outputs for float32 input are float32, and float64 for any other."""
    return np.float32 if x.dtype == np.float32 else np.float64


def row_weights(sample_weight: Any, n_rows: int) -> Array:
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, 1 if sample_weight is None else sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise InputError("Negative values in sample_weight: a weight is zero or more.")
    if not weights.any():
        raise InputError("Every sample weight is zero: at least one must be non-zero.")
    return weights
