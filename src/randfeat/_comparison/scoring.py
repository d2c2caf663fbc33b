"""The score of ridge regression's outputs: accuracy, R², or a scorer of scikit-learn's."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import check_scoring, get_scorer, get_scorer_names, r2_score

from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array
from randfeat._core.losses import decode
from randfeat._errors import InputError, blamed_on
from randfeat._validation.scores import main_score


class _Classifier(ClassifierMixin, BaseEstimator):
    """What a scorer takes for a fitted classifier. Its "rows" are the outputs themselves."""

    def __init__(self, labels: Array) -> None:
        self.labels = self.classes_ = labels

    def decision_function(self, outputs: Array) -> Array:
        signed = 2 * outputs - 1  # classes are fitted as 0 and 1, and by RidgeClassifier as ±1
        return signed[:, 0] if outputs.shape[1] == 1 else signed

    def predict(self, outputs: Array) -> Array:
        return self.labels[decode(outputs - 0.5)]


class _Regressor(RegressorMixin, BaseEstimator):
    def predict(self, outputs: Array) -> Array:
        return outputs[:, 0]


def is_for_quantities(given: Any) -> bool:
    """Whether it is one of scikit-learn's scorers for regression."""
    scorer = get_scorer(given) if isinstance(given, str) and given in get_scorer_names() else given
    return getattr(_function(scorer), "__module__", None) == r2_score.__module__


def _function(scorer: Any) -> Any:
    """The metric within what `make_scorer` made, or else the callable itself."""
    return getattr(scorer, "_score_func", scorer)


class Scoring(NamedTuple):
    """A larger score is better, and one that is undefined is NaN."""

    has_classes: bool
    #: A scorer or its name. None stands for accuracy or R².
    given: Any = None

    @property
    def name(self) -> str:
        if self.given is None:
            return "accuracy" if self.has_classes else "R²"
        if isinstance(self.given, str):
            return self.given
        name = getattr(_function(self.given), "__name__", "")
        return name if name.isidentifier() else "score"

    def step(self, test: Sample) -> float:
        """What one test row can add to a score of classes. A scorer may heed the rarest alone."""
        if not self.has_classes:
            return 0
        counts = np.unique(test.y, return_counts=True)[1]
        return 1 / (len(test) if self.given in (None, "accuracy") else counts.min())

    def score(self, outputs: Array, rows: Sample) -> float:
        """Of the outputs (rows, outputs) for those rows."""
        labels = np.arange(rows.n_classes) if rows.labels is None else rows.labels
        model = _Classifier(labels) if self.has_classes else _Regressor()
        truth = labels[rows.y] if self.has_classes else rows.y
        if self.given is None:
            return main_score(truth, model.predict(outputs), classes=self.has_classes)
        needs_variety = self.has_classes or self.name in ("r2", "r2_score")
        if needs_variety and self.given != "accuracy" and not np.ptp(rows.y):
            return np.nan  # where scikit-learn would mostly say 0, and so make all methods tie
        with (
            blamed_on(f"scoring={self.name} cannot score ridge regression"),
            warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning),
        ):
            if isinstance(self.given, list | tuple | set | dict):
                raise InputError("give one scorer")
            try:
                return float(check_scoring(scoring=self.given)(model, outputs, truth))
            except AttributeError as error:
                if "predict_proba" not in str(error):
                    raise
                raise InputError(
                    "it needs probabilities. Choose a scorer of predictions or decision values, "
                    "such as 'balanced_accuracy' or 'roc_auc'"
                ) from error

    def without_inputs(self, train: Sample, test: Sample) -> float:
        """The score of always predicting the training rows' commonest class, or their mean."""
        return self.score(np.tile(train.problem.targets.mean(axis=0), (len(test), 1)), test)
