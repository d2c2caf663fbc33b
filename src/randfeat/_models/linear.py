"""The score of a plain linear model, which shows what the random features add."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV

from randfeat._models.scale import TargetScale, log_target
from randfeat._models.scores import main_measure
from randfeat._seeds import stream
from randfeat._tables.split import Split

#: It is fitted to a sample of a large table, the smaller the more weights it has.
_FEWEST_ROWS, _MOST_ROWS, _ROWS_TIMES_WEIGHTS = 2000, 50_000, 50_000_000


def linear_score(
    data: Split, seed: int, *, logarithm: bool, class_weight: str | None
) -> tuple[float, int]:
    """The held-out accuracy of logistic regression or R² of ridge, and its training rows."""
    weights = data.x_train.shape[1] * max(len(data.classes), 10)
    size = np.clip(_ROWS_TIMES_WEIGHTS // weights, _FEWEST_ROWS, _MOST_ROWS)
    rows = stream(seed, "linear model").permutation(len(data.y_train))[:size]
    if data.classes:
        rows = np.union1d(rows, np.unique(data.y_train, return_index=True)[1])  # every class
        model = LogisticRegression(max_iter=200, class_weight=class_weight)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            predicted = model.fit(data.x_train[rows], data.y_train[rows]).predict(data.x_test)
    else:
        x, y = data.x_train[rows].astype(np.float64), data.y_train[rows]
        model = RidgeCV(np.logspace(-3, 4, 15)).fit(x, log_target(y) if logarithm else y)
        scale = TargetScale.logarithmic(y, model.predict(x)) if logarithm else TargetScale.plain(y)
        predicted = scale.restore(model.predict(data.x_test))
    return main_measure(data.y_test, predicted, classes=bool(data.classes)), len(rows)
