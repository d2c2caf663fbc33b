"""Searching for hyperparameters by their validation scores.

`walk` scans a grid with early stopping, `search_bandwidth` climbs to a good kernel bandwidth, and
`validate_ridge` scores every ridge penalty α at once. `edges` tells whether the chosen value lies
at the edge of its grid, in which case a wider grid might do better.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from randfeat._core.backend import Array
from randfeat._core.families import SearchRange
from randfeat._progress import listening
from randfeat._solvers.ridge import RidgePath
from randfeat._validation.grids import grid_end
from randfeat._validation.problem import Problem
from randfeat._validation.splits import Split

_T = TypeVar("_T")

#: log₁₀ of the least α, relative to the features' variance, that each solver can make use of.
#: Without it the search would favour nearly collinear features that only an exact solver fits.
_LEAST_ALPHA = {"ridge": -8, "logistic": -5, "sgd": -3, "preconditioned sgd": -5}
#: If the last step to a grid's edge gains less R² than this, the score counts as having levelled
#: off.
_RISING = 0.002
#: A climb goes on only while a step lowers the validation error by this share. A smaller gain is a
#: plateau, such as that of very wide kernels, which it would take many fits to cross.
LEAST_GAIN = 5e-4
#: If the first bandwidths all have a lower R², their features may be too smooth to see the pattern.
#: A climb would stall on that plateau, so the narrower kernels are then tried too.
_NOTHING_LEARNT = 0.1


def best(scores: ArrayLike) -> int:
    """Return the index of the highest finite score. Among tied scores, take the middle one."""
    values = np.asarray(scores, dtype=float)
    values = np.where(np.isfinite(values), values, -np.inf)
    places = np.flatnonzero(values == values.max())
    return int(places[(len(places) - 1) // 2])


def walk(
    grid: Iterable[_T],
    score: Callable[[_T], float],
    has_turned: Callable[[list[float]], bool] = lambda scores: scores[-1] < max(scores),
) -> list[float]:
    """Score the hyperparameter settings in `grid` in order, stopping early, and return the scores.

    The scan stops once `has_turned`, given the scores so far, is true. By default that is at the
    first score below an earlier one. That last score is included in the result.
    """
    scores: list[float] = []
    for setting in grid:
        scores.append(score(setting))
        if has_turned(scores):
            break
    return scores


def search_bandwidth(
    span: SearchRange,
    score: Callable[[int], float],
    beats: Callable[[int, int], bool] | None = None,
) -> int:
    """Hill-climb over the integer positions k of a hyperparameter grid, and return the best k.

    Usually k stands for a kernel bandwidth on a logarithmic grid. `score(k)` gives the validation
    R². It is called repeatedly, so it should cache its results. The search starts at the best k in
    `span.first`. It then moves by each of `span.strides`, up and then down within `span.limits`,
    for as long as `beats(new k, present k)` is true. By default that means that the new k has the
    higher score.
    """

    def is_better(rival: int, present: int) -> bool:
        return beats(rival, present) if beats else score(rival) > score(present)

    low, high = span.limits
    place = max(span.first, key=score)
    if len(span.first) > 1 and score(place) < _NOTHING_LEARNT:
        narrow = max(range(place, high + 1, 2), key=score)
        if is_better(narrow, place):
            place = narrow
    for stride in span.strides:
        for step in (stride, -stride):
            while low <= place + step <= high and is_better(place + step, place):
                place += step
    return place


class Validated(NamedTuple):
    """The held-out errors of ridge regression at each penalty α of a grid."""

    #: The penalties that were tried, largest first.
    alphas: Array
    #: The held-out R² at each α.
    scores: Array
    #: Shape (alphas, held-out rows): each squared error divided by the targets' variance.
    all_errors: Array
    #: The sample weights of the held-out rows.
    weights: Array
    #: The positions of the held-out rows.
    rows: Array
    #: Shape (alphas, held-out rows, outputs), or None unless `keep_residuals` was set.
    residuals: Array | None

    @property
    def alpha(self) -> float:
        return float(self.alphas[best(self.scores)])

    @property
    def score(self) -> float:
        return float(self.scores.max())

    @property
    def errors(self) -> Array:
        """Each held-out row's weighted squared error at the best α, scaled to average 1 − R²."""
        return self.all_errors[best(self.scores)] * self.weights / self.weights.mean()


def validate_ridge(
    features: Array | Callable[[Split], Array],
    problem: Problem,
    splits: Sequence[Split] | None = None,
    solver: str = "ridge",
    *,
    keep_residuals: bool = False,
) -> Validated:
    """Cross-validate ridge regression of the problem's targets on `features`, over a grid of α.

    `features` is a matrix with one row for each row of `problem`, or a function that builds that
    matrix for a given split. A matrix of independent rows is validated by exact leave-one-out, from
    one eigendecomposition; `splits` then only selects the test rows to score. With groups or times,
    or with a function, a model is fitted for each of `splits`, which default to the problem's
    folds.

    `solver` names the solver that will use the chosen α, and sets the smallest α to try. With
    `keep_residuals`, the result holds the residuals as well as the errors.
    """
    targets, weights = problem.targets, problem.weights
    leave_one_out = problem.groups is None and not callable(features)
    errors, kept = [], []
    if not (splits or leave_one_out):
        splits = problem.splits(problem.folds(np.random.default_rng(0)))
    rows = np.concatenate([test for _, test in splits]) if splits else np.arange(len(problem))

    def errors_of(residuals: Array) -> Array:
        if keep_residuals:
            kept.append(residuals)
        return problem.errors(residuals)

    with listening(None):
        if leave_one_out and not callable(features):
            rows, path, axis = np.sort(rows), RidgePath(features, targets, weights), 0
            alphas = alpha_grid(path.trace, solver)
            # A few α at a time, to bound the memory of the residuals (alphas, rows, outputs).
            for some in np.array_split(alphas, min(len(alphas), 1 + targets.size // 2**18)):
                residuals = path.residuals(some)
                errors.append(errors_of(residuals[:, rows] if splits else residuals))
        else:
            axis = 1
            for split in splits or ():
                matrix = features(split) if callable(features) else features
                if not errors:
                    alphas = alpha_grid(summed_variance(matrix) * weights.sum(), solver)
                path = RidgePath(matrix, targets, weights, split.train)
                predicted = path.predictions(matrix[split.test], alphas)
                by_alpha = [targets[split.test] - each for each in predicted]
                errors.append(errors_of(np.stack(by_alpha)))
    all_errors, weights = np.concatenate(errors, axis), weights[rows]
    scores = 1 - np.average(all_errors, axis=1, weights=weights)
    all_residuals = np.concatenate(kept, axis) if kept else None
    return Validated(alphas, scores, all_errors, weights, rows, all_residuals)


def alpha_grid(trace: float, solver: str = "ridge") -> Array:
    """Return the ridge penalties α to try, largest first, in steps of a factor √10.

    `trace` is the features' summed variance times the rows' total weight. The grid runs from 10
    times `trace` down to the smallest penalty that the named `solver` can make use of.
    """
    return (trace or 1) * 10 ** np.arange(1, _LEAST_ALPHA[solver] - 0.1, -0.5)


def summed_variance(features: Array) -> float:
    """Estimate the sum of the variances of the feature columns, from at most 2,000 rows."""
    return float(features[:: 1 + len(features) // 2000].var(axis=0, dtype=np.float64).sum())


def standard_error(errors: Array) -> float:
    """Return the standard error of the mean of `errors`, which has one value for each row."""
    return float(errors.std() / np.sqrt(len(errors)))


def edges(
    grid: Sequence[Mapping[str, Any]], errors: Sequence[Array], chosen: int
) -> dict[str, bool]:
    """Find the hyperparameters whose chosen value lies at an edge of the searched grid.

    `grid` lists the hyperparameter settings, `errors` has the validation rows' errors under each,
    and `chosen` is the index of the winner. The result maps each edge, such as "largest gamma", to
    whether the fit is still improving there: whether the last step gains over 0.002 in R², with two
    standard errors to spare. Only settings that share the winner's non-numeric values are compared,
    since another kernel's gamma is on another scale.
    """

    def is_number(value: Any) -> bool:
        return isinstance(value, Real) and not isinstance(value, bool)

    def kind(setting: Mapping[str, Any]) -> dict[str, str]:
        return {name: "" if is_number(value) else repr(value) for name, value in setting.items()}

    alike = [i for i, setting in enumerate(grid) if kind(setting) == kind(grid[chosen])]
    found = {}
    for name, value in grid[chosen].items():
        axis = sorted({grid[i][name] for i in alike}) if is_number(value) else []
        if end := grid_end(value, axis):
            inner = axis[1] if end == "smallest" else axis[-2]
            rivals = [errors[i] for i in alike if grid[i][name] == inner]
            gains = min(rivals, key=np.mean) - errors[chosen]
            found[f"{end} {name}"] = bool(gains.mean() - 2 * standard_error(gains) > _RISING)
    return found
