"""Telling a few extreme cells, such as a mistyped 99999, from the end of a heavy tail."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from randfeat._settings import Settings
from randfeat._tables.table import Array

#: A value is extreme if it is this many times as far from the median as the next one in.
_LEAP = 4


class Range(Settings):
    """A column's ordinary values. One beyond a fence is replaced by the nearer end of them."""

    low: float
    high: float
    low_fence: float
    high_fence: float

    @classmethod
    def of(cls, values: Array, trusted: Array | None = None) -> Self:
        """The range of values that are not missing. It takes in those marked as `trusted`."""
        ordered = np.sort(values)
        median = np.median(ordered)
        distances = np.abs(ordered[ordered != median] - median) if np.ptp(values) else np.ones(1)
        typical = np.quantile(distances, 0.9, method="lower")
        low, low_fence = _side(-ordered[::-1], -median, typical, len(distances))
        high, high_fence = _side(ordered, median, typical, len(distances))
        if trusted is not None and trusted.any():
            low, high = max(low, -values[trusted].min()), max(high, values[trusted].max())
            low_fence = max(low_fence, _LEAP * (low + median) - median)
            high_fence = max(high_fence, _LEAP * (high - median) + median)
        return cls(low=-low, high=high, low_fence=-low_fence, high_fence=high_fence)

    def is_extreme(self, values: Array) -> Array:
        return (values < self.low_fence) | (values > self.high_fence)

    def is_far(self, values: Array) -> Array:
        """Whether they lie outside the range by more than half its width."""
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)

    def tame(self, values: Array) -> Array:
        return np.where(self.is_extreme(values), np.clip(values, self.low, self.high), values)


def on_trend(y: Array, inputs: Iterable[Array]) -> Array:
    """The rows in which an extreme input explains an extreme target, so that neither is a slip.

    Equal cells explain nothing, since a code such as 99999 may fill a whole row.
    """
    odd, explained = Range.of(y).is_extreme(y), np.zeros(len(y), dtype=bool)
    for x in inputs if odd.any() else ():
        if (known := x[~np.isnan(x)]).size:
            explained |= odd & Range.of(known).is_extreme(x) & (x != y)
    return explained


def _side(ordered: Array, median: float, typical: float, count: int) -> tuple[float, float]:
    """The upper end of the ordinary values, and the fence above it.

    `count` values differ from the median, nine in ten of them by at most `typical`.
    """
    few = min(max(3, count // 20), count // 10)
    tail = np.unique(ordered[-few - 1 :])[-max(3, count // 100) - 1 :]
    reach = np.maximum(tail - median, typical)
    # Leaps come by chance in a small sample, and in a tail that is heavy already.
    with np.errstate(over="ignore"):
        leap = np.maximum(max(_LEAP, 400 / count), reach / typical)
        fences = np.minimum(median + reach * leap, 1e300)
    if not (beyond := tail[1:] > fences[:-1]).any():
        return tail[-1], fences[-1]
    # The extreme cells stay a little apart, so that a model can still learn from them.
    last = beyond.argmax()
    return tail[last] + reach[last] / 2, fences[last]
