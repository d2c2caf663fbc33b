"""The gap between the paper's methods at each stage, with intervals over the repeats."""

import pandas as pd

from randfeat._replication.studies.explain.plan import BASELINE
from randfeat._validation import intervals

COLUMNS = [
    *("dataset", "stage", "repeats", "fourier", "relu", "gap", "low", "high"),
    *("change", "change_low", "change_high", "time_ratio"),
]


def gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """For each set and stage: the mean accuracies, and ReLU's less Fourier's.

    `change` is that gap less the protocol's, in pairs of one seed. `time_ratio` is the training
    time over the protocol's. A repeat in which a fit diverged does not count.
    """
    found = []
    for name, own in rows[rows["method"].isin(["fourier", "relu"])].groupby("dataset", sort=False):
        if own["method"].nunique() < 2:
            continue
        accuracies = own.set_index(["stage", "repeat", "method"])["accuracy"].unstack()
        gap = accuracies["relu"] - accuracies["fourier"]
        seconds = own.groupby("stage")["train_cpu_seconds"].mean()
        for stage in own["stage"].unique():
            means = accuracies.loc[stage].dropna()
            change = (gap[stage] - gap[BASELINE]).dropna() if stage != BASELINE else []
            both = *intervals.mean(gap[stage].dropna()), *intervals.mean(change)
            ratio = seconds[stage] / seconds[BASELINE]
            found.append(
                (name, stage, len(means), *means[["fourier", "relu"]].mean(), *both, ratio)
            )
    return pd.DataFrame(found, columns=COLUMNS)
