"""A caller's arrays as a `Sample`."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from randfeat._comparison.splits import Sample
from randfeat._core.backend import Array
from randfeat._errors import InputError
from randfeat._machine import require_memory

#: Whole numbers with more distinct values than this are taken for a quantity.
_MOST_CLASSES = 20


def as_sample(X: Any, y: Any, groups: Any, task: str | None) -> Sample:
    if sparse.issparse(X):
        require_memory(8 * X.shape[0] * X.shape[1], "A dense copy of X", "use fewer rows")
        X = X.toarray()
    x = check_array(X, dtype=[np.float64, np.float32], input_name="X")
    check_consistent_length(x, y, groups)
    categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    labels, y = _numbered(y, "y"), column_or_1d(y)
    if not labels.any():
        raise InputError("y has only one value, so there is nothing to predict.")
    groups = None if groups is None else _numbered(groups, "groups")

    if task is None:
        task = "classification" if categorical else _task_of(y, labels.max() + 1)
    if task == "classification":
        return Sample(x, labels, int(labels.max()) + 1, groups)
    return Sample(x, check_array(y, dtype=float, ensure_2d=False, input_name="y"), 0, groups)


def _numbered(values: Any, name: str) -> Array:
    """The same number from 0 for equal values."""
    if np.ndim(values) == 0 or np.shape(values)[1:] not in ((), (1,)):
        raise InputError(f"{name} must have one value for each row.")
    codes, _ = pd.factorize(np.asarray(values, dtype=object).ravel())
    if (codes < 0).any():
        raise InputError(f"{name} is missing in row {codes.argmin()}.")
    return codes


def _task_of(y: Array, n_values: int) -> str:
    y = pd.Series(y).infer_objects().to_numpy()
    if y.dtype.kind not in "iuf" or n_values == 2:
        return "classification"
    if (y != np.round(y)).any():
        return "regression"
    if n_values <= _MOST_CLASSES:
        return "classification"
    if y.dtype.kind != "f":
        warnings.warn(
            f"y has {n_values} distinct integers, and is taken for a quantity. "
            "Pass task='classification' if they are classes, or task='regression'.",
            stacklevel=2,
        )
    return "regression"
