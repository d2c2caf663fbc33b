"""The files under results/jobs/: the jobs' rows, and the little that is noted beside them.

A job's output is a zip archive with a CSV for each of its steps, so a file that was cut short or
altered cannot be read. An empty output means that the job's data could not be had.
"""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from randfeat._errors import InputError
from randfeat._files import atomic, write_text
from randfeat._tidy import csv_text, read_csv


def is_finished(path: Path | str) -> bool:
    return Path(path).exists() and Path(path).stat().st_size > 0


def write_rows(path: Path | str, key: str, rows: pd.DataFrame) -> None:
    _write(Path(path), {f"{key}.csv": csv_text(rows).encode()})


def join(path: Path | str, outputs: Iterable[str]) -> None:
    """Write a shared job's output, from those of its steps that are finished."""
    members = {name: csv for each in outputs for name, csv in _read(Path(each)).items()}
    _write(Path(path), members)


def read_rows(places: Sequence[Sequence[str]], columns: Sequence[str] = ()) -> pd.DataFrame:
    """The rows at those places, each a job's output and a step's key. With none, the `columns`."""
    archives = {path: _read(Path(path)) for path in {path for path, _ in places}}
    found = (archives[path].get(f"{key}.csv") for path, key in places)
    tables = [table for csv in found if csv and len(table := read_csv(io.BytesIO(csv)))]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(columns))


def absences(root: Path, key: str) -> int:
    """How often the job with that key has found data absent."""
    return int(_note(root, "absences", key) or 0)


def note_absences(root: Path, key: str, count: int) -> None:
    write_text(_note_path(root, "absences", key), str(count))


def key_of(root: Path, file: Path | str) -> str:
    """The key under which a table, figure or report was made, if that is known."""
    return _note(root, "keys", file)


def note_key(root: Path, file: Path | str, key: str) -> None:
    write_text(_note_path(root, "keys", file), key)


def _note(root: Path, kind: str, name: Path | str) -> str:
    path = _note_path(root, kind, name)
    return path.read_text() if path.exists() else ""


def _note_path(root: Path, kind: str, name: Path | str) -> Path:
    return root / "results" / "jobs" / kind / f"{name}.txt"


def _write(path: Path, members: Mapping[str, bytes]) -> None:
    with atomic(path) as partial:
        partial.touch()
        if members:
            with zipfile.ZipFile(partial, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content)


def _read(path: Path) -> dict[str, bytes]:
    if not is_finished(path):
        return {}
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it, and it is made anew.") from None
