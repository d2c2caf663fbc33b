"""`Recipe`, the settings by which an estimator or transformer draws its features."""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily, PairFamily
from randfeat._core.features import FeatureMap, draw_inner
from randfeat._estimators.conventions import scaled_map, with_bandwidth
from randfeat._solvers.pairs import draw_between
from randfeat._validation.problem import Problem

#: For each sampling that looks at the data, the share of its features that see only a few columns.
#: The search tries them in this order, and a later one must beat an earlier by a margin.
_THINNED = {"sparse": 0.75, "pairs": 0.0}
GUIDED = tuple(_THINNED)
SAMPLINGS = ("uniform", *GUIDED)


class Recipe(NamedTuple):
    """The settings from which random features are drawn.

    `family` is the kind of feature, such as ReLU, and `gamma` is the bandwidth. `sampling` is
    "uniform" to draw weights independently of the data, or "pairs" or "sparse" to build them from
    pairs of rows. `scaling` names the way in which the input columns are scaled beforehand.
    """

    family: FeatureFamily
    gamma: float
    sampling: str = "uniform"
    scaling: str = "none"

    @property
    def has_bandwidth(self) -> bool:
        """Whether `gamma` makes any difference to the features."""
        if self.sampling != "uniform" and isinstance(self.family, PairFamily):
            return self.family.pairs_have_bandwidth
        return True

    def draw_uniform(
        self, rng: np.random.Generator, n_inputs: int, count: int, out_of: int | None = None
    ) -> FeatureMap:
        """Draw `count` random features independently of any data, and return their feature map.

        Their values are multiplied by √(2/N), where N is `count` by default. Pass N as `out_of` if
        these features will be part of a model with a different number of features.
        """
        drawn = draw_inner(self.family, rng, n_inputs, count)
        inner = with_bandwidth(self.family, *drawn, self.gamma)
        return scaled_map(self.family, *inner, out_of)

    def draw(
        self,
        rng: np.random.Generator,
        problem: Problem,
        count: int,
        out_of: int | None = None,
        sampling_weight: Array | None = None,
    ) -> FeatureMap:
        """Draw `count` random features for the scaled training data `problem`, as a feature map.

        Their values are multiplied by √(2/N), where N is `count` by default. Pass N as `out_of` if
        these features will be part of a model with a different number of features. If the features
        are built from pairs of rows, each pair's first row is drawn in proportion to
        `sampling_weight`.
        """
        if self.sampling == "uniform":
            return self.draw_uniform(rng, problem.rows.width, count, out_of)
        assert isinstance(self.family, PairFamily)
        inner = draw_between(
            self.family,
            rng,
            problem.rows,
            problem.targets,
            problem.weights if sampling_weight is None else sampling_weight,
            count,
            thinned=_THINNED[self.sampling],
        )
        if self.has_bandwidth:
            inner = with_bandwidth(self.family, *inner, self.gamma)
        return scaled_map(self.family, *inner, out_of)
