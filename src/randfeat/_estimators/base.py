"""`RandomFeaturesModel`, the base class that fits and predicts for the classifier and regressor."""

import inspect
import warnings
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from randfeat._auto.model import EXTRAPOLATION_ADVICE, Blend, ExtrapolationWarning
from randfeat._auto.stacking import fit_blend
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.design import Rows
from randfeat._core.features import FeatureMap
from randfeat._core.inference import feature_blocks, feature_matrix, require_finite
from randfeat._errors import InputError
from randfeat._estimators import extremes, stochastic
from randfeat._estimators.inputs import (
    COUNT,
    FAMILY,
    LEAK,
    NOT_NEGATIVE,
    POSITIVE,
    checked,
    master_seed,
    one_of,
    resolve_family,
    row_weights,
)
from randfeat._estimators.memory import working_bytes
from randfeat._estimators.recipe import SAMPLINGS
from randfeat._estimators.scaler import ColumnScaler
from randfeat._estimators.training import Options, Trainer, check_unscaled
from randfeat._machine import require_memory
from randfeat._seeds import stream
from randfeat._solvers.posterior import Posterior
from randfeat._solvers.ridge import Linear
from randfeat._validation.fences import Fences
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import SCALINGS, is_scaled

_AUTO = one_of("auto")
#: The arguments that `features="auto"` takes. The others apply to one family or one solver.
_FOR_AUTO = {
    "features",
    "n_components",
    "alpha",
    "scaling",
    "class_weight",
    "max_iter",
    "random_state",
}


class RandomFeaturesModel(BaseEstimator):
    """The base class of the random-features classifier and regressor, which fits and predicts.

    It scales the input columns, maps them to random features, and fits a linear model on those.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "features": [*FAMILY, _AUTO],
        "n_components": [COUNT],
        "gamma": [POSITIVE, _AUTO],
        "alpha": [NOT_NEGATIVE, _AUTO],
        "scaling": [one_of("auto", *SCALINGS)],
        "sampling": [one_of("auto", *SAMPLINGS)],
        "pool": [COUNT],
        "leak": [LEAK],
        "learning_rate": [POSITIVE, _AUTO],
        "precondition": ["boolean"],
        "max_iter": [COUNT, None],
        "random_state": ["random_state"],
    }
    features: Any
    solver: str
    max_iter: int | None
    random_state: Any
    n_features_in_: int
    coef_: Array
    intercept_: Array
    gamma_: float | None
    sampling_: str | None
    alpha_: float | None
    learning_rate_: float | None
    #: The bounds at which outliers are clipped, or None if the model clips nothing.
    _fences: Fences | None = None
    #: The model of `features="auto"`, which has no single map and no `coef_`.
    _blend: Blend | None = None
    #: These defaults also serve estimators that were pickled before the options existed.
    precondition: bool = False
    _preconditioner: Array | None = None
    _posterior: Posterior | None = None

    @property
    def n_components_(self) -> int:
        """The number of features in the fitted model."""
        check_is_fitted(self)
        return self._map.size if self._blend is None else self._blend.n_features

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_") or self._blend is not None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _validate_params(self) -> None:
        super()._validate_params()
        for name, argument in inspect.signature(type(self)).parameters.items():
            known = name in self._parameter_constraints and name not in _FOR_AUTO
            if self.features == "auto" and known and getattr(self, name) != argument.default:
                raise InputError(
                    f'{name}={getattr(self, name)!r} does not apply to features="auto": '
                    'leave it out, or name a family such as "relu".'
                )
        if self.precondition and self.solver != "sgd":
            raise InputError(
                f'precondition=True needs solver="sgd". The solver {self.solver!r} converges '
                "without it."
            )

    def compute_features(self, X: Any) -> Array:
        """Compute the random features of new rows, after the model's own clipping and scaling.

        The model's scores are `compute_features(X) @ coef_.T + intercept_`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            It is float32 if X is, and otherwise float64.
        """
        rows = self._new_rows(X)
        if self._blend is not None:
            raise InputError(
                'features="auto" blends several models, so it has no single set of features: '
                'name a family such as "relu".'
            )
        return feature_matrix(self._map, rows)

    def _uses_sgd(self) -> bool:
        if self.solver != "sgd":
            raise AttributeError(f'partial_fit needs solver="sgd", not {self.solver!r}.')
        return True

    def _forget(self) -> None:
        """Delete the fitted model, so that a failed fit leaves no old weights behind."""
        public = ("coef_", "intercept_", "random_weights_", "random_offset_")
        for name in (*public, "_map", "_blend", "_preconditioner", "_posterior"):
            self.__dict__.pop(name, None)

    def _training_rows(
        self, X: Any, targets: Array, weights: Array, *rest: Any
    ) -> tuple[Problem, ColumnScaler | None]:
        """Clip outliers in X, and return the training data and the `ColumnScaler` fitted to them.

        The data are bundled as a `Problem`, and `rest` holds any further arguments of `Problem.of`,
        such as the rows' groups. The columns are not scaled yet, since validation chooses the
        scaling later. After the first batch of `partial_fit`, the stored clipping bounds are used
        and the returned scaler is None.
        """
        if self.__sklearn_is_fitted__() and self.learning_rate_ is not None:
            return Problem.of(self._clipped(X), targets, weights, *rest), None
        params = self.get_params()
        # Columns that are not to be scaled are not clipped either.
        scaler = ColumnScaler(
            clip="auto" if is_scaled(params["scaling"], params["gamma"]) else False
        )
        problem = scaler._fit_problem(Problem.of(X, targets, weights, *rest))
        if scaler._fences is not None:
            extremes.warn_of_inputs(X, weights, scaler._fences, self._column_names)
        return problem, scaler

    @property
    def _column_names(self) -> Any:
        return getattr(self, "feature_names_in_", range(self.n_features_in_))

    def _clipped(self, X: Any) -> Any:
        return X if self._fences is None else extremes.clipped(X, self._fences, self._column_names)

    def _keep_scaling(self, scaler: ColumnScaler, scaling: str) -> None:
        """Store on the estimator the centres, scales and clipping bounds of the input columns.

        They come from the fitted `scaler`, for the method `scaling`: "columns", "global" or "none".
        """
        scaler._use(scaling)
        self.scaling_, self._fences = scaling, scaler._fences
        self.center_, self.scale_ = scaler.center_, scaler.scale_

    def _require_memory(self, n_rows: int, n_outputs: int) -> None:
        params = self.get_params()
        sizes = (n_rows, self.n_features_in_, params["n_components"], n_outputs)
        solver = "auto" if self.features == "auto" else self.solver
        inverts = self.precondition or params.get("uncertainty", False)
        needed = working_bytes(*sizes, solver=solver, pool=params["pool"], inverts=inverts)
        what = f"A fit of {sizes[2]:,} features to {n_rows:,} rows and {n_outputs:,} outputs"
        require_memory(needed, what, "lower n_components, or use fewer rows.")

    @using_tensorflow()
    def _fit(self, problem: Problem, scaler: ColumnScaler | None, loss: str) -> None:
        """Train a new model on the training data `problem`, and store it on the estimator.

        `scaler` holds the statistics of the input columns. `loss` is "squared" for regression, and
        "hinge" or "softmax" for classification. Only the SGD solver tells those last two apart.
        """
        assert scaler is not None
        if self.features == "auto":
            self._fit_blend(problem, scaler, classes=loss != "squared")
            return
        training = self._prepare(problem, scaler)
        if self.solver != "sgd":
            self.alpha_ = training.choose_alpha()
            model, self.n_iter_, self._posterior = training.converge(self.alpha_)
        else:
            stepping = self._stepping(problem, loss)
            model, self.learning_rate_ = training.prepare_sgd(stepping, self.max_iter)
            self.n_iter_ = self.max_iter or stochastic.default_epochs(len(problem))
            batches = stochastic.epochs_of(stream(self._seed, "order"), len(problem), self.n_iter_)
            model = self._descend(problem, stepping, model, batches)
        self._keep(model)

    def _fit_blend(self, problem: Problem, scaler: ColumnScaler, *, classes: bool) -> None:
        """Fit and store the ensemble of random-features models that `features="auto"` asks for.

        `problem` is the training data, `scaler` holds the statistics of its columns, and `classes`
        is true for classification.
        """
        params, columns = self.get_params(), scaler._columns
        scalings = ["columns", "global"] if params["scaling"] == "auto" else [params["scaling"]]
        if scalings == ["none"]:
            check_unscaled(columns)
        self._seed = master_seed(self.random_state)
        self._keep_scaling(scaler, scalings[0])
        problem = problem.without_duplicates().scaled(self.center_, self.scale_)
        alpha = None if params["alpha"] == "auto" else float(params["alpha"])
        self._blend, self.validation_scores_ = fit_blend(
            problem,
            params["n_components"],
            self._seed,
            {name: self.scale_ / columns.scaler(name)[1] for name in scalings},
            (np.array([columns.low, columns.high]) - self.center_) / self.scale_,
            classes=classes,
            penalty=alpha,
            max_iter=self.max_iter,
        )
        self.n_iter_ = 1
        self.gamma_ = self.sampling_ = self.learning_rate_ = None
        self.alpha_ = alpha

    @using_tensorflow()
    def _fit_further(self, problem: Problem, scaler: ColumnScaler | None, loss: str) -> None:
        """Take one pass of SGD over a batch of rows, for `partial_fit`.

        The first call, which alone has a `scaler`, also chooses the settings and draws the
        features.
        """
        if scaler is None:
            model, stepping = Linear(self.coef_.T, self.intercept_), self._stepping(problem, loss)
            if (rate := self.get_params()["learning_rate"]) != "auto":
                self.learning_rate_ = float(rate)
        else:
            training = self._prepare(problem, scaler)
            stepping = self._stepping(problem, loss)
            model, self.learning_rate_ = training.prepare_sgd(stepping, None)
            self.n_iter_ = 0
        for batches in stochastic.one_pass(stream(self._seed, "pass", self.n_iter_), len(problem)):
            model = self._descend(problem, stepping, model, batches)
        self.n_iter_ += 1
        self._keep(model)

    def _require_rows_to_precondition(self, y: Any, sample_weight: Any) -> None:
        """Refuse a batch of `partial_fit` that is too small to estimate the preconditioner from."""
        has_one = self.__sklearn_is_fitted__() and self._preconditioner is not None
        if self.precondition and not has_one:
            n_rows = np.count_nonzero(row_weights(sample_weight, len(np.asarray(y))))
            least = stochastic.PRECONDITIONER_ROWS_PER_FEATURE * self.get_params()["n_components"]
            if n_rows < least:
                raise InputError(
                    "With precondition=True, the first batch of partial_fit needs at least "
                    f"{least:,} rows, three for each feature, but it has "
                    f"{n_rows:,}. Give a larger first batch, or lower n_components."
                )

    def _stepping(self, problem: Problem, loss: str) -> stochastic.Stepping:
        """Return the feature map, the name of the loss and the preconditioner that SGD will use.

        If `precondition=True` and there is no preconditioner yet, one is estimated from the
        training data `problem` and stored.
        """
        if not self.precondition:
            self._preconditioner = None
        elif self._preconditioner is None:
            scaled = problem.scaled(self.center_, self.scale_)
            rng = stream(self._seed, "preconditioner")
            self._preconditioner = stochastic.estimate_preconditioner(self._map, scaled, rng)
        return stochastic.Stepping(self._map, loss, self._preconditioner)

    def _prepare(self, problem: Problem, scaler: ColumnScaler) -> Trainer:
        """Choose the input scaling, bandwidth and sampling method, and draw the random features.

        The choices and the features are stored on the estimator. Returns the `Trainer` that goes on
        to fit a linear model to the training data `problem`.
        """
        self._blend = self._preconditioner = self._posterior = None
        params = self.get_params()
        params["features"] = resolve_family(params["features"], params["leak"], params["sampling"])
        options = Options(**{name: params[name] for name in Options._fields if name in params})
        self._seed = master_seed(self.random_state)
        training = Trainer(options, problem, scaler._columns, self._seed)
        self._set_features(training.features)
        self._keep_scaling(scaler, training.recipe.scaling)
        self.gamma_, self.sampling_ = training.recipe.gamma, training.recipe.sampling
        self.validation_scores_ = training.log
        self.alpha_ = self.learning_rate_ = None
        return training

    def _set_features(self, features: FeatureMap) -> None:
        self._map = features
        self.random_weights_, self.random_offset_ = features.weights, features.biases

    def _descend(
        self, problem: Problem, stepping: stochastic.Stepping, model: Linear, batches: Array
    ) -> Linear:
        """Continue SGD from `model`, with one step for each batch of row numbers in `batches`."""
        assert self.learning_rate_ is not None
        problem = problem.scaled(self.center_, self.scale_)
        if stepping.loss == "squared":
            problem = replace(problem, targets=problem.targets - model.intercept)
        rates = np.array([self.learning_rate_])
        weights = stochastic.run(stepping, problem, model.coef.T, rates, batches)[0]
        return model._replace(coef=stochastic.check_finite(weights, self.learning_rate_).T)

    def _keep(self, model: Linear) -> None:
        self.coef_, self.intercept_ = np.ascontiguousarray(model.coef.T), model.intercept

    def _new_rows(self, X: Any) -> Rows:
        """Check new rows against the fitted columns, and clip and scale them as in training."""
        check_is_fitted(self)
        X = self._clipped(checked(self, X, reset=False))
        return Rows(X, np.arange(X.shape[0]), self.center_, self.scale_)

    def _scores(self, X: Any, model: Linear | None = None) -> Array:
        """Return the raw outputs (rows, outputs) for X: predicted targets, or class scores.

        If a linear `model` is given, it is applied to the features in place of the fitted one.
        """
        rows = self._new_rows(X)
        with np.errstate(over="ignore", invalid="ignore"):
            if self._blend is not None:
                if len(extrapolated_columns := self._blend.extrapolated_columns(rows)):
                    names = ", ".join(repr(self._column_names[j]) for j in extrapolated_columns[:5])
                    found = f"Rows of X lie beyond the training range of column {names}"
                    message = f"{found}: {EXTRAPOLATION_ADVICE}."
                    warnings.warn(message, ExtrapolationWarning, stacklevel=3)
                return require_finite(self._blend.scores(rows))
            coef, intercept = model or Linear(self.coef_.T, self.intercept_)
            scores = np.empty((len(rows), len(intercept)))
            for part, block in feature_blocks(self._map, rows):
                scores[part] = block @ coef.astype(block.dtype, copy=False)
        return require_finite(scores + intercept)
