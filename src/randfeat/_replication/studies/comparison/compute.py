"""One method's repeats on some sets.

A design has a set's name, its recipe and its identity, the seed, and the numbers of repeats and
rows. It alone decides the splits, so every method gets the same ones, whichever job it runs in.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from randfeat._comparison import bench, kernels
from randfeat._comparison.inputs import as_method
from randfeat._comparison.methods import ExactKernel, Method, settings_text
from randfeat._comparison.resampling import Repeated, Resampling
from randfeat._comparison.samples import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._core.backend import Array
from randfeat._core.plugins import load_family, load_named
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import prepare
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.scaler import ColumnScaler
from randfeat._files import start_folder
from randfeat._tabular.interface import read_coded_rows

_ACCURACY = Scoring(has_classes=True)
#: The size at which a kernel is checked before its exact machine runs.
_CHECKED_SIZE = 256


def measure(
    designs: Sequence[Mapping[str, Any]],
    spec: Mapping[str, Any],
    tables: Mapping[str, Mapping[str, Any]],
    data: Dataset | None = None,
    files: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The rows of those tables, each with its arguments.

    The set is `data`, or the table in a user's `files`, or else each design's generated set.
    """
    functions: dict[str, Callable[..., pd.DataFrame]] = {
        "comparison.csv": scores,
        "comparison_exact.csv": exact_scores,
        "kernel_error.csv": kernel_error,
    }
    parts = []
    for design in designs:
        recipe = design["recipe"]
        if files:
            x, y, scaler = read_coded_rows(
                target=recipe["target"], task=recipe["task"], read=recipe["read"], **files
            )
        else:
            (x, y), scaler = (data or prepare(recipe, scaled=False)).all_rows(), ColumnScaler()
        repeated = repeats_of(x, y, scaler, design)
        for table, arguments in tables.items():
            parts.append(functions[table](repeated, spec, **arguments).assign(table=table))
    return pd.concat([part for part in parts if len(part)] or parts)


def scores(
    repeated: Repeated, spec: Mapping[str, Any], sizes: Sequence[int], draws: int
) -> pd.DataFrame:
    return _as_text(bench.measure([_method(spec)], [repeated], sizes, draws, _ACCURACY))


def exact_scores(repeated: Repeated, spec: Mapping[str, Any], search_rows: int) -> pd.DataFrame:
    """The scores of the exact kernel machine. A family without a kernel has no rows."""
    method = _method(spec)
    if not method.has_kernel:
        return pd.DataFrame(columns=bench.OUTCOMES)
    train, _ = next(iter(repeated.parts))
    kernels.require_its_kernel(method, train, _CHECKED_SIZE)
    machine = ExactKernel(method.name, method.family, method.grid)
    return _as_text(bench.measure([machine], [repeated], [0], 1, _ACCURACY, None, search_rows))


def kernel_error(
    repeated: Repeated, spec: Mapping[str, Any], sizes: Sequence[int], n_rows: int
) -> pd.DataFrame:
    """The errors on `n_rows` of each repeat's test rows. A map without a kernel has no rows."""
    method = _method(spec)
    rows = kernels.kernel_errors(method, repeated, sizes, n_rows) if method.has_kernel else ()
    return pd.DataFrame(list(rows), columns=kernels.COLUMNS).assign(dataset=repeated.name)


def check_transformer(spec: Mapping[str, Any]) -> pd.DataFrame:
    """Make a user's transformer, and return its label."""
    label = getattr(getattr(_method(spec), "transformer", None), "label", None)
    return pd.DataFrame({"method": [spec["name"]], "label": [str(label or spec["name"])]})


def repeats_of(x: Array, y: Array, scaler: Any, design: Mapping[str, Any]) -> Repeated:
    """The repeats that `compare_features` makes of those rows and class numbers."""
    block = design["train_rows"] + design["test_rows"]
    resampling = Resampling(
        design["repeats"],
        design["seed"],
        design["test_rows"] / block,
        block,
        scaler,
        spares_small_sets=True,
    )
    sample = ComparedRows(x, y, max(2, int(y.max()) + 1))
    repeated = resampling.of(sample, design["dataset"], design["identity"])
    return repeated._replace(parts=list(repeated.parts))


def _as_text(outcomes: pd.DataFrame) -> pd.DataFrame:
    return outcomes.assign(settings=outcomes["settings"].map(settings_text))


def _method(spec: Mapping[str, Any]) -> Method:
    if "transformer" in spec:
        with blamed_on(f"The method {spec['name']!r} cannot be made"):
            make = load_named(spec["transformer"], start_folder(), "transformer")
            if not callable(make):
                raise InputError(f"{spec['transformer']} is no class or function")
            source = make()
    elif spec["features"] == "nystroem":
        source = "nystroem"
    else:
        source = load_family(spec["features"], start_folder())
    return as_method(spec["name"], (source, spec["grid"]))
