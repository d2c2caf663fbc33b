"""The one rule for extreme values: each column is clipped at two wide fences.

Clipping is continuous and monotone, so a larger value is never read as a smaller one. A fence lies
where the column's own tail would hardly ever reach. So a 99999 among values up to 10 is clipped,
while a heavy tail, a group of large values and a trend past the training range are kept.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: A fence is at least this many times as far from the bulk as the last ordinary value.
_LEAST_RATIO = 4
#: A Pareto tail jumps past its fence with probability e^−7, or 1 in 1,000.
_SURPRISE = 7
#: The tail's index is estimated from this many values, and a prior worth a few from a heavy one.
_TAIL, _PRIOR = 30, 3


class Range(NamedTuple):
    """A column's ordinary values run from `low` to `high`. The other two are its fences."""

    lower: float
    low: float
    high: float
    upper: float

    @classmethod
    def of(cls, values: Array) -> "Range":
        """Found in values of which none is missing."""
        ordered = np.sort(values)
        with np.errstate(over="ignore", invalid="ignore"):
            (low, below), (high, above) = _end(-ordered[::-1]), _end(ordered)
            low = -low
            # An end at which the values pile up, as at 0, tells nothing of what may lie beyond it.
            unknown = max(below, above) + np.exp(_SURPRISE) * (high == low)
            below, above = (max(gap, high - low) if gap else unknown for gap in (below, above))
            return cls(*np.nan_to_num([low - below, low, high, high + above]).tolist())

    def is_extreme(self, values: Array) -> Array:
        return (values < self.lower) | (values > self.upper)

    def is_far(self, values: Array) -> Array:
        """Whether they lie outside the ordinary range by more than half its width."""
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)

    def clip(self, values: Array) -> Array:
        return np.clip(values, self.lower, self.upper)


def most_outliers(n_rows: int) -> int:
    """More extreme rows than this are a trait of the data."""
    return max(5, n_rows // 1000)


def _end(values: Array) -> tuple[float, float]:
    """The last ordinary one of sorted values, and how far beyond it the fence lies."""
    origin = values[len(values) // 4]
    distances = values[np.searchsorted(values, origin, side="right") :] - origin
    if not (n := len(distances)):
        return origin, 0.0
    # Clipping makes values equal, so it may take in only a few rows, or one value that repeats, as
    # a code does. More are a group.
    few = min(n - most_outliers(len(values)), int(np.searchsorted(distances, distances[-1])))
    first = max(n - n // 8, few)
    gaps = first + np.flatnonzero(distances[first:] > _LEAST_RATIO * distances[first - 1 : -1])
    kept = next((k for k in gaps if distances[k] > _reach(distances[:k])), n)
    return values[kept - n - 1], _reach(distances[:kept]) - distances[kept - 1]


def _reach(distances: Array) -> float:
    """How far the next of these ascending distances may lie, by Hill's estimate of their tail."""
    tail = np.log(distances[-1 - min(_TAIL, len(distances) // 2) :])
    index = (np.sum(tail - tail[0]) + _PRIOR) / (len(tail) - 1 + _PRIOR)
    return distances[-1] * max(_LEAST_RATIO, np.exp(_SURPRISE * index))
