"""A linear model's score, which `randfeat fit` prints to show what the random features add."""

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

#: Round numbers that bound the time of the fit. The sample has `_ROWS_TIMES_WEIGHTS` divided by
#: the number of weights as its number of rows, clipped to the first two limits.
_FEWEST_ROWS, _MOST_ROWS, _ROWS_TIMES_WEIGHTS = 2000, 50_000, 50_000_000


@using_tensorflow()
def linear_score(
    data: EncodedTable, seed: int, *, logarithm: bool, class_weight: str | None
) -> tuple[float, int]:
    """Fit a linear model to `data`, and return its held-out score and its number of training rows.

    For classification, the score is the accuracy of logistic regression, and `class_weight` is None
    or "balanced", as in scikit-learn. For regression, the score is the R² of ridge regression with
    a tuned penalty, fitted to the target's logarithm if `logarithm` is true. A large table is
    subsampled, and `seed` fixes the sample.
    """
    n_weights = data.x_train.shape[1] * max(len(data.classes), 10)
    size = np.clip(_ROWS_TIMES_WEIGHTS // n_weights, _FEWEST_ROWS, _MOST_ROWS)
    rows = stream(seed, "linear model").permutation(len(data.y_train))[:size]
    if data.classes:
        _, first_of_each_class = np.unique(data.y_train, return_index=True)
        rows = np.union1d(rows, first_of_each_class)
    x, y, new = data.x_train[rows], data.y_train[rows], Design.of(data.x_test)
    if data.classes:
        # The logistic solver takes targets of 0 and 1, where `encode` gives two classes as ±1.
        targets = np.maximum(encode(y, max(2, y.max() + 1))[1], 0)
        weights = compute_sample_weight(class_weight, y)
        classifier = fit_logistic_to_matrix(x, targets, weights, alpha=1.0)[0]
        predicted = decode(classifier.scores(new))
    else:
        targets, weights = (log_target(y) if logarithm else y)[:, None], np.ones(len(y))
        # As for the main model, the tuning validates on whole groups or on the latest rows.
        split_by = data.groups if data.times is None else data.times
        split_by = None if split_by is None else split_by[rows]
        tuning = Problem.plain(x, targets, 0, split_by, data.times is not None).without_duplicates()
        alpha = validate_ridge(x[tuning.rows.index], tuning).alpha if tuning.can_validate else 1.0
        model = fit_ridge(Design.of(x), targets, weights, alpha)
        fitted = model.scores(Design.of(x))[:, 0]
        scale = TargetScale.logarithmic(y, fitted) if logarithm else TargetScale.plain(y)
        predicted = scale.restore(model.scores(new)[:, 0])
    return main_score(data.y_test, predicted, classes=bool(data.classes)), len(rows)
