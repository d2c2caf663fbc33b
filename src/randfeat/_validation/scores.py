"""The two scores: accuracy for classes, and R² for a quantity."""

import numpy as np

from randfeat._core.backend import Array


def main_score(truth: Array, predicted: Array, *, classes: bool) -> float:
    """The accuracy, or R². That is undefined, and so NaN, if the true values are all equal."""
    if classes:
        return float(np.mean(truth == predicted))
    if np.ptp(truth) == 0:
        return np.nan
    return float(1 - unexplained((truth - predicted)[:, None], truth[:, None]).mean())


def unexplained(residuals: Array, targets: Array, weights: Array | None = None) -> Array:
    """Each row's squared error as a share of the targets' variance. Their mean is 1 − R².

    The residuals are (..., rows, outputs), and may be those of only some of the targets' rows.
    """
    centred = targets - np.average(targets, axis=0, weights=weights)
    variance = np.average(np.sum(centred**2, axis=1), weights=weights)
    return np.sum(np.square(residuals), axis=-1) / (variance or 1)
