"""The fitted model, and its predictions in NumPy."""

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

#: Each family by the name under which it is saved, and its inner weights for each feature.
ACTIVATIONS = {
    "relu": (FAMILIES["relu"], 1),
    "linear": (relu(1.0), 1),
    "fourier": (FAMILIES["fourier"], 1),
    "box": (Box(), SIDES),
}


class Member(NamedTuple):
    """One draw of features, with a linear model in each region. A global model has one region."""

    activation: str
    #: Whether it sees the columns moved halfway to their ranks.
    ranked: bool
    #: Whether the linear model gives log-odds.
    logistic: bool
    partition: Partition
    weights: Array  # (columns, N), which the regions share
    biases: Array  # (regions, N)
    coef: Array  # (regions, N, outputs)
    intercept: Array  # (regions, outputs)
    #: (regions, 2, outputs): the least and most that a region predicts, if there are several.
    limits: Array

    def features(self, region: int) -> FeatureMap:
        family, _ = ACTIVATIONS[self.activation]
        return feature_map(family, self.weights, self.biases[region], scale=1)

    def predict(self, rows: Rows) -> Array:
        """(rows, outputs), of rows that are ranked already if they need to be."""
        outputs = np.empty((len(rows), self.coef.shape[2]))
        for region, index in enumerate(self.partition.regions(rows)):
            if len(index):
                for part, block in feature_blocks(self.features(region), rows[index]):
                    outputs[index[part]] = block @ self.coef[region] + self.intercept[region]
                outputs[index] = self.limited(outputs[index], region)
        return special.expit(outputs) if self.logistic else outputs

    def limited(self, outputs: Array, region: int) -> Array:
        """A region's outputs within its limits.

        A model of a few close rows is steep, and would be far off at a row unlike them.
        """
        return outputs if len(self.limits) == 1 else _clipped(outputs, *self.limits[region])


def limits_of(targets: Array) -> Array:
    """(2, outputs): the targets' range, widened by a quarter at each end."""
    margin = np.ptp(targets, axis=0) / 4
    return np.array([targets.min(axis=0) - margin, targets.max(axis=0) + margin])


class ExtrapolationWarning(UserWarning):
    """Many rows lie beyond the training range of a column."""


#: What becomes of their predictions.
BEYOND = "predictions there tend to a line, and follow no cycle or bend"
#: Where in its window each of a `Trend`'s points lies. Uneven steps keep time with no cycle.
_WINDOW = (np.arange(32) + np.random.default_rng(0).random(32)) / 32


class Trend(NamedTuple):
    """Beyond a column's training range, a prediction tends to a line in that column.

    Nothing has validated the members there, and most of them level off or bend. So a row at a
    distance beyond the edge gets their mean over a window that reaches `reach` times as far back
    into the range, carried forward by a linear model's slope. That starts at the edge's own value,
    and soon averages a cycle out.
    """

    bounds: Array  # (2, columns)
    slopes: Array  # (columns, outputs)
    #: 0 in older models, which go on from the edge's own value.
    reach: float = 0.0
    #: So many members, which come first, were validated as forecasts and need no trend.
    forecasting: int = 0

    def continued(self, predict: Callable[[Rows], Array], rows: Rows) -> Array:
        """What `predict` gives within the range, and its continuation beyond."""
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
    """level + Σ share · (member − level). For classes, `link` turns that into log-odds."""

    ranks: Ranks
    members: list[Member]
    shares: Array
    level: Array
    #: The unit of each target, in which the level and the members' outputs are measured.
    spread: Array
    link: Array | None
    trend: Trend | None = None

    @property
    def n_features(self) -> int:
        return sum(member.coef[:, :, 0].size for member in self.members)

    def scores(self, rows: Rows) -> Array:
        if self.trend is None:
            total = self.level + self.beyond_level(rows)
        else:
            forecasting = self.trend.forecasting
            others = partial(self.beyond_level, members=slice(forecasting, None))
            total = self.level + self.beyond_level(rows, slice(forecasting))
            total += self.trend.continued(others, rows)
        return total * self.spread if self.link is None else evidence(total) @ self.link

    def beyond_level(self, rows: Rows, members: slice = slice(None)) -> Array:
        """Σ share · (member − level), over those members."""
        total = np.zeros((len(rows), len(self.level)))
        for member, share in zip(self.members[members], self.shares[members], strict=True):
            outputs = member.predict(self.ranks.applied_to(rows) if member.ranked else rows)
            total += share * (bounded(outputs, self.link is not None) - self.level)
        return total

    def outrun(self, rows: Rows) -> Array:
        """The columns whose range these rows leave more often than chance would have a few do.

        Of n rows, that takes √n, and a twentieth.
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
    """Estimates of 0 or 1 kept near that range, so that no member outvotes all the others."""
    return _clipped(outputs, -0.25, 1.25) if classes else outputs


def _clipped(outputs: Array, low: Array | float, high: Array | float) -> Array:
    """An overflow becomes NaN, so that it is still noticed."""
    return np.where(np.isfinite(outputs), outputs.clip(low, high), np.nan)


def evidence(estimates: Array) -> Array:
    """(rows, outputs, 2): two increasing functions of least squares' estimate of a probability.

    A class's score is a weighted sum of them. One output stands against its complement.
    """

    def terms(p: Array) -> Array:
        return np.stack([p, np.log(np.maximum(p, 0) + 0.01)], axis=-1)

    return terms(estimates) - (terms(1 - estimates) if estimates.shape[1] == 1 else 0)
