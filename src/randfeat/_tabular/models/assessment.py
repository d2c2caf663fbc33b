"""All that the held-out rows tell about a model."""

from dataclasses import dataclass

from randfeat._tabular.models.importance import MOST_COLUMNS, importances
from randfeat._tabular.models.linear import linear_score
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.models.scores import Scores, score
from randfeat._tabular.reading.split import EncodedTable


@dataclass(frozen=True)
class Assessment:
    scores: Scores
    #: A linear model's accuracy or R², and the number of rows that it was trained on.
    linear: float
    linear_rows: int
    #: Empty for a lone column, for pixels, and where the columns are too many to try each.
    importances: dict[str, float]


def assess(model: TableModel, data: EncodedTable, seed: int) -> Assessment:
    """The model must have seen only the training rows."""
    scores = score(model, [data.x_test], data.y_test, data.classes, data.y_train, data.test_groups)
    class_weight = getattr(model.estimator, "class_weight", None)
    linear = linear_score(data, seed, logarithm=model.scale.logarithm, class_weight=class_weight)
    can_rank = 1 < len(model.encoder.inputs) <= MOST_COLUMNS and not model.schema.image
    can_rank = can_rank and data.y_test.min() < data.y_test.max()
    falls = importances(model, data.x_test, data.y_test, seed) if can_rank else {}
    return Assessment(scores, *linear, falls)
