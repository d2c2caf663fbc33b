"""The four kinds of model that `features="auto"` blends: linear, boxes, Fourier and regions.

Each function in `MEMBERS` returns a tuned `Candidate`, the recipe for a model of its kind. The
module `stacking` then fits the candidates and weighs them.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from randfeat._auto import draws
from randfeat._auto.bandwidths import local_metric
from randfeat._auto.boxes import Boxes
from randfeat._auto.candidates import Candidate, sample_rows
from randfeat._auto.regions import Partition
from randfeat._auto.resampling import ResampledBoxes
from randfeat._auto.validation import TUNING_ROWS, Validation
from randfeat._core.backend import Array
from randfeat._seeds import stream
from randfeat._validation import search

#: Round numbers that bound the regional models over all their draws: the bytes that they store, and
#: the time to fit them, counted as rows × features².
REGION_BYTES, REGION_WORK = 160 * 10**6, 1.6e12
#: At most this many regional models are averaged, to bound the time to fit and to predict.
_MOST_DRAWS = 8


class TuningInputs(NamedTuple):
    """The data and settings from which each kind of model in `features="auto"` is tuned."""

    validation: Validation
    #: N, the number of features in one draw.
    size: int
    #: The importance of each input column.
    column_weights: Array
    #: Maps the name of each scaling to try to the factor by which it multiplies each column.
    scalings: dict[str, Array]


def linear(given: TuningInputs) -> Candidate:
    """Return the tuned settings of the ensemble's linear model, a ridge fit on the input columns.

    `given` holds the training data and the columns' importances. At most 2 · `given.size` columns
    are used, the most important ones.
    """
    size = min(2 * given.size, len(given.column_weights))
    plain = Candidate("linear", "linear", draws.plain_columns, given.column_weights, size)
    return given.validation.tuned(plain)


def boxes(given: TuningInputs) -> Candidate:
    """Tune a model on box features, which are soft versions of rules such as "x₁ > 2 and x₄ < 0".

    The model uses the logistic loss if there are two classes, and otherwise the squared loss.
    """
    problem = given.validation.problem
    binary = bool(problem.strata.any()) and problem.targets.shape[1] == 1
    arguments = "boxes", "box", Boxes.draw, given.column_weights, given.size
    return given.validation.tuned(ResampledBoxes(*arguments, ranked=True, logistic=binary))


def fourier(given: TuningInputs) -> Candidate:
    """Return the tuned settings of the ensemble's model on random Fourier features.

    Each feature is a cosine of a few input columns. Five scales of frequency are validated on the
    training data in `given`, and the best is kept.
    """

    def at(frequency: float) -> Candidate:
        # The columns' weights come from a model that is too smooth to see a fast oscillation, so
        # at high frequencies they are evened out.
        weights = given.column_weights ** (1 if frequency <= 4 else 0.5)
        draw = partial(draws.cosines, frequency=frequency)
        return Candidate(f"Fourier, frequency {frequency:g}", "fourier", draw, weights, given.size)

    return given.validation.tuned(*map(at, (1.5, 4, 16, 64, 256)))


def regions(given: TuningInputs) -> Candidate:
    """Tune a model that cuts the input space into regions and fits ReLU features in each.

    The steps choose how the features are drawn, a scale for each column, the numbers of features
    and of regions, the number of random partitions to average, and the ridge penalty.
    """
    validation, rng = given.validation, stream(given.validation.seed, "regions")
    spreads = draws.spreads(sample_rows(rng, validation.ranked(validation.sample).rows))
    metric = given.column_weights / spreads
    best = validation.tuned(
        Candidate("regions", "relu", draws.all_columns, metric, given.size, ranked=True),
        *(
            Candidate(f"regions, between rows, {name}", "relu", draws.between_rows, s, given.size)
            for name, s in given.scalings.items()
        ),
    )
    problem = validation.ranked(validation.problem, best.ranked)
    if best.ranked and not problem.has_few_rows_per_column:
        best = best._replace(columns=local_metric(rng, problem, metric))

    # The more directions the rows vary in, the more rows and features a region gets. That number
    # of directions is the participation ratio (Σλ)² / Σλ² of the covariance's eigenvalues λ.
    x = sample_rows(rng, problem.rows)[:500] * best.columns
    gram = (x - x.mean(axis=0)) @ (x - x.mean(axis=0)).T
    directions = np.trace(gram) ** 2 / (np.sum(gram**2) or 1)
    (n, outputs), width = problem.targets.shape, len(metric)
    size = np.clip(64 * directions, given.size / 4, 2 * given.size)
    size = max(1, int(min(size, n / 2, np.sqrt(REGION_WORK / n))))
    region_bytes = 4 * (size * (outputs + 1) + width)
    # Halve the regions until one has at most 2 rows per feature (or 64 rows), memory permitting.
    wanted_depth = ((n - 1) // max(2 * size, 64)).bit_length()
    storable_depth = max(1, REGION_BYTES // region_bytes).bit_length() - 1
    best = best._replace(size=size, depth=min(wanted_depth, storable_depth))

    # Average over as many random partitions as the limits on memory and time allow.
    n_regions = 2**best.depth
    storable_draws = REGION_BYTES // (n_regions * region_bytes + 4 * width * size)
    affordable_draws = int(REGION_WORK / (n * size**2))
    count = max(1, min(_MOST_DRAWS, 2 * n_regions, affordable_draws, storable_draws))
    return _with_local_penalty(validation, best)._replace(draws=count)


def _with_local_penalty(validation: Validation, candidate: Candidate) -> Candidate:
    """Return `candidate`, a model with one ridge fit per region, with its penalty tuned again.

    To save time only a few regions are fitted. The penalty starts high and is lowered for as long
    as their validation score improves. A penalty that the user gave is left as it is.
    """
    rng, problem = stream(validation.seed, "few regions"), validation.problem
    rows = validation.ranked(problem, candidate.ranked).rows
    parts = Partition.of(rng, rows, candidate.columns, candidate.depth).regions(rows)
    depth = min(candidate.depth, (TUNING_ROWS * len(parts) // len(problem) // 2).bit_length())
    chosen = rng.permutation(len(parts))[: 2**depth]
    few = problem[np.sort(np.concatenate([parts[i] for i in chosen]))]
    if validation.penalty is not None or not few.can_validate:
        return candidate
    held, penalties = validation.held_out(few)[0], 16 * 0.2 ** np.arange(9)

    def score(penalty: float) -> float:
        trial = candidate._replace(penalty=float(penalty), depth=depth)
        found = held.score(validation.fit(trial, few).predictions)
        validation.record("regions", trial, found)
        return found

    penalty = penalties[search.best(search.walk(penalties, score))]
    # An average of many draws has less variance than one, and so needs less of a penalty.
    return candidate._replace(penalty=float(penalty / 2))


MEMBERS: dict[str, Callable[[TuningInputs], Candidate]] = {
    "linear": linear,
    "boxes": boxes,
    "Fourier": fourier,
    "regions": regions,
}
