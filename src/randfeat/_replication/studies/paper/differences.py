"""How the methods of one run differ from each other in accuracy and sensitivity to bandwidth."""

import itertools

import numpy as np
import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.choice import curves
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval

#: A bandwidth counts as good if its accuracy is within this distance of the best bandwidth's.
NEAR_BEST = 0.02


def accuracy_gap(trials: pd.DataFrame, name: str, first: str, second: str) -> Interval:
    """Welch's interval for the mean test accuracy of the method `first` minus that of `second`.

    `trials` is the table trials.csv, of which only the rows of the data set `name` are used.
    """
    return intervals.difference(*(rows_of(trials, name, m)["accuracy"] for m in (first, second)))


def good_decades(screen: pd.DataFrame) -> np.ndarray:
    """Measure the range of bandwidths γ that work well, in decades (powers of ten), in each fold.

    `screen` holds the grid search of one data set and method. A γ is good if its accuracy is within
    `NEAR_BEST` of the fold's best, and each good γ adds the grid's spacing there. A small result
    means a method that is sensitive to γ. The result is empty if the grid has only one γ.
    """
    if screen["log10_gamma"].nunique() < 2:
        return np.array([])
    folds = curves(screen)
    near = folds >= folds.max() - NEAR_BEST - 1e-9
    return np.gradient(folds.index.to_numpy()) @ near.to_numpy()


def pairs(results: Results) -> list[tuple[str, str]]:
    """All pairs of the run's methods, each as (listed later, listed earlier)."""
    return [(later, earlier) for earlier, later in itertools.combinations(results.methods, 2)]


def accuracy_table(results: Results) -> TextTable:
    both = pairs(results)
    header = ["dataset", *(f"{results.label(a)} − {results.label(b)}" for a, b in both)]
    rows = [
        [name, *(accuracy_gap(results.trials, name, *pair).text("+.3f") for pair in both)]
        for name in results.trials["dataset"].unique()
    ]
    caption = (
        "The difference in mean test accuracy at the chosen hyperparameters, with Welch's "
        "interval over the trials. The interval ignores the randomness of the grid search, so "
        "even a copy of a method can seem to differ from it. To learn which method is better, "
        "run the target `comparison`."
    )
    return TextTable(header, rows, caption)


def sensitivity_table(results: Results) -> TextTable:
    def entry(name: str, method: str) -> str:
        return intervals.mean(good_decades(rows_of(results.screen, name, method))).text(".1f")

    searched = results.screen["dataset"].unique()
    rows = [[name, *(entry(name, m) for m in results.methods)] for name in searched]
    caption = (
        "Sensitivity to the bandwidth: the number of decades (powers of ten) of γ at which a "
        f"method's accuracy is within {NEAR_BEST} of its best, with an interval over the folds. A "
        "smaller number means a more sensitive method."
    )
    return TextTable(["dataset", *map(results.label, results.methods)], rows, caption)
