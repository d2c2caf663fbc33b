"""Compare the paper's Table 1 with the spread of our results over whole runs with new seeds."""

from collections.abc import Collection

import pandas as pd

from randfeat._replication.studies.paper import printed
from randfeat._validation import intervals

#: The columns of Table 1, and the gap between them: ReLU's accuracy minus Fourier's.
QUANTITIES = ("fourier", "relu", "gap")
COLUMNS = ["dataset", "quantity", "runs", "mean", "low", "high", "paper", "within", "swapped"]


def run_means(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Each run's mean test accuracy on the data set `name`, by seed (rows) and method.

    `rows` is the table seeds.csv. If both ReLU and Fourier ran, the column `gap` holds ReLU's mean
    minus Fourier's. A mean is NaN if any of its trials diverged.
    """
    trials = rows[rows["dataset"] == name].groupby(["seed", "method"])["accuracy"]
    means = trials.mean().where(trials.count() == trials.size()).unstack()
    return means.eval("gap = relu - fourier") if {"fourier", "relu"} <= set(means) else means


def against_the_paper(rows: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Test whether the paper's Table 1 could have come from one more run of our experiment.

    `rows` is the table seeds.csv. The result has three rows for each data set in `names`: Fourier's
    accuracy, ReLU's, and their gap. The column `within` says whether the paper's value lies in the
    95% prediction interval of a run's mean. The column `swapped` says whether it would if our two
    methods were exchanged; if so, the test is too weak to tell the methods apart.
    """
    found = []
    for name in names:
        if "gap" not in (means := run_means(rows, name)):
            continue
        fourier, relu = (printed.TABLE_1[name][method][0] for method in QUANTITIES[:2])
        ours, others = means.dropna(subset="gap"), {"fourier": "relu", "relu": "fourier"}
        for quantity, paper in zip(QUANTITIES, (fourier, relu, relu - fourier), strict=True):
            other = ours[others[quantity]] if quantity in others else -ours["gap"]
            predicted, swapped = intervals.prediction(ours[quantity]), intervals.prediction(other)
            holds = (interval.low <= paper <= interval.high for interval in (predicted, swapped))
            found.append((name, quantity, len(ours), *predicted, paper, *holds))
    return pd.DataFrame(found, columns=COLUMNS)
