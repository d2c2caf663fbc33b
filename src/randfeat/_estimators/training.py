"""The steps of one fit of an estimator with a single family of features.

They are: choose the settings, draw the features, select among them if there is a pool, and solve
for the outer weights.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import design
from randfeat._core.families import FeatureFamily, PairFamily
from randfeat._core.features import FeatureMap
from randfeat._errors import InputError
from randfeat._estimators import stochastic
from randfeat._estimators.conventions import LARGEST
from randfeat._estimators.converged import (
    PATH_ROWS,
    SELECTION_ROWS,
    alpha_scores,
    converge_logistic,
)
from randfeat._estimators.recipe import GUIDED, SAMPLINGS, Recipe
from randfeat._estimators.search import Search, entry
from randfeat._seeds import stream
from randfeat._solvers.posterior import Posterior, fit_posterior
from randfeat._solvers.ridge import Linear, fit_ridge
from randfeat._solvers.selection import select
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns, is_scaled
from randfeat._validation.search import best
from randfeat._validation.splits import FOLDS

#: With fewer rows than this, sampling="auto" keeps to the paper's draw, which needs none held out.
_ROWS_FOR_PAIRS = 1000
#: The logistic solver's default limit, several times the steps that it usually takes.
_MAX_ITER = 300


class Options(NamedTuple):
    """The constructor arguments of a random-features estimator that training needs.

    The docstrings of `RandomFeaturesClassifier` and `RandomFeaturesRegressor` explain each field.
    """

    features: FeatureFamily
    n_components: int
    gamma: Any
    alpha: Any
    solver: str
    scaling: str
    sampling: str
    pool: int
    learning_rate: Any
    max_iter: int | None
    precondition: bool
    tol: float = 0.0
    uncertainty: bool = False


class Trainer:
    """Carries out one fit. Creating it chooses the features' settings and draws the features.

    The caller then uses `converge` for the ridge and logistic solvers, or `prepare_sgd` for SGD.
    """

    def __init__(self, options: Options, problem: Problem, columns: Columns, seed: int) -> None:
        self._options, self._seed = options, seed
        self.log: list[dict[str, Any]] = []
        if not is_scaled(options.scaling, options.gamma):
            check_unscaled(columns)
        distinct = problem.without_duplicates()
        if problem.targets.shape[1] > 1 and not problem.strata.any():  # a regression's targets
            distinct = replace(distinct, targets=distinct.targets / distinct.target_units())
        self.recipe = self._choose_recipe(distinct, columns)
        #: Whether the features are drawn without looking at the targets.
        self._blind = self.recipe.sampling == "uniform" and options.pool == 1
        self.problem = problem.scaled(*columns.scaler(self.recipe.scaling))
        #: Settings are chosen, and features drawn, with duplicate rows merged into one.
        self._distinct = distinct.scaled(*columns.scaler(self.recipe.scaling))
        self._sample = self._distinct.sample(stream(seed, "validation rows"), PATH_ROWS)
        self._folds = self._sample.folds(stream(seed, "validation folds"))
        self._start: Linear | None = None
        self.features = self._draw()

    def choose_alpha(self) -> float:
        """Return the user's L2 penalty or, if that is "auto", the best in validation."""
        return self._alpha("alpha", self.features, FOLDS if self._blind else 1)

    def converge(self, alpha: float) -> tuple[Linear, int, Posterior | None]:
        """Fit ridge or logistic regression to all training rows, with the L2 penalty `alpha`.

        Returns the linear model, the solver's number of iterations, and the posterior covariance,
        which is None unless the estimator has `uncertainty=True`.
        """
        options, problem = self._options, self.problem
        if options.solver == "ridge":
            given = design(self.features, problem.rows), problem.targets, problem.weights, alpha
            model, posterior = (
                fit_posterior(*given) if options.uncertainty else (fit_ridge(*given), None)
            )
            return model, 1, posterior
        model, n_iter = converge_logistic(
            self.features,
            problem,
            alpha,
            self._start,
            stream(self._seed, "first steps"),
            tol=options.tol,
            max_iter=options.max_iter or _MAX_ITER,
        )
        return model, max(n_iter, 1), None

    def prepare_sgd(
        self, stepping: stochastic.Stepping, epochs: int | None
    ) -> tuple[Linear, float]:
        """Return the initial linear model for SGD, and the learning rate to use.

        If the user's rate is "auto", it is chosen by validating trial runs of `epochs` epochs (None
        for the default). `stepping` holds the feature map, loss and preconditioner for those runs.
        """
        targets, sample, loss = self.problem.targets, self._sample, stepping.loss
        level = np.average(targets, axis=0, weights=self.problem.weights) * (loss == "squared")
        rng = stream(self._seed, "first weights")
        start = stochastic.first_weights(rng, loss, len(level), self.features.size)
        rate = self._options.learning_rate
        if rate == "auto" and not sample.can_validate:
            rate = 1.0
        elif rate == "auto":
            n_rows = int(np.count_nonzero(self._folds))
            batches = stochastic.epochs_of(rng, n_rows, epochs or stochastic.default_epochs(n_rows))
            # A step grows with its rows' weights, which merging duplicates has raised.
            weights = sample.weights * (self.problem.weights.mean() / self._distinct.weights.mean())
            mean = np.average(sample.targets, axis=0, weights=weights) * (loss == "squared")
            centred = replace(sample, targets=sample.targets - mean, weights=weights)
            rates, scores = stochastic.rate_scores(stepping, centred, start, self._folds, batches)
            rate = self._pick("learning_rate", "learning_rate", rates, scores)
        return Linear(start.T, level), float(rate)

    def _choose_recipe(self, problem: Problem, columns: Columns) -> Recipe:
        """Choose how to scale the inputs, how to draw the features, and the features' bandwidth.

        If `gamma` is "auto", all the settings that are "auto" are tuned by validation on the
        training data `problem`. Otherwise nothing is tuned. `columns` holds the input columns'
        statistics.
        """
        options = self._options
        # A given gamma refers to the paper's features of the columns as they are.
        free = options.gamma == "auto"
        scalings = ("columns", "global") if free else ("none",)
        varied = free and options.solver != "sgd" and len(problem) >= _ROWS_FOR_PAIRS
        varied = varied and isinstance(options.features, PairFamily)
        # Selection gains most from candidates that are drawn where the errors are.
        samplings = (SAMPLINGS if options.pool == 1 else GUIDED) if varied else ("uniform",)
        scalings = scalings if options.scaling == "auto" else (options.scaling,)
        samplings = samplings if options.sampling == "auto" else (options.sampling,)
        gamma = columns.natural_gamma(scalings[0]) if free else float(options.gamma)
        recipe = Recipe(options.features, gamma, samplings[0], scalings[0])
        if not free:
            return recipe
        solver = "preconditioned sgd" if options.precondition else options.solver
        search = Search(problem, columns, options.n_components, solver, self._seed)
        self.log = search.log
        return search.best(recipe, scalings, samplings)

    def _draw(self) -> FeatureMap:
        """Draw the model's `n_components` random features, and return their feature map.

        If the option `pool` is above 1, they are greedily selected from `pool` times as many
        candidates.
        """
        options, seen = self._options, self._distinct
        validating = options.learning_rate if options.solver == "sgd" else options.alpha
        if validating == "auto" and not self._blind and self._sample.can_validate:
            # Fold 0 validates these features later, so its targets must have no part in them.
            seen = seen.excluding(self._sample[np.flatnonzero(self._folds == 0)])
        rng, count = stream(self._seed, "features"), options.n_components
        if options.pool == 1:
            return self.recipe.draw(rng, seen, count)

        def draw(sampling_weight: Array, size: int) -> FeatureMap:
            return self.recipe.draw(rng, seen, size, count, sampling_weight)

        seen = seen.sample(stream(self._seed, "selection rows"), SELECTION_ROWS)
        plain = self.recipe.draw(stream(self._seed, "unselected"), seen, count)
        features, self._start = select(
            draw,
            seen.rows,
            seen.targets,
            seen.weights,
            n_features=count,
            pool=options.pool,
            alpha=self._alpha("selection", plain, 1),
            logistic=options.solver == "logistic",
        )
        return features

    def _alpha(self, stage: str, features: FeatureMap, n_folds: int) -> float:
        """Return the user's L2 penalty or, if that is "auto", the best one for `features`.

        Validation holds out `n_folds` folds in turn. The scores are logged in `validation_scores_`
        under the label `stage`.
        """
        if self._options.alpha != "auto":
            return float(self._options.alpha)
        if not self._sample.can_validate:
            return 1e-2 * float(self.problem.weights.mean())
        logistic = self._options.solver == "logistic"
        alphas, scores = alpha_scores(features, self._sample, self._folds, n_folds, logistic)
        return self._pick(stage, "alpha", alphas, scores)

    def _pick(self, stage: str, name: str, values: Array, scores: Array) -> float:
        """Return the entry of `values`, candidates for the hyperparameter `name`, that scores best.

        Each value with a finite entry in `scores` is added to the validation log under the label
        `stage`.
        """
        finite = np.isfinite(scores)
        for value, score in zip(values[finite], scores[finite], strict=True):
            self.log.append(entry(stage, self.recipe, score, **{name: float(value)}))
        return float(values[best(scores)])


def check_unscaled(columns: Columns) -> None:
    """Raise an `InputError` if an input column is too large to be used without scaling.

    `columns` holds each column's minimum and maximum. Beyond ±1e15, float32 sums would overflow.
    """
    size = np.maximum(-columns.low, columns.high)
    if size.max() > LARGEST:
        raise InputError(
            f"Column {size.argmax()} of X reaches {size.max():.3g}, too large to be used as it is: "
            'set scaling="columns".'
        )
