"""Telling a few extreme cells, such as a 99999 among values up to 10, from a heavy tail.

A cell is extreme if a gap parts it from the rest of its column that the column's own tail does not
explain. It is replaced by the nearest ordinary value. Every other cell is left as it is, so a
heavy tail is kept, and a trend goes on well past the training range.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: An extreme cell is at least this many times as far from the bulk as the last ordinary one.
_LEAST_RATIO = 4
#: A Pareto tail makes a gap as wide as an extreme cell's with probability e^−7, or 1 in 1,000.
_SURPRISE = 7
#: The tail's weight is estimated from this many cells, and a few imagined from a very heavy one.
_TAIL, _IMAGINED = 30, 3


class Range(NamedTuple):
    """A column's ordinary values run from `low` to `high`. Past the outer two they are extreme."""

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
            # An end at which the cells pile up, as at 0, tells nothing of what may lie beyond it.
            unknown = max(below, above) + np.exp(_SURPRISE) * (high == low)
            below, above = (max(gap, high - low) if gap else unknown for gap in (below, above))
            return cls(*np.nan_to_num([low - below, low, high, high + above]).tolist())

    @classmethod
    def spanning(cls, values: Array) -> "Range":
        """The range in which all these values are ordinary."""
        low, high = float(values.min()), float(values.max())
        margin = (_LEAST_RATIO - 1) * (high - low)
        return cls(low - margin, low, high, high + margin)

    def is_extreme(self, values: Array) -> Array:
        return (values < self.lower) | (values > self.upper)

    def is_far(self, values: Array) -> Array:
        """Whether they lie outside the ordinary range by more than half its width."""
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)

    def mend(self, values: Array) -> Array:
        """The values, with each extreme one replaced by the nearest ordinary one."""
        return np.where(self.is_extreme(values), np.clip(values, self.low, self.high), values)


def follow_trend(extreme: Array, others: Array, low: Array, high: Array) -> bool:
    """Whether extreme cells are no slips, since their rows stand apart elsewhere too.

    `others` holds those rows of other columns, whose remaining rows run from `low` to `high`.
    The extreme value itself does not count, since a code such as 99999 may fill a whole row.
    """
    apart = np.abs(others - (low + high) / 2) > high - low
    return bool((apart & (others != extreme)).all(axis=0).any())


def _end(values: Array) -> tuple[float, float]:
    """The last ordinary one of sorted values, and how far beyond it a cell becomes extreme."""
    origin = values[len(values) // 4]
    distances = values[np.searchsorted(values, origin, side="right") :] - origin
    if not (n := len(distances)):
        return origin, 0.0
    # More cells than this are a cluster of their own, and no mistake.
    first = n - min(max(5, n // 20), n // 8)
    gaps = first + np.flatnonzero(distances[first:] > _LEAST_RATIO * distances[first - 1 : -1])
    kept = next((k for k in gaps if distances[k] > _reach(distances[:k])), n)
    return values[kept - n - 1], _reach(distances[:kept]) - distances[kept - 1]


def _reach(distances: Array) -> float:
    """How far the next of these ascending distances may lie, by Hill's estimate of their tail."""
    tail = np.log(distances[-1 - min(_TAIL, len(distances) // 2) :])
    weight = (np.sum(tail - tail[0]) + _IMAGINED) / (len(tail) - 1 + _IMAGINED)
    return distances[-1] * max(_LEAST_RATIO, np.exp(_SURPRISE * weight))
