"""Checks of a command's output path, made before any slow work starts.

They keep a mistyped `--out` from destroying a file, and a long fit from ending in a failed write.
"""

import csv
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from randfeat._errors import InputError


def refuse_workflow_folder(results: Path) -> None:
    """Raise an `InputError` if the folder `results` holds the output of the Snakemake workflow.

    Files that another command wrote there would be mistaken for the workflow's results.
    """
    if (results / "jobs").is_dir():
        raise InputError(
            f"{results} holds a run of the workflow, whose results must not be mixed with others; "
            "choose another folder than one that `randfeat reproduce` or Snakemake wrote"
        )


def refuse_unrelated_files(folder: Path, names: Iterable[str]) -> None:
    """Raise an `InputError` if `randfeat compare` would replace files that it did not write.

    `names` are the files that the command may write in `folder`. They may exist already only if the
    folder also has the verdict.txt of an earlier comparison.
    """
    there = [name for name in names if (folder / name).exists()]
    verdict = (folder / "verdict.txt").read_bytes() if "verdict.txt" in there else b""
    # The phrase marks a verdict.txt as ours. It comes from `Comparison.scope`.
    if there and b"cover the split" not in verdict:
        raise InputError(
            f"{folder} holds a {there[0]} that is not from `randfeat compare` and would be "
            "replaced; move that file, or choose another --out"
        )


def writable(
    out: Path, *inputs: Path | None, kind: Literal["model", "predictions"] | None = None
) -> Path:
    """Check that the output file `out` can be written, and return its path with links resolved.

    `inputs` are the files that the command reads, and `out` must not be one of them. If `kind` is
    given, an existing `out` must be empty or already hold that kind of output, so that an unrelated
    file is never overwritten. A failed check raises an `InputError`.
    """
    if out.exists():
        if not out.is_file():
            raise InputError(f"cannot write {out}: it is a folder or a device; give a file's name")
        if any(path and path.exists() and path.samefile(out) for path in inputs):
            raise InputError(f"writing {out} would overwrite an input; choose another --out")
        is_of_kind = {"model": _holds_model, "predictions": _holds_predictions}
        if kind and out.stat().st_size and not is_of_kind[kind](out):
            raise InputError(
                f"{out} exists and holds no {kind} written by randfeat, so it will not be "
                "overwritten; delete it, or choose another --out"
            )
    file = out.resolve()  # so that a link is written through, not replaced
    folder = next(parent for parent in file.parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}; choose another --out") from error
    return file


def _holds_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "model.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _holds_predictions(path: Path) -> bool:
    """Return whether the file at `path` looks like a CSV file that `randfeat predict` wrote.

    The header of such a file ends with "prediction", apart from any columns of probabilities.
    """
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            names = next(csv.reader(file))
        except (csv.Error, StopIteration):
            return False
    return [name for name in names if not name.startswith("probability_")][-1:] == ["prediction"]
