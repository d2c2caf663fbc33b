"""`randfeat compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from randfeat._cli import console
from randfeat._cli.flags import (
    File,
    Group,
    Seed,
    Target,
    TaskFlag,
    Test,
    Threads,
    Time,
    reading_flags,
)
from randfeat._cli.outputs import not_a_run, of_one_study, writable

if TYPE_CHECKING:
    from randfeat._replication.studies.paper.results import Results
    from randfeat._tabular.reading.options import ReadOptions

_WRITTEN = (
    *("screen.csv", "trials.csv", "boundaries.csv", "provenance.json", "verdict.txt"),
    *(f"table{number}.{suffix}" for number in (1, 2) for suffix in ("csv", "md", "tex")),
    *("table1_tabular.tex", "table2_tabular.tex"),
    *("figure1.png", "figure1.pdf"),
    *("comparison.csv", "comparison_differences.csv", "comparison_overall.csv"),
    *("comparison.png", "comparison.pdf"),
)


@reading_flags()
def compare(
    file: File,
    *,
    target: Target = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for tables and figures.")],
    test: Test = None,
    task: TaskFlag = None,
    group: Group = None,
    time: Time = None,
    features: Annotated[
        list[str] | None,
        typer.Option(metavar="FAMILY", help="A further family: step, or mine.py:Tanh. Repeatable."),
    ] = None,
    n_components: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The number of features. Default: by FILE's size."),
    ] = None,
    trials: Annotated[
        int, typer.Option(min=2, metavar="N", help="Trials, and tuned repeats, of each method.")
    ] = 10,
    margin: Annotated[
        float | None,
        typer.Option(min=0, metavar="SCORE", help="A difference that does not matter, as 0.005."),
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Find whether ReLU, Fourier or other features suit a file best, and run the paper's study."""
    not_a_run(out)
    for name in _WRITTEN:
        writable(out / name, file, test)
    of_one_study(out, _WRITTEN)

    specs = _methods(features or [])

    from randfeat._core import plugins, runtime
    from randfeat._tabular.reading.coded import coded_rows
    from randfeat._tabular.reading.labelled import load_training
    from randfeat._tabular.reading.split import split

    runtime.limit_threads(threads)
    with console.progress(f"Reading {file.name}"):
        table = load_training(file, target, options, task, group=group, time=time)
        parts = split(table, test, seed, options)
    console.notes(parts.notes)

    runtime.start(threads)
    from randfeat._machine import usable_cpus
    from randfeat._replication import one_table
    from randfeat._replication.protocol.experiment import default_n_features
    from randfeat._tabular.interface import own_dataset
    from randfeat._tabular.verdict import judge, verdict_text, write_verdict

    families = {name: plugins.load_family(spec) for name, spec in specs.items()}
    with console.progress(f"Tuning each method on {trials} splits"):
        verdict = judge(
            table,
            coded_rows(table, test, options),
            families,
            n_components,
            default_n_features,
            trials,
            margin,
            seed,
        )
    results = None
    if parts.task == "classification":
        files = {"file": file} | ({"test": test} if test else {})
        own = {"target": target, "task": task, "read": options, "n_features": n_components}
        overrides = {"seed": seed, "trials": trials, "threads": threads or usable_cpus()}
        with console.progress(f"Running the paper's study on {len(parts.y_train):,} rows"):
            results = _paper_study(own_dataset(parts), files, own, overrides, specs)
        (record,) = results.provenance["config"]["datasets"].values()
        record |= {key: name for key, name in (("group", group), ("time", time)) if name}

    # An earlier study stays whole until this one has all its numbers.
    for name in _WRITTEN:
        if name != "verdict.txt":
            (out / name).unlink(missing_ok=True)
    write_verdict(verdict, out)
    if results:
        one_table.write_study(results, out)
        _print_tables(results)
    console.notes(verdict.notes)
    console.results(verdict_text(verdict))
    console.note(f"The tables and figures are in {out}.")


def _paper_study(
    data: Any,
    files: dict[str, Path],
    own: dict[str, Any],
    overrides: dict[str, Any],
    specs: dict[str, str],
) -> "Results":
    """`own` has the data set's settings, and `overrides` those of the config's top level."""
    from randfeat._files import file_digest
    from randfeat._home import DEFAULTS
    from randfeat._replication import one_table
    from randfeat._replication.protocol.config import DatasetSettings
    from randfeat._replication.run import config

    families = {name: spec for name, spec in specs.items() if name != spec}
    settings = config.load(DEFAULTS, overrides | {"methods": [*specs], "families": families})
    name = files["file"].name.partition(".")[0] or files["file"].name
    dataset = DatasetSettings.model_validate({key: path.name for key, path in files.items()} | own)
    checksums = {key: file_digest(path) for key, path in files.items()}
    settings = settings.model_copy(update={"datasets": {name: dataset}})
    return one_table.run_study(data, settings, checksums)


def _print_tables(results: "Results") -> None:
    from randfeat._replication.studies.paper import differences, tables

    console.notes(f"warning: {warning}" for warning in tables.warnings(results))
    for make in (tables.table1, tables.table2, differences.sensitivity_table):
        table = make(results)
        console.results(f"{table.caption}\n{table.text()}")


def _methods(further: list[str]) -> dict[str, str]:
    """Each method's name and its family: the paper's two, then those of `--features`."""
    from randfeat._core.families import FAMILIES
    from randfeat._core.plugins import locate
    from randfeat._replication.protocol.config import RESERVED_NAMES
    from randfeat._replication.protocol.settings import PAPER_METHODS

    specs: dict[str, str] = {}
    for spec in dict.fromkeys([*PAPER_METHODS, *further]):
        name = spec
        if spec not in FAMILIES:
            locate(spec, Path())
            name = spec.rpartition(":")[2].lower().lstrip("_")
            while name in (*RESERVED_NAMES, *specs):
                name += "_own"
        specs[name] = spec
    return specs
