"""The choice of scaling, sampling and bandwidth, by the leave-one-out error of ridge regression.

It stands in for every solver, because one eigendecomposition scores a draw at every α. Rows in
groups or in time are left out a fold at a time instead.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import design
from randfeat._estimators.problem import FOLDS, Problem, Split
from randfeat._estimators.recipe import Recipe
from randfeat._estimators.scaling import Columns
from randfeat._progress import listening, report
from randfeat._seeds import stream
from randfeat._solvers.ridge import RidgePath, held_out_predictions

SEARCH_ROWS, SEARCH_FEATURES = 6000, 750
#: log₁₀ of the least α, relative to the features' variance, that each solver can make use of.
#: Without it the search would favour nearly collinear features that only an exact solver fits.
_LEAST_ALPHA = {"ridge": -8, "logistic": -5, "sgd": -3}


def ridge_scores(
    features: Array, problem: Problem, judged: Array, solver: str = "ridge"
) -> tuple[Array, Array]:
    """A grid of α, largest first, and the leave-one-out R² of each on the judged rows."""
    with listening(None):
        path = RidgePath(features, problem.targets, problem.weights)
    alphas = _alphas(path.trace, solver)
    # In parts, since the residuals are (alphas, rows, outputs).
    parts = np.array_split(alphas, min(len(alphas), 1 + problem.targets.size // 2**18))
    scores = [problem.explained(path.residuals(part)[:, judged], judged) for part in parts]
    return alphas, np.concatenate(scores)


def validate_ridge(
    features: Array, problem: Problem, splits: list[Split], solver: str = "ridge"
) -> tuple[Array, Array]:
    """A grid of α and their R² on the held-out rows, left out singly unless they are in groups."""
    judged = np.concatenate([test for _, test in splits])
    if problem.groups is None:
        return ridge_scores(features, problem, np.sort(judged), solver)
    variance = features[:: 1 + len(features) // 2000].var(axis=0, dtype=np.float64).sum()
    alphas = _alphas(variance * problem.weights.sum(), solver)
    scores, shares = [], []
    for fit, test in splits:
        with listening(None):
            predictions = held_out_predictions(
                features, problem.targets, problem.weights, fit, test, alphas
            )
        scores.append([problem.explained(problem.targets[test] - p, test) for p in predictions])
        shares.append(problem.weights[test].sum())
    return alphas, np.average(scores, axis=0, weights=shares)


def _alphas(trace: float, solver: str) -> Array:
    return (trace or 1) * 10 ** np.arange(1, _LEAST_ALPHA[solver] - 0.1, -0.5)


class Search:
    """A coordinate search. Every score is appended to `log`."""

    def __init__(
        self, problem: Problem, columns: Columns, n_features: int, solver: str, seed: int
    ) -> None:
        self._problem = problem.sample(stream(seed, "search rows"), SEARCH_ROWS)
        self._columns, self._solver, self._seed = columns, solver, seed
        self.log: list[dict[str, Any]] = []
        self._n_features = min(n_features, SEARCH_FEATURES)
        self._scores: dict[Recipe, float] = {}
        self._splits: list[Split] = []
        self._seen = self._problem

    def best(self, start: Recipe, scalings: Sequence[str], samplings: Sequence[str]) -> Recipe:
        """The best scaling for the first sampling, then the best sampling for that scaling."""
        problem, guided = self._problem, set(samplings) != {"uniform"}
        if not problem.can_validate:
            return start
        folds = problem.folds(stream(self._seed, "search folds"))
        # Features drawn from some rows' targets are judged on the others.
        self._splits = problem.splits(folds, min(2, folds.max()) if guided else FOLDS)
        if guided:
            self._seen = problem[np.flatnonzero(folds >= len(self._splits))]
        best, k = self._climb(start, start.family._search.first)
        changes: list[dict[str, Any]] = [{"scaling": scaling} for scaling in scalings[1:]]
        for change in changes + [{"sampling": sampling} for sampling in samplings[1:]]:
            rival, rival_k = self._climb(best._replace(**change), (k,))
            if self._beats(rival, best):
                best, k = rival, rival_k
        return best

    def _climb(self, recipe: Recipe, first: Sequence[int]) -> tuple[Recipe, int]:
        def at(k: int) -> Recipe:
            return recipe._replace(gamma=self._columns.natural_gamma(recipe.scaling) * 2.0**k)

        if not recipe.has_bandwidth:
            return at(0), 0
        low, high = recipe.family._search.limits
        k = max(first, key=lambda k: self._score(at(k)))
        for stride in recipe.family._search.strides:
            for step in (stride, -stride):
                while low <= k + step <= high and self._beats(at(k + step), at(k)):
                    k += step
        return at(k), k

    def _beats(self, rival: Recipe, holder: Recipe) -> bool:
        """Whether it cuts the unexplained variance by more than a margin for noise."""
        margin = 0.2 / math.sqrt(sum(len(test) for _, test in self._splits))
        return (1 - self._score(holder)) * (1 - margin) > 1 - self._score(rival)

    def _score(self, recipe: Recipe) -> float:
        if recipe not in self._scores:
            report("Choosing the features", len(self._scores))
            scaler = self._columns.scaler(recipe.scaling)
            problem = self._problem.scaled(*scaler)
            # The same stream each time, so that bandwidths are compared on one draw.
            rng = stream(self._seed, "features")
            drawn = recipe.draw(rng, self._seen.scaled(*scaler), self._n_features)
            features = design(drawn, problem.rows).whole()
            _, scores = validate_ridge(features, problem, self._splits, self._solver)
            self._scores[recipe] = float(scores.max())
            self.log.append(entry("features", recipe, self._scores[recipe]))
        return self._scores[recipe]


def entry(stage: str, recipe: Recipe, score: float, **value: float) -> dict[str, Any]:
    """A row of `validation_scores_`."""
    settings = {"scaling": recipe.scaling, "sampling": recipe.sampling, "gamma": recipe.gamma}
    return {"stage": stage, **settings, **value, "score": float(score)}
