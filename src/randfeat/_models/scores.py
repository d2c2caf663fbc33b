"""A model's scores on labelled rows, beside those of always giving the same answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit
from sklearn import metrics

from randfeat._models.model import TableModel
from randfeat._tables.table import Array
from randfeat._tables.wording import quoted

#: An interval needs this many groups, and with many it can estimate how alike their rows are.
_FEWEST_GROUPS, _MANY_GROUPS = 3, 10


@dataclass(frozen=True)
class Scores:
    #: The value of each measure, by its name. The main one is first.
    model: dict[str, float]
    baseline: dict[str, float]
    #: What the baseline predicts, in words.
    guess: str
    #: The 95% interval of the model's main measure; NaN if it rests on too few rows or groups.
    interval: tuple[float, float]
    predicted: Array


def score(
    model: TableModel,
    matrices: Iterable[Array],
    truth: Array,
    classes: tuple[str, ...],
    known: Array,
    groups: Array | None = None,
) -> Scores:
    """Score encoded rows. The baseline is the commonest class, or the mean, of `known` targets.

    Rows of the same one of `groups` are not independent, which widens the interval.
    """
    has_auc = len(model.schema.classes) == 2 and np.array_equal(np.unique(truth), [0, 1])
    parts = [(model.predict(x), model.margins(x) if has_auc else np.empty(0)) for x in matrices]
    predicted, margins = map(np.concatenate, zip(*parts, strict=True))
    groups = np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if classes:
        constant = np.bincount(known).argmax()
        measure, guess = _classification, f"always {quoted(classes[constant])}"
        interval = accuracy_interval(truth == predicted, groups)
    else:
        constant = known.mean()
        measure, guess = _regression, f"always the mean, {constant:.6g}"
        interval = r2_interval(truth, predicted, groups)
    ours, baseline = measure(truth, predicted), measure(truth, np.full(len(truth), constant))
    if has_auc:
        ours["AUC"], baseline["AUC"] = metrics.roc_auc_score(truth, margins), 0.5
    return Scores(ours, baseline, guess, interval, predicted)


def main_measure(truth: Array, predicted: Array, *, classes: bool) -> float:
    """The accuracy, or R²."""
    if classes:
        return float(np.mean(truth == predicted))
    return metrics.r2_score(truth, predicted) if np.ptp(truth) > 0 else np.nan


def accuracy_interval(right: Array, groups: Array) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as these groups, from 0, are worth.

    That number is Korn and Graubard's effective sample size. A few groups cannot show how much
    groups differ, so each is then worth one row, the least that it can be.
    """
    sizes, rows, share = np.bincount(groups), len(right), right.mean()
    if len(sizes) < _FEWEST_GROUPS:
        return np.nan, np.nan
    n = rows**2 / (sizes @ sizes)  # Kish's count of groups, which is lower if their sizes differ
    variance = np.sum(np.bincount(groups, right - share) ** 2 / (1 - sizes / rows)) / rows**2
    if _MANY_GROUPS <= len(sizes) < rows and variance > 1e-20:
        widening = stdtrit(max(n - 1, 1), 0.975) / stdtrit(rows - 1, 0.975)
        n = max(n, min(share * (1 - share) / variance, rows) / widening**2)
    weight = 1.96**2 / n
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def r2_interval(truth: Array, predicted: Array, groups: Array) -> tuple[float, float]:
    """Student's interval for log(1 − R²), with the jackknife's standard error over the groups.

    The degrees of freedom are Satterthwaite's, and so are few where a few groups decide the score.
    """
    centred, sizes = truth - truth.mean(), np.bincount(groups)
    errors, spread = np.bincount(groups, (truth - predicted) ** 2), np.bincount(groups, centred**2)
    if (n := len(sizes)) < _FEWEST_GROUPS:
        return np.nan, np.nan
    # Both sums of squares without each group in turn. Leaving one out also moves the mean.
    other_errors = errors.sum() - errors
    other_spread = spread.sum() - spread - np.bincount(groups, centred) ** 2 / (len(truth) - sizes)
    if other_errors.min() <= 0 or other_spread.min() <= 1e-12 * spread.sum():
        return np.nan, np.nan
    logs = np.log(other_errors / other_spread)
    squares = (logs - logs.mean()) ** 2
    freedom = min(n - 1, squares.sum() ** 2 / (squares @ squares)) if squares.any() else n - 1
    half = stdtrit(freedom, 0.975) * np.sqrt(squares.sum() * (n - 1) / n)
    unexplained = errors.sum() / spread.sum()
    return 1 - unexplained * np.exp(half), 1 - unexplained * np.exp(-half)


def _classification(truth: Array, predicted: Array) -> dict[str, float]:
    # This is balanced_accuracy_score, without its warnings about classes that are not held out.
    balanced = metrics.recall_score(truth, predicted, labels=np.unique(truth), average="macro")
    return {"accuracy": main_measure(truth, predicted, classes=True), "balanced accuracy": balanced}


def _regression(truth: Array, predicted: Array) -> dict[str, float]:
    return {
        "R²": main_measure(truth, predicted, classes=False),
        "RMSE": metrics.root_mean_squared_error(truth, predicted),
        "MAE": metrics.mean_absolute_error(truth, predicted),
    }
