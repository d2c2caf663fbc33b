"""The members of the blend. Each is a function that proposes a tuned candidate."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from randfeat._auto import draws
from randfeat._auto.bandwidths import local_metric
from randfeat._auto.boxes import Boxes
from randfeat._auto.candidates import Candidate, some_rows
from randfeat._auto.regions import Partition
from randfeat._auto.resampling import ResampledBoxes
from randfeat._auto.validation import TUNING_ROWS, Validation
from randfeat._core.backend import Array
from randfeat._seeds import stream
from randfeat._validation import search

#: The draws of regions may take so many bytes, and so many rows × features², in all.
REGION_BYTES, REGION_WORK = 160 * 10**6, 1.6e12
_MOST_DRAWS = 8


class Given(NamedTuple):
    """What all members start from."""

    validation: Validation
    #: N, the features in a draw.
    size: int
    column_weights: Array
    #: For each scaling to try, the factors of the columns that give it.
    scalings: dict[str, Array]


def linear(given: Given) -> Candidate:
    """The columns themselves, or the 2N of most weight."""
    size = min(2 * given.size, len(given.column_weights))
    plain = Candidate("linear", "linear", draws.plain_columns, given.column_weights, size)
    return given.validation.tuned(plain)


def boxes(given: Given) -> Candidate:
    """Soft thresholds and rules, under the logistic loss if there are two classes."""
    problem = given.validation.problem
    binary = bool(problem.strata.any()) and problem.targets.shape[1] == 1
    arguments = "boxes", "box", Boxes.draw, given.column_weights, given.size
    return given.validation.tuned(ResampledBoxes(*arguments, ranked=True, logistic=binary))


def fourier(given: Given) -> Candidate:
    """Cosines of a few columns, at the best of five frequencies."""

    def at(frequency: float) -> Candidate:
        # The model behind the weights is too smooth to see a fast cycle, so they count for less.
        weights = given.column_weights ** (1 if frequency <= 4 else 0.5)
        draw = partial(draws.cosines, frequency=frequency)
        return Candidate(f"Fourier, frequency {frequency:g}", "fourier", draw, weights, given.size)

    return given.validation.tuned(*map(at, (1.5, 4, 16, 64, 256)))


def regions(given: Given) -> Candidate:
    """ReLUs of all columns, with a model in each region, averaged over several partitions."""
    validation, rng = given.validation, stream(given.validation.seed, "regions")
    spreads = draws.spreads(some_rows(rng, validation.ranked(validation.sample).rows))
    metric = given.column_weights / spreads
    best = validation.tuned(
        Candidate("regions", "relu", draws.all_columns, metric, given.size, ranked=True),
        *(
            Candidate(f"regions, between rows, {name}", "relu", draws.between_rows, s, given.size)
            for name, s in given.scalings.items()
        ),
    )
    problem = validation.ranked(validation.problem, best.ranked)
    if best.ranked and not problem.is_short:
        best = best._replace(columns=local_metric(rng, problem, metric))

    # The more directions the rows vary in, the more rows and features a region gets.
    x = some_rows(rng, problem.rows)[:500] * best.columns
    gram = (x - x.mean(axis=0)) @ (x - x.mean(axis=0)).T
    directions = np.trace(gram) ** 2 / (np.sum(gram**2) or 1)
    (n, outputs), width = problem.targets.shape, len(metric)
    size = np.clip(64 * directions, given.size / 4, 2 * given.size)
    size = max(1, int(min(size, n / 2, np.sqrt(REGION_WORK / n))))
    region_bytes = 4 * (size * (outputs + 1) + width)
    wanted, storable = (n - 1) // max(2 * size, 64), max(1, REGION_BYTES // region_bytes)
    best = best._replace(size=size, depth=min(wanted.bit_length(), storable.bit_length() - 1))
    storable = REGION_BYTES // (2**best.depth * region_bytes + 4 * width * size)
    count = max(1, min(_MOST_DRAWS, 2 * 2**best.depth, int(REGION_WORK / (n * size**2)), storable))
    return _with_local_penalty(validation, best)._replace(draws=count)


def _with_local_penalty(validation: Validation, candidate: Candidate) -> Candidate:
    """The penalty is lowered for as long as that helps in a few of the regions."""
    rng, problem = stream(validation.seed, "few regions"), validation.problem
    rows = validation.ranked(problem, candidate.ranked).rows
    parts = Partition.of(rng, rows, candidate.columns, candidate.depth).regions(rows)
    depth = min(candidate.depth, (TUNING_ROWS * len(parts) // len(problem) // 2).bit_length())
    few = problem[
        np.sort(np.concatenate([parts[i] for i in rng.permutation(len(parts))[: 2**depth]]))
    ]
    if validation.penalty is not None or not few.can_validate:
        return candidate
    held, penalties = validation.held_out(few)[0], 16 * 0.2 ** np.arange(9)

    def score(penalty: float) -> float:
        trial = candidate._replace(penalty=float(penalty), depth=depth)
        found = held.score(validation.fit(trial, few).predictions)
        validation.record("regions", trial, found)
        return found

    # An average of many draws has less variance than one, and so needs less of a penalty.
    return candidate._replace(
        penalty=float(penalties[search.best(search.walk(penalties, score))] / 2)
    )


MEMBERS: dict[str, Callable[[Given], Candidate]] = {
    "linear": linear,
    "boxes": boxes,
    "Fourier": fourier,
    "regions": regions,
}
