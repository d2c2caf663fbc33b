"""`Blend`, the fitted model of `features="auto"`, and its parts. Predicting needs only NumPy.

A blend is a weighted sum of `Member` models, and a `Trend` extrapolates it beyond the training
range. Pickled estimators name these classes and their fields, so those must keep their names.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from randfeat._auto.boxes import SIDES, Box
from randfeat._auto.ranks import Ranks
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._core.families import FAMILIES, relu
from randfeat._core.features import FeatureMap, feature_map
from randfeat._core.inference import feature_blocks

#: Maps an activation's name in a saved model to its feature family, and to the number of inner
#: weight vectors that one feature has.
ACTIVATIONS = {
    "relu": (FAMILIES["relu"], 1),
    "linear": (relu(1.0), 1),
    "fourier": (FAMILIES["fourier"], 1),
    "box": (Box(), SIDES),
}


class Member(NamedTuple):
    """One fitted model of an ensemble: N random features, with a linear model in each region.

    `partition` cuts the input space into the regions. A global model has a single region.
    """

    activation: str
    #: Whether the member's inputs must first be averaged with their scaled ranks (see `ranks`).
    ranked: bool
    #: Whether the linear model gives log-odds.
    logistic: bool
    partition: Partition
    weights: Array  # (columns, N), which the regions share
    biases: Array  # (regions, N)
    coef: Array  # (regions, N, outputs)
    intercept: Array  # (regions, outputs)
    #: Shape (regions, 2, outputs): each region's lowest and highest allowed prediction. The limits
    #: are applied only if there are several regions.
    limits: Array

    def features(self, region: int) -> FeatureMap:
        family, _ = ACTIVATIONS[self.activation]
        return feature_map(family, self.weights, self.biases[region], scale=1)

    def predict(self, rows: Rows) -> Array:
        """Return this model's predictions (rows, outputs) for the input `rows`.

        The input space is cut into regions, and each row is predicted by its region's linear model.
        If `self.ranked` is true, the caller must first transform `rows` with `Ranks.applied_to`.
        """
        outputs = np.empty((len(rows), self.coef.shape[2]))
        for region, index in enumerate(self.partition.regions(rows)):
            if len(index):
                for part, block in feature_blocks(self.features(region), rows[index]):
                    outputs[index[part]] = block @ self.coef[region] + self.intercept[region]
                outputs[index] = self.limited(outputs[index], region)
        return special.expit(outputs) if self.logistic else outputs

    def limited(self, outputs: Array, region: int) -> Array:
        """Clip the predictions `outputs` to about the range of the training targets in one region.

        The input space is cut into regions with a linear model each, and `region` is the number of
        one. A model fitted to a few close rows can be steep, and would be far off at a row unlike
        them. If there is only one region, nothing is clipped.
        """
        return outputs if len(self.limits) == 1 else _clipped(outputs, *self.limits[region])


def limits_of(targets: Array) -> Array:
    """Return each target's minimum and maximum, moved apart by a quarter of the range at each end.

    The result has the shape (2, outputs), and serves to clip predictions.
    """
    margin = np.ptp(targets, axis=0) / 4
    return np.array([targets.min(axis=0) - margin, targets.max(axis=0) + margin])


class ExtrapolationWarning(UserWarning):
    """Many of the rows to predict lie outside the range that a column had in training."""


#: The end of an `ExtrapolationWarning`, which the estimators and the tool for tables share.
EXTRAPOLATION_ADVICE = (
    "predictions there tend to a straight line and miss any cycle or curve, so treat them with "
    "caution, or train on data that covers those values"
)
#: The points at which a `Trend` averages a model, as fractions of its window. They are jittered,
#: because evenly spaced points could all fall on one phase of a periodic function.
_WINDOW = (np.arange(32) + np.random.default_rng(0).random(32)) / 32


class Trend(NamedTuple):
    """A rule for extrapolation: beyond a column's training range, predictions tend to a line.

    Nothing has validated a model out there, and most random features level off or bend. So for a
    row at a distance d beyond the edge of the range, the model is averaged over a window that
    extends `reach` · d back into the range. That average is carried forward to the row with
    `slopes`. The result is continuous at the edge, and further out any periodic pattern is averaged
    away.
    """

    bounds: Array  # (2, columns)
    slopes: Array  # (columns, outputs)
    #: It is 0 in models saved by older versions, which continue from the prediction at the edge.
    reach: float = 0.0
    #: The number of members, first in the blend, that were validated on later rows than they were
    #: trained on. They extrapolate by themselves, so the trend does not apply to them.
    forecasting: int = 0

    def continued(self, predict: Callable[[Rows], Array], rows: Rows) -> Array:
        """Return `predict(rows)`, with rows beyond the training range extrapolated along a line."""
        outputs, shares = predict(rows), _WINDOW if self.reach else np.zeros(1)
        for part in row_blocks(len(rows), rows.width):
            x = rows[part].dense(np.float64)
            edge = x.clip(*self.bounds)
            beyond = np.flatnonzero((x != edge).any(axis=1))
            for block in row_blocks(len(beyond), len(shares) * rows.width):
                which = beyond[block]
                distance = x[which] - edge[which]
                window = edge[which] - (edge[which] - self.reach * distance).clip(*self.bounds)
                points = edge[which] - shares[:, None, None] * window
                within = predict(Rows.of(points.reshape(-1, rows.width)))
                mean = within.reshape(len(shares), len(which), -1).mean(axis=0)
                outputs[part][which] = mean + (distance + shares.mean() * window) @ self.slopes
        return outputs


class Blend(NamedTuple):
    """The fitted model of `features="auto"`: a weighted sum of the `members`' predictions.

    The output is level + Σ share · (member's prediction − level), where `level` is the mean of the
    training targets. For classification, `link` has two weights that turn the output into logits.
    For regression it is None.
    """

    ranks: Ranks
    members: list[Member]
    shares: Array
    level: Array
    #: The number by which each target was divided for training. The level and the members' outputs
    #: are in these units.
    spread: Array
    link: Array | None
    trend: Trend | None = None

    @property
    def n_features(self) -> int:
        return sum(member.coef[:, :, 0].size for member in self.members)

    def scores(self, rows: Rows) -> Array:
        """Return (rows, outputs): predicted targets in regression, logits in classification."""
        if self.trend is None:
            total = self.level + self.offset_from_level(rows)
        else:
            forecasting = self.trend.forecasting
            others = partial(self.offset_from_level, members=slice(forecasting, None))
            total = self.level + self.offset_from_level(rows, slice(forecasting))
            total += self.trend.continued(others, rows)
        return total * self.spread if self.link is None else logit_terms(total) @ self.link

    def offset_from_level(self, rows: Rows, members: slice = slice(None)) -> Array:
        """Return the ensemble's prediction for `rows` minus the mean training target.

        That is the weighted sum of (prediction − mean target) over the ensemble's models. The slice
        `members` selects the models to include, by default all.
        """
        total = np.zeros((len(rows), len(self.level)))
        for member, share in zip(self.members[members], self.shares[members], strict=True):
            outputs = member.predict(self.ranks.applied_to(rows) if member.ranked else rows)
            total += share * (bounded(outputs, self.link is not None) - self.level)
        return total

    def extrapolated_columns(self, rows: Rows) -> Array:
        """Return the numbers of the columns in which many `rows` lie outside the training range.

        A few rows do so by chance. So of n rows, at least √n and at least 5% must lie outside. A
        model without a `trend` stores no range, and returns no columns.
        """
        if self.trend is None:
            return np.empty(0, np.intp)
        counts, (low, high) = np.zeros(rows.width), self.trend.bounds
        for part in row_blocks(len(rows), rows.width):
            x = rows[part].dense(np.float64)
            margin = 1e-6 * (high - low)  # for rounding
            counts += np.count_nonzero((x < low - margin) | (x > high + margin), axis=0)
        return np.flatnonzero(counts >= max(np.sqrt(len(rows)), len(rows) / 20))


def bounded(outputs: Array, classes: bool | np.bool_) -> Array:
    """If `classes` is true, clip `outputs`, which estimate 0/1 targets, to [−0.25, 1.25].

    This keeps one model of an ensemble from outvoting all others. Regression outputs are unchanged.
    """
    return _clipped(outputs, -0.25, 1.25) if classes else outputs


def _clipped(outputs: Array, low: Array | float, high: Array | float) -> Array:
    """Clip `outputs` to [low, high], but turn infinities into NaN so that an overflow shows."""
    return np.where(np.isfinite(outputs), outputs.clip(low, high), np.nan)


def logit_terms(estimates: Array) -> Array:
    """Return p and log(max(p, 0) + 0.01) for each least-squares estimate p of a class probability.

    `estimates` has the shape (rows, outputs), and the result (rows, outputs, 2). A class's logit is
    a weighted sum of its two terms. With a single output, as for two classes, the terms of 1 − p
    are subtracted from those of p.
    """

    def terms(p: Array) -> Array:
        return np.stack([p, np.log(np.maximum(p, 0) + 0.01)], axis=-1)

    return terms(estimates) - (terms(1 - estimates) if estimates.shape[1] == 1 else 0)
