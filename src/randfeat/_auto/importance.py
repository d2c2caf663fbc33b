"""A weight for each column, by how much a small model relies on it."""

from functools import partial

import numpy as np

from randfeat._auto import draws
from randfeat._auto.candidates import TUNING_FEATURES, Candidate, some_rows
from randfeat._auto.validation import Validation
from randfeat._core.backend import Array
from randfeat._core.design import row_blocks
from randfeat._progress import listening
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.splits import FOLDS

_ROUNDS = 3
#: Shuffling makes rows unlike any real one, at which a model with less of a penalty is erratic.
_LEAST_PENALTY = 0.1


def column_weights(validation: Validation, size: int) -> Array:
    """Permutation importance, unless the table is short and held-out folds speak against it."""
    rng, sample = stream(validation.seed, "column weights"), validation.ranked(validation.sample)
    x = some_rows(rng, sample.rows)[:1000]
    equal = np.sqrt(x.std(axis=0) / draws.spreads(x)) + 1e-6  # but for rare values
    few, size = partial(draws.few_columns, sizes=(1, 2, 3)), min(size, TUNING_FEATURES)
    small = validation.tuned(Candidate("first fit", "relu", few, equal, size, ranked=True))
    small = small._replace(penalty=max(small.penalty, _LEAST_PENALTY))
    with listening(None):
        if validation.problem.is_short and not _weights_help(rng, small, sample, x):
            return equal
        return _importance(rng, small, sample, x)


def _importance(rng: np.random.Generator, small: Candidate, sample: Problem, x: Array) -> Array:
    """How far shuffling each column among the rows x moves the output. Each round draws anew."""
    weights, shifts = small.columns, rng.permutation(x) - x
    if sample.is_short and len(weights) > small.size:
        # A draw would miss most columns, so they are first screened by their correlations.
        y = sample.targets - sample.targets.mean(axis=0)
        products = sum(sample.rows[i].dense().T @ y[i] for i in row_blocks(len(y), len(weights)))
        squares = np.sum(np.square(products), axis=1) / draws.spreads(x) ** 2
        weights = weights * (squares / (squares.mean() or 1) + 0.05)
    for _ in range(_ROUNDS):
        member, _ = small._replace(columns=weights).fit(rng, sample)
        z, moved = x @ member.weights + member.biases, np.zeros(len(weights))
        for j in np.flatnonzero(member.weights.any(axis=1)):
            seen = np.flatnonzero(member.weights[j])
            shifted = z[:, seen] + np.outer(shifts[:, j], member.weights[j, seen])
            change = (shifted.clip(0) - z[:, seen].clip(0)) @ member.coef[0, seen]
            moved[j] = np.linalg.norm(change.astype(np.float64))
        weights = moved / (moved.mean() or 1) + 0.05
    return weights


def _weights_help(rng: np.random.Generator, small: Candidate, sample: Problem, x: Array) -> bool:
    """Whether weights that are learnt without a fold make the small model predict it better.

    With few rows for each column, some columns match the targets by chance. Leaving single rows
    out afterwards does not reveal that, since the weights have seen those rows.
    """
    gain = 0.0
    for fit, test in sample.splits(sample.folds(rng), FOLDS if len(sample) < 1000 else 1):
        known, held = sample[fit], sample[test]
        if not known.can_validate:
            return False
        weighted = small._replace(columns=_importance(rng, small, known, x))
        for sign, candidate in ((1, small), (-1, weighted.tuned(rng, known))):
            errors = held.targets - candidate.fit(rng, known)[0].predict(held.rows)
            gain += sign * held.weights @ np.sum(errors**2, axis=1)
    return gain > 0
