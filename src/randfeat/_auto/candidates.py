"""`Candidate`, a recipe for one kind of model in `features="auto"`, and how it is tuned and fitted.

The module `members` proposes the candidates. Fitting one gives a `Member` of the final blend.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from randfeat._auto.draws import through_rows
from randfeat._auto.model import ACTIVATIONS, Member, limits_of
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, design
from randfeat._core.features import feature_map
from randfeat._solvers.ridge import fit_leaving_out
from randfeat._validation.problem import Problem
from randfeat._validation.search import validate_ridge

#: Features are placed using a sample with at most this many rows and values, to bound memory.
_ROWS, _ENTRIES = 10_000, 2**22
#: A candidate is tuned with at most this many features, a round number that bounds the time.
TUNING_FEATURES = 400


def sample_rows(rng: np.random.Generator, rows: Rows) -> Array:
    """Return a random sample of at most 10,000 rows as a dense matrix, in random order.

    A very wide table gives fewer rows, to bound memory.
    """
    size = min(len(rows), _ROWS, max(256, _ENTRIES // rows.width))
    return rows[rng.choice(len(rows), size, replace=False)].dense()


class Candidate(NamedTuple):
    """The settings of one random-features model that may join the `features="auto"` ensemble.

    They say how to draw the features and how to fit a linear model on them. `name` labels the model
    in the validation log, and its random seed is derived from that name. `activation` is "relu",
    "linear", "fourier" or "box" (a product of soft thresholds on single columns).
    """

    name: str
    activation: str
    #: Draws the features, given a generator, a sample of rows, `columns` and a number of features.
    draw: Callable[[np.random.Generator, Array, Array, int], Any]
    #: A weight for each input column. `draw` uses it, and so do the distances that define regions.
    columns: Array
    #: The number of features in each region.
    size: int
    #: Whether the inputs are first averaged with their scaled ranks (see `ranks`).
    ranked: bool = False
    #: The input space is cut into 2^depth regions with a linear model each. 0 gives a global model.
    depth: int = 0
    #: The number of independent draws of the features, whose models are averaged.
    draws: int = 1
    #: The ridge penalty α, divided by the summed variance of a region's features.
    penalty: float = 1e-2
    #: Whether two classes are fitted with the logistic loss, which only boxes offer.
    logistic: bool = False
    #: The validation R² that the candidate reached in tuning.
    score: float = 0.0

    def features(self, drawn: Any, rows: Rows) -> Design:
        """Return the lazy matrix (rows, features) of this model's random features at `rows`.

        `drawn` holds the features' random weights and biases, as `self.draw` returns them.
        """
        return design(feature_map(ACTIVATIONS[self.activation][0], *drawn, scale=1), rows)

    def tuned(self, rng: np.random.Generator, sample: Problem) -> Self:
        """Return a copy with its ridge penalty tuned on `sample`, and its validation R² as `score`.

        To save time, the tuning uses one model for the whole input space and at most 400 random
        features.
        """
        size = self.size if self.activation == "linear" else min(self.size, TUNING_FEATURES)
        drawn = self.draw(rng, sample_rows(rng, sample.rows), self.columns, size)
        matrix = self.features(drawn, sample.rows).whole()
        validated = validate_ridge(matrix, sample, sample.splits(sample.folds(rng)))
        variance = matrix.var(axis=0, dtype=np.float64).sum() or 1
        return self._replace(penalty=float(validated.alpha / variance), score=validated.score)

    def fit(
        self, rng: np.random.Generator, problem: Problem, validated: Array | None = None
    ) -> tuple[Member, Array]:
        """Draw the features once, and fit a ridge model on them in each region of the input space.

        Returns the fitted model, and its leave-one-out predictions for the rows that the boolean
        mask `validated` selects. By default no row is selected.
        """
        validated = np.zeros(len(problem), bool) if validated is None else validated
        sample = sample_rows(rng, problem.rows)
        weights, biases = self.draw(rng, sample, self.columns, self.size)
        partition = Partition.of(rng, problem.rows, self.columns, self.depth)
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
        left_out, place = np.tile(level, (validated.sum(), 1)), np.cumsum(validated) - 1
        for region, index in enumerate(regions):
            if len(index) < 2:
                continue
            part, asked = problem[index], validated[index]
            member.limits[region] = limits_of(part.targets)
            x = sample_rows(rng, part.rows) if self.depth else sample
            # With equal targets or equal inputs, a fit would only follow rounding errors.
            if (part.targets == part.targets[0]).all() or (self.depth and (x == x[0]).all()):
                mean = np.average(part.targets, axis=0, weights=part.weights)
                member.intercept[region] = left_out[place[index[asked]]] = mean
                continue
            if self.depth:
                member.biases[region] = through_rows(rng, x, member.weights)
            matrix = self.features((member.weights, member.biases[region]), part.rows)
            (member.coef[region], member.intercept[region]), predictions = fit_leaving_out(
                matrix, part.targets, part.weights, self.penalty, np.flatnonzero(asked)
            )
            left_out[place[index[asked]]] = member.limited(predictions, region)
        return member, left_out
