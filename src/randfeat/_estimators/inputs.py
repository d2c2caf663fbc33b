"""Checks of what users pass in. Only this file uses scikit-learn's private validation."""

import copy
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from randfeat._core.backend import Array
from randfeat._core.families import FAMILIES, FeatureFamily, PairFamily
from randfeat._core.plugins import check_family
from randfeat._errors import InputError
from randfeat._validation.task import MOST_NUMBERED_CLASSES, holds_classes

POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
COUNT = Interval(Integral, 1, None, closed="left")
LEAK = Interval(Real, -1, 1, closed="both")
FAMILY = [StrOptions(set(FAMILIES)), FeatureFamily]


def checked(estimator: Any, x: Any, *y: Any, **options: Any) -> Any:
    """Validate X, or X and y, as scikit-learn does, and refuse columns of text or dates.

    Numbers keep their type, so a large input is not copied.
    """
    # scikit-learn lets a DataFrame's categories and dates through, whatever they hold.
    for name, dtype in x.dtypes.items() if hasattr(x, "iloc") and x.ndim == 2 else ():
        levels = getattr(dtype, "categories", None)
        if dtype.kind in "mM" or (levels is not None and levels.dtype.kind not in "biuf"):
            raise InputError(
                f"Column {name!r} of X has the type {dtype.name}, but inputs must be numeric: "
                "encode it first, or use the command `randfeat fit`, which does."
            )
    result = validate_data(estimator, x, *y, accept_sparse="csr", dtype="numeric", **options)
    matrix = result[0] if y else result
    if matrix.dtype.kind in "mM":
        raise InputError(f"X has the type {matrix.dtype}, but inputs must be numeric.")
    if matrix.dtype == object:  # as from a list that holds None, or categories beside booleans
        matrix = check_array(matrix, dtype=np.float64, input_name="X")
    return (matrix, result[1]) if y else matrix


def as_targets(y: Any) -> tuple[Array, int]:
    """Decide whether `y` holds class labels or regression targets, and convert it to an array.

    Returns (class numbers, number of classes) for labels, and (float targets, 0) for regression.
    Floating-point numbers count as regression targets. So do over 20 different integers, unless
    they run 0, 1, 2 and so on, as class numbers do. Anything else counts as labels.
    """
    values = np.asarray(y)
    if values.ndim == 1 or values.shape[1:] == (1,):
        classes, distinct = pd.factorize(values.ravel(), sort=True)
        if classes.min() < 0:
            raise InputError(f"y has no value in row {classes.argmin()}: remove that row.")
        kind = getattr(y, "dtype", values.dtype).kind  # "O" for pandas's categories
        are_numbered = kind in "iu" and np.array_equal(distinct, range(len(distinct)))
        most = len(distinct) if are_numbered else MOST_NUMBERED_CLASSES
        if kind not in "iuf" or (kind != "f" and holds_classes(distinct, len(classes), most)):
            return classes, max(2, len(distinct))
    return check_array(values, dtype=np.float64, ensure_2d=False, input_name="y"), 0


def one_of(*names: str) -> StrOptions:
    return StrOptions(set(names))


def resolve_family(
    features: str | FeatureFamily, leak: float = 0.0, sampling: str = "uniform"
) -> FeatureFamily:
    """Return the `FeatureFamily` for an estimator's argument `features`, a name or an object.

    `leak` is the slope of a ReLU for negative inputs, and `sampling` names the way in which the
    features will be drawn. Raises `InputError` if the family does not support those values, or if
    it is user-defined and fails `check_family`.
    """
    # A copy, so that a fitted model does not change when the user's object does.
    family = FAMILIES[features] if isinstance(features, str) else copy.deepcopy(features)
    name = features if isinstance(features, str) else type(family).__name__
    if leak and not family._accepts_leak:
        raise InputError(
            f"leak={leak:g} does not apply to the family {name}: leave it at 0. "
            "It sets the slope of ReLU features for negative inputs."
        )
    if sampling not in ("auto", "uniform") and not isinstance(family, PairFamily):
        raise InputError(
            f"sampling={sampling!r} does not apply to the family {name}, which cannot be drawn "
            'from pairs of rows: use "uniform".'
        )
    check_family(family)
    return family._with_leak(leak) if leak else family


def master_seed(random_state: Any) -> int:
    """Turn scikit-learn's `random_state` into the one integer that seeds all of a fit's draws."""
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))


def row_weights(sample_weight: Any, n_rows: int) -> Array:
    """Check `sample_weight`, and return one float64 weight for each row. None gives ones."""
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, 1 if sample_weight is None else sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}, but X has {n_rows} rows. "
            "Give one weight for each row."
        )
    if weights.min() < 0:
        raise InputError("Negative values in sample_weight: a weight is zero or more.")
    if not weights.any():
        raise InputError("Every sample weight is zero: at least one must be non-zero.")
    return weights
