"""One tuned fit: draw a method's features, tune them on the training rows, and score the test rows.

The tuning chooses the map's setting and the penalty α of ridge regression by their validation error
within the training rows. That is the leave-one-out error, unless rows come in groups or in time, or
the map learns from the targets.
"""

import functools
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from randfeat._comparison.methods import (
    DEFAULT_GRID,
    Method,
    Setting,
    checked_features,
    settings_text,
)
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.design import Design
from randfeat._errors import blamed_on, first_line
from randfeat._progress import listening
from randfeat._solvers.ridge import fit_ridge
from randfeat._validation.search import (
    LEAST_GAIN,
    Validated,
    best,
    edges,
    search_bandwidth,
    validate_ridge,
)
from randfeat._validation.splits import Split

#: With few features the validation error can have two minima: on adult, 64 ReLU features do best
#: where they are almost linear, and a climb from the middle misses that. Such fits are cheap, so up
#: to this number of features the climb starts from the best of nine bandwidths.
_FEW_FEATURES, _NINE_PLACES = 128, (0, 1, -1, 2, -2, 3, -3, 4, -4)


class Outcome(NamedTuple):
    """The test score of one tuned fit, what the tuning chose, and the CPU seconds that it took."""

    #: NaN where it is undefined.
    score: float
    #: The whole fit: the next three, and the ridge regression at the chosen setting.
    seconds: float
    #: To draw or fit the map at the chosen setting, and map the training rows.
    fit_seconds: float
    #: To map the test rows.
    transform_seconds: float
    tuning_seconds: float
    #: The chosen setting, and `ridge_alpha`.
    settings: Setting
    #: The number of features that the map gave, which may be fewer than it was asked for.
    width: int
    #: The ends of the grid at which the setting lies, such as "largest gamma", separated by commas.
    edges: str
    #: Those ends at which the fit was still improving.
    rising: str
    #: The settings that failed, each with its error, separated by " | ".
    skipped: str = ""
    #: Why the scorer rejected the test predictions, if it did.
    unscored: str = ""


class TriedSetting(NamedTuple):
    """A feature map's hyperparameters, their best ridge penalty α, and the validation results."""

    setting: Setting
    alpha: float
    #: The user's scorer on the validation rows, or 0 if there is no scorer.
    score: float
    #: Each validation row's squared error, as a share of the targets' variance.
    errors: Array

    def beats(self, other: "TriedSetting") -> bool:
        """Return whether these hyperparameters did better in validation than `other`.

        The higher score from the user's scorer wins. If the scores tie, as they do without a
        scorer, the mean squared error must be lower by more than the fraction `LEAST_GAIN` (0.05%).
        """
        ours, theirs = np.nan_to_num([self.score, other.score], nan=-np.inf)
        if ours != theirs:
            return bool(ours > theirs)
        return bool(self.errors.mean() < (1 - LEAST_GAIN) * other.errors.mean())


def tuned_fit(
    method: Method, size: int, train: ComparedRows, test: ComparedRows, seed: int, scoring: Scoring
) -> Outcome:
    """Tune and fit ridge regression on the features of `method`, and score it on `test`.

    At most `size` random features are drawn with `seed`. The feature map's hyperparameters and the
    ridge penalty are chosen by cross-validation within `train`. The result has the test score, the
    chosen hyperparameters and the CPU times.
    """
    with using_tensorflow(), listening(None), blamed_on(f"The method {method.name!r} failed"):
        _ = train.columns, train.distinct  # all methods share these, so none is timed for them
        began = time.process_time()
        fit = method.draw(train, size, seed)
        drawn = time.process_time()

        def candidate(setting: Setting) -> TriedSetting:
            if method.learns_from_y:
                validated = _validate_by_folds(method, size, seed, setting, train, scoring)
            else:
                features = checked_features(fit(setting)[0], len(train), size)
                validated = validate(features, train, scoring)
            return _at_best_alpha(setting, validated, train, scoring)

        candidates, faults = _search(method, size, train, candidate)
        chosen = _best([c.score for c in candidates], [c.errors.mean() for c in candidates])
        setting, alpha, *_ = candidates[chosen]
        tuned = time.process_time()

        output, transform = fit(setting)
        fitted = time.process_time()
        test_output = transform(test.x)
        mapped = time.process_time()
        features = checked_features(output, len(train), size)
        model = fit_ridge(Design.of(features), train.problem.targets, train.problem.weights, alpha)
        outputs = checked_features(test_output, len(test), size) @ model.coef + model.intercept

    (scored,) = scoring.scores([outputs], test)
    return Outcome(
        scored.value,
        time.process_time() - began,
        (drawn - began) + (fitted - tuned),
        mapped - fitted,
        tuned - drawn,
        setting | {"ridge_alpha": alpha},
        features.shape[1],
        *edge_texts(method.all_settings(train), candidates, chosen),
        skipped=" | ".join(f"{text} ({first_line(fault)})" for text, fault in faults.items()),
        unscored=scored.failure,
    )


def edge_texts(
    grid: Sequence[Setting], candidates: Sequence[TriedSetting], chosen: int
) -> tuple[str, str]:
    """Report whether the chosen hyperparameters lie at an edge of their search grid.

    `candidates` are the settings of `grid` that were tried, and `chosen` is the winner's index
    among them. Returns two comma-separated strings: the edges at which the winner lies, such as
    "largest gamma", and those of them at which the validation error was still falling. If only part
    of the grid was tried, the edge of that part counts only if the error was still falling there,
    or if the whole grid ends there too.
    """
    settings = [each.setting for each in candidates]
    ends = edges(settings, [each.errors for each in candidates], chosen)
    if len(candidates) < len(grid):
        # A climb may stop at the last setting that it tried, which gained too little to go on.
        of_grid = edges(grid, [np.zeros(1)] * len(grid), grid.index(settings[chosen]))
        ends = {end: is_rising for end, is_rising in ends.items() if is_rising or end in of_grid}
    return ",".join(ends), ",".join(end for end, is_rising in ends.items() if is_rising)


def validate(features: Array, train: ComparedRows, scoring: Scoring) -> Validated:
    """Validate ridge regression on the training rows' features, with duplicate rows merged."""
    distinct, keep = train.distinct, scoring.given is not None
    merged = features if distinct is train.problem else features[distinct.rows.index]
    return validate_ridge(merged, distinct, keep_residuals=keep)


def _search(
    method: Method, size: int, train: ComparedRows, candidate: Callable[[Setting], TriedSetting]
) -> tuple[list[TriedSetting], dict[str, Exception]]:
    """Try hyperparameter settings of `method`, calling `candidate(setting)` to validate each.

    Returns the validation results, and a dict of the exception from each setting that failed. If
    all fail, the first exception is raised. A user's grid is tried in full. The default grid of
    bandwidths is searched by hill climbing, from the best of three values, or of nine if the number
    of features, `size`, is at most 128.
    """
    candidates, faults = [], {}

    def attempt(setting: Setting) -> TriedSetting:
        try:
            # A very narrow kernel can give features so small that their validation overflows.
            with np.errstate(over="ignore", invalid="ignore"):
                candidates.append(candidate(setting))
        except MemoryError:
            raise
        except Exception as error:
            faults[settings_text(setting)] = error
            return TriedSetting(setting, np.nan, np.nan, np.array([np.inf]))
        return candidates[-1]

    if method.grid is not None:
        for setting in method.grid:
            attempt(setting)
    else:
        at = functools.cache(lambda place: attempt(method.default_setting(train, place)))
        search_bandwidth(
            DEFAULT_GRID._replace(first=_NINE_PLACES) if size <= _FEW_FEATURES else DEFAULT_GRID,
            lambda place: 1 - at(place).errors.mean(),
            lambda rival, place: at(rival).beats(at(place)),
        )
    if not candidates:
        raise next(iter(faults.values()))
    return candidates, faults


def _validate_by_folds(
    method: Method, size: int, seed: int, setting: Setting, train: ComparedRows, scoring: Scoring
) -> Validated:
    """Cross-validate ridge regression on a supervised feature map, refitting the map per fold.

    A map that learns from the targets must not see the held-out rows, so leave-one-out cannot be
    used. `setting` has the map's hyperparameters, and `size` is its number of features.
    """
    index = train.distinct.rows.index

    def features(split: Split) -> Array:
        seen, unseen = train[index[split.train]], train.x[index[split.test]]
        output, transform = method.draw(seen, size, seed)(setting)
        of_seen = checked_features(output, len(seen), size)
        matrix = np.empty((len(index), of_seen.shape[1]), of_seen.dtype)
        matrix[split.train] = of_seen
        matrix[split.test] = checked_features(transform(unseen), len(unseen), size)
        return matrix

    return validate_ridge(features, train.distinct, keep_residuals=scoring.given is not None)


def _at_best_alpha(
    setting: Setting, validated: Validated, train: ComparedRows, scoring: Scoring
) -> TriedSetting:
    """Choose the ridge penalty α for a feature map with the hyperparameters `setting`.

    `validated` has the cross-validation results on `train` at each α. The α with the best score
    from the user's scorer wins, or without a scorer the one with the least squared error.
    """
    if validated.residuals is None:
        return TriedSetting(setting, validated.alpha, 0, validated.errors)
    held = train[train.distinct.rows.index[validated.rows]]
    predictions = train.distinct.targets[validated.rows] - validated.residuals
    scores = [each.value for each in scoring.scores(list(predictions), held)]
    place = _best(scores, -validated.scores)
    return TriedSetting(setting, float(validated.alphas[place]), scores[place], validated.errors)


def _best(scores: list[float], errors: list[float] | Array) -> int:
    """The position of the highest score. Among equal scores, the least squared error decides."""
    defined = np.nan_to_num(scores, nan=-np.inf)
    return best(np.where(defined == defined.max(), np.negative(errors), -np.inf))
