"""A way to draw a member of the blend, and the fit of one such draw."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, design
from randfeat._core.features import feature_map
from randfeat._estimators.auto.blend import ACTIVATIONS, Member, limits_of
from randfeat._estimators.auto.draws import Inner, through_rows
from randfeat._estimators.auto.regions import Partition
from randfeat._solvers.problem import FOLDS, Problem
from randfeat._solvers.ridge import fit_leaving_out
from randfeat._solvers.validation import validate_ridge

#: Features are placed with a sample of at most this many rows and entries.
_ROWS, _ENTRIES = 30_000, 2**22
#: A candidate is tuned with so many features.
TUNING_FEATURES = 400


def some_rows(rng: np.random.Generator, rows: Rows) -> Array:
    """A dense sample, in random order."""
    size = min(len(rows), _ROWS, max(256, _ENTRIES // rows.width))
    return rows[rng.choice(len(rows), size, replace=False)].dense()


class Candidate(NamedTuple):
    name: str
    activation: str
    draw: Callable[[np.random.Generator, Array, Array, int], Inner]
    #: The columns' weights for `draw`, which are also the metric of the regions.
    columns: Array
    ranked: bool
    #: The features in a region.
    size: int
    #: A region has at most about this many rows. None makes a global model.
    region_rows: int | None = None
    #: α over the summed variance of a region's features.
    penalty: float = 1e-2
    #: Whether two classes are fitted with the logistic loss, which only boxes offer.
    logistic: bool = False

    def depth(self, n_rows: int) -> int:
        return ((n_rows - 1) // (self.region_rows or n_rows)).bit_length()

    def features(self, inner: Inner, rows: Rows) -> Design:
        family, sides = ACTIVATIONS[self.activation]
        matrix = design(feature_map(family, *inner, scale=1), rows)
        return replace(matrix, width=matrix.width // sides)

    def tuned(self, rng: np.random.Generator, sample: Problem) -> tuple[float, "Candidate"]:
        """The best R² of a global model with few features, and this candidate with its penalty."""
        size = min(self.size, TUNING_FEATURES)
        inner = self.draw(rng, some_rows(rng, sample.rows), self.columns, size)
        matrix = self.features(inner, sample.rows).whole()
        alphas, scores = validate_ridge(matrix, sample, sample.splits(sample.folds(rng), FOLDS))
        variance = matrix.var(axis=0, dtype=np.float64).sum() or 1
        return scores.max(), self._replace(penalty=float(alphas[scores.argmax()] / variance))

    def fit(
        self, rng: np.random.Generator, problem: Problem, judged: Array
    ) -> tuple[Member, Array]:
        """A member, and its leave-one-out predictions for the rows that `judged` marks."""
        weights, biases = self.draw(rng, some_rows(rng, problem.rows), self.columns, self.size)
        partition = Partition.of(rng, problem.rows, self.columns, self.depth(len(problem)))
        regions = partition.regions(problem.rows)
        level = np.average(problem.targets, axis=0, weights=problem.weights)
        member = Member(
            self.activation,
            self.ranked,
            False,
            partition,
            np.ascontiguousarray(weights, np.float32),
            np.tile(biases.astype(np.float32), (len(regions), 1)),
            np.zeros((len(regions), self.size, len(level)), np.float32),
            np.tile(level, (len(regions), 1)),
            np.tile(level, (len(regions), 2, 1)),
        )
        left_out, place = np.tile(level, (judged.sum(), 1)), np.cumsum(judged) - 1
        for region, index in enumerate(regions):
            if len(index) < 2:
                continue
            part, asked = problem[index], judged[index]
            member.limits[region] = limits_of(part.targets)
            if not np.ptp(part.targets, axis=0).any():
                member.intercept[region] = left_out[place[index[asked]]] = part.targets[0]
                continue
            if len(regions) > 1:
                x = some_rows(rng, part.rows)
                member.biases[region] = through_rows(rng, x, member.weights)
            matrix = self.features((member.weights, member.biases[region]), part.rows)
            (member.coef[region], member.intercept[region]), predictions = fit_leaving_out(
                matrix, part.targets, part.weights, self.penalty, np.flatnonzero(asked)
            )
            left_out[place[index[asked]]] = member.limited(predictions, region)
        return member, left_out
