"""A caller's arguments as a comparison takes them: arrays as `ComparedRows`, maps as `Method`s."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from randfeat._comparison.methods import Drawn, Method, Setting
from randfeat._comparison.samples import ComparedRows
from randfeat._comparison.transformers import Landmarks, Transformed, size_and_seeds
from randfeat._core.backend import Array
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._core.plugins import check_family
from randfeat._datasets.by_name import load_dataset
from randfeat._datasets.registry import require_different_sets
from randfeat._errors import InputError, blamed_on
from randfeat._machine import require_memory
from randfeat._validation.duplicates import row_hashes
from randfeat._validation.splits import row_groups
from randfeat._validation.task import holds_classes


def as_sizes(n_components: Any) -> list[int]:
    sizes = sorted(set(np.ravel(np.array(n_components, dtype=object))))
    for size in sizes or [None]:
        check_scalar(size, "n_components", Integral, min_val=1)
    return [int(size) for size in sizes]


def as_seed(random_state: Any) -> int:
    """An integer is the master seed itself, as the workflow's `seed` and `--seed` are."""
    if isinstance(random_state, Integral):
        return int(check_scalar(random_state, "random_state", Integral, min_val=0))
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))


def as_samples(datasets: Any, task: str | None, seed: int) -> dict[str, ComparedRows]:
    """Built-in names, or a mapping of names to (X, y), which must all pose the same task."""
    datasets = [datasets] if isinstance(datasets, str) else datasets
    if isinstance(datasets, list | tuple) and all(isinstance(name, str) for name in datasets):
        datasets = {name: load_dataset(name, seed) for name in datasets}
    if not (
        isinstance(datasets, Mapping)
        and datasets
        and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in datasets.values())
    ):
        raise InputError("datasets must be a list of built-in names, or a dict of name → (X, y).")
    samples = {}
    for name, (X, y) in datasets.items():
        with blamed_on(f"The set {name!r} cannot be used"):
            samples[str(name)] = as_sample(X, y, None, None, task)
    require_different_sets({name: _fingerprint(sample) for name, sample in samples.items()})
    of_task = {bool(sample.n_classes): name for name, sample in samples.items()}
    if len(of_task) > 1:
        raise InputError(
            f"The set {of_task[True]!r} has classes and {of_task[False]!r} a quantity. Such scores "
            "cannot be averaged: compare them in two calls, or pass task if one is misread."
        )
    return samples


def _fingerprint(sample: ComparedRows) -> frozenset[int]:
    """Numbers that two sets share if their rows are equal, in any order and in either precision.

    Each class has a number of its own, which does not depend on what the class is called.
    """
    with np.errstate(over="ignore"):
        x, y = sample.filled.astype(np.float32, copy=False), sample.y.astype(np.float32)
    if not sample.n_classes:
        return frozenset([int(row_hashes(x, y).sum())])
    hashes = row_hashes(x, np.ones_like(y))
    return frozenset(int(hashes[y == number].sum()) for number in range(sample.n_classes))


def as_sample(X: Any, y: Any, groups: Any, times: Any, task: str | None) -> ComparedRows:
    x, names = as_matrix(X)
    check_consistent_length(x, y, groups, times)
    categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    (numbers, labels), y = _numbered(y, "y"), column_or_1d(y)
    if len(labels) < 2:
        raise InputError("y has only one value, so there is nothing to predict.")
    groups = None if groups is None else _numbered(groups, "groups")[0]
    held = row_groups(groups, times, np.ones(len(y)))

    if task is None:
        task = "classification" if categorical else _task_of(labels, len(y))
    frame = X if isinstance(X, pd.DataFrame) else None
    if task == "classification":
        return ComparedRows(x, numbers, len(labels), *held, names=names, labels=labels, frame=frame)
    y = check_array(y, dtype=float, ensure_2d=False, input_name="y")
    return ComparedRows(x, y, 0, *held, names=names, frame=frame)


def as_matrix(X: Any) -> tuple[Array, tuple[str, ...] | None]:
    """X as floats with its gaps, and the names of its columns if they are text."""
    if sparse.issparse(X):
        require_memory(8 * X.shape[0] * X.shape[1], "A dense copy of X", "use fewer rows")
        X = X.toarray()
    names = tuple(getattr(X, "columns", ()))
    if isinstance(X, pd.DataFrame):
        for name, column in X.select_dtypes(exclude=["number", "bool"]).items():
            if pd.to_numeric(column.dropna().astype(object), errors="coerce").isna().any():
                raise InputError(
                    f"The column {name!r} of X is not numeric. All methods get the same numbers, "
                    "so encode it before the call, as pandas.get_dummies does."
                )
            if isinstance(column.dtype, pd.CategoricalDtype):
                warnings.warn(
                    f"The column {name!r} of X is categorical, and reaches every method as "
                    "numbers. To treat it as categories, encode it before the call.",
                    stacklevel=4,
                )
    x = check_array(
        X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", input_name="X"
    )
    return x, names if names and all(isinstance(name, str) for name in names) else None


def as_methods(methods: Any) -> list[Method]:
    """A list of built-in names, or a mapping of names to what `as_method` takes."""
    if isinstance(methods, list | tuple) and all(isinstance(name, str) for name in methods):
        methods = {name: name for name in methods}
    if not (methods and isinstance(methods, Mapping) and all(isinstance(n, str) for n in methods)):
        raise InputError("methods must map names to methods, as in {'mine': MyFamily()}.")
    return [as_method(name, given) for name, given in methods.items()]


def as_method(name: str, given: Any) -> Method:
    """A built-in name, a family or a transformer, alone or in a pair with its grid."""
    with blamed_on(f"The method {name!r} cannot be used"):
        is_pair = isinstance(given, tuple | list) and len(given) == 2
        source, grid = (given[0], _points(given[1])) if is_pair else (given, None)
        if isinstance(source, str):
            if source == "nystroem":
                _refuse_taken(Transformed(name, grid=grid, transformer=Nystroem()))
                return Landmarks(
                    name, FAMILIES["fourier"] if _sets_only_gamma(grid) else None, grid
                )
            if source not in FAMILIES:
                raise InputError(f"{source!r} is not one of {', '.join(FAMILIES)}, nystroem")
            source = FAMILIES[source]
        if isinstance(source, type):
            raise InputError(f"give an instance, {source.__name__}(), and not the class")
        if isinstance(source, FeatureFamily):
            if not _sets_only_gamma(grid) or not all(
                isinstance(point["gamma"], Real) and 0 < float(point["gamma"]) < np.inf
                for point in grid or ()
            ):
                raise InputError("a family's grid can hold only gamma, as positive numbers")
            check_family(source)
            return Drawn(name, source, grid)
        if not all(hasattr(source, needed) for needed in ("fit", "transform", "get_params")):
            raise InputError(
                "give a built-in name, a FeatureFamily, or a scikit-learn transformer, "
                f"not {type(source).__name__}"
            )
        method = Transformed(name, grid=grid or ({},), transformer=source)
        _refuse_taken(method)
        return method


def _refuse_taken(method: Transformed) -> None:
    """A setting may replace a step of a pipeline, and with it the parameter that takes the size."""
    for point in method.grid or ():
        taken: set[str] = set()
        with suppress(Exception):  # the tuning will skip such a setting, and name it
            taken = size_and_seeds(method.at(point), 0, 0).keys() & point.keys()
        if taken:
            raise InputError(f"its grid cannot hold {min(taken)}, which the comparison sets")


def _points(grid: Mapping[str, Any] | list[Mapping[str, Any]]) -> tuple[Setting, ...] | None:
    """The points of a grid in `GridSearchCV`'s form. An empty one is as good as none."""
    points = tuple(ParameterGrid(grid))
    return points if any(points) else None


def _sets_only_gamma(grid: tuple[Setting, ...] | None) -> bool:
    return all(set(point) == {"gamma"} for point in grid or ())


def _numbered(values: Any, name: str) -> tuple[Array, Array]:
    """Each value's place among the sorted distinct ones, and those."""
    if np.ndim(values) == 0 or np.shape(values)[1:] not in ((), (1,)):
        raise InputError(f"{name} must have one value for each row.")
    codes, distinct = pd.factorize(np.asarray(values, dtype=object).ravel(), sort=True)
    if (codes < 0).any():
        raise InputError(f"{name} is missing in row {codes.argmin()}.")
    return codes, pd.Series(distinct).infer_objects().to_numpy()


def _task_of(distinct: Array, n_rows: int) -> str:
    if not all(isinstance(value, Real | Decimal) for value in distinct):
        return "classification"
    if holds_classes(distinct.astype(float), n_rows):
        return "classification"
    if all(isinstance(value, Integral) for value in distinct):
        warnings.warn(
            f"y has {len(distinct)} distinct integers, and is taken for a quantity. "
            "Pass task='classification' if they are classes, or task='regression'.",
            stacklevel=4,
        )
    return "regression"
