"""The training rows as each member sees them, and predictions of rows that a fit has left out."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from randfeat._auto.candidates import Candidate, some_rows
from randfeat._auto.model import Member, bounded
from randfeat._auto.ranks import Ranks
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, block_height
from randfeat._progress import listening, report
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.search import best
from randfeat._validation.splits import FOLDS

#: Candidates are tuned on about so many rows, and members are validated on so many.
TUNING_ROWS, VALIDATION_ROWS = 3000, 6000
#: Where folds are held out, they are added until they have so many rows.
_ENOUGH_ROWS = 1000
#: Inputs of up to this many entries are scaled and ranked once, and not at every pass.
KEPT_ENTRIES = 2**26


class Fitted(NamedTuple):
    """A candidate's draws, and their mean held-out prediction for the validation rows."""

    candidate: Candidate
    members: list[Member]
    predictions: Array


class Validation:
    """Tunes and fits candidates. Every score is appended to `log`.

    Rows are left out singly, which takes no second fit. Groups and times are left out by folds.
    """

    def __init__(self, problem: Problem, seed: int, penalty: float | None = None) -> None:
        """A given `penalty` replaces the tuned ones."""
        self.seed, self.penalty = seed, penalty
        self.ranks = Ranks.of(some_rows(stream(seed, "ranks"), problem.rows))
        self._ranked = self.ranks.applied_to(problem.rows)
        if len(problem) * problem.rows.width <= KEPT_ENTRIES and not problem.rows.mostly_zero:
            problem, self._ranked = replace(problem, rows=_kept(problem.rows)), _kept(self._ranked)
        self.problem, self.sample = problem, problem.sample(stream(seed, "tuning"), TUNING_ROWS)
        self.log: list[dict[str, Any]] = []

    def ranked(self, problem: Problem, wanted: bool = True) -> Problem:
        """Those of the rows, with their columns moved halfway to their ranks if that is wanted."""
        rows = replace(self._ranked, index=problem.rows.index)
        return replace(problem, rows=rows) if wanted else problem

    def tuned(self, *candidates: Candidate) -> Candidate:
        """The best of them on the tuning rows, with its penalty and its score."""
        tuned = []
        for candidate in candidates:
            report("Choosing the features", len(self.log))
            sample = self.ranked(self.sample, candidate.ranked)
            found = candidate.tuned(stream(self.seed, "tuning draw"), sample)
            tuned.append(found if self.penalty is None else found._replace(penalty=self.penalty))
            self.record("features", tuned[-1], found.score)
        return tuned[best([candidate.score for candidate in tuned])]

    def held_out(self, problem: Problem) -> tuple[Problem, list[Problem]]:
        """The validation rows, in the problem's order, and their folds if they need any."""
        rows = problem.sample(stream(self.seed, "validation rows"), VALIDATION_ROWS)
        if problem.groups is None or not rows.can_validate:
            return rows, []
        n_folds = math.ceil(FOLDS * _ENOUGH_ROWS / len(rows))
        tests = [test for _, test in rows.splits(rows.folds(stream(self.seed, "folds")), n_folds)]
        return rows[np.sort(np.concatenate(tests))], [rows[test] for test in tests]

    def fit(self, candidate: Candidate, problem: Problem) -> Fitted:
        """All its draws, on the training rows or on some of them."""
        problem = self.ranked(problem, candidate.ranked)
        rows, folds = self.held_out(problem)
        left_out = np.isin(problem.rows.index, [] if folds else rows.rows.index)
        members, total = [], np.zeros(rows.targets.shape)
        for draw in range(candidate.draws):
            report(f"Fitting {candidate.name}", draw, candidate.draws)
            rng = stream(self.seed, candidate.name, draw)
            with listening(None):
                member, predictions = candidate.fit(rng, problem, left_out)
                predictions = np.empty_like(total) if folds else predictions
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


def _kept(rows: Rows) -> Rows:
    matrix = Design(
        len(rows), rows.width, lambda part: rows[part].dense(), block_height(rows.width)
    )
    return Rows.of(matrix.whole())
