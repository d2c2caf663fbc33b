"""Checking where a result will go, before the work that makes it."""

import tempfile
from pathlib import Path

from randfeat._errors import InputError


def not_a_run(results: Path) -> None:
    """Refuse to write into a workflow's results, which would then pass for that run's own."""
    if (results / "jobs").is_dir():
        raise InputError(f"{results} holds a run of the workflow: choose another folder")


def writable(out: Path, *inputs: Path | None) -> Path:
    """The file that `out` stands for, if it can be written and is none of the inputs."""
    if out.exists():
        if not out.is_file():
            raise InputError(f"cannot write {out}: it is a folder or a device; give a file's name")
        if any(path and path.exists() and path.samefile(out) for path in inputs):
            raise InputError(f"writing {out} would overwrite an input; choose another --out")
    file = out.resolve()  # so that a link is written through, not replaced
    folder = next(parent for parent in file.parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    return file
