"""How a set of features is drawn."""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.features import METHODS, FeatureMap
from randfeat._estimators.conventions import scaled_map, with_bandwidth
from randfeat._estimators.problem import Problem
from randfeat._solvers.pairs import draw_between

#: The samplings that look at the data → the share of their features that see few columns.
#: The search tries them in this order, and a later one must beat an earlier by a margin.
_THINNED = {"sparse": 0.75, "pairs": 0.0}
GUIDED = tuple(_THINNED)
SAMPLINGS = ("uniform", *GUIDED)


class Recipe(NamedTuple):
    method: str
    leak: float
    gamma: float
    sampling: str = "uniform"
    scaling: str = "none"

    @property
    def has_bandwidth(self) -> bool:
        """A ReLU that bends between two rows has no use for `gamma`."""
        return self.method != "relu" or self.sampling == "uniform"

    def draw_uniform(
        self, rng: np.random.Generator, n_inputs: int, count: int, out_of: int | None = None
    ) -> FeatureMap:
        """Features as in the paper, scaled to be `count` out of `out_of`."""
        drawn = METHODS[self.method].draw(rng, n_inputs, count)
        inner = with_bandwidth(self.method, *drawn, self.gamma)
        return scaled_map(self.method, *inner, self.leak, out_of)

    def draw(
        self,
        rng: np.random.Generator,
        problem: Problem,
        count: int,
        out_of: int | None = None,
        interest: Array | None = None,
    ) -> FeatureMap:
        """Features for the problem's rows, which are already scaled."""
        if self.sampling == "uniform":
            return self.draw_uniform(rng, problem.rows.width, count, out_of)
        inner = draw_between(
            self.method,
            rng,
            problem.rows,
            problem.targets,
            problem.weights if interest is None else interest,
            count,
            thinned=_THINNED[self.sampling],
        )
        if self.has_bandwidth:
            inner = with_bandwidth(self.method, *inner, self.gamma)
        return scaled_map(self.method, *inner, self.leak, out_of)
