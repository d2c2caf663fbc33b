"""The control of `explain`: the paper's features, with logistic regression run to convergence.

Whatever gap is left here cannot be blamed on SGD. A job is one method in one repeat. It takes the
features of that repeat's SGD trial, chooses their bandwidth and an L2 penalty on training rows, and
then fits once to all training rows.
"""

import functools
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, design
from randfeat._core.families import SearchRange
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._errors import InputError
from randfeat._progress import listening, report
from randfeat._replication.protocol.experiment import Data, set_up
from randfeat._replication.protocol.settings import edges_text
from randfeat._replication.protocol.training import family_of
from randfeat._replication.protocol.trials import ChosenMethod, draw_trial
from randfeat._seeds import stream
from randfeat._solvers.logistic import fit_logistic, probabilities
from randfeat._solvers.moments import moments
from randfeat._solvers.ridge import Linear
from randfeat._validation.problem import Problem
from randfeat._validation.search import LEAST_GAIN, search_bandwidth

AXES = ("log10_gamma", "log10_penalty")
#: A limit on the solver's steps that no fit should reach. One that does is an error.
_MOST_STEPS = 3000
#: The final fit's preconditioner takes the features' covariance from this many rows. On more rows
#: than twice this, the fit also starts with these, where its steps are cheaper.
_SAMPLE_ROWS = 100_000


class _Fittable(NamedTuple):
    """Some training rows' features at one bandwidth, in memory, with their covariance."""

    matrix: Design
    problem: Problem
    covariance: Array

    @classmethod
    def of(
        cls, features: FeatureMap, problem: Problem, covariance: Array | None = None
    ) -> "_Fittable":
        matrix = design(features, problem.rows).held(always=True)
        if covariance is None:
            covariance = moments(matrix, problem.weights, in_numpy=True).gram / len(problem)
        return cls(matrix, problem, covariance)

    def fit(self, alpha: float, start: Linear | None, tol: float) -> tuple[Linear, int]:
        given = self.matrix, self.problem.targets, self.problem.weights, alpha
        with listening(None):
            model, steps, converged = fit_logistic(
                *given, start=start, tol=tol, max_iter=_MOST_STEPS, covariance=self.covariance
            )
        if not converged:
            raise InputError(
                f"Logistic regression did not converge in {steps:,} steps: raise the smallest "
                "log10_penalty of the grid, or the control's search_tol and tol."
            )
        return model, steps


class _Validated(NamedTuple):
    """A fit of the search, with its penalty α and its Brier score on the held-out rows."""

    model: Linear
    alpha: float
    error: float


def converged_fit(
    experiment: Mapping[str, Any],
    grid: Mapping[str, Sequence[float]],
    search_rows: int,
    search_tol: float,
    log10_penalty_shift: float,
    tols: Sequence[float],
    data: Data,
) -> pd.DataFrame:
    """Tune, fit and test the one method of `experiment`, and return a row of converged.csv.

    `grid` has the values of each of `AXES`. The search fits half of `search_rows` training rows to
    the tolerance `search_tol`, and validates on the other half. The final fit adds
    `log10_penalty_shift` to the chosen penalty, and runs to the first of `tols`. If there is a
    second, the fit goes on to that and is tested again.
    """
    ((settings, dataset),) = set_up([experiment], data)
    (name,) = settings.methods
    method = ChosenMethod(name, family_of(settings, name), (0, 0))
    drawn = draw_trial(dataset, settings, method, 0).features
    order = stream(settings.seed, settings.dataset, "subset").permutation(len(dataset.y_train))
    problem = Problem.plain(dataset.x_train, dataset.y_train, dataset.n_classes)[order]
    fitted, held = np.array_split(np.arange(min(search_rows, len(problem))), 2)

    began, grids = time.process_time(), [grid[axis] for axis in AXES]
    point, best = _search(drawn, problem[fitted], problem[held], grids, search_tol)
    searched, features, model = time.process_time(), drawn.at(10 ** point[0]), best.model

    # α multiplies ½‖c‖² beside the summed loss. So even without a shift, the penalty beside the
    # mean loss falls as 1 / rows.
    alpha, covariance = best.alpha * 10**log10_penalty_shift, None
    if len(problem) > 2 * _SAMPLE_ROWS:
        sample = _Fittable.of(features, problem[np.arange(_SAMPLE_ROWS)])
        model, covariance = sample.fit(best.alpha, model, 10 * search_tol)[0], sample.covariance
        del sample
    whole, test = _Fittable.of(features, problem, covariance), Rows.of(dataset.x_test)
    row: dict[str, Any] = dict(zip(AXES, point, strict=True))
    for prefix, tol in zip(("", "tighter_"), tols, strict=False):
        report("Fitting all rows", 0)
        model, row[f"{prefix}steps"] = whole.fit(alpha, model, tol)
        row.setdefault("train_cpu_seconds", time.process_time() - searched)
        predicted = decode(model.scores(design(features, test)))
        row[f"{prefix}accuracy"] = np.mean(predicted == dataset.y_test)
    row |= {"dataset": settings.dataset, "method": name, "arm": settings.arm}
    row |= {"n_features": features.size, "train_rows": len(problem)}
    row |= {"log10_penalty_shift": log10_penalty_shift}
    row |= {"search_cpu_seconds": searched - began, "edges": edges_text(AXES, grids, point)}
    return pd.DataFrame([row])


def _search(
    drawn: FeatureMap, fitted: Problem, held: Problem, grids: Sequence[Sequence[float]], tol: float
) -> tuple[list[float], _Validated]:
    """Climb the grids of `AXES` from their middles, one at a time, until neither choice moves.

    Returns the chosen values and their fit. α is the penalty times the features' summed variance,
    so that the best penalty hardly depends on the bandwidth. Fits are compared by the Brier score
    on the rows `held`, which is less noisy than their accuracy.
    """
    gammas, penalties = grids
    fits: dict[tuple[int, int], _Validated] = {}

    @functools.lru_cache(maxsize=3)
    def rows_at(place: int) -> tuple[_Fittable, Design]:
        features = drawn.at(10 ** gammas[place])
        return _Fittable.of(features, fitted), design(features, held.rows).held()

    def error(gamma: int, penalty: int) -> float:
        if (gamma, penalty) not in fits:
            report("Choosing the bandwidth and the penalty", len(fits))
            seen, unseen = rows_at(gamma)
            near = [fits[gamma, k].model for k in (penalty + 1, penalty - 1) if (gamma, k) in fits]
            alpha = 10 ** penalties[penalty] * (float(np.trace(seen.covariance)) or 1)
            model, _ = seen.fit(alpha, near[0] if near else None, tol)
            brier = np.mean((held.targets - probabilities(model.scores(unseen))) ** 2)
            fits[gamma, penalty] = _Validated(model, alpha, float(brier))
        return fits[gamma, penalty].error

    def climb(start: int, values: Sequence[float], at: Any) -> int:
        span = SearchRange((start,), (1,), (0, len(values) - 1))
        return search_bandwidth(
            span, at, lambda rival, present: at(rival) < (1 - LEAST_GAIN) * at(present)
        )

    gamma, penalty, before = len(gammas) // 2, len(penalties) // 2, None
    while gamma != before:
        before, penalty = gamma, climb(penalty, penalties, functools.partial(error, gamma))
        gamma = climb(gamma, gammas, functools.partial(error, penalty=penalty))
    return [gammas[gamma], penalties[penalty]], fits[gamma, penalty]
