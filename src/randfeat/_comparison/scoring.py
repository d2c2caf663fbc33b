"""The score of ridge regression's outputs: accuracy, R², or a scorer of scikit-learn's.

A scorer is called as `scorer(estimator, X, y)`. But the tuning scores leave-one-out predictions,
which no single estimator makes. So the scorer gets the user's rows as X, and a stand-in estimator
that holds the predictions for those rows and no others.
"""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring, get_scorer, get_scorer_names, r2_score
from sklearn.utils import check_array

from randfeat._comparison.rows import ComparedRows
from randfeat._core.backend import Array
from randfeat._core.losses import decode
from randfeat._errors import InputError, blamed_on, first_line
from randfeat._validation.duplicates import row_hashes
from randfeat._validation.scores import main_score


class _StandIn(BaseEstimator):
    """A mock estimator that lets a scikit-learn scorer evaluate precomputed predictions.

    `outputs` has the model's outputs for the rows `inputs`, and `labels` has the class labels. It
    cannot predict for any other rows.
    """

    def __init__(self, inputs: Any, outputs: Array, labels: Array) -> None:
        self.inputs, self.outputs, self.labels = inputs, outputs, labels

    def _outputs_for(self, X: Any) -> Array:
        """Look up the stored predictions for the rows of X, which must be in `self.inputs`."""
        if X is self.inputs:
            return self.outputs
        known, asked = _hashes(self.inputs), _hashes(X)
        if np.array_equal(asked, known):
            return self.outputs
        distinct, first, inverse = np.unique(known, return_index=True, return_inverse=True)
        advice = "Let it predict all of X, and select among the predictions afterwards"
        if not np.isin(asked, distinct).all():
            raise InputError(
                "the scorer asks for predictions of other rows than the X that it was given, but "
                f"predictions exist only for those rows. {advice}"
            )
        # Equal rows with different targets have different leave-one-out predictions.
        is_ambiguous = ~np.isclose(self.outputs, self.outputs[first[inverse]], atol=0).all(axis=1)
        if np.isin(asked, known[is_ambiguous]).any():
            raise InputError(
                "the scorer asks for predictions of rows that X holds twice. The copies have "
                f"different leave-one-out predictions, so it is unclear which is meant. {advice}"
            )
        return self.outputs[first[np.searchsorted(distinct, asked)]]


def _hashes(X: Any) -> Array:
    """Return a 64-bit hash of each row of an array or DataFrame. Equal rows get equal hashes."""
    x = check_array(X, dtype=float, ensure_all_finite=False, ensure_min_samples=0)
    return row_hashes(x, np.zeros(len(x)))


class _Classifier(ClassifierMixin, _StandIn):
    @property
    def classes_(self) -> Array:
        return self.labels

    def decision_function(self, X: Any) -> Array:
        signed = 2 * self._outputs_for(X) - 1  # we fit 0 and 1, and RidgeClassifier fits ±1
        return signed[:, 0] if signed.shape[1] == 1 else signed

    def predict(self, X: Any) -> Array:
        return self.labels[decode(self._outputs_for(X) - 0.5)]


class _Regressor(RegressorMixin, _StandIn):
    def predict(self, X: Any) -> Array:
        return self._outputs_for(X)[:, 0].copy()


class Scored(NamedTuple):
    """A model's score, which is NaN if undefined, and the scorer's error message if it failed."""

    value: float
    failure: str = ""


def is_for_regression(given: Any) -> bool:
    """Whether the user's `scoring` is one of scikit-learn's scorers for regression."""
    return getattr(_metric_of(given), "__module__", None) == r2_score.__module__


def _metric_of(given: Any) -> Any:
    """Return the metric function, such as `r2_score`, behind the scikit-learn scorer `given`.

    `given` may be a scorer's name or a result of `make_scorer`. Anything else is returned
    unchanged.
    """
    scorer = get_scorer(given) if isinstance(given, str) and given in get_scorer_names() else given
    return getattr(scorer, "_score_func", scorer)


class Scoring(NamedTuple):
    """The metric of a comparison: accuracy, R² or a scikit-learn scorer. Higher is better."""

    has_classes: bool
    #: A scorer or its name. None stands for accuracy or R².
    given: Any = None

    @property
    def name(self) -> str:
        if self.given is None:
            return "accuracy" if self.has_classes else "R²"
        if isinstance(self.given, str):
            return self.given
        name = getattr(_metric_of(self.given), "__name__", "")
        name = name if name.isidentifier() else "score"
        # `make_scorer(greater_is_better=False)` negates its function.
        return f"neg_{name}" if getattr(self.given, "_sign", 1) < 0 else name

    @property
    def is_r2(self) -> bool:
        return not self.has_classes and (self.given is None or _metric_of(self.given) is r2_score)

    def step(self, test: ComparedRows) -> float:
        """Return the most that one misclassified row of `test` can lower a perfect score.

        This is the resolution of the metric, which puts a floor under the width of confidence
        intervals. It is 1 / n for the accuracy of n rows, and far more for the recall of a rare
        class. For a user's scorer it is measured by misclassifying one row of each class in turn.
        It is 0 for regression, and NaN if the score is undefined on these rows.
        """
        if not self.has_classes:
            return 0
        if self.given is None:
            return 1 / len(test)
        right, counts = test.problem.targets, np.bincount(test.y, minlength=test.n_classes)
        commonest, second = np.argsort(-counts, kind="stable")[:2]
        outputs_of = np.eye(test.n_classes)[:, -right.shape[1] :]  # two classes have one output

        def score_with_mistake_in(row: int) -> float:
            outputs = right.copy()
            outputs[row] = outputs_of[second if test.y[row] == commonest else commonest]
            return self.scores([outputs], test)[0].value

        rows = np.unique(test.y, return_index=True)[1]
        perfect = self.scores([right], test)[0].value
        losses = [abs(perfect - score_with_mistake_in(row)) for row in rows]
        return max(filter(np.isfinite, losses), default=np.nan)

    def scores(self, outputs: list[Array], rows: ComparedRows) -> list[Scored]:
        """Return the score of each of several models' predictions for the targets in `rows`.

        `outputs` has an array of shape (rows, outputs) for each model. As in `cross_val_score`, the
        score is NaN if the scorer rejects the predictions, as Poisson deviance rejects negative
        ones.
        """
        labels = np.arange(rows.n_classes) if rows.labels is None else rows.labels
        truth = labels[rows.y] if self.has_classes else rows.y
        inputs = None if self.given is None else rows.inputs_as_given()
        kind = _Classifier if self.has_classes else _Regressor
        with blamed_on(f"scoring={self.name} cannot score ridge regression"):
            return [self._score(kind(inputs, each, labels), truth) for each in outputs]

    def of_constant(self, train: ComparedRows, test: ComparedRows) -> float:
        """The score of always predicting the training rows' commonest class, or their mean.

        A scorer that rejects even that does not suit the targets, and is refused.
        """
        constant = np.tile(train.problem.targets.mean(axis=0), (len(test), 1))
        (scored,) = self.scores([constant], test)
        if scored.failure:
            raise InputError(f"scoring={self.name} cannot score these targets: {scored.failure}")
        return scored.value

    def _score(self, model: _Classifier | _Regressor, truth: Array) -> Scored:
        if self.given is None:
            return Scored(main_score(truth, model.predict(None), classes=self.has_classes))
        if isinstance(self.given, list | tuple | set | dict):
            raise InputError(
                "scoring is a collection, but methods are compared by one metric: give one scorer"
            )
        scorer = check_scoring(scoring=self.given)
        # A scorer that the user wrote may change its X in place. Those of `make_scorer` never do.
        inputs = model.inputs if hasattr(scorer, "_score_func") else model.inputs.copy()
        is_negative = not self.has_classes and model.outputs.min() <= 0
        negative = "a prediction was zero or negative"
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                returned = scorer(model, inputs, truth.copy())
            except InputError:
                raise
            except ValueError as error:
                cause = f"{negative}, and it said: " if is_negative else ""
                return Scored(np.nan, cause + first_line(error))
            except AttributeError as error:
                if "predict_proba" in str(error):
                    raise InputError(
                        "it needs probabilities, and ridge regression has no predict_proba. Choose "
                        "a scorer of predictions or decision values, such as "
                        "'balanced_accuracy' or 'roc_auc'"
                    ) from error
                if error.obj is model:
                    raise InputError(
                        f"it reads the estimator's {error.name}, but the tuning scores "
                        "leave-one-out predictions, which come from no single estimator. Let it "
                        "use only the predictions"
                    ) from error
                raise
        if isinstance(returned, Mapping):
            raise InputError(
                "the scoring function returns several scores, but methods are compared by a single "
                "number: give one scorer"
            )
        value = float(returned)
        # Where all targets are equal, a score that needs two values gives a default such as 0, and
        # mostly a warning. That would count as a tie between all methods.
        has_warned = any(issubclass(each.category, UserWarning) for each in caught)
        if (truth == truth[0]).all() and (has_warned or self.is_r2):
            return Scored(np.nan)
        if not np.isfinite(value) and is_negative and truth.min() >= 0:
            return Scored(np.nan, f"{negative}, and it returned {value}")
        return Scored(value)
