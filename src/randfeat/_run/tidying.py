"""Keeping a run's folder honest: nothing damaged, abandoned or out of date passes for a result.

A study's tables have fixed names, so a stamp beside them tells which results they hold. Its name
has the digest of those results, and its content is the tables' checksums.
"""

import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from randfeat._files import write_text
from randfeat._run.digests import file_digest
from randfeat._run.job import is_absence_mark, say, sealed_content
from randfeat._studies.registry import ALWAYS, STUDIES

#: The files under results/ that the report is made of.
REPORT = ("report.html", "report.md", "verdicts.csv")


def stamp_path(study: str, key: str) -> str:
    return f"results/jobs/{study}.{key}.stamp"


def write_stamp(stamp: Path) -> None:
    """Record that a study's tables have been written anew, and remove what the old ones gave."""
    results, tables = stamp.parents[1], STUDIES[study_of(stamp)].tables
    _remove_drawings(stamp)
    write_text(stamp, json.dumps({name: file_digest(results / name) for name in tables}, indent=1))


def clear_other_results(stamp: Path) -> None:
    """If a study's tables hold other results than `stamp` names, remove them and their drawings.

    The jobs' rows stay, so going back to those results costs no training.
    """
    if _other_stamps(stamp):
        remove(stamp.parents[1] / name for name in STUDIES[study_of(stamp)].tables)
        _remove_drawings(stamp)


def _remove_drawings(stamp: Path) -> None:
    name, results, others = study_of(stamp), stamp.parents[1], _other_stamps(stamp)
    drawn = [results / file for file in STUDIES[name].summaries]
    drawn += [results.parent / file for file in STUDIES[name].figure_files]
    if others or name in ALWAYS:  # a report does not show a study that is new to the folder
        drawn += [results / file for file in REPORT]
    if any(path.exists() for path in drawn):
        targets = "report" if name in ALWAYS else f"{name} report"
        say(
            f"The results of `{name}` are being replaced, so what was drawn from the old ones is "
            f"removed. `snakemake {targets}` draws it all anew."
        )
    remove([*drawn, *others])


def _other_stamps(stamp: Path) -> set[Path]:
    return set(stamp.parent.glob(f"{study_of(stamp)}.*.stamp")) - {stamp}


def keep_copy(rows: Path) -> None:
    """Guard finished rows that Snakemake is about to make again, as after a loss of data/."""
    shutil.copy2(rows, rows.with_name(f"{rows.name}.kept"))


def _restore_copies(root: Path) -> None:
    """Put back the guarded rows whose job then failed, or found its data absent."""
    for copy in list(root.glob("results/jobs/**/*.csv.kept")):
        if copy.with_suffix("").exists():
            copy.unlink()
        else:
            copy.replace(copy.with_suffix(""))


def damaged_files(root: Path) -> Iterator[Path]:
    """The jobs' outputs that were cut short or changed, and tables that differ from their stamp."""
    for path in _job_outputs(root):
        if path.suffix == ".npz" and not (is_absence_mark(path) or zipfile.is_zipfile(path)):
            yield path
        if path.suffix == ".csv" and not (is_absence_mark(path) or sealed_content(path)):
            yield path
    for stamp in root.glob("results/jobs/*.stamp"):
        try:
            checksums = json.loads(stamp.read_bytes())
        except ValueError:  # a stamp with no checksums
            continue
        tables = {root / "results" / name: sha256 for name, sha256 in checksums.items()}
        yield from (path for path in tables if path.exists() and file_digest(path) != tables[path])


def set_aside(damaged: Path) -> None:
    """Rename it, so that Snakemake makes it anew and no edit of the user's is lost."""
    damaged.replace(damaged.with_name(f"{damaged.name}.damaged"))


def leave_ready(root: Path) -> None:
    """Put back guarded rows, and remove the marks of absent data, so the next run tries again."""
    remove(path for path in _job_outputs(root) if is_absence_mark(path))
    _restore_copies(root)


def downloads(root: Path, dataset: str = "*") -> Iterator[Path]:
    """The outputs of the rule `download`: a set's checksums, or the mark of its absence."""
    return root.glob(f"data/jobs/download/{dataset}/*")


def remove_abandoned_files(root: Path) -> None:
    """Remove the half-written files of processes that no longer exist."""
    for folder in ("data", "results", "figures"):
        for path in list((root / folder).rglob(".*.partial*")):
            pid = path.name.rpartition(".partial")[0].rpartition(".")[2]
            if pid.isdigit() and not psutil.pid_exists(int(pid)):
                path.unlink(missing_ok=True)


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        path.unlink(missing_ok=True)


def _job_outputs(root: Path) -> list[Path]:
    """They lie in a folder named for their rule, and at least one more."""
    patterns = ("data/jobs/*/*/**/[!.]*.*", "results/jobs/*/*/**/[!.]*.csv")
    return [path for pattern in patterns for path in root.glob(pattern) if path.is_file()]


def study_of(stamp: Path) -> str:
    return stamp.name.partition(".")[0]
