"""How close a run is to the paper, in each entry of Table 1 and each curve of Figure 1."""

from typing import NamedTuple

import pandas as pd

from randfeat._replication.protocol.choice import curves
from randfeat._replication.studies.paper import authors, printed
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval

#: The number of trials behind each mean that the paper prints.
_PAPERS_TRIALS = 10


class TableCell(NamedTuple):
    """One entry of Table 1: the test accuracy of one method on one data set.

    `ours` holds the accuracies of our trials. `mean` and `deviation` are the mean and standard
    deviation that the paper prints.
    """

    dataset: str
    method: str
    ours: pd.Series
    mean: float
    deviation: float

    @property
    def difference(self) -> Interval:
        """Welch's interval for our mean accuracy minus the paper's.

        It accounts for the variation among our trials and among the paper's, but not for the
        randomness of either grid search.
        """
        # The paper's deviation divides by n, and Welch's formula needs the divisor n − 1.
        variance = self.deviation**2 * _PAPERS_TRIALS / (_PAPERS_TRIALS - 1)
        return intervals.difference_from(self.ours, self.mean, variance, _PAPERS_TRIALS)

    @property
    def tolerance(self) -> float:
        return printed.tolerance(self.deviation)

    @property
    def agrees(self) -> bool:
        return bool(abs(self.ours.mean(skipna=False) - self.mean) <= self.tolerance)


def table_cells(results: Results) -> list[TableCell]:
    """Pair our test accuracies with those of the paper's Table 1, for each data set and method.

    Every combination that both the run's config and the paper list gets an entry. If it did not
    run, the entry has no accuracies of ours.
    """
    return [
        TableCell(name, m, rows_of(results.trials, name, m)["accuracy"].astype(float), *theirs)
        for name in results.datasets
        for m in results.methods
        if (theirs := printed.TABLE_1.get(name, {}).get(m))
    ]


def comparable_cells(results: Results) -> list[TableCell]:
    """Pair our test accuracies with the paper's (Table 1), where both used the same settings.

    The list has one entry for each such combination of a data set and a method.
    """
    return [
        entry
        for entry in table_cells(results)
        if results.is_as_in_the_paper(entry.dataset, entry.method)
    ]


def mean_curve(results: Results, name: str, method: str) -> pd.Series | None:
    """A curve of Figure 1: mean validation accuracy at the best learning rate, by log₁₀ γ.

    Returns None if `method` had no grid search on the data set `name`.
    """
    rows = rows_of(results.screen, name, method)
    return None if rows.empty else curves(rows).mean(axis=1)


def distance(ours: pd.Series | None, theirs: pd.Series | None) -> float | None:
    """The mean absolute difference between two curves of accuracy against bandwidth.

    Only bandwidths that both curves have count. Returns None if they share none, or if a curve is
    None.
    """
    if ours is None or theirs is None:
        return None
    differences = (ours - theirs).abs().dropna()
    return float(differences.mean()) if len(differences) else None


def curve_distances(results: Results) -> dict[tuple[str, str], float]:
    """The mean absolute difference between our curves of accuracy by bandwidth and the authors'.

    The keys are the pairs (data set, method) whose grid search ran with the paper's settings.
    """
    pairs = [(entry.dataset, entry.method) for entry in comparable_cells(results)]
    apart = {pair: distance(mean_curve(results, *pair), authors.curve(*pair)) for pair in pairs}
    return {pair: value for pair, value in apart.items() if value is not None}
