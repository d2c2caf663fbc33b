"""One repeat of one method: a draw, its tuning on the training rows, and a score on the others."""

import time
from typing import NamedTuple

import numpy as np

from randfeat._comparison.methods import ExactKernel, Method, Setting, checked_features
from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.design import Design
from randfeat._core.losses import decode
from randfeat._errors import blamed_on
from randfeat._progress import listening
from randfeat._seeds import random_state
from randfeat._solvers.ridge import fit_ridge
from randfeat._validation.scores import main_score
from randfeat._validation.search import Validated, best, edges, validate_ridge


class Outcome(NamedTuple):
    """A row of a comparison's table."""

    method: str
    n_components: int
    repeat: int
    #: Accuracy or R² on the test rows, or NaN where that is undefined.
    score: float
    #: CPU time, the tuning included.
    seconds: float
    #: The chosen point of the grid, and `ridge_alpha`.
    settings: Setting
    #: The ends of the grid at which that point lies, such as "largest gamma", parted by commas.
    edges: str
    #: Those of them at which the fit was still improving.
    rising: str


def run_repeat(
    method: Method,
    size: int,
    repeat: int,
    train: Sample,
    test: Sample,
    seed: int,
    search_rows: int | None = None,
) -> Outcome:
    """The draw depends on the method's name, so a copy under another name is a placebo.

    With `search_rows`, the grid is searched on so many training rows, and only α on them all.
    """
    draw_seed = random_state(seed, "draw", method.name, size, repeat)
    width = None if isinstance(method, ExactKernel) else size
    with using_tensorflow(), listening(None), blamed_on(f"The method {method.name!r} failed"):
        began = time.process_time()
        searched = train[:search_rows]
        fit, candidates = method.draw(searched, size, draw_seed), method.candidates(train.x)
        errors, alphas = [], []
        for setting in candidates:
            tried = validate(checked_features(fit(setting)[0], len(searched), width), searched)
            errors.append(tried.errors)
            alphas.append(tried.alpha)
        chosen = best(-np.mean(errors, axis=1))

        if len(searched) < len(train):
            fit = method.draw(train, size, draw_seed)
        output, transform = fit(candidates[chosen])
        features = checked_features(output, len(train), width)
        alpha = validate(features, train).alpha if len(searched) < len(train) else alphas[chosen]
        model = fit_ridge(Design.of(features), train.problem.targets, train.problem.weights, alpha)
        outputs = (
            checked_features(transform(test.x), len(test), width) @ model.coef + model.intercept
        )
        # Two classes are fitted as 0 and 1.
        predicted = decode(outputs - 0.5) if test.n_classes else outputs[:, 0]
        score = main_score(test.y, predicted, classes=bool(test.n_classes))
        seconds = time.process_time() - began

    ends = edges(candidates, errors, chosen)
    rising = ",".join(end for end, improves in ends.items() if improves)
    settings = candidates[chosen] | {"ridge_alpha": alpha}
    return Outcome(method.name, size, repeat, score, seconds, settings, ",".join(ends), rising)


def validate(features: Array, train: Sample) -> Validated:
    """Ridge regression on the features of those rows, none of which validates a copy of itself."""
    return validate_ridge(features[train.distinct.rows.index], train.distinct)
