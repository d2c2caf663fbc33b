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
    """Tabulate the mean score difference of each pair of methods, with its confidence interval.

    `scores` has a row for each fitted model, and `pairs` names the (method, baseline) pairs. The
    result has a row for each pair and each combination of values in the columns `within`, such as
    ["dataset"]. Data sets and numbers of features that `within` does not separate are averaged
    over. For Bonferroni's correction, `significance` is divided by `n_intervals`, which defaults to
    the number of rows in the result.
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
    """Estimate the mean score of `method` minus that of the method `against`, with its variance.

    `scores` has a row for each model that was fitted to one data set. The difference is averaged
    over the numbers of features, the train/test splits and the random draws of the features.
    """
    return _estimate((_by_repeat(scores, method) - _by_repeat(scores, against)), scores)


def mean_score(scores: pd.DataFrame) -> Estimate:
    """Estimate one method's mean test score on one data set, with the variance of that mean.

    `scores` has a row for each fitted model. The mean is taken over the numbers of features, the
    train/test splits and the random draws of the features.
    """
    return _estimate(_by_repeat(scores, scores["method"].iloc[0]), scores)


def _estimate(values: Array, scores: pd.DataFrame) -> Estimate:
    """Estimate the mean of some scores or score differences, and the variance of that mean.

    `values` has the shape (numbers of features, train/test splits, random draws). A split with a
    NaN is left out. `scores` is the table of fitted models that the values come from. It says how
    much the splits overlap, for which the variance is corrected.
    """
    by_repeat = values.mean(axis=0)
    overlap, step, n_groups = scores[["overlap", "step", "groups"]].mean()
    return over_repeats(by_repeat[np.isfinite(by_repeat).all(axis=1)], overlap, step, n_groups)


def _by_repeat(scores: pd.DataFrame, method: str) -> Array:
    """Extract the test scores of `method` from `scores`, the table of fits to one data set.

    The result has the shape (numbers of features, train/test splits, random draws of the features).
    """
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
    """Return the verdict of a comparison of two methods as text, with any caveat in brackets.

    `gap` is one row of a table of score differences. An example is "better (for one draw only)".
    """
    caveat = getattr(gap, "caveat", "")
    return f"{gap.verdict} ({caveat})" if caveat else str(gap.verdict)


def _verdict(interval: Interval, margin: float | None) -> str:
    if margin is not None and interval.verdict(-margin, margin) == "holds":
        return "equivalent"
    return "better" if interval.low > 0 else "worse" if interval.high < 0 else "undecided"


def ranks(scores: pd.DataFrame, pairs: Pairs) -> pd.DataFrame:
    """Rank the methods by score on each data set, and tabulate their mean ranks (1 is best).

    This follows Demšar (2006). `scores` has a row for each fitted model. For each (method,
    baseline) in `pairs`, `p_value` comes from Wilcoxon's signed-rank test of the score differences
    on the data sets, and `p_holm` adds Holm's correction for multiple tests. With fewer than six
    data sets the test cannot reach 5%, so the table is empty.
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
    """Return `first` − `second`, two methods' scores on each data set, rounded for a rank test.

    Scores that agree to a relative 1e-9 give exactly 0, and other differences keep five significant
    digits, so that floating-point noise does not break a tie.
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
