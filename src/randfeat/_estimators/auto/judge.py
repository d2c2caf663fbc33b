"""Honest predictions from a candidate: of rows that its fit has left out."""

import math
from dataclasses import replace

import numpy as np

from randfeat._core.backend import Array
from randfeat._estimators.auto.blend import Member
from randfeat._estimators.auto.candidates import Candidate
from randfeat._estimators.auto.ranks import Ranks
from randfeat._progress import listening
from randfeat._seeds import stream
from randfeat._solvers.problem import FOLDS, Problem

#: A global member is tried on at most about so many rows, and any member is judged on so many.
_TRIAL_ROWS, _JUDGED_ROWS = 16_000, 6000
#: Where folds are held out, they are added until so many rows have been judged.
_ENOUGH_JUDGED = 1000


class Judge:
    """Fits members, and predicts some rows as if the fit had not seen them.

    Rows are left out singly, which takes no second fit. Groups and times are left out by folds.
    """

    def __init__(self, problem: Problem, ranks: Ranks, seed: int) -> None:
        self.problem, self._ranks, self._seed = problem, ranks, seed
        self._trial = problem.sample(stream(seed, "trial rows"), _TRIAL_ROWS)
        #: The judged rows, in the problem's order.
        self.rows = self._trial.sample(stream(seed, "judged rows"), _JUDGED_ROWS)
        folds = self.rows.folds(stream(seed, "folds"))
        n_folds = min(FOLDS, math.ceil(FOLDS * _ENOUGH_JUDGED / len(self.rows)))
        self._tests = [self.rows[test] for _, test in self.rows.splits(folds, n_folds)]
        if problem.groups is not None:
            self.rows = self.rows[np.flatnonzero(folds < len(self._tests))]

    def view(self, candidate: Candidate, problem: Problem) -> Problem:
        """The rows as that candidate sees them."""
        rows = self._ranks.applied_to(problem.rows) if candidate.ranked else problem.rows
        return replace(problem, rows=rows)

    def fit(self, candidate: Candidate, draw: int, problem: Problem) -> tuple[Member, Array]:
        """That draw of the candidate, and any leave-one-out predictions that are needed."""
        judged = np.isin(problem.rows.index, self.rows.rows.index) & (problem.groups is None)
        rng = stream(self._seed, candidate.name, draw)
        with listening(None):
            return candidate.fit(rng, self.view(candidate, problem), judged)

    def attempt(self, candidate: Candidate, draw: int) -> tuple[Member | None, Array]:
        """The member, if this has fitted it to all rows, and its predictions for `rows`."""
        problem = self.problem if candidate.region_rows else self._trial
        member, predictions = None, np.empty(self.rows.targets.shape)
        if problem.groups is None:
            member, predictions = self.fit(candidate, draw, problem)
        else:
            for test in self._tests:
                fitted, _ = self.fit(candidate, draw, problem.apart_from(test))
                where = np.isin(self.rows.rows.index, test.rows.index)
                predictions[where] = fitted.predict(self.view(candidate, test).rows)
        return member if problem is self.problem else None, predictions

    def score(self, predictions: Array) -> float:
        """The R² of predictions for `rows`."""
        return float(
            self.rows.explained(self.rows.targets - predictions, np.arange(len(self.rows)))
        )
