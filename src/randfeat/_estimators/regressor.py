"""Regression on random features."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily
from randfeat._core.inference import feature_blocks, require_finite
from randfeat._errors import InputError
from randfeat._estimators import extremes
from randfeat._estimators.base import RandomFeaturesModel
from randfeat._estimators.inputs import checked, one_of, row_weights
from randfeat._estimators.scaler import ColumnScaler
from randfeat._solvers.posterior import Posterior
from randfeat._solvers.ridge import Linear
from randfeat._validation.problem import Problem
from randfeat._validation.splits import row_groups

#: Sums of targets times features are taken in float32.
_LARGEST_TARGET = 1e30
_CONFORMAL = (
    "For intervals around any other model, use conformal prediction, as in the package MAPIE."
)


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
    precondition : bool, default=False
        With SGD, multiply each gradient by the inverse of the features' second moments, and put
        no bound on the weights. SGD then gets much nearer to the optimum in the same epochs, and
        a step costs N² more operations for each output. The first batch of `partial_fit` must
        have at least 3N rows.
    max_iter : int or None, default=None
        Epochs of SGD (5, or enough for 200 steps).
    uncertainty : bool, default=False
        Read the ridge solution as Bayesian linear regression on the features, which allows
        `predict(X, return_std=True)` and `sample_y`. The model then also stores a matrix of N²
        numbers, or N for each training row if that is fewer. See the Notes.
    random_state : int, RandomState or None, default=None
        Fixes the features, the validation rows and the order of SGD.

    Attributes
    ----------
    gamma_, alpha_, learning_rate_, scaling_, sampling_
        The settings used; None for one that the solver does not have.
    validation_scores_ : list of dict
        Every setting tried, with its score (higher is better).
    center_, scale_ : ndarray of shape (n_features,)
        The features see `(X - center_) / scale_`.
    random_weights_, random_offset_ : ndarray of shape (n_features, N) and (N,)
    coef_, intercept_ : ndarray of shape (n_targets, N) and (n_targets,)
    n_components_ : int
        The features in the model: N, or with "auto" those of all its draws and regions.
    n_iter_ : int
    noise_variance_ : ndarray of shape (n_targets,)
        The estimated variance σ² of the noise. It needs `uncertainty=True`.

    Notes
    -----
    With `uncertainty=True` the targets have normal noise of one variance σ², the outer weights have
    the prior N(0, σ²/α), and the intercept has a flat prior. A row of weight w counts as w
    observations. σ² is the residual sum of squares, over the number of observations less the
    effective degrees of freedom. α comes from validation, and not from maximising the evidence as
    in `BayesianRidge`. The intervals do not account for that choice or for the choice of features.
    Do not trust them where the noise varies with the inputs, or far from the training rows.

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
        "uncertainty": ["boolean"],
    }
    #: The default also serves regressors that were pickled before the option existed.
    uncertainty: bool = False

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
        precondition: bool = False,
        max_iter: int | None = None,
        uncertainty: bool = False,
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
        self.precondition = precondition
        self.max_iter = max_iter
        self.uncertainty = uncertainty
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
        """Update the regressor by one pass of SGD over the batch (X, y), and return it.

        The first call also draws the random features, fixes the intercept at its batch's mean
        target, and uses that batch to choose any hyperparameters that are set to "auto".
        """
        self._validate_params()
        problem, scaler = self._problem(X, y, sample_weight)
        self._require_rows_to_precondition(y, sample_weight)
        self._fit_further(problem, scaler, "squared")
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predict the targets of new rows, and on request their standard deviations.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, with the columns that `fit` was given.
        return_std : bool, default=False
            Also return the standard deviation of a new observation at each row. It includes the
            noise, as that of `BayesianRidge` does. This needs `uncertainty=True`.

        Returns
        -------
        mean : ndarray of shape (n_samples,), or (n_samples, n_targets) if y had two dimensions
            The predictions.
        std : ndarray of the same shape
            Only with `return_std`. The interval mean ± 1.96 std is meant to hold 95% of targets.
        """
        if not return_std:
            return self._shaped_as_y(self._scores(X))
        posterior, rows = self._fitted_posterior("return_std"), self._new_rows(X)
        mean, std = np.empty((2, len(rows), len(self.coef_)))
        with np.errstate(over="ignore", invalid="ignore"):
            for part, block in feature_blocks(self._map, rows):
                mean[part] = block @ self.coef_.T.astype(block.dtype, copy=False)
                std[part] = posterior.deviations(block)
        mean += self.intercept_
        return self._shaped_as_y(require_finite(mean)), self._shaped_as_y(require_finite(std))

    def sample_y(self, X: Any, n_samples: int = 1, random_state: Any = 0) -> Array:
        """Draw functions from the posterior, and evaluate them at X. They have no noise.

        This needs `uncertainty=True`, and follows `GaussianProcessRegressor.sample_y`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            The rows, with the columns that `fit` was given.
        n_samples : int, default=1
            The number of functions.
        random_state : int, RandomState or None, default=0
            Fixes the functions. The same integer and `n_samples` give the same ones at any X.

        Returns
        -------
        ndarray of shape (n_rows, n_samples), or (n_rows, n_targets, n_samples)
            The second shape is for a y that had two dimensions.
        """
        posterior = self._fitted_posterior("sample_y")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        fitted = Linear(self.coef_.T, self.intercept_)
        values = self._scores(
            X, posterior.draw(fitted, n_samples, check_random_state(random_state))
        )
        return self._shaped_as_y(values.reshape(len(values), -1, n_samples))

    @property
    def noise_variance_(self) -> Array:
        if self._posterior is None:
            raise AttributeError("noise_variance_ needs a fit with uncertainty=True.")
        return self._posterior.noise_variance

    def _shaped_as_y(self, by_target: Array) -> Array:
        return by_target[:, 0] if self._flat else by_target

    def _fitted_posterior(self, asked: str) -> Posterior:
        check_is_fitted(self)
        if self._posterior is None:
            raise InputError(
                f'{asked} needs a model that was fitted with uncertainty=True, solver="ridge" and '
                f'one family of features, such as "fourier". {_CONFORMAL}'
            )
        return self._posterior

    def _validate_params(self) -> None:
        if self.uncertainty and (self.features == "auto" or self.solver == "sgd"):
            other = 'features="auto"' if self.features == "auto" else 'solver="sgd"'
            raise InputError(
                f"uncertainty=True does not work with {other}, since it needs one exact ridge "
                f'regression on one family of features, such as "fourier". {_CONFORMAL}'
            )
        super()._validate_params()
        if self.uncertainty and self.alpha == 0:
            raise InputError(
                "uncertainty=True needs an alpha above 0, because the prior variance of the "
                'coefficients is the noise variance divided by alpha. Give one, or use "auto".'
            )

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
            raise InputError(
                f"y has {targets.shape[1]} target columns, but the model was fitted with "
                f"{len(self.coef_)}. Every call to partial_fit must have the same number."
            )
        weights = row_weights(sample_weight, len(y))
        strata, grouping = np.zeros(len(y), np.intp), row_groups(groups, times, weights)
        self._require_memory(*targets.shape)
        extremes.warn_of_targets(targets, weights)
        return self._training_rows(X, targets, weights, strata, *grouping)
