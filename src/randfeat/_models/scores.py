"""A model's scores on held-out rows, beside those of always giving the same answer."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import accuracy_score, r2_score, recall_score, root_mean_squared_error

from randfeat._tables.split import Split
from randfeat._tables.table import Array
from randfeat._tables.wording import quoted


@dataclass(frozen=True)
class Scores:
    #: The value of each measure, by its name.
    model: dict[str, float]
    baseline: dict[str, float]
    #: What the baseline predicts, in words.
    guess: str


def score(data: Split, predicted: Array) -> Scores:
    """The baseline is the training rows' commonest class, or their mean."""
    if data.task == "classification":
        constant = np.bincount(data.y_train).argmax()
        measure, guess = _classification, f"always {quoted(data.classes[constant])}"
    else:
        constant = data.y_train.mean()
        measure, guess = _regression, f"always the mean, {constant:.6g}"
    baseline = measure(data.y_test, np.full(len(data.y_test), constant))
    return Scores(measure(data.y_test, predicted), baseline, guess)


def _classification(truth: Array, predicted: Array) -> dict[str, float]:
    # This is balanced_accuracy_score, without its warnings about classes that are not held out.
    balanced = recall_score(truth, predicted, labels=np.unique(truth), average="macro")
    return {"accuracy": accuracy_score(truth, predicted), "balanced accuracy": balanced}


def _regression(truth: Array, predicted: Array) -> dict[str, float]:
    explained = r2_score(truth, predicted) if np.ptp(truth) > 0 else np.nan
    return {"R²": explained, "RMSE": root_mean_squared_error(truth, predicted)}
