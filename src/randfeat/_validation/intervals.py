"""Confidence intervals for means, differences and scores, and verdicts on claims about them.

Every interval has 95% confidence unless another significance level is given. The replication's
reports, the comparison of feature maps and the tool for tables all take their intervals from here.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtri, nctdtrinc, stdtrit

from randfeat._core.backend import Array

Verdict = Literal["holds", "does not hold", "undecided"]

#: With fewer than `_FEWEST_GROUPS` groups of rows, a score gets no interval. From `_MANY_GROUPS`
#: on, the data are trusted to show how strongly the rows within a group are correlated.
_FEWEST_GROUPS, _MANY_GROUPS = 3, 10
#: The conventional statistical power: the chance that the interval excludes zero when the true
#: difference is as large as `Estimate.detectable` reports.
_POWER = 0.8


class Interval(NamedTuple):
    """A point estimate with its confidence interval. A field is NaN if data are too few for it."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def verdict(self, above: float = -math.inf, below: float = math.inf) -> Verdict:
        """Judge the claim that the true value lies between `above` and `below`.

        The claim holds if the whole interval is inside those limits, and does not hold if the whole
        interval is outside. Otherwise it is undecided.
        """
        if above < self.low and self.high < below:
            return "holds"
        return "does not hold" if self.high <= above or self.low >= below else "undecided"

    def text(self, form: str) -> str:
        """Write "estimate (low to high)", with `form` as the numbers' format, such as ".2f"."""
        if math.isnan(self.estimate):
            return "not measured"
        bounds = (
            "no interval" if math.isnan(self.low) else f"{self.low:{form}} to {self.high:{form}}"
        )
        return f"{self.estimate:{form}} ({bounds})".replace("-", "−")


def mean(values: ArrayLike) -> Interval:
    """Return the mean of `values` with its 95% Student's t interval."""
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(*x)
    return _around(x.mean(), x.var(ddof=1) / len(x), len(x) - 1)


def difference(first: ArrayLike, second: ArrayLike) -> Interval:
    """Return mean(first) − mean(second) with Welch's 95% interval, for independent samples."""
    b = np.asarray(second, dtype=float)
    if not len(b):
        return Interval()
    return difference_from(first, b.mean(), b.var(ddof=1) if len(b) > 1 else math.nan, len(b))


def difference_from(values: ArrayLike, mean: float, variance: float, count: int) -> Interval:
    """Return mean(values) − `mean` with Welch's 95% interval.

    `mean`, `variance` (unbiased) and `count` summarise a second, independent sample whose
    individual values are not known.
    """
    a = np.asarray(values, dtype=float)
    if min(len(a), count) < 2:
        return Interval(a.mean() - mean) if len(a) else Interval()
    sizes = np.array([len(a), count])
    variances = np.array([a.var(ddof=1), variance]) / sizes
    return _around(a.mean() - mean, variances.sum(), _satterthwaite(variances, sizes - 1))


def ratio(first: ArrayLike, second: ArrayLike) -> Interval:
    """Return the geometric mean of the paired ratios first / second, with its 95% interval."""
    with np.errstate(divide="ignore", invalid="ignore"):  # a coarse clock can read zero
        logs = np.log(np.asarray(first, dtype=float) / np.asarray(second, dtype=float))
        return Interval(*np.exp(mean(logs)))


def prediction(values: ArrayLike) -> Interval:
    """Return the mean of `values` with a 95% prediction interval for one further value.

    The values are assumed to be independent draws from one normal distribution.
    """
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(*x)
    return _around(x.mean(), x.var(ddof=1) * (1 + 1 / len(x)), len(x) - 1)


class Estimate(NamedTuple):
    """An estimated mean, the variance of that estimate, and its degrees of freedom."""

    mean: float = math.nan
    variance: float = math.nan
    freedom: float = math.nan

    def interval(self, significance: float = 0.05) -> Interval:
        """Return Student's t interval for the mean, with confidence 1 − `significance`."""
        return _around(*self, significance)

    def detectable(self, significance: float = 0.05) -> float:
        """Return the smallest true mean that a t-test would tell from zero with 80% power.

        `significance` is the level of the two-sided test. The variance is itself an estimate, so
        the power follows the noncentral t distribution.
        """
        noncentrality = nctdtrinc(
            self.freedom, 1 - _POWER, _half_width(1, self.freedom, significance)
        )
        return float(noncentrality) * math.sqrt(self.variance)


def over_repeats(gaps: Array, overlap: float, step: float, n_groups: float = math.inf) -> Estimate:
    """Estimate the mean difference between two methods' scores over repeated train/test splits.

    `gaps` has the paired differences, with the shape (J splits, K random draws of the features).
    With B the variance of the splits' means, and W the variance within a split divided by K,

        variance = B / J + overlap · max(0, B − q W).

    `overlap` corrects for splits that share rows. It is the ratio of test rows to other rows, or 0
    for disjoint splits. With one draw W is 0, and this is the formula of Nadeau and Bengio (2003).
    The draws are independent whatever rows the splits share, so only the variance due to the
    splits, B − W, is inflated. That part is known only roughly, and is taken at the upper end of
    its 95% interval: q is the 2.5% quantile of the F distribution. With less care, one of two equal
    methods is too often declared the winner.

    `step` is what one test row can add to a score of classes, or else 0, and sets a floor under B.
    `n_groups` is the number of groups of rows in the data. A few groups allow only a few distinct
    splits, so the degrees of freedom are at most `n_groups` − 1.
    """
    n_splits, n_draws = gaps.shape
    if n_splits < 2:
        return Estimate(*gaps.mean(axis=1))
    # Two accuracies can tie in every split by chance, which would give a variance of 0. So the
    # variance is at least step²/6, which comes from rounding two scores to multiples of `step`.
    between = of_splits = np.fmax(gaps.mean(axis=1).var(ddof=1), step**2 / 6)
    if n_draws > 1:
        within = gaps.var(axis=1, ddof=1).mean() / n_draws
        of_splits -= fdtri(n_splits - 1, n_splits * (n_draws - 1), 0.025) * within
    variance = between / n_splits + overlap * max(0, of_splits)
    return Estimate(gaps.mean(), variance, min(n_splits, n_groups) - 1)


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """Average independent estimates, and return that mean with its variance.

    The degrees of freedom of the result come from the Welch–Satterthwaite formula.
    """
    means, variances, freedoms = np.transpose(estimates)
    freedom = _satterthwaite(variances, freedoms)
    return Estimate(means.mean(), variances.sum() / len(means) ** 2, freedom)


def accuracy_interval(right: Array, groups: Array) -> tuple[float, float]:
    """Return Wilson's 95% interval for an accuracy, allowing for correlated rows within groups.

    `right` says whether each row was predicted correctly, and `groups` numbers each row's group
    from 0. The number of rows in Wilson's formula is replaced by Korn and Graubard's effective
    sample size. A few groups cannot show how much groups differ, so each then counts as only one
    row. With fewer than three groups, both bounds are NaN.
    """
    sizes, rows, share = np.bincount(groups), len(right), right.mean()
    if len(sizes) < _FEWEST_GROUPS:
        return np.nan, np.nan
    # Kish's effective number of groups, which is lower if their sizes differ.
    n = rows**2 / float(sizes @ sizes)
    variance = np.sum(np.bincount(groups, right - share) ** 2 / (1 - sizes / rows)) / rows**2
    if _MANY_GROUPS <= len(sizes) < rows and variance > 1e-20:
        widening = _half_width(1, max(n - 1, 1)) / _half_width(1, rows - 1)
        n = max(n, min(share * (1 - share) / variance, rows) / widening**2)
    weight = 1.96**2 / n
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def r2_interval(truth: Array, predicted: Array, groups: Array) -> tuple[float, float]:
    """Return a 95% interval for the R² of `predicted`, or two NaN if none can be computed.

    It is Student's interval for log(1 − R²), transformed back. The standard error comes from the
    jackknife, leaving out one group of rows at a time; `groups` numbers each row's group from 0.
    The degrees of freedom are Satterthwaite's, and so are few if a few groups decide the score.
    """
    centred, sizes = truth - truth.mean(), np.bincount(groups)
    errors, spread = np.bincount(groups, (truth - predicted) ** 2), np.bincount(groups, centred**2)
    if (n := len(sizes)) < _FEWEST_GROUPS:
        return np.nan, np.nan
    # Both sums of squares without each group in turn. Leaving one out also moves the mean.
    other_errors = errors.sum() - errors
    other_spread = spread.sum() - spread - np.bincount(groups, centred) ** 2 / (len(truth) - sizes)
    if other_errors.min() <= 0 or other_spread.min() <= 1e-12 * spread.sum():
        return np.nan, np.nan
    logs = np.log(other_errors / other_spread)
    squares = (logs - logs.mean()) ** 2
    freedom = min(n - 1, squares.sum() ** 2 / (squares @ squares)) if squares.any() else n - 1
    half = _half_width(squares.sum() * (n - 1) / n, freedom)
    unexplained = errors.sum() / spread.sum()
    return 1 - unexplained * np.exp(half), 1 - unexplained * np.exp(-half)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """Combine the verdicts on a claim's parts: it holds if all hold, and fails if any fails."""
    given = set(verdicts)
    if "does not hold" in given:
        return "does not hold"
    return "holds" if given == {"holds"} else "undecided"


def _satterthwaite(variances: Array, freedoms: Array) -> float:
    """Return Satterthwaite's degrees of freedom for a sum of independent variance estimates.

    `freedoms` has the degrees of freedom of each of the `variances`.
    """
    total = variances.sum()
    return float(total**2 / np.sum(variances**2 / freedoms)) if total else 1


def _around(
    estimate: float, variance: float, freedom: float, significance: float = 0.05
) -> Interval:
    half = _half_width(variance, freedom, significance)
    return Interval(estimate, estimate - half, estimate + half)


def _half_width(variance: float, freedom: float, significance: float = 0.05) -> float:
    """Return half the width of Student's t interval for an estimate with the given variance.

    `freedom` is the number of degrees of freedom, and the confidence is 1 − `significance`.
    """
    return float(stdtrit(freedom, 1 - significance / 2) * math.sqrt(variance))
