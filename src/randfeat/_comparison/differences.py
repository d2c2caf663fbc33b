"""Paired differences between methods, with intervals that hold together for a whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

#: The chance that any interval of a table misses its true difference.
_RISK = 0.05
#: The chance that a difference of the `detectable` size gets an interval without zero.
_POWER = 0.8


def paired(
    scores: pd.DataFrame,
    pairs: Sequence[tuple[str, str]],
    within: Sequence[str],
    n_groups: float = np.inf,
) -> pd.DataFrame:
    """For each pair (method, against) and each value of the columns `within`, the mean difference.

    `scores` has those columns, and `method`, `repeat`, `score`, `overlap` and `step`. `overlap` is
    that of the splits, and `step` is what one test row adds to an accuracy, or 0 for R².

    Over J repeats whose differences have the variance s², the mean's variance is taken as
    s² (1/J + overlap), after Nadeau and Bengio (2003). Student's intervals then share the risk
    equally, after Bonferroni. Repeats that test on a few groups recur, so they count as no more
    draws than there are groups.
    """
    rows = []
    for key, part in scores.groupby(list(within), sort=False):
        by_method = part.pivot(index="repeat", columns="method", values="score")
        overlap, step = part[["overlap", "step"]].mean()
        for method, against in pairs:
            gaps = by_method[method] - by_method[against]
            # Counts of rows can tie by chance. Rounding two of them has the variance step²/6.
            variance = max(gaps.var(), step**2 / 6) * (1 / len(gaps) + overlap)
            freedom = min(len(gaps), n_groups) - 1
            rows.append((method, against, *key, gaps.mean(), np.sqrt(variance), freedom))
    table = pd.DataFrame(rows, columns=["method", "against", *within, "difference", "error", "df"])
    error, df = table.pop("error").astype(float), table.pop("df").astype(float)
    reach = error * stdtrit(df, 1 - _RISK / 2 / max(1, len(table)))
    return table.assign(
        low=table["difference"] - reach,
        high=table["difference"] + reach,
        detectable=reach + error * stdtrit(df, _POWER),
    )


def excludes_zero(differences: pd.DataFrame) -> pd.Series:
    return (differences["low"] > 0) | (differences["high"] < 0)
