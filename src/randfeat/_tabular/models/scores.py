"""Computes the metrics that the commands `fit` and `score` print, for a model and a baseline."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from randfeat._tabular.models.model import TableModel
from randfeat._tabular.reading.table import Array
from randfeat._tabular.reading.wording import quoted
from randfeat._validation.intervals import accuracy_interval, r2_interval
from randfeat._validation.scores import main_score


@dataclass(frozen=True)
class Scores:
    """A model's metrics on labelled rows, beside those of a baseline that predicts a constant."""

    #: The value of each metric, by its name. The main one, accuracy or R², is first.
    model: dict[str, float]
    baseline: dict[str, float]
    #: What the baseline predicts, in words.
    guess: str
    #: The 95% interval of the model's main metric; NaN if it rests on too few rows or groups.
    interval: tuple[float, float]
    #: The model's prediction for each row.
    predicted: Array


def score(
    model: TableModel,
    matrices: Iterable[Array],
    truth: Array,
    classes: tuple[str, ...],
    known: Array,
    groups: Array | None = None,
) -> Scores:
    """Score `model` and a constant baseline on rows whose true targets are `truth`.

    `matrices` yields the encoded rows in batches. `classes` holds the labels that `truth` indexes,
    and is empty for regression. The baseline predicts the commonest class, or the mean, of the
    targets `known`. `groups` gives each row's group, if there are groups: rows of one group are not
    independent, which widens the confidence interval.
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


def _classification(truth: Array, predicted: Array) -> dict[str, float]:
    # This is balanced_accuracy_score, without its warnings about classes that are not held out.
    balanced = metrics.recall_score(truth, predicted, labels=np.unique(truth), average="macro")
    return {"accuracy": main_score(truth, predicted, classes=True), "balanced accuracy": balanced}


def _regression(truth: Array, predicted: Array) -> dict[str, float]:
    return {
        "R²": main_score(truth, predicted, classes=False),
        "RMSE": metrics.root_mean_squared_error(truth, predicted),
        "MAE": metrics.mean_absolute_error(truth, predicted),
    }
