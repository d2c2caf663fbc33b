"""The commands about the paper's experiment: `reproduce`, `verify` and `redraw`.

They run the Snakemake workflow, check its results, and draw the results that ship with randfeat.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from randfeat import _home as home
from randfeat._cli import console
from randfeat._cli.outputs import refuse_workflow_folder

#: Snakemake's flags that say where jobs run. Without one, or a profile, we add `--cores all`.
_PLACEMENT_FLAGS = ("--cores", "-c", "--jobs", "-j", "--executor", "-e", "--profile")
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The run's folder.")]


def reproduce(
    context: typer.Context,
    folder: Folder,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny settings, as a check.")] = False,
) -> None:
    """Rerun the paper's experiments in the folder DIR. Further arguments go to Snakemake."""
    if folder.name.startswith("-"):
        raise typer.BadParameter(
            f"{folder} looks like a flag; give the run's folder, DIR, before Snakemake's arguments"
        )
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "snakemake"]
    # Snakemake heeds only the last --configfile, so all the files must follow one.
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    given, arguments = parser.parse_known_args(context.args)
    files = [str(home.QUICK), *given.configfile] if quick else given.configfile
    if files:
        command += ["--configfile", *files]
    has_profile = os.environ.get("SNAKEMAKE_PROFILE", "none") not in ("", "none")
    if not (has_profile or any(argument.startswith(_PLACEMENT_FLAGS) for argument in context.args)):
        command += ["--cores", "all"]
    command += ["--snakefile", str(home.SNAKEFILE), "--directory", str(folder), *arguments]
    os.execv(sys.executable, command)  # so that signals and the exit status are Snakemake's own


def verify(
    folder: Folder,
    against: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Another run. Default: the published one.")
    ] = None,
) -> None:
    """Check that the results of `randfeat reproduce` in DIR agree with the published results.

    Exit with 0 if they agree, and otherwise with 1.
    """
    from randfeat._replication.studies.paper.agreement import CURVE_TOLERANCE, compare
    from randfeat._replication.studies.paper.results import Results

    run, reference = (
        Results.load(path / "results" if (path / "results").is_dir() else path)
        for path in (folder, against or home.PUBLISHED)
    )
    agreement = compare(run, reference)
    console.results(agreement.table.text())
    console.result(
        f"{agreement.agreeing} of {len(agreement.table.rows)} entries of Table 1 agree. A mean "
        "accuracy may differ by 0.01 + 2 × the published standard deviation, and a curve of "
        f"Figure 1 by {CURVE_TOLERANCE} on average."
    )
    if left := [name for name in reference.datasets if name not in run.datasets]:
        console.note(f"Data sets not compared, since this run lacks them: {', '.join(left)}.")
    ours, theirs = (_comparable_config(each.provenance["config"]) for each in (run, reference))
    keys = ("seed", "pin", "folds", "trials", "training", "datasets")
    if changed := [key for key in keys if ours.get(key) != theirs.get(key)]:
        console.note(
            f"The configs of the two runs differ in: {', '.join(changed)}. "
            "That can change the results."
        )
    raise typer.Exit(0 if agreement.whole else 1)


def _comparable_config(config: dict[str, Any]) -> dict[str, Any]:
    """Return a run's recorded `config` in a form that can be compared with another run's.

    Training settings that are unset get the paper's values, and the data sets' unset keys are
    dropped. Two configs then differ only where the difference can affect the results.
    """
    from randfeat._replication.protocol.settings import PAPER_TRAINING

    def given(settings: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if value is not None}

    training = PAPER_TRAINING | {"precondition": False} | given(config["training"])
    datasets = {name: given(settings) for name, settings in config["datasets"].items()}
    return config | {"training": training, "datasets": datasets}


def redraw(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")],
) -> None:
    """Draw the tables, figures and report from the results that ship with randfeat.

    They are written to the folder DIR. Nothing is trained.
    """
    from randfeat._replication.run.report import draw
    from randfeat._replication.studies.folder import RunFolder, studies_in

    refuse_workflow_folder(folder / "results")
    studies = studies_in(home.PUBLISHED)
    draw(RunFolder(folder / "results", folder / "figures", studies, source=home.PUBLISHED))
    console.note(
        f"The tables and figures are in {folder}. Start with {folder / 'results' / 'report.html'}."
    )
