"""Keeping a run's folder honest: nothing damaged, abandoned or out of date passes for a result.

A study's tables have fixed names, so a stamp beside them tells which results they hold. Its name
has the digest of those results, and its content is the tables' checksums.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from randfeat._files import write_text
from randfeat._run.digests import file_digest
from randfeat._run.job import is_absence_mark, say, sealed_content
from randfeat._studies.registry import STUDIES

#: The files under results/ that the report is made of.
REPORT = ("report.html", "report.md", "verdicts.csv")


def stamp_path(study: str, key: str) -> str:
    return f"results/jobs/{study}.{key}.stamp"


def write_stamp(stamp: Path) -> None:
    """Record that a study's tables have been written anew."""
    clear_other_results(stamp, keep_tables=True)
    results, tables = stamp.parents[1], STUDIES[study_of(stamp)].tables
    write_text(stamp, json.dumps({name: file_digest(results / name) for name in tables}, indent=1))


def clear_other_results(stamp: Path, *, keep_tables: bool = False) -> None:
    """If a study's tables hold other results than `stamp` names, remove all that was made of them.

    The jobs' rows stay, so going back to those results costs no training.
    """
    name, results = study_of(stamp), stamp.parents[1]
    if not (others := set(stamp.parent.glob(f"{name}.*.stamp")) - {stamp}):
        return
    study = STUDIES[name]
    drawn = [results / file for file in (*study.summaries, *REPORT * (name == "paper"))]
    drawn += [results.parent / file for file in study.figure_files]
    if any(path.exists() for path in drawn):
        say(
            f"The results of `{name}` are being replaced, so what was drawn from the old ones is "
            f"removed. `snakemake {name}` draws it all anew."
        )
    remove([*drawn, *(results / file for file in study.tables if not keep_tables), *others])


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


def remove_absence_marks(root: Path) -> None:
    """Remove the empty files that stand for absent data, so that the next run tries again."""
    remove(path for path in _job_outputs(root) if is_absence_mark(path))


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
