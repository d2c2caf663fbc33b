"""Classification on random features."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily
from randfeat._core.losses import decode, encode
from randfeat._errors import InputError
from randfeat._estimators.base import RandomFeaturesModel
from randfeat._estimators.inputs import POSITIVE, checked, one_of, row_weights
from randfeat._estimators.scaler import ColumnScaler
from randfeat._solvers.logistic import probabilities
from randfeat._validation.problem import Problem
from randfeat._validation.splits import row_groups

#: Time and memory grow with the classes, and with more y is likely numeric or an identifier.
MOST_CLASSES = 2000


class RandomFeaturesClassifier(ClassifierMixin, RandomFeaturesModel):
    """A linear classifier on N random features, computed in batches.

    `fit` scales the columns, draws the features, and solves for the outer weights on all rows.
    Whatever is left at "auto" is chosen by validation on a sample of them. Unless the scaling is
    "none", outliers among the inputs are clipped as `ColumnScaler` does it.

    Parameters
    ----------
    features : str or FeatureFamily, default="relu"
        The family: "relu", "fourier", "orthogonal", "sorf", "cosine_sine", "sobol", "matern12",
        "matern", "matern52", "laplace", "step", or one of your own. Only the first two take
        `leak`, and can be drawn from pairs of rows. "auto" blends several
        kinds of features by validation, and is the most accurate on tables. It takes only
        `n_components`, `alpha`, `scaling`, `class_weight`, `max_iter` and `random_state`, and has
        no `coef_`, `intercept_`, `random_weights_` or `random_offset_`.
    n_components : int, default=1000
        N, the number of features.
    gamma : float or "auto", default="auto"
        The bandwidth, on the scaled columns. Given a number, `scaling` and `sampling` are not
        searched either: their "auto" then means "none" and "uniform".
    alpha : float or "auto", default="auto"
        The penalty on the outer weights: `Ridge`'s alpha, or 1/C of `LogisticRegression`.
        SGD has none.
    solver : "logistic", "ridge" or "sgd", default="logistic"
        "logistic" converges and gives probabilities. "ridge" regresses on ±1, in one pass over
        the rows. "sgd" is the paper's: hinge loss for two classes and softmax for more, with
        `partial_fit`.
    scaling : "auto", "columns", "global" or "none", default="auto"
        "columns" standardises each column, but leaves two-valued ones a range of 1. "global"
        centres them and divides all by one number, which suits pixels.
    sampling : "auto", "uniform", "pairs" or "sparse", default="auto"
        "uniform" is the paper's draw. With "pairs", each feature tells two training rows of
        different classes apart. With "sparse", most of those see only a few columns.
    pool : int, default=1
        Draw this many candidates for each feature, and keep the best by forward selection.
    leak : float in [-1, 1], default=0.0
        ReLU's slope below zero.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the sample weights.
    learning_rate : float or "auto", default="auto"
        SGD's constant rate, in the paper's units.
    precondition : bool, default=False
        With SGD, multiply each gradient by the inverse of the features' second moments, and put
        no bound on the weights. SGD then gets much nearer to the optimum in the same epochs, and
        a step costs N² more operations for each output. The first batch of `partial_fit` must
        have at least 3N rows.
    max_iter : int or None, default=None
        Steps of the logistic solver (300), or epochs of SGD (5, or enough for 200 steps).
    tol : float, default=1e-4
        The logistic solver stops when a step promises less than this share of the loss.
    random_state : int, RandomState or None, default=None
        Fixes the features, the validation rows and the order of SGD.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    gamma_, alpha_, learning_rate_, scaling_, sampling_
        The settings used; None for one that the solver does not have.
    validation_scores_ : list of dict
        Every setting tried, with its score (higher is better).
    center_, scale_ : ndarray of shape (n_features,)
        The features see `(X - center_) / scale_`.
    random_weights_, random_offset_ : ndarray of shape (n_features, N) and (N,)
    coef_, intercept_ : ndarray of shape (n_outputs, N) and (n_outputs,)
        Two classes have one output.
    n_components_ : int
        The features in the model: N, or with "auto" those of all its draws and regions.
    n_iter_ : int

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from randfeat import RandomFeaturesClassifier
    >>> X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    >>> RandomFeaturesClassifier(random_state=0).fit(X, y).predict([[0, 0.4], [1, 0]])
    array([1, 0])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RandomFeaturesModel._parameter_constraints,
        "solver": [one_of("logistic", "ridge", "sgd")],
        "class_weight": [dict, one_of("balanced"), None],
        "tol": [POSITIVE],
    }

    def __init__(
        self,
        features: str | FeatureFamily = "relu",
        *,
        n_components: int = 1000,
        gamma: float | str = "auto",
        alpha: float | str = "auto",
        solver: str = "logistic",
        scaling: str = "auto",
        sampling: str = "auto",
        pool: int = 1,
        leak: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        learning_rate: float | str = "auto",
        precondition: bool = False,
        max_iter: int | None = None,
        tol: float = 1e-4,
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
        self.class_weight = class_weight
        self.learning_rate = learning_rate
        self.precondition = precondition
        self.max_iter = max_iter
        self.tol = tol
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
        X, y = checked(self, X, y)
        check_classification_targets(y)
        self._set_classes(y)
        self._fit(*self._problem(X, y, sample_weight, groups, times))
        if self.solver == "ridge":  # from targets 0 and 1 to ±1
            self.coef_, self.intercept_ = 2 * self.coef_, 2 * self.intercept_ - 1
        return self

    @available_if(RandomFeaturesModel._uses_sgd)
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Update the classifier by one pass of SGD over the batch (X, y), and return it.

        The first call needs `classes`, the list of all labels that can occur. That call also draws
        the random features, and uses its batch to choose any hyperparameters that are set to
        "auto".
        """
        self._validate_params()
        if self.class_weight == "balanced":
            raise InputError(
                'partial_fit does not support class_weight="balanced", since one batch may not '
                "show how frequent each class is. Give a dict that maps each class to its weight."
            )
        first = not self.__sklearn_is_fitted__()
        X, y = checked(self, X, y, reset=first)
        check_classification_targets(y)
        if first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        if first:
            self._set_classes(classes)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise InputError(
                f"classes={classes!r} is not the same as on the first call to partial_fit. "
                "Pass the same classes, or leave the argument out."
            )
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise InputError(
                f"y has the label {unknown.tolist()[0]!r}, which is not in classes. "
                "List every label in the argument classes on the first call to partial_fit."
            )
        self._require_rows_to_precondition(y, sample_weight)
        self._fit_further(*self._problem(X, y, sample_weight))
        return self

    def decision_function(self, X: Any) -> Array:
        """Return each class's score for each row of X, with the shape (n_samples, n_classes).

        With two classes the shape is (n_samples,), and a positive score predicts `classes_[1]`.
        """
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score."""
        indices = decode(self._scores(X))
        return self.classes_[indices]

    def _has_probabilities(self) -> bool:
        softmax = self.solver == "sgd" and len(getattr(self, "classes_", ())) > 2
        if self.solver != "logistic" and not softmax:
            raise AttributeError(
                'predict_proba needs solver="logistic", or solver="sgd" fitted to three or more '
                "classes. Otherwise use decision_function, which gives scores."
            )
        return True

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """Probabilities (n_samples, n_classes), in the order of `classes_`."""
        scores = self._scores(X)
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores), scores])
        return probabilities(scores)

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.solver == "logistic" and self.alpha == 0:
            # Separable rows, the usual case with many features, have no optimum then.
            raise InputError(
                "The logistic solver needs an alpha above 0. Without that L2 penalty, the loss "
                "has no minimum when the classes are separable."
            )

    def _set_classes(self, labels: Any) -> None:
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError(f"A classifier needs two classes, but got {len(self.classes_)} class.")
        if len(self.classes_) > MOST_CLASSES:
            raise InputError(
                f"y has {len(self.classes_):,} classes, and the limit is {MOST_CLASSES:,}: "
                "merge rare classes, or use RandomFeaturesRegressor if y is numeric."
            )

    def _problem(
        self, X: Any, y: Array, sample_weight: Any, groups: Any = None, times: Any = None
    ) -> tuple[Problem, ColumnScaler | None, str]:
        labels = np.searchsorted(self.classes_, y)
        weights = row_weights(sample_weight, len(y))
        if self.class_weight == "balanced":
            totals = np.bincount(labels, weights)
            weights = weights * totals[totals > 0].mean() / np.where(totals, totals, 1)[labels]
        elif self.class_weight is not None:
            classes = self.classes_
            factors = compute_class_weight(self.class_weight, classes=classes, y=classes)
            if not (np.isfinite(factors).all() and factors.min() >= 0 and factors[labels].any()):
                raise InputError("class_weight must be finite, not negative and not all zero.")
            weights = row_weights(weights * factors[labels], len(y))
        grouping = row_groups(groups, times, weights)
        self._require_memory(len(y), 1 if len(self.classes_) == 2 else len(self.classes_))
        loss, targets = encode(labels, len(self.classes_))
        np.maximum(targets, 0, out=targets)
        return *self._training_rows(X, targets, weights, labels, *grouping), loss
