"""Prints a model's scores for the commands `fit` and `score`. `_tabular.models` computes them."""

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
#: A column is not listed if shuffling it lowers the score by less than the last printed digit.
_SMALLEST_DROP = 0.001
#: A lower bound of R² can have dozens of digits when a few rows dominate the error, so one
#: under this round number is printed as "below -10".
_LOWEST_PRINTED_BOUND = -10


def show_scores(scores: "Scores") -> None:
    """Print a table of the model's metrics beside those of a baseline that predicts a constant."""

    def formatted(values: dict[str, float]) -> list[str]:
        return [
            f"{x:.5g}" if name in ("RMSE", "MAE") else _score_text(x) for name, x in values.items()
        ]

    rows = zip(scores.model, formatted(scores.model), formatted(scores.baseline), strict=True)
    console.table([("", "model", "baseline"), *rows])
    console.result(f"The baseline is {scores.guess}.")
    if math.isnan(scores.model[_main_metric(scores)]):
        console.result("R² is undefined, since all the scored rows have the same target.")


def show_linear(scores: "Scores", linear: float, n_used: int, n_train: int) -> None:
    """Print the score `linear` of a linear model, which is an accuracy or R² as in `scores`.

    The linear model was trained on `n_used` of the `n_train` training rows.
    """
    sample = f", trained on {n_used:,} of the rows," if n_used < n_train else ""
    console.result(f"A linear model{sample} scores {_score_text(linear)} ({_main_metric(scores)}).")


def show_interval(scores: "Scores") -> None:
    """Print the 95% confidence interval of the model's accuracy or R²."""
    low, high = scores.interval
    bounds = (
        f"{low:.4f} to {high:.4f}"
        if low > _LOWEST_PRINTED_BOUND
        else f"below {_LOWEST_PRINTED_BOUND} to {high:.4f}"
    )
    if math.isnan(low):
        bounds = "none, since too few rows or groups determine the score; score more rows"
    console.result(f"The 95% interval of the model's {_main_metric(scores)}: {bounds}.")


def show_importances(scores: "Scores", drops: dict[str, float]) -> None:
    """Print the five columns that the model relies on most.

    `drops` maps each column's name to the drop in accuracy or R² when that column is shuffled,
    largest first. `scores` supplies the name of the metric.
    """
    named = [f"{name!r} {drop:.3f}" for name, drop in drops.items() if drop >= _SMALLEST_DROP][:5]
    meaning = f"{_main_metric(scores)} lost when the column is shuffled"
    console.result(
        f"Columns that matter most ({meaning}): {', '.join(named) or 'none beyond chance'}."
    )


def show_confusion(truth: "Array", predicted: "Array", classes: tuple[str, ...]) -> None:
    """Print the confusion matrix, or the 20 commonest mistakes if the classes are too many for it.

    `truth` and `predicted` give each row's class as an index into `classes`.
    """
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


def _score_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.4f}"


def _main_metric(scores: "Scores") -> str:
    """Return the name of the main metric in `scores`, which is "accuracy" or "R²"."""
    return next(iter(scores.model))
