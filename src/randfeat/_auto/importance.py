"""The first step of `features="auto"`: a weight for each input column, by its importance.

The importance is how much a small model's output moves when the column is shuffled. Later steps
draw more of their features on the columns of high weight.
"""

from functools import partial

import numpy as np

from randfeat._auto import draws
from randfeat._auto.candidates import TUNING_FEATURES, Candidate, sample_rows
from randfeat._auto.validation import Validation
from randfeat._core.backend import Array
from randfeat._core.design import row_blocks
from randfeat._progress import listening
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.splits import FOLDS

#: The small model is fitted this many times, each time with the last weights. It bounds the time.
_ROUNDS = 3
#: Shuffling a column makes rows unlike any real one, where a model with a lower penalty is erratic.
_LEAST_PENALTY = 0.1


def column_weights(validation: Validation, size: int) -> Array:
    """Return a weight for each input column: its permutation importance in a small ReLU model.

    `validation` holds the training data, and `size` limits the model's number of features. With few
    rows per column, the importances are used only if they improve predictions on held-out folds.
    Otherwise the columns get about equal weights.
    """
    rng, sample = stream(validation.seed, "column weights"), validation.ranked(validation.sample)
    x = sample_rows(rng, sample.rows)[:1000]
    # These weights are 1, except that a constant or rarely set column gets less.
    equal = np.sqrt(x.std(axis=0) / draws.spreads(x)) + 1e-6
    few, size = partial(draws.few_columns, sizes=(1, 2, 3)), min(size, TUNING_FEATURES)
    small = validation.tuned(Candidate("first fit", "relu", few, equal, size, ranked=True))
    small = small._replace(penalty=max(small.penalty, _LEAST_PENALTY))
    with listening(None):
        if validation.problem.has_few_rows_per_column and not _weights_help(rng, small, sample, x):
            return equal
        return _importance(rng, small, sample, x)


def _importance(rng: np.random.Generator, small: Candidate, sample: Problem, x: Array) -> Array:
    """Return how far shuffling each column of `x` moves the output of a model fitted to `sample`.

    `small` is the recipe for that model, and `x` has some input rows of the sample. The model is
    fitted several times, with features drawn according to the previous importances. The result has
    a mean of about 1, and is at least 0.05 so that no column is ruled out.
    """
    weights, shifts = small.columns, rng.permutation(x) - x
    if sample.has_few_rows_per_column and len(weights) > small.size:
        # A draw would miss most columns, so first favour those correlated with the targets.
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
    """Return whether weighting columns by importance lowers a model's cross-validated error.

    `small` is the recipe for the model, `sample` is the data, and `x` has the input rows that are
    shuffled to measure importance. The weights are learnt without the fold on which they are
    judged. With few rows per column, some columns match the targets by chance, and leave-one-out
    validation afterwards would not reveal that, since the weights have seen the left-out rows.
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
