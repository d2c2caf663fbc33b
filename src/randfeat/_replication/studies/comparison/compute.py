"""The functions that the jobs of `comparison` call to evaluate one feature map on one data set.

A *repeat* is one split of the data set into training and test rows. A *design* is a dictionary of
the data set's name, the seed, and the numbers of repeats and rows. It alone decides the splits, so
every method gets the same ones, whichever job it runs in.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from randfeat._comparison import fits, kernels
from randfeat._comparison.exact import exact_fit
from randfeat._comparison.inputs import as_method
from randfeat._comparison.methods import FamilyMethod, Method, settings_text
from randfeat._comparison.names import OTHER_MAPS
from randfeat._comparison.protocol import benchmark_repeats
from randfeat._comparison.resampling import RepeatedSet, Resampling
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._core.backend import Array
from randfeat._core.plugins import load_family, load_named
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.scaler import ColumnScaler
from randfeat._files import start_folder
from randfeat._tabular.interface import read_coded_rows


def measure(
    design: Mapping[str, Any],
    spec: Mapping[str, Any],
    tables: Mapping[str, Mapping[str, Any]],
    data: Dataset | None = None,
    files: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Evaluate one feature map on repeated train/test splits of a data set, and return the results.

    `design` holds the data set's name, the seed, and the numbers of splits and rows. `spec` holds
    the map's name, class and hyperparameter grid. The data set is `data`, or else is read from the
    user's `files`.

    `tables` maps each results file to compute, such as "kernel_error.csv", to the keyword arguments
    of its measurement. The result's column `table` says which file each row belongs to.
    """
    functions: dict[str, Callable[..., pd.DataFrame]] = {
        "comparison.csv": scores,
        "comparison_exact.csv": exact_scores,
        "kernel_error.csv": kernel_error,
    }
    if data is None:
        repeated = repeats_of(*read_coded_rows(**design["reading"], **files or {}), design)
    elif design["is_benchmark"]:
        sizes = {key: design[key] for key in ("seed", "repeats", "train_rows", "test_rows")}
        repeated = benchmark_repeats(design["dataset"], data.x_train, data.y_train, **sizes)
    else:
        repeated = repeats_of(*data.all_rows(), ColumnScaler(), design)
    repeated = repeated.held_in_memory()
    parts = [
        functions[table](repeated, spec, **arguments).assign(table=table)
        for table, arguments in tables.items()
    ]
    return pd.concat([part for part in parts if len(part)] or parts)


def scores(
    repeated: RepeatedSet, spec: Mapping[str, Any], sizes: Sequence[int], draws: int
) -> pd.DataFrame:
    """Tune and test a feature map on each train/test split, and return rows for comparison.csv.

    `repeated` is the data set with its splits, and `spec` holds the map's name, class and grid. At
    each number of features in `sizes`, the random features are drawn `draws` times for each split.
    """
    return _with_settings_as_text(fits.measure([_method(spec)], [repeated], sizes, draws))


def exact_scores(
    repeated: RepeatedSet, spec: Mapping[str, Any], search_rows: int, repeats: int
) -> pd.DataFrame:
    """Tune and test kernel ridge regression with the exact kernel that a feature map approximates.

    `spec` describes the map, and `repeated` is the data set with its train/test splits. The result
    has a row for each of the first `repeats` splits, or none if the map has no known kernel. Tuning
    starts from a quick search on `search_rows` training rows.
    """
    method, scoring = _method(spec), Scoring(bool(repeated.data.n_classes))
    if not (isinstance(method, FamilyMethod) and method.has_kernel):
        return pd.DataFrame(columns=fits.OUTCOMES)
    rows = [
        {"dataset": repeated.name, "method": method.name, "repeat": repeat}
        | exact_fit(method, train, test, scoring, search_rows)._asdict()
        | {"train_rows": len(train), "test_rows": len(test)}
        for repeat, (train, test) in enumerate(itertools.islice(repeated.parts, repeats))
    ]
    return _with_settings_as_text(pd.DataFrame(rows))


def kernel_error(
    repeated: RepeatedSet, spec: Mapping[str, Any], sizes: Sequence[int], n_rows: int
) -> pd.DataFrame:
    """Measure how far a feature map's Gram matrix ΦΦᵀ is from its exact kernel matrix.

    `spec` describes the map, and `repeated` is the data set with its train/test splits. The
    relative error is measured on `n_rows` test rows of each split, at each number of features in
    `sizes`. The table is empty if the map has no known kernel.
    """
    method = _method(spec)
    if not method.has_kernel:
        return pd.DataFrame(columns=[*kernels.COLUMNS, "dataset"])
    return kernels.kernel_errors(method, repeated, sizes, n_rows).assign(dataset=repeated.name)


def check_transformer(spec: Mapping[str, Any]) -> pd.DataFrame:
    """Instantiate a user's scikit-learn transformer, so that any error shows before training.

    `spec` holds the method's name and says where its class is. Returns a one-row table with that
    name and the label to show in tables and figures.
    """
    label = getattr(getattr(_method(spec), "transformer", None), "label", None)
    return pd.DataFrame({"method": [spec["name"]], "label": [str(label or spec["name"])]})


def repeats_of(x: Array, y: Array, scaler: Any, design: Mapping[str, Any]) -> RepeatedSet:
    """Split a classification data set (x, y) repeatedly into training and test rows.

    `design` holds the seed and the numbers of splits and rows. `scaler` is fitted to each split's
    training rows. This serves synthetic and user-supplied data sets, which are split as the public
    function `compare_features` would split them.
    """
    block = design["train_rows"] + design["test_rows"]
    share = design["test_rows"] / block
    resampling = Resampling(
        design["repeats"], design["seed"], share, block, scaler, spares_small_sets=True
    )
    rows = ComparedRows(x, y, max(2, int(y.max()) + 1))
    return resampling.of(rows, design["dataset"], design["identity"]).held_in_memory()


def _with_settings_as_text(outcomes: pd.DataFrame) -> pd.DataFrame:
    return outcomes.assign(settings=outcomes["settings"].map(settings_text))


def _method(spec: Mapping[str, Any]) -> Method:
    if "transformer" in spec:
        with blamed_on(f"The method {spec['name']!r} cannot be made"):
            make = load_named(spec["transformer"], start_folder(), "transformer")
            if not callable(make):
                raise InputError(
                    f"{spec['transformer']} is not a class or function. Under the config key "
                    "`comparison.transformers`, name a scikit-learn transformer class, or a "
                    "function that returns a transformer."
                )
            source = make()
    elif spec["features"] in OTHER_MAPS:
        source = spec["features"]
    else:
        source = load_family(spec["features"], start_folder())
    return as_method(spec["name"], source if spec["grid"] is None else (source, spec["grid"]))
