"""Paired differences between methods, with intervals that hold together for a whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from randfeat._validation.intervals import over_repeats


def paired(
    scores: pd.DataFrame,
    pairs: Sequence[tuple[str, str]],
    within: Sequence[str],
    n_groups: float = np.inf,
) -> pd.DataFrame:
    """For each pair (method, against) and each value of the columns `within`, the mean difference.

    `scores` has those columns, and `method`, `repeat`, `score`, and the `overlap` and `step` that
    `over_repeats` takes. A repeat whose score is undefined does not count.
    """
    rows, parts = [], scores.groupby(list(within), sort=False)
    for key, part in parts:
        by_method = part.pivot(index="repeat", columns="method", values="score")
        overlap, step = part[["overlap", "step"]].mean()
        for method, against in pairs:
            gaps = (by_method[method] - by_method[against]).dropna().to_numpy()
            interval, least = over_repeats(gaps, overlap, step, n_groups, len(parts) * len(pairs))
            rows.append((method, against, *key, *interval, least))
    numbers = ["difference", "low", "high", "detectable"]
    table = pd.DataFrame(rows, columns=["method", "against", *within, *numbers])
    return table.astype(dict.fromkeys(numbers, float))


def excludes_zero(differences: pd.DataFrame) -> pd.Series:
    return (differences["low"] > 0) | (differences["high"] < 0)
