"""A caller's arrays as a `Sample`."""

import warnings
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array
from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._validation.splits import row_groups
from randfeat._validation.task import holds_classes


def as_sample(X: Any, y: Any, groups: Any, times: Any, task: str | None) -> Sample:
    if sparse.issparse(X):
        require_memory(8 * X.shape[0] * X.shape[1], "A dense copy of X", "use fewer rows")
        X = X.toarray()
    x = check_array(X, dtype=[np.float64, np.float32], input_name="X")
    check_consistent_length(x, y, groups, times)
    categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    labels, y = _numbered(y, "y"), column_or_1d(y)
    if not labels.any():
        raise InputError("y has only one value, so there is nothing to predict.")
    groups = None if groups is None else _numbered(groups, "groups")
    held = row_groups(groups, times, np.ones(len(y)))

    if task is None:
        task = "classification" if categorical else _task_of(y)
    if task == "classification":
        return Sample(x, labels, int(labels.max()) + 1, *held)
    return Sample(x, check_array(y, dtype=float, ensure_2d=False, input_name="y"), 0, *held)


def _numbered(values: Any, name: str) -> Array:
    """The same number from 0 for equal values."""
    if np.ndim(values) == 0 or np.shape(values)[1:] not in ((), (1,)):
        raise InputError(f"{name} must have one value for each row.")
    codes, _ = pd.factorize(np.asarray(values, dtype=object).ravel())
    if (codes < 0).any():
        raise InputError(f"{name} is missing in row {codes.argmin()}.")
    return codes


def _task_of(y: Array) -> str:
    distinct = pd.unique(y)
    if not all(isinstance(value, Real | Decimal) for value in distinct):
        return "classification"
    if holds_classes(distinct.astype(float), len(y)):
        return "classification"
    if all(isinstance(value, Integral) for value in distinct):
        warnings.warn(
            f"y has {len(distinct)} distinct integers, and is taken for a quantity. "
            "Pass task='classification' if they are classes, or task='regression'.",
            stacklevel=4,
        )
    return "regression"
