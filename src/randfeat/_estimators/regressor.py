"""Regression on random features."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily
from randfeat._errors import InputError
from randfeat._estimators import extremes
from randfeat._estimators.base import RandomFeaturesModel
from randfeat._estimators.inputs import checked, one_of, row_weights
from randfeat._estimators.scaler import ColumnScaler
from randfeat._validation.problem import Problem
from randfeat._validation.splits import row_groups

#: Sums of targets times features are taken in float32.
_LARGEST_TARGET = 1e30


class RandomFeaturesRegressor(MultiOutputMixin, RegressorMixin, RandomFeaturesModel):
    """Least squares on N random features, computed in batches.

    `fit` scales the columns, draws the features, and solves for the outer weights on all rows.
    Whatever is left at "auto" is chosen by validation on a sample of them. Unless the scaling is
    "none", outliers among the inputs are clipped as `ColumnScaler` does it. The targets are fitted
    as they are given, and a warning names any that lie far from all the others. There may be one
    target or several.

    Parameters
    ----------
    features : str or FeatureFamily, default="relu"
        The family: "relu", "fourier", "orthogonal", "sorf", "cosine_sine", "sobol", "matern12",
        "matern", "matern52", "laplace", "step", or one of your own. Only the first two take
        `leak`, and can be drawn from pairs of rows. "auto" blends several
        kinds of features by validation, and is the most accurate on tables. It takes only
        `n_components`, `alpha`, `scaling`, `max_iter` and `random_state`, and has no
        `coef_`, `intercept_`, `random_weights_` or `random_offset_`.
    n_components : int, default=1000
        N, the number of features.
    gamma : float or "auto", default="auto"
        The bandwidth, on the scaled columns. Given a number, `scaling` and `sampling` are not
        searched either: their "auto" then means "none" and "uniform".
    alpha : float or "auto", default="auto"
        The penalty on the outer weights, as in `Ridge`. SGD has none.
    solver : "ridge" or "sgd", default="ridge"
        "ridge" is exact, in one pass over the rows. "sgd" is the paper's solver on the squared
        loss, with `partial_fit`.
    scaling : "auto", "columns", "global" or "none", default="auto"
        "columns" standardises each column, but leaves two-valued ones a range of 1. "global"
        centres them and divides all by one number, which suits pixels.
    sampling : "auto", "uniform", "pairs" or "sparse", default="auto"
        "uniform" is the paper's draw. With "pairs", each feature tells apart two training rows
        between which the target is steep. With "sparse", most of those see only a few columns.
    pool : int, default=1
        Draw this many candidates for each feature, and keep the best by forward selection.
    leak : float in [-1, 1], default=0.0
        ReLU's slope below zero.
    learning_rate : float or "auto", default="auto"
        SGD's constant rate, in the paper's units.
    max_iter : int or None, default=None
        Epochs of SGD (5, or enough for 200 steps).
    random_state : int, RandomState or None, default=None
        Fixes the features, the validation rows and the order of SGD.

    Attributes
    ----------
    gamma_, alpha_, learning_rate_, scaling_, sampling_
        The settings used; None for one that the solver does not have.
    validation_scores_ : list of dict
        Every setting tried, with its score (higher is better).
    center_, scale_ : ndarray of shape (n_features,)
        The features see (X − center_) / scale_.
    random_weights_, random_offset_ : ndarray of shape (n_features, N) and (N,)
    coef_, intercept_ : ndarray of shape (n_targets, N) and (n_targets,)
    n_components_ : int
        The features in the model: N, or with "auto" those of all its draws and regions.
    n_iter_ : int

    Examples
    --------
    >>> import numpy as np
    >>> from randfeat import RandomFeaturesRegressor
    >>> X = np.linspace(-3, 3, 100)[:, None]
    >>> model = RandomFeaturesRegressor("fourier", random_state=0).fit(X, np.sin(X[:, 0]))
    >>> model.predict([[np.pi / 6]]).round(2)
    array([0.5])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RandomFeaturesModel._parameter_constraints,
        "solver": [one_of("ridge", "sgd")],
    }

    def __init__(
        self,
        features: str | FeatureFamily = "relu",
        *,
        n_components: int = 1000,
        gamma: float | str = "auto",
        alpha: float | str = "auto",
        solver: str = "ridge",
        scaling: str = "auto",
        sampling: str = "auto",
        pool: int = 1,
        leak: float = 0.0,
        learning_rate: float | str = "auto",
        max_iter: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.features = features
        self.n_components = n_components
        self.gamma = gamma
        self.alpha = alpha
        self.solver = solver
        self.scaling = scaling
        self.sampling = sampling
        self.pool = pool
        self.leak = leak
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> Self:
        """Choose the settings, draw the features and train on all rows.

        With `groups`, a label for each row, validation holds out whole groups. With `times`, a
        number or date for each row, it holds out the latest rows. Give at most one of the two.
        """
        self._validate_params()
        self._forget()
        self._fit(*self._problem(X, y, sample_weight, groups, times), "squared")
        return self

    @available_if(RandomFeaturesModel._uses_sgd)
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One pass of SGD. The first call makes the choices, and the intercept, from its rows."""
        self._validate_params()
        self._fit_further(*self._problem(X, y, sample_weight), "squared")
        return self

    def predict(self, X: Any) -> Array:
        """(n_samples,), or (n_samples, n_targets) if y had two dimensions."""
        scores = self._scores(X)
        return scores[:, 0] if self._flat else scores

    def _problem(
        self, X: Any, y: Any, sample_weight: Any, groups: Any = None, times: Any = None
    ) -> tuple[Problem, ColumnScaler | None]:
        first = not self.__sklearn_is_fitted__()
        X, y = checked(self, X, y, reset=first, multi_output=True)
        y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        targets = y.reshape(len(y), -1)
        if np.abs(targets).max() > _LARGEST_TARGET:
            raise InputError(f"y has values beyond {_LARGEST_TARGET:g}: rescale it.")
        if first:
            self._flat = y.ndim == 1
        elif targets.shape[1] != len(self.coef_):
            raise InputError(f"y has {targets.shape[1]} targets, and had {len(self.coef_)} before.")
        weights = row_weights(sample_weight, len(y))
        strata, grouping = np.zeros(len(y), np.intp), row_groups(groups, times, weights)
        self._require_memory(*targets.shape)
        extremes.warn_of_targets(targets, weights)
        return self._training_rows(X, targets, weights, strata, *grouping)
