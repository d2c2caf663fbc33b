"""The score of a plain linear model, which shows what the random features add."""

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from randfeat._core.backend import using_tensorflow
from randfeat._core.design import Design
from randfeat._core.losses import decode, encode
from randfeat._seeds import stream
from randfeat._solvers.logistic import fit_logistic_to_matrix
from randfeat._solvers.ridge import fit_ridge
from randfeat._tabular.models.scale import TargetScale, log_target
from randfeat._tabular.reading.split import EncodedTable
from randfeat._validation.problem import Problem
from randfeat._validation.scores import main_score
from randfeat._validation.search import validate_ridge

#: It is fitted to a sample of a large table, the smaller the more weights it has.
_FEWEST_ROWS, _MOST_ROWS, _ROWS_TIMES_WEIGHTS = 2000, 50_000, 50_000_000


@using_tensorflow()
def linear_score(
    data: EncodedTable, seed: int, *, logarithm: bool, class_weight: str | None
) -> tuple[float, int]:
    """The held-out accuracy of logistic regression or R² of ridge, and its training rows."""
    n_weights = data.x_train.shape[1] * max(len(data.classes), 10)
    size = np.clip(_ROWS_TIMES_WEIGHTS // n_weights, _FEWEST_ROWS, _MOST_ROWS)
    rows = stream(seed, "linear model").permutation(len(data.y_train))[:size]
    if data.classes:
        rows = np.union1d(rows, np.unique(data.y_train, return_index=True)[1])  # every class
    x, y, new = data.x_train[rows], data.y_train[rows], Design.of(data.x_test)
    if data.classes:
        targets = np.maximum(encode(y, max(2, y.max() + 1))[1], 0)
        weights = compute_sample_weight(class_weight, y)
        predicted = decode(fit_logistic_to_matrix(x, targets, weights, alpha=1.0)[0].scores(new))
    else:
        targets, weights = (log_target(y) if logarithm else y)[:, None], np.ones(len(y))
        # The penalty is tuned as the model's own settings are, on whole groups or later rows.
        held = data.groups if data.times is None else data.times
        held = None if held is None else held[rows]
        tuning = Problem.plain(x, targets, 0, held, data.times is not None).without_duplicates()
        alpha = validate_ridge(x[tuning.rows.index], tuning).alpha if tuning.can_validate else 1.0
        model = fit_ridge(Design.of(x), targets, weights, alpha)
        fitted = model.scores(Design.of(x))[:, 0]
        scale = TargetScale.logarithmic(y, fitted) if logarithm else TargetScale.plain(y)
        predicted = scale.restore(model.scores(new)[:, 0])
    return main_score(data.y_test, predicted, classes=bool(data.classes)), len(rows)
