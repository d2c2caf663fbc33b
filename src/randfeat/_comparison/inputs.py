"""The arguments of `compare_features` and its kin, checked and converted for the comparison."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from randfeat._comparison.built_in import built_in_method
from randfeat._comparison.methods import FamilyMethod, Method, Setting
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.transformers import TransformerMethod, size_and_seeds
from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily, built_in_name
from randfeat._core.plugins import check_family
from randfeat._datasets.by_name import load_dataset
from randfeat._datasets.registry import require_different_sets
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.scaler import ColumnScaler
from randfeat._machine import require_memory
from randfeat._validation.duplicates import row_hashes
from randfeat._validation.splits import row_groups
from randfeat._validation.task import holds_classes


def as_sizes(n_components: Any) -> list[int]:
    sizes = sorted(set(np.ravel(np.array(n_components, dtype=object))))
    for size in sizes or [None]:
        check_scalar(size, "n_components", Integral, min_val=1)
    return [int(size) for size in sizes]


def as_scaler(standardize: Any) -> Any:
    """The transformer that the argument `standardize` stands for, or None for no scaling."""
    if isinstance(standardize, bool | np.bool_):
        return ColumnScaler() if standardize else None
    if not _is_transformer(standardize):
        raise InputError(
            "standardize must be True, False or a scikit-learn transformer such as "
            f"StandardScaler(), not {standardize!r}."
        )
    return standardize


def as_seed(random_state: Any) -> int:
    """Convert a scikit-learn `random_state` to the integer seed of a whole comparison.

    An integer is returned unchanged. For a `RandomState` or None, a seed is drawn at random.
    """
    if isinstance(random_state, Integral):
        return int(check_scalar(random_state, "random_state", Integral, min_val=0))
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))


def as_data_sets(datasets: Any, task: str | None, seed: int) -> dict[str, ComparedRows]:
    """Load and check the `datasets` argument of `compare_features`, and return the sets by name.

    `datasets` is a list of built-in names, or a dict of name → (X, y). `task` is "classification",
    "regression", or None to infer it from y. `seed` generates or shuffles the built-in sets. Two
    sets with the same rows raise an `InputError`.
    """
    datasets = [datasets] if isinstance(datasets, str) else datasets
    if isinstance(datasets, list | tuple) and all(isinstance(name, str) for name in datasets):
        datasets = {name: load_dataset(name, seed) for name in datasets}
        # A built-in set's task is known: its classes are integers, and a numeric target is not.
        datasets = {
            name: (X, pd.Categorical(y) if y.dtype.kind == "i" else y)
            for name, (X, y) in datasets.items()
        }
    if not (
        isinstance(datasets, Mapping)
        and datasets
        and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in datasets.values())
    ):
        raise InputError("datasets must be a list of built-in names, or a dict of name → (X, y).")
    samples = {}
    for name, (X, y) in datasets.items():
        with blamed_on(f"The data set {name!r} cannot be used"):
            samples[str(name)] = as_rows(X, y, None, None, task)
    require_different_sets({name: _fingerprint(sample) for name, sample in samples.items()})
    return samples


def _fingerprint(sample: ComparedRows) -> frozenset[int]:
    """Hash a data set's rows and targets, to detect that the same set was passed twice.

    The hash ignores the order of the rows, the difference between float32 and float64, and the
    names of the classes.
    """
    with np.errstate(over="ignore"):
        x, y = sample.filled.astype(np.float32, copy=False), sample.y.astype(np.float32)
    if not sample.n_classes:
        return frozenset([int(row_hashes(x, y).sum())])
    hashes = row_hashes(x, np.ones_like(y))
    return frozenset(int(hashes[y == number].sum()) for number in range(sample.n_classes))


def as_rows(X: Any, y: Any, groups: Any, times: Any, task: str | None) -> ComparedRows:
    """Check a user's X and y, and pack them as `ComparedRows` for a comparison of feature maps.

    Class labels, `groups` and `times` are encoded as integers from 0. `task` is "classification",
    "regression", or None to infer it from the values of y.
    """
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
    """Return X as a dense float array, with NaN for missing values, and its column names.

    The names are None unless X is a table whose column names are all strings.
    """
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
    """Check the `methods` argument of `compare_features`, and convert it to `Method` objects.

    It is either a list of names of built-in feature maps, or a dict from names to feature maps.
    """
    if isinstance(methods, list | tuple) and all(isinstance(name, str) for name in methods):
        methods = {name: name for name in methods}
    if not (methods and isinstance(methods, Mapping) and all(isinstance(n, str) for n in methods)):
        raise InputError("methods must map names to methods, as in {'mine': MyFamily()}.")
    return [as_method(name, given) for name, given in methods.items()]


def as_method(name: str, given: Any) -> Method:
    """Convert one of the user's feature maps, `given`, to a `Method` called `name`.

    `given` is the name of a built-in map, a `FeatureFamily` or a scikit-learn transformer. It may
    also be a pair of one of those and a grid of hyperparameters, as `GridSearchCV` takes it.
    """
    with blamed_on(f"The method {name!r} cannot be used"):
        is_pair = isinstance(given, tuple | list) and len(given) == 2
        source, settings = (given[0], tuple(ParameterGrid(given[1]))) if is_pair else (given, None)
        # An empty grid turns a transformer's default grid off. A family always needs a bandwidth.
        grid = settings if settings and any(settings) else None
        if isinstance(source, type):
            raise InputError(f"give an instance, {source.__name__}(), and not the class")
        method: Method
        if isinstance(source, str):
            method = built_in_method(name, source, grid)
        elif isinstance(source, FeatureFamily):
            check_family(source)
            method = FamilyMethod(name, source, grid, is_built_in=bool(built_in_name(source)))
        elif _is_transformer(source):
            method = TransformerMethod.of(name, source, grid or (({},) if is_pair else None))
        else:
            raise InputError(
                "give a built-in name, a FeatureFamily, or a scikit-learn transformer, "
                f"not {type(source).__name__}"
            )
        if isinstance(method, TransformerMethod):
            _refuse_taken(method)
        elif not all(map(_is_bandwidth, grid or ())):
            raise InputError(
                "the hyperparameter grid of a FeatureFamily, or of a built-in one such as 'relu', "
                "can hold only gamma, as positive numbers. An example is {'gamma': [0.1, 1.0]}"
            )
        return method


def _is_transformer(given: Any) -> bool:
    has_methods = all(hasattr(given, name) for name in ("fit", "transform", "get_params"))
    return has_methods and not isinstance(given, type)


def _refuse_taken(method: TransformerMethod) -> None:
    """Raise an `InputError` if the hyperparameter grid sets `n_components` or `random_state`.

    The comparison sets these itself, so that all feature maps are compared at the same number of
    features and get a new seed for each fit.
    """
    for point in method.grid or ():
        taken: set[str] = set()
        with suppress(Exception):  # the tuning will skip such a setting, and name it
            taken = size_and_seeds(method.at(point), 0, 0).keys() & point.keys()
        if taken:
            raise InputError(
                f"its grid cannot hold {min(taken)}, because the comparison itself sets the number "
                "of features and the seeds. Remove that key from the hyperparameter grid"
            )


def _is_bandwidth(setting: Setting) -> bool:
    gamma = setting.get("gamma")
    return len(setting) == 1 and isinstance(gamma, Real) and 0 < float(gamma) < np.inf


def _numbered(values: Any, name: str) -> tuple[Array, Array]:
    """Encode `values` as integers from 0, and return those codes and the sorted distinct values.

    `name` is the argument that held the values, such as "y", for use in error messages.
    """
    if np.ndim(values) == 0 or np.shape(values)[1:] not in ((), (1,)):
        raise InputError(f"{name} must have one value for each row.")
    codes, distinct = pd.factorize(np.asarray(values, dtype=object).ravel(), sort=True)
    if (codes < 0).any():
        raise InputError(
            f"{name} is missing in row {codes.argmin()}. Fill in that value, or remove the row."
        )
    return codes, pd.Series(distinct).infer_objects().to_numpy()


def _task_of(distinct: Array, n_rows: int) -> str:
    if not all(isinstance(value, Real | Decimal) for value in distinct):
        return "classification"
    if holds_classes(distinct.astype(float), n_rows):
        return "classification"
    if all(isinstance(value, Integral) for value in distinct):
        warnings.warn(
            f"y has {len(distinct)} distinct integers, and is taken for a numeric target. "
            "Pass task='classification' if they are classes, or task='regression'.",
            stacklevel=4,
        )
    return "regression"
