"""The command `randfeat compare`, which finds the family of features that suits a user's table.

It always ranks the families by a comparison on repeated splits (`_tabular.verdict`). For
classification, it also runs the paper's experiment on the table (`_replication.one_table`).
"""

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
from randfeat._cli.outputs import refuse_unrelated_files, refuse_workflow_folder, writable

if TYPE_CHECKING:
    from randfeat._replication.studies.paper.results import Results
    from randfeat._tabular.reading.options import ReadOptions

#: Every file that the command may write in --out. They are checked before any work starts.
_OUTPUT_FILES = (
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
        int,
        typer.Option(min=2, metavar="N", help="How many splits, and trials of the paper's study."),
    ] = 10,
    margin: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="SCORE", help="The largest negligible difference, such as 0.005."
        ),
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Find whether ReLU, Fourier or other features suit a file best, and run the paper's study."""
    refuse_workflow_folder(out)
    for name in _OUTPUT_FILES:
        writable(out / name, file, test)
    refuse_unrelated_files(out, _OUTPUT_FILES)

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
    from randfeat._tabular.interface import classification_dataset
    from randfeat._tabular.verdict import compare_families, verdict_text, write_verdict

    families = {name: plugins.load_family(spec) for name, spec in specs.items()}
    with console.progress(f"Tuning each method on {trials} splits"):
        verdict = compare_families(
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
        dataset_settings = {
            "target": target,
            "task": task,
            "read": options,
            "n_features": n_components,
        }
        overrides = {"seed": seed, "trials": trials, "threads": threads or usable_cpus()}
        with console.progress(f"Running the paper's study on {len(parts.y_train):,} rows"):
            results = _paper_study(
                classification_dataset(parts), files, dataset_settings, overrides, specs
            )
        (record,) = results.provenance["config"]["datasets"].values()
        record |= {key: name for key, name in (("group", group), ("time", time)) if name}

    # An earlier comparison's files are deleted only now that all new results are computed.
    # Its verdict.txt is overwritten instead, since that file marks the folder as a comparison's.
    for name in _OUTPUT_FILES:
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
    dataset_settings: dict[str, Any],
    overrides: dict[str, Any],
    specs: dict[str, str],
) -> "Results":
    """Run the paper's experiment (a grid search, then repeated trials) on a user's table.

    `data` is the table as a `Dataset`. `files` has the paths that it was read from, under the keys
    "file" and optionally "test"; their names and checksums are recorded with the results.
    `dataset_settings` is the table's entry under `datasets` in the config, and `overrides` replaces
    top-level keys of the default config. `specs` maps each method's name to its family of features,
    such as "relu" or "mine.py:Tanh".
    """
    from randfeat._files import file_digest
    from randfeat._home import DEFAULTS
    from randfeat._replication import one_table
    from randfeat._replication.protocol.config import DatasetSettings
    from randfeat._replication.run import config

    families = {name: spec for name, spec in specs.items() if name != spec}
    settings = config.load(DEFAULTS, overrides | {"methods": [*specs], "families": families})
    name = files["file"].name.partition(".")[0] or files["file"].name
    file_names = {key: path.name for key, path in files.items()}
    dataset = DatasetSettings.model_validate(file_names | dataset_settings)
    checksums = {key: file_digest(path) for key, path in files.items()}
    settings = settings.model_copy(update={"datasets": {name: dataset}})
    return one_table.run_study(data, settings, checksums)


def _print_tables(results: "Results") -> None:
    """Print the results of the paper's experiment on a user's table, as three tables.

    The first two have the layout of the paper's Tables 1 and 2. The third shows how sensitive each
    method's accuracy is to the bandwidth. Any warnings about the results are printed first.
    """
    from randfeat._replication.studies.paper import differences, tables

    console.notes(f"warning: {warning}" for warning in tables.warnings(results))
    for make in (tables.table1, tables.table2, differences.sensitivity_table):
        table = make(results)
        console.results(f"{table.caption}\n{table.text()}")


def _methods(further: list[str]) -> dict[str, str]:
    """Return the families of random features to compare, as a dict from short name to definition.

    A definition is a built-in family such as "relu", or a user's file and class such as
    "mine.py:Tanh". The paper's two families, Fourier and ReLU, come first, followed by `further`,
    the values of `--features`. A built-in family is its own short name. "mine.py:Tanh" is named
    "tanh", with "_own" appended if that name is taken.
    """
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
