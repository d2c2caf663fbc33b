"""The default scores of a model: accuracy for classification, and R² for regression."""

import numpy as np

from randfeat._core.backend import Array


def main_score(truth: Array, predicted: Array, *, classes: bool) -> float:
    """Return the accuracy if the targets are `classes`, and otherwise R².

    R² is undefined if the true values are all equal, and the result is then NaN.
    """
    if classes:
        return float(np.mean(truth == predicted))
    if np.ptp(truth) == 0:
        return np.nan
    return float(1 - unexplained((truth - predicted)[:, None], truth[:, None]).mean())


def unexplained(residuals: Array, targets: Array, weights: Array | None = None) -> Array:
    """Return each row's squared error divided by the variance of `targets`.

    The mean of these values over the rows is 1 − R². Errors and variances are summed over the
    outputs. `residuals` has the shape (..., rows, outputs) and may cover only some of the rows of
    `targets`. `weights` weighs the rows of `targets` in the variance.
    """
    centred = targets - np.average(targets, axis=0, weights=weights)
    variance = np.average(np.sum(centred**2, axis=1), weights=weights)
    return np.sum(np.square(residuals), axis=-1) / (variance or 1)
