"""Paired differences between methods, their verdicts, and the methods' ranks over data sets.

Each function takes a table of fits with the columns of `fits.OUTCOMES`. A pair is (method,
against), and its difference is the first one's score less the second's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from randfeat._core.backend import Array
from randfeat._validation.intervals import Estimate, Interval, over_repeats, pooled

Pairs = Sequence[tuple[str, str]]
#: With fewer sets, Wilcoxon's test cannot reach 5%.
_RANKED_FROM = 6
#: Two scores tie if they differ by this share or less. A CSV file holds ten digits of each.
_TIED_SCORES = 1e-9
#: Two differences tie if they agree to this many significant digits.
_DIGITS = 5


def paired(
    scores: pd.DataFrame,
    pairs: Pairs,
    within: Sequence[str],
    significance: float = 0.05,
    n_intervals: int | None = None,
) -> pd.DataFrame:
    """For each pair and each value of the columns `within`, the mean difference and its interval.

    The difference is averaged over any sizes and data sets that `within` does not separate. By
    Bonferroni's correction, `n_intervals` of the intervals hold together at the `significance`
    level. By default that is all of them.
    """
    parts = list(scores.groupby(list(within), sort=False)) if within else [((), scores)]
    rows, each = [], significance / max(1, n_intervals or len(parts) * len(pairs))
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
    """Estimate by how much `method` outscores `against` on one data set, averaged over all fits."""
    return _estimate((_by_repeat(scores, method) - _by_repeat(scores, against)), scores)


def mean_score(scores: pd.DataFrame) -> Estimate:
    """The mean score of one method on one data set, over its sizes, repeats and draws."""
    return _estimate(_by_repeat(scores, scores["method"].iloc[0]), scores)


def _estimate(values: Array, scores: pd.DataFrame) -> Estimate:
    """Estimate the mean of `values`, of shape (sizes, repeats, draws), and its variance.

    A repeat that has a NaN is left out. `scores` is the table of fits that the values come from.
    """
    by_repeat = values.mean(axis=0)
    overlap, step, n_groups = scores[["overlap", "step", "groups"]].mean()
    return over_repeats(by_repeat[np.isfinite(by_repeat).all(axis=1)], overlap, step, n_groups)


def _by_repeat(scores: pd.DataFrame, method: str) -> Array:
    """One method's scores on one data set, as an array of shape (sizes, repeats, draws)."""
    axes = ["n_components", "repeat", "draw"]
    own = scores[scores["method"] == method].sort_values(axes)
    return own["score"].to_numpy(float).reshape([own[axis].nunique() for axis in axes])


def with_verdicts(differences: pd.DataFrame, margin: float | None) -> pd.DataFrame:
    """Add the column `verdict` to a table of score differences with their confidence intervals.

    It is "equivalent" if the interval lies within ±`margin`, which needs a margin that is not None.
    Otherwise it is "better" or "worse" if the interval excludes zero, and else "undecided".
    """
    intervals = differences[["difference", "low", "high"]].itertuples(index=False)
    return differences.assign(verdict=[_verdict(Interval(*each), margin) for each in intervals])


def verdict_text(gap: Any) -> str:
    """The verdict in a row of a table of differences, such as "better", with any caveat."""
    caveat = getattr(gap, "caveat", "")
    return f"{gap.verdict} ({caveat})" if caveat else str(gap.verdict)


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
    gaps = {(a, b): _rounded_differences(means[a], means[b]) for a in means for b in means}
    tests = pd.DataFrame(pairs, columns=["method", "against"], dtype=means.columns.dtype)
    p = np.array([signed_rank_test(gaps[method, against]) for method, against in pairs])
    order = np.argsort(p)
    holm = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    tests = tests.assign(p_value=p, p_holm=holm[np.argsort(order)])
    # From the middle rank, each win moves a method up by a half, and each loss moves it down.
    net_wins = [sum(np.sign(gaps[a, b]).mean() for b in means) for a in means]
    mean_ranks = (len(means.columns) + 1 - pd.Series(net_wins, means.columns)) / 2
    return mean_ranks.rename("mean_rank").reset_index().merge(tests, how="left")[columns]


def _rounded_differences(first: pd.Series, second: pd.Series) -> Array:
    """Each set's difference in score, without the rounding errors that would break a tie.

    The rounding is relative, since the scores of different sets may have very different units.
    """
    gaps = np.where(np.isclose(first, second, rtol=_TIED_SCORES, atol=0), 0, first - second)
    return np.array([float(f"{gap:.{_DIGITS}g}") for gap in gaps])


def signed_rank_test(differences: Array) -> float:
    """The exact two-sided p value of Wilcoxon's signed-rank test, as Demšar (2006) describes it.

    Tied differences share their ranks. The ranks of zero differences are split evenly between the
    two signs, after one zero is dropped if their number is odd. The p value is the share of all
    assignments of signs to the other ranks that are at least as lopsided. SciPy's own choice
    between that and a normal approximation depends on its version.
    """
    zeros = np.flatnonzero(differences == 0)
    differences = np.delete(differences, zeros[: len(zeros) % 2])
    doubled = (2 * stats.rankdata(np.abs(differences))).astype(int)  # shared ranks end in a half
    # The chance of each sum of positive ranks, built up one rank at a time.
    chances = np.ones(1)
    for rank in doubled[differences != 0]:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller_sum = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return float(min(1, 2 * chances[: smaller_sum + 1].sum()))
