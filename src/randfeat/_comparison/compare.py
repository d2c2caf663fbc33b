"""`compare_features`: every method at every size on every split."""

import itertools
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from numbers import Integral, Real
from typing import Any, Literal

import joblib
import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar

from randfeat._comparison.differences import paired
from randfeat._comparison.inputs import as_sample
from randfeat._comparison.methods import Method, as_method
from randfeat._comparison.repeats import Outcome, run_repeat
from randfeat._comparison.result import SCORES, Comparison, edge_notes
from randfeat._comparison.samples import Resampling, Sample
from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._progress import listening, report
from randfeat._validation.extremes import (
    ExtremeValueWarning,
    named_cells,
    standing_apart,
)


def compare_features(
    methods: Mapping[str, Any] | Sequence[str],
    X: Any,
    y: Any,
    *,
    n_components: int | Sequence[int] = 100,
    repeats: int = 10,
    against: str | None = None,
    task: Literal["classification", "regression"] | None = None,
    groups: Any = None,
    times: Any = None,
    test_size: float = 0.2,
    max_rows: int | None = None,
    standardize: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
    random_state: Any = None,
) -> Comparison:
    """Compare feature maps, each tuned and solved by ridge regression, over repeated splits.

    Every repeat has its own split, draw and tuning, and all methods get the same splits. The
    intervals of their differences are paired, and hold together at 95%.

    Parameters
    ----------
    methods : dict, or list of built-in names
        Name → a built-in family's name, "nystroem", a `FeatureFamily`, or a scikit-learn
        transformer. Any may come in a pair with a grid of its parameters, as `GridSearchCV` takes
        it. Without one, all but a transformer get 9 values of `gamma` that suit the data. A
        transformer gets the size and a fresh seed as `n_components` and `random_state`.
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    n_components : int or list of int, default=100
        The numbers of features at which to compare.
    repeats : int, default=10
        Fix it beforehand: to add repeats until a difference shows would void the intervals.
    against : str, default=None
        The method whose score is taken from each other's. By default it is the first.
    task : "classification" or "regression", default=None
        The score is accuracy or R². By default y holds classes if it is text, has two values, or
        has at most 20 that are whole numbers.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group are never parted, in the split or in the tuning. Without groups or
        times, a row and its copies are not.
    times : array-like of shape (n_samples,), default=None
        Numbers or dates. The repeats then test on successive blocks of the later rows, and train
        on the rows before. The intervals are approximate.
    test_size : float, default=0.2
        The share of a repeat's rows, or of the groups, that is held out.
    max_rows : int, default=None
        The most rows that one repeat uses. If there are `repeats` times as many, the repeats share
        none, which narrows the intervals.
    standardize : bool, default=True
        Whether the columns are first clipped and scaled by the training rows, as the estimators'
        `scaling="columns"` does it.
    n_jobs : int, default=None
        The number of processes, as in scikit-learn.
    progress : bool, default=None
        Whether to show a progress bar. By default a terminal and a notebook get one.
    random_state : int, RandomState or None, default=None
        Fixes the splits and the draws.

    Returns
    -------
    Comparison
        It has the tables `scores` and `differences`, `metric`, `notes`, and `plot()`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from randfeat import compare_features
    >>> X, y = make_moons(300, noise=0.2, random_state=0)
    >>> result = compare_features(["relu", "fourier"], X, y, n_components=20, random_state=0)
    >>> list(result.differences)
    ['method', 'against', 'n_components', 'difference', 'low', 'high', 'detectable']
    """
    sizes = sorted(set(np.ravel(np.array(n_components, dtype=object))))
    for size in sizes or [None]:
        check_scalar(size, "n_components", Integral, min_val=1)
    check_scalar(repeats, "repeats", Integral, min_val=2)
    check_scalar(test_size, "test_size", Real, min_val=0, max_val=1, include_boundaries="neither")
    if max_rows is not None:
        check_scalar(max_rows, "max_rows", Integral, min_val=1)
    if task not in (None, "classification", "regression"):
        raise InputError(f"task must be 'classification' or 'regression', not {task!r}.")
    named = _named(methods)
    against = next(iter(named)) if against is None else against
    if against not in named:
        raise InputError(f"against must be one of {', '.join(named)}, not {against!r}.")

    data = as_sample(X, y, groups, times, task)
    seed = int(check_random_state(random_state).randint(2**32, dtype=np.int64))
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    scaling = "columns" if standardize else None
    on_extremes = _on_extreme_cells(data, getattr(X, "columns", None), scaling)
    data, on_targets = data.without_wild_targets()
    on_extremes += on_targets
    with listening(_draw_bar) if progress else nullcontext():
        result, advice = compare(
            [as_method(name, given) for name, given in named.items()],
            data,
            [int(size) for size in sizes],
            [(name, against) for name in named if name != against],
            Resampling(repeats, seed, test_size, max_rows, scaling),
            n_jobs,
        )
    result.notes.extend(on_extremes)
    for sentence in on_extremes:
        warnings.warn(sentence, ExtremeValueWarning, stacklevel=2)
    for sentence in advice:
        warnings.warn(sentence, stacklevel=2)
    return result


def compare(
    methods: Sequence[Method],
    data: Sample,
    sizes: Sequence[int],
    pairs: Sequence[tuple[str, str]],
    resampling: Resampling,
    n_jobs: int | None = None,
) -> tuple[Comparison, list[str]]:
    """The comparison of those pairs, and those of its notes that advise a wider grid."""
    data = data.with_copies_found()
    splits, overlap = resampling.splits(data)
    n_rows, widest = max(len(split.train) for split in splits), max(sizes)
    needed = 8 * widest * (5 * n_rows + 4 * min(n_rows, widest) + 2 * data.x.shape[1])
    what = f"Comparing {widest:,} features on {n_rows:,} training rows"
    require_memory(needed * joblib.effective_n_jobs(n_jobs), what, "use fewer features or rows")

    def tasks() -> Iterator[Any]:
        # Every method comes early, so that one that fails does so at once.
        for repeat, split in enumerate(splits):
            train, test = data.parts(split, resampling.scaling)
            for size, method in itertools.product(sizes, methods):
                yield joblib.delayed(run_repeat)(method, size, repeat, train, test, resampling.seed)

    done: list[Outcome] = []
    total = len(splits) * len(sizes) * len(methods)
    report("Comparing", 0, total)
    for outcome in joblib.Parallel(n_jobs, return_as="generator")(tasks()):
        done.append(outcome)
        report("Comparing", len(done), total)
    names = [method.name for method in methods]
    outcomes = pd.DataFrame(sorted(done, key=lambda row: (names.index(row.method), *row[1:3])))

    step = np.mean([1 / len(split.test) for split in splits]) if data.n_classes else 0
    n_groups = len(np.unique(data.units))
    scores = outcomes.assign(overlap=overlap, step=step)
    gaps = paired(scores, pairs, ["n_components"], n_groups)
    on_edges = [n for name in names for n in edge_notes(outcomes[outcomes["method"] == name], name)]
    notes = [sentence for sentence, _ in on_edges] + _on_effort(methods, data)
    notes += _on_splits(data, outcomes)
    result = Comparison(outcomes[SCORES], gaps, "accuracy" if data.n_classes else "R²", notes)
    return result, [sentence for sentence, widen in on_edges if widen]


def _named(methods: Any) -> dict[str, Any]:
    if isinstance(methods, list | tuple) and all(isinstance(name, str) for name in methods):
        methods = {name: name for name in methods}
    if not (methods and isinstance(methods, Mapping) and all(isinstance(n, str) for n in methods)):
        raise InputError("methods must map names to methods, as in {'mine': MyFamily()}.")
    return dict(methods)


def _on_extreme_cells(data: Sample, names: Any, scaling: str | None) -> list[str]:
    rows, columns = standing_apart(data.problem.rows).find(data.x)
    if not len(rows):
        return []
    cells = named_cells(data.x, rows, columns, range(data.x.shape[1]) if names is None else names)
    fate = (
        "A repeat clips them if that helps, and scores no row of a kind that its training lacks."
        if scaling
        else "They are used as they are."
    )
    return [f"X has extreme values: {cells}. {fate}"]


def _on_splits(data: Sample, outcomes: pd.DataFrame) -> list[str]:
    notes, repeats = [], outcomes.groupby("repeat")["score"].count()
    if data.in_time:
        notes.append(
            f"The repeats test on {len(repeats)} successive blocks of time. Those are not "
            "independent, so the intervals are approximate."
        )
    if data.groups is None and (count := len(data) - len(np.unique(data.units))):
        notes.append(f"Rows that equal another ({count:,}) are held out only with it.")
    if count := int((repeats == 0).sum()):
        notes.append(
            f"R² is undefined in {count} of {len(repeats)} repeats, whose test targets are all "
            "equal. The means and the differences leave those out."
        )
    return notes


def _on_effort(methods: Sequence[Method], data: Sample) -> list[str]:
    counts = {method.name: len(method.candidates(data.x[:2])) for method in methods}
    if len(set(counts.values())) == 1:
        return []
    listed = ", ".join(f"{name} {count}" for name, count in counts.items())
    return [f"The grids differ in their number of settings: {listed}."]


def _draw_bar(stage: str, done: int, total: int | None) -> None:
    """One line that rewrites itself, which terminals and notebooks both understand."""
    line = f"{stage} [{'#' * (30 * done // (total or 1)):30}] {done}/{total}"
    print(f"\r{' ' * len(line)}\r" if done == total else f"\r{line}", end="", file=sys.stderr)
    sys.stderr.flush()
