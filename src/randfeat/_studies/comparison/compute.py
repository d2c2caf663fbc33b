"""One method's repeats on one set.

`design` has the set's name, the seed, and the numbers of repeats and rows. It alone decides the
splits, so every method gets the same ones, whichever job it runs in.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from randfeat._comparison.kernels import kernel_errors
from randfeat._comparison.methods import ExactKernel, Method, as_method, settings_text
from randfeat._comparison.repeats import Outcome, run_repeat
from randfeat._comparison.samples import Resampling, Sample
from randfeat._core.plugins import load_family, load_named
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import prepare
from randfeat._errors import InputError, blamed_on
from randfeat._files import start_folder
from randfeat._progress import track
from randfeat._seeds import random_state


class Repeated(NamedTuple):
    """A set's repeats, each with its training and test rows."""

    dataset: str
    parts: list[tuple[Sample, Sample]]
    overlap: float
    #: Of the draws.
    seed: int


def measure(
    designs: Sequence[Mapping[str, Any]],
    spec: Mapping[str, Any],
    tables: Mapping[str, Mapping[str, Any]],
    data: Dataset | None = None,
) -> pd.DataFrame:
    """The rows of those tables, each with its arguments, on `data` or on each generated set."""
    functions: dict[str, Callable[..., pd.DataFrame]] = {
        "comparison.csv": scores,
        "comparison_exact.csv": exact_scores,
        "kernel_error.csv": kernel_error,
    }
    parts = []
    for design in designs:
        repeated = repeats_of(data or prepare(design["recipe"], scaled=False), design)
        for table, arguments in tables.items():
            parts.append(functions[table](repeated, spec, **arguments).assign(table=table))
    return pd.concat([part for part in parts if len(part)] or parts)


def scores(repeated: Repeated, spec: Mapping[str, Any], sizes: Sequence[int]) -> pd.DataFrame:
    return _outcomes(repeated, _method(spec), sizes)


def exact_scores(repeated: Repeated, spec: Mapping[str, Any], search_rows: int) -> pd.DataFrame:
    """The scores of the exact kernel machine. A family without a kernel has no rows."""
    method = _method(spec)
    machine = ExactKernel(method.name, method.family, method.grid)
    return _outcomes(repeated, machine, [0] * machine.has_kernel, search_rows)


def kernel_error(
    repeated: Repeated, spec: Mapping[str, Any], sizes: Sequence[int], n_rows: int
) -> pd.DataFrame:
    """The errors on `n_rows` of each repeat's test rows. A family without a kernel has no rows."""
    method, rows = _method(spec), []
    for repeat, (train, test) in enumerate(repeated.parts if method.has_kernel else []):
        errors = kernel_errors(method, sizes, repeat, train, test.x[:n_rows], repeated.seed)
        rows += [(repeated.dataset, method.name, size, repeat, *rest) for size, *rest in errors]
    columns = ["dataset", "method", "n_components", "repeat", "gamma", "frobenius", "spectral"]
    return pd.DataFrame(rows, columns=columns)


def repeats_of(data: Dataset, design: Mapping[str, Any]) -> Repeated:
    """The repeats that `compare_features` would make of the rows of both of the set's parts.

    A set that is too small to give each repeat rows of its own tests on at most a fifth of them.
    """
    x, y = np.vstack([data.x_train, data.x_test]), np.append(data.y_train, data.y_test)
    sample = Sample(x, y, max(2, int(y.max()) + 1)).with_copies_found()
    n_train, n_test = design["train_rows"], design["test_rows"]
    if design["repeats"] * (n_train + n_test) > len(y):
        n_test = min(n_test, len(y) // 5)
    size = min(n_train + n_test, len(y))
    seed = random_state(design["seed"], design["dataset"], "comparison")
    resampling = Resampling(design["repeats"], seed, n_test / size, size)
    splits, overlap = resampling.splits(sample)
    parts = [sample.parts(split, resampling.scaling) for split in splits]
    return Repeated(design["dataset"], parts, overlap, seed)


def _outcomes(
    repeated: Repeated, method: Method, sizes: Sequence[int], search_rows: int | None = None
) -> pd.DataFrame:
    outcomes = [
        run_repeat(method, size, repeat, train, test, repeated.seed, search_rows)
        for size in sizes
        for repeat, (train, test) in enumerate(track(f"N = {size or '∞'}", repeated.parts))
    ]
    rows = pd.DataFrame(outcomes, columns=Outcome._fields)
    return rows.assign(
        dataset=repeated.dataset,
        settings=rows["settings"].map(settings_text),
        train_rows=[len(repeated.parts[repeat][0]) for repeat in rows["repeat"]],
        test_rows=[len(repeated.parts[repeat][1]) for repeat in rows["repeat"]],
        overlap=repeated.overlap,
    )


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
