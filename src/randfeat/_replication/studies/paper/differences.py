"""How two methods differ: in accuracy, and in sensitivity to the bandwidth."""

import itertools

import numpy as np
import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.choice import curves
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval

NEAR_BEST = 0.02


def accuracy_gap(trials: pd.DataFrame, name: str, first: str, second: str) -> Interval:
    """The first method's mean test accuracy on a set, less the second's."""
    return intervals.difference(*(rows_of(trials, name, m)["accuracy"] for m in (first, second)))


def good_decades(screen: pd.DataFrame) -> np.ndarray:
    """For each fold of one set and method, the decades of γ that score near that fold's best."""
    if screen["log10_gamma"].nunique() < 2:
        return np.array([])
    folds = curves(screen)
    near = folds >= folds.max() - NEAR_BEST - 1e-9
    return np.gradient(folds.index.to_numpy()) @ near.to_numpy()


def pairs(results: Results) -> list[tuple[str, str]]:
    """Each method with each that is listed before it."""
    return [(later, earlier) for earlier, later in itertools.combinations(results.methods, 2)]


def accuracy_table(results: Results) -> TextTable:
    both = pairs(results)
    header = ["dataset", *(f"{results.label(a)} − {results.label(b)}" for a, b in both)]
    rows = [
        [name, *(accuracy_gap(results.trials, name, *pair).text("+.3f") for pair in both)]
        for name in results.trials["dataset"].unique()
    ]
    caption = (
        "The difference in mean test accuracy at the chosen cells only, with Welch's interval over "
        "the trials. It leaves out the luck of the screen, so even a copy of a method can seem to "
        "differ from it. To learn which method is better, run the target `comparison`."
    )
    return TextTable(header, rows, caption)


def sensitivity_table(results: Results) -> TextTable:
    def cell(name: str, method: str) -> str:
        return intervals.mean(good_decades(rows_of(results.screen, name, method))).text(".1f")

    screened = results.screen["dataset"].unique()
    rows = [[name, *(cell(name, m) for m in results.methods)] for name in screened]
    caption = (
        f"Sensitivity to the bandwidth: the decades of γ that score within {NEAR_BEST} of a "
        "method's best, with an interval over the folds. Fewer is more sensitive."
    )
    return TextTable(["dataset", *map(results.label, results.methods)], rows, caption)
