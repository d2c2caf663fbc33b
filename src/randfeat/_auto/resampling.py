"""Fitting a model on box features, which are redrawn near the boxes that a fit relied on.

Few random boxes (see `boxes`) match a rule in the data. So boxes with large outer weights are kept
and randomly varied, and the others are dropped. Resampling by the size of the outer weights, with a
random walk, follows Kammonen, Kiessling, Plecháč, Sandberg and Szepessy (arXiv:2007.10683), who do
so with Fourier features.
"""

from typing import Any

import numpy as np
from scipy import special

from randfeat._auto.boxes import Boxes
from randfeat._auto.candidates import Candidate, sample_rows
from randfeat._auto.model import Member, limits_of
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows
from randfeat._solvers.logistic import newton_step
from randfeat._solvers.ridge import Linear, fit_leaving_out, kept_if_small
from randfeat._validation.problem import Problem

#: The rows are divided into this many parts, and a set of boxes is chosen without each part in
#: turn. Every row can then be validated on boxes that were chosen without it.
_PARTS = 3
#: The number of rounds of resampling, and about how many rows they use. Both bound the time.
_ROUNDS, _ROWS = 3, 6000
#: The fraction of the boxes that a round keeps, and the number of new boxes that it tries for each
#: box that it adds.
_KEPT, _POOL = 0.3, 3
#: The penalty is tuned on random boxes, and resampled boxes need less. It is multiplied by these
#: factors under the squared loss and under the logistic loss.
_SQUARED, _LOGISTIC = 0.4, 0.1
_NO_ROWS = np.empty(0, np.intp)


class ResampledBoxes(Candidate):
    """A recipe for a linear model on box features (soft rules) that are adapted to the targets."""

    def features(self, drawn: Any, rows: Rows) -> Design:
        return Boxes.features(drawn, rows)

    def fit(
        self, rng: np.random.Generator, problem: Problem, validated: Array | None = None
    ) -> tuple[Member, Array]:
        """Choose box features by resampling, and fit a linear model on them.

        Returns the fitted model, and its leave-one-out predictions for the rows that the boolean
        mask `validated` selects. The model averages three sets of boxes, each chosen without a
        third of the rows, and a row is validated by the set that was chosen without it. A large
        data set needs only one set, chosen without any of the validated rows.
        """
        validated = np.zeros(len(problem), bool) if validated is None else validated
        n_parts = 1 if len(problem) > _PARTS * _ROWS else _PARTS
        # With a single part, that part (number 0) consists of the validated rows.
        parts = 1 - validated if n_parts == 1 else rng.permutation(len(problem)) % _PARTS
        left_out = np.empty((validated.sum(), problem.targets.shape[1]))
        drawn, models = [], []
        for part in range(n_parts):
            others = problem[np.flatnonzero(parts != part)] if len(problem) > 1 else problem
            boxes, scores = self._resample(rng, others.sample(rng, _ROWS), problem)
            features = kept_if_small(boxes.features(problem.rows))
            if self.logistic:
                scores = self._step(features, problem, scores)[0].scores(features)
            asked = np.flatnonzero(validated & (parts == part))
            model, left_out[parts[validated] == part] = self._step(features, problem, scores, asked)
            drawn.append(boxes)
            models.append(model)
        weights, biases = Boxes.join(*drawn).inner(problem.rows.width)
        member = Member(
            self.activation,
            self.ranked,
            self.logistic,
            Partition.of(rng, problem.rows, self.columns, depth=0),
            weights,
            biases[None].astype(np.float32),
            np.vstack([model.coef / n_parts for model in models])[None].astype(np.float32),
            np.mean([model.intercept for model in models], axis=0)[None],
            limits_of(problem.targets)[None],
        )
        return member, special.expit(left_out) if self.logistic else left_out

    def _resample(
        self, rng: np.random.Generator, sample: Problem, problem: Problem
    ) -> tuple[Boxes, Array]:
        """Choose box features (soft rules such as "x₁ > 2 and x₄ < 0") by an evolutionary search.

        Each iteration fits a linear model on `sample`, a subset of the training data `problem`. It
        keeps the boxes with the largest coefficients, and adds random variations of such boxes.
        Returns the boxes and the last model's outputs. Under the logistic loss those are log-odds
        for the rows of `problem`, from which the final fit starts. Under the squared loss they are
        not needed.
        """
        x, half = sample_rows(rng, sample.rows), (self.size + 1) // 2
        boxes, scores = Boxes.draw(rng, x, self.columns, half), np.zeros(sample.targets.shape)
        for rounds_left in reversed(range(_ROUNDS)):
            fitted, features = boxes, kept_if_small(boxes.features(sample.rows))
            model, _ = self._step(features, sample, scores)
            scores = model.scores(features)
            errors = sample.targets - (special.expit(scores) if self.logistic else scores)

            strengths = np.linalg.norm(model.coef, axis=1) + 1e-30
            # The rounds fit only half of the final number of boxes, which is far cheaper. The
            # last round keeps all of its boxes and adds the other half.
            n_kept, size = (int(_KEPT * half), half) if rounds_left else (half, self.size)
            kept, places = np.argsort(-strengths, kind="stable")[:n_kept], size - n_kept
            parents = rng.choice(half, max(1, _POOL * places), p=strengths / strengths.sum())
            pool = boxes.take(parents).varied(rng, x, self.columns)
            gains = self._gains(pool.features(sample.rows), errors, sample.weights)
            best = np.argsort(-gains, kind="stable")[:places]
            boxes = Boxes.join(boxes.take(kept), pool.take(best))
        return boxes, model.scores(fitted.features(problem.rows)) if self.logistic else scores

    def _step(
        self, features: Design, problem: Problem, scores: Array, asked: Array = _NO_ROWS
    ) -> tuple[Linear, Array]:
        """Fit ridge regression, or take a logistic Newton step from the log-odds `scores`.

        Returns the linear model, and its leave-one-out outputs for the row numbers in `asked`.
        """
        targets, weights, penalty = problem.targets, problem.weights, _SQUARED * self.penalty
        if self.logistic:
            targets, curvature = newton_step(scores, targets)
            weights, penalty = weights * curvature, _LOGISTIC * self.penalty
        return fit_leaving_out(features, targets, weights, penalty, asked)

    def _gains(self, pool: Design, errors: Array, weights: Array) -> Array:
        """Return how much each feature in `pool`, added alone, would lower the ridge objective.

        `errors` has the present model's residuals (rows, outputs), and `weights` the rows' weights.
        """
        right = (weights[:, None] * np.c_[np.ones(len(errors)), errors]).astype(np.float32)
        sums, squares = np.zeros((right.shape[1], pool.width)), np.zeros(pool.width)
        for rows, block in pool.blocks():
            sums += right[rows].T @ block
            squares += right[rows, 0] @ np.square(block)
        spread = np.maximum(squares - sums[0] ** 2 / weights.sum(), 0)
        alpha = self.penalty * self.size * spread.mean() / weights.sum()
        return np.sum(sums[1:] ** 2, axis=0) / (spread + alpha + 1e-9)
