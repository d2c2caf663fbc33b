"""`randfeat compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from randfeat._cli import console
from randfeat._cli.flags import File, Seed, Target, TaskFlag, Test, Threads, reading_flags
from randfeat._cli.outputs import not_a_run, writable

if TYPE_CHECKING:
    from randfeat._tables.options import ReadOptions

_WRITTEN = (
    *("screen.csv", "trials.csv", "boundaries.csv", "provenance.json", "verdict.txt"),
    *(f"table{number}.{suffix}" for number in (1, 2) for suffix in ("csv", "md", "tex")),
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
    n_components: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The number of features. Default: by FILE's size."),
    ] = None,
    trials: Annotated[int, typer.Option(min=2, metavar="N", help="Trials of each method.")] = 10,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Run the paper's study on a file: ReLU against Fourier features."""
    not_a_run(out)
    for name in _WRITTEN:
        writable(out / name, file, test)

    from randfeat._experiments.own_data import own_dataset
    from randfeat._tables.split import load_split

    with console.progress(f"Reading {file.name}"):
        split = load_split(file, target, test=test, seed=seed, options=options, task=task)
        data = own_dataset(split)
    console.notes(split.notes)

    from randfeat._core import runtime
    from randfeat._machine import usable_cpus
    from randfeat._pipeline import comparison
    from randfeat._pipeline.dataset_settings import DatasetSettings
    from randfeat._reporting import contest, tables

    runtime.start(threads)
    files = {"file": file} | ({"test": test} if test else {})
    own = DatasetSettings.model_validate(
        {key: path.name for key, path in files.items()}
        | {"target": target, "task": task, "read": options, "n_features": n_components}
    )
    overrides = {"seed": seed, "trials": trials, "threads": threads or usable_cpus()}
    with console.progress(f"Comparing on {len(data.y_train):,} rows"):
        results = comparison.compare(data, own, files, overrides)
    comparison.write(results, out)

    console.notes(f"warning: {warning}" for warning in tables.warnings(results))
    for grid in (tables.table1(results), tables.table2(results)):
        console.results(f"{grid.caption}\n{grid.text()}")
    console.result(contest.sentence(results.trials))
    console.note(f"The tables, Figure 1 and their CSVs are in {out}.")
