"""Finding outliers, and choosing by validation which input columns to clip.

`ColumnScaler` calls `input_fences` to make that choice, and the module `fences` does the clipping.
Outliers among the targets are only reported to the user: nothing in this package drops, reweights
or clips them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.families import FAMILIES
from randfeat._core.features import feature_map
from randfeat._core.inference import feature_blocks
from randfeat._seeds import stream
from randfeat._validation.fences import Fences, Range, columns_of
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns
from randfeat._validation.search import Validated, standard_error, validate_ridge

#: The size of the model that judges the clipping: its number of features, and the most rows that
#: it sees without and with an outlier. At this size a trial takes a fraction of a second.
_FEATURES, _ORDINARY_ROWS, _OUTLYING_ROWS = 200, 2000, 500
#: Columns are tried one at a time, or in this many groups if there are more, to bound the time.
_TRIALS = 6
#: If a value lies this many robust standard deviations from the median, standardising the column
#: would lose its other values in float32. Such a column is clipped without a trial.
_ALWAYS_CLIPPED = 1e5
#: A message lists this many outliers and counts the rest, so that it stays one line.
_LISTED = 5


class OutlierWarning(UserWarning):
    """Some values lie far from the rest of their column."""


def input_fences(problem: Problem, *, validate: bool) -> Fences:
    """Choose the limits at which outliers are clipped in each input column of the data `problem`.

    A column with values over 10 robust standard deviations from its median has its large values
    squashed smoothly. With `validate`, that is skipped where a small trial model validates as well
    without it, to within one standard error. Any other column gets wide limits, which only new rows
    can reach.
    """
    bounds, clips, deviations = [], {}, {}
    for j, values in enumerate(columns_of(problem.rows)):
        clip = Range.smooth(values)
        bounds.append(Range.plain(values, has_outliers=clip is not None))
        if clip:
            clips[j] = clip
            if np.abs(values - clip.median).max() < _ALWAYS_CLIPPED * clip.spread:
                # `columns_of` leaves out most zeros of a sparse column, so they are put back.
                deviations[j] = np.pad(values, (0, len(problem) - len(values))).std()
    if validate and deviations:
        clips = _helpful_clips(problem, clips, deviations)
    return Fences.of(clips.get(j, wide) for j, wide in enumerate(bounds))


def isolated_outliers(rows: Rows) -> tuple[Array, Array]:
    """Return the row and column numbers, in `rows.x`, of values far from the rest of their column.

    Such an outlier is over ten times as far from the median as the column's other values, as a
    typing error or a code such as 9999 is. The large values of an ordinary long tail do not count.
    """
    found, columns = Fences.of(map(Range.of, columns_of(rows))).find(rows.x)
    is_used = np.isin(found, rows.index)
    return found[is_used], columns[is_used]


def listed_values(x: Any, rows: Array, columns: Array, names: Sequence[str | int] | None) -> str:
    """List the first few values x[rows[i], columns[i]] for a message, and count the rest.

    An example is "999 in row 8 of column 'age' and 3 more". `names` has a name for every column of
    `x`. If it is None, the columns are not mentioned.
    """
    places = [
        f"{x[i, j]:g} in row {i}" + ("" if names is None else f" of column {names[j]!r}")
        for i, j in zip(rows[:_LISTED], columns[:_LISTED], strict=True)
    ]
    more = f" and {len(rows) - _LISTED:,} more" if len(rows) > _LISTED else ""
    return ", ".join(places) + more


def outlying_targets_message(targets: Rows, advice: str) -> str | None:
    """Return a warning that lists the outliers among `targets`, or None if there are none.

    `advice` tells the user how to leave such a row out. It completes the sentence "If they are
    errors, correct them or ...".
    """
    rows, columns = isolated_outliers(targets)
    if not len(rows):
        return None
    names = range(targets.width) if targets.width > 1 else None
    return (
        f"y has outliers, far from all its other values: "
        f"{listed_values(targets.x, rows, columns, names)}. They are used as given, and can "
        f"dominate the squared error. If they are errors, correct them or {advice}."
    )


def _helpful_clips(
    problem: Problem, clips: dict[int, Range], deviations: Mapping[int, float]
) -> dict[int, Range]:
    """Return the subset of `clips`, keyed by column number, that lowers the validation error.

    The judge is a small model: ridge regression on random ReLU features. `deviations` has the
    standard deviation of each column that may stay unclipped. All columns start clipped. Each is
    then tried unclipped, and stays so unless the validation error rises by more than its standard
    error. So large values on which the target depends are kept.
    """
    if not (problem.can_validate and np.ptp(problem.targets, axis=0).any()):
        return {j: clip for j, clip in clips.items() if j not in deviations}
    outlying = Fences.of_some(clips, problem.rows.width).find(problem.rows.x)[0]
    distinct = problem.without_duplicates()
    sample = _sample(distinct, np.isin(distinct.rows.index, outlying))
    if not sample.can_validate:
        sample = problem
    if not sample.strata.any():
        sample = replace(sample, targets=sample.targets / sample.target_units())

    def validated(clipped: Mapping[int, Range]) -> Validated:
        unclipped = {j: deviation for j, deviation in deviations.items() if j not in clipped}
        return validate_ridge(_features(sample, clipped, unclipped), sample)

    chosen = validated(clips)
    for group in np.array_split(list(deviations), min(len(deviations), _TRIALS)):
        fewer = {j: clip for j, clip in clips.items() if j not in group}
        if (rival := validated(fewer)).score >= chosen.score - standard_error(chosen.errors):
            clips, chosen = fewer, rival
    return clips


def _sample(problem: Problem, has_outlier: Array) -> Problem:
    """Subsample the training data for a quick trial of clipping, keeping enough outliers in it.

    `has_outlier` marks the rows that hold an outlier. At most 500 of those and 2,000 of the others
    are drawn. They are reweighted, so that each of the two kinds keeps its share of the weight.
    """
    rng, factors = stream(0, "extreme values"), np.zeros(len(problem))
    for stratum, most in ((has_outlier, _OUTLYING_ROWS), (~has_outlier, _ORDINARY_ROWS)):
        taken = rng.permutation(np.flatnonzero(stratum))[:most]
        factors[taken] = stratum.sum() / max(1, len(taken))
    index = np.flatnonzero(factors)
    return replace(problem[index], weights=(problem.weights * factors)[index])


def _features(
    sample: Problem, clips: Mapping[int, Range], deviations: Mapping[int, float]
) -> Array:
    """Clip and standardise the sample's columns, and return random ReLU features of the result.

    `clips` maps a column's number to its clipping. `deviations` maps an unclipped column's number
    to its standard deviation in the full data, which is used because the sample has more than its
    share of outliers. Each ReLU has its kink at a random row.
    """
    width = sample.rows.width
    rows = Rows.of(Fences.of_some(clips, width).clip(sample.rows.x[sample.rows.index]))
    centre, spread = Columns.of(rows, sample.weights).scaler("columns")
    spread[list(deviations)] = list(deviations.values())
    rows, rng = replace(rows, centre=centre, spread=spread), stream(0, "small model")
    weights = rng.standard_normal((width, _FEATURES)) / np.sqrt(width)
    kinks = rows[rng.integers(len(rows), size=_FEATURES)].dense(np.float64)
    relus = feature_map(FAMILIES["relu"], weights, -np.einsum("ij,ji->i", kinks, weights))
    return np.vstack([block for _, block in feature_blocks(relus, rows)], dtype=np.float64)
