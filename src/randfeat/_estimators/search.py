"""The choice of scaling, sampling and bandwidth, by the leave-one-out error of ridge regression.

It stands in for every solver, because one eigendecomposition scores a draw at every α. Rows in
groups or in time are left out a fold at a time instead.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from randfeat._core.design import design
from randfeat._estimators.recipe import Recipe
from randfeat._progress import report
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns
from randfeat._validation.search import search_bandwidth, validate_ridge
from randfeat._validation.splits import FOLDS, Split

#: The search fits at most this many rows and features, so that one setting takes under a second.
SEARCH_ROWS, SEARCH_FEATURES = 6000, 750


class Search:
    """A search for the scaling, sampling and bandwidth of the features, one setting at a time.

    Every setting that is tried is appended to `log` with its validation score.
    """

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
        """Search for the settings of the random features that validate best, and return them.

        `start` holds the initial settings. The search first tries the ways to scale the input
        columns in `scalings`, and then the ways to draw the features in `samplings`. It tunes the
        bandwidth for each.
        """
        problem, guided = self._problem, set(samplings) != {"uniform"}
        if not problem.can_validate:
            return start
        folds = problem.folds(stream(self._seed, "search folds"))
        # Features drawn from some rows' targets are validated on the others.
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
        """Tune the bandwidth of the feature settings `recipe` by hill climbing on validation score.

        The bandwidths tried are base · 2^k for integers k, where the base comes from the variance
        of the inputs. The search starts at the best k in `first`. Returns the tuned settings and
        their k.
        """

        def at(k: int) -> Recipe:
            return recipe._replace(gamma=self._columns.natural_gamma(recipe.scaling) * 2.0**k)

        if not recipe.has_bandwidth:
            return at(0), 0
        k = search_bandwidth(
            recipe.family._search._replace(first=tuple(first)),
            lambda k: self._score(at(k)),
            lambda rival, own: self._beats(at(rival), at(own)),
        )
        return at(k), k

    def _beats(self, rival: Recipe, holder: Recipe) -> bool:
        """Return whether the feature settings `rival` validate better than those in `holder`.

        The error, 1 − score, must be lower by more than the fraction 0.2/√n, for n validation rows.
        """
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
            validated = validate_ridge(features, problem, self._splits, self._solver)
            self._scores[recipe] = validated.score
            self.log.append(entry("features", recipe, self._scores[recipe]))
        return self._scores[recipe]


def entry(stage: str, recipe: Recipe, score: float, **value: float) -> dict[str, Any]:
    """Return a dictionary that logs one validation `score`, for the list `validation_scores_`.

    `stage` names the search that it belongs to, such as "features" or "alpha". `recipe` gives the
    scaling, sampling and bandwidth that were tried, and `value` any other hyperparameter.
    """
    settings = {"scaling": recipe.scaling, "sampling": recipe.sampling, "gamma": recipe.gamma}
    return {"stage": stage, **settings, **value, "score": float(score)}
