"""`ColumnScaler`, the one place where the scaling and clipping of inputs are learnt.

The estimators, the comparison of feature maps and the command line all fit one on their training
rows. Only the paper's own experiment does not: it standardises as the paper does.
"""

from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from randfeat._core.backend import Array
from randfeat._core.design import row_blocks
from randfeat._core.inference import precision
from randfeat._estimators import extremes
from randfeat._estimators.inputs import as_targets, checked, one_of, row_weights
from randfeat._machine import require_memory
from randfeat._validation.fences import Fences
from randfeat._validation.outliers import input_fences
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import SCALINGS, Columns, median_filled
from randfeat._validation.splits import row_groups


class ColumnScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Clip the outliers of each column, and then bring the columns to a common scale.

    A value x of a column becomes::

        (clip(x) − center_) / scale_

    where `center_` is the mean of the clipped training values, and `scale_` is their standard
    deviation, or their range if the column has only two values. With `clip=False` and no such
    column, this is scikit-learn's `StandardScaler`.

    Let m be a column's median, and s its robust deviation: 1.48 times the median distance from m
    of the values that differ from m. A value is an outlier if z = (x − m) / s lies beyond ±10.
    A column with outliers may be clipped smoothly, after Holzmüller, Grinsztajn and Steinwart
    (*Better by Default*, 2024). Then z is first limited to ±10, and, up to a constant::

        clip(x) = s · z / √(1 + (z / 3)²)

    In any other column clip(x) = x for every training value. A new value stops at a bound that
    lies beyond the training range by twice the width of that range, or by 20 times if the column
    has outliers, and by at least 6 · `scale_`. A warning names the values that reach a bound.

    Missing values (NaN) are ignored in `fit` and stay missing in `transform`. A sparse matrix is
    accepted, but the output is dense, since it is centred.

    Parameters
    ----------
    scaling : "columns", "global" or "none", default="columns"
        "columns" gives each column its own scale, as above. A rare 0/1 indicator keeps its range
        of 1, since standardised it would outweigh all other columns wherever it is set. "global"
        divides all columns by the root of their mean variance, which suits pixels. "none" only
        centres a column whose offset would cost it its digits in float32, such as a time stamp.
    clip : bool or "auto", default="auto"
        True clips every column with outliers smoothly, and False clips no value at all. "auto"
        clips such a column smoothly only if that lowers the validation error of a small model of
        `y` by more than a standard error, or if a value lies beyond z = ±100,000. Without `y`
        there is no validation, so only the second reason applies.

    Attributes
    ----------
    center_, scale_ : ndarray of shape (n_features,)
    clipped_ : ndarray of bool of shape (n_features,)
        Whether each column is clipped smoothly.

    Examples
    --------
    >>> from randfeat import ColumnScaler
    >>> X = [[10, 0], [20, 0], [30, 0], [40, 1]]
    >>> ColumnScaler().fit(X).transform([[25, 0], [36.18, 1]]).round(2)
    array([[ 0.  , -0.25],
           [ 1.  ,  0.75]])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "scaling": [one_of(*SCALINGS)],
        "clip": ["boolean", one_of("auto")],
    }
    #: How each column is clipped, or None with `clip=False`.
    _fences: Fences | None

    def __init__(self, scaling: str = "columns", *, clip: bool | Literal["auto"] = "auto") -> None:
        self.scaling = scaling
        self.clip = clip

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Learn how to clip and scale each column.

        Only `clip="auto"` looks at `y`. It takes `y` for classes unless it holds floating-point
        numbers, or more than 20 different integers that are not the class numbers 0, 1, 2 and so
        on. With `groups`, a label for each row, its
        validation holds out whole groups. With `times` it holds out the latest rows.
        """
        self._validate_params()
        X = checked(self, X, ensure_all_finite="allow-nan")
        weights = row_weights(sample_weight, X.shape[0])
        if sparse.issparse(X) and np.isnan(X.data).any():
            X = _dense(X)
        filled, is_missing = median_filled(X, np.flatnonzero(weights))
        y = y if self.clip == "auto" and y is not None else np.zeros(len(weights))
        check_consistent_length(weights, y)
        problem = Problem.plain(filled, *as_targets(y), *row_groups(groups, times, weights))
        problem = Problem.of(
            filled, problem.targets, weights, problem.strata, problem.groups, problem.in_time
        )
        self._fit_problem(problem)
        if is_missing is not None:
            # The medians served to find the outliers, and must not shrink the deviations.
            known = np.where(is_missing, np.nan, self._clip(filled))
            self._columns = Columns.of_known(known, weights)
        self._use(self.scaling)
        if self._fences is not None:
            extremes.warn_of_inputs(filled, weights, self._fences, self._column_names)
        return self

    def transform(self, X: Any) -> Array:
        """The clipped and scaled rows: in float32 if X is, and otherwise in float64."""
        check_is_fitted(self)
        X = _dense(checked(self, X, reset=False, ensure_all_finite="allow-nan"))
        scaled = np.empty(X.shape, precision(X))
        if self._fences is not None:
            X = extremes.clipped(X, self._fences, self._column_names)
        for block in row_blocks(*X.shape):  # in float64, so that a large offset costs no digits
            scaled[block] = (X[block] - self.center_) / self.scale_
        return scaled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _fit_problem(self, problem: Problem) -> Problem:
        """Learn each column's clipping bounds and statistics from the training data `problem`.

        Returns the data with outliers clipped, but not yet scaled. The estimators call this in
        place of `fit`, since they have checked their inputs already. They then try several ways of
        scaling, and pass the best to `_use`.
        """
        self._fences = input_fences(problem, validate=self.clip == "auto") if self.clip else None
        problem = replace(problem, rows=replace(problem.rows, x=self._clip(problem.rows.x)))
        self._columns = Columns.of(problem.rows, problem.weights)
        return problem

    def _use(self, scaling: str) -> None:
        """Set `center_`, `scale_` and the final clipping bounds from the columns' statistics.

        `scaling` names the way to scale the columns: "columns", "global" or "none".
        """
        self.center_, self.scale_ = self._columns.scaler(scaling)
        self.clipped_ = np.zeros(len(self.scale_), dtype=bool)
        if self._fences is not None:
            self._fences, self.clipped_ = self._fences.widened(self.scale_), self._fences.is_smooth

    def _clip(self, x: Any) -> Any:
        return x if self._fences is None else self._fences.clip(x)

    @property
    def _column_names(self) -> Any:
        return getattr(self, "feature_names_in_", range(self.n_features_in_))


def _dense(x: Any) -> Array:
    if not sparse.issparse(x):
        return np.asarray(x)
    require_memory(16 * x.shape[0] * x.shape[1], "A dense, scaled copy of X", "use fewer rows.")
    return np.asarray(x.toarray())
