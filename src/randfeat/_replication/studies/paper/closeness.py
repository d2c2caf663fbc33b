"""How close a run is to the paper: in each cell of Table 1, and in each curve of Figure 1."""

from typing import NamedTuple

import pandas as pd

from randfeat._replication.protocol.choice import curves
from randfeat._replication.studies.paper import authors, printed
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval

_PAPERS_TRIALS = 10


class TableCell(NamedTuple):
    """Our trials of one set and method, beside the paper's mean and standard deviation."""

    dataset: str
    method: str
    ours: pd.Series
    mean: float
    deviation: float

    @property
    def difference(self) -> Interval:
        """Ours less the paper's. Welch's interval covers both sides' trials, and neither search."""
        variance = self.deviation**2 * _PAPERS_TRIALS / (_PAPERS_TRIALS - 1)  # it divides by n
        return intervals.difference_from(self.ours, self.mean, variance, _PAPERS_TRIALS)

    @property
    def tolerance(self) -> float:
        return printed.tolerance(self.deviation)

    @property
    def agrees(self) -> bool:
        return bool(abs(self.ours.mean(skipna=False) - self.mean) <= self.tolerance)


def table_cells(results: Results) -> list[TableCell]:
    """The cells of the paper's Table 1 that a run asked for. One that was not run has no trials."""
    return [
        TableCell(name, m, rows_of(results.trials, name, m)["accuracy"].astype(float), *theirs)
        for name in results.datasets
        for m in results.methods
        if (theirs := printed.TABLE_1.get(name, {}).get(m))
    ]


def comparable_cells(results: Results) -> list[TableCell]:
    """Those of them that have the paper's settings."""
    return [cell for cell in table_cells(results) if results.is_as_in_the_paper(*cell[:2])]


def mean_curve(results: Results, name: str, method: str) -> pd.Series | None:
    """A curve of Figure 1, by log₁₀ γ, unless the set and method were not screened."""
    rows = rows_of(results.screen, name, method)
    return None if rows.empty else curves(rows).mean(axis=1)


def distance(ours: pd.Series | None, theirs: pd.Series | None) -> float | None:
    """The mean distance between two curves at the bandwidths that both have, if there are any."""
    if ours is None or theirs is None:
        return None
    gaps = (ours - theirs).abs().dropna()
    return float(gaps.mean()) if len(gaps) else None


def curve_distances(results: Results) -> dict[tuple[str, str], float]:
    """For each set and method that we screened as the authors did, how far apart we are."""
    pairs = [(cell.dataset, cell.method) for cell in comparable_cells(results)]
    apart = {pair: distance(mean_curve(results, *pair), authors.curve(*pair)) for pair in pairs}
    return {pair: value for pair, value in apart.items() if value is not None}
