"""The warnings with which the estimators and `ColumnScaler` name outliers.

Pickles of earlier releases look for the class `Fences` in this module, so it keeps its name.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._validation.fences import Fences
from randfeat._validation.outliers import (
    OutlierWarning,
    isolated_outliers,
    listed_values,
    outlying_targets_message,
)


def clipped(x: Any, fences: Fences, names: Sequence[str | int]) -> Any:
    """Return the inputs `x` with outliers clipped, and warn about any that were found.

    `fences` holds each column's lower and upper bound, beyond which a value is an outlier. `names`
    has the columns' names for the warning.
    """
    found = fences.find(x)
    _warn_of_clipping(x, *found, names)
    return fences.clip(x, found)


def warn_of_inputs(x: Any, weights: Array, fences: Fences, names: Sequence[str | int]) -> None:
    """Warn about outliers in the training inputs `x`, and say whether they are clipped or kept.

    Rows whose entry in `weights` is 0 are ignored. `fences` holds each column's clipping bounds,
    and `names` has the columns' names for the warning.
    """
    used = np.flatnonzero(weights)
    rows, columns = isolated_outliers(Rows.of(x)[used])
    if (kept := ~fences.is_smooth[columns]).any():
        values = listed_values(x, rows[kept], columns[kept], names)
        _warn(
            f"X has outliers: {values}. They are kept as they are, since validation showed no "
            "gain from clipping them. If they are errors, correct them."
        )
    rows, columns = fences.find(x)
    is_used = np.isin(rows, used)
    _warn_of_clipping(x, rows[is_used], columns[is_used], names)


def warn_of_targets(targets: Array, weights: Array) -> None:
    """Warn about regression targets that lie far from all others, ignoring rows of weight 0."""
    used = Rows.of(targets)[np.flatnonzero(weights)]
    if message := outlying_targets_message(used, "give their rows a sample_weight of 0"):
        _warn(message)


def _warn_of_clipping(x: Any, rows: Array, columns: Array, names: Sequence[str | int]) -> None:
    if len(rows):
        _warn(
            f"X has outliers: {listed_values(x, rows, columns, names)}. They are clipped, so the "
            "model takes them for less extreme values. If they are errors, correct them."
        )


def _warn(message: str) -> None:
    warnings.warn(message, OutlierWarning, stacklevel=3)
