"""What an estimator does with extreme cells, and says of them. Pickles name `Fences` here."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._validation.extremes import (
    ExtremeValueWarning,
    named_cells,
    on_wild_targets,
    standing_apart,
    wild_targets,
)
from randfeat._validation.fences import Fences
from randfeat._validation.problem import Problem


def clipped(x: Any, fences: Fences, names: Sequence[str | int]) -> Any:
    """The inputs within their fences, with a warning that names any cell beyond them."""
    found = fences.find(x)
    if len(found[0]):
        _warn(f"X has extreme values: {named_cells(x, *found, names)}. They are clipped.")
    return fences.clip(x, found)


def name_kept_cells(problem: Problem, x: Any, fences: Fences, names: Sequence[str | int]) -> None:
    """Warn of the training cells that stand apart, in the columns that are not clipped smoothly."""
    rows, columns = standing_apart(problem.rows).find(x)
    if len(rows):
        kept = ~fences.is_beyond(np.ravel(x[rows, columns]), columns)
        if kept.any():
            cells = named_cells(x, rows[kept], columns[kept], names)
            _warn(f"X has extreme values: {cells}. They are kept, since clipping gains nothing.")


def rows_to_leave_out(problem: Problem, x: Any, targets: Array) -> Array:
    """Whether each row's target is to be left out. A warning names all that are unexplained."""
    wild, left_out = wild_targets(problem, x, targets)
    for sentence in on_wild_targets(targets, wild, left_out):
        _warn(sentence)
    return np.asarray(left_out.any(axis=1))


def _warn(message: str) -> None:
    warnings.warn(message, ExtremeValueWarning, stacklevel=3)
