"""Printing how good a model is, for `fit` and `score`."""

import math
from collections import Counter
from typing import TYPE_CHECKING

from randfeat._cli import console
from randfeat._escape import one_line

if TYPE_CHECKING:
    from randfeat._tabular.models.scores import Scores
    from randfeat._tabular.reading.table import Array

#: With more classes than this, a confusion matrix is too wide to read.
_MATRIX_CLASSES = 30
#: A column that costs less of the score than this is not worth naming.
_LEAST_FALL = 0.001
#: Where a few rows decide R², its lower bound may have dozens of digits.
_LOWEST = -10


def show_scores(scores: "Scores") -> None:
    def figures(values: dict[str, float]) -> list[str]:
        return [f"{x:.5g}" if name in ("RMSE", "MAE") else _score(x) for name, x in values.items()]

    rows = zip(scores.model, figures(scores.model), figures(scores.baseline), strict=True)
    console.table([("", "model", "baseline"), *rows])
    console.result(f"The baseline is {scores.guess}.")
    if math.isnan(scores.model[_main(scores)]):
        console.result("R² is undefined, since the targets of these rows are all equal.")


def show_linear(scores: "Scores", linear: float, n_used: int, n_train: int) -> None:
    sample = f", trained on {n_used:,} of the rows," if n_used < n_train else ""
    console.result(f"A linear model{sample} scores {_score(linear)} ({_main(scores)}).")


def show_interval(scores: "Scores") -> None:
    low, high = scores.interval
    bounds = f"{low:.4f} to {high:.4f}" if low > _LOWEST else f"below {_LOWEST} to {high:.4f}"
    if math.isnan(low):
        bounds = "none, since too few rows or groups decide the score"
    console.result(f"The 95% interval of the model's {_main(scores)}: {bounds}.")


def show_importances(scores: "Scores", falls: dict[str, float]) -> None:
    """Name the five columns that matter most, given each one's fall, the largest first."""
    named = [f"{name!r} {fall:.3f}" for name, fall in falls.items() if fall >= _LEAST_FALL][:5]
    meaning = f"{_main(scores)} lost by shuffling"
    console.result(
        f"Columns that matter most ({meaning}): {', '.join(named) or 'none beyond chance'}."
    )


def show_confusion(truth: "Array", predicted: "Array", classes: tuple[str, ...]) -> None:
    """Count the rows of each true and predicted class, or else the commonest mistakes."""
    counts = Counter(zip(truth.tolist(), predicted.tolist(), strict=True))
    names, every = [one_line(label) for label in classes], range(len(classes))
    if len(classes) <= _MATRIX_CLASSES:
        console.result("Confusion matrix (rows are true classes, columns predicted ones):")
        rows = ([names[i], *(str(counts[i, j]) for j in every)] for i in every)
        console.table([["", *names], *rows])
    else:
        console.result("The commonest confusions:")
        wrong = [(names[i], names[j], str(n)) for (i, j), n in counts.most_common() if i != j]
        console.table([("true", "predicted", "rows"), *wrong[:20]])


def _score(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.4f}"


def _main(scores: "Scores") -> str:
    return next(iter(scores.model))
