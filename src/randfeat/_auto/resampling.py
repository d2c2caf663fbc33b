"""Boxes that are drawn again near those that a fit relied on.

Resampling by the size of the outer weights, with a random walk, follows Kammonen, Kiessling,
Plecháč, Sandberg and Szepessy (arXiv:2007.10683), who do so with Fourier features.
"""

from typing import Any

import numpy as np
from scipy import special

from randfeat._auto.boxes import Boxes
from randfeat._auto.candidates import Candidate, some_rows
from randfeat._auto.model import Member, limits_of
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows
from randfeat._solvers.logistic import newton_step
from randfeat._solvers.ridge import Linear, fit_leaving_out, kept_if_small
from randfeat._validation.problem import Problem

#: A member is the average of so many sets, each of which is resampled without a part of the rows.
_PARTS = 3
#: Boxes are resampled so many times, on about so many rows.
_ROUNDS, _ROWS = 3, 6000
#: In a round this share of the boxes stays. Each free place has so many new boxes to choose from.
_KEPT, _POOL = 0.3, 3
#: Resampled boxes need only this much of random boxes' penalty, under each of the two losses.
_SQUARED, _LOGISTIC = 0.4, 0.1
_NOBODY = np.empty(0, np.intp)


class ResampledBoxes(Candidate):
    """A global model on boxes."""

    def features(self, drawn: Any, rows: Rows) -> Design:
        return Boxes.features(drawn, rows)

    def fit(
        self, rng: np.random.Generator, problem: Problem, validated: Array | None = None
    ) -> tuple[Member, Array]:
        """A member, and its leave-one-out predictions for the rows that `validated` marks.

        Each row is predicted by the set of boxes that was chosen without it. A long table has
        rows enough to choose one set without any of them.
        """
        validated = np.zeros(len(problem), bool) if validated is None else validated
        n_parts = 1 if len(problem) > _PARTS * _ROWS else _PARTS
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
        """Boxes chosen on the sample, and log-odds of the problem's rows to start a fit from."""
        x, half = some_rows(rng, sample.rows), (self.size + 1) // 2
        boxes, scores = Boxes.draw(rng, x, self.columns, half), np.zeros(sample.targets.shape)
        for rounds_left in reversed(range(_ROUNDS)):
            fitted, features = boxes, kept_if_small(boxes.features(sample.rows))
            model, _ = self._step(features, sample, scores)
            scores = model.scores(features)
            errors = sample.targets - (special.expit(scores) if self.logistic else scores)

            strengths = np.linalg.norm(model.coef, axis=1) + 1e-30
            # The rounds fit half as many boxes, which is far cheaper. The last one doubles them.
            n_kept, size = (int(_KEPT * half), half) if rounds_left else (half, self.size)
            kept, places = np.argsort(-strengths, kind="stable")[:n_kept], size - n_kept
            parents = rng.choice(half, max(1, _POOL * places), p=strengths / strengths.sum())
            pool = boxes.take(parents).varied(rng, x, self.columns)
            gains = self._gains(pool.features(sample.rows), errors, sample.weights)
            best = np.argsort(-gains, kind="stable")[:places]
            boxes = Boxes.join(boxes.take(kept), pool.take(best))
        return boxes, model.scores(fitted.features(problem.rows)) if self.logistic else scores

    def _step(
        self, features: Design, problem: Problem, scores: Array, asked: Array = _NOBODY
    ) -> tuple[Linear, Array]:
        """A ridge fit, or one Newton step of logistic regression from the log-odds `scores`."""
        targets, weights, penalty = problem.targets, problem.weights, _SQUARED * self.penalty
        if self.logistic:
            targets, curvature = newton_step(scores, targets)
            weights, penalty = weights * curvature, _LOGISTIC * self.penalty
        return fit_leaving_out(features, targets, weights, penalty, asked)

    def _gains(self, pool: Design, errors: Array, weights: Array) -> Array:
        """How far each feature, by itself, would lower the penalised squared errors."""
        right = (weights[:, None] * np.c_[np.ones(len(errors)), errors]).astype(np.float32)
        sums, squares = np.zeros((right.shape[1], pool.width)), np.zeros(pool.width)
        for rows, block in pool.blocks():
            sums += right[rows].T @ block
            squares += right[rows, 0] @ np.square(block)
        spread = np.maximum(squares - sums[0] ** 2 / weights.sum(), 0)
        alpha = self.penalty * self.size * spread.mean() / weights.sum()
        return np.sum(sums[1:] ** 2, axis=0) / (spread + alpha + 1e-9)
