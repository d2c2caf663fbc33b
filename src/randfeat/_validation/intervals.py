"""Confidence intervals, at 95% unless a risk is given, and what they say of a claim."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtri, nctdtrinc, stdtrit

from randfeat._core.backend import Array

Verdict = Literal["holds", "does not hold", "undecided"]

#: An interval needs this many groups, and with many it can estimate how alike their rows are.
_FEWEST_GROUPS, _MANY_GROUPS = 3, 10
#: The chance that a difference of the detectable size gets an interval without zero.
_POWER = 0.8


class Interval(NamedTuple):
    """An estimate and its bounds. With too few values to tell, they are NaN."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def verdict(self, above: float = -math.inf, below: float = math.inf) -> Verdict:
        """On the claim that the true value lies between `above` and `below`."""
        if above < self.low and self.high < below:
            return "holds"
        return "does not hold" if self.high <= above or self.low >= below else "undecided"

    def text(self, form: str) -> str:
        if math.isnan(self.estimate):
            return "not measured"
        bounds = (
            "no interval" if math.isnan(self.low) else f"{self.low:{form}} to {self.high:{form}}"
        )
        return f"{self.estimate:{form}} ({bounds})".replace("-", "−")


def mean(values: ArrayLike) -> Interval:
    """Student's interval."""
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(*x)
    return _around(x.mean(), x.var(ddof=1) / len(x), len(x) - 1)


def difference(first: ArrayLike, second: ArrayLike) -> Interval:
    """Welch's interval for the first mean less the second, of independent samples."""
    b = np.asarray(second, dtype=float)
    if not len(b):
        return Interval()
    return difference_from(first, b.mean(), b.var(ddof=1) if len(b) > 1 else math.nan, len(b))


def difference_from(values: ArrayLike, mean: float, variance: float, count: int) -> Interval:
    """The same, where only the second sample's mean, unbiased variance and size are known."""
    a = np.asarray(values, dtype=float)
    if min(len(a), count) < 2:
        return Interval(a.mean() - mean) if len(a) else Interval()
    sizes = np.array([len(a), count])
    variances = np.array([a.var(ddof=1), variance]) / sizes
    return _around(a.mean() - mean, variances.sum(), _satterthwaite(variances, sizes - 1))


def ratio(first: ArrayLike, second: ArrayLike) -> Interval:
    """The geometric mean of paired ratios."""
    with np.errstate(divide="ignore", invalid="ignore"):  # a coarse clock can read zero
        logs = np.log(np.asarray(first, dtype=float) / np.asarray(second, dtype=float))
        return Interval(*np.exp(mean(logs)))


def prediction(values: ArrayLike) -> Interval:
    """Where one further value of the same normal law would fall, with the mean as the estimate."""
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(*x)
    return _around(x.mean(), x.var(ddof=1) * (1 + 1 / len(x)), len(x) - 1)


class Estimate(NamedTuple):
    """A mean, its variance, and the degrees of freedom with which that variance is known."""

    mean: float = math.nan
    variance: float = math.nan
    freedom: float = math.nan

    def interval(self, significance: float = 0.05) -> Interval:
        """Student's interval, which misses the truth with that chance."""
        return _around(*self, significance)

    def detectable(self, significance: float = 0.05) -> float:
        """The true mean at which the interval would exclude zero 4 times in 5.

        The variance is an estimate too, so that power follows the noncentral t distribution.
        """
        noncentrality = nctdtrinc(self.freedom, 1 - _POWER, _reach(1, self.freedom, significance))
        return float(noncentrality) * math.sqrt(self.variance)


def over_repeats(gaps: Array, overlap: float, step: float, n_groups: float = math.inf) -> Estimate:
    """The mean of paired differences (J splits, K draws) between two scores.

    With B the variance of the splits' means, and W the variance within a split divided by K,

        variance = B / J + overlap · max(0, B − q W).

    With one draw W is 0, and this is the formula of Nadeau and Bengio (2003). The draws are
    independent whatever rows the splits share, so only the splits' own part, B − W, is widened.
    That part is known roughly, and is taken at the upper end of its own 95% interval: q is the
    quantile of Fisher's F law at 2.5%. With less care, equal methods too often get a winner.

    `step` is what one test row can add to a score of classes, or 0 for a regression. Repeats that
    test on a few groups recur, so they count as no more than there are groups.
    """
    n_splits, n_draws = gaps.shape
    if n_splits < 2:
        return Estimate(*gaps.mean(axis=1))
    # Counts of rows can tie by chance. Rounding two of them has the variance step²/6.
    between = of_splits = np.fmax(gaps.mean(axis=1).var(ddof=1), step**2 / 6)
    if n_draws > 1:
        within = gaps.var(axis=1, ddof=1).mean() / n_draws
        of_splits -= fdtri(n_splits - 1, n_splits * (n_draws - 1), 0.025) * within
    variance = between / n_splits + overlap * max(0, of_splits)
    return Estimate(gaps.mean(), variance, min(n_splits, n_groups) - 1)


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """The average of independent estimates, with Satterthwaite's degrees of freedom."""
    means, variances, freedoms = np.transpose(estimates)
    freedom = _satterthwaite(variances, freedoms)
    return Estimate(means.mean(), variances.sum() / len(means) ** 2, freedom)


def accuracy_interval(right: Array, groups: Array) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as these groups, from 0, are worth.

    That number is Korn and Graubard's effective sample size. A few groups cannot show how much
    groups differ, so each is then worth one row, the least that it can be.
    """
    sizes, rows, share = np.bincount(groups), len(right), right.mean()
    if len(sizes) < _FEWEST_GROUPS:
        return np.nan, np.nan
    n = rows**2 / float(
        sizes @ sizes
    )  # Kish's count of groups, which is lower if their sizes differ
    variance = np.sum(np.bincount(groups, right - share) ** 2 / (1 - sizes / rows)) / rows**2
    if _MANY_GROUPS <= len(sizes) < rows and variance > 1e-20:
        widening = _reach(1, max(n - 1, 1)) / _reach(1, rows - 1)
        n = max(n, min(share * (1 - share) / variance, rows) / widening**2)
    weight = 1.96**2 / n
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def r2_interval(truth: Array, predicted: Array, groups: Array) -> tuple[float, float]:
    """Student's interval for log(1 − R²), with the jackknife's standard error over the groups.

    The degrees of freedom are Satterthwaite's, and so are few where a few groups decide the score.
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
    half = _reach(squares.sum() * (n - 1) / n, freedom)
    unexplained = errors.sum() / spread.sum()
    return 1 - unexplained * np.exp(half), 1 - unexplained * np.exp(-half)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """A claim with several parts holds if all do, and fails if one does."""
    given = set(verdicts)
    if "does not hold" in given:
        return "does not hold"
    return "holds" if given == {"holds"} else "undecided"


def _satterthwaite(variances: Array, freedoms: Array) -> float:
    """The degrees of freedom of a sum of independent variances."""
    total = variances.sum()
    return float(total**2 / np.sum(variances**2 / freedoms)) if total else 1


def _around(
    estimate: float, variance: float, freedom: float, significance: float = 0.05
) -> Interval:
    half = _reach(variance, freedom, significance)
    return Interval(estimate, estimate - half, estimate + half)


def _reach(variance: float, freedom: float, significance: float = 0.05) -> float:
    """Half the width of Student's interval."""
    return float(stdtrit(freedom, 1 - significance / 2) * math.sqrt(variance))
