"""One repeat of one method: a draw, its tuning on the training rows, and a score on the others."""

import time
from typing import NamedTuple

import numpy as np
from sklearn.metrics import r2_score

from randfeat._comparison.methods import ExactKernel, Method, Setting, checked_features
from randfeat._comparison.splits import Sample
from randfeat._comparison.tuning import edges, validate
from randfeat._core.backend import Array, using_tensorflow
from randfeat._core.design import Design
from randfeat._errors import blamed_on
from randfeat._progress import listening
from randfeat._seeds import random_state
from randfeat._solvers.ridge import fit_ridge


class Outcome(NamedTuple):
    """A row of a comparison's table."""

    method: str
    n_components: int
    repeat: int
    #: Accuracy or R², on the test rows.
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
        tried = [
            validate(checked_features(fit(setting)[0], len(searched), width), searched)
            for setting in candidates
        ]
        errors = [validation.errors for validation in tried]
        best = int(np.argmin(np.mean(errors, axis=1)))

        if len(searched) < len(train):
            fit = method.draw(train, size, draw_seed)
        output, transform = fit(candidates[best])
        features = checked_features(output, len(train), width)
        alpha = (validate(features, train) if len(searched) < len(train) else tried[best]).alpha
        model = fit_ridge(Design.of(features), train.targets, np.ones(len(train)), alpha)
        new_features = checked_features(transform(test.x), len(test), width)
        score = _score(test, new_features @ model.coef + model.intercept)
        seconds = time.process_time() - began

    ends = edges(candidates, errors, best)
    rising = ",".join(end for end, improves in ends.items() if improves)
    settings = candidates[best] | {"ridge_alpha": alpha}
    return Outcome(method.name, size, repeat, score, seconds, settings, ",".join(ends), rising)


def _score(test: Sample, outputs: Array) -> float:
    if not test.n_classes:
        return float(r2_score(test.y, outputs[:, 0]))
    predicted = outputs[:, 0] > 0 if test.n_classes == 2 else outputs.argmax(axis=1)
    return float(np.mean(predicted == test.y))
