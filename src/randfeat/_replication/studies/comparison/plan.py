"""The jobs of the study `comparison`, which benchmarks feature maps against each other.

Each data set has one job for each feature map, and one for each exact kernel that they approximate.
"""

from collections.abc import Mapping
from typing import Any

from randfeat._comparison.names import OTHER_MAPS
from randfeat._core.families import FAMILIES, Fourier
from randfeat._datasets.registry import BENCHMARK_SETS, identities, require_different_sets
from randfeat._replication.protocol import inputs
from randfeat._replication.protocol.job import Cost, Job
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.comparison.settings import ComparisonSettings
from randfeat._replication.studies.study import Study

_TUNING = ["settings", "edges", "rising", "train_rows", "test_rows"]
TABLES = {
    "comparison.csv": [
        *("dataset", "method", "n_components", "repeat", "draw", "score", "seconds", *_TUNING),
        *("overlap", "groups", "baseline", "renewed", "skipped"),
        *("fit_seconds", "transform_seconds", "tuning_seconds"),
        *("metric", "width", "linear", "equal_rows"),
    ],
    "comparison_exact.csv": ["dataset", "method", "repeat", "score", "seconds", *_TUNING],
    "kernel_error.csv": [
        *("dataset", "method", "n_components", "repeat", "gamma", "frobenius", "spectral", "bias")
    ],
}


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    study: ComparisonSettings = config.comparison
    names, methods = study.sets(config), study.compared(config)
    require_different_sets({name: _fingerprint(config, name) for name in names})
    data = {name: _data_jobs(config, planner, name) for name in names}
    sizes, error_sizes = (sorted(set(each.n_components)) for each in (study, study.kernel_error))

    asked: dict[str, Any] = {
        "comparison.csv": {"sizes": sizes, "draws": study.draws},
        "kernel_error.csv": {"sizes": error_sizes, "n_rows": study.kernel_error.rows},
    }
    # The seconds serve only to order the jobs and to estimate the time that is left.
    seconds = 6e-10 * study.repeats * study.draws * study.train_rows * sum(n * n for n in sizes)
    drawn = [
        _job(config, name, data[name], method, asked, seconds, max(sizes + error_sizes))
        for name in names
        for method in methods
    ]
    kernels = dict.fromkeys(filter(None, (kernel_of(config, method) for method in methods)))
    repeats = min(study.exact_repeats, study.repeats)
    asked = {"comparison_exact.csv": {"search_rows": study.exact_search_rows, "repeats": repeats}}
    seconds = 2e-10 * repeats * study.train_rows**3
    exact = [
        _job(config, name, data[name], kernel, asked, seconds, study.train_rows)
        for name in names
        for kernel in (kernels if study.exact_search_rows else ())
    ]

    def rows(table: str, jobs: list[Job]) -> TableRows:
        index = [{"table": table, "dataset": j.sets[0], "method": j.methods[0]} for j in jobs]
        return TableRows(jobs, index)

    return {table: rows(table, exact if "exact" in table else drawn) for table in TABLES}


def kernel_of(config: Any, method: str) -> str | None:
    """Return the name of the method whose exact kernel the feature map `method` approximates.

    All built-in maps of the Gaussian kernel give "fourier", so that this kernel is fitted only
    once. A user's transformer and the map "pairs" give None. Any other method gives its own name.
    """
    spec = _spec(config, method)
    if "transformer" in spec or spec["features"] == "pairs":
        return None
    return "fourier" if is_gaussian(spec["features"]) else method


def is_gaussian(built_in: str) -> bool:
    """Tell whether the built-in feature map named `built_in` approximates the Gaussian kernel."""
    if built_in in FAMILIES:
        return type(FAMILIES[built_in]).kernel is Fourier.kernel
    return built_in in OTHER_MAPS and built_in != "pairs"


def _is_benchmark(config: Any, name: str) -> bool:
    """Tell whether `name` is one of the built-in real data sets for benchmarking feature maps.

    It is False for synthetic data, and for a user's data set even if that has a built-in name.
    """
    return name not in config.datasets or (name in BENCHMARK_SETS and config.is_built_in(name))


def _fingerprint(config: Any, name: str) -> Any:
    """Return a value that identifies the contents of the data set `name`, to detect duplicates.

    It consists of the checksums of the data files and the name of the target column. A synthetic
    data set has no files, so its name is returned.
    """
    target = config.datasets[name].target if name in config.datasets else None
    checksums = sorted(inputs.checksums(config, name).values())
    return (*checksums, target) if checksums else name


def _data_jobs(config: Any, planner: Planner, name: str) -> list[Job]:
    if _is_benchmark(config, name):
        return [inputs.benchmark_rows_job(config, name, planner._downloads)]
    return planner.data(config, name, scaled=False)


def _job(
    config: Any,
    name: str,
    data: list[Job],
    method: str,
    tables: Mapping[str, Any],
    seconds: float,
    width: int,
) -> Job:
    """Create the job that evaluates the feature map `method` on the data set `name`.

    `data` lists the jobs that prepare the data set. `tables` maps each results file to compute to
    the arguments of its measurement. `seconds` is the estimated run time, and `width`, the number
    of columns of the job's largest matrix, serves to estimate its memory.
    """
    study, entry = config.comparison, config.datasets.get(name)
    design = study.model_dump(include={"repeats", "train_rows", "test_rows"})
    design |= {"dataset": name, "seed": config.seed, "is_benchmark": _is_benchmark(config, name)}
    design["identity"] = identities(config.datasets).get(name)
    files = {}
    if entry and entry.file:
        # Each repeat encodes a user's table from its own training rows, so the job reads the files
        # itself. It still waits for `data`, which reports once on how they were read.
        files = inputs.users_files(config, name)
        design["reading"] = entry.model_dump(include={"target", "task", "read"})
    checks = inputs.check_jobs(config, [method]) + _transformer_checks(config, method)
    rows, columns, _ = config.size(name)
    held = (study.train_rows + study.test_rows) * (60 * width + 4 * study.repeats * columns)
    return Job(
        "comparison",
        "randfeat._replication.studies.comparison.compute:measure",
        {"design": design, "spec": _spec(config, method), "tables": tables},
        inputs={} if files else {"data": data},
        after=[*checks, *data] if files else checks,
        places={"files": {key: str(path) for key, path in files.items()}},
        users_code=[code for check in checks for code in check.users_code],
        users_files=[*files.values(), *(path for check in checks for path in check.users_files)],
        sets=[name],
        methods=[method],
        part=next(iter(tables)).removesuffix(".csv"),
        cost=Cost(seconds, 1200 + round((12 * rows * columns + held) / 1e6)),
        threads=config.threads,
    )


def _transformer_checks(config: Any, method: str) -> list[Job]:
    """Return a list with a job that tests `method`, if that is a user's scikit-learn transformer.

    The job instantiates the transformer, so that errors show early, and records its display name.
    For any other method the list is empty.
    """
    if not (entry := config.comparison.transformers.get(method)):
        return []
    check = Job(
        "check_family",
        "randfeat._replication.studies.comparison.compute:check_transformer",
        {"spec": _spec(config, method)},
        users_code=[entry.transformer],
        users_files=inputs.listed_files(entry.files, f"comparison.transformers.{method}.files"),
        methods=[method],
        cost=Cost(0, 900),
        threads=1,
    )
    return [check]


def _spec(config: Any, method: str) -> dict[str, Any]:
    """Describe the feature map `method` as a JSON-serialisable dictionary, to pass to a job.

    It holds the `name`, the hyperparameter `grid` (None for the default), and either `transformer`,
    which locates a user's scikit-learn transformer, or `features`, which names a built-in map or a
    user's class of random features.
    """
    if entry := config.comparison.transformers.get(method):
        return {"name": method} | entry.model_dump(exclude={"files"})
    family, grid = config.families.get(method), None
    if family and family.log10_gamma:  # the config has the paper's γ, which is twice `gamma`
        grid = {"gamma": [10**power / 2 for power in family.log10_gamma]}
    return {"name": method, "features": (family and family.features) or method, "grid": grid}


STUDY = Study(
    plan,
    TABLES,
    figures=("comparison", "comparison_scores", "comparison_costs", "kernel_error"),
    summaries={
        "differences": [
            f"comparison_{name}.{suffix}"
            for name in ("differences", "overall")
            for suffix in ("csv", "tex")
        ]
    },
    settings=ComparisonSettings,
)
