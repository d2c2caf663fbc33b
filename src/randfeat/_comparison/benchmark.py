"""`benchmark`: place a user's feature maps among the stored scores of the built-in ones.

The stored scores are the published results of the workflow's target `comparison`, which runs the
protocol of protocol.py through the same code as this function does.
"""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from randfeat._comparison import notes, protocol
from randfeat._comparison.compare import progress_bar
from randfeat._comparison.fits import OUTCOMES, measure
from randfeat._comparison.inputs import as_methods
from randfeat._comparison.kernels import kernel_errors
from randfeat._comparison.names import OTHER_MAPS
from randfeat._comparison.result import Comparison
from randfeat._core.families import FAMILIES
from randfeat._datasets.by_name import rows_in_file_order
from randfeat._datasets.registry import BENCHMARK_SETS
from randfeat._errors import InputError
from randfeat._home import PUBLISHED
from randfeat._progress import report
from randfeat._tidy import read_csv
from randfeat._validation.duplicates import equal_rows_message


def benchmark(
    methods: Mapping[str, Any] | Sequence[str],
    *,
    datasets: Sequence[str] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Set your feature maps against twelve built-in ones, on eight real data sets.

    Only your maps are fitted. The built-in maps' scores on the same splits come with the package.
    The protocol is fixed: 6,000 training and 3,000 test rows, N = 64, 256 and 1,024 features, ten
    repeats, and ridge regression tuned on the training rows. A map that is as cheap as Fourier
    features takes a few minutes. The data are downloaded once, as by `load_dataset`.

    Parameters
    ----------
    methods : dict
        Name → a `FeatureFamily` or a scikit-learn transformer, alone or in a pair with its grid, as
        for `compare_features`. If you use a built-in map's name, "(built in)" is added to that one.
    datasets : list of str, default=None
        Some of "adult", "mnist", "covtype", "letter" and "magic", which are scored by accuracy, and
        "protein", "power" and "bike", which are scored by R². By default all are run. Choose them
        before you look at a result.
    n_jobs : int, default=None
        The number of processes, as in scikit-learn.
    progress : bool, default=None
        Whether to show a progress bar. By default a terminal and a notebook get one.

    Returns
    -------
    Comparison
        `overall` and `by_size` judge each of your maps against each built-in one. The intervals are
        corrected for the number of your maps, and not for the number of their rivals. For a paper,
        see `score_table()`, `to_latex("scores")`, `plot_scores()` and `plot_kernel_error()`.

    Examples
    --------
    >>> from sklearn.kernel_approximation import RBFSampler
    >>> from randfeat import benchmark
    >>> result = benchmark({"mine": RBFSampler()}, datasets=["power"])  # doctest: +SKIP
    >>> result.overall.set_index("against").loc["fourier", "verdict"]  # doctest: +SKIP
    'equivalent'
    """
    compared, names = as_methods(methods), _as_names(datasets)
    own = [method.name for method in compared]
    stored, exact, stored_errors = _stored_tables(names, own)
    rows = {name: rows_in_file_order(name) for name in names}  # so that a download fails at once

    def repeats(name: str) -> Any:
        return protocol.benchmark_repeats(name, *rows[name])

    with progress_bar(progress):
        fits = measure(compared, [*map(repeats, names)], protocol.SIZES, 1, n_jobs=n_jobs)
        errors, with_kernel = [stored_errors], [each for each in compared if each.has_kernel]
        for done, name in enumerate(names if with_kernel else ()):
            report("Measuring kernel errors", done, len(names))
            for method in with_kernel:
                found = kernel_errors(method, repeats(name), protocol.SIZES, protocol.KERNEL_ROWS)
                errors.append(found.assign(dataset=name))
            report("Measuring kernel errors", done + 1, len(names))

    outcomes = pd.concat([fits, stored], ignore_index=True)
    on_tuning = list(notes.on_tuning(fits))
    said = [f"This is version {protocol.VERSION} of the benchmark."]
    said += [sentence for sentence, _ in on_tuning] + notes.on_default_grids(compared)
    said += notes.on_draws(fits) + notes.on_widths(fits)
    for name, of_set in outcomes.groupby("dataset", sort=False):
        has_classes = of_set["metric"].iloc[0] == "accuracy"
        on_set = notes.on_references(of_set, has_classes=has_classes, has_scorer=True)
        if equal_rows_message(share := of_set["equal_rows"].mean()):
            on_set.append(
                f"{share:.0%} of the test rows equal a training row, for every map alike."
            )
        said += notes.about(name, on_set)
    for sentence in (sentence for sentence, is_advice in on_tuning if is_advice):
        warnings.warn(sentence, stacklevel=2)
    rivals = list(stored["method"].unique())
    return Comparison(
        outcomes,
        [(method, rival) for method in own for rival in rivals],
        protocol.MARGINS,
        notes=said,
        _labels={name: built_in_label(name) for name in rivals},
        _featured=tuple(own),
        _n_corrected=len(own),
        _exact=exact,
        kernel_errors=pd.concat(errors, ignore_index=True),
    )


def built_in_label(name: str) -> str:
    """Return the label that tables and figures show for the built-in feature map `name`."""
    return FAMILIES[name].label if name in FAMILIES else OTHER_MAPS.get(name, name)


def _as_names(datasets: Sequence[str] | None) -> list[str]:
    """Check the `datasets` argument of `benchmark`, and return its names in the standard order.

    None selects all of the benchmark's data sets.
    """
    chosen = [datasets] if isinstance(datasets, str) else datasets
    if chosen is None:
        return list(BENCHMARK_SETS)
    if isinstance(chosen, Mapping) or not len(chosen) or not set(chosen) <= set(BENCHMARK_SETS):
        raise InputError(
            f"datasets must be a list of some of {', '.join(BENCHMARK_SETS)}. For other data, use "
            "compare_features."
        )
    return [name for name in BENCHMARK_SETS if name in chosen]


def _stored_tables(sets: list[str], taken: list[str]) -> tuple[pd.DataFrame, ...]:
    """Load the benchmark's published results for the data sets named in `sets`.

    Returns three tables: the test scores of the built-in feature maps, the test scores of exact
    kernel ridge regression, and the kernel approximation errors. `taken` has the names of the
    user's own maps, and a built-in map with one of those names gets the suffix "(built in)".
    Timings are set to NaN, since they were measured on another machine.
    """
    _require_the_protocol()
    fits, exact, errors = (
        table[table["dataset"].isin(sets)]
        for name in ("comparison.csv", "comparison_exact.csv", "kernel_error.csv")
        for table in [read_csv(PUBLISHED / name)]
    )
    renamed = {"method": {name: f"{name} (built in)" for name in taken}}
    fits = fits.replace(renamed).reindex(columns=OUTCOMES)
    fits[[name for name in OUTCOMES if name.endswith("seconds")]] = np.nan
    fits["step"] = (fits["metric"] == "accuracy") / fits["test_rows"]
    fits["settings"] = [
        {name: float(value) for name, value in (pair.split("=") for pair in text.split())}
        for text in fits["settings"]
    ]
    return fits, exact, errors.replace(renamed)


def _require_the_protocol() -> None:
    """Raise an `InputError` unless the published benchmark scores match protocol.py.

    They must cover every benchmark data set, and have been computed with the same seed and the same
    numbers of splits, rows and features that a user's feature maps will get.
    """
    record = json.loads((PUBLISHED / "provenance" / "comparison.json").read_text(encoding="utf-8"))
    study = record["config"]["comparison"]
    found = [
        record["seed"],
        *(study[key] for key in ("repeats", "train_rows", "test_rows", "draws")),
    ]
    expected = [protocol.SEED, protocol.REPEATS, protocol.TRAIN_ROWS, protocol.TEST_ROWS, 1]
    is_whole = set(BENCHMARK_SETS) <= set(record["datasets"]) - set(record["not_run"])
    if found != expected or tuple(study["n_components"]) != protocol.SIZES or not is_whole:
        raise InputError(
            f"The stored scores in {PUBLISHED} are not a whole run of the benchmark's protocol. "
            "They lack a data set, or were computed with another seed or other numbers of splits, "
            "rows or features, so your scores cannot be compared with them. Restore that folder, "
            "or install randfeat again."
        )
