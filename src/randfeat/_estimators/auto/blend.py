"""The fitted model, and its predictions in NumPy."""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.features import FeatureMap, feature_map
from randfeat._estimators.auto.draws import ACTIVATIONS
from randfeat._estimators.auto.ranks import Ranks
from randfeat._estimators.auto.regions import Partition
from randfeat._estimators.inference import feature_blocks


class Member(NamedTuple):
    """One draw of features, with a linear model in each region. A global model has one region."""

    activation: str
    #: Whether it sees the columns moved halfway to their ranks.
    ranked: bool
    partition: Partition
    weights: Array  # (columns, N), which the regions share
    biases: Array  # (regions, N)
    coef: Array  # (regions, N, outputs)
    intercept: Array  # (regions, outputs)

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
        return outputs


class Blend(NamedTuple):
    """level + Σ share · (member − level). For classes, `link` turns that into log-odds."""

    ranks: Ranks
    members: list[Member]
    shares: Array
    level: Array
    link: Array | None

    @property
    def n_features(self) -> int:
        return sum(member.coef[:, :, 0].size for member in self.members)

    def scores(self, rows: Rows) -> Array:
        total = np.tile(self.level, (len(rows), 1))
        for member, share in zip(self.members, self.shares, strict=True):
            outputs = member.predict(self.ranks.applied_to(rows) if member.ranked else rows)
            total += share * (bounded(outputs, self.link is not None) - self.level)
        return total if self.link is None else evidence(total) @ self.link


def bounded(outputs: Array, classes: bool) -> Array:
    """Estimates of 0 or 1 kept near that range, so that no member outvotes all the others."""
    return np.where(np.isfinite(outputs), outputs.clip(-0.25, 1.25), np.nan) if classes else outputs


def evidence(estimates: Array) -> Array:
    """(rows, outputs, 2): two increasing functions of least squares' estimate of a probability.

    A class's score is a weighted sum of them. One output stands against its complement.
    """

    def terms(p: Array) -> Array:
        return np.stack([p, np.log(np.maximum(p, 0) + 0.01)], axis=-1)

    return terms(estimates) - (terms(1 - estimates) if estimates.shape[1] == 1 else 0)
