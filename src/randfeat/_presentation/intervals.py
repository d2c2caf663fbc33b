"""95% confidence intervals, and what they say of a claim."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

Verdict = Literal["holds", "does not hold", "undecided"]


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
    total = variances.sum()
    freedom = total**2 / (variances**2 / (sizes - 1)).sum() if total else 1
    return _around(a.mean() - mean, total, freedom)


def ratio(first: ArrayLike, second: ArrayLike) -> Interval:
    """The geometric mean of paired ratios."""
    with np.errstate(divide="ignore", invalid="ignore"):  # a coarse clock can read zero
        logs = np.log(np.asarray(first, dtype=float) / np.asarray(second, dtype=float))
        return Interval(*np.exp(mean(logs)))


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """A claim with several parts holds if all do, and fails if one does."""
    given = set(verdicts)
    if "does not hold" in given:
        return "does not hold"
    return "holds" if given == {"holds"} else "undecided"


def _around(estimate: float, variance: float, freedom: float) -> Interval:
    half = stdtrit(freedom, 0.975) * math.sqrt(variance)
    return Interval(estimate, estimate - half, estimate + half)
