"""For each set: a method's scores, its kernel error, and the exact machine of each kernel."""

from collections.abc import Iterator
from typing import Any

from randfeat._core.families import FAMILIES, Fourier
from randfeat._studies.comparison.settings import NYSTROEM, StudySettings
from randfeat._studies.paper.costs import Cost
from randfeat._studies.study import Study, Task

_OUTCOME = ["repeat", "score", "seconds", "settings", "edges", "rising", "train_rows", "test_rows"]
TABLES = {
    "comparison.csv": ["dataset", "method", "n_components", *_OUTCOME, "overlap"],
    "comparison_exact.csv": ["dataset", "method", *_OUTCOME],
    "kernel_error.csv": [
        *("dataset", "method", "n_components", "repeat", "gamma", "frobenius", "spectral")
    ],
}


def tasks(config: Any) -> Iterator[Task]:
    study: StudySettings = config.comparison
    specs = {method: _spec(config, method) for method in study.compared(config)}
    kernels = [m for m, spec in specs.items() if "transformer" not in spec]
    machines = dict.fromkeys(_owner_of_kernel(m, specs[m]["features"]) for m in kernels)
    sizes, error_sizes = (sorted(set(own.n_components)) for own in (study, study.kernel_error))
    rows = study.model_dump(include={"repeats", "train_rows", "test_rows"}) | {"seed": config.seed}

    def task(function: str, table: str, name: str, method: str, cost: Cost, **more: Any) -> Task:
        spec = _spec(config, method)
        arguments = {"design": rows | {"dataset": name}, "spec": spec, **more}
        source = spec.get("transformer") or spec["features"]
        code = [] if source in (*FAMILIES, NYSTROEM) else [source]
        return Task(
            function, table, name, [method], arguments, part=function, cost=cost, users_code=code
        )

    for name in config.selected:
        for method in specs:
            cost = _cost(config, name, 9 * sum(n * n + 50 * n for n in sizes), sizes[-1])
            yield task("scores", "comparison.csv", name, method, cost, sizes=sizes)
        for method in kernels:
            cost = _cost(config, name, sum(n * n for n in error_sizes), error_sizes[-1])
            more = {"sizes": error_sizes, "n_rows": study.kernel_error.rows}
            yield task("kernel_error", "kernel_error.csv", name, method, cost, **more)
        for method in machines if study.exact_search_rows else ():
            cost = _cost(config, name, 3 * study.train_rows**2, study.train_rows)
            more = {"search_rows": study.exact_search_rows}
            yield task("exact_scores", "comparison_exact.csv", name, method, cost, **more)


def _spec(config: Any, method: str) -> dict[str, Any]:
    """A method's name, and its `transformer` or its `features`, with any grid."""
    if method in config.comparison.transformers:
        return {"name": method} | config.comparison.transformers[method].model_dump()
    own = config.families.get(method)
    grid = {"gamma": [10**g / 2 for g in own.log10_gamma]} if own and own.log10_gamma else {}
    return {"name": method, "features": (own and own.features) or method, "grid": grid}


def _owner_of_kernel(method: str, features: str) -> str:
    """The built-in methods that approximate the Gaussian kernel share Fourier's exact machine."""
    is_gaussian = features in FAMILIES and type(FAMILIES[features]).kernel is Fourier.kernel
    return "fourier" if is_gaussian or features == NYSTROEM else method


def _cost(config: Any, name: str, products: int, width: int) -> Cost:
    """For fits that take so many multiplications for each training row, at most so wide."""
    study, (rows, columns, _) = config.comparison, config.size(name)
    megabytes = 12e-6 * rows * columns + 40e-6 * width * (study.train_rows + study.test_rows)
    return Cost(study.repeats * study.train_rows * products / 1.7e9, 1200 + round(megabytes))


STUDY = Study(
    tasks,
    TABLES,
    figures=("comparison", "kernel_error"),
    summaries=("comparison_differences.csv", "comparison_differences.tex"),
    settings=StudySettings,
)
