"""Gathers what `randfeat fit` reports about a model from the held-out rows."""

from dataclasses import dataclass

from randfeat._tabular.models.importance import MOST_COLUMNS, importances
from randfeat._tabular.models.linear import linear_score
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.models.scores import Scores, score
from randfeat._tabular.reading.split import EncodedTable


@dataclass(frozen=True)
class Assessment:
    """A model's held-out scores, a linear model's score, and the importance of each column."""

    scores: Scores
    #: A linear model's accuracy or R², and the number of rows that it was trained on.
    linear: float
    linear_rows: int
    #: The drop in accuracy or R² when a column is shuffled, by the column's name. Empty for a
    #: single column, images, more than `MOST_COLUMNS` columns, or a constant held-out target.
    importances: dict[str, float]


def assess(model: TableModel, data: EncodedTable, seed: int) -> Assessment:
    """Score `model` on the held-out rows of `data`, beside a linear model, and rank its columns.

    `model` must have been fitted to the training rows of `data` only. `seed` fixes the rows that
    the linear model is trained on and the shuffles that measure each column's importance.
    """
    scores = score(model, [data.x_test], data.y_test, data.classes, data.y_train, data.test_groups)
    class_weight = getattr(model.estimator, "class_weight", None)
    linear = linear_score(data, seed, logarithm=model.scale.logarithm, class_weight=class_weight)
    can_rank = 1 < len(model.encoder.inputs) <= MOST_COLUMNS and not model.schema.image
    can_rank = can_rank and data.y_test.min() < data.y_test.max()
    drops = importances(model, data.x_test, data.y_test, seed) if can_rank else {}
    return Assessment(scores, *linear, drops)
