"""Tuning and fitting the candidates of `features="auto"`, with held-out predictions for each.

All candidates are validated on the same rows, so that `stacking` can weigh one against another.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from randfeat._auto.candidates import Candidate, sample_rows
from randfeat._auto.model import Member, bounded
from randfeat._auto.ranks import Ranks
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, block_height
from randfeat._progress import listening, report
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.search import best
from randfeat._validation.splits import FOLDS

#: About how many rows are used to tune a candidate, and to validate a fitted member. These round
#: numbers bound the time.
TUNING_ROWS, VALIDATION_ROWS = 3000, 6000
#: With groups or times, each held-out fold costs another fit. So only as many folds are used as it
#: takes to hold out about this many rows.
_ENOUGH_ROWS = 1000
#: Inputs with up to this many values (256 MiB in float32) are scaled and rank-transformed once and
#: kept in memory. Larger inputs are transformed again at every pass.
KEPT_ENTRIES = 2**26


class Fitted(NamedTuple):
    """The result of fitting the model settings `candidate` on several random draws of features.

    `members` has one fitted model for each draw. `predictions` is the mean of their held-out
    predictions for the validation rows.
    """

    candidate: Candidate
    members: list[Member]
    predictions: Array


class Validation:
    """Holds the training data of `features="auto"`, and tunes and fits candidate models on it.

    Independent rows are validated by leave-one-out, which needs no second fit. Groups and times are
    validated by holding out folds. Every validation score is appended to `log`.
    """

    def __init__(self, problem: Problem, seed: int, penalty: float | None = None) -> None:
        """Prepare the training data. A given ridge `penalty` is used in place of tuned ones."""
        self.seed, self.penalty = seed, penalty
        self.ranks = Ranks.of(sample_rows(stream(seed, "ranks"), problem.rows))
        self._ranked = self.ranks.applied_to(problem.rows)
        if len(problem) * problem.rows.width <= KEPT_ENTRIES and not problem.rows.mostly_zero:
            problem, self._ranked = (
                replace(problem, rows=_materialised(problem.rows)),
                _materialised(self._ranked),
            )
        self.problem, self.sample = problem, problem.sample(stream(seed, "tuning"), TUNING_ROWS)
        self.log: list[dict[str, Any]] = []

    def ranked(self, problem: Problem, wanted: bool = True) -> Problem:
        """Return the data `problem` with rank-transformed inputs, or unchanged if not `wanted`.

        The transform averages each value with its rank in its column, scaled to the column's
        variance. `problem` must be a subset of `self.problem`, the training data.
        """
        rows = replace(self._ranked, index=problem.rows.index)
        return replace(problem, rows=rows) if wanted else problem

    def tuned(self, *candidates: Candidate) -> Candidate:
        """Tune each candidate model on a sample of the rows, and return the one with the best R².

        The result has its `penalty` and `score` filled in.
        """
        tuned = []
        for candidate in candidates:
            report("Choosing the features", len(self.log))
            sample = self.ranked(self.sample, candidate.ranked)
            found = candidate.tuned(stream(self.seed, "tuning draw"), sample)
            tuned.append(found if self.penalty is None else found._replace(penalty=self.penalty))
            self.record("features", tuned[-1], found.score)
        return tuned[best([candidate.score for candidate in tuned])]

    def held_out(self, problem: Problem) -> tuple[Problem, list[Problem]]:
        """Return the rows of `problem` on which models are validated, and their folds.

        The rows keep their order. The list of folds is empty if leave-one-out validation is used,
        as it is without groups or times.
        """
        rows = problem.sample(stream(self.seed, "validation rows"), VALIDATION_ROWS)
        if problem.groups is None or not rows.can_validate:
            return rows, []
        n_folds = math.ceil(FOLDS * _ENOUGH_ROWS / len(rows))
        tests = [test for _, test in rows.splits(rows.folds(stream(self.seed, "folds")), n_folds)]
        return rows[np.sort(np.concatenate(tests))], [rows[test] for test in tests]

    def fit(self, candidate: Candidate, problem: Problem) -> Fitted:
        """Fit a model for each of the candidate's random draws, and predict the validation rows.

        `problem` is the training data or a subset of it. The returned models are fitted to all its
        rows, but each validation row is predicted by a fit that left that row out.
        """
        problem = self.ranked(problem, candidate.ranked)
        rows, folds = self.held_out(problem)
        left_out = np.isin(problem.rows.index, [] if folds else rows.rows.index)
        members, total = [], np.zeros(rows.targets.shape)
        for draw in range(candidate.draws):
            report(f"Fitting {candidate.name}", draw, candidate.draws)
            rng = stream(self.seed, candidate.name, draw)
            with listening(None):
                member, predictions = candidate.fit(rng, problem, left_out)
                if folds:
                    predictions = np.empty_like(total)
                for fold in folds:
                    without, _ = candidate.fit(rng, problem.excluding(fold))
                    where = np.isin(rows.rows.index, fold.rows.index)
                    predictions[where] = without.predict(fold.rows)
            members.append(member)
            total += bounded(predictions, classes=problem.strata.any())
        return Fitted(candidate, members, total / candidate.draws)

    def record(self, stage: str, candidate: Candidate, score: float, **more: float) -> None:
        settings = {"candidate": candidate.name, "penalty": candidate.penalty, **more}
        self.log.append({"stage": stage, **settings, "score": float(score)})


def _materialised(rows: Rows) -> Rows:
    """Return a copy of `rows` whose scaled values are computed once and held in a dense array.

    A `Rows` object otherwise scales its values again each time that they are read.
    """
    matrix = Design(
        len(rows), rows.width, lambda part: rows[part].dense(), block_height(rows.width)
    )
    return Rows.of(matrix.whole())
