"""Boxes that are drawn again near those that a fit relied on.

Resampling by the size of the outer weights, with a random walk, follows Kammonen, Kiessling,
Plecháč, Sandberg and Szepessy (arXiv:2007.10683), who do so with Fourier features.
"""

import numpy as np
from scipy import special

from randfeat._core.backend import Array, tf
from randfeat._core.design import Design
from randfeat._estimators.auto.blend import Member, limits_of
from randfeat._estimators.auto.boxes import Boxes
from randfeat._estimators.auto.candidates import Candidate, some_rows
from randfeat._estimators.auto.regions import Partition
from randfeat._solvers.problem import Problem
from randfeat._solvers.ridge import Linear, fit_leaving_out, kept_if_small

#: A member is the average of so many draws, each of which is resampled without a part of the rows.
_PARTS = 3
#: Boxes are resampled so many times, on about so many rows.
_ROUNDS, _ROWS = 3, 6000
#: In a round this share of the boxes stays. Each free place has so many new boxes to choose from.
_KEPT, _POOL = 0.3, 3
#: Resampled boxes need only this much of random boxes' penalty, under each of the two losses.
_SQUARED, _LOGISTIC = 0.4, 0.1
#: A floor on p(1 − p), which keeps a Newton step from overshooting.
_LEAST_CURVATURE = 0.01
_NOBODY = np.empty(0, np.intp)


class ResampledBoxes(Candidate):
    """A global model on boxes. Its `draw` serves only to tune the penalty."""

    def fit(
        self, rng: np.random.Generator, problem: Problem, judged: Array
    ) -> tuple[Member, Array]:
        """A member, and its leave-one-out predictions for the rows that `judged` marks.

        Each row is predicted by the draw whose boxes were chosen without it.
        """
        parts = rng.permutation(len(problem)) % _PARTS
        left_out = np.empty((judged.sum(), problem.targets.shape[1]))
        drawn, models = [], []
        for part in range(_PARTS):
            others = problem[np.flatnonzero(parts != part)] if len(problem) > 1 else problem
            boxes, scores = self._resample(rng, others.sample(rng, _ROWS), problem)
            features = kept_if_small(self._features(boxes, problem))
            if self.logistic:
                scores = self._step(features, problem, scores)[0].scores(features)
            asked = np.flatnonzero(judged & (parts == part))
            model, left_out[parts[judged] == part] = self._step(features, problem, scores, asked)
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
            np.vstack([model.coef / _PARTS for model in models])[None].astype(np.float32),
            np.mean([model.intercept for model in models], axis=0)[None],
            limits_of(problem.targets)[None],
        )
        return member, special.expit(left_out) if self.logistic else left_out

    def _resample(
        self, rng: np.random.Generator, sample: Problem, problem: Problem
    ) -> tuple[Boxes, Array]:
        """Boxes chosen on the sample, and log-odds of the problem's rows to start a fit from."""
        x, n_kept = some_rows(rng, sample.rows), int(_KEPT * self.size)
        boxes = Boxes.draw(rng, x, self.columns, self.size)
        scores, places = np.zeros(sample.targets.shape), self.size - n_kept
        for _ in range(_ROUNDS):
            fitted, features = boxes, kept_if_small(self._features(boxes, sample))
            model, _ = self._step(features, sample, scores)
            scores = model.scores(features)
            errors = sample.targets - (special.expit(scores) if self.logistic else scores)

            strengths = np.linalg.norm(model.coef, axis=1) + 1e-30
            kept = np.argsort(-strengths, kind="stable")[:n_kept]
            parents = rng.choice(self.size, _POOL * places, p=strengths / strengths.sum())
            pool = boxes.take(parents).varied(rng, x, self.columns)
            gains = self._gains(self._features(pool, sample), errors, sample.weights)
            best = np.argsort(-gains, kind="stable")[:places]
            boxes = Boxes.join(boxes.take(kept), pool.take(best))
        return boxes, model.scores(self._features(fitted, problem)) if self.logistic else scores

    def _features(self, boxes: Boxes, problem: Problem) -> Design:
        return self.features(boxes.inner(problem.rows.width), problem.rows)

    def _step(
        self, features: Design, problem: Problem, scores: Array, asked: Array = _NOBODY
    ) -> tuple[Linear, Array]:
        """A ridge fit, or one Newton step of logistic regression from the log-odds `scores`."""
        targets, weights, penalty = problem.targets, problem.weights, _SQUARED * self.penalty
        if self.logistic:
            chances = special.expit(scores)
            curvature = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
            targets = scores + (targets - chances) / curvature
            weights, penalty = weights * curvature[:, 0], _LOGISTIC * self.penalty
        return fit_leaving_out(features, targets, weights, penalty, asked)

    def _gains(self, pool: Design, errors: Array, weights: Array) -> Array:
        """How far each feature, by itself, would lower the penalised squared errors."""
        right = (weights[:, None] * np.c_[np.ones(len(errors)), errors]).astype(np.float32)
        sums, squares = np.zeros((right.shape[1], pool.width)), np.zeros(pool.width)
        for rows, block in pool.blocks():
            sums += tf.matmul(right[rows].T, block).numpy()
            squares += tf.matmul(right[None, rows, 0], tf.square(block)).numpy()[0]
        spread = np.maximum(squares - sums[0] ** 2 / weights.sum(), 0)
        alpha = self.penalty * self.size * spread.mean() / weights.sum()
        return np.sum(sums[1:] ** 2, axis=0) / (spread + alpha + 1e-9)
