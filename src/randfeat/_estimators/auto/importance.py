"""A weight for each column, by how much a small model relies on it."""

from functools import partial

import numpy as np

from randfeat._core.backend import Array
from randfeat._estimators.auto import draws
from randfeat._estimators.auto.blend import Member
from randfeat._estimators.auto.candidates import Candidate
from randfeat._progress import listening
from randfeat._solvers.problem import FOLDS, Problem

_ROUNDS = 3


def first_fit(x: Array, size: int) -> Candidate:
    """The small model. Its columns' weights come from the rows x alone, and know no target."""
    weights = np.sqrt(x.std(axis=0) / draws.spreads(x)) + 1e-6
    few = partial(draws.few_columns, sizes=(1, 2, 3))
    return Candidate("first fit", "relu", few, weights, True, size)


def column_weights(rng: np.random.Generator, first: Candidate, sample: Problem, x: Array) -> Array:
    """How far shuffling each column among the rows x moves the output. Each round draws anew."""
    weights, shifts = first.columns, rng.permutation(x) - x
    for _ in range(_ROUNDS):
        member = _fitted(rng, first._replace(columns=weights), sample)
        z, moved = x @ member.weights + member.biases, np.zeros(len(weights))
        for j in np.flatnonzero(member.weights.any(axis=1)):
            seen = np.flatnonzero(member.weights[j])
            shifted = z[:, seen] + np.outer(shifts[:, j], member.weights[j, seen])
            change = (shifted.clip(0) - z[:, seen].clip(0)) @ member.coef[0, seen]
            moved[j] = np.linalg.norm(change.astype(np.float64))
        weights = moved / (moved.mean() or 1) + 0.05
    return weights


def weights_help(rng: np.random.Generator, first: Candidate, sample: Problem, x: Array) -> bool:
    """Whether weights that are learnt without a fold make the small model predict it better.

    With few rows for each column, some columns match the targets by chance. Leaving single rows
    out afterwards does not reveal that, since the weights have seen those rows.
    """
    gain = 0.0
    for fit, test in sample.splits(sample.folds(rng), FOLDS):
        known, held = sample[fit], sample[test]
        if not known.can_validate:
            return False
        weighted = first._replace(columns=column_weights(rng, first, known, x))
        for sign, candidate in ((1, first), (-1, weighted.tuned(rng, known)[1])):
            errors = held.targets - _fitted(rng, candidate, known).predict(held.rows)
            gain += sign * held.weights @ np.sum(errors**2, axis=1)
    return gain > 0


def _fitted(rng: np.random.Generator, candidate: Candidate, problem: Problem) -> Member:
    with listening(None):
        return candidate.fit(rng, problem, np.zeros(len(problem), bool))[0]
