"""Checking where a result will go, before the work that makes it."""

import csv
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from randfeat._errors import InputError


def not_a_run(results: Path) -> None:
    """Refuse to write into a workflow's results, which would then pass for that run's own."""
    if (results / "jobs").is_dir():
        raise InputError(f"{results} holds a run of the workflow: choose another folder")


def of_one_study(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder in which files of those names are not those of `randfeat compare`."""
    there = [name for name in names if (folder / name).exists()]
    verdict = (folder / "verdict.txt").read_bytes() if "verdict.txt" in there else b""
    if there and b"cover the split" not in verdict:
        raise InputError(
            f"{folder} holds a {there[0]} that is of no earlier comparison; choose another --out"
        )


def writable(
    out: Path, *inputs: Path | None, kind: Literal["model", "predictions"] | None = None
) -> Path:
    """The file that `out` stands for, if it can be written and is none of the inputs.

    A file that is there already must be empty, or of that `kind`.
    """
    if out.exists():
        if not out.is_file():
            raise InputError(f"cannot write {out}: it is a folder or a device; give a file's name")
        if any(path and path.exists() and path.samefile(out) for path in inputs):
            raise InputError(f"writing {out} would overwrite an input; choose another --out")
        is_of_kind = {"model": _holds_model, "predictions": _holds_predictions}
        if kind and out.stat().st_size and not is_of_kind[kind](out):
            raise InputError(
                f"{out} exists and holds no {kind}; delete it, or choose another --out"
            )
    file = out.resolve()  # so that a link is written through, not replaced
    folder = next(parent for parent in file.parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    return file


def _holds_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "model.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _holds_predictions(path: Path) -> bool:
    """Whether its heading ends as `predict` ends one."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            names = next(csv.reader(file))
        except (csv.Error, StopIteration):
            return False
    return [name for name in names if not name.startswith("probability_")][-1:] == ["prediction"]
