"""For each set: a method's scores, its kernel error, and the exact machine of each kernel."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from randfeat._core.families import FAMILIES, Fourier
from randfeat._datasets.registry import identities, require_different_sets
from randfeat._replication.protocol import inputs
from randfeat._replication.protocol.job import Cost, Job, together
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.comparison.settings import NYSTROEM, StudySettings
from randfeat._replication.studies.study import Study

_TUNING = ["settings", "edges", "rising", "train_rows", "test_rows"]
TABLES = {
    "comparison.csv": [
        *("dataset", "method", "n_components", "repeat", "draw", "score", "seconds", *_TUNING),
        *("overlap", "groups", "baseline", "renewed", "skipped"),
        *("fit_seconds", "transform_seconds", "tuning_seconds"),
    ],
    "comparison_exact.csv": ["dataset", "method", "repeat", "score", "seconds", *_TUNING],
    "kernel_error.csv": [
        *("dataset", "method", "n_components", "repeat", "gamma", "frobenius", "spectral")
    ],
}


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    study: StudySettings = config.comparison
    files = {name: inputs.checksums(config, name) for name in config.selected}
    require_different_sets(
        {
            name: (*sorted(own.values()), config.datasets[name].target) if own else name
            for name, own in files.items()
        }
    )
    specs = {method: _spec(config, method) for method in study.compared(config)}
    kernels = [m for m, spec in specs.items() if "transformer" not in spec]
    machines = dict.fromkeys(_owner_of_kernel(m, specs[m]["features"]) for m in kernels)
    sizes, error_sizes = (sorted(set(own.n_components)) for own in (study, study.kernel_error))

    drawn: list[Job] = []
    for method in specs:
        asked: dict[str, Any] = {
            "comparison.csv": {"sizes": sizes, "draws": study.draws},
            "kernel_error.csv": {"sizes": error_sizes, "n_rows": study.kernel_error.rows},
        }
        products = 9 * study.draws * sum(n * n + 50 * n for n in sizes)
        products += sum(n * n for n in error_sizes)
        drawn += _jobs(config, planner, method, asked, products, max(sizes + error_sizes))
    exact: list[Job] = []
    for method in machines if study.exact_search_rows else ():
        asked = {"comparison_exact.csv": {"search_rows": study.exact_search_rows}}
        exact += _jobs(config, planner, method, asked, 3 * study.train_rows**2, study.train_rows)

    def rows(table: str, jobs: list[Job]) -> TableRows:
        methods = dict.fromkeys(job.methods[0] for job in jobs)
        pairs = ((name, method) for name in config.selected for method in methods)
        return TableRows(
            jobs, [{"table": table, "dataset": name, "method": m} for name, m in pairs]
        )

    return {table: rows(table, exact if "exact" in table else drawn) for table in TABLES}


def _jobs(
    config: Any, planner: Planner, method: str, asked: Mapping[str, Any], products: int, width: int
) -> Iterator[Job]:
    """One method's jobs. Its fits take so many `products` for each row, and are at most so wide."""
    study, spec = config.comparison, _spec(config, method)
    design = study.model_dump(include={"repeats", "train_rows", "test_rows"}) | {
        "seed": config.seed
    }
    checks = inputs.check_jobs(config, [method]) + _transformer_checks(config, method)
    identity = identities(config.datasets)
    sets_by_data = defaultdict(list)
    for name in config.selected:
        table = name if config.datasets[name].file else None
        sets_by_data[table, tuple(planner.data(config, name, scaled=False))].append(name)
    for (table, data), sets in sets_by_data.items():
        # Each repeat encodes a user's table from its own training rows, so the job reads the files
        # itself. It waits for their `prepare`, which reports once on how they were read.
        files = inputs.users_files(config, table) if table else {}
        for batch in together(sets, lambda name: _cost(config, name, products, width).seconds):
            designs = [
                design | {"dataset": s, "identity": identity[s], "recipe": config.recipe(s)}
                for s in batch
            ]
            yield Job(
                "comparison",
                "randfeat._replication.studies.comparison.compute:measure",
                {"designs": designs, "spec": spec, "tables": asked},
                inputs={} if table else {"data": data},
                after=[*checks, *data] if table else checks,
                places={"files": {key: str(path) for key, path in files.items()}},
                users_code=[code for check in checks for code in check.users_code],
                users_files=[*files.values(), *(p for check in checks for p in check.users_files)],
                sets=batch,
                methods=[method],
                part=next(iter(asked)).removesuffix(".csv"),
                cost=Cost.of_all(_cost(config, name, products, width) for name in batch),
                threads=config.threads,
            )


def _transformer_checks(config: Any, method: str) -> list[Job]:
    """A job that finds the label, if the method is a transformer of the user's."""
    if not (own := config.comparison.transformers.get(method)):
        return []
    check = Job(
        "check_family",
        "randfeat._replication.studies.comparison.compute:check_transformer",
        {"spec": _spec(config, method)},
        users_code=[own.transformer],
        users_files=inputs.listed_files(own.files, f"comparison.transformers.{method}.files"),
        methods=[method],
        cost=Cost(0, 900),
        threads=1,
    )
    return [check]


def _spec(config: Any, method: str) -> dict[str, Any]:
    """A method's name, and its `transformer` or its `features`, with any grid."""
    if method in config.comparison.transformers:
        return {"name": method} | config.comparison.transformers[method].model_dump(
            exclude={"files"}
        )
    own = config.families.get(method)
    grid = {"gamma": [10**g / 2 for g in own.log10_gamma]} if own and own.log10_gamma else {}
    return {"name": method, "features": (own and own.features) or method, "grid": grid}


def _owner_of_kernel(method: str, features: str) -> str:
    """The built-in methods that approximate the Gaussian kernel share Fourier's exact machine."""
    is_gaussian = features in FAMILIES and type(FAMILIES[features]).kernel is Fourier.kernel
    return "fourier" if is_gaussian or features == NYSTROEM else method


def _cost(config: Any, name: str, products: int, width: int) -> Cost:
    study, (rows, columns, _) = config.comparison, config.size(name)
    megabytes = 12e-6 * rows * columns + 40e-6 * width * (study.train_rows + study.test_rows)
    return Cost(study.repeats * study.train_rows * products / 1.7e9, 1200 + round(megabytes))


STUDY = Study(
    plan,
    TABLES,
    figures=("comparison", "comparison_costs", "kernel_error"),
    summaries={
        "differences": [
            f"comparison_{name}.{suffix}"
            for name in ("differences", "overall")
            for suffix in ("csv", "tex")
        ]
    },
    settings=StudySettings,
)
