"""One method's repeats on one set.

`design` has the set's name, the seed, and the numbers of repeats and rows. It alone decides the
splits, so every method gets the same ones, whichever job it runs in.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from randfeat._comparison.kernels import kernel_errors
from randfeat._comparison.methods import ExactKernel, Method, as_method, settings_text
from randfeat._comparison.repeats import Outcome, run_repeat
from randfeat._comparison.splits import Sample, Splits, draw_splits
from randfeat._core.plugins import load_family, load_named
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import prepare
from randfeat._errors import InputError, blamed_on
from randfeat._files import start_folder
from randfeat._progress import track
from randfeat._seeds import random_state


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
        own_data = data or prepare(design["recipe"])
        for table, arguments in tables.items():
            parts.append(functions[table](own_data, design, spec, **arguments).assign(table=table))
    return pd.concat([part for part in parts if len(part)] or parts)


def scores(
    data: Dataset, design: Mapping[str, Any], spec: Mapping[str, Any], sizes: Sequence[int]
) -> pd.DataFrame:
    return _repeats(data, design, _method(spec), sizes)


def exact_scores(
    data: Dataset, design: Mapping[str, Any], spec: Mapping[str, Any], search_rows: int
) -> pd.DataFrame:
    """The scores of the exact kernel machine. A family without a kernel has no rows."""
    method = _method(spec)
    machine = ExactKernel(method.name, method.family, method.grid)
    return _repeats(data, design, machine, [0] * machine.has_kernel, search_rows)


def kernel_error(
    data: Dataset,
    design: Mapping[str, Any],
    spec: Mapping[str, Any],
    sizes: Sequence[int],
    n_rows: int,
) -> pd.DataFrame:
    """The errors on `n_rows` of each repeat's test rows. A family without a kernel has no rows."""
    method, (sample, splits, seed), rows = _method(spec), pooled(data, design), []
    for repeat, (train, test) in enumerate(splits.repeats if method.has_kernel else []):
        errors = kernel_errors(method, sizes, repeat, sample[train], sample.x[test[:n_rows]], seed)
        rows += [(design["dataset"], method.name, size, repeat, *rest) for size, *rest in errors]
    columns = ["dataset", "method", "n_components", "repeat", "gamma", "frobenius", "spectral"]
    return pd.DataFrame(rows, columns=columns)


def pooled(data: Dataset, design: Mapping[str, Any]) -> tuple[Sample, Splits, int]:
    """The rows of both of the set's parts, their splits, and the seed of the draws.

    A set that is too small to give each repeat rows of its own tests on at most a fifth of them.
    """
    y = np.append(data.y_train, data.y_test)
    sample = Sample(np.vstack([data.x_train, data.x_test]), y, max(2, int(y.max()) + 1))
    n_train, n_test = design["train_rows"], design["test_rows"]
    if design["repeats"] * (n_train + n_test) > len(y):
        n_test = min(n_test, len(y) // 5)
    size = min(n_train + n_test, len(y))
    seed = random_state(design["seed"], design["dataset"], "comparison")
    return sample, draw_splits(sample, design["repeats"], seed, n_test / size, size), seed


def _repeats(
    data: Dataset,
    design: Mapping[str, Any],
    method: Method,
    sizes: Sequence[int],
    search_rows: int | None = None,
) -> pd.DataFrame:
    sample, splits, seed = pooled(data, design)
    outcomes = [
        run_repeat(method, size, repeat, sample[train], sample[test], seed, search_rows)
        for size in sizes
        for repeat, (train, test) in enumerate(track(f"N = {size or '∞'}", splits.repeats))
    ]
    rows = pd.DataFrame(outcomes, columns=Outcome._fields)
    train, test = splits.repeats[0]
    return rows.assign(
        dataset=design["dataset"],
        settings=rows["settings"].map(settings_text),
        train_rows=len(train),
        test_rows=len(test),
        overlap=splits.overlap,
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
