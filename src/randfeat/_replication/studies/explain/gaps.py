"""The gap in accuracy between ReLU and Fourier features at each stage of the study `explain`."""

import math

import pandas as pd

from randfeat._replication.studies.explain.plan import BASELINE
from randfeat._replication.studies.folder import RunFolder
from randfeat._validation import intervals

COLUMNS = [
    *("dataset", "stage", "repeats", "fourier", "relu", "gap", "low", "high"),
    *("change", "change_low", "change_high", "time_ratio"),
]


def all_fits(run: RunFolder) -> pd.DataFrame:
    """The rows of explain.csv, and those of converged.csv if the run has any."""
    rows, converged = run.rows("explain.csv", edge_gain=math.nan), run.table("converged.csv")
    if converged is None or converged.empty:
        return rows
    return pd.concat([rows, converged], ignore_index=True)


def gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Summarise ReLU's accuracy minus Fourier's for each data set and stage, with 95% intervals.

    `rows` comes from `all_fits`. A stage is one change to the paper's protocol, and is repeated
    under several seeds. The column `change` is the stage's gap minus the unchanged protocol's,
    paired by seed. `time_ratio` is the stage's training time divided by the unchanged protocol's. A
    repeat in which a fit diverged is left out of the accuracies.
    """
    found = []
    for name, trials in rows[rows["method"].isin(["fourier", "relu"])].groupby(
        "dataset", sort=False
    ):
        if trials["method"].nunique() < 2:
            continue
        accuracies = trials.set_index(["stage", "repeat", "method"])["accuracy"].unstack()
        gap = accuracies["relu"] - accuracies["fourier"]
        seconds = trials.groupby("stage")["train_cpu_seconds"].mean()
        for stage in trials["stage"].unique():
            means = accuracies.loc[stage].dropna()
            change = (gap[stage] - gap[BASELINE]).dropna() if stage != BASELINE else []
            estimates = *intervals.mean(gap[stage].dropna()), *intervals.mean(change)
            ratio = seconds[stage] / seconds[BASELINE]
            found.append(
                (name, stage, len(means), *means[["fourier", "relu"]].mean(), *estimates, ratio)
            )
    return pd.DataFrame(found, columns=COLUMNS)
