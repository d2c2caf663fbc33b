"""Paired differences between methods, their verdicts, and the methods' ranks over sets.

`scores` has the columns of `bench.OUTCOMES`. A pair is (method, against).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from randfeat._core.backend import Array
from randfeat._validation.intervals import Estimate, Interval, over_repeats, pooled

Pairs = Sequence[tuple[str, str]]
#: With fewer sets, Wilcoxon's test cannot reach 5%.
_RANKED_FROM = 6


def paired(
    scores: pd.DataFrame, pairs: Pairs, within: Sequence[str], risk: float = 0.05
) -> pd.DataFrame:
    """For each pair and each value of the columns `within`, the mean difference and its interval.

    It is averaged over the sizes and the sets that remain. After Bonferroni, the whole table's
    intervals hold together but for that `risk`.
    """
    parts = list(scores.groupby(list(within), sort=False)) if within else [((), scores)]
    rows, each = [], risk / max(1, len(parts) * len(pairs))
    for key, part in parts:
        for method, against in pairs:
            sets = part.groupby("dataset", sort=False)
            estimate = pooled([difference(own, method, against) for _, own in sets])
            rows.append(
                (method, against, *key, *estimate.interval(each), estimate.detectable(each))
            )
    numbers = ["difference", "low", "high", "detectable"]
    table = pd.DataFrame(rows, columns=["method", "against", *within, *numbers])
    return table.astype(dict.fromkeys(numbers, float))


def difference(scores: pd.DataFrame, method: str, against: str) -> Estimate:
    """On one set. A repeat with a score that is undefined does not count."""
    gaps = (_by_repeat(scores, method) - _by_repeat(scores, against)).mean(axis=0)
    overlap, step, n_groups = scores[["overlap", "step", "groups"]].mean()
    return over_repeats(gaps[np.isfinite(gaps).all(axis=1)], overlap, step, n_groups)


def _by_repeat(scores: pd.DataFrame, method: str) -> Array:
    """(sizes, repeats, draws)."""
    axes = ["n_components", "repeat", "draw"]
    own = scores[scores["method"] == method].sort_values(axes)
    return own["score"].to_numpy(float).reshape([own[axis].nunique() for axis in axes])


def with_verdicts(differences: pd.DataFrame, margin: float | None) -> pd.DataFrame:
    intervals = differences[["difference", "low", "high"]].itertuples(index=False)
    return differences.assign(verdict=[_verdict(Interval(*each), margin) for each in intervals])


def _verdict(interval: Interval, margin: float | None) -> str:
    if margin is not None and interval.verdict(-margin, margin) == "holds":
        return "equivalent"
    return "better" if interval.low > 0 else "worse" if interval.high < 0 else "undecided"


def ranks(scores: pd.DataFrame, pairs: Pairs) -> pd.DataFrame:
    """Each method's mean rank over the sets, of which 1 is the best, after Demšar (2006).

    `p_value` is that of Wilcoxon's signed-rank test of the sets' differences, and `p_holm` has
    Holm's correction for the number of methods. With few sets there are no rows.
    """
    means = scores.pivot_table("score", "dataset", "method", sort=False).dropna()
    columns = ["method", "mean_rank", "against", "p_value", "p_holm"]
    if len(means) < _RANKED_FROM:
        return pd.DataFrame(columns=columns)
    tests = pd.DataFrame(pairs, columns=["method", "against"], dtype=means.columns.dtype)
    gaps = [means[method] - means[against] for method, against in pairs]
    p = np.array([stats.wilcoxon(gap).pvalue if gap.any() else 1.0 for gap in gaps])
    order = np.argsort(p)
    holm = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    tests = tests.assign(p_value=p, p_holm=holm[np.argsort(order)])
    mean_ranks = means.rank(axis=1, ascending=False).mean().rename("mean_rank").reset_index()
    return mean_ranks.merge(tests, how="left")[columns]
