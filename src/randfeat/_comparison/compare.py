"""`compare_features`, and the function `compare` behind it, which the command line calls too."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral, Real
from typing import Any, Literal

from sklearn.utils import check_scalar

from randfeat._comparison import notes
from randfeat._comparison.differences import Pairs
from randfeat._comparison.fits import measure
from randfeat._comparison.inputs import (
    as_data_sets,
    as_methods,
    as_rows,
    as_scaler,
    as_seed,
    as_sizes,
)
from randfeat._comparison.methods import Method
from randfeat._comparison.resampling import RepeatedSet, Resampling
from randfeat._comparison.result import Comparison
from randfeat._comparison.scoring import Scoring, is_for_regression
from randfeat._datasets.registry import identities
from randfeat._errors import InputError, blamed_on
from randfeat._progress import listening
from randfeat._validation.outliers import OutlierWarning

#: The defaults with `datasets`. They are small, so that several sets take about a minute.
_SIZES, _DRAWS, _TRAIN_ROWS, _TEST_ROWS = (32, 128), 3, 1500, 3000


def compare_features(
    methods: Mapping[str, Any] | Sequence[str],
    X: Any = None,
    y: Any = None,
    *,
    datasets: Sequence[str] | Mapping[str, tuple[Any, Any]] | None = None,
    n_components: int | Sequence[int] | None = None,
    margin: float | Mapping[str, float] | None = None,
    confidence: float = 0.95,
    repeats: int = 10,
    draws: int | None = None,
    against: str | None = None,
    task: Literal["classification", "regression"] | None = None,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    times: Any = None,
    test_size: float | None = None,
    max_rows: int | None = None,
    standardize: Any = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
    random_state: Any = None,
) -> Comparison:
    """Find whether a feature map is better than another, worse, or the same within a margin.

    Each map is tuned and solved by ridge regression, on repeated splits that all maps share. Fix
    the sizes, repeats and margin beforehand: to change them until a verdict shows would void it.

    Parameters
    ----------
    methods : dict, or list of built-in names
        Name → a built-in map's name, a `FeatureFamily`, or a scikit-learn transformer. The built-in
        maps are the families, "quadrature", "leverage", "nystroem", "nystroem_kmeans", "rpcholesky"
        and "pairs". Any may come in a pair with a grid of its parameters, as `GridSearchCV` takes
        it. Without one, `gamma` is tuned over values that suit the data. That applies to a
        transformer too if its `gamma` is at its default, unless it comes as `(transformer, {})`. A
        transformer gets the size and a fresh seed as `n_components` and `random_state`.
    X : array-like of shape (n_samples, n_features)
        Missing values and the names of columns reach the transformers.
    y : array-like of shape (n_samples,)
    datasets : list of built-in names, or dict of name → (X, y)
        In place of X and y. Accuracy and R² are never averaged together: if there are both classes
        and regressions, each gets its own verdicts.
    n_components : int or list of int, default=100, or [32, 128] with `datasets`
        The numbers of features at which to compare.
    margin : float or dict, default=None
        The largest difference in score that does not matter. It allows the verdict "equivalent".
        A dict gives each score its own, as in {"accuracy": 0.005, "R²": 0.01}.
    confidence : float, default=0.95
        The chance that the intervals of all the methods hold together.
    repeats : int, default=10
        The number of splits of each set.
    draws : int, default=1, or 3 with `datasets`
        How often each method is drawn and tuned anew on a split.
    against : str, default=None
        The method whose score is taken from each other's. By default it is the first.
    task : "classification" or "regression", default=None
        By default y holds classes if it is text, has two values, or has at most 20 that are whole
        numbers.
    scoring : str or callable, default=None
        A scikit-learn scorer of predictions or decision values, which the tuning then follows. A
        callable gets the rows of X as you gave them, and may predict for any of those rows. By
        default the score is accuracy or R², and the tuning follows the squared error.
    cv : scikit-learn splitter, int or iterable, default=None
        At least five splits, in place of `repeats`, `test_size` and `max_rows`.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group stay on one side of every split, in the tuning too. Without groups or
        times, duplicate rows do.
    times : array-like of shape (n_samples,), default=None
        Numbers or dates. The repeats then test on successive blocks of the later rows, and train
        on the rows before. The intervals are approximate.
    test_size : float, default=0.2
        The share of a repeat's rows, or of the groups, that is held out. With `datasets` it is two
        thirds, or at most a fifth of a set that is too small for the repeats to share no row.
    max_rows : int, default=None, or 4,500 with `datasets`
        The most rows that one repeat uses. If there are `repeats` times as many, the repeats share
        none, which narrows the intervals.
    standardize : bool or transformer, default=True
        What is done to the columns before any method sees them. True applies `ColumnScaler()`, and
        False nothing. Any scikit-learn transformer may take its place, such as `StandardScaler()`.
        It is fitted anew to the training rows of each repeat.
    n_jobs : int, default=None
        The number of processes, as in scikit-learn.
    progress : bool, default=None
        Whether to show a progress bar. By default a terminal and a notebook get one.
    random_state : int, RandomState or None, default=None
        Fixes the splits and the draws.

    Returns
    -------
    Comparison
        Its table `overall` has the verdicts. Print it, or call `plot()` or `to_latex()`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from randfeat import compare_features
    >>> X, y = make_moons(300, noise=0.2, random_state=0)
    >>> result = compare_features(["relu", "fourier"], X, y, n_components=20, random_state=0)
    >>> list(result.overall)
    ['method', 'against', 'difference', 'low', 'high', 'detectable', 'verdict']
    """
    several = datasets is not None
    if several != (X is None) or several != (y is None):
        raise InputError("Give either X and y, or datasets.")
    if several and (groups is not None or times is not None):
        raise InputError(
            "The arguments groups and times belong to one set of data, so they cannot be combined "
            "with datasets. Pass that data set as X and y instead."
        )
    if cv is not None and (repeats, test_size, max_rows) != (10, None, None):
        raise InputError("cv decides the splits: leave out repeats, test_size and max_rows.")
    if several and not (cv is None or isinstance(cv, Integral) or hasattr(cv, "split")):
        raise InputError(
            "With datasets, cv must be a splitter such as KFold(5), or a number of folds. A list "
            "of splits cannot be used, since its row numbers belong to one set of data."
        )
    task = task or ("regression" if is_for_regression(scoring) else None)
    if task not in (None, "classification", "regression"):
        raise InputError(f"task must be 'classification' or 'regression', not {task!r}.")
    sizes = as_sizes((_SIZES if several else 100) if n_components is None else n_components)
    check_scalar(repeats, "repeats", Integral, min_val=2)
    for name, count in {"draws": draws, "max_rows": max_rows}.items():
        if count is not None:
            check_scalar(count, name, Integral, min_val=1)
    for name, value in {"confidence": confidence, "test_size": test_size}.items():
        if value is not None and not (isinstance(value, Real) and 0 < value < 1):
            raise InputError(f"{name} must be between 0 and 1, not {value!r}.")
    for value in margin.values() if isinstance(margin, Mapping) else [margin]:
        if value is not None and not (isinstance(value, Real) and 0 < value < float("inf")):
            raise InputError(f"margin must be positive, not {value!r}.")
    compared = as_methods(methods)
    names = [method.name for method in compared]
    against = names[0] if against is None else against
    if against not in names:
        raise InputError(f"against must be one of {', '.join(names)}, not {against!r}.")

    seed, scaler = as_seed(random_state), as_scaler(standardize)
    resampling = Resampling(repeats, seed, test_size or 0.2, max_rows, scaler, cv=cv)
    if several:
        samples, block = as_data_sets(datasets, task, seed), _TRAIN_ROWS + _TEST_ROWS
        resampling = resampling._replace(
            test_size=test_size or _TEST_ROWS / block,
            max_rows=max_rows or block,
            spares_small_sets=test_size is None,
        )
    else:
        samples = {"": as_rows(X, y, groups, times, task)}
    sets, on_outliers = [], []
    for name, identity in identities(samples).items():
        with blamed_on(f"The data set {name!r} cannot be used") if several else nullcontext():
            sets.append(resampling.of(samples[name], name, identity))
        if not several or isinstance(datasets, Mapping):
            on_outliers += notes.about(name, notes.on_outliers(samples[name]))

    with progress_bar(progress):
        result, advice = compare(
            compared,
            sets,
            sizes,
            [(name, against) for name in names if name != against],
            draws=draws or (_DRAWS if several else 1),
            scorer=scoring,
            margin=margin,
            confidence=confidence,
            n_jobs=n_jobs,
        )
    result.notes.extend(on_outliers)
    for sentence in on_outliers:
        warnings.warn(sentence, OutlierWarning, stacklevel=2)
    for sentence in advice:
        warnings.warn(sentence, stacklevel=2)
    return result


def compare(
    methods: Sequence[Method],
    sets: Sequence[RepeatedSet],
    sizes: Sequence[int],
    pairs: Pairs,
    *,
    draws: int = 1,
    scorer: Any = None,
    margin: float | Mapping[str, float] | None = None,
    confidence: float = 0.95,
    labels: Mapping[str, str] | None = None,
    n_jobs: int | None = None,
) -> tuple[Comparison, list[str]]:
    """Tune and score each feature map on every train/test split, and compare the maps in pairs.

    `methods` are the maps, `sets` the data sets with their splits, and `sizes` the numbers of
    features. `pairs` names the (method, baseline) pairs whose score difference gets a confidence
    interval and a verdict such as "better". `scorer` is the `scoring` of `compare_features`,
    `labels` gives display names, and the other keyword arguments are as in that function.

    Returns the result, and a list of warnings about hyperparameter grids that were too narrow or
    had settings that failed.
    """
    scorings = [Scoring(bool(repeated.data.n_classes), scorer) for repeated in sets]
    metrics = {scoring.name for scoring in scorings}
    if scorer is not None and len({scoring.has_classes for scoring in scorings}) > 1:
        raise InputError(
            "Some data sets have classes and others a numeric target, and one scorer cannot serve "
            "both. Leave out scoring, or compare them in two calls."
        )
    if isinstance(margin, Mapping) and (unknown := set(margin) - metrics - {"accuracy", "R²"}):
        raise InputError(
            f"margin names the score {min(unknown)!r}, which this comparison does not compute. "
            f"As a key of the dict margin, use {' or '.join(metrics)}."
        )
    outcomes = measure(methods, sets, sizes, draws, scorer, n_jobs)
    on_tuning = list(notes.on_tuning(outcomes))
    said = [sentence for sentence, _ in on_tuning] + notes.on_grids(methods, sets[0].data)
    said += notes.on_draws(outcomes) + notes.on_widths(outcomes)
    for repeated in sets:
        of_set = outcomes[outcomes["dataset"] == repeated.name]
        said += notes.on_set(repeated, of_set, has_scorer=scorer is not None)
    if len(sets) > 1 and not (scorings[0].has_classes or scorings[0].is_r2):
        said.append(
            "The data sets' scores are averaged as they are, so one with larger units weighs more."
        )
    result = Comparison(
        outcomes,
        pairs,
        margin,
        confidence,
        said,
        _labels=labels or {},
        _is_approximate=sets[0].data.in_time,
        _featured=tuple(method.name for method in methods if not method.is_built_in),
    )
    return result, [sentence for sentence, is_advice in on_tuning if is_advice]


def progress_bar(wanted: bool | None) -> AbstractContextManager[Any]:
    """Return a context manager that shows a progress bar on stderr if `wanted` is true.

    If `wanted` is None, the bar is shown only in a terminal or a notebook.
    """
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return listening(_draw_bar) if wanted else nullcontext()


def _draw_bar(stage: str, done: int, total: int | None) -> None:
    """Redraw a one-line progress bar on stderr, showing `done` of `total` steps.

    `stage` is the text before the bar. The line is erased once all steps are done.
    """
    line = f"{stage} [{'#' * (30 * done // (total or 1)):30}] {done}/{total}"
    print(f"\r{' ' * len(line)}\r" if done == total else f"\r{line}", end="", file=sys.stderr)
    sys.stderr.flush()
