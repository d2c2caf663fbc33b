"""Fitting a numeric target by its logarithm (`--log-target`), and restoring the target's units."""

import numpy as np
from pydantic import Field

from randfeat._settings import Settings
from randfeat._tabular.reading.table import Array

#: exp turns a moderate error in log y into a huge one, so predictions are capped at this multiple
#: of the largest training target. It is a round number.
_HEADROOM = 10


def log_target(y: Array) -> Array:
    """Return log(y) for non-negative targets `y`.

    A zero is first replaced by the 2% quantile of the positive targets, as if it were a measurement
    below a detection limit. If all targets are zero, the result is all zeros.
    """
    return np.log(np.where(y > 0, y, np.quantile(y[y > 0], 0.02) if y.any() else 1))


class TargetScale(Settings):
    """The mapping from an estimator's outputs to predictions in the target's units.

    A prediction is `factor` · exp(output) if `logarithm` is true, and otherwise the output itself.
    It is then clipped to the bounds `least` and `most`, where None means no bound. The default
    changes nothing.
    """

    logarithm: bool = False
    #: Duan's smearing factor, which corrects for exp(E[log y]) being smaller than E[y].
    factor: float = Field(default=1.0, gt=0)
    least: float | None = None
    most: float | None = None

    @classmethod
    def plain(cls, y: Array) -> "TargetScale":
        """Return the output-to-prediction mapping for a model fitted directly to the targets `y`.

        The mapping leaves outputs unchanged, except that it clips them at 0 if no target is
        negative.
        """
        return cls(least=0 if y.min() >= 0 else None)

    @classmethod
    def logarithmic(cls, y: Array, fitted: Array) -> "TargetScale":
        """Return the mapping that turns the outputs of a model of log y into predictions of y.

        `y` holds the training targets, and `fitted` the model's outputs on the training rows. A
        prediction is exp(output) times the mean of y / exp(fitted), which corrects the bias of
        exponentiating (Duan's smearing estimate). It is capped at ten times the largest target.
        """
        # A target of zero has the ratio 0. The cap on the exponent prevents an overflow.
        ratios = (y > 0) * np.exp(np.minimum(log_target(y) - fitted, 50))
        return cls(logarithm=True, factor=ratios.mean() or 1, most=_HEADROOM * y.max())

    def restore(self, outputs: Array) -> Array:
        """Convert the estimator's `outputs` to predictions in the target's units."""
        with np.errstate(over="ignore"):
            values = self.factor * np.exp(outputs) if self.logarithm else outputs
        values = values if self.least is None else np.maximum(values, self.least)
        return values if self.most is None else np.minimum(values, self.most)
