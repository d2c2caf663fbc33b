"""Choosing among settings: over a grid, up a hill, and ridge regression's α along its path."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from randfeat._core.backend import Array
from randfeat._core.families import SearchRange
from randfeat._progress import listening
from randfeat._solvers.ridge import RidgePath
from randfeat._validation.problem import Problem
from randfeat._validation.splits import Split

_T = TypeVar("_T")

#: log₁₀ of the least α, relative to the features' variance, that each solver can make use of.
#: Without it the search would favour nearly collinear features that only an exact solver fits.
_LEAST_ALPHA = {"ridge": -8, "logistic": -5, "sgd": -3}
#: A smaller gain in R² over the last step of a grid counts as a plateau.
_RISING = 0.002
#: If the first bandwidths all have a lower R², their features may be too smooth to see the pattern.
#: A climb would stall on that plateau, so the narrower kernels are then tried too.
_NOTHING_LEARNT = 0.1


def best(scores: ArrayLike) -> int:
    """Where the highest finite score is. Of several, as accuracy often gives, the middle one."""
    values = np.where(np.isfinite(scores := np.asarray(scores, dtype=float)), scores, -np.inf)
    places = np.flatnonzero(values == values.max())
    return int(places[(len(places) - 1) // 2])


def walk(
    grid: Iterable[_T],
    score: Callable[[_T], float],
    has_turned: Callable[[list[float]], bool] = lambda scores: scores[-1] < max(scores),
) -> list[float]:
    """The scores along a grid, as far as the first setting at which they have turned down."""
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
    """The best place on a logarithmic grid of bandwidths, found by hill climbing.

    `score` gives the validation R² at a place, and should remember its results. The search starts
    at the best of `span.first`. It then moves by each stride, up and then down, for as long as the
    next place `beats` the present one, which by default means that it has a higher score.
    """

    def is_better(rival: int, own: int) -> bool:
        return beats(rival, own) if beats else score(rival) > score(own)

    (low, high), place = span.limits, max(span.first, key=score)
    if len(span.first) > 1 and score(place) < _NOTHING_LEARNT:
        narrow = max(range(place, high + 1, 2), key=score)
        place = narrow if is_better(narrow, place) else place
    for step in (step for stride in span.strides for step in (stride, -stride)):
        while low <= place + step <= high and is_better(place + step, place):
            place += step
    return place


def grid_end(value: float, grid: Iterable[float]) -> str | None:
    """The end of a grid at which a value lies, "smallest" or "largest". One value has no ends."""
    values = sorted(set(grid))
    if len(values) < 2:
        return None
    return {values[0]: "smallest", values[-1]: "largest"}.get(value)


class Validated(NamedTuple):
    """Ridge regression on some features, tried at a grid of α on rows that it left out."""

    #: Largest first.
    alphas: Array
    #: The R² of each α.
    scores: Array
    #: (alphas, rows): each squared error as a share of the targets' variance.
    all_errors: Array
    weights: Array
    #: The rows that were left out and, if asked for, their residuals (alphas, rows, outputs).
    rows: Array
    residuals: Array | None

    @property
    def alpha(self) -> float:
        return float(self.alphas[best(self.scores)])

    @property
    def score(self) -> float:
        return float(self.scores.max())

    @property
    def errors(self) -> Array:
        """Each row's weighted error at the best α. Their mean is 1 − `score`."""
        return self.all_errors[best(self.scores)] * self.weights / self.weights.mean()


def validate_ridge(
    features: Array | Callable[[Split], Array],
    problem: Problem,
    splits: Sequence[Split] | None = None,
    solver: str = "ridge",
    *,
    keep_residuals: bool = False,
) -> Validated:
    """Try every α on the splits' held-out rows, or on all rows, from one eigendecomposition.

    Rows are left out singly. In groups or in time they are left out a split at a time, and so they
    are if the features of all rows are a function of the split.
    """
    targets, weights = problem.targets, problem.weights
    singly, errors, kept = problem.groups is None and not callable(features), [], []
    if not (splits or singly):
        splits = problem.splits(problem.folds(np.random.default_rng(0)))
    rows = np.concatenate([test for _, test in splits]) if splits else np.arange(len(problem))

    def judged(residuals: Array) -> Array:
        if keep_residuals:
            kept.append(residuals)
        return problem.errors(residuals)

    with listening(None):
        if singly and not callable(features):
            rows, path, axis = np.sort(rows), RidgePath(features, targets, weights), 0
            alphas = alpha_grid(path.trace, solver)
            # In parts, since the residuals are (alphas, rows, outputs).
            for some in np.array_split(alphas, min(len(alphas), 1 + targets.size // 2**18)):
                residuals = path.residuals(some)
                errors.append(judged(residuals[:, rows] if splits else residuals))
        else:
            axis = 1
            for split in splits or ():
                matrix = features(split) if callable(features) else features
                if not errors:
                    alphas = alpha_grid(summed_variance(matrix) * weights.sum(), solver)
                path = RidgePath(matrix, targets, weights, split.train)
                predicted = path.predictions(matrix[split.test], alphas)
                by_alpha = [targets[split.test] - each for each in predicted]
                errors.append(judged(np.stack(by_alpha)))
    all_errors, weights = np.concatenate(errors, axis), weights[rows]
    scores = 1 - np.average(all_errors, axis=1, weights=weights)
    all_residuals = np.concatenate(kept, axis) if kept else None
    return Validated(alphas, scores, all_errors, weights, rows, all_residuals)


def alpha_grid(trace: float, solver: str = "ridge") -> Array:
    """Values of α, largest first, for features of that summed weighted variance."""
    return (trace or 1) * 10 ** np.arange(1, _LEAST_ALPHA[solver] - 0.1, -0.5)


def summed_variance(features: Array) -> float:
    """Estimated on about 2,000 rows."""
    return float(features[:: 1 + len(features) // 2000].var(axis=0, dtype=np.float64).sum())


def standard_error(errors: Array) -> float:
    """Of the mean of some rows' errors."""
    return float(errors.std() / np.sqrt(len(errors)))


def edges(
    grid: Sequence[Mapping[str, Any]], errors: Sequence[Array], chosen: int
) -> dict[str, bool]:
    """The ends of the grid at which the chosen setting lies, as in "largest gamma".

    Each comes with whether the fit still improves there: whether the last step gains more than a
    plateau would, by two standard errors over the rows. Only settings that differ from the chosen
    one in numbers alone count, since another kernel's gamma is on another scale.
    """

    def is_number(value: Any) -> bool:
        return isinstance(value, Real) and not isinstance(value, bool)

    def kind(setting: Mapping[str, Any]) -> dict[str, str]:
        return {name: "" if is_number(value) else repr(value) for name, value in setting.items()}

    alike = [i for i, setting in enumerate(grid) if kind(setting) == kind(grid[chosen])]
    found = {}
    for name, own in grid[chosen].items():
        axis = sorted({grid[i][name] for i in alike}) if is_number(own) else []
        if end := grid_end(own, axis):
            inner = axis[1] if end == "smallest" else axis[-2]
            rivals = [errors[i] for i in alike if grid[i][name] == inner]
            gains = min(rivals, key=np.mean) - errors[chosen]
            found[f"{end} {name}"] = bool(gains.mean() - 2 * standard_error(gains) > _RISING)
    return found
