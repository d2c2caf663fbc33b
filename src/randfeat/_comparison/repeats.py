"""One repeat of one method: a draw, its tuning on the training rows, and a score on the others."""

import time
from typing import NamedTuple

import numpy as np

from randfeat._comparison.methods import (
    ExactKernel,
    Fit,
    Method,
    Setting,
    checked_features,
    settings_text,
)
from randfeat._comparison.samples import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.design import Design
from randfeat._errors import blamed_on, first_line
from randfeat._progress import listening
from randfeat._solvers.ridge import fit_ridge
from randfeat._validation.search import Validated, best, edges, validate_ridge
from randfeat._validation.splits import Split


class Outcome(NamedTuple):
    """What one tuned fit gave. Times are CPU seconds."""

    #: On the test rows, or NaN where it is undefined.
    score: float
    #: All of it: the next three, and the ridge regression at the chosen setting.
    seconds: float
    #: To draw or fit the map at the chosen setting, and map the training rows.
    fit_seconds: float
    #: To map the test rows.
    transform_seconds: float
    tuning_seconds: float
    #: The chosen point of the grid, and `ridge_alpha`.
    settings: Setting
    #: The ends of the grid at which that point lies, such as "largest gamma", parted by commas.
    edges: str
    #: Those of them at which the fit was still improving.
    rising: str
    #: The points of the grid that failed, each with its error, parted by " | ".
    skipped: str
    #: Why the scorer rejected the test predictions, if it did.
    unscored: str


class _Trial(NamedTuple):
    """A setting at its best α."""

    setting: Setting
    alpha: float
    #: The scorer's verdict on the held-out rows, or 0 if there is no scorer.
    score: float
    errors: Array


def run_repeat(
    method: Method,
    size: int,
    train: ComparedRows,
    test: ComparedRows,
    seed: int,
    scoring: Scoring,
    search_rows: int | None = None,
) -> Outcome:
    """With `search_rows`, the grid is searched on so many training rows, and only α on them all."""
    width = None if isinstance(method, ExactKernel) else size
    searched = train[:search_rows] if search_rows and search_rows < len(train) else train

    def tried(setting: Setting, rows: ComparedRows, fit: Fit) -> _Trial:
        validated = (
            _validate_by_folds(method, size, seed, setting, rows, scoring)
            if method.learns_from_y
            else validate(checked_features(fit(setting)[0], len(rows), width), rows, scoring)
        )
        return _at_best_alpha(setting, validated, rows, scoring)

    with using_tensorflow(), listening(None), blamed_on(f"The method {method.name!r} failed"):
        candidates, _ = method.candidates(train), (train.columns, train.distinct)  # off the clock
        began = time.process_time()
        fit = method.draw(searched, size, seed)
        drawn = time.process_time()
        trials, faults = [], {}
        for setting in candidates:
            try:
                trials.append(tried(setting, searched, fit))
            except MemoryError:
                raise
            except Exception as error:
                faults[settings_text(setting)] = error
        if not trials:
            raise next(iter(faults.values()))
        chosen = _best([t.score for t in trials], [t.errors.mean() for t in trials])
        setting, alpha, *_ = trials[chosen]
        if searched is not train:
            fit = method.draw(train, size, seed)
            alpha = tried(setting, train, fit).alpha
        tuned = time.process_time()

        output, transform = fit(setting)
        fitted = time.process_time()
        test_output = transform(test.x)
        mapped = time.process_time()
        features = checked_features(output, len(train), width)
        model = fit_ridge(Design.of(features), train.problem.targets, train.problem.weights, alpha)
        outputs = checked_features(test_output, len(test), width) @ model.coef + model.intercept

    ends = edges([t.setting for t in trials], [t.errors for t in trials], chosen)
    (scored,) = scoring.scores([outputs], test)
    return Outcome(
        score=scored.value,
        unscored=scored.failure,
        seconds=time.process_time() - began,
        fit_seconds=(drawn - began) + (fitted - tuned),
        transform_seconds=mapped - fitted,
        tuning_seconds=tuned - drawn,
        settings=setting | {"ridge_alpha": alpha},
        edges=",".join(ends),
        rising=",".join(end for end, improves in ends.items() if improves),
        skipped=" | ".join(f"{point} ({first_line(fault)})" for point, fault in faults.items()),
    )


def validate(features: Array, train: ComparedRows, scoring: Scoring) -> Validated:
    """Ridge regression on the features of those rows, none of which validates a copy of itself."""
    distinct, keep = train.distinct, scoring.given is not None
    own = features if distinct is train.problem else features[distinct.rows.index]
    return validate_ridge(own, distinct, keep_residuals=keep)


def _validate_by_folds(
    method: Method, size: int, seed: int, setting: Setting, train: ComparedRows, scoring: Scoring
) -> Validated:
    """The same for a map that learns from y, which is fitted anew without each fold."""
    index = train.distinct.rows.index

    def features(split: Split) -> Array:
        seen, unseen = train[index[split.train]], train.x[index[split.test]]
        output, transform = method.draw(seen, size, seed)(setting)
        matrix = np.empty((len(index), size))
        matrix[split.train] = checked_features(output, len(seen), size)
        matrix[split.test] = checked_features(transform(unseen), len(unseen), size)
        return matrix

    return validate_ridge(features, train.distinct, keep_residuals=scoring.given is not None)


def _at_best_alpha(
    setting: Setting, found: Validated, train: ComparedRows, scoring: Scoring
) -> _Trial:
    if found.residuals is None:
        return _Trial(setting, found.alpha, 0, found.errors)
    held, targets = train[train.distinct.rows.index[found.rows]], train.distinct.targets[found.rows]
    scores = [each.value for each in scoring.scores(list(targets - found.residuals), held)]
    place = _best(scores, -found.scores)
    return _Trial(setting, float(found.alphas[place]), scores[place], found.errors)


def _best(scores: list[float], errors: list[float] | Array) -> int:
    """Where the highest score is. Of several, that with the least squared error."""
    defined = np.nan_to_num(scores, nan=-np.inf)
    return best(np.where(defined == defined.max(), np.negative(errors), -np.inf))
