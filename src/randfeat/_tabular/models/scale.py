"""The scale on which a quantity is learnt, and the way back from it."""

import numpy as np
from pydantic import Field

from randfeat._settings import Settings
from randfeat._tabular.reading.table import Array

#: Errors grow exponentially on the way back, so predictions end at this many times the largest y.
_HEADROOM = 10


def log_target(y: Array) -> Array:
    """log(y). A zero counts as the 2% quantile of the other values, as if below detection."""
    return np.log(np.where(y > 0, y, np.quantile(y[y > 0], 0.02) if y.any() else 1))


class TargetScale(Settings):
    """By default the target is learnt as it is, and predictions have no bounds."""

    logarithm: bool = False
    #: exp of the mean logarithm falls short of the mean. This is Duan's smearing factor.
    factor: float = Field(default=1.0, gt=0)
    least: float | None = None
    most: float | None = None

    @classmethod
    def plain(cls, y: Array) -> "TargetScale":
        """A target that is never negative is not predicted so."""
        return cls(least=0 if y.min() >= 0 else None)

    @classmethod
    def logarithmic(cls, y: Array, fitted: Array) -> "TargetScale":
        """For a model of `log_target(y)`, given its outputs for those training rows."""
        ratios = (y > 0) * np.exp(np.minimum(log_target(y) - fitted, 50))
        return cls(logarithm=True, factor=ratios.mean() or 1, most=_HEADROOM * y.max())

    def restore(self, outputs: Array) -> Array:
        """Predictions in the target's own units, from the estimator's outputs."""
        with np.errstate(over="ignore"):
            values = self.factor * np.exp(outputs) if self.logarithm else outputs
        values = values if self.least is None else np.maximum(values, self.least)
        return values if self.most is None else np.minimum(values, self.most)
