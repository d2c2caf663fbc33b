"""`randfeat compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from randfeat._cli import console
from randfeat._cli.flags import File, Seed, Target, TaskFlag, Test, Threads, reading_flags
from randfeat._cli.outputs import not_a_run, writable

if TYPE_CHECKING:
    from randfeat._tables.options import ReadOptions

_WRITTEN = (
    *("screen.csv", "trials.csv", "boundaries.csv", "provenance.json", "verdict.txt"),
    *(f"table{number}.{suffix}" for number in (1, 2) for suffix in ("csv", "md", "tex")),
    *("table1_tabular.tex", "table2_tabular.tex"),
    *("figure1.png", "figure1.pdf"),
)


@reading_flags()
def compare(
    file: File,
    *,
    target: Target = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for tables and figure.")],
    test: Test = None,
    task: TaskFlag = None,
    features: Annotated[
        list[str] | None,
        typer.Option(metavar="FAMILY", help="A further family: step, or mine.py:Tanh. Repeatable."),
    ] = None,
    n_components: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The number of features. Default: by FILE's size."),
    ] = None,
    trials: Annotated[int, typer.Option(min=2, metavar="N", help="Trials of each method.")] = 10,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Run the paper's study on a file: ReLU against Fourier features, and any others."""
    not_a_run(out)
    for name in _WRITTEN:
        writable(out / name, file, test)

    methods = _methods(features or [])

    from randfeat._core import runtime
    from randfeat._studies.paper.own_data import own_dataset
    from randfeat._tables.split import load_split

    runtime.limit_threads(threads)
    with console.progress(f"Reading {file.name}"):
        split = load_split(file, target, test=test, seed=seed, options=options, task=task)
        data = own_dataset(split)
    console.notes(split.notes)

    from randfeat._machine import usable_cpus
    from randfeat._run import config, digests, home
    from randfeat._studies.paper import comparison, differences, tables
    from randfeat._studies.paper.config import DatasetSettings

    runtime.start(threads)
    files = {"file": file} | ({"test": test} if test else {})
    own = DatasetSettings.model_validate(
        {key: path.name for key, path in files.items()}
        | {"target": target, "task": task, "read": options, "n_features": n_components}
    )
    overrides = {"seed": seed, "trials": trials, "threads": threads or usable_cpus(), **methods}
    datasets = {file.name.partition(".")[0] or file.name: own}
    settings = config.load(home.DEFAULTS, overrides).model_copy(update={"datasets": datasets})
    checksums = {key: digests.file_digest(path) for key, path in files.items()}
    with console.progress(f"Comparing on {len(data.y_train):,} rows"):
        results = comparison.compare(data, settings, checksums)
    comparison.write(results, out)

    console.notes(f"warning: {warning}" for warning in tables.warnings(results))
    for table in (tables.table1(results), tables.table2(results)):
        console.results(f"{table.caption}\n{table.text()}")
    sensitivity = differences.sensitivity_table(results)
    console.results(f"{sensitivity.caption}\n{sensitivity.text()}")
    console.results(comparison.verdict(results))
    console.note(f"The tables, Figure 1 and their CSVs are in {out}.")


def _methods(specs: list[str]) -> dict[str, Any]:
    """The config's `methods` and `families`: the paper's two, then those of `--features`."""
    from randfeat._core.families import FAMILIES
    from randfeat._core.plugins import locate
    from randfeat._studies.paper.settings import PAPER_METHODS

    methods, families = list(PAPER_METHODS), {}
    for spec in dict.fromkeys(specs):
        name = spec
        if spec not in FAMILIES:
            locate(spec, Path())
            name = spec.rpartition(":")[2].lower().lstrip("_")
            while name in FAMILIES or name in families:
                name += "_own"
            families[name] = spec
        methods += [name] * (name not in methods)
    return {"methods": methods, "families": families}
