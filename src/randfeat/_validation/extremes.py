"""What a small model says of extreme values: which inputs to clip, and which targets to leave out.

The model is ridge regression on ReLU features, in NumPy, and is judged on rows that it leaves out.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.families import FAMILIES
from randfeat._core.features import feature_map
from randfeat._core.inference import feature_blocks
from randfeat._seeds import stream
from randfeat._solvers.ridge import RidgePath
from randfeat._validation.copies import row_hashes
from randfeat._validation.fences import Fences, Range, columns_of
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns
from randfeat._validation.search import Validated, alpha_grid, best, standard_error, validate_ridge

#: The model has so many features. It sees up to so many ordinary rows, and so many extreme ones.
_FEATURES, _ORDINARY_ROWS, _EXTREME_ROWS = 200, 2000, 500
#: Columns are tried singly, or if there are more than this, in so many groups.
_TRIALS = 6
#: Beside a value this many spreads away, float32 would lose a standardised column's other values.
_HOPELESS = 1e5


class ExtremeValueWarning(UserWarning):
    """Some cells lie far from the rest of their column."""


def input_fences(problem: Problem) -> Fences:
    """The fences of every column: a smooth clip where validation favours it, and else wide ones."""
    smooth = smooth_clips(problem)
    return Fences.of(
        smooth.get(j) or Range.plain(v) for j, v in enumerate(columns_of(problem.rows))
    )


def smooth_clips(problem: Problem, among: Iterable[int] | None = None) -> dict[int, Range]:
    """The columns that are to be clipped smoothly, among those that have extreme values.

    All start clipped. Then each is tried as it is, and stays so unless that costs more than a
    standard error. So a tail or a group of large values that carries the target is kept.
    """
    clips, plain_spreads = {}, {}
    offered = set(range(problem.rows.width) if among is None else among)
    for j, values in enumerate(columns_of(problem.rows)):
        if j in offered and (clip := Range.smooth(values)):
            clips[j] = clip
            if np.abs(values - clip.median).max() < _HOPELESS * clip.spread:
                # A mostly zero column comes without most of its zeros.
                padded = np.pad(values, (0, len(problem) - len(values)))
                plain_spreads[j] = padded.std()
    if not (plain_spreads and problem.can_validate):
        return {j: clip for j, clip in clips.items() if j not in plain_spreads}
    extreme = Fences.of_some(clips, problem.rows.width).find(problem.rows.x)[0]
    sample = _sample(problem, np.isin(problem.rows.index, extreme)).without_copies()
    if not sample.can_validate:
        sample = problem

    def validated(clipped: Mapping[int, Range]) -> Validated:
        spreads = {j: spread for j, spread in plain_spreads.items() if j not in clipped}
        return validate_ridge(_features(sample, clipped, spreads), sample)

    chosen = validated(clips)
    for group in np.array_split(list(plain_spreads), min(len(plain_spreads), _TRIALS)):
        fewer = {j: clip for j, clip in clips.items() if j not in group}
        if (rival := validated(fewer)).score >= chosen.score - standard_error(chosen.errors):
            clips, chosen = fewer, rival
    return clips


def standing_apart(rows: Rows) -> Fences:
    """Fences beyond which lie the cells that stand apart from the rest of their column."""
    return Fences.of(map(Range.of, columns_of(rows)))


def wild_targets(problem: Problem, x: Any, targets: Array) -> tuple[Array, Array]:
    """Which targets (rows, outputs) stand apart unexplained, and which of those are to be left out.

    `problem` holds the rows of `x` and `targets`, perhaps sorted and merged. Only a few are left
    out, as in reweighted least squares: more are a trait of the data, and count towards its mean.
    """
    fences = standing_apart(Rows.of(problem.targets))
    wild, left_out = np.zeros((2, *targets.shape), bool)
    if len(fences.find(problem.targets)[0]):
        problem = problem.without_copies()
    sides = 1 * (problem.targets > fences.upper) - (problem.targets < fences.lower)
    for j in np.flatnonzero(sides.any(axis=0)):
        side = sides[:, j]
        found = _unexplained(replace(problem, targets=1.0 * side[:, None], groups=None))
        beyond = np.flatnonzero(fences.is_beyond(targets[:, j], int(j)))
        if len(found):
            wild[beyond, j] = np.isin(row_hashes(x[beyond]), row_hashes(problem.rows.x[found]))
        # A row of k times the median weight counts as k rows. A code may fill a few more.
        n_rows = problem.weights[side != 0].sum() / np.median(problem.weights)
        n_values = len(np.unique(problem.targets[side != 0, j]))
        are_few = n_values <= max(5, len(problem) / 1000) and n_rows <= max(5, len(problem) / 100)
        left_out[:, j] = wild[:, j] & are_few
    return wild, left_out


def named_cells(x: Any, rows: Array, columns: Array, names: Sequence[str | int]) -> str:
    """The first few of those cells, as in "999 in row 8 of column 'age' and 3 more"."""
    first = zip(rows[:5], columns[:5], strict=True)
    cells = ", ".join(f"{x[i, j]:g} in row {i} of column {names[j]!r}" for i, j in first)
    return cells + f" and {len(rows) - 5:,} more" * (len(rows) > 5)


def on_wild_targets(targets: Array, wild: Array, left_out: Array) -> list[str]:
    """What a user is told of `wild_targets`."""
    fates = {
        "so their rows are left out.": left_out,
        "but they are too many to leave out: correct them if they are codes or slips.": (
            wild & ~left_out
        ),
    }
    sentences = []
    for fate, cells in fates.items():
        rows, columns = np.nonzero(cells)
        if len(rows):
            named = named_cells(targets, rows, columns, range(cells.shape[1]))
            sentences.append(
                f"y has extreme values: {named}. The inputs do not explain them, {fate}"
            )
    return sentences


def _unexplained(problem: Problem) -> Array:
    """The rows of `problem.rows.x` whose target, ±1 beyond a fence and else 0, the others miss.

    They must predict a fifth of it. So large targets are explained if their rows are alike.
    """
    sample = _sample(problem, problem.targets[:, 0] != 0).without_copies()
    ranges = map(Range.smooth, columns_of(sample.rows))
    features = _features(sample, {j: clip for j, clip in enumerate(ranges) if clip}, {})
    path = RidgePath(features, sample.targets, np.ones(len(sample)))
    residuals = path.residuals(alpha_grid(path.trace))[..., 0]
    missed = (
        residuals[best(-np.sum(residuals**2, axis=1))]
        / (sample.targets - sample.targets.mean())[:, 0]
    )
    return sample.rows.index[(sample.targets[:, 0] != 0) & (missed > 0.8)]


def _sample(problem: Problem, is_extreme: Array) -> Problem:
    """Some rows of each kind, weighted so as to stand for all."""
    rng, factors = stream(0, "extreme values"), np.zeros(len(problem))
    for kind, most in ((is_extreme, _EXTREME_ROWS), (~is_extreme, _ORDINARY_ROWS)):
        taken = rng.permutation(np.flatnonzero(kind))[:most]
        factors[taken] = kind.sum() / max(1, len(taken))
    index = np.flatnonzero(factors)
    return replace(problem[index], weights=(problem.weights * factors)[index])


def _features(sample: Problem, clips: Mapping[int, Range], spreads: Mapping[int, float]) -> Array:
    """ReLUs that bend at random rows. A column with an entry in `spreads` is scaled by that."""
    width = sample.rows.width
    rows = Rows.of(Fences.of_some(clips, width).clip(sample.rows.x[sample.rows.index]))
    centre, spread = Columns.of(rows, sample.weights).scaler("columns")
    spread[list(spreads)] = list(spreads.values())
    rows, rng = replace(rows, centre=centre, spread=spread), stream(0, "small model")
    weights = rng.standard_normal((width, _FEATURES)) / np.sqrt(width)
    bends = rows[rng.integers(len(rows), size=_FEATURES)].dense(np.float64)
    relus = feature_map(FAMILIES["relu"], weights, -np.einsum("ij,ji->i", bends, weights))
    return np.vstack([block for _, block in feature_blocks(relus, rows)], dtype=np.float64)
