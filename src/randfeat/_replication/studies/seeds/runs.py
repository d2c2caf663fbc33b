"""The paper's values against the spread of whole runs."""

from collections.abc import Collection

import pandas as pd

from randfeat._replication.studies.paper import printed
from randfeat._validation import intervals

#: The columns of Table 1, and ReLU's less Fourier's.
QUANTITIES = ("fourier", "relu", "gap")
COLUMNS = ["dataset", "quantity", "runs", "mean", "low", "high", "paper", "within", "swapped"]


def run_means(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """On one set, each run's mean accuracy by method, and the `gap` if both of the paper's ran.

    A run in which a trial diverged has no mean.
    """
    trials = rows[rows["dataset"] == name].groupby(["seed", "method"])["accuracy"]
    means = trials.mean().where(trials.count() == trials.size()).unstack()
    return means.eval("gap = relu - fourier") if {"fourier", "relu"} <= set(means) else means


def against_the_paper(rows: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Whether each of the paper's values lies `within` the 95% prediction interval of a run's mean.

    `swapped` says whether it would with our two methods swapped, which a sharp test must notice.
    """
    found = []
    for name in names:
        if "gap" not in (means := run_means(rows, name)):
            continue
        fourier, relu = (printed.TABLE_1[name][method][0] for method in QUANTITIES[:2])
        ours, others = means.dropna(subset="gap"), {"fourier": "relu", "relu": "fourier"}
        for quantity, paper in zip(QUANTITIES, (fourier, relu, relu - fourier), strict=True):
            other = ours[others[quantity]] if quantity in others else -ours["gap"]
            own, swapped = intervals.prediction(ours[quantity]), intervals.prediction(other)
            holds = (interval.low <= paper <= interval.high for interval in (own, swapped))
            found.append((name, quantity, len(ours), *own, paper, *holds))
    return pd.DataFrame(found, columns=COLUMNS)
