"""The rows of a comparison, and the training and test rows that each repeat makes of them."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import check_array
from sklearn.utils.validation import has_fit_parameter

from randfeat._core.backend import Array
from randfeat._errors import InputError, blamed_on
from randfeat._validation.outliers import OutlierWarning
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns, median_filled
from randfeat._validation.splits import Split


@dataclass(frozen=True)
class ComparedRows:
    """Some rows of a data set with their targets, as the methods of a comparison get them.

    Unlike a `Problem`, which is what the solvers see, they keep missing values and the user's names
    for columns and classes.
    """

    #: NaN stands for a missing value.
    x: Array
    #: Class numbers from 0, or numeric targets.
    y: Array
    #: 0 for regression.
    n_classes: int
    #: Each row's group or the rank of its time, and whether these are times.
    groups: Array | None = None
    in_time: bool = False
    #: A number that a row shares with its duplicates, once those have been looked for.
    duplicates: Array | None = None
    #: The caller's names of the columns and of the classes, if there are any.
    names: tuple[str, ...] | None = None
    labels: Array | None = None
    #: After scaling: the unscaled rows that these came from, and their numbers in it.
    origin: "ComparedRows | None" = None
    origin_rows: Array | None = None
    #: The caller's X if it was a DataFrame, whose index and types of columns a scorer may read.
    frame: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Array) -> "ComparedRows":
        per_row = {
            name: getattr(self, name) for name in ("x", "y", "groups", "duplicates", "origin_rows")
        }
        per_row["frame"] = None if self.frame is None else self.frame.iloc
        return replace(self, **{k: v[rows] for k, v in per_row.items() if v is not None})

    @cached_property
    def filled(self) -> Array:
        """The inputs `x` with each missing value replaced by its column's median.

        This serves for column statistics and the linear baseline. The feature maps under comparison
        get `x` itself, with its NaN.
        """
        return median_filled(self.x)[0]

    @property
    def has_missing(self) -> bool:
        return self.filled is not self.x

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.problem.rows, self.problem.weights)

    @cached_property
    def problem(self) -> Problem:
        """These rows as a `Problem`, the form that the ridge solver takes."""
        return Problem.plain(self.filled, self.y, self.n_classes, self.groups, self.in_time)

    @cached_property
    def distinct(self) -> Problem:
        """This data set with each set of duplicate rows merged into one row of their summed weight.

        Tuning uses it so that no row is validated on a model that was trained on its duplicate.
        """
        return (
            self.problem
            if self.duplicates is None
            else self.problem.without_duplicates(self.duplicates)
        )

    @property
    def units(self) -> Array:
        """A group number for each row, such that no train/test split may divide a group.

        The groups are the user's groups or times if there are any. Otherwise a row and its
        duplicates form a group.
        """
        own = self.duplicates if self.groups is None else self.groups
        return np.arange(len(self)) if own is None else own

    def with_duplicates_found(self) -> "ComparedRows":
        if self.groups is not None:  # the groups alone then decide every split
            return self
        return replace(self, duplicates=self.problem.originals())

    def parts(self, split: Split, scaler: Any) -> tuple["ComparedRows", "ComparedRows"]:
        """Return the training and test rows of `split`, scaled by a fit to the training rows only.

        `scaler` is any scikit-learn transformer, which is cloned, or None to leave the rows
        unscaled.
        """
        train, test = self[split.train], self[split.test]
        if scaler is None:
            return train, test
        scaler, held = clone(scaler), "times" if self.in_time else "groups"
        takes_groups = self.groups is not None and has_fit_parameter(scaler, held)
        y = pd.Categorical(train.y) if self.n_classes else train.y.copy()
        # The comparison names the outliers once, and not in every repeat.
        with (
            blamed_on("The columns cannot be scaled"),
            warnings.catch_warnings(action="ignore", category=OutlierWarning),
        ):
            scaler.fit(train._inputs(), y, **({held: train.groups} if takes_groups else {}))
            train, test = train._transformed(scaler), test._transformed(scaler)
        return (
            replace(train, origin=self, origin_rows=split.train),
            replace(test, origin=self, origin_rows=split.test),
        )

    def inputs_as_given(self) -> Any:
        """These rows as the user gave them, before any scaling."""
        if self.frame is not None:
            return self.frame.copy()
        if self.origin is None or self.origin_rows is None:
            return self._inputs()
        return self.origin[self.origin_rows]._inputs()

    def _inputs(self) -> Any:
        """A copy of x, since a transformer may work in place, with its column names if any."""
        return pd.DataFrame(self.x.copy(), columns=self.names) if self.names else self.x.copy()

    def _transformed(self, scaler: Any) -> "ComparedRows":
        """Return these rows transformed by the fitted `scaler`, with its output column names."""
        output = scaler.transform(self._inputs())
        names = getattr(output, "columns", None)
        if names is None and self.names:
            with suppress(AttributeError):  # some transformers cannot name their outputs
                names = scaler.get_feature_names_out()
        output = output.toarray() if sparse.issparse(output) else output
        x = check_array(output, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")
        if len(x) != len(self):
            raise InputError(
                f"the transformer turned {len(self):,} rows into {len(x):,}. A transformer passed "
                "as standardize must return one row for each row that it gets"
            )
        has_names = names is not None and all(isinstance(name, str) for name in names)
        return replace(self, x=x, names=tuple(names) if names is not None and has_names else None)
